//! Files with right checksums load just if they keep the rules of `docs/format.md`.

use std::assert_matches;

use cuculus::{CuckooFilter, LoadError};

use crate::support::file::*;
use crate::support::*;

const MAX_HALF: u64 = 1 << 39;

/// Each compact layout, and how many ranks it has.
const COMPACT_RANKS: [(LayoutCode, u64); 6] = [
    (code(COMPACT, 8, 7), 165),
    (code(COMPACT, 7, 7), 31_824),
    (code(COMPACT, 6, 9), 924),
    (code(COMPACT, 5, 11), 462),
    (code(COMPACT, 4, 14), 210),
    (code(COMPACT, 3, 19), 120),
];

impl LayoutCode {
    /// The layouts that the specification lists.
    fn all() -> impl Iterator<Item = Self> {
        let widths =
            |family, slots, least| (least..=64 / slots).map(move |w| code(family, slots, w));
        let plain = (2..=8).flat_map(move |slots| widths(PLAIN, slots, 8));
        let tailed = [(2, 24), (3, 18), (4, 16)]
            .into_iter()
            .flat_map(move |(slots, least)| widths(TAILED, slots, least));
        plain
            .chain(COMPACT_RANKS.map(|(layout, _)| layout))
            .chain(tailed)
    }

    fn of_family(family: u8) -> impl Iterator<Item = Self> {
        Self::all().filter(move |layout| layout.family == family)
    }

    fn lane_bits(self) -> u8 {
        self.slots * self.width
    }

    /// The bucket with these lanes, from lane 0 up. If it is compact, its rank is 0.
    fn bucket(self, lanes: &[u64]) -> u64 {
        let word = (lanes.iter().rev()).fold(0, |word, lane| word << self.width | lane);
        match self.family {
            COMPACT => word << (64 - self.lane_bits()),
            _ => word,
        }
    }

    /// A lane with this tag, and in a tailed layout no tail or sentinel.
    fn tag(self, tag: u64) -> u64 {
        match (self.family, self.slots) {
            (TAILED, 2) => tag << (self.width - 16),
            (TAILED, 3) => tag << (self.width - 10),
            (TAILED, _) => tag << (self.width - 8),
            _ => tag,
        }
    }

    /// A lane that a key could have.
    fn entry(self) -> u64 {
        self.tag(2) | u64::from(self.family == TAILED)
    }
}

impl File {
    fn with_sizes(self, [start, half, top]: [u64; 3]) -> Self {
        Self {
            start,
            half,
            top,
            ..self
        }
    }

    fn with_bucket(layout: LayoutCode, word: u64) -> Self {
        Self::empty(layout).with(|file| file.buckets[5] = word)
    }

    #[track_caller]
    fn assert_loads(&self) -> CuckooFilter {
        let outcome = self.read();
        assert!(outcome.is_ok(), "{outcome:?} for {self:x?}");
        outcome.unwrap()
    }

    #[track_caller]
    fn assert_invalid(&self, cause: &str) {
        match self.read() {
            Err(LoadError::Invalid { reason }) if reason.contains(cause) => {}
            other => panic!("{other:?}, not {cause:?}, for {self:x?}"),
        }
    }
}

#[track_caller]
fn assert_flawed(layout: LayoutCode, word: u64) {
    File::with_bucket(layout, word).assert_invalid("bucket");
}

#[test]
fn every_field_is_saved_where_it_was_read() {
    let file = File::growable().with_sizes([3, 12, 96]).with(|file| {
        (file.len, file.twins) = (5, 2);
        file.buckets[..7].fill(file.layout.entry());
    });
    assert_eq!(to_bytes(&file.assert_loads()), file.bytes());
}

#[test]
fn an_unknown_hash_algorithm_is_invalid() {
    for number in [0, 2, u8::MAX] {
        let file = File::fixed().with(|file| file.hash_algorithm = number);
        file.assert_invalid("hash algorithm");
    }
}

