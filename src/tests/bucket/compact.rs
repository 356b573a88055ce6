//! Every rank of every compact layout, and every change to it.

use crate::bucket::{Codec, Compact, Entry, Tag};
use crate::tests::compact_codecs;

/// Packs a bucket the slow way: its rank is looked up in a list of all sequences of highs.
struct Reference {
    codec: Compact,
    slots: usize,
    low_bits: u32,
    highs: u64,
    /// The falling sequences, in dictionary order.
    sequences: Vec<Vec<u64>>,
}

impl Reference {
    fn new(codec: Compact) -> Self {
        let (slots, low_bits) = (codec.lanes().count() as usize, codec.lanes().width());
        let highs = (Tag::FIRST.0 + codec.tags()) >> low_bits;
        let mut sequences = vec![vec![]];
        for _ in 0..slots {
            let extended = sequences.iter().flat_map(|start: &Vec<u64>| {
                let highest = start.last().copied().unwrap_or(highs - 1);
                (0..=highest).map(move |high| [start, &[high][..]].concat())
            });
            sequences = extended.collect();
        }
        Self {
            codec,
            slots,
            low_bits,
            highs,
            sequences,
        }
    }

    fn rank_bits(&self) -> u32 {
        u64::BITS - self.slots as u32 * self.low_bits
    }

    fn entry(&self, tag: u64) -> Entry {
        self.codec.entry(Tag(tag), 0)
    }

    /// A tag for each high. Their low parts differ, so that a lane out of place shows.
    fn tags(&self, highs: &[u64]) -> Vec<u64> {
        let lows = Tag::FIRST.0..;
        Vec::from_iter(
            lows.zip(highs)
                .map(|(low, high)| high << self.low_bits | low),
        )
    }

    fn word(&self, tags: &[u64]) -> u64 {
        let mut highs = Vec::from_iter(tags.iter().map(|tag| tag >> self.low_bits));
        highs.resize(self.slots, 0);
        let rank = self.sequences.binary_search(&highs).unwrap() as u64;
        let lows = tags.iter().rev().map(|tag| tag % (1 << self.low_bits));
        lows.fold(0, |word, low| word << self.low_bits | low) << self.rank_bits() | rank
    }
}

#[test]
fn every_rank_decodes_and_gives_up_each_of_its_highs() {
    for reference in compact_codecs().map(Reference::new) {
        let codec = reference.codec;
        for highs in &reference.sequences {
            let tags = reference.tags(highs);
            let word = reference.word(&tags);
            let entries = tags.iter().map(|&tag| reference.entry(tag));
            assert!(codec.entries(word).eq(entries), "{highs:?}");
            assert_eq!(codec.flaws(word), 0, "{highs:?}");
            for lane in (0..tags.len()).filter(|&lane| highs.get(lane + 1) != Some(&highs[lane])) {
                let mut rest = tags.clone();
                let taken = codec.without(word, reference.entry(rest.remove(lane)));
                assert_eq!(taken, Some(reference.word(&rest)), "{highs:?}, lane {lane}");
            }
        }
    }
}

#[test]
fn every_rank_with_room_takes_every_top() {
    for reference in compact_codecs().map(Reference::new) {
        let low_bits = reference.low_bits;
        let with_room = reference.sequences.iter();
        for highs in with_room.filter_map(|highs| highs.strip_suffix(&[0])) {
            let tags = reference.tags(highs);
            let word = reference.word(&tags);
            for high in 0..reference.highs {
                let last_of_top = ((high + 1) << low_bits) - 1;
                let mut more = tags.clone();
                more.insert(highs.partition_point(|&other| other > high), last_of_top);
                let added = reference.codec.add(word, reference.entry(last_of_top));
                assert_eq!(added, reference.word(&more), "{highs:?} and {high}");
            }
        }
    }
}

#[test]
fn every_rank_past_the_last_is_a_flaw() {
    for reference in compact_codecs().map(Reference::new) {
        let full_lanes = u64::MAX << reference.rank_bits();
        for rank in reference.sequences.len() as u64..1 << reference.rank_bits() {
            assert_ne!(reference.codec.flaws(full_lanes | rank), 0, "rank {rank}");
        }
    }
}
