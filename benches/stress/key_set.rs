//! The keys of a run: read from a file or made up, and others that look like them.

use std::ops::Range;

use support::keys::skewed;

use crate::key_file;
use crate::options::Options;

pub type Key = &'static [u8];

const DEFAULT_KEYS: usize = 1_000_000;
/// Gives a rate of 0.1% a standard error of 3%.
const ABSENT_KEYS: usize = 1_000_000;
/// How much of a real key a look-alike borrows.
const LONGEST_PREFIX: usize = 100;

/// Three sets of distinct keys, with none in common.
pub struct KeySet {
    pub all: Vec<Key>,
    /// Indexes of `all`, with repeats: the file's own, or else by Zipf's law.
    pub stream: Vec<usize>,
    /// Half as many, to take turns with the keys that churn.
    pub spare: Vec<Key>,
    /// Never inserted.
    pub absent: Vec<Key>,
}

impl KeySet {
    pub fn new(options: &Options, seed: u64) -> Result<Self, String> {
        let (all, stream) = match &options.keys {
            Some(path) => key_file::read(path).map(|file| (pack(file.distinct), file.lines))?,
            None => {
                let count = options.capacity.unwrap_or(DEFAULT_KEYS);
                (urls(count, seed), skewed_stream(count, seed))
            }
        };
        Ok(Self {
            absent: look_alikes(&all, 0..ABSENT_KEYS),
            spare: look_alikes(&all, ABSENT_KEYS..ABSENT_KEYS + all.len() / 2),
            all,
            stream,
        })
    }
}

/// Puts the keys end to end for the rest of the run. Scattered over the heap, a key would take
/// longer to fetch than to look up.
fn pack(keys: impl IntoIterator<Item: AsRef<[u8]>>) -> Vec<Key> {
    let mut bytes = Vec::new();
    let mut append = |key: &[u8]| {
        bytes.extend_from_slice(key);
        bytes.len() - key.len()..bytes.len()
    };
    let ranges: Vec<_> = keys.into_iter().map(|key| append(key.as_ref())).collect();
    let bytes: Key = bytes.leak();
    ranges.into_iter().map(|range| &bytes[range]).collect()
}

/// Every key once, and as many draws again that favour the first keys, in a random order.
fn skewed_stream(keys: usize, seed: u64) -> Vec<usize> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let repeats = (0..keys).map(|_| skewed(&mut rng, keys));
    let mut stream: Vec<_> = (0..keys).chain(repeats).collect();
    rng.shuffle(&mut stream);
    stream
}

fn urls(count: usize, seed: u64) -> Vec<Key> {
    const HOSTS: [&str; 4] = ["www", "shop", "api", "static.eu-west"];
    const FOLDERS: [&str; 5] = ["products", "users", "v2/orders", "blog/posts", "img"];
    let mut rng = fastrand::Rng::with_seed(seed);
    let url = |id| {
        let host = HOSTS[rng.usize(..HOSTS.len())];
        let folder = FOLDERS[rng.usize(..FOLDERS.len())];
        let referrer = rng.u32(..);
        format!("https://{host}.example.com/{folder}/{id}?ref={referrer:x}")
    };
    pack((0..count).map(url))
}

/// Each is a real key, a line end, which no real key has, and its own number.
fn look_alikes(keys: &[Key], numbers: Range<usize>) -> Vec<Key> {
    let look_alike = |(key, number): (&Key, usize)| {
        let prefix = &key[..key.len().min(LONGEST_PREFIX)];
        [prefix, b"\n", number.to_string().as_bytes()].concat()
    };
    pack(keys.iter().cycle().zip(numbers).map(look_alike))
}
