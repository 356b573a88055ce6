//! The table of commands. The texts of errors are those that stock clients match.

mod dump;
mod read;
mod report;
mod write;

use std::ffi::CStr;

use valkey_module::ValkeyResult;
use valkey_module::commands::{BeginSearch, FindKeys, KeySpec, KeySpecFlags};

use crate::call::Call;
use crate::ffi::{Entry, Slot, entry};

/// Replies, or returns an error having sent nothing.
pub type Handler = fn(&Call<'_>, &mut Slot) -> ValkeyResult<()>;

/// What a command does to its key, which is always its first argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// May take memory, so the server refuses it above `maxmemory`.
    Insert,
    Delete,
    Update,
}

impl Access {
    pub fn key_spec(self) -> KeySpec {
        let flags = match self {
            Self::Read => KeySpecFlags::READ_ONLY | KeySpecFlags::ACCESS,
            Self::Insert => KeySpecFlags::READ_WRITE | KeySpecFlags::INSERT,
            Self::Delete => KeySpecFlags::READ_WRITE | KeySpecFlags::DELETE,
            Self::Update => KeySpecFlags::READ_WRITE | KeySpecFlags::UPDATE,
        };
        KeySpec::new(
            None,
            flags,
            BeginSearch::new_index(1),
            FindKeys::new_range(0, 1, 0),
        )
    }
}

pub struct Command {
    pub name: &'static CStr,
    /// Counts the name. A negative number is a minimum.
    pub arity: i32,
    pub access: Access,
    /// Whether its time is bounded by its arguments, and not by the filter's size.
    pub fast: bool,
    pub entry: Entry,
    pub summary: &'static CStr,
}

impl Command {
    pub fn flags(&self) -> &'static CStr {
        match (self.access, self.fast) {
            (Access::Read, true) => c"readonly fast",
            (Access::Read, false) => c"readonly",
            (Access::Insert, _) => c"write deny-oom",
            (_, true) => c"write fast",
            (_, false) => c"write",
        }
    }

    pub fn categories(&self) -> &'static CStr {
        match (self.access, self.fast) {
            (Access::Read, true) => c"cuckoo read fast",
            (Access::Read, false) => c"cuckoo read slow",
            (_, true) => c"cuckoo write fast",
            (_, false) => c"cuckoo write slow",
        }
    }
}

macro_rules! commands {
    ($($name:literal $arity:literal $access:ident $speed:ident $handler:path, $summary:literal;)+) => {
        &[$(Command {
            name: $name,
            arity: $arity,
            access: Access::$access,
            fast: $speed,
            entry: entry!($handler, Access::$access),
            summary: $summary,
        }),+]
    };
}

const FAST: bool = true;
const SLOW: bool = false;

pub const ALL: &[Command] = commands! {
    c"cf.reserve"   -3 Insert SLOW write::reserve,   c"Creates an empty cuckoo filter.";
    c"cf.add"        3 Insert SLOW write::add,       c"Adds a copy of an item.";
    c"cf.addnx"      3 Insert SLOW write::add_nx,    c"Adds an item unless it may be present.";
    c"cf.insert"    -4 Insert SLOW write::insert,    c"Adds a copy of each item.";
    c"cf.insertnx"  -4 Insert SLOW write::insert_nx, c"Adds each item unless it may be present.";
    c"cf.del"        3 Delete FAST write::del,       c"Removes a copy of an item.";
    c"cf.compact"    2 Update SLOW write::compact,   c"Gives back memory that a filter no longer needs.";
    c"cf.apply"     -6 Insert SLOW write::apply,     c"Repeats a primary's add. Used by replication and the AOF.";
    c"cf.exists"     3 Read   FAST read::exists,     c"Says whether an item may be present.";
    c"cf.mexists"   -3 Read   FAST read::mexists,    c"Says whether each item may be present.";
    c"cf.count"      3 Read   FAST read::count,      c"Gives an upper bound on an item's copies.";
    c"cf.info"       2 Read   SLOW report::info,     c"Gives a filter's size, counts and settings.";
    c"cf.debug"      2 Read   FAST report::debug,    c"Gives a filter's counts and settings in one line.";
    c"cf.stats"      2 Read   FAST report::stats,    c"Gives a filter's capacity, load and false-positive rate.";
    c"cf.scandump"   3 Read   SLOW dump::scandump,   c"Gives the next chunk of a filter's dump.";
    c"cf.loadchunk"  4 Insert SLOW dump::loadchunk,  c"Loads the next chunk of a dump.";
};
