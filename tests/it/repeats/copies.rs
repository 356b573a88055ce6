//! Any number of copies, on one thread.

use cuculus::{CuckooFilter, InsertError, MergeError};

use crate::support::calls::{Caller, Style};
use crate::support::file::File;
use crate::support::skew::{assert_counts_cover, repeated, skewed};
use crate::support::*;

#[test]
fn a_growable_filter_takes_each_key_four_times_and_grows_no_more_for_that() {
    let [once, four_times] = [1, 4].map(|copies| {
        let filter = growable(1_000, 0.001);
        insert_all(&filter, repeated(0..50_000, copies));
        filter
    });
    assert_eq!(four_times.stats().resizes, once.stats().resizes);
    assert_drains(&four_times, repeated(0..50_000, 4));
}

#[test]
fn a_fixed_filter_takes_each_key_twice() {
    for copies in [
        repeated(0..30_000, 2),
        (0..30_000).chain(0..30_000).collect(),
    ] {
        let filter = fixed(30_000, 0.001);
        insert_all(&filter, copies.clone());
        assert_eq!(filter.len(), 60_000);
        assert_drains(&filter, copies);
    }
}

#[test]
fn the_words_of_a_long_text_all_go_in() {
    let vocabulary = scaled(2_000_000, 50_000);
    let filter = fixed(vocabulary, 0.001);
    let text = skewed(vocabulary as u64, 4 * vocabulary, SEED);
    insert_all(&filter, text.clone());
    assert_counts_cover(&filter, &text);
    assert_rate_holds(&filter, 0.001);
    assert_drains(&filter, text);
}

#[test]
fn a_whole_capacity_of_repeated_keys_fits_in_every_layout_and_style_of_call() {
    let all = [1, 30, 700].into_iter().flat_map(layouts::all);
    for (seed, settings) in (0..).zip(all) {
        for &style in Style::ALL {
            let filter = build(settings.clone().seed(seed));
            let capacity = filter.capacity();
            let mut copies = skewed(capacity as u64, 3 * capacity, seed);
            copies.extend(repeated(group(0, capacity), 2));
            let mut caller = Caller::new(&filter, style);
            assert_eq!(caller.offer(&copies).len(), copies.len(), "{style:?}");
            assert_eq!((filter.len(), filter.stats().resizes), (copies.len(), 0));
            assert_counts_cover(&filter, &copies);
            caller.assert_holds(&copies);
            assert!(!caller.insert_if_absent(&copies).contains(&Ok(true)));

            caller.remove_all(&copies);
            assert_eq!((filter.len(), filter.stats().stashed_keys), (0, 0));
            assert!(!caller.contains(&copies).contains(&true));
        }
    }
}

#[test]
fn a_growable_filter_at_its_capacity_never_doubles_for_repeats() {
    for settings in [100, 5_000, 40_000].into_iter().flat_map(layouts::tailed) {
        let filter = build(settings);
        let keys = group(0, filter.capacity());
        insert_all(&filter, (0..3).flat_map(|_| keys.clone()));
        assert_eq!(filter.stats().resizes, 0, "{filter:?}");
    }
}

#[test]
fn repeats_do_not_raise_the_capacity_that_is_reported() {
    for filter in layouts::families(1_000).map(build) {
        let capacity = filter.capacity();
        insert_all(&filter, repeated(group(0, capacity / 2), 20));
        assert_eq!(filter.capacity(), capacity);
        assert_eq!(filter.reserve(capacity - capacity / 2), Ok(()));
    }
}

#[test]
fn distinct_keys_stay_out_of_the_stash() {
    for rate in [0.05, 0.01, 0.001, 1e-6] {
        let filter = fixed(100_000, rate);
        insert_all(&filter, group(0, filter.capacity()));
        assert_eq!(filter.stats().stashed_keys, 0, "{filter:?}");
    }
    for rate in [0.01, 0.001] {
        let filter = growable(1_000, rate);
        insert_all(&filter, 0..300_000);
        assert_eq!(filter.stats().stashed_keys, 0, "{filter:?}");
    }
}

#[test]
fn distinct_keys_stay_out_of_the_stash_as_a_full_filter_turns_over() {
    for filter in [0.01, 0.001].map(|rate| fixed(30_000, rate)) {
        insert_all(&filter, 0..30_000);
        for oldest in 0..120_000 {
            remove_all(&filter, [oldest]);
            insert_all(&filter, [oldest + 30_000]);
        }
        assert_eq!(filter.stats().stashed_keys, 0, "{filter:?}");
    }
}

#[test]
fn distinct_keys_stay_out_of_the_stash_once_the_repeats_have_gone() {
    for filter in layouts::families(20_000).map(build) {
        insert_all(&filter, repeated(group(1, 10_000), 3));
        remove_all(&filter, repeated(group(1, 10_000), 3));
        insert_all(&filter, 0..20_000);
        assert_eq!(filter.stats().stashed_keys, 0, "{filter:?}");
    }
}

