//! The stash is a third place for a copy, and comes before the buckets.

use std::sync::Arc;

use super::prelude::*;
use crate::key::KeyHash;

/// Keys that all start their search in a map's first group.
fn colliding_keys<const N: usize>() -> [KeyHash; N] {
    std::array::from_fn(|nth| key(nth as u16, 0))
}

/// In a fixed filter, `P` matches the entry of `NEAR_P`.
#[test]
fn a_remove_leaves_the_entry_of_a_colliding_key() {
    model(|| {
        let filter = Fixed::with_stashed(&[P], &[NEAR_P], &[]);
        let (removed, found) = race(&filter, |f| f.remove(P), |f| f.contains(NEAR_P));
        assert!(removed && found);
        filter.assert_holds(&[NEAR_P]);
    });
}

/// Alone, `P` takes the shard's map and its bit with it. Beside `A`, it frees only its slot.
/// `B` sends a claim to the right bucket, where its exchange would not fail.
#[test]
fn reads_find_a_key_whose_stashed_copy_is_replaced() {
    let reads: [fn(&Fixed) -> bool; 3] = [|f| f.contains(P), |f| f.count(P) > 0, |f| !f.wins(P)];
    for stashed in [&[P][..], &[P, A]] {
        for is_present in reads {
            model_within(2, move || {
                let filter = Fixed::with_stashed(stashed, &[B], &[]);
                let ((), found) = race(&filter, |f| f.replace_stashed_copy(P), is_present);
                assert!(found);
            });
        }
    }
}

#[test]
fn a_look_up_finds_a_key_while_its_map_is_rebuilt() {
    model_within(2, || {
        let [stashed @ .., newcomer] = colliding_keys::<5>();
        let filter = Fixed::with_stashed(&stashed, &[], &[]);
        let bytes = filter.stash.bytes();
        let add = move |f: &Fixed| f.put_in_stash(newcomer);
        let ((), found) = race(&filter, add, |f| f.contains(stashed[0]));
        assert!(found && filter.stash.bytes() > bytes);
    });
}

/// A group has five slots, so the last two keys have passed the first group.
#[test]
fn a_look_up_finds_a_key_whose_neighbour_is_removed() {
    model_within(2, || {
        let keys @ [.., neighbour, last] = colliding_keys::<7>();
        let filter = Fixed::with_stashed(&keys, &[], &[]);
        let (removed, found) = race(&filter, move |f| f.remove(neighbour), |f| f.contains(last));
        assert!(removed && found);
    });
}

/// `A` keeps the map, and `B` takes over the slot of `P`.
#[test]
fn a_count_is_never_that_of_another_key_of_the_slot() {
    for (key, possible) in [(P, [0, 1]), (B, [0, 9])] {
        model_within(2, move || {
            let filter = Fixed::with_stashed(&[P, A], &[], &[]);
            let replace = |f: &Fixed| f.remove(P) && f.stash.add(copies_of(B, 9)).is_ok();
            let (replaced, count) = race(&filter, replace, |f| f.count(key));
            assert!(replaced && possible.contains(&count), "{count}");
        });
    }
}

#[test]
fn two_writers_share_the_first_use() {
    model_within(2, || {
        let filter = Fixed::with(&[], &[]);
        race(&filter, |f| f.put_in_stash(P), |f| f.put_in_stash(A));
        filter.assert_holds(&[P, A]);
    });
}

#[test]
fn an_insert_keeps_its_copy_while_the_shard_is_emptied() {
    model_within(2, || {
        let filter = Fixed::with_stashed(&[P], &[], &[]);
        let (removed, inserted) = race(&filter, |f| f.remove(P), |f| f.insert(P));
        assert!(removed && inserted.is_ok());
        filter.assert_holds(&[P]);
    });
}

/// Every slot is taken, but by only two keys. So a new key is below the capacity, and is stashed.
fn jammed<F: Tiny>() -> Arc<F> {
    F::with(&[B, B], &[C, C])
}

#[test]
fn claims_that_find_no_room_have_one_winner() {
    model_within(2, || {
        let filter = jammed::<Fixed>();
        let (first, second) = race(&filter, |f| f.wins(P), |f| f.wins(P));
        assert_ne!(first, second);
        filter.assert_holds(&[P, B, B, C, C]);
    });
}

#[test]
fn a_claim_in_the_stash_and_one_in_the_table_have_one_winner() {
    model_within(2, || {
        let filter = jammed::<Fixed>();
        let (first, second) = race(&filter, |f| f.wins(P), |f| f.remove(B) && f.wins(P));
        assert_ne!(first, second);
        filter.assert_holds(&[P, B, C, C]);
    });
}

/// The two take different claim locks, and a write to the stash does not fail on `MOVED`.
#[test]
fn a_claim_in_the_stash_and_one_in_a_new_table_have_one_winner() {
    model_within(1, || {
        let filter = jammed::<Growable>();
        let grow_and_claim = |f: &Growable| {
            f.start_resize();
            f.wins(P)
        };
        let (first, second) = race(&filter, |f| f.wins(P), grow_and_claim);
        assert_ne!(first, second);
        filter.assert_holds(&[P, B, B, C, C]);
    });
}

/// Each may take `P` for a new key, though the other has made it the last that fits.
#[test]
fn racing_inserts_of_one_key_are_not_refused_at_the_capacity() {
    model_within(2, || {
        let filter = Fixed::with(&[A, B], &[C, C]);
        let outcomes = race(&filter, |f| f.insert(P), |f| f.insert(P));
        assert_eq!(outcomes, (Ok(()), Ok(())));
        filter.assert_holds(&[P, P, A, B, C, C]);
    });
}
