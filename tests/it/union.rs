//! `union`, for replicas and parts that overlap.

use cuculus::{CuckooFilter, InsertError, MergeError};

use crate::support::churn::during_churn;
use crate::support::skew::skewed;
use crate::support::threads::race;
use crate::support::*;

#[test]
fn replicas_that_are_too_full_to_merge_have_a_union() {
    let here = fixed(100_000, 0.001);
    insert_all(&here, 0..90_000);
    let there = part_of(&here, (0..91_000).rev());
    assert_mentions(here.merge(&there).unwrap_err(), &["union"]);
    assert_eq!(here.len(), 90_000);
    here.union(&there).unwrap();
    assert!((90_990..=91_000).contains(&here.len()), "{here:?}");
    assert_holds(&here, 0..91_000);
}

#[test]
fn one_part_merged_too_often_is_refused_with_a_word_of_union() {
    for whole in layouts::families(100_000).map(build) {
        let part = part_of(&whole, 0..20_000);
        let refusal = (0..20).find_map(|_| whole.merge(&part).err()).unwrap();
        assert_mentions(refusal, &["union"]);
        let len = whole.len();
        (0..4).for_each(|_| whole.union(&part).unwrap());
        assert_eq!(whole.len(), len);
    }
}

#[test]
fn a_union_has_the_keys_of_both_and_another_changes_nothing_in_any_layout() {
    for target in layouts::fixed(3_000).chain(layouts::tailed(0)).map(build) {
        insert_all(&target, 0..2_000);
        let source = part_of(&target, (1_000..3_000).chain(skewed(3_000, 2_000, SEED)));
        let source_bytes = to_bytes(&source);
        target.union(&source).unwrap();
        assert_holds(&target, 0..3_000);

        let once = to_bytes(&target);
        target.union(&source).unwrap();
        target.union(&target).unwrap();
        assert!(to_bytes(&target) == once, "{target:?}");
        assert!(to_bytes(&source) == source_bytes);
    }
}

#[test]
fn a_union_adds_one_copy_of_a_repeated_key_and_keeps_the_targets_own() {
    for target in [fixed(1_000, 1e-7), growable(1_000, 1e-7)] {
        insert_all(&target, [1; 30]);
        let source = part_of(&target, [1, 2].repeat(40).into_iter().chain([3, 3, 4]));
        target.union(&source).unwrap();
        assert_eq!(counts(&target, 1..5), [30, 1, 1, 1]);
        assert_eq!(target.len(), 33);
    }
}

#[test]
fn replicas_of_any_two_sizes_settle_when_they_swap_unions() {
    for template in layouts::tailed(10).map(build) {
        for keys in [100, 3_000, 30_000] {
            let [here, there] = [
                part_of(&template, 0..3_000),
                part_of(&template, (0..keys).rev()),
            ];
            let swap = || {
                here.union(&there).unwrap();
                there.union(&here).unwrap();
                [&here, &there].map(CuckooFilter::len)
            };
            let lens = [(); 6].map(|()| swap());
            assert_eq!(lens[4], lens[5], "{lens:?}");
            let distinct = keys.max(3_000);
            assert!(here.len() <= 2 * distinct as usize, "{lens:?}");
            assert_holds(&here, 0..distinct);
            assert_holds(&there, 0..distinct);
        }
    }
}

#[test]
fn a_union_that_just_fits_succeeds_and_one_that_does_not_adds_nothing() {
    for target in layouts::bounded(1_000).map(build) {
        let most = target.stats().max_capacity as u64;
        insert_all(&target, 0..most - 100);
        let too_many = part_of(&target, (500..most + 300).chain([most; 20]));
        let refusal = MergeError::NoRoom(InsertError::Full);
        assert_eq!(target.union(&too_many), Err(refusal));
        assert_drains(&target.clone(), 0..most - 100);

        target.union(&part_of(&target, 0..most)).unwrap();
        assert_holds(&target, 0..most);
    }
}

#[test]
fn a_union_needs_the_same_seed() {
    let other = build(seeded().capacity(10).seed(1));
    assert_eq!(
        fixed(10, 0.001).union(&other),
        Err(MergeError::SeedMismatch)
    );
}

#[test]
fn replicas_can_take_unions_of_each_other_at_once() {
    for template in layouts::growing(2_000).map(build) {
        for _ in 0..20 {
            let pair = [0..1_200, 600..1_800].map(|keys| part_of(&template, keys));
            race(2, |thread| {
                let target = thread as usize;
                pair[target].union(&pair[1 - target]).unwrap();
            });
            pair.iter().for_each(|each| assert_holds(each, 0..1_800));
        }
    }
}

#[test]
fn a_union_loses_no_key_of_a_target_that_is_written() {
    for target in [fixed(6_000, 1e-8), growable(0, 1e-7)] {
        let source = part_of(&target, 0..3_000);
        let left = during_churn(&target, 2, 2_000, || {
            (0..20).for_each(|_| target.union(&source).unwrap());
        });
        assert_drains(&target, left.into_iter().chain(0..3_000));
    }
}
