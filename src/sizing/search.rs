//! Finding where a test turns true. Once true, it must stay true.

/// The first number from `low` for which `test` holds, or else `high`.
pub(crate) fn first_true(mut low: u64, mut high: u64, test: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = low.midpoint(high);
        if test(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}

/// The same, in two tests if `guess` is right, and in a few more if it is a little low.
#[inline]
pub(crate) fn first_true_near(guess: u64, low: u64, high: u64, test: impl Fn(u64) -> bool) -> u64 {
    let guess = guess.clamp(low, high);
    if guess < high && !test(guess) {
        // Strides that double, as `high` is usually far beyond the answer.
        let (mut low, mut stride) = (guess + 1, 1);
        while stride < high - low && !test(low + stride) {
            low += stride + 1;
            stride *= 2;
        }
        first_true(low, low + stride.min(high - low), test)
    } else if guess > low && test(guess - 1) {
        first_true(low, guess - 1, test)
    } else {
        guess
    }
}
