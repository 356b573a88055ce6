//! The format, the hash and the addressing never change, and are the same on every platform.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::ops::Range;
use std::time::Duration;

use cuculus::{Builder, CuckooFilter, Key, Window, WindowFilter};

use crate::support::file::File;
use crate::support::layouts::explicit;
use crate::support::skew::skewed;
use crate::support::window::{advance, renew_all, saved};
use crate::support::*;

/// A file of `tests/golden`.
struct Golden {
    bytes: &'static [u8],
    layout: &'static str,
    /// What the release that saved it promised.
    capacity: usize,
    numbers: Range<u64>,
    has_repeats: bool,
    /// What the filter was built with.
    settings: Builder,
}

macro_rules! golden_bytes {
    ($name:literal) => {
        include_bytes!(concat!("../golden/", $name, ".filter"))
    };
}

fn golden_files() -> Vec<Golden> {
    macro_rules! golden {
        ($name:literal, $layout:literal, $capacity:literal, $numbers:literal, $settings:expr) => {
            Golden {
                bytes: golden_bytes!($name),
                layout: $layout,
                capacity: $capacity,
                numbers: 1_000..1_000 + $numbers,
                has_repeats: $name.ends_with("-stash"),
                settings: $settings,
            }
        };
    }
    let plain = |slots, bits| explicit(slots, bits).capacity(500);
    let compact = |rate| seeded().capacity(500).false_positive_rate(rate);
    let tailed = |slots, bits| explicit(slots, bits).growable();
    vec![
        golden!("plain-8x8", "plain 8x8", 501, 490, plain(8, 8)),
        golden!("plain-5x11", "plain 5x11", 500, 490, plain(5, 11)),
        golden!("plain-4x16", "plain 4x16", 504, 490, plain(4, 16)),
        golden!("plain-2x32", "plain 2x32", 501, 490, plain(2, 32)),
        golden!("compact-8", "compact 8x9", 501, 490, compact(0.04)),
        golden!("compact-7", "compact 7x10.6", 506, 490, compact(0.015)),
        golden!("compact-6", "compact 6x11.8", 509, 490, compact(0.005)),
        golden!("compact-5", "compact 5x13.8", 500, 490, compact(0.001)),
        golden!("compact-4", "compact 4x16.8", 504, 490, compact(7e-5)),
        golden!("compact-3", "compact 3x22", 501, 490, compact(1.5e-6)),
        golden!("tailed-4x16", "tailed 4x16", 611, 490, tailed(4, 16)),
        golden!("tailed-3x21", "tailed 3x21", 1_236, 490, tailed(3, 21)),
        golden!("tailed-2x32", "tailed 2x32", 1_515, 490, tailed(2, 32)),
        golden!(
            "tailed-4x16-twins",
            "tailed 4x16",
            11_215,
            6_000,
            tailed(4, 16)
        ),
        golden!("v2-plain-4x16", "plain 4x16", 500, 490, plain(4, 16)),
        golden!("v2-tailed-3x21", "tailed 3x21", 640, 490, tailed(3, 21)),
        golden!(
            "v2-compact-5-stash",
            "compact 5x13.8",
            507,
            490,
            compact(0.001)
        ),
        golden!(
            "v2-tailed-4x16-stash",
            "tailed 4x16",
            902,
            490,
            tailed(4, 16)
        ),
    ]
}

fn socket() -> SocketAddr {
    (Ipv4Addr::new(192, 0, 2, 1), 80).into()
}

/// In the order of their inserts.
fn keys_with(numbers: Range<u64>) -> Vec<Box<dyn Key>> {
    let mut keys: Vec<Box<dyn Key>> = vec![
        Box::new("a"),
        Box::new(""),
        Box::new(7u64),
        Box::new(7usize),
        Box::new(-1),
        Box::new(u128::MAX),
        Box::new((7, "a")),
        Box::new(socket()),
    ];
    keys.extend(numbers.map(|number| Box::new(number) as _));
    keys
}

