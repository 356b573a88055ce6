//! Which words a loader may accept: just those that adding entries can make.

use super::model::{Bucket, Modelled, similar_keys};
use crate::bucket::{Codec, Entry, MOVED, Tag};
use crate::tests::{compact_codecs, plain_codecs, seeded, tailed_codecs};

/// Compares `flaws` with `can_be_made` on sound words with one bit flipped or one lane cleared.
fn check<C: Modelled>(codec: C, has_tail: impl Fn(Entry) -> bool) {
    let can_be_made = |word: u64| {
        let tags = Tag::FIRST.0..Tag::FIRST.0 + codec.tags();
        let is_a_key = |&entry: &Entry| tags.contains(&codec.tag(entry).0) && has_tail(entry);
        let entries = Vec::from_iter(codec.entries(word));
        let newest_last = entries.iter().rev();
        entries.iter().all(is_a_key)
            && newest_last.fold(0, |made, &entry| codec.add(made, entry)) == word
    };
    let (mut rng, lane) = (seeded(), (1u64 << codec.lanes().width()) - 1);
    for _ in 0..12 {
        let word = Bucket::random(codec, &similar_keys(&codec, &mut rng), &mut rng).word;
        for shift in 0..u64::BITS {
            for word in [word ^ 1 << shift, word & !(lane << shift)] {
                let is_sound = codec.flaws(word) == 0;
                assert_eq!(
                    is_sound,
                    can_be_made(word),
                    "{word:#x}, {:?}",
                    codec.lanes()
                );
            }
        }
    }
}

#[test]
fn a_plain_word_is_sound_just_if_adding_entries_makes_it() {
    plain_codecs().for_each(|codec| check(codec, |_| true));
}

#[test]
fn a_compact_word_is_sound_just_if_adding_entries_makes_it() {
    compact_codecs().for_each(|codec| check(codec, |_| true));
}

#[test]
fn a_tailed_word_is_sound_just_if_adding_entries_makes_it() {
    for codec in tailed_codecs() {
        // Without a sentinel, the lowest set bit is one of the tag's.
        check(codec, |entry| codec.weight(entry) <= 1 << codec.tail_bits());
        assert!(codec.is_moved(MOVED));
        assert_ne!(codec.flaws(MOVED), 0);
    }
}
