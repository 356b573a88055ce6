//! The stash and its maps, against an exact map.

use std::collections::BTreeMap;

use super::seeded;
use crate::key::KeyHash;
use crate::stash::{Budget, Holding, NO_BUDGET, Stash, StashFull, StashedKey};

const TAGS: u64 = 254;

fn key(hash: u64, copies: u32, homeless: bool) -> StashedKey {
    StashedKey {
        hash: KeyHash(hash),
        holding: Holding { copies, homeless },
    }
}

fn contents(stash: &Stash) -> BTreeMap<u64, Holding> {
    let keys = stash.snapshot(|| ()).0.read_all().unwrap();
    BTreeMap::from_iter(keys.into_iter().map(|key| (key.hash.0, key.holding)))
}

#[test]
fn it_agrees_with_an_exact_map_as_it_fills_and_empties() {
    let mut rng = seeded();
    // One shard and many, with hashes that spread and hashes that all have one tag.
    for (max_keys, mask) in [(1_000, u64::MAX), (1 << 20, u64::MAX), (1 << 20, 0xfff)] {
        let stash = Stash::new(TAGS, max_keys, Budget::new(NO_BUDGET, 0));
        let hashes = Vec::from_iter((0..600).map(|_| rng.u64(..) & mask | 2));
        let mut model = BTreeMap::<u64, Holding>::new();
        for step in 0..40_000 {
            let (hash, copies) = (*rng.choice(&hashes).unwrap(), rng.u32(1..4));
            let adds_in_ten = if step / 5_000 % 2 == 0 { 7 } else { 0 };
            let held = model.entry(hash).or_default();
            if rng.u8(..10) < adds_in_ten {
                let homeless = rng.bool();
                stash.add(key(hash, copies, homeless)).unwrap();
                held.homeless |= homeless && held.copies == 0;
                held.copies += copies;
            } else {
                assert_eq!(stash.take(KeyHash(hash), copies), copies.min(held.copies));
                held.copies = held.copies.saturating_sub(copies);
            }
            assert_eq!(stash.copies(KeyHash(hash)), held.copies);
            if held.copies == 0 {
                model.remove(&hash);
            }
            if step % 250 == 0 {
                assert_eq!(contents(&stash), model);
                let sum = |figure: fn(&Holding) -> u64| model.values().map(figure).sum::<u64>();
                assert_eq!(stash.keys(), sum(|_| 1));
                assert_eq!(stash.len(), sum(|held| held.copies.into()));
                assert_eq!(stash.homeless_keys(), sum(|held| held.homeless.into()));
            }
        }
    }
}

#[test]
fn the_hash_zero_is_no_free_slot() {
    let stash = Stash::new(TAGS, 10, Budget::new(NO_BUDGET, 0));
    stash.add(key(5, 1, false)).unwrap();
    assert!(!stash.add_if_present(KeyHash(0)));
    stash.add(key(0, 3, false)).unwrap();
    assert_eq!((stash.take(KeyHash(0), 9), stash.keys()), (3, 1));
}

#[test]
fn each_limit_is_named_and_changes_nothing() {
    let stash = Stash::new(TAGS, 2, Budget::new(NO_BUDGET, 0));
    stash.add(key(5, u32::MAX, false)).unwrap();
    stash.add(key(6, 1, true)).unwrap();
    let before = contents(&stash);
    assert_eq!(stash.add(key(5, 1, false)), Err(StashFull::Copies));
    assert_eq!(stash.add(key(7, 1, false)), Err(StashFull::Keys));
    assert_eq!(contents(&stash), before);
}

#[test]
fn the_budget_pays_for_every_byte_and_gets_it_back() {
    const BUDGET: u64 = 20_000;
    let (stash, mut rng) = (Stash::new(TAGS, 4_096, Budget::new(BUDGET, 0)), seeded());
    let assert_balances = || {
        let (budget, spare) = (stash.budget(), BUDGET - stash.bytes());
        assert!(!budget.try_take(spare + 1) && budget.try_take(spare));
        budget.give_back(spare);
    };
    let refusal = (0..).find_map(|_| stash.add(key(rng.u64(..), 1, false)).err());
    assert_eq!(refusal, Some(StashFull::Budget));
    assert_balances();
    // Writers copy the maps that a snapshot has.
    let _open = stash.snapshot(|| ());
    for hash in contents(&stash).into_keys().skip(10) {
        stash.take(KeyHash(hash), 1);
        assert_balances();
    }
    stash.clear();
    assert_balances();
}
