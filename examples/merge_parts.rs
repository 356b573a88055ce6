//! Builds a filter in parts, as separate machines would, and merges the parts into one.
//!
//! ```text
//! cargo run --release --example merge_parts
//! ```
//!
//! Threads of one process need none of this: they can all insert into the same filter.

use std::error::Error;
use std::thread;

use cuculus::CuckooFilter;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const PARTS: u32 = 4;
const ORDERS_PER_PART: u32 = 50_000;

fn orders_of(part: u32) -> Vec<String> {
    (0..ORDERS_PER_PART)
        .map(|number| format!("order-{part}-{number}"))
        .collect()
}

/// Returns the bytes that a machine would send back.
fn build_part(template: &CuckooFilter, part: u32) -> Result<Vec<u8>> {
    // Filters merge only if they share a seed and a layout, which `empty_like` sees to.
    let filter = template.empty_like()?;
    filter.insert_many(&orders_of(part))?;
    let mut bytes = Vec::new();
    filter.write_to(&mut bytes)?;
    Ok(bytes)
}

fn main() -> Result<()> {
    // An entry keeps only as much of its key's hash as its own filter needed, so the parts start
    // at the size of the whole.
    let whole = CuckooFilter::new((PARTS * ORDERS_PER_PART) as usize, 0.001)?;

    thread::scope(|scope| -> Result<()> {
        let template = &whole;
        let workers: Vec<_> = (0..PARTS)
            .map(|part| scope.spawn(move || build_part(template, part)))
            .collect();
        for worker in workers {
            let bytes = worker.join().expect("a worker panicked")?;
            whole.merge(&CuckooFilter::read_from(bytes.as_slice())?)?;
        }
        Ok(())
    })?;
    println!("merged {} orders from {PARTS} parts", whole.len());

    // Copies add up in a merge, so removing one part's keys never takes another's.
    whole.remove_many(&orders_of(0));
    let found = (1..PARTS)
        .flat_map(orders_of)
        .filter(|order| whole.contains(order))
        .count();
    println!("removed part 0; found {found} of {} orders", whole.len());
    Ok(())
}
