//! The calls on one key.

use super::CuckooFilter;
use crate::error::InsertError;
use crate::key::Key;
use crate::sizing::saturating_usize;
use crate::table::{Contains, Count, Insert, InsertIfAbsent, Remove};

impl CuckooFilter {
    /// `false` if the key is definitely absent, `true` if it may be present.
    ///
    /// It is lock-free: it finishes even if a writer is suspended in the middle of a kick or a
    /// resize.
    #[inline(always)]
    #[must_use]
    pub fn contains<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.kind.call(Contains, self.hasher.hash(key))
    }

    /// How many copies of the key the filter holds. It may be too high, but is never too low.
    #[inline]
    #[must_use]
    pub fn count<K: Key + ?Sized>(&self, key: &K) -> usize {
        saturating_usize(self.kind.call(Count, self.hasher.hash(key)))
    }

    /// Adds one copy of the key, so that each insert can be matched by one remove.
    ///
    /// A key can have billions of copies, and counts once towards the capacity. Repeats go to a
    /// stash beside the table, where a key takes up to 24 bytes however many copies it has.
    ///
    /// ```
    /// let filter = cuculus::CuckooFilter::new(1_000, 0.001)?;
    /// filter.insert("owl")?;
    /// filter.insert("owl")?;
    /// assert!(filter.remove("owl"));
    /// assert!(filter.contains("owl"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there is no room. No answer and no length has then changed.
    #[inline(always)]
    pub fn insert<K: Key + ?Sized>(&self, key: &K) -> Result<(), InsertError> {
        self.kind.call(Insert, self.hasher.hash(key))
    }

    /// Adds the key unless it may be present. Returns `true` if this call added it.
    ///
    /// Of any threads that race with one key, at most one gets `true`, and only that one may remove
    /// the key. It takes a short lock for each key that it adds. A new key gets `false` as often as
    /// [`contains`](Self::contains) gives a false positive.
    ///
    /// ```
    /// let seen = cuculus::CuckooFilter::new(1_000, 0.001)?;
    /// assert_eq!(seen.insert_if_absent("order-1742"), Ok(true));
    /// assert_eq!(seen.insert_if_absent("order-1742"), Ok(false));
    /// # Ok::<(), cuculus::BuildError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the key is absent and there is no room. No answer and no length has then changed.
    #[inline(always)]
    pub fn insert_if_absent<K: Key + ?Sized>(&self, key: &K) -> Result<bool, InsertError> {
        self.kind.call(InsertIfAbsent, self.hasher.hash(key))
    }

    /// Takes one copy of the key. Returns `false` if there is none.
    ///
    /// **Remove only keys that you added.** Removing any other key may take the entry of one that
    /// collides with it, which would then be reported absent.
    #[inline(always)]
    pub fn remove<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.kind.call(Remove, self.hasher.hash(key))
    }
}
