//! One interface over the single, pinned, batch and parallel calls, so that a test covers them all.

use cuculus::{BatchError, CuckooFilter, InsertError, Key, Pinned};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Single,
    Pinned,
    Batch,
    #[cfg(feature = "rayon")]
    Parallel,
}

impl Style {
    pub const ALL: &[Self] = &[
        Self::Single,
        Self::Pinned,
        Self::Batch,
        #[cfg(feature = "rayon")]
        Self::Parallel,
    ];
}

pub struct Caller<'a> {
    pub style: Style,
    filter: &'a CuckooFilter,
    view: Pinned<'a>,
}

impl<'a> Caller<'a> {
    pub fn new(filter: &'a CuckooFilter, style: Style) -> Self {
        let view = filter.pin();
        Self {
            style,
            filter,
            view,
        }
    }

    /// Gives racing threads different styles. None is parallel: rayon's pool would queue them.
    pub fn for_thread(filter: &'a CuckooFilter, thread: u64) -> Self {
        let styles = [Style::Single, Style::Pinned, Style::Batch];
        Self::new(filter, styles[thread as usize % styles.len()])
    }

    pub fn insert<K: Key + Sync>(&mut self, keys: &[K]) -> Vec<Result<(), InsertError>> {
        match self.style {
            Style::Single => keys.iter().map(|key| self.filter.insert(key)).collect(),
            Style::Pinned => keys.iter().map(|key| self.view.insert(key)).collect(),
            Style::Batch => outcome_per_key(self.filter.insert_many(keys), keys.len()),
            #[cfg(feature = "rayon")]
            Style::Parallel => outcome_per_key(self.filter.par_insert(keys), keys.len()),
        }
    }

    pub fn insert_if_absent<K: Key>(&mut self, keys: &[K]) -> Vec<Result<bool, InsertError>> {
        let each = keys.iter();
        match self.style {
            Style::Single => each.map(|key| self.filter.insert_if_absent(key)).collect(),
            Style::Pinned => each.map(|key| self.view.insert_if_absent(key)).collect(),
            _ => self.filter.insert_many_if_absent(keys),
        }
    }

    pub fn contains<K: Key + Sync>(&mut self, keys: &[K]) -> Vec<bool> {
        match self.style {
            Style::Single => keys.iter().map(|key| self.filter.contains(key)).collect(),
            Style::Pinned => keys.iter().map(|key| self.view.contains(key)).collect(),
            Style::Batch => self.filter.contains_many(keys),
            #[cfg(feature = "rayon")]
            Style::Parallel => self.filter.par_contains(keys),
        }
    }

    pub fn remove<K: Key + Sync>(&mut self, keys: &[K]) -> Vec<bool> {
        match self.style {
            Style::Single => keys.iter().map(|key| self.filter.remove(key)).collect(),
            Style::Pinned => keys.iter().map(|key| self.view.remove(key)).collect(),
            Style::Batch => self.filter.remove_many(keys),
            #[cfg(feature = "rayon")]
            Style::Parallel => self.filter.par_remove(keys),
        }
    }

    pub fn count(&mut self, key: u64) -> usize {
        match self.style {
            Style::Pinned => self.view.count(&key),
            _ => self.filter.count(&key),
        }
    }

    /// Returns the keys that went in.
    pub fn offer(&mut self, keys: &[u64]) -> Vec<u64> {
        let outcomes = keys.iter().zip(self.insert(keys));
        let accepted = outcomes.filter(|(_, outcome)| outcome.is_ok());
        accepted.map(|(&key, _)| key).collect()
    }

    #[track_caller]
    pub fn assert_holds(&mut self, keys: &[u64]) {
        let answers = self.contains(keys);
        self.assert_all_true(&answers, keys);
    }

    #[track_caller]
    pub fn remove_all(&mut self, keys: &[u64]) {
        let answers = self.remove(keys);
        self.assert_all_true(&answers, keys);
    }

    #[track_caller]
    fn assert_all_true(&self, answers: &[bool], keys: &[u64]) {
        assert_eq!(answers.len(), keys.len());
        let lost = keys.iter().zip(answers).find(|(_, found)| !**found);
        assert_eq!(lost, None, "{:?} calls on {:?}", self.style, self.filter);
    }
}

fn outcome_per_key(batch: Result<(), BatchError>, keys: usize) -> Vec<Result<(), InsertError>> {
    let mut outcomes = vec![Ok(()); keys];
    if let Err(error) = batch {
        assert!(!error.refused().is_empty());
        assert!(error.refused().is_sorted_by(|a, b| a.0 < b.0));
        for &(index, cause) in error.refused() {
            outcomes[index] = Err(cause);
        }
    }
    outcomes
}
