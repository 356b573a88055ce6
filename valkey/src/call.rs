//! One run of a command: its arguments, who sent it, and its reply.

use std::ffi::CStr;
use std::str::FromStr;

use cuculus::{Key, KeyEncoder};
use valkey_module::{Context, ContextFlags, ValkeyError, ValkeyResult, raw};

use crate::ffi::{self, Arg};
use crate::memory::Allowance;

pub struct Call<'a> {
    context: Context,
    pub key: Arg<'a>,
    /// What follows the key. The server has checked the command's arity.
    pub args: &'a [Arg<'a>],
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(context: Context, words: &'a [Arg<'a>]) -> ValkeyResult<Self> {
        match words {
            [_name, key, args @ ..] => Ok(Self {
                context,
                key: *key,
                args,
            }),
            _ => Err(ValkeyError::WrongArity),
        }
    }

    /// Whether the command comes from a primary or an AOF, and so has been decided already.
    #[inline]
    pub fn is_replayed(&self) -> bool {
        self.context
            .get_flags()
            .intersects(ContextFlags::REPLICATED | ContextFlags::LOADING)
    }

    /// `maxmemory` binds clients. It must not undo what a primary has acknowledged.
    pub fn allowance(&self) -> Allowance {
        if self.is_replayed() {
            Allowance::Unlimited
        } else {
            Allowance::WithinMaxmemory
        }
    }

    /// Announces a change that followers make by running the same command.
    #[inline]
    pub fn replicate_verbatim(&self) {
        ffi::signal_modified(&self.context, self.key);
        self.context.replicate_verbatim();
    }

    /// Announces a change that followers make by running `command key fields... items...`.
    pub fn replicate(&self, command: &CStr, fields: &[&[u8]], items: &[Arg<'_>]) {
        ffi::signal_modified(&self.context, self.key);
        ffi::replicate(&self.context, command, self.key, fields, items);
    }
}

/// Replies go straight into the client's buffer, so a batch builds no tree of values.
impl Call<'_> {
    pub fn reply_ok(&self) {
        self.reply_word(c"OK");
    }

    pub fn reply_word(&self, word: &CStr) {
        raw::reply_with_simple_string(self.context.ctx, word.as_ptr());
    }

    pub fn reply_bytes(&self, bytes: &[u8]) {
        raw::reply_with_string_buffer(self.context.ctx, bytes.as_ptr().cast(), bytes.len());
    }

    /// 1 or 0 in RESP2.
    #[inline]
    pub fn reply_bool(&self, value: bool) {
        raw::reply_with_bool(self.context.ctx, value.into());
    }

    #[inline]
    pub fn reply_integer(&self, value: impl TryInto<i64>) {
        raw::reply_with_long_long(self.context.ctx, value.try_into().unwrap_or(i64::MAX));
    }

    pub fn reply_float(&self, value: f64) {
        raw::reply_with_double(self.context.ctx, value);
    }

    pub fn reply_null(&self) {
        raw::reply_with_null(self.context.ctx);
    }

    /// The next `len` replies are its elements.
    pub fn reply_array(&self, len: usize) {
        raw::reply_with_array(self.context.ctx, len as _);
    }

    /// The next `len` pairs of replies are its entries. A flat array in RESP2.
    pub fn reply_map(&self, len: usize) {
        raw::reply_with_map(self.context.ctx, len as _);
    }

    pub fn speaks_resp3(&self) -> bool {
        self.context.get_flags().contains(ContextFlags::FLAGS_RESP3)
    }
}

impl Arg<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn parse<T: FromStr>(&self) -> Option<T> {
        str::from_utf8(self).ok()?.parse().ok()
    }
}

/// An item is its bytes, so it is the same key as the crate's `&str` or `&[u8]`.
impl Key for Arg<'_> {
    #[inline(always)]
    fn encode(&self, encoder: &mut KeyEncoder<'_>) {
        <[u8]>::encode(self, encoder);
    }
}