#[test]
fn only_the_listed_layouts_load() {
    let listed = Vec::from_iter(LayoutCode::all());
    for family in [PLAIN, COMPACT, TAILED, 3, u8::MAX] {
        for slots in (0..=9).chain([u8::MAX]) {
            for width in (0..=33).chain([64, u8::MAX]) {
                let file = File::empty(code(family, slots, width));
                if listed.contains(&file.layout) {
                    file.assert_loads();
                } else {
                    file.assert_invalid("layout is unknown");
                }
            }
        }
    }
}

#[test]
fn the_rate_lies_strictly_between_0_and_1() {
    let with_rate = |rate| File::fixed().with(|file| file.rate = rate);
    for rate in [0.0, -0.1, 1.0, f64::INFINITY, f64::NAN] {
        with_rate(rate).assert_invalid("rate");
    }
    with_rate(0f64.next_up()).assert_loads();
    with_rate(1f64.next_down()).assert_loads();
}

#[test]
fn the_load_limit_is_from_a_hundredth_to_1() {
    let with_load = |load| File::growable().with(|file| file.load = load);
    for load in [-0.5, 0.0, 0.01f64.next_down(), 1f64.next_up(), f64::NAN] {
        with_load(load).assert_invalid("load limit");
    }
    with_load(0.01).assert_loads();
    with_load(1.0).assert_loads();
}

#[test]
fn max_kicks_is_at_most_2048() {
    let with_kicks = |kicks| File::fixed().with(|file| file.max_kicks = kicks);
    with_kicks(2_049).assert_invalid("max_kicks");
    with_kicks(u32::MAX).assert_invalid("max_kicks");
    with_kicks(0).assert_loads();
    with_kicks(2_048).assert_loads();
}

#[test]
fn a_size_of_nothing_or_past_the_largest_is_invalid() {
    for size in [0, MAX_HALF + 1, 2 * MAX_HALF, 1 << 63, u64::MAX] {
        for file in [File::fixed(), File::growable()] {
            file.with_sizes([size; 3]).assert_invalid("size is out of");
        }
    }
    let smallest = File::growable().with(|file| file.buckets.truncate(2));
    smallest.with_sizes([1, 1, MAX_HALF]).assert_loads();
}

#[test]
fn a_fixed_filter_has_one_size() {
    for sizes in [[6, 12, 12], [12, 6, 12], [12, 12, 24], [0, 12, 12]] {
        File::fixed().with_sizes(sizes).assert_invalid("contradict");
    }
}

#[test]
fn the_sizes_of_a_growable_filter_double_up_to_its_top() {
    for size in [0, 4, 9, 13, 96, u64::MAX] {
        for sizes in [[size, 12, 48], [12, size, 48]] {
            let file = File::growable().with_sizes(sizes);
            file.assert_invalid("contradict");
        }
    }
    // A shrunk filter can be smaller than it started.
    File::growable().with_sizes([24, 12, 48]).assert_loads();
}

#[test]
fn only_a_growable_size_is_limited_to_six_significant_bits() {
    let resized = |file: File, half: usize| {
        let file = file.with_sizes([half as u64; 3]);
        file.with(|file| file.buckets.resize(2 * half, 0))
    };
    resized(File::growable(), 63 * 2).assert_loads();
    resized(File::growable(), 65 * 2).assert_invalid("contradict");
    resized(File::fixed(), 65 * 2).assert_loads();
}

#[test]
fn the_length_is_at_most_the_slots_and_is_counted_anew() {
    let with_len = |len| File::fixed().with(|file| file.len = len);
    assert_eq!(with_len(24 * 4).assert_loads().len(), 0);
    with_len(24 * 4 + 1).assert_invalid("length");
    with_len(u64::MAX).assert_invalid("length");
}

#[test]
fn only_a_growable_filter_has_twins_and_no_more_than_its_entries() {
    let fixed = File::fixed().with(|file| file.twins = 1);
    fixed.assert_invalid("twins");
    for (twins, len) in [(1, 2), (3, 0), (4, 0), (u64::MAX, 0)] {
        let file = File::growable().with(|file| {
            file.twins = twins;
            file.buckets[..3].fill(file.layout.entry());
        });
        let filter = file.assert_loads();
        filter.insert("owl").unwrap();
        assert_eq!(filter.len(), len + 1);
    }
}

