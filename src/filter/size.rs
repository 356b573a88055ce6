//! The calls that read or change how much a filter holds.

use super::CuckooFilter;
use super::kind::{Kind, with_owner};
use crate::error::InsertError;
use crate::sizing::saturating_usize;
use crate::table::{TableOwner, View};

impl CuckooFilter {
    /// How many keys the filter holds, counting each copy. It is exact when no thread is writing,
    /// and never below the copies that stay throughout the call.
    #[must_use]
    pub fn len(&self) -> usize {
        saturating_usize(with_owner!(&self.kind, |owner| owner.len()))
    }

    /// Whether [`len`](Self::len) is 0.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many distinct keys are promised to fit, for a growable filter before it next grows.
    ///
    /// A fixed filter takes a few more until it really is full, but past its capacity the
    /// false-positive rate is no longer promised. A growable filter may also fill a little further
    /// before it grows, and then reports its length here.
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.stats().capacity
    }

    /// Removes every key, and keeps the table's memory. A racing insert may land before it or after
    /// it.
    pub fn clear(&self) {
        with_owner!(&self.kind, |owner| owner.clear());
    }

    /// Makes sure that `additional` more distinct keys fit. A growable filter does its growing now.
    ///
    /// # Errors
    ///
    /// [`Full`](InsertError::Full) if they would pass a fixed filter's capacity or a growable one's
    /// ceiling, and [`OutOfMemory`](InsertError::OutOfMemory) if the system refuses the table.
    pub fn reserve(&self, additional: usize) -> Result<(), InsertError> {
        let additional = additional as u64;
        if let Kind::Growable(growable) = &self.kind {
            return growable.reserve(additional);
        }
        let room = with_owner!(&self.kind, |owner| {
            let view = owner.view();
            let (geometry, counts) = (view.table().geometry(), view.table().counts());
            geometry
                .capacity
                .saturating_sub(owner.distinct_keys(counts))
        });
        if additional <= room {
            Ok(())
        } else {
            Err(InsertError::Full)
        }
    }

    /// Gives back the memory that a growable filter no longer needs. It keeps every key, the rate
    /// and the ceiling, and may go below the starting capacity.
    ///
    /// A filter that has grown very far cannot get near its `len`, as its oldest keys have left
    /// [twins](crate::guide::design#growth) that outlive them. The floor is then a quarter to a
    /// half of its largest size, until it has no key at all. This is the memory of one that started
    /// at 1,000 keys, and was shrunk to its newest 1,000:
    ///
    /// | grown to | at a rate of 1% | 0.1% | 0.0001% |
    /// |---|---|---|---|
    /// | 100,000 keys | 4 kB | 5 kB | 7 kB |
    /// | 1 million | 0.6 MB, from 2.4 | 5 kB | 7 kB |
    /// | 10 million | 9 MB, from 38 | 13 MB, from 52 | 7 kB |
    /// | 30 million | 19 MB, from 76 | 52 MB, from 105 | 7 kB |
    ///
    /// The smaller table is filled before the larger is freed. Nothing happens to a fixed filter,
    /// if the system refuses the smaller table, or if a memory budget has no room to grow back.
    ///
    /// ```
    /// let mut filter = cuculus::CuckooFilter::growable(1_000, 0.001)?;
    /// let keys: Vec<u32> = (0..100_000).collect();
    /// filter.insert_many(&keys)?;
    /// filter.remove_many(&keys[1_000..]);
    /// filter.shrink_to_fit();
    /// assert!(filter.stats().memory_bytes < 20_000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn shrink_to_fit(&mut self) {
        if let Kind::Growable(growable) = &mut self.kind {
            growable.shrink_to_fit();
        }
    }
}
