//! shuttle's primitives. It treats every ordering as `SeqCst`.

pub(crate) use shuttle::sync::atomic::AtomicU64;
pub(crate) use shuttle::sync::{Mutex, MutexGuard};
pub(crate) use shuttle::thread::yield_now;

pub(crate) fn thread_number() -> usize {
    shuttle::current::me().into()
}