impl Golden {
    fn load(&self) -> CuckooFilter {
        CuckooFilter::read_from(self.bytes).unwrap()
    }

    fn keys(&self) -> Vec<Box<dyn Key>> {
        let mut keys = keys_with(self.numbers.clone());
        if self.has_repeats {
            keys.extend((0..300).map(|_| Box::new("a") as _));
            keys.extend((1_000..1_040).map(|number| Box::new(number) as _));
        }
        keys
    }

    #[track_caller]
    fn assert_keys_drain_from(&self, filter: &CuckooFilter) {
        let keys = self.keys();
        assert_eq!(filter.len(), keys.len(), "{filter:?}");
        assert!(keys.iter().all(|key| filter.contains(key)), "{filter:?}");
        assert!(keys.iter().all(|key| filter.remove(key)), "{filter:?}");
        assert!(filter.is_empty(), "{filter:?}");
    }
}

#[test]
fn a_golden_file_finds_and_removes_every_key() {
    for golden in golden_files() {
        golden.assert_keys_drain_from(&golden.load());
    }
}

#[test]
fn a_golden_file_keeps_its_settings_and_saves_the_same_fields() {
    for golden in golden_files() {
        let filter = golden.load();
        assert_eq!(filter.stats().layout.to_string(), golden.layout);
        assert_eq!(filter.seed(), SEED);
        assert!(filter.capacity() >= golden.capacity, "{filter:?}");
        let in_any_order = |file: &mut File| file.stash.sort_by_key(|key| key.hash);
        let [mut old, new] =
            [golden.bytes, &to_bytes(&filter)].map(|bytes| File::parse(bytes).with(in_any_order));
        if old.version == 1 {
            (old.version, old.duplicates) = (2, new.duplicates);
        }
        assert!(new == old, "{filter:?}");
        assert!(!golden.has_repeats || old.stash.len() > 30);
    }
}

#[test]
fn a_growable_golden_file_keeps_its_keys_as_it_grows_and_shrinks() {
    let mut files = golden_files();
    files.retain(|golden| golden.layout.starts_with("tailed"));
    assert!(
        files
            .iter()
            .any(|golden| File::parse(golden.bytes).twins > 0)
    );
    for golden in files {
        let mut filter = golden.load();
        let more = group(1, 4 * golden.capacity);
        insert_all(&filter, more.clone());
        remove_all(&filter, more);
        filter.shrink_to_fit();
        golden.assert_keys_drain_from(&filter);
    }
}

/// How many of its keys a golden window has forgotten. They must be the earliest.
#[track_caller]
fn forgotten(filter: &WindowFilter) -> usize {
    let answers = filter.contains_many(&keys_with(1_000..1_490));
    assert!(answers.is_sorted(), "{filter:?}");
    answers.iter().filter(|&&found| !found).count()
}

fn golden_window(bytes: &[u8], window: Window) -> WindowFilter {
    let filter = WindowFilter::read_from(bytes).unwrap();
    assert_eq!((filter.window(), filter.seed()), (window, SEED));
    assert_eq!((forgotten(&filter), filter.len()), (0, 497));
    filter
}

#[test]
fn a_golden_window_of_manual_time_forgets_each_generation_on_time() {
    let bytes = golden_bytes!("v2-window-manual");
    let filter = golden_window(bytes, Window::ManualTime(Duration::from_secs(600)));
    assert_eq!(filter.time(), Duration::from_secs(497));
    assert!(saved(&filter) == bytes);
    for (now, gone) in [(699, 0), (700, 100), (1_099, 400), (1_100, 498)] {
        advance(&filter, now);
        assert_eq!(forgotten(&filter), gone);
    }
}

