//! The calls that all layouts share.

use fastrand::Rng;

use super::model::{Bucket, Item, Modelled, aged, similar_keys};
use crate::bucket::{Pair, Side, Slot, Tag, emptier};
use crate::key::KeyHash;
use crate::table::{Locate, read};
use crate::tests::{compact_codecs, plain_codecs, seeded, table, tailed_codecs};

/// Runs a check on many sets of keys in every layout. A macro, as a closure cannot be generic.
macro_rules! in_every_layout {
    ($check:ident) => {
        plain_codecs().for_each(|codec| repeat(codec, 40, $check));
        compact_codecs().for_each(|codec| repeat(codec, 300, $check));
        tailed_codecs().for_each(|codec| repeat(codec, 300, $check));
    };
}

fn repeat<C: Modelled>(codec: C, rounds: u32, check: fn(C, &[Item], &mut Rng)) {
    println!("{:?}", codec.lanes());
    let mut rng = seeded();
    for _ in 0..rounds {
        check(codec, &similar_keys(&codec, &mut rng), &mut rng);
    }
}

fn two_buckets<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) -> Pair<Bucket<C>> {
    Pair {
        left: Bucket::random(codec, keys, rng),
        right: Bucket::random(codec, keys, rng),
    }
}

fn words_of<C>(buckets: &Pair<Bucket<C>>) -> Pair<u64> {
    Pair {
        left: buckets.left.word,
        right: buckets.right.word,
    }
}

#[test]
fn a_bucket_holds_what_was_added_and_not_taken() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let mut bucket = Bucket::random(codec, keys, rng);
        for _ in 0..6 {
            let item = aged(keys, rng);
            let entry = codec.pack(item);
            assert_eq!(codec.tag(entry), item.tag);
            let found = codec.find(bucket.word, entry);
            assert_eq!(!found.is_empty(), bucket.items.contains(&item));
            if bucket.free_slots() > 0 && rng.bool() {
                bucket.word = codec.add(bucket.word, entry);
                bucket.items.push(item);
            } else if bucket.forget(item) {
                assert_eq!(codec.get_first(bucket.word, found), entry);
                bucket.word = codec.without(bucket.word, entry).unwrap();
            } else {
                assert_eq!(codec.without(bucket.word, entry), None);
            }
            bucket.assert_agrees();
        }
    }
    in_every_layout!(check);
}

#[test]
fn length_and_room_follow_the_entries() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let Pair { left, right } = two_buckets(codec, keys, rng);
        let (word, free) = (left.word, left.free_slots());
        assert_eq!(codec.len(word) as usize, left.items.len());
        assert_eq!(codec.has_room(word), free >= 1);
        assert_eq!(
            codec.occupied(word).cmp(&codec.occupied(right.word)),
            left.items.len().cmp(&right.items.len())
        );
        assert!(!codec.is_moved(word));
    }
    in_every_layout!(check);
}

#[test]
fn an_insert_finds_any_room_and_nearly_always_the_emptier_bucket() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let buckets = two_buckets(codec, keys, rng);
        let (words, free) = (words_of(&buckets), buckets.map(|b| b.free_slots()));
        let table = table(codec, 1);
        let place = KeyHash(rng.u64(..)).place(&table);
        for side in [Side::Left, Side::Right] {
            assert!(table.try_write(place.buckets.get(side), 0, words.get(side)));
        }
        let added = table.try_add(place, words);
        assert_eq!(added.ok(), Some(free.left + free.right > 0));
        let after = place.buckets.map(read);
        let gained = |side| codec.len(after.get(side)) - codec.len(words.get(side));
        assert_eq!(
            gained(Side::Left) + gained(Side::Right),
            u32::from(free.left + free.right > 0)
        );
        // The guess does not decode a compact bucket, so it overlooks entries whose lane is zero.
        let is_plain_to_see = |word| {
            codec
                .lanes()
                .values(word)
                .take(codec.len(word) as usize)
                .all(|lane| lane != 0)
        };
        if is_plain_to_see(words.left) && is_plain_to_see(words.right) {
            let side = emptier(words);
            assert!(free.get(side) + 1 >= free.get(side.other()));
        }
    }
    in_every_layout!(check);
}

