//! Entries under a stamp, in every layout that a window can have.

use fastrand::Rng;

use crate::bucket::{
    AnyCodec, Codec, Doubles, Entry, Family, Pair, Scheme, Stamp, StampSet, Stamped, Tag,
};
use crate::tests::seeded;

fn inner_codecs(family: Family) -> impl Iterator<Item = AnyCodec> {
    let shapes = (2..=8).flat_map(|slots| (8..=32).map(move |width| (slots, width)));
    let schemes = shapes.filter_map(move |(slots, width)| Scheme::new(family, slots, width, true));
    schemes.map(|scheme| scheme.codec())
}

/// Up to a bucketful of entries, with any stamps, of keys that are often the same.
fn random_entries(codec: &impl Codec, rng: &mut Rng) -> Vec<Entry> {
    let tags = [0, 1, codec.tags() - 1].map(|tag| Tag(Tag::FIRST.0 + tag));
    let len = rng.u32(..=codec.lanes().count());
    Vec::from_iter((0..len).map(|_| {
        let entry = codec.entry(tags[rng.u8(..3) as usize], rng.u64(..2) << 63);
        Stamp::of_generation(rng.u64(..)).put_on(entry, codec.lanes())
    }))
}

/// The word whose lanes are these, from the lowest.
fn bucket(codec: &impl Codec, entries: &[Entry]) -> u64 {
    (entries.iter().rev()).fold(0, |word, &entry| codec.add(word, entry))
}

fn check(codec: impl Codec) {
    let (lanes, mut rng) = (codec.lanes(), seeded());
    let bare = |entry| Stamp::of_generation(0).put_on(entry, lanes);
    for _ in 0..300 {
        let mut entries = random_entries(&codec, &mut rng);
        let (left, right) = (bucket(&codec, &entries), 0);
        assert_eq!(codec.flaws(left), 0);
        for entry in random_entries(&codec, &mut rng) {
            let equal = entries.iter().filter(|&&other| bare(other) == bare(entry));
            let matches = codec.count_matches(Pair { left, right }, bare(entry));
            assert_eq!(matches as usize, equal.count());
            for stamp in Stamp::all() {
                let stamped = stamp.put_on(entry, lanes);
                assert_eq!(Stamp::on(stamped, lanes), stamp);
                assert_eq!(codec.tag(stamped), codec.tag(bare(entry)));
            }
        }

        if let Some(held) = entries.get_mut(rng.u8(..4) as usize) {
            *held = codec.placeholder();
        }
        let word = bucket(&codec, &entries);
        for stamp in Stamp::all() {
            let has_it = entries
                .iter()
                .any(|&entry| Stamp::on(entry, lanes) == stamp);
            assert_eq!(StampSet::from_iter([stamp]).may_be_in(word, &codec), has_it);
        }
        let doomed = StampSet(rng.u8(..));
        let swept = doomed.drop_from(word, &codec);
        assert!(swept == word || doomed.may_be_in(word, &codec));
        entries.retain(|&entry| {
            entry == codec.placeholder() || !doomed.contains(Stamp::on(entry, lanes))
        });
        assert_eq!(swept, bucket(&codec, &entries));
    }
}

#[test]
fn a_stamp_changes_no_match_and_a_sweep_drops_just_the_doomed() {
    for codec in inner_codecs(Family::Plain).chain(inner_codecs(Family::Tailed)) {
        match codec {
            AnyCodec::Plain(codec) => check(Stamped::new(codec)),
            AnyCodec::Tailed(codec) => check(Stamped::new(codec)),
            AnyCodec::Compact(_) => unreachable!(),
        }
    }
}

#[test]
fn an_entry_keeps_its_stamp_through_every_split() {
    for inner in inner_codecs(Family::Tailed) {
        let AnyCodec::Tailed(inner) = inner else {
            unreachable!()
        };
        let codec = Stamped::new(inner);
        for stamp in Stamp::all() {
            let mut word = codec.add(0, stamp.put_on(codec.entry(Tag::FIRST, 0), codec.lanes()));
            for doublings in 0..inner.tail_bits() + 2 {
                let [kept, twin] = codec.split(word, |_| false);
                let stamps = codec
                    .entries(kept)
                    .map(|entry| Stamp::on(entry, codec.lanes()));
                assert!(stamps.eq([stamp]));
                assert_eq!(
                    twin,
                    if doublings < inner.tail_bits() {
                        0
                    } else {
                        kept
                    }
                );
                word = kept;
            }
        }
    }
}
