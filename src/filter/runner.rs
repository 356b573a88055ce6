//! Gathering the outputs of a batch, for either kind of filter.

use crate::error::InsertError;
use crate::key::Key;
use crate::table::Call;

pub(super) trait Runner {
    /// Makes the call for each key in order, and hands `emit` each index and output.
    fn run<Op: Call, K: Key>(&self, call: Op, keys: &[K], emit: impl FnMut(usize, Op::Output));

    fn answer<Op: Call, K: Key>(&self, call: Op, keys: &[K], answers: &mut [Op::Output]) {
        self.run(call, keys, |index, output| answers[index] = output);
    }

    fn collect<Op: Call<Output: Clone>, K: Key>(
        &self,
        call: Op,
        keys: &[K],
        blank: Op::Output,
    ) -> Vec<Op::Output> {
        let mut answers = vec![blank; keys.len()];
        self.answer(call, keys, &mut answers);
        answers
    }

    /// Inserts the keys, and lists those refused, counting from `first_index`.
    fn refusals<T, K: Key>(
        &self,
        insert: impl Call<Output = Result<T, InsertError>>,
        keys: &[K],
        first_index: usize,
    ) -> Vec<(usize, InsertError)> {
        let mut refused = Vec::new();
        self.run(insert, keys, |index, outcome| {
            if let Err(cause) = outcome {
                refused.push((first_index + index, cause));
            }
        });
        refused
    }
}
