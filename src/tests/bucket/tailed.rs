//! Tails, and splitting a bucket by them.

use super::model::{Bucket, Item, aged, assert_holds, similar_keys};
use crate::bucket::{Codec, Doubles, Pair, Side, Tag, Tail};
use crate::tests::{seeded, tailed_4x16, tailed_codecs};

#[test]
fn a_lane_is_a_tag_a_tail_a_sentinel_and_zeros() {
    let codec = tailed_4x16();
    let lane = |bits, len| codec.add(0, codec.with_tail(Tag(0xab), Tail { bits, len }));
    assert_eq!(lane(0b101_0010, 7), 0xab00 | 0b1010_0101);
    assert_eq!(lane(0b010, 3), 0xab00 | 0b0101_0000);
    assert_eq!(lane(0, 0), 0xab00 | 0b1000_0000);
}

#[test]
fn a_new_entry_takes_its_tail_from_the_highest_spare_bits() {
    let mut rng = seeded();
    for codec in tailed_codecs() {
        for spare in [0, u64::MAX, rng.u64(..), rng.u64(..)] {
            let (tag, len) = (
                Tag(Tag::FIRST.0 + rng.u64(..codec.tags())),
                codec.tail_bits(),
            );
            let bits = spare >> (u64::BITS - len);
            assert_eq!(
                codec.entry(tag, spare),
                codec.with_tail(tag, Tail { bits, len })
            );
        }
    }
}

#[test]
fn a_tail_of_any_length_reads_back() {
    let mut rng = seeded();
    for codec in tailed_codecs() {
        for _ in 0..200 {
            let Item { tag, tail } = aged(&similar_keys(&codec, &mut rng), &mut rng);
            assert_eq!(codec.tail(codec.with_tail(tag, tail)), tail);
        }
    }
}

#[test]
fn a_split_spends_one_bit_of_each_tail_and_doubles_a_spent_entry() {
    let mut rng = seeded();
    let swaps = |tag: Tag| tag.0 % 2 == 1;
    for codec in tailed_codecs() {
        for _ in 0..200 {
            let parent = Bucket::random(codec, &similar_keys(&codec, &mut rng), &mut rng);
            let mut children = [vec![], vec![]];
            for &item in &parent.items {
                let Some(len) = item.tail.len.checked_sub(1) else {
                    children.iter_mut().for_each(|child| child.push(item));
                    continue;
                };
                let (first_bit, bits) = (item.tail.bits >> len, item.tail.bits % (1 << len));
                let tail = Tail { bits, len };
                let child = first_bit as usize ^ usize::from(swaps(item.tag));
                children[child].push(Item { tail, ..item });
            }
            for (word, items) in codec
                .split(parent.word, |entry| swaps(codec.tag(entry)))
                .into_iter()
                .zip(children)
            {
                assert_holds(&codec, word, &items);
            }
        }
    }
}

#[test]
fn a_long_match_beats_a_short_one_from_any_slot() {
    for codec in tailed_codecs() {
        let [short, long] =
            [0, codec.tail_bits()].map(|len| codec.with_tail(Tag(2), Tail { bits: 0, len }));
        let (slots, other) = (codec.lanes().count() as usize, codec.entry(Tag(3), 0));
        let all_slots = 0..2 * slots;
        for (short_at, long_at) in all_slots
            .clone()
            .flat_map(|a| all_slots.clone().map(move |b| (a, b)))
        {
            let mut entries = vec![other; 2 * slots];
            entries[short_at] = short;
            entries[long_at] = long;
            let (left, right) = entries.split_at(slots);
            let words = Pair { left, right }.map(|entries| {
                entries
                    .iter()
                    .fold(0, |word, &entry| codec.add(word, entry))
            });
            let best = codec.best_match(words, long).unwrap();
            assert_eq!(best.side, Side::right_if(long_at >= slots));
            assert_eq!(codec.get_first(words.get(best.side), best.lanes), long);
        }
    }
}
