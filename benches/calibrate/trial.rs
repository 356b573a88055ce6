//! One filter at its capacity, and a count of the keys that found no slot there.

use std::fmt;
use std::ops::AddAssign;

use cuculus::{BuildError, Builder, Window};
use support::cli::Fallible;
use support::markdown::grouped;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub inserts: usize,
    pub stashed: usize,
    pub refused: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.inserts += other.inserts;
        self.stashed += other.stashed;
        self.refused += other.refused;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [inserts, stashed, refused] = [self.inserts, self.stashed, self.refused].map(grouped);
        write!(f, "{inserts} inserts, {stashed} stashed, {refused} refused")
    }
}

/// Ends at the first refusal, as that key could not be removed later.
pub fn fill_and_churn(builder: Builder, turns: u8) -> Fallible<Tally> {
    let filter = builder.build()?;
    let capacity = filter.stats().max_capacity;
    let mut tally = Tally::default();
    for key in 0..capacity * (1 + usize::from(turns)) {
        if let Some(oldest) = key.checked_sub(capacity)
            && !filter.remove(&oldest)
        {
            return Err("a key was lost".into());
        }
        let stashed = filter.stats().stashed_keys;
        tally.inserts += 1;
        if filter.insert(&key).is_err() {
            tally.refused += 1;
            break;
        }
        tally.stashed += filter.stats().stashed_keys - stashed;
    }
    Ok(tally)
}

/// Streams keys through a window of the last `keys`, unless the layout has no room for a stamp.
pub fn slide(builder: Builder, keys: usize, turns: u8) -> Fallible<Tally> {
    let filter = match builder.build_window(Window::Keys(keys.max(1))) {
        Err(BuildError::InvalidWindowLayout { .. }) => return Ok(Tally::default()),
        filter => filter?,
    };
    let inserts = keys * (1 + usize::from(turns));
    let is_refused = |key: &usize| filter.insert(key).is_err();
    Ok(Tally {
        inserts,
        stashed: 0,
        refused: (0..inserts).filter(is_refused).count(),
    })
}
