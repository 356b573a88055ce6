//! What the hardware allows: a probe with nothing but the essentials, and plain random reads.

use std::io;

use memmap2::MmapMut;
use rapidhash::v3::RapidSecrets;
use support::keys::{BenchKey, scramble};

/// The lowest bit of each 16-bit slot.
const SLOT_LOWS: u64 = 0x0001_0001_0001_0001;
/// 2^64 over the golden ratio: multiplying by it spreads small numbers over the high bits.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Touched memory on the pages that a fixed filter gets: huge ones, where the system has them.
struct Memory(MmapMut);

impl Memory {
    fn new(bytes: usize) -> io::Result<Self> {
        let mut mapping = MmapMut::map_anon(bytes.next_multiple_of(16))?;
        // Only advice, here as in the filter: where it is refused, both get small pages.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        // Pages that were never written are all one page.
        mapping.fill(0);
        Ok(Self(mapping))
    }
}

/// Maps a hash onto `0..len` by its high bits.
#[inline(always)]
fn reduce(hash: u64, len: usize) -> usize {
    ((u128::from(hash) * len as u128) >> 64) as usize
}

/// A cuckoo table with four 16-bit slots to a bucket, for one thread.
pub struct BareTable {
    memory: Memory,
    secrets: RapidSecrets,
}

struct Place {
    tag: u64,
    buckets: [usize; 2],
}

impl BareTable {
    /// Drops the few keys that would need a kick. The probe has no branch, so its time is the same.
    pub fn new<K: BenchKey>(bytes: usize, keys: &[K]) -> io::Result<Self> {
        let mut memory = Memory::new(bytes)?;
        let secrets = RapidSecrets::seed(std::hint::black_box(1));
        let words: &mut [u64] = bytemuck::cast_slice_mut(&mut memory.0);
        for key in keys {
            let Place {
                tag,
                buckets: [left, right],
            } = Place::of(key.rapidhash(&secrets), words.len());
            let emptier = if words[left] <= words[right] {
                left
            } else {
                right
            };
            if words[emptier] >> 48 == 0 {
                words[emptier] = words[emptier] << 16 | tag;
            }
        }
        Ok(Self { memory, secrets })
    }

    /// Counts the keys that seem present.
    #[inline(never)]
    pub fn count_present<K: BenchKey>(&self, keys: &[K]) -> usize {
        let words: &[u64] = bytemuck::cast_slice(&self.memory.0);
        let contains = |key: &K| {
            let Place { tag, buckets } = Place::of(key.rapidhash(&self.secrets), words.len());
            let [left, right] = buckets.map(|index| {
                #[expect(unsafe_code, reason = "a bounds check would flatter the filter")]
                // SAFETY: `Place::of` gives indexes below the length that it is given.
                let differences = unsafe { words.get_unchecked(index) } ^ (tag * SLOT_LOWS);
                differences.wrapping_sub(SLOT_LOWS) & !differences
            });
            (left | right) & (SLOT_LOWS << 15) != 0
        };
        keys.iter().map(|key| usize::from(contains(key))).sum()
    }
}

impl Place {
    /// One bucket in each half of a table of `len` buckets, at least two.
    #[inline(always)]
    fn of(hash: u64, len: usize) -> Self {
        let (tag, half) = (hash & 0xffff, len / 2);
        let left = reduce(hash, half);
        let sum = left + reduce(tag.wrapping_mul(GOLDEN), half);
        let right = if sum < half { sum + half } else { sum };
        Self {
            tag,
            buckets: [left, right],
        }
    }
}

/// Memory to be read at random, with no hash and no compare.
pub struct RandomReads(Memory);

impl RandomReads {
    /// How many reads are announced ahead; more gains nothing.
    const AHEAD: usize = 128;

    pub fn new(bytes: usize) -> io::Result<Self> {
        Memory::new(bytes).map(Self)
    }

    /// Makes twice `pairs` reads, each prefetched, and sums them.
    #[inline(never)]
    pub fn read_pairs(&self, pairs: usize) -> u64 {
        let words: &[u64] = bytemuck::cast_slice(&self.0.0);
        let mut pending = [&words[0]; Self::AHEAD];
        let mut sum = 0_u64;
        for read in 0..2 * pairs {
            let word = &words[reduce(scramble(read as u64), words.len())];
            prefetch(word);
            sum = sum.wrapping_add(*std::mem::replace(&mut pending[read % Self::AHEAD], word));
        }
        sum
    }
}

/// The same hint as the filter's, on the same processors.
#[inline(always)]
#[cfg_attr(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    expect(unsafe_code, reason = "prefetch instructions")
)]
fn prefetch(_word: *const u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it changes no memory.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_word.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 processor has the instruction, and it changes no memory.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _word, options(nostack, readonly));
    }
}
