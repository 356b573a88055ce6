//! Which large tables may be allocated.
//!
//! The server checks `maxmemory` only between commands, and one command can ask for gigabytes. So
//! the allocator asks here first. The crate turns a refusal into an error, and loses nothing.

use std::cell::Cell;
use std::mem::DropGuard;
use std::ptr;

use valkey_module::{Context, ContextFlags, ServerInfo, ValkeyError};

/// Anything smaller may overshoot `maxmemory`, as the server's own values do.
pub const LARGE_BYTES: usize = 1 << 20;

/// Under an eviction policy, a filter may push out other keys up to one part in this many.
const EVICTION_SHARE: u64 = 8;

pub const NO_MEMORY: ValkeyError =
    ValkeyError::Str("OOM the filter would not fit in the memory that the server has left");

/// Which large tables a piece of work may have.
#[derive(Clone, Copy)]
pub enum Allowance {
    Unlimited,
    WithinMaxmemory,
    /// Those of at most this many bytes.
    UpTo(usize),
    /// The first so many. This is how a follower meets the refusals that its primary met.
    First(u32),
}

#[derive(Clone, Copy)]
struct Ledger {
    allowance: Allowance,
    granted: u32,
    refused: bool,
}

impl Ledger {
    const fn new(allowance: Allowance) -> Self {
        Self {
            allowance,
            granted: 0,
            refused: false,
        }
    }
}

thread_local! {
    static LEDGER: Cell<Ledger> = const { Cell::new(Ledger::new(Allowance::Unlimited)) };
}

impl Allowance {
    /// Runs `work` under this allowance. If a table was refused, also says how many came before it.
    #[inline(always)]
    pub fn apply<T>(self, work: impl FnOnce() -> T) -> (T, Option<u32>) {
        // Even after a panic.
        let _lift = DropGuard::new((), |()| LEDGER.set(Ledger::new(Allowance::Unlimited)));
        LEDGER.set(Ledger::new(self));
        let (result, ledger) = (work(), LEDGER.get());
        (result, ledger.refused.then_some(ledger.granted))
    }
}

/// Allocates a large table, or returns null. After one refusal, a piece of work gets no more.
pub fn ration(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let mut ledger = LEDGER.get();
    let allowed = match ledger.allowance {
        Allowance::Unlimited => return allocate(),
        Allowance::WithinMaxmemory => !ledger.refused && fits(bytes, 0),
        Allowance::UpTo(limit) => bytes <= limit,
        Allowance::First(tables) => ledger.granted < tables,
    };
    let table = if allowed { allocate() } else { ptr::null_mut() };
    ledger.granted += u32::from(!table.is_null());
    ledger.refused |= table.is_null();
    LEDGER.set(ledger);
    table
}

/// Whether `maxmemory` has room for `bytes` more, for a value that has taken `held` already.
pub fn fits(bytes: usize, held: usize) -> bool {
    let flags = Context::dummy().get_flags();
    if !flags.contains(ContextFlags::MAXMEMORY) {
        return true;
    }
    let info = ServerInfo::new("memory");
    let figure = |name| info.field_unsigned(name).unwrap_or(0);
    let used = figure("used_memory").saturating_sub(figure("mem_not_counted_for_evict"));
    let limit = figure("maxmemory");
    // A cache is always full, and its filters must still be able to grow.
    let may_evict =
        flags.contains(ContextFlags::EVICTED) && (held + bytes) as u64 <= limit / EVICTION_SHARE;
    may_evict || bytes as u64 <= limit.saturating_sub(used)
}
