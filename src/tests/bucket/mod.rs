//! Every bucket layout, against a list of entries.

mod calls;
mod compact;
mod flaws;
mod model;
mod stamped;
mod tailed;

use super::{compact_codecs, plain_codecs, tailed_codecs};
use crate::bucket::{Codec, Family, Scheme};

#[test]
fn each_family_has_the_documented_layouts() {
    fn shapes<C: Codec>(codecs: impl Iterator<Item = C>) -> String {
        let lanes = codecs.map(|codec| *codec.lanes());
        Vec::from_iter(lanes.map(|lanes| format!("{}x{}", lanes.count(), lanes.width()))).join(" ")
    }
    let widths_by_slots = [25, 14, 9, 5, 3, 2, 1];
    assert_eq!(plain_codecs().count(), widths_by_slots.into_iter().sum());
    assert_eq!(shapes(compact_codecs()), "3x19 4x14 5x11 6x9 7x7 8x7");
    assert_eq!(
        shapes(tailed_codecs()),
        "2x24 2x25 2x26 2x27 2x28 2x29 2x30 2x31 2x32 3x18 3x19 3x20 3x21 4x16"
    );
}

#[test]
fn the_widest_layouts_have_these_many_fingerprints() {
    let fingerprints =
        |family| Vec::from_iter(Scheme::widest(family, false).map(|s| s.fingerprints()));
    let less_empty_and_held = |values: u64| values - 2;
    assert_eq!(
        fingerprints(Family::Plain),
        [8, 9, 10, 12, 16, 21, 32].map(|bits| less_empty_and_held(1 << bits))
    );
    assert_eq!(
        fingerprints(Family::Compact),
        [4 << 7, 12 << 7, 7 << 9, 7 << 11, 7 << 14, 8 << 19].map(less_empty_and_held)
    );
    assert_eq!(
        fingerprints(Family::Tailed),
        [254 << 7, 1_022 << 10, 65_534 << 15]
    );
}

#[test]
fn the_bits_of_a_compact_fingerprint_count_its_empty_and_held_values() {
    let bits = |slots, width| {
        Scheme::new(Family::Compact, slots, width, false)
            .unwrap()
            .layout()
            .fingerprint_bits
    };
    assert!((bits(8, 7) - 9.0).abs() < 1e-9);
    assert!((bits(5, 11) - 13.807_354_922).abs() < 1e-9);
}
