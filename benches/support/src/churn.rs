//! Writes that hold a filter's load steady: the oldest key goes, and a new one comes.

use crate::keys::{BenchKey, FIRST_ABSENT};
use crate::subject::{Call, Step};

/// One thread's live keys: every `stride`th number from `oldest` up to `fresh`.
///
/// No key comes back, because it would find its old slot free and never need a kick.
pub struct Churn {
    oldest: u64,
    fresh: u64,
    stride: u64,
    rng: fastrand::Rng,
}

impl Churn {
    /// The share of one thread of `threads`, in a filter that holds the first `len` keys.
    pub fn new(len: usize, thread: usize, threads: usize) -> Self {
        let owned = (thread..len).step_by(threads).len();
        Self {
            oldest: thread as u64,
            fresh: (thread + owned * threads) as u64,
            stride: threads as u64,
            rng: fastrand::Rng::with_seed(thread as u64),
        }
    }

    /// The next key to remove.
    pub fn oldest<K: BenchKey>(&mut self) -> K {
        self.oldest += self.stride;
        K::nth(self.oldest - self.stride)
    }

    /// The next key to insert.
    pub fn fresh<K: BenchKey>(&mut self) -> K {
        self.fresh += self.stride;
        K::nth(self.fresh - self.stride)
    }

    /// A key to look up: live or absent, at even odds.
    pub fn wanted<K: BenchKey>(&mut self) -> K {
        let live = self.fresh.saturating_sub(self.oldest) / self.stride;
        K::nth(if live > 0 && self.rng.bool() {
            self.oldest + self.rng.u64(..live) * self.stride
        } else {
            self.rng.u64(FIRST_ABSENT..)
        })
    }

    /// About `calls` calls, with this many look-ups before each write.
    ///
    /// The order repeats, so that choosing the call costs the loop no mispredicted branch.
    pub fn script<K: BenchKey>(&mut self, calls: usize, reads_per_write: usize) -> Vec<Step<K>> {
        let mut script = Vec::with_capacity(calls);
        while script.len() < calls {
            for write in [Call::Remove, Call::Insert] {
                for call in std::iter::repeat_n(Call::Contains, reads_per_write).chain([write]) {
                    let key = match call {
                        Call::Contains => self.wanted(),
                        Call::Remove => self.oldest(),
                        Call::Insert | Call::InsertIfAbsent => self.fresh(),
                    };
                    script.push(Step { call, key });
                }
            }
        }
        script
    }
}
