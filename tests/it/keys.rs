//! Which values are the same key.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::hash::{Hash, Hasher};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cuculus::{Hashed, Key, KeyEncoder};

use crate::support::*;

/// With one 32-bit fingerprint in the table, only the same key matches it.
fn same(a: &(impl Key + ?Sized), b: &(impl Key + ?Sized)) -> bool {
    are_one_key(&a, &b)
}

fn are_one_key(a: &dyn Key, b: &dyn Key) -> bool {
    let filter = layouts::explicit(2, 32).capacity(1).build().unwrap();
    filter.insert(a).unwrap();
    let found = filter.contains(b);
    assert_eq!(filter.contains_many(&[b]), [found]);
    found
}

#[test]
fn integers_are_equal_by_value_whatever_their_type() {
    macro_rules! assert_same_as_i128 {
        ($($integer:ty),*) => {$(
            for value in [0, 7, <$integer>::MIN, <$integer>::MAX] {
                assert!(same(&value, &(value as i128)), "{value}");
                assert!(same(&(value, "x"), &(value as i128, "x")), "{value}");
            }
        )*};
    }
    assert_same_as_i128!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
    assert!(same(&7u128, &7u8));
    assert!(same(&(1u128 << 100), &(1i128 << 100)));
}

#[test]
fn integers_with_the_same_bits_but_other_values_differ() {
    assert!(!same(&-1i8, &u8::MAX));
    assert!(!same(&-1i64, &u64::MAX));
    assert!(!same(&-1i128, &u128::MAX));
    assert!(!same(&i128::MIN, &(1u128 << 127)));
    assert!(!same(&7u128, &((1u128 << 64) + 7)));
}

#[test]
fn strings_and_bytes_are_equal_by_their_bytes() {
    assert!(same("né", &String::from("né")));
    assert!(same("né", "né".as_bytes()));
    assert!(same("né", b"n\xc3\xa9"));
    assert!(same("né", &Vec::from("né")));
    assert!(same(&("né", 1), &(b"n\xc3\xa9", 1)));
}

#[test]
fn every_byte_and_the_length_of_a_long_key_count() {
    for length in (0..300).chain([1_000]) {
        let zeros = vec![0u8; length];
        assert!(!same(&zeros, &vec![0u8; length + 1]), "length {length}");
        assert!(!same(&(1, &zeros), &(2, &zeros)), "length {length}");
        assert!(!same(&(&zeros, 1), &(&zeros, 2)), "length {length}");
    }
    let zeros = [0u8; 600];
    for position in 0..zeros.len() {
        let mut changed = zeros;
        changed[position] = 1;
        assert!(!same(&zeros, &changed), "byte {position}");
        assert!(!same(&(1, zeros), &(1, changed)), "byte {position}");
    }
}

#[test]
fn a_pointer_is_the_key_that_it_points_to() {
    assert!(same("key", &&"key"));
    assert!(same("key", &Box::<str>::from("key")));
    assert!(same("key", &Arc::<str>::from("key")));
    assert!(same("key", &Cow::Borrowed("key")));
    assert!(same("key", &Cow::<str>::Owned("key".into())));
    assert!(same(&7, &Box::new(7)));
    assert!(same(&(7, "key"), &Arc::new((&7, Box::new("key")))));
}

#[test]
fn tuples_keep_their_fields_apart_and_in_order() {
    assert!(same(&("ab", "c"), &(String::from("ab"), "c")));
    assert!(!same(&("ab", "c"), &("a", "bc")));
    assert!(!same(&("abc", ""), &("", "abc")));
    assert!(!same(&("abc", ""), "abc"));
    assert!(!same(&(1, 2), &(2, 1)));
    assert!(!same(&(1, 2), &(1, 2, 0)));
    assert!(!same(&(1, 2, 3, 4), &(1, 2, 3, 5)));
}

#[test]
fn booleans_and_characters_are_equal_by_value() {
    assert!(same(&true, &true));
    assert!(!same(&true, &false));
    assert!(same(&'é', &'é'));
    assert!(!same(&'\u{e9}', &'\u{100e9}'));
}

#[test]
fn an_address_is_the_same_key_inside_its_enum() {
    let v4 = Ipv4Addr::new(192, 0, 2, 1);
    let v6 = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
    assert!(same(&v4, &IpAddr::V4(v4)));
    assert!(same(&v6, &IpAddr::V6(v6)));
    let socket = |ip: IpAddr, port| SocketAddr::new(ip, port);
    assert!(same(&SocketAddrV4::new(v4, 80), &socket(v4.into(), 80)));
    assert!(same(
        &SocketAddrV6::new(v6, 80, 0, 0),
        &socket(v6.into(), 80)
    ));

    assert!(!same(&v4, &Ipv4Addr::new(192, 0, 2, 2)));
    assert!(!same(&Ipv4Addr::UNSPECIFIED, &Ipv6Addr::UNSPECIFIED));
    for ip in [v4.into(), v6.into()] {
        assert!(!same(&socket(ip, 80), &socket(ip, 81)));
    }
    assert!(!same(&socket(v4.into(), 80), &socket(v6.into(), 80)));
}

