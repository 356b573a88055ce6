//! The single-key calls on one thread, and the traits that users rely on.

use std::error::Error;
use std::fmt::Debug;
use std::sync::Arc;

use cuculus::{
    BatchError, BuildError, Builder, CuckooFilter, InsertError, LoadError, MergeError, OwnedPinned,
    Pinned, Plan, Snapshot, Stats, WindowFilter,
};

use crate::support::*;

#[test]
fn each_insert_is_matched_by_one_remove() {
    for filter in layouts::all(100).map(build) {
        for copies in 1..=3 {
            filter.insert("key").unwrap();
            assert_eq!((filter.count("key"), filter.len()), (copies, copies));
        }
        for copies in (0..3).rev() {
            assert!(filter.contains("key"));
            assert!(filter.remove("key"));
            assert_eq!((filter.count("key"), filter.len()), (copies, copies));
        }
        assert!(!filter.contains("key"));
        assert!(!filter.remove("key"));
        assert!(filter.is_empty());
    }
}

#[test]
fn insert_if_absent_adds_a_key_only_while_it_is_absent() {
    for filter in layouts::all(100).map(build) {
        assert_eq!(filter.insert_if_absent("key"), Ok(true));
        assert_eq!(filter.insert_if_absent("key"), Ok(false));
        assert_eq!((filter.count("key"), filter.len()), (1, 1));
        assert!(!filter.is_empty());
        assert!(filter.remove("key"));
        assert_eq!(filter.insert_if_absent("key"), Ok(true));
    }
}

#[test]
fn removing_a_key_keeps_one_that_collides_with_it() {
    let narrow = [
        layouts::explicit(8, 8),
        seeded().false_positive_rate(0.01),
        layouts::explicit(4, 16).growable(),
    ];
    for filter in narrow.map(|settings| build(settings.capacity(10))) {
        filter.insert("a").unwrap();
        let mut candidates = strangers(10_000_000);
        let twin = candidates.find(|key| filter.contains(key)).unwrap();
        filter.insert(&twin).unwrap();
        assert!(filter.remove("a"));
        assert_drains(&filter, [twin]);
    }
}

#[test]
fn no_fingerprint_is_mistaken_for_an_empty_or_reserved_slot() {
    // With 20,000 keys, every value of a narrow fingerprint comes up.
    let narrow = layouts::all(10).filter(|settings| {
        let layout = settings.plan().unwrap().layout;
        layout.bucket_slots >= 5 || layout.fingerprint_bits == 16.0
    });
    for filter in narrow.map(build) {
        for key in 0..20_000 {
            assert!(!filter.contains(&key));
            insert_all(&filter, [key]);
            assert_holds(&filter, [key]);
            remove_all(&filter, [key]);
        }
    }
}

#[test]
fn clear_forgets_every_key_and_frees_every_slot() {
    for filter in layouts::all(500).map(build) {
        insert_all(&filter, 0..500);
        let capacity = filter.capacity();
        filter.clear();
        assert!(filter.is_empty());
        assert_eq!(counts(&filter, 0..500), [0; 500]);
        insert_all(&filter, 500..1_000);
        assert_eq!(filter.capacity(), capacity);
    }
}

#[test]
fn a_clone_has_the_same_keys_and_a_life_of_its_own() {
    for filter in layouts::all(200).map(build) {
        insert_all(&filter, 0..100);
        for copy in [filter.clone(), filter.try_clone().unwrap()] {
            assert_eq!(to_bytes(&copy), to_bytes(&filter));
            insert_all(&copy, 100..200);
            assert_drains(&copy, 0..200);
        }
        assert_drains(&filter, 0..100);
    }
}

#[test]
fn the_same_seed_and_calls_give_the_same_table() {
    for settings in layouts::families(1_000) {
        let table = |seed| {
            let filter = build(settings.clone().seed(seed));
            assert_eq!(filter.seed(), seed);
            insert_all(&filter, 0..1_000);
            remove_all(&filter, 0..300);
            filter.insert_many(&Vec::from_iter(1_000..1_300)).unwrap();
            to_bytes(&filter)
        };
        assert_eq!(table(1), table(1));
    }
}

#[test]
fn another_seed_gives_other_false_positives() {
    let mistakes = |seed| {
        let filter = build(layouts::explicit(8, 8).capacity(1_000).seed(seed));
        insert_all(&filter, 0..1_000);
        Vec::from_iter(strangers(10_000).filter(|key| filter.contains(key)))
    };
    let (first, second) = (mistakes(0), mistakes(1));
    let shared = first.iter().filter(|key| second.contains(key)).count();
    assert!(shared * 5 < first.len(), "{shared} of {}", first.len());
}

#[test]
fn the_default_seed_is_random() {
    for make in [CuckooFilter::new, CuckooFilter::growable] {
        let seed = || make(10, 0.01).unwrap().seed();
        assert_ne!(seed(), seed());
    }
}

#[test]
fn debug_output_is_a_summary_and_not_the_table() {
    let filter = fixed(100_000, 0.001);
    insert_all(&filter, 0..4_321);
    let summary = format!("{filter:?}");
    assert_mentions(&summary, &["CuckooFilter", "4321"]);
    assert!(summary.len() < 1_000, "{summary}");
    assert_eq!(format!("{:?}", filter.pin()), format!("Pinned({summary})"));
}

#[test]
fn a_pinned_view_can_move_to_another_thread() {
    let filter = growable(10, 0.001);
    let mut view = filter.pin();
    std::thread::scope(|scope| scope.spawn(move || view.insert("key")).join())
        .unwrap()
        .unwrap();
    assert!(filter.contains("key"));
}

#[test]
fn an_owned_view_follows_growth_and_keeps_its_filter_alive() {
    for filter in layouts::growing(10_000).map(build).map(Arc::new) {
        let (mut view, weak) = (filter.pin_owned(), Arc::downgrade(&filter));
        insert_all(&filter, 0..9_000);
        drop(filter);
        let worker = std::thread::spawn(move || {
            assert!((0..9_000).all(|key| view.contains(&key)));
            assert_eq!(view.insert_if_absent("key"), Ok(true));
            (0..20).for_each(|_| view.insert("key").unwrap());
            assert!(view.remove("key"));
            view.count("key")
        });
        assert_eq!((worker.join().unwrap(), weak.strong_count()), (20, 0));
    }
}

#[test]
fn no_debug_output_shows_the_seed() {
    let settings = seeded().capacity(10).seed(987_654_321);
    let filter = build(settings.clone());
    let output = format!(
        "{settings:?} {:?} {filter:#?} {:?}",
        settings.plan(),
        filter.stats()
    );
    assert!(!output.contains("987654321"), "{output}");
}

// These bounds are checked by the compiler.
const _: () = {
    const fn shareable<T: Send + Sync + Clone + Debug + 'static>() {}
    const fn error<T: Error + Send + Sync + 'static>() {}
    const fn plain_value<T: Copy + Eq>() {}
    const fn sendable<T: Send + Debug>() {}

    shareable::<CuckooFilter>();
    shareable::<WindowFilter>();
    shareable::<Builder>();
    shareable::<Plan>();
    shareable::<Stats>();
    sendable::<Pinned<'static>>();
    sendable::<OwnedPinned>();
    sendable::<Snapshot<'static>>();
    plain_value::<InsertError>();
    error::<BatchError>();
    error::<BuildError>();
    error::<InsertError>();
    error::<LoadError>();
    error::<MergeError>();
};
