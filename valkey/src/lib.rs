//! A Valkey and Redis module that serves cuculus filters through the `CF.*` commands.
//!
//! A command enters through [`ffi`], which hands a [`Call`](call::Call) and its open key to a
//! function in [`commands`]. The key holds a [`Value`](value::Value), which [`persistence`] saves.
//! [`replication`] keeps a *follower*, meaning a replica or a server that reads its AOF, equal to
//! the primary.

mod call;
mod commands;
mod config;
mod dump;
mod ffi;
mod filter;
mod memory;
mod persistence;
mod replication;
mod server;
mod spec;
mod value;

use valkey_module::{
    Context, ModuleOptions, Status, ValkeyError, ValkeyString, raw, valkey_module,
};

use crate::ffi::{Allocator, VALUE_TYPE};

valkey_module! {
    name: "cuculus",
    version: 100,
    allocator: (Allocator, Allocator),
    data_types: [VALUE_TYPE],
    init: init,
    commands: [],
}

fn init(context: &Context, args: &[ValkeyString]) -> Status {
    let started = server::guard(|| {
        if !args.is_empty() {
            return Err(ValkeyError::Str(
                "it takes no arguments; set its configs instead",
            ));
        }
        context.set_module_options(options());
        for command in commands::ALL {
            if !ffi::register(context, command) {
                let name = command.name;
                return Err(ValkeyError::String(format!(
                    "the server refused {name:?}; another module may have that command"
                )));
            }
        }
        config::register(context)
    });
    match started {
        Ok(()) => Status::Ok,
        Err(cause) => {
            server::warn(format_args!("cannot load the module: {cause}"));
            Status::Err
        }
    }
}

fn options() -> ModuleOptions {
    // The module has no state outside its keys, so keys may arrive in the background.
    let mut options = ModuleOptions::HANDLE_IO_ERRORS
        | ModuleOptions::HANDLE_REPL_ASYNC_LOAD
        | ModuleOptions::NO_IMPLICIT_SIGNAL_MODIFIED;
    if server::is_valkey() {
        let migration = raw::VALKEYMODULE_OPTIONS_HANDLE_ATOMIC_SLOT_MIGRATION;
        options |= ModuleOptions::from_bits_retain(migration as _);
    }
    options
}
