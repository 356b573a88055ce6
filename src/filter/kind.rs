//! The choice between the three kinds of filter, made once for each call.

use super::source::Source;
use crate::bucket::{AnyCodec, Compact, Plain, Tailed};
use crate::growth::Growable;
use crate::key::KeyHash;
use crate::sizing::Settings;
use crate::table::{Call, Fixed, TableOwner};

// A tag of its own is tested by one instruction, and first for the most usual kind. One hidden in
// a niche takes several.
#[repr(u8)]
pub(super) enum Kind {
    Compact(Fixed<Compact>),
    Plain(Fixed<Plain>),
    Growable(Growable<Tailed>),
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

impl Kind {
    pub(super) fn new<S: Source>(settings: Settings, source: S) -> Result<Self, S::Error> {
        Ok(match settings.scheme.codec() {
            AnyCodec::Plain(codec) => Self::Plain(source.contents(codec, &settings)?),
            AnyCodec::Compact(codec) => Self::Compact(source.contents(*codec, &settings)?),
            AnyCodec::Tailed(codec) => {
                Self::Growable(Growable::new(source.contents(codec, &settings)?, settings))
            }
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
pub(super) fn run_apart<Op: Call>(call: Op, owner: &impl TableOwner, hash: KeyHash) -> Op::Output {
    call.run(owner, hash)
}
