//! The choice between the three kinds of filter, made once for each call.

use crate::bucket::{Codec, Compact, Plain, Scheme};
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::sizing::Settings;
use crate::table::{Call, Fixed, Table, TableOwner};

// A tag of its own is tested by one instruction; one hidden in a niche takes several.
#[repr(u8)]
pub(super) enum Kind {
    Plain(Fixed<Plain>),
    Compact(Fixed<Compact>),
    Growable(Growable),
}

/// Evaluates `$body` with `$owner` bound to the [`TableOwner`] of whichever kind this is.
macro_rules! with_owner {
    ($kind:expr, |$owner:ident| $body:expr) => {
        match $kind {
            $crate::filter::kind::Kind::Plain($owner) => $body,
            $crate::filter::kind::Kind::Compact($owner) => $body,
            $crate::filter::kind::Kind::Growable($owner) => $body,
        }
    };
}
pub(super) use with_owner;

/// A way to come by a table of any layout.
pub(super) trait TableSource {
    type Error;

    fn table<C: Codec>(self, codec: C) -> Result<Table<C>, Self::Error>;
}

impl Kind {
    pub(super) fn new<S: TableSource>(settings: Settings, source: S) -> Result<Self, S::Error> {
        Ok(match settings.scheme {
            Scheme::Plain(codec) => Self::Plain(Fixed::new(source.table(codec)?)),
            Scheme::Compact(codec) => Self::Compact(Fixed::new(source.table(*codec)?)),
            Scheme::Tailed(codec) => Self::Growable(Growable::new(source.table(codec)?, settings)),
        })
    }

    #[inline(always)]
    pub(super) fn call<Op: Call>(&self, call: Op, hash: KeyHash) -> Op::Output {
        match self {
            Self::Plain(owner) => call.run(owner, hash),
            Self::Compact(owner) => call.run(owner, hash),
            Self::Growable(owner) => run_apart(call, owner, hash),
        }
    }
}

/// Out of line, so that taking a view adds nothing to the code of a fixed filter's callers.
#[inline(never)]
pub(crate) fn run_apart<Op: Call>(call: Op, owner: &impl TableOwner, hash: KeyHash) -> Op::Output {
    call.run(owner, hash)
}
