//! `Key` for the standard library's types, and for those of two crates.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::{Key, KeyEncoder};

/// Implements `Key` for each listed type by one expression.
macro_rules! keys {
    ($($type:ty),+ => |$key:ident, $encoder:ident| $body:expr) => {$(
        impl Key for $type {
            #[inline(always)]
            fn encode(&self, $encoder: &mut KeyEncoder<'_>) {
                let $key = self;
                $body
            }
        }
    )+};
}

keys!(i8, i16, i32, i64, isize => |key, encoder| encoder.signed(*key as i128));
keys!(u8, u16, u32, u64, usize, bool, char => |key, encoder| encoder.signed(*key as i128));
keys!(i128 => |key, encoder| encoder.signed(*key));
keys!(u128 => |key, encoder| encoder.unsigned(*key));
keys!(str, String, [u8], Vec<u8> => |key, encoder| encoder.bytes(key.as_ref()));
keys!(Ipv4Addr, Ipv6Addr => |key, encoder| encoder.bytes(&key.octets()));
keys!(IpAddr => |key, encoder| match key {
    IpAddr::V4(address) => address.encode(encoder),
    IpAddr::V6(address) => address.encode(encoder),
});
keys!(SocketAddr, SocketAddrV4, SocketAddrV6 => |key, encoder| {
    (key.ip(), key.port()).encode(encoder)
});

keys!(
    NonZero<i8>, NonZero<i16>, NonZero<i32>, NonZero<i64>, NonZero<i128>, NonZero<isize>,
    NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<u128>, NonZero<usize>
    => |key, encoder| key.get().encode(encoder)
);
keys!(Duration => |key, encoder| (key.as_secs(), key.subsec_nanos()).encode(encoder));
keys!(OsStr, OsString => |key, encoder| encoder.bytes(key.as_encoded_bytes()));
keys!(Path, PathBuf => |key, encoder| encode_path(key, encoder));
#[cfg(feature = "uuid")]
keys!(uuid::Uuid => |key, encoder| encoder.bytes(key.as_bytes()));
#[cfg(feature = "bytes")]
keys!(bytes::Bytes, bytes::BytesMut => |key, encoder| encoder.bytes(key));

/// Its components, joined by `/`, so that paths that are equal are one key: `a//b/` is `a/b`.
fn encode_path(path: &Path, encoder: &mut KeyEncoder<'_>) {
    let normal = || {
        let mut follows_a_name = false;
        path.components().flat_map(move |component| {
            let is_name = !matches!(component, Component::Prefix(_) | Component::RootDir);
            let slash =
                std::mem::replace(&mut follows_a_name, is_name) || component == Component::RootDir;
            let text = if component == Component::RootDir {
                &[]
            } else {
                component.as_os_str().as_encoded_bytes()
            };
            slash
                .then_some(b'/')
                .into_iter()
                .chain(text.iter().copied())
        })
    };
    let bytes = path.as_os_str().as_encoded_bytes();
    if normal().eq(bytes.iter().copied()) {
        encoder.bytes(bytes);
    } else {
        encoder.bytes(&Vec::from_iter(normal()));
    }
}

impl<T: Key> Key for Option<T> {
    #[inline(always)]
    fn encode(&self, encoder: &mut KeyEncoder<'_>) {
        self.is_some().encode(encoder);
        if let Some(value) = self {
            value.encode(encoder);
        }
    }
}

impl<const N: usize> Key for [u8; N] {
    #[inline(always)]
    fn encode(&self, encoder: &mut KeyEncoder<'_>) {
        encoder.bytes(self);
    }
}

macro_rules! pointers {
    ($($pointer:ty $(where T: $bound:path)?),+) => {$(
        impl<T: Key $(+ $bound)? + ?Sized> Key for $pointer {
            #[inline(always)]
            fn encode(&self, encoder: &mut KeyEncoder<'_>) {
                T::encode(self, encoder);
            }
        }
    )+};
}

pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>, Cow<'_, T> where T: ToOwned);

macro_rules! tuples {
    ($(($($field:tt $type:ident),+))+) => {$(
        impl<$($type: Key),+> Key for ($($type,)+) {
            #[inline(always)]
            fn encode(&self, encoder: &mut KeyEncoder<'_>) {
                $(self.$field.encode(encoder);)+
            }
        }
    )+};
}

tuples! {
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H)
}
