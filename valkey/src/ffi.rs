//! The boundary with the server, and all of the module's `unsafe`.
//!
//! The server fills in its table of functions before any code here runs, and never changes it. It
//! calls commands on its main thread, and keeps their arguments and context alive for the call. It
//! gives a type's callbacks only pointers that [`into_raw`] made, and frees each of them once.
#![allow(unsafe_code, reason = "the server's API is C")]

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{CStr, c_int, c_void};
use std::ops::Deref;
use std::{mem, ptr, slice};

use valkey_module::commands::get_redis_key_spec;
use valkey_module::digest::Digest;
use valkey_module::native_types::ValkeyType;
use valkey_module::raw::{self, KeyMode, RedisModuleCtx, RedisModuleIO, RedisModuleString};
use valkey_module::{Context, ValkeyError, ValkeyResult, ValkeyString};

use crate::call::Call;
use crate::commands::{Access, Command, Handler};
use crate::memory::{self, LARGE_BYTES};
use crate::persistence;
use crate::server::{guard, logged};
use crate::value::Value;

/// One of the server's strings.
pub type Text = *mut RedisModuleString;

/// One of the server's functions.
macro_rules! api {
    ($name:ident) => {
        raw::$name.expect("the server has this function")
    };
}

/// Takes all memory from the server, so that `maxmemory` counts it.
pub struct Allocator;

/// The only alignment that every build of the server promises.
const WORD: usize = size_of::<usize>();

// SAFETY: blocks come from the server's thread-safe allocator, and are aligned as shown below.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let padding = if layout.align() > WORD {
            layout.align()
        } else {
            0
        };
        // SAFETY: a padded block starts on a word, so the next aligned address is between a word
        // and `padding` further on. That leaves room for the object, and for the offset before it.
        unsafe {
            let block = api!(RedisModule_TryAlloc)(layout.size() + padding).cast::<u8>();
            if padding == 0 || block.is_null() {
                return block;
            }
            let offset = padding - block.addr() % padding;
            block.add(offset - WORD).cast::<usize>().write(offset);
            block.add(offset)
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let is_table = layout.size() >= LARGE_BYTES && layout.align() == align_of::<u64>();
        // SAFETY: the caller's promises are those of `alloc`, and only its own block is written.
        unsafe {
            if is_table {
                return memory::ration(layout.size(), || {
                    // `Calloc` leaves the pages untouched, but aborts if it fails. So try first.
                    let trial = self.alloc(layout);
                    if trial.is_null() {
                        return trial;
                    }
                    self.dealloc(trial, layout);
                    api!(RedisModule_Calloc)(1, layout.size()).cast()
                });
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, object: *mut u8, layout: Layout) {
        // SAFETY: `alloc` wrote the offset for just these layouts.
        unsafe {
            let offset = if layout.align() > WORD {
                object.sub(WORD).cast::<usize>().read()
            } else {
                0
            };
            api!(RedisModule_Free)(object.sub(offset).cast());
        }
    }
}

/// An argument of the running command, with no copy and no reference count. Only [`dispatch`] makes
/// one, and lends it for the call.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Arg<'call>(&'call RedisModuleString);

impl Arg<'_> {
    fn as_ptr(self) -> Text {
        ptr::from_ref(self.0).cast_mut()
    }
}

impl Deref for Arg<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the string lives, unchanged, for the call.
        unsafe {
            let bytes = api!(RedisModule_StringPtrLen)(self.0, &mut len);
            slice::from_raw_parts(bytes.cast(), len)
        }
    }
}

/// The command's key, open. It is null for a missing key that was opened for reading.
pub struct Slot(*mut raw::RedisModuleKey);

impl Slot {
    /// `None` if the key is missing, and `WrongType` if it holds something else.
    #[inline]
    pub fn value(&mut self) -> ValkeyResult<Option<&mut Value>> {
        // SAFETY: these take null. A command has one slot, so nothing else borrows the value.
        unsafe {
            if api!(RedisModule_ModuleTypeGetType)(self.0) == *VALUE_TYPE.raw_type.borrow() {
                Ok(api!(RedisModule_ModuleTypeGetValue)(self.0)
                    .cast::<Value>()
                    .as_mut())
            } else if api!(RedisModule_KeyType)(self.0) == raw::REDISMODULE_KEYTYPE_EMPTY as c_int {
                Ok(None)
            } else {
                Err(ValkeyError::WrongType)
            }
        }
    }

    pub fn set(&mut self, value: Value) {
        assert!(!self.0.is_null(), "the key is open for reading");
        // SAFETY: the key is open, and the server takes the value over.
        unsafe {
            api!(RedisModule_ModuleTypeSetValue)(
                self.0,
                *VALUE_TYPE.raw_type.borrow(),
                into_raw(value),
            );
        }
    }
}

