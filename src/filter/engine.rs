//! The choice between the three kinds of filter, made once for each call.

use crate::bucket::{Codec, Compact, Plain, Scheme};
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::sizing::Settings;
use crate::table::{Call, Store, Table};

// A tag of its own is tested by one instruction; one hidden in a niche takes several.
#[repr(u8)]
pub(super) enum Engine {
    Plain(Table<Plain>),
    Compact(Table<Compact>),
    Growable(Growable),
}

/// Evaluates `$body` with `$store` bound to whichever [`Store`] the engine has.
macro_rules! with_store {
    ($engine:expr, |$store:ident| $body:expr) => {
        match $engine {
            $crate::filter::engine::Engine::Plain($store) => $body,
            $crate::filter::engine::Engine::Compact($store) => $body,
            $crate::filter::engine::Engine::Growable($store) => $body,
        }
    };
}
pub(super) use with_store;

/// A way to come by a table of any layout.
pub(super) trait TableSource {
    type Error;

    fn table<C: Codec>(self, codec: C) -> Result<Table<C>, Self::Error>;
}

impl Engine {
    pub(super) fn new<S: TableSource>(settings: Settings, source: S) -> Result<Self, S::Error> {
        Ok(match settings.scheme {
            Scheme::Plain(codec) => Self::Plain(source.table(codec)?),
            Scheme::Compact(codec) => Self::Compact(source.table(*codec)?),
            Scheme::Tailed(codec) => Self::Growable(Growable::new(source.table(codec)?, settings)),
        })
    }

    #[inline(always)]
    pub(super) fn call<Op: Call>(&self, hash: KeyHash) -> Op::Output {
        match self {
            Self::Plain(table) => table.call::<Op>(hash),
            Self::Compact(table) => table.call::<Op>(hash),
            Self::Growable(growable) => call_growable::<Op>(growable, hash),
        }
    }
}

/// Out of line, so that loading a snapshot adds nothing to the code of a fixed filter's callers.
#[inline(never)]
fn call_growable<Op: Call>(growable: &Growable, hash: KeyHash) -> Op::Output {
    growable.call::<Op>(hash)
}