#[test]
fn copies_outlive_a_clone_a_reload_a_merge_and_a_shrink_but_not_a_clear() {
    let copies = skewed(2_000, 10_000, SEED);
    for mut filter in layouts::growing(2_000).map(build) {
        insert_all(&filter, copies.clone());
        filter.reserve(50_000).ok();
        filter.shrink_to_fit();
        let merged = filter.empty_like().unwrap();
        merged.merge(&filter).unwrap();
        for copy in [filter.clone(), reloaded(&filter), merged] {
            assert_eq!(copy.stats().stashed_keys, filter.stats().stashed_keys);
            assert_counts_cover(&copy, &copies);
            assert_drains(&copy, copies.clone());
        }
        filter.clear();
        assert_eq!((filter.len(), filter.stats().stashed_keys), (0, 0));
        assert_eq!(counts(&filter, 0..2_000), [0; 2_000]);
    }
}

#[test]
fn the_same_seed_and_calls_give_the_same_bytes_with_a_stash() {
    for settings in layouts::growing(5_000) {
        let [first, second] = [(); 2].map(|()| {
            let filter = build(settings.clone());
            let copies = skewed(5_000, 20_000, SEED);
            insert_all(&filter, copies.clone());
            remove_all(&filter, copies.into_iter().step_by(3));
            to_bytes(&filter)
        });
        assert!(first == second);
        assert!(to_bytes(&File::parse(&first).read().unwrap()) == first);
    }
}

/// A filter whose key 7 has 100 copies, all in the stash, as a key that found no slot has.
fn with_a_key_that_is_only_stashed(filter: &CuckooFilter) -> CuckooFilter {
    insert_all(filter, [7; 100]);
    let file = File::parse(&to_bytes(filter)).with(|file| {
        file.buckets.fill(0);
        (file.stash[0].copies, file.stash[0].homeless) = (100, 1);
    });
    file.read().unwrap()
}

#[test]
#[cfg(target_pointer_width = "64")]
fn one_key_can_have_billions_of_copies() {
    for filter in layouts::families(100).map(build) {
        let filter = with_a_key_that_is_only_stashed(&filter);
        (0..25).for_each(|_| filter.merge(&filter).unwrap());
        let copies = 100 << 25;
        assert_eq!((filter.len(), filter.count(&7)), (copies, copies));
        let refusal = MergeError::NoRoom(InsertError::TooManyCopies);
        assert_eq!(filter.merge(&filter), Err(refusal));

        let filter = reloaded(&filter);
        insert_all(&filter, [7; 3]);
        remove_all(&filter, [7]);
        assert_eq!((filter.len(), filter.count(&7)), (copies + 2, copies + 2));
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_key_past_four_billion_copies_is_refused_and_loses_none() {
    for filter in layouts::families(100).map(build) {
        insert_all(&filter, [7; 100]);
        let file = File::parse(&to_bytes(&filter)).with(|file| file.stash[0].copies = u32::MAX);
        let filter = file.read().unwrap();
        let refusal = (0..20).find_map(|_| add(&filter, 7).err());
        assert_eq!(refusal, Some(InsertError::TooManyCopies));
        let copies = u32::MAX as usize + 2 * filter.stats().layout.bucket_slots as usize;
        assert_eq!((filter.len(), filter.count(&7)), (copies, copies));
        insert_all(&filter, 100..190);
    }
}

#[test]
fn a_key_that_is_only_stashed_is_present_to_every_call() {
    for filter in layouts::families(100).map(build) {
        let filter = with_a_key_that_is_only_stashed(&filter);
        for &style in Style::ALL {
            let mut caller = Caller::new(&filter, style);
            assert_eq!(caller.contains(&[7u64, 8]), [true, false]);
            assert_eq!(caller.insert_if_absent(&[7u64]), [Ok(false)]);
            assert_eq!(caller.count(7), 100);
        }
        let other = filter.empty_like().unwrap();
        other.union(&filter).unwrap();
        assert_drains(&other, [7]);
        assert_drains(&filter, [7; 100]);
    }
}

#[test]
fn removing_every_copy_of_a_hot_key_keeps_one_that_collides_with_it() {
    for hot_goes_first in [true, false] {
        let filter = build(layouts::explicit(8, 8).capacity(10));
        insert_all(&filter, [7]);
        let twin = strangers(1_000_000).find(|&key| finds(&filter, key));
        let (twin, mut copies) = (twin.unwrap(), vec![7; 50]);
        copies.insert(if hot_goes_first { 50 } else { 0 }, twin);
        insert_all(&filter, copies);
        remove_all(&filter, [7; 51]);
        assert_drains(&filter, [twin]);
    }
}