#[test]
fn a_golden_window_of_keys_goes_on_counting() {
    let bytes = golden_bytes!("v2-window-keys");
    let filter = golden_window(bytes, Window::Keys(600));
    assert!(saved(&filter) == bytes);
    renew_all(&filter, group(1, 201));
    assert_eq!(forgotten(&filter), 0);
    renew_all(&filter, group(2, 1));
    assert_eq!(forgotten(&filter), 100);
}

#[test]
fn a_golden_window_of_the_systems_time_has_its_keys_for_a_century() {
    let century = Duration::from_secs(100 * 365 * 24 * 3_600);
    let filter = golden_window(golden_bytes!("v2-window-system"), Window::Time(century));
    assert!(filter.contains_at("a", century) && !filter.contains_at("a", 2 * century));
}

/// Unlike the files, this checksum follows the sizing and the choice of buckets.
#[test]
fn the_same_seed_and_calls_give_the_same_bytes_on_every_platform() {
    let mut checksum = crc32fast::Hasher::new();
    for golden in golden_files() {
        let (mut filter, keys) = (build(golden.settings.clone()), keys_with(golden.numbers));
        let part = filter.empty_like().unwrap();
        let (early, late) = keys.split_at(keys.len() / 2);
        early.iter().for_each(|key| filter.insert(key).unwrap());
        part.insert_many(late).unwrap();
        filter.merge(&part).unwrap();
        filter.remove_many(&keys[100..]);
        filter.shrink_to_fit();
        for key in &keys[100..] {
            filter.insert_if_absent(key).unwrap();
        }
        if golden.has_repeats {
            insert_all(
                &filter,
                skewed(400, 2_000, SEED).into_iter().map(|key| key + 1_000),
            );
        }
        // The file's own checksum, as a CRC of the whole file would cancel out against it.
        checksum.update(to_bytes(&filter).last_chunk::<4>().unwrap());
    }
    assert_eq!(
        checksum.finalize(),
        3_914_674_026,
        "if you changed the sizing, the choice of buckets or the stash's policy, put the left figure in \
         place of the right one here, and confirm it on other platforms with .ci/targets"
    );
}

/// Checks the 32-bit tag and the bucket that `hash` gives against those of a saved filter. Together
/// they show the highest 40 bits or so.
#[track_caller]
fn assert_hash(seed: u64, key: impl Key, hash: u64) {
    let filter = build(explicit(2, 32).capacity(500).seed(seed));
    filter.insert(&key).unwrap();
    let file = File::parse(&to_bytes(&filter));
    let half = u128::from(file.half);

    let scaled = u128::from(hash) * ((1 << 32) - 2);
    let tag = (scaled >> 64) as u64 + 2;
    let left = (u128::from(scaled as u64) * half) >> 64;
    let offset = (u128::from((tag * tag).wrapping_mul(0x9E37_79B9_7F4A_7C15)) * half) >> 64;
    let buckets = [left, half + (left + offset) % half];
    let mut words = buckets.map(|index| file.buckets[index as usize]);
    words.sort();
    assert_eq!(words, [0, tag]);
}

#[test]
fn integers_hash_as_specified() {
    assert_hash(SEED, 0u8, 0xde94_59ef_d217_f33f);
    assert_hash(SEED, 7u64, 0x2586_0bc6_9637_d547);
    assert_hash(SEED, 7usize, 0x2586_0bc6_9637_d547);
    assert_hash(SEED, -1isize, 0x50c6_47d1_6924_6031);
    assert_hash(SEED, i64::MIN, 0xee14_48b4_a0be_223e);
    assert_hash(SEED, u64::MAX, 0xe084_fe0a_ab52_98dd);
    assert_hash(SEED, i128::MIN, 0x71d1_ad6d_5f1c_d541);
    assert_hash(SEED, i128::MAX, 0x3f55_8312_acdf_c691);
    assert_hash(SEED, 1u128 << 127, 0xdb5d_2efd_2c14_db5e);
    assert_hash(SEED, u128::MAX, 0x6fec_1a5a_c830_b523);
    assert_hash(SEED, true, 0x87d1_f041_ad4b_e456);
    assert_hash(SEED, 'é', 0x916a_45d3_944e_9e3b);
}

