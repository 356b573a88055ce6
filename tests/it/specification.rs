//! A reader that follows `docs/format.md`, step by step, gives the crate's own answers.

use std::time::Duration;

use cuculus::Window;

use crate::support::file::*;
use crate::support::skew::skewed;
use crate::support::window::*;
use crate::support::*;

const D: [u64; 4] = [
    0x2d35_8dcc_aa6c_78a5,
    0x8bb8_4b93_962e_acc9,
    0x4b33_a62e_d433_d4a3,
    0x4d5a_2da5_1de1_aa47,
];

/// The high half of the product, then the low.
fn wide(a: u64, b: u64) -> [u64; 2] {
    let product = u128::from(a) * u128::from(b);
    [(product >> 64) as u64, product as u64]
}

fn mix(a: u64, b: u64) -> u64 {
    let [high, low] = wide(a, b);
    high ^ low
}

fn premix(x: u64, i: usize) -> u64 {
    let x = x ^ mix(x ^ D[2], D[i]);
    let mend = |x: u64, (shift, bit): (u32, u32)| x | u64::from(x & 0xffff << shift == 0) << bit;
    [(48, 63), (24, 31), (0, 0)].into_iter().fold(x, mend)
}

fn hash_of(seed: u64, integer: u64) -> u64 {
    let secret = |last: usize| (0..=last).fold(premix(seed, 0), premix);
    let [high, low] = wide(integer ^ secret(1), secret(3) ^ 16);
    mix(low ^ 0xaaaa_aaaa_aaaa_aaaa, high ^ secret(1) ^ 16)
}

fn choose(n: u64, k: u64) -> u64 {
    (0..k).fold(1, |ways, index| {
        ways * n.saturating_sub(index) / (index + 1)
    })
}

impl File {
    fn family(&self) -> u8 {
        self.layout.family % STAMPED
    }

    /// The bits of a lane that lie under its stamp, if it has one.
    fn entry_bits(&self) -> u8 {
        self.layout.width - if self.layout.family >= STAMPED { 3 } else { 0 }
    }

    fn tag_bits(&self) -> u8 {
        match self.family() {
            TAILED => [16, 10, 8][usize::from(self.layout.slots) - 2],
            _ => self.entry_bits(),
        }
    }

    fn lanes(&self, word: u64) -> Vec<u64> {
        let [slots, width] = [self.layout.slots, self.layout.width].map(u64::from);
        let rank_bits = (64 - slots * width) * u64::from(self.family() == COMPACT);
        let mut rank = word % (1 << rank_bits);
        Vec::from_iter((0..slots).map(|lane| {
            let k = slots - lane;
            let high = (0..).take_while(|h| choose(h + k - 1, k) <= rank).last();
            rank -= choose(high.unwrap() + k - 1, k);
            (high.unwrap() << width) | ((word >> (rank_bits + lane * width)) % (1 << width))
        }))
    }

    /// The stamp of each entry that matches, or 0 in a layout without them.
    fn matches(&self, hash: u64) -> Vec<usize> {
        let (half, is_tailed) = (self.half, self.family() == TAILED);
        let highs = match self.family() {
            COMPACT => [8, 7, 7, 7, 12, 4][usize::from(self.layout.slots) - 3],
            _ => 1,
        };
        let [t, fraction] = wide(hash, (highs << self.tag_bits()) - 2);
        let (tag, [left, spare]) = (t + 2, wide(fraction, half));
        let [offset, _] = wide((tag * tag).wrapping_mul(0x9e37_79b9_7f4a_7c15), half);
        let grown = ((1 << half.trailing_zeros()) - 1) * u64::from(is_tailed);
        let right = half + ((left ^ (offset & grown)) + (offset & !grown)) % half;

        let lanes = [left, right].map(|index| self.lanes(self.buckets[index as usize]));
        let stamps = lanes.concat().into_iter().filter_map(|lane| {
            let (stamp, entry) = match self.window {
                Some(_) => (lane >> self.entry_bits(), lane % (1 << self.entry_bits())),
                None => (0, lane),
            };
            let is_match = if is_tailed && entry != 0 {
                let (shift, drop) = (
                    self.entry_bits() - self.tag_bits(),
                    1 + entry.trailing_zeros(),
                );
                entry >> drop == (tag << shift | spare >> (64 - shift)) >> drop
            } else {
                entry == tag
            };
            is_match.then_some(stamp as usize)
        });
        stamps.collect()
    }

    fn count(&self, key: u64) -> usize {
        let hash = hash_of(self.seed, key);
        let stashed = self.stash.iter().rfind(|key| key.hash == hash.max(1));
        stashed.map_or(0, |key| key.copies as usize) + self.matches(hash).len()
    }

    fn is_live(&self, key: u64) -> bool {
        let (window, stamps) = (self.window.unwrap(), self.matches(hash_of(self.seed, key)));
        (stamps.into_iter()).any(|stamp| window.deadlines[stamp] > window.time)
    }
}

#[test]
fn the_page_gives_each_count_and_the_length_in_every_layout() {
    assert_eq!(hash_of(SEED, 7), 0x2586_0bc6_9637_d547);
    for filter in layouts::fixed(2_000).chain(layouts::tailed(0)).map(build) {
        insert_all(&filter, (0..2_000).chain(skewed(2_000, 1_000, SEED)));
        filter.reserve(40_000).ok();
        let file = File::parse(&to_bytes(&filter));
        assert!(!file.stash.is_empty() && file.budget == NO_BUDGET);
        assert!(
            (0..4_000)
                .map(|key| file.count(key))
                .eq(counts(&filter, 0..4_000))
        );

        let lanes = file.buckets.iter().flat_map(|&word| file.lanes(word));
        let entries = lanes.filter(|&lane| lane != 0).count() as u64;
        let stashed: u64 = file.stash.iter().map(|key| u64::from(key.copies)).sum();
        assert_eq!(
            (file.len, file.len + stashed),
            (entries - file.twins, 3_000)
        );
    }
}

#[test]
fn the_page_gives_each_answer_and_the_length_of_a_window() {
    let windows = [
        (
            0,
            Window::Time(Duration::from_secs(3_600)),
            3_600_000_000_000,
        ),
        (
            1,
            Window::ManualTime(Duration::from_secs(WINDOW)),
            600_000_000_000,
        ),
        (2, Window::Keys(600), 600),
    ];
    for (kind, window, length) in windows {
        for settings in [0.01, 1e-4, 1e-6]
            .into_iter()
            .flat_map(|rate| both_kinds(2_000, rate))
        {
            let filter = build_window(settings, window);
            for key in 0..2_000 {
                advance(&filter, key);
                renew_all(&filter, key..key + 1);
            }
            advance(&filter, 2_200);
            let file = File::parse(&saved(&filter));
            let window = file.window.unwrap();
            assert_eq!((window.kind, window.length), (kind, length));
            assert!((0..4_000).all(|key| file.is_live(key) == has(&filter, key)));

            let live = (0..8).filter(|&stamp| window.deadlines[stamp] > window.time);
            let len: u64 = live.map(|stamp| window.keys[stamp]).sum();
            assert_eq!(len, filter.len() as u64);
        }
    }
}