#[test]
fn an_option_is_a_flag_and_then_its_value() {
    assert!(same(&None::<&str>, &0));
    assert!(same(&Some("a"), &(1, "a")));
    assert!(!same(&Some(0), &None::<u8>));
    assert!(!same(&Some(None::<u8>), &None::<Option<u8>>));
    assert!(!same(&(Some(1), None::<u8>), &(None::<u8>, Some(1))));
}

#[test]
fn a_non_zero_integer_is_its_value_and_a_duration_its_two_parts() {
    assert!(same(&NonZero::<i8>::MIN, &-128));
    assert!(same(&NonZero::<usize>::MIN, &1));
    assert!(same(&NonZero::<u128>::MAX, &u128::MAX));
    assert!(same(&Duration::from_millis(1_500), &(1, 500_000_000)));
    assert!(!same(&Duration::from_secs(1), &Duration::from_nanos(1)));
}

#[test]
fn an_os_string_is_its_text() {
    assert!(same(OsStr::new("né//"), "né//"));
    assert!(same(&OsString::from("né"), "né"));
}

#[test]
fn paths_are_one_key_just_if_they_are_equal() {
    let texts = [
        "", ".", "./", "./a", "/", "//", "/.", "/a", "a", "a/", "a/.", "ab", "a/b", "a//b/",
        "a/./b", "a/../b", "b", "..", "../a", "/..", "a/b/..",
    ];
    for (a, b) in texts
        .iter()
        .flat_map(|a| texts.map(|b| (Path::new(a), PathBuf::from(b))))
    {
        assert_eq!(same(a, &b), a == b, "{a:?} and {b:?}");
    }
    for (path, text) in [("/né//./b/", "/né/b"), ("./a/../", "./a/.."), ("//", "/")] {
        assert!(same(Path::new(path), text), "{path}");
    }
}

#[test]
#[cfg(unix)]
fn a_name_that_is_not_unicode_is_its_bytes() {
    let name: &OsStr = std::os::unix::ffi::OsStrExt::from_bytes(b"a/\xff");
    assert!(same(name, b"a/\xff") && same(Path::new(name), b"a/\xff"));
}

#[test]
#[cfg(feature = "uuid")]
fn a_uuid_is_its_bytes() {
    let id = uuid::Uuid::from_u128(0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f);
    assert!(same(&id, &Vec::from_iter(0..16u8)));
}

#[test]
#[cfg(feature = "bytes")]
fn shared_bytes_are_their_bytes() {
    assert!(same(&bytes::Bytes::from("a key").slice(2..), "key"));
    assert!(same(&bytes::BytesMut::from("key"), "key"));
}

#[test]
fn a_struct_is_keyed_by_the_fields_that_it_encodes() {
    struct Order(&'static str, u32);

    impl Key for Order {
        fn encode(&self, encoder: &mut KeyEncoder<'_>) {
            self.0.encode(encoder);
            self.1.encode(encoder);
        }
    }

    assert!(same(&Order("shop", 1), &("shop", 1)));
    assert!(!same(&Order("shop", 1), &Order("shop", 2)));
    assert!(!same(&Order("shop", 1), &Order("mall", 1)));
}

#[test]
fn hashed_makes_a_key_of_any_hash_type() {
    let key = vec![Some("a"), None];
    assert!(same(&Hashed(&key), &Hashed(key.as_slice())));
    assert!(!same(&Hashed(&key), &Hashed(&vec![None, Some("a")])));
    assert!(!same(&Hashed(&("ab", "c")), &Hashed(&("a", "bc"))));
}

#[test]
fn empty_all_zero_and_all_one_keys_are_ordinary() {
    fn comes_and_goes(key: &dyn Key) {
        for seed in [0, u64::MAX] {
            for filter in layouts::all(10).map(|settings| build(settings.seed(seed))) {
                assert!(!filter.contains(key));
                filter.insert(key).unwrap();
                assert!(filter.contains(key));
                assert!(filter.remove(key));
                assert!(!filter.contains(key));
            }
        }
    }
    comes_and_goes(&"");
    comes_and_goes(&0u64);
    comes_and_goes(&u64::MAX);
    comes_and_goes(&u128::MAX);
    comes_and_goes(&[0u8; 32]);
    comes_and_goes(&[u8::MAX; 32]);
}

#[test]
fn a_hash_impl_can_read_the_hash_so_far() {
    struct Digest(u64);

    impl Hash for Digest {
        fn hash<H: Hasher>(&self, state: &mut H) {
            let before = state.finish();
            self.0.hash(state);
            assert_ne!(state.finish(), before);
        }
    }

    assert!(same(&Hashed(&Digest(7)), &Hashed(&7u64)));
}

#[test]
fn debug_output_of_an_encoder_shows_no_secrets() {
    struct Curious;

    impl Key for Curious {
        fn encode(&self, encoder: &mut KeyEncoder<'_>) {
            assert_eq!(format!("{encoder:?}"), "KeyEncoder { .. }");
        }
    }

    assert!(same(&Curious, &""));
}
