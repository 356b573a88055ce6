//! From a hash or a stored entry to two buckets, before and after a doubling.

use std::iter::repeat_with;

use super::{compact_codecs, seeded, table, tailed_4x16, tailed_codecs};
use crate::bucket::{Codec, Doubles, Pair, Plain, Side, Tag};
use crate::key::KeyHash;
use crate::stash::{Budget, Stash};
use crate::table::{Call, Contains, Fixed, Locate, StoredEntry, Table};

/// Odd, even and powers of two, as a growable table treats the low zero bits apart.
const HALVES: [u64; 9] = [1, 2, 3, 7, 8, 12, 63, 96, 1_000];

fn hashes(count: usize) -> impl Iterator<Item = KeyHash> {
    let mut rng = seeded();
    let random = repeat_with(move || rng.u64(..));
    [0, u64::MAX]
        .into_iter()
        .chain(random)
        .take(count)
        .map(KeyHash)
}

fn buckets_of<C: Codec>(item: impl Locate, table: &Table<C>) -> Pair<usize> {
    let buckets = item.place(table).buckets;
    buckets.map(|bucket| table.index_of(bucket))
}

fn assert_buckets_lead_to_each_other(codec: impl Codec) {
    for half in HALVES {
        let table = table(codec, half);
        for hash in hashes(60) {
            let (place, buckets) = (hash.place(&table), buckets_of(hash, &table));
            assert!((Tag::FIRST.0..Tag::FIRST.0 + codec.tags()).contains(&place.tag.0));
            assert_eq!(codec.tag(place.entry), place.tag);
            assert!((0..half).contains(&(buckets.left as u64)));
            assert!((half..2 * half).contains(&(buckets.right as u64)));
            for side in [Side::Left, Side::Right] {
                let (entry, bucket) = (place.entry, buckets.get(side));
                let stored = StoredEntry { entry, bucket };
                assert_eq!(table.side_of(bucket), side);
                assert_eq!(table.other_bucket(stored), buckets.get(side.other()));
                assert_eq!(buckets_of(stored, &table), buckets);
                assert_eq!(stored.place(&table).tag, place.tag);
            }
        }
    }
}

#[test]
fn a_key_has_a_bucket_in_each_half_and_each_leads_to_the_other() {
    assert_buckets_lead_to_each_other(Plain::new(8, 8).unwrap());
    assert_buckets_lead_to_each_other(Plain::new(2, 32).unwrap());
    compact_codecs().for_each(assert_buckets_lead_to_each_other);
    tailed_codecs().for_each(assert_buckets_lead_to_each_other);
}

fn assert_other_bucket_is_an_involution(codec: impl Codec) {
    for half in [1, 5, 8, 12] {
        let table = table(codec, half);
        for tag in (Tag::FIRST.0..Tag::FIRST.0 + codec.tags()).map(Tag) {
            let entry = codec.entry(tag, 0);
            let other = |bucket| table.other_bucket(StoredEntry { entry, bucket });
            for bucket in 0..table.buckets().len() {
                assert!(other(bucket) < table.buckets().len());
                assert_ne!(table.side_of(other(bucket)), table.side_of(bucket));
                assert_eq!(other(other(bucket)), bucket, "{tag:?}, half {half}");
            }
        }
    }
}

#[test]
fn every_tag_pairs_off_the_buckets_of_the_two_halves() {
    assert_other_bucket_is_an_involution(Plain::new(8, 8).unwrap());
    assert_other_bucket_is_an_involution(tailed_4x16());
}

#[test]
fn a_split_sends_an_entry_to_where_its_key_is_looked_for() {
    for codec in tailed_codecs() {
        for first_half in [1, 3, 6] {
            // Enough doublings to spend the shorter tails.
            let tables = Vec::from_iter((0..=10).map(|times| table(codec, first_half << times)));
            for (hash, side) in hashes(24).zip([Side::Left, Side::Right].into_iter().cycle()) {
                let mut word = codec.add(0, hash.place(&tables[0]).entry);
                for (doublings, [old, new]) in (0..).zip(tables.array_windows()) {
                    let [parent, child] = [old, new].map(|table| buckets_of(hash, table).get(side));
                    assert_eq!(child / 2, parent);

                    let children =
                        codec.split(word, |entry| new.swaps_children(side, codec.tag(entry)));
                    word = children[child % 2];
                    let (left, right) = (word, 0);
                    assert!(codec.matches(Pair { left, right }, hash.place(new).entry));
                    let twin = if doublings < codec.tail_bits() {
                        0
                    } else {
                        word
                    };
                    assert_eq!(children[1 - child % 2], twin);
                }
            }
        }
    }
}

#[test]
fn a_class_named_zero_is_not_in_flight_in_an_unlocked_stripe() {
    // A class is named by the low 32 bits of `tag * half + left`.
    let table = table(Plain::new(2, 32).unwrap(), 2);
    let hash = KeyHash((1 << 63) - (1 << 32) + 1);
    let place = hash.place(&table);
    assert_eq!(
        (place.tag, table.index_of(place.buckets.left)),
        (Tag(1 << 31), 0)
    );
    let stash = Stash::new(table.codec().tags(), 1, Budget::new(0, 0));
    assert!(!Contains.slow_path(&Fixed { table, stash }, hash));
}