#[test]
fn each_spent_bit_doubles_the_weight_of_an_entry() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let Bucket { word, items, .. } = Bucket::random(codec, keys, rng);
        let weight = |item: &Item| 1 << (codec.full_tail() - item.tail.len);
        for item in &items {
            assert_eq!(codec.weight(codec.pack(*item)), weight(item));
        }
        assert_eq!(codec.total_weight(word), items.iter().map(weight).sum());
    }
    in_every_layout!(check);
}

#[test]
fn a_key_matches_just_the_entries_that_could_be_its_own() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let buckets = two_buckets(codec, keys, rng);
        let words = words_of(&buckets);
        for &key in keys {
            let items = buckets.left.items.iter().chain(&buckets.right.items);
            let count = items.filter(|item| item.matches(key)).count();
            assert_eq!(codec.count_matches(words, codec.pack(key)) as usize, count);
            assert_eq!(codec.matches(words, codec.pack(key)), count > 0);
            assert!(count == 0 || codec.may_match(words, codec.pack(key)));
        }
    }
    in_every_layout!(check);
}

#[test]
fn the_best_match_is_the_longest_and_then_the_leftmost() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let buckets = two_buckets(codec, keys, rng);
        // A merge that rolls back removes keys with short tails.
        let (words, key) = (words_of(&buckets), aged(keys, rng));
        let right = buckets.right.items.iter().map(|&item| (Side::Right, item));
        let left = buckets.left.items.iter().map(|&item| (Side::Left, item));
        // Of equals, `max_by_key` takes the last.
        let matching = right.chain(left).filter(|(_, item)| item.matches(key));
        let best = matching.max_by_key(|(_, item)| item.tail.len);

        let slot = codec.best_match(words, codec.pack(key));
        assert_eq!(slot.map(|slot| slot.side), best.map(|(side, _)| side));
        if let Some((slot, (side, item))) = slot.zip(best) {
            let mut bucket = buckets.get(side);
            bucket.word = codec.take(bucket.word, slot.lanes, codec.pack(key));
            assert!(bucket.forget(item));
            bucket.assert_agrees();
        }
    }
    in_every_layout!(check);
}

#[test]
fn a_match_is_called_the_only_one_only_if_it_is() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let words = words_of(&two_buckets(codec, keys, rng));
        for key in keys.iter().map(|&key| codec.pack(key)) {
            let (only, count) = (
                codec.only_match(words, key),
                codec.count_matches(words, key),
            );
            // It may give up on a single match, if the next lane is nearly a match too.
            let Some(only) = only else { continue };
            assert_eq!(count, 1);
            let taken = |slot: Slot| (slot.side, codec.take(words.get(slot.side), slot.lanes, key));
            assert_eq!(Some(taken(only)), codec.best_match(words, key).map(taken));
        }
        let key = codec.entry(Tag(codec.tags()), u64::MAX);
        let (left, right) = (0, codec.add(0, key));
        assert!(codec.only_match(Pair { left, right }, key).is_some());
    }
    in_every_layout!(check);
}

#[test]
fn a_held_slot_takes_room_matches_no_key_and_can_be_given_back() {
    fn check<C: Modelled>(codec: C, keys: &[Item], rng: &mut Rng) {
        let mut bucket = Bucket::random(codec, keys, rng);
        let (item, held) = (aged(keys, rng), codec.placeholder());
        let holding = codec.replace(bucket.word, codec.pack(item), held);
        assert_eq!(holding.is_some(), bucket.items.contains(&item));
        let Some(holding) = holding else { return };
        assert_eq!(codec.occupied(holding), codec.occupied(bucket.word));
        assert_ne!(codec.flaws(holding), 0, "no slot is held at rest");
        assert!(!codec.is_moved(holding));

        bucket.word = codec.replace(holding, held, codec.pack(item)).unwrap();
        bucket.assert_agrees();

        bucket.word = codec.without(holding, held).unwrap();
        bucket.forget(item);
        bucket.assert_agrees();
        for &key in keys {
            let count = |left| codec.count_matches(Pair { left, right: 0 }, codec.pack(key));
            assert_eq!(count(holding), count(bucket.word));
        }
    }
    in_every_layout!(check);
}
