//! Repeats measurements so that a slow spell of the machine falls on all contenders alike.

use support::cli::Fallible;

/// Measures every subject once in each round, and gives each subject's medians.
pub fn interleave<S, const N: usize>(
    rounds: usize,
    subjects: &[S],
    mut measure: impl FnMut(&S, usize) -> Fallible<[f64; N]>,
) -> Fallible<Vec<[f64; N]>> {
    let mut samples = vec![Vec::new(); subjects.len()];
    for round in 0..rounds {
        // A different subject goes first each time.
        for turn in round..round + subjects.len() {
            let index = turn % subjects.len();
            samples[index].push(measure(&subjects[index], round)?);
        }
    }
    Ok(samples.iter().map(|samples| medians(samples)).collect())
}

/// Takes a set of measurements once in each round, and gives their medians.
pub fn repeat<const N: usize>(
    rounds: usize,
    mut measure: impl FnMut() -> Fallible<[f64; N]>,
) -> Fallible<[f64; N]> {
    Ok(interleave(rounds, &[()], |(), _| measure())?[0])
}

/// Turns the figures of each subject into the subjects' values of each figure.
pub fn by_figure<const N: usize>(results: &[[f64; N]]) -> [impl Iterator<Item = f64> + Clone; N] {
    std::array::from_fn(|figure| results.iter().map(move |figures| figures[figure]))
}

fn medians<const N: usize>(samples: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|figure| {
        let mut values: Vec<_> = samples.iter().map(|sample| sample[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
    })
}
