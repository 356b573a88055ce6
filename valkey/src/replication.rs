//! Adds, and how followers repeat them.
//!
//! A follower makes the very call that the primary made, so its table has the same bytes. All that
//! the primary decided comes with the call: the time, any refusal of memory, and each outcome. Mostly
//! there is nothing to tell, and the client's own command is sent, meaning "every item was added,
//! and the clock stood still". Otherwise it is a [`Record`], as `CF.APPLY`.

use std::iter::repeat_n;
use std::time::Duration;

use valkey_module::{ValkeyError, ValkeyResult};

use crate::call::Call;
use crate::ffi::Arg;
use crate::filter::{Each, Filter, Mode, Outcome};
use crate::memory::Allowance;

const DIVERGED: ValkeyError =
    ValkeyError::Str("ERR an item that the primary added does not fit here");

/// Adds the items of the running command, and tells followers.
///
/// Inlined down to the crate's call, so that a single item's outcome stays in a register.
#[inline(always)]
pub fn add(
    call: &Call<'_>,
    filter: &Filter,
    mode: Mode,
    items: &[Arg<'_>],
) -> ValkeyResult<Each<Outcome>> {
    if call.is_replayed() {
        Record::verbatim(mode, items).replay(call, filter)?;
        return Ok(repeat_n(Ok(true), items.len()).collect());
    }
    let time = filter.now();
    // Any add can move a window's clock or its sweep. A look-up spares followers the repeats.
    if let (Filter::Window(_), Mode::IfAbsent, &[item]) = (filter, mode, items)
        && filter.contains(item, time)
    {
        return Ok(Each::inline([Ok(false)]));
    }
    Ok(decide(call, filter, mode, time, items, true))
}

/// Brings a window filter's clock to the present, here and on followers.
pub fn advance_clock(call: &Call<'_>, filter: &Filter) {
    if filter.is_window() && !call.is_replayed() {
        decide(call, filter, Mode::Always, filter.now(), &[], false);
    }
}

/// Makes the call on the primary. `as_sent` says that it is just what the client's command asks.
#[inline(always)]
fn decide(
    call: &Call<'_>,
    filter: &Filter,
    mode: Mode,
    time: Duration,
    items: &[Arg<'_>],
    as_sent: bool,
) -> Each<Outcome> {
    let moves_clock = filter.is_behind(time);
    let (outcomes, tables) = Allowance::WithinMaxmemory.apply(
        #[inline(always)]
        || filter.add(mode, items, time),
    );
    let added = || outcomes.iter().map(|&outcome| outcome == Ok(true));
    if as_sent && !moves_clock && tables.is_none() && added().all(|added| added) {
        call.replicate_verbatim();
    } else if filter.is_window() || added().any(|added| added) {
        Record {
            mode,
            time,
            tables,
            added: added().collect(),
            items,
        }
        .send(call);
    }
    outcomes
}

/// A call that the primary made: `CF.APPLY key ADD|ADDNX milliseconds tables added item...`.
pub struct Record<'a> {
    mode: Mode,
    time: Duration,
    /// How many large tables the call got before one was refused. `-` if none was.
    tables: Option<u32>,
    /// For each item, `1` if it was added, or else `0`.
    added: Each<bool>,
    items: &'a [Arg<'a>],
}

impl<'a> Record<'a> {
    /// What a client's own command means to a follower.
    fn verbatim(mode: Mode, items: &'a [Arg<'a>]) -> Self {
        Self {
            mode,
            time: Duration::ZERO,
            tables: None,
            added: repeat_n(true, items.len()).collect(),
            items,
        }
    }

    fn send(&self, call: &Call<'_>) {
        let mode = if self.mode == Mode::Always {
            "ADD"
        } else {
            "ADDNX"
        };
        let time = (self.time.as_millis() as u64).to_string();
        let tables = self.tables.map(|tables| tables.to_string());
        let added: Each<u8> = self
            .added
            .iter()
            .map(|&added| b'0' + u8::from(added))
            .collect();
        let fields = [
            mode.as_bytes(),
            time.as_bytes(),
            tables.as_deref().unwrap_or("-").as_bytes(),
            &added,
        ];
        call.replicate(c"CF.APPLY", &fields, self.items);
    }

    pub fn parse(args: &'a [Arg<'a>]) -> Option<Self> {
        let [mode, time, tables, added, items @ ..] = args else {
            return None;
        };
        let mode = match &**mode {
            b"ADD" => Mode::Always,
            b"ADDNX" => Mode::IfAbsent,
            _ => return None,
        };
        let added = added
            .iter()
            .map(|&digit| matches!(digit, b'0' | b'1').then_some(digit == b'1'));
        Some(Self {
            mode,
            time: Duration::from_millis(time.parse()?),
            tables: if tables.is("-") {
                None
            } else {
                Some(tables.parse()?)
            },
            added: added
                .collect::<Option<Each<_>>>()
                .filter(|added| added.len() == items.len())?,
            items,
        })
    }

    /// Runs a record that came from a primary, from an AOF, or from a tool that forwards either.
    pub fn apply(&self, call: &Call<'_>, filter: &Filter) -> ValkeyResult<()> {
        if call.is_replayed() {
            return self.replay(call, filter);
        }
        // A client is bound by this server's `maxmemory` and clock, so this server decides anew. A
        // time in the future would expire every item of a window, and stop its clock until then.
        let time = self.time.min(filter.now());
        let added = self
            .items
            .iter()
            .zip(&self.added)
            .filter(|&(_, &added)| added);
        let items: Vec<_> = added.map(|(&item, _)| item).collect();
        let outcomes = decide(call, filter, Mode::Always, time, &items, false);
        if outcomes.iter().all(Result::is_ok) {
            Ok(())
        } else {
            Err(DIVERGED)
        }
    }

    /// Repeats the call. Should an outcome differ, as it may in another release, the primary's stands.
    fn replay(&self, call: &Call<'_>, filter: &Filter) -> ValkeyResult<()> {
        call.replicate_verbatim();
        let allowance = self.tables.map_or(Allowance::Unlimited, Allowance::First);
        let (outcomes, _) = allowance.apply(|| filter.add(self.mode, self.items, self.time));
        let mut result = Ok(());
        for ((&item, &added), outcome) in self.items.iter().zip(&self.added).zip(outcomes) {
            match (added, outcome == Ok(true), filter) {
                (true, false, _) if filter.add(Mode::Always, &[item], self.time)[0].is_err() => {
                    result = Err(DIVERGED)
                }
                (false, true, Filter::Plain(filter)) => drop(filter.remove(&item)),
                _ => {}
            }
        }
        result
    }
}
