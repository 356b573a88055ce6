//! A bucket as a plain list, kept in step with its word.

use fastrand::Rng;

use crate::bucket::{Codec, Compact, Entry, Plain, Tag, Tail, Tailed};

/// An entry, unpacked. Without growth, every tail has length 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Item {
    pub(super) tag: Tag,
    pub(super) tail: Tail,
}

impl Item {
    /// Whether this could be the entry of `key`, after some doublings or none.
    pub(super) fn matches(self, key: Self) -> bool {
        self.tail.len <= key.tail.len && self == key.cut_to(self.tail.len)
    }

    fn cut_to(self, len: u32) -> Self {
        let bits = self.tail.bits >> (self.tail.len - len);
        let tail = Tail { bits, len };
        Self { tail, ..self }
    }
}

pub(super) trait Modelled: Codec {
    fn full_tail(&self) -> u32 {
        0
    }

    fn pack(&self, item: Item) -> Entry {
        self.entry(item.tag, 0)
    }
}

impl Modelled for Plain {}

impl Modelled for Compact {}

impl Modelled for Tailed {
    fn full_tail(&self) -> u32 {
        self.tail_bits()
    }

    fn pack(&self, item: Item) -> Entry {
        self.with_tail(item.tag, item.tail)
    }
}

/// A few keys that are easy to confuse: the extremes, and some that differ from another by one bit.
pub(super) fn similar_keys(codec: &impl Modelled, rng: &mut Rng) -> Vec<Item> {
    let (first, last) = (Tag::FIRST.0, Tag::FIRST.0 + codec.tags() - 1);
    let (tag, len) = (rng.u64(first..=last), codec.full_tail());
    let bits = rng.u64(..1 << len);
    let key = |tag: u64, bits: u64| Item {
        tag: Tag(tag.clamp(first, last)),
        tail: Tail {
            bits: bits % (1 << len),
            len,
        },
    };
    vec![
        key(first, 0),
        key(first + 1, 0),
        key(last, u64::MAX),
        key(tag, bits),
        key(tag, bits ^ 1 << rng.u32(..=len)),
        key(tag ^ 1, bits),
        key(tag ^ 1 << rng.u32(..=last.ilog2()), bits),
        // In a compact layout its lane is zero, as an empty one is.
        key(tag >> codec.lanes().width() << codec.lanes().width(), bits),
    ]
}

/// One of `keys`, half the time with a tail of any length.
pub(super) fn aged(keys: &[Item], rng: &mut Rng) -> Item {
    let key = *rng.choice(keys).unwrap();
    if rng.bool() {
        key.cut_to(rng.u32(..=key.tail.len))
    } else {
        key
    }
}

pub(super) struct Bucket<C> {
    codec: C,
    pub(super) word: u64,
    pub(super) items: Vec<Item>,
}

impl<C: Modelled> Bucket<C> {
    /// With any number of entries of `keys`, from none to all that fit.
    pub(super) fn random(codec: C, keys: &[Item], rng: &mut Rng) -> Self {
        let len = rng.u32(..=codec.lanes().count());
        let items = Vec::from_iter((0..len).map(|_| aged(keys, rng)));
        let word = items
            .iter()
            .fold(0, |word, &item| codec.add(word, codec.pack(item)));
        Self { codec, word, items }
    }

    pub(super) fn free_slots(&self) -> usize {
        self.codec.lanes().count() as usize - self.items.len()
    }

    /// Takes one copy out of the list alone. Returns `false` if there is none.
    pub(super) fn forget(&mut self, item: Item) -> bool {
        let index = self.items.iter().position(|&other| other == item);
        index.map(|index| self.items.remove(index)).is_some()
    }

    #[track_caller]
    pub(super) fn assert_agrees(&self) {
        assert_holds(&self.codec, self.word, &self.items);
    }
}

/// Checks that `word` is a sound bucket of just these items, in any order.
#[track_caller]
pub(super) fn assert_holds(codec: &impl Modelled, word: u64, items: &[Item]) {
    let mut entries = Vec::from_iter(codec.entries(word));
    for &item in items {
        let index = entries.iter().position(|&entry| entry == codec.pack(item));
        entries.remove(index.unwrap_or_else(|| panic!("{word:#x} lacks {item:?}")));
    }
    assert_eq!(entries, [], "{word:#x} has more than {items:?}");
    assert_eq!(word == 0, items.is_empty());
    assert_eq!(codec.flaws(word), 0, "{word:#x}");
}
