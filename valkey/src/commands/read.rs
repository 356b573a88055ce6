//! Look-ups. A missing key holds no item.

use valkey_module::ValkeyResult;

use crate::call::Call;
use crate::ffi::Slot;
use crate::value::Stored;

pub fn exists(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot.stored_if_filter()?;
    call.reply_bool(
        stored.is_some_and(|Stored { filter, .. }| filter.contains(call.args[0], filter.now())),
    );
    Ok(())
}

pub fn mexists(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let answers = match slot.stored_if_filter()? {
        Some(stored) => stored.filter.contains_many(call.args),
        None => vec![false; call.args.len()],
    };
    call.reply_array(answers.len());
    answers.iter().for_each(|&present| call.reply_bool(present));
    Ok(())
}

pub fn count(call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
    let stored = slot.stored_if_filter()?;
    call.reply_integer(stored.map_or(0, |stored| stored.filter.count(call.args[0])));
    Ok(())
}
