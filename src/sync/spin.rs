//! A mutex for a few instructions' work. It unlocks with a plain store, which saves a locked
//! instruction on the standard one.

use super::Backoff;

pub(crate) type SpinGuard<'m, T> = spin::mutex::SpinMutexGuard<'m, T>;

pub(crate) struct SpinMutex<T>(spin::mutex::SpinMutex<T>);

impl<T> SpinMutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(spin::mutex::SpinMutex::new(value))
    }

    #[inline(always)]
    pub(crate) fn lock(&self) -> SpinGuard<'_, T> {
        self.0.try_lock().unwrap_or_else(|| self.wait_and_lock())
    }

    /// Spins and then yields, in case the holder has lost its core.
    #[cold]
    fn wait_and_lock(&self) -> SpinGuard<'_, T> {
        let backoff = Backoff::new();
        loop {
            backoff.snooze();
            if !self.0.is_locked()
                && let Some(guard) = self.0.try_lock()
            {
                return guard;
            }
        }
    }
}