#[test]
fn entries_fill_the_lowest_lanes_with_no_gaps() {
    for layout in LayoutCode::all() {
        for len in 1..=usize::from(layout.slots) {
            let lanes = vec![layout.entry(); len];
            let filter = File::with_bucket(layout, layout.bucket(&lanes)).assert_loads();
            assert_eq!(filter.len(), len);
            for gap in 0..len - 1 {
                let mut lanes = lanes.clone();
                lanes[gap] = 0;
                assert_flawed(layout, layout.bucket(&lanes));
            }
        }
    }
}

#[test]
fn no_slot_is_held() {
    for layout in LayoutCode::all() {
        for held in 0..usize::from(layout.slots) {
            let mut lanes = vec![layout.entry(); layout.slots.into()];
            lanes[held] = layout.tag(1);
            assert_flawed(layout, layout.bucket(&lanes));
        }
    }
}

#[test]
fn the_bits_above_the_last_lane_are_zero() {
    for layout in LayoutCode::of_family(PLAIN).chain(LayoutCode::of_family(TAILED)) {
        let full = layout.bucket(&vec![layout.entry(); layout.slots.into()]);
        for bit in layout.lane_bits()..64 {
            assert_flawed(layout, 1 << bit);
            assert_flawed(layout, full | 1 << bit);
        }
    }
}

#[test]
fn a_compact_bucket_has_a_rank_that_exists() {
    for (layout, ranks) in COMPACT_RANKS {
        let highest = File::with_bucket(layout, ranks - 1).assert_loads();
        assert_eq!(highest.len(), usize::from(layout.slots));
        assert_flawed(layout, ranks);
        assert_flawed(layout, u64::MAX >> layout.lane_bits());
    }
}

#[test]
fn a_tailed_entry_has_a_sentinel_and_the_tag_of_a_key() {
    for layout in LayoutCode::of_family(TAILED) {
        let spent_sentinel = layout.tag(1) / 2;
        File::with_bucket(layout, layout.tag(2) | spent_sentinel).assert_loads();
        // A lone 1 is also the mark of a bucket that has migrated.
        for lane in [
            layout.tag(2),
            layout.tag(3),
            layout.tag(1) | 1,
            1,
            spent_sentinel,
        ] {
            assert_flawed(layout, lane);
            assert_flawed(layout, layout.bucket(&[layout.entry(), lane]));
        }
    }
}

#[test]
fn a_flaw_is_found_anywhere_in_a_long_body() {
    let half = 10_000;
    for index in [0, 16_383, 16_384, 2 * half - 1] {
        let file = File::fixed().with_sizes([half as u64; 3]).with(|file| {
            file.buckets.resize(2 * half, 0);
            file.buckets[index] = 1;
        });
        file.assert_invalid("bucket");
    }
}

#[test]
fn a_body_does_not_fit_another_header() {
    for version in [1, 2] {
        let file = File::fixed().with(|file| file.version = version);
        let other = file.clone().with(|file| file.max_kicks += 1).bytes();
        let spliced = [&other[..HEADER_BYTES], &file.bytes()[HEADER_BYTES..]].concat();
        let error = CuckooFilter::read_from(spliced.as_slice()).unwrap_err();
        assert_matches!(error, LoadError::BodyChecksum);
    }
}

#[test]
fn a_huge_claimed_size_costs_no_real_memory() {
    #[cfg(target_os = "linux")]
    let before = usage::peak_resident_bytes();
    // Tables of 4 GiB and 8 TiB.
    for half in [1 << 28, MAX_HALF] {
        for file in [File::fixed(), File::growable()] {
            let file = file.with_sizes([half; 3]);
            let old = file.clone().with(|file| file.version = 1);
            match old.read() {
                Err(LoadError::Truncated | LoadError::OutOfMemory { .. }) => {}
                other => panic!("{other:?}"),
            }
            file.assert_invalid("wrong length");
        }
    }
    // Other tests share this process, so the bound is loose.
    #[cfg(target_os = "linux")]
    assert!(usage::peak_resident_bytes() < before + 2_048 * MIB);
}