#[test]
fn strings_hash_as_specified() {
    assert_hash(SEED, "", 0x44b7_968c_42ec_e604);
    assert_hash(SEED, "a", 0x0256_d99d_bfa5_f6c4);
    assert_hash(SEED, "né", 0x9a53_738f_e844_8fab);
    assert_hash(SEED, "order-1742", 0xef6c_74ab_be28_7429);
}

/// The lengths lie on both sides of each point where the hash takes another path.
#[test]
fn bytes_of_any_length_hash_as_specified() {
    for (length, hash) in [
        (2, 0x8caf_5349_05aa_cf77),
        (3, 0x99be_169d_ba95_8610),
        (4, 0xe391_5a8f_561b_172e),
        (7, 0x44f1_5c7f_f99a_ce01),
        (8, 0xc802_6842_eabd_6a69),
        (16, 0xc291_e4ff_fcd9_99bf),
        (17, 0x91fe_9496_bff4_6480),
        (32, 0xd472_52fa_e0aa_0f9e),
        (33, 0x487d_9c8c_baba_78e5),
        (48, 0x1ed6_2c7e_30a7_1768),
        (49, 0xbd79_6d3f_4ed4_1a65),
        (64, 0x5455_18fb_777e_ce3f),
        (65, 0x3b93_f1de_2d81_3a88),
        (80, 0xa376_4bb3_e238_7dd7),
        (81, 0x752f_28b6_4a24_1293),
        (96, 0x3adf_e4ef_c592_624f),
        (97, 0x99fc_833b_8f46_029f),
        (112, 0xbb71_27f1_9bd7_c687),
        (113, 0x84a8_048e_22dc_8ec1),
        (224, 0xd3de_0789_66ba_e624),
        (225, 0x5a14_8176_75b6_d04d),
        (337, 0x86de_4dc6_5dc9_57ae),
        (1_000, 0x6a91_4f8c_b935_57c9),
    ] {
        let counting = Vec::from_iter((0..=u8::MAX).cycle().take(length));
        assert_hash(SEED, counting, hash);
    }
}

#[test]
fn tuples_hash_as_specified() {
    assert_hash(SEED, (7,), 0x2586_0bc6_9637_d547);
    assert_hash(SEED, (7, "a"), 0x5c48_a2d2_87be_2705);
    assert_hash(SEED, ("ab", "c"), 0x9373_7335_f655_9237);
    assert_hash(SEED, ("a", "bc"), 0x7955_a283_10e6_be44);
    assert_hash(SEED, (1, 2, 3), 0x53ac_ea34_1959_fe5f);
    assert_hash(SEED, (1, (2, 3)), 0x53ac_ea34_1959_fe5f);
}

#[test]
fn addresses_hash_as_specified() {
    let v6 = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
    assert_hash(SEED, socket().ip(), 0x7e5c_913d_20d0_107f);
    assert_hash(SEED, socket(), 0x0e43_1e68_5972_a63c);
    assert_hash(SEED, v6, 0xc0c1_c56b_3c44_46c1);
    assert_hash(SEED, SocketAddr::from((v6, 443)), 0xfcd6_4236_cc4a_ab45);
}

#[test]
fn other_seeds_hash_as_specified() {
    assert_hash(0, "a", 0x5075_7f77_4c30_8d7f);
    assert_hash(u64::MAX, "a", 0x31ee_8c97_46f7_27a3);
    // In these, the derivation of the secrets meets 16 zero bits: high, in the middle, and low.
    assert_hash(1_053_423, "a", 0x44b8_fce9_df1d_e15b);
    assert_hash(12_005, "a", 0x129f_86b9_ff8b_c418);
    assert_hash(5_419, "a", 0xc563_a3dc_4170_0b56);
}