/// What the server calls for a command of [`ALL`](crate::commands::ALL).
pub type Entry = unsafe extern "C" fn(*mut RedisModuleCtx, *mut Text, c_int) -> c_int;

/// Makes an [`Entry`]. The server passes no data of ours, so each command needs its own function.
macro_rules! entry {
    ($handler:expr, $access:expr) => {{
        use valkey_module::raw::RedisModuleCtx;
        use $crate::ffi::Text;
        #[allow(unsafe_code, reason = "the server's API is C")]
        unsafe extern "C" fn entry(ctx: *mut RedisModuleCtx, argv: *mut Text, argc: i32) -> i32 {
            // SAFETY: only the server calls an entry.
            unsafe { $crate::ffi::dispatch($handler, $access, ctx, argv, argc) }
        }
        entry
    }};
}
pub(crate) use entry;

/// # Safety
///
/// The last three arguments are those with which the server called a command.
#[inline]
pub unsafe fn dispatch(
    handler: Handler,
    access: Access,
    ctx: *mut RedisModuleCtx,
    argv: *mut Text,
    argc: c_int,
) -> c_int {
    // SAFETY: `argv` has `argc` strings, and an `Arg` is a pointer to one.
    let args: &[Arg<'_>] = unsafe { slice::from_raw_parts(argv.cast(), argc as usize) };
    let mode = if access == Access::Read {
        KeyMode::READ
    } else {
        KeyMode::READ | KeyMode::WRITE
    };
    let mut slot = Slot(ptr::null_mut());
    let done = guard(|| {
        let call = Call::new(Context::new(ctx), args)?;
        slot.0 = raw::open_key(ctx, call.key.as_ptr(), mode);
        handler(&call, &mut slot)
    });
    raw::close_key(slot.0);
    if done.is_err() {
        Context::new(ctx).reply(done.map(Into::into));
    }
    raw::REDISMODULE_OK as c_int
}

/// Creates a command, and puts it in `@cuckoo` on a server that lets modules add an ACL category.
pub fn register(context: &Context, command: &Command) -> bool {
    let version = raw::RedisModuleCommandInfoVersion {
        version: 1,
        sizeof_historyentry: size_of::<raw::RedisModuleCommandHistoryEntry>(),
        sizeof_keyspec: size_of::<raw::RedisModuleCommandKeySpec>(),
        sizeof_arg: size_of::<raw::RedisModuleCommandArg>(),
    };
    let mut keys = get_redis_key_spec(vec![command.access.key_spec()]);
    let (ctx, name, flags) = (context.ctx, command.name.as_ptr(), command.flags().as_ptr());
    // SAFETY: the server copies what these pointers lead to, and zeroes stand for "not given".
    unsafe {
        if api!(RedisModule_CreateCommand)(ctx, name, Some(command.entry), flags, 1, 1, 1) != 0 {
            return false;
        }
        let created = api!(RedisModule_GetCommand)(ctx, name);
        if let Some(add_category) = raw::RedisModule_AddACLCategory {
            // This does nothing if the category exists.
            add_category(ctx, c"cuckoo".as_ptr());
            api!(RedisModule_SetCommandACLCategories)(created, command.categories().as_ptr());
        }
        let info = raw::RedisModuleCommandInfo {
            version: &version,
            summary: command.summary.as_ptr(),
            arity: command.arity,
            key_specs: keys.as_mut_ptr(),
            ..mem::zeroed()
        };
        api!(RedisModule_SetCommandInfo)(created, &info) == 0
    }
}

/// Gives the registered configs their values.
pub fn load_configs(context: &Context) -> ValkeyResult<()> {
    // SAFETY: the context is that of the module's loading.
    match unsafe { api!(RedisModule_LoadConfigs)(context.ctx) } {
        0 => Ok(()),
        _ => Err(ValkeyError::Str("a config has a bad value")),
    }
}

/// Tells `WATCH` and client-side caches that the key has changed.
#[inline]
pub fn signal_modified(context: &Context, key: Arg<'_>) {
    // SAFETY: both live for the call.
    unsafe { api!(RedisModule_SignalModifiedKey)(context.ctx, key.as_ptr()) };
}

/// Sends followers `command key fields... items...`.
pub fn replicate(
    context: &Context,
    command: &CStr,
    key: Arg<'_>,
    fields: &[&[u8]],
    items: &[Arg<'_>],
) {
    let fields: Vec<_> = fields
        .iter()
        .map(|field| ValkeyString::create_from_slice(context.ctx, field))
        .collect();
    let pointers: Vec<_> = fields.iter().map(|field| field.inner).collect();
    // SAFETY: `s` takes a string, and `v` an array of strings and its length.
    unsafe {
        api!(RedisModule_Replicate)(
            context.ctx,
            command.as_ptr(),
            c"svv".as_ptr(),
            key.as_ptr(),
            pointers.as_ptr(),
            pointers.len(),
            items.as_ptr(),
            items.len(),
        );
    }
}

pub static VALUE_TYPE: ValkeyType = ValkeyType::new(
    "cuculusCF",
    persistence::VERSION,
    raw::RedisModuleTypeMethods {
        version: raw::REDISMODULE_TYPE_METHOD_VERSION as u64,
        rdb_load: Some(rdb_load),
        rdb_save: Some(rdb_save),
        aof_rewrite: Some(aof_rewrite),
        digest: Some(digest),
        copy: Some(copy),
        mem_usage: Some(mem_usage),
        free_effort: Some(free_effort),
        free: Some(free),
        // SAFETY: the rest are optional functions and a number, for which zero means "none".
        ..unsafe { mem::zeroed() }
    },
);

fn into_raw(value: Value) -> *mut c_void {
    Box::into_raw(Box::new(value)).cast()
}

/// # Safety
///
/// The server has given `value` to the running callback.
unsafe fn borrow<'callback>(value: *const c_void) -> &'callback Value {
    // SAFETY: it came from `into_raw`, and no command runs during a callback.
    unsafe { &*value.cast() }
}

/// Runs a save. If that fails, so must the whole file, or it would replace a good one.
fn save_or_fail(io: *mut RedisModuleIO, work: impl FnOnce() -> ValkeyResult<()>) {
    if logged("save", work).is_none() {
        // SAFETY: `io` is the server's. An unknown command is the only way to mark it as failed.
        unsafe { api!(RedisModule_EmitAOF)(io, c"cuculus.failed".as_ptr(), c"".as_ptr()) };
    }
}

extern "C" fn rdb_load(io: *mut RedisModuleIO, version: c_int) -> *mut c_void {
    logged("load", || persistence::load(io, version)).map_or(ptr::null_mut(), into_raw)
}

unsafe extern "C" fn rdb_save(io: *mut RedisModuleIO, value: *mut c_void) {
    // SAFETY: the value is the server's.
    let value = unsafe { borrow(value) };
    save_or_fail(io, || persistence::save(io, value));
}

unsafe extern "C" fn aof_rewrite(io: *mut RedisModuleIO, key: Text, value: *mut c_void) {
    // SAFETY: the value is the server's.
    let value = unsafe { borrow(value) };
    let (command, format) = (c"CF.LOADCHUNK".as_ptr(), c"slb".as_ptr());
    // SAFETY: `s` takes a string, `l` a 64-bit integer, and `b` bytes and their length.
    let emit = |at: i64, chunk: &[u8]| unsafe {
        api!(RedisModule_EmitAOF)(io, command, format, key, at, chunk.as_ptr(), chunk.len());
    };
    save_or_fail(io, || persistence::for_each_chunk(value, emit));
}

unsafe extern "C" fn digest(digest: *mut raw::RedisModuleDigest, value: *mut c_void) {
    // SAFETY: the value is the server's.
    let value = unsafe { borrow(value) };
    logged("digest", || persistence::digest(Digest::new(digest), value));
}

unsafe extern "C" fn copy(_from: Text, _to: Text, value: *const c_void) -> *mut c_void {
    // SAFETY: the value is the server's.
    let value = unsafe { borrow(value) };
    logged("copy", || value.try_clone()).map_or(ptr::null_mut(), into_raw)
}

unsafe extern "C" fn mem_usage(value: *const c_void) -> usize {
    // SAFETY: the value is the server's.
    let value = unsafe { borrow(value) };
    logged("measure", || Ok(value.memory_bytes())).unwrap_or(0)
}

/// Counts pages. The server frees lazily from an effort of 64, and takes 0 for "always".
unsafe extern "C" fn free_effort(_key: Text, value: *const c_void) -> usize {
    // SAFETY: the value is the server's.
    1 + unsafe { mem_usage(value) } / 4096
}

/// May run on another thread.
unsafe extern "C" fn free(value: *mut c_void) {
    // SAFETY: it came from `into_raw`, and the server has done with it.
    let value: Box<dyn Send> = unsafe { Box::from_raw(value.cast::<Value>()) };
    logged("free", || {
        drop(value);
        Ok(())
    });
}
