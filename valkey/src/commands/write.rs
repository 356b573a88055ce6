//! The commands that create and change filters.

use std::sync::Arc;

use cuculus::InsertError;
use valkey_module::{ValkeyError, ValkeyResult};

use crate::call::Call;
use crate::dump::Scans;
use crate::ffi::{Arg, Slot};
use crate::filter::{Filter, Mode};
use crate::memory::NO_MEMORY;
use crate::replication::{self, Record};
use crate::spec::Spec;
use crate::value::{EXISTS, NOT_FOUND};

pub fn reserve(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let spec = Spec::parse(call.args)?;
    if slot.value()?.is_some() {
        return Err(EXISTS);
    }
    spec.create(call, slot)?;
    call.reply_ok();
    Ok(())
}

pub fn add(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    add_one(call, slot, Mode::Always)
}

pub fn add_nx(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    add_one(call, slot, Mode::IfAbsent)
}

pub fn insert(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    add_many(call, slot, Mode::Always)
}

pub fn insert_nx(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    add_many(call, slot, Mode::IfAbsent)
}

#[inline]
fn add_one(call: &Call<'_>, slot: &mut Slot, mode: Mode) -> ValkeyResult<()> {
    let Some(stored) = slot.stored()? else {
        Spec::implicit(None).create(call, slot)?;
        return add_one(call, slot, mode);
    };
    let added = replication::add(call, &stored.filter, mode, &call.args[..1])?[0];
    call.reply_bool(added.map_err(|cause| match cause {
        InsertError::OutOfMemory => NO_MEMORY,
        InsertError::Full if stored.filter.grows() => {
            ValkeyError::Str("Maximum expansions reached")
        }
        _ => ValkeyError::Str("Filter is full"),
    })?);
    Ok(())
}

fn add_many(call: &Call<'_>, slot: &mut Slot, mode: Mode) -> ValkeyResult<()> {
    let batch = Batch::parse(call.args)?;
    if batch.may_create && slot.stored()?.is_none() {
        Spec::implicit(batch.capacity).create(call, slot)?;
    }
    let stored = slot.stored()?.ok_or(NOT_FOUND)?;
    let outcomes = replication::add(call, &stored.filter, mode, batch.items)?;
    call.reply_array(outcomes.len());
    if mode == Mode::Always && call.speaks_resp3() {
        outcomes
            .iter()
            .for_each(|outcome| call.reply_bool(outcome.is_ok()));
    } else {
        outcomes
            .iter()
            .for_each(|outcome| call.reply_integer(outcome.map_or(-1, i64::from)));
    }
    Ok(())
}

/// `[CAPACITY n] [NOCREATE] ITEMS item...`
struct Batch<'a> {
    capacity: Option<i64>,
    may_create: bool,
    items: &'a [Arg<'a>],
}

impl<'a> Batch<'a> {
    fn parse(args: &'a [Arg<'a>]) -> ValkeyResult<Self> {
        let (mut capacity, mut may_create, mut args) = (None, true, args.iter());
        while let Some(option) = args.next() {
            if option.is("ITEMS") {
                break;
            } else if option.is("NOCREATE") {
                may_create = false;
            } else if option.is("CAPACITY") {
                capacity = Some(Spec::parse_capacity(
                    *args.next().ok_or(ValkeyError::WrongArity)?,
                )?);
            } else {
                return Err(ValkeyError::Str("Unknown argument received"));
            }
        }
        match args.as_slice() {
            [] => Err(ValkeyError::WrongArity),
            items => Ok(Self {
                capacity,
                may_create,
                items,
            }),
        }
    }
}

pub fn del(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot
        .stored_if_filter()?
        .ok_or(ValkeyError::Str("Not found"))?;
    let Filter::Plain(filter) = &*stored.filter else {
        return Err(ValkeyError::Str(
            "ERR a window filter cannot delete, as colliding items share one entry; items leave when their window ends",
        ));
    };
    let removed = filter.remove(&call.args[0]);
    if removed {
        stored.header.deletes = stored.header.deletes.saturating_add(1);
        call.replicate_verbatim();
    }
    call.reply_bool(removed);
    Ok(())
}

pub fn compact(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot
        .stored_if_filter()?
        .ok_or(ValkeyError::Str("Cuckoo filter was not found"))?;
    replication::advance_clock(call, &stored.filter);
    stored.scans = Scans::default();
    Arc::get_mut(&mut stored.filter)
        .expect("only scans share a filter")
        .compact();
    call.replicate_verbatim();
    call.reply_ok();
    Ok(())
}

pub fn apply(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let record = Record::parse(call.args)
        .ok_or(ValkeyError::Str("ERR this is not a record from a primary"))?;
    record.apply(call, &slot.stored()?.ok_or(NOT_FOUND)?.filter)?;
    call.reply_ok();
    Ok(())
}
