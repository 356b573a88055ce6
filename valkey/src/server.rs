//! What the module asks of the server as a whole, and how it keeps panics from it.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use valkey_module::{ServerInfo, ValkeyError, ValkeyResult, logging};

/// Runs `work`, and turns a panic into an error. One that reached the server would abort it.
#[inline]
pub fn guard<T>(work: impl FnOnce() -> ValkeyResult<T>) -> ValkeyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str));
        warn(format_args!("panic: {}", message.unwrap_or("no message")));
        Err(ValkeyError::Str(
            "ERR internal error in cuculus; see the server's log",
        ))
    })
}

/// As [`guard`], for work that has no client to tell of its failure.
pub fn logged<T>(task: &str, work: impl FnOnce() -> ValkeyResult<T>) -> Option<T> {
    guard(work)
        .inspect_err(|cause| warn(format_args!("cannot {task} a filter: {cause}")))
        .ok()
}

/// Writes to the server's log.
pub fn warn(message: impl Display) {
    // The server takes the text for a `printf` format.
    logging::log_warning(message.to_string().replace('%', "%%").replace('\0', " "));
}

pub fn is_valkey() -> bool {
    ServerInfo::new("server")
        .field_c("valkey_version")
        .is_some()
}

/// Whether a config can go without the module's name in front, which Redis 8 brought.
pub fn has_unprefixed_configs() -> bool {
    let info = ServerInfo::new("server");
    let major = info
        .field_c("redis_version")
        .and_then(|version| version.split('.').next());
    !is_valkey() && major.and_then(|major| major.parse().ok()) >= Some(8)
}
