//! The settings of a new filter: from options and configs, and back to options for followers.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use cuculus::{BuildError, CuckooFilter, Window};
use valkey_module::{ValkeyError, ValkeyResult};

use crate::call::Call;
use crate::config::{self, Number};
use crate::dump::Header;
use crate::ffi::{Arg, Slot};
use crate::filter::Filter;
use crate::memory::NO_MEMORY;
use crate::value::{Stored, Value};

const MAX_CAPACITY: i64 = 1 << 30;

/// From this many doublings, a filter gets the crate's own ceiling, which no memory reaches.
const UNLIMITED_EXPANSIONS: i64 = 32;

/// Everything that decides a new filter's bytes. Each number is within its config's range.
pub struct Spec {
    capacity: i64,
    bucket_size: i64,
    max_iterations: i64,
    expansion: i64,
    max_expansions: i64,
    rate: f64,
    window_ms: Option<u64>,
    seed: u64,
}

impl Spec {
    fn from_configs(capacity: i64) -> Self {
        Self {
            capacity,
            bucket_size: config::BUCKET_SIZE.get(),
            max_iterations: config::MAX_ITERATIONS.get(),
            expansion: config::EXPANSION.get(),
            max_expansions: config::MAX_EXPANSIONS.get(),
            rate: config::rate(),
            window_ms: None,
            seed: RandomState::new().hash_one(()),
        }
    }

    /// For a filter that an add creates.
    pub fn implicit(capacity: Option<i64>) -> Self {
        let mut spec = Self::from_configs(capacity.unwrap_or(config::INITIAL_SIZE.get()));
        // Growth is cheap and keeps the rate, and most such filters stay small.
        let grows_freely = spec.expansion > 0 && spec.max_expansions >= UNLIMITED_EXPANSIONS;
        if capacity.is_none() && grows_freely && spec.capacity <= config::INITIAL_SIZE.default {
            spec.capacity = 0;
        }
        spec.capacity = spec.capacity.max(2 * spec.bucket_size);
        spec
    }

    /// Reads the value of `CF.INSERT`'s `CAPACITY`.
    pub fn parse_capacity(arg: Arg<'_>) -> ValkeyResult<i64> {
        let complaint = "Capacity must be in the range [cf-bucket-size * 2, 1073741824]";
        check_capacity(any_capacity(arg)?, config::BUCKET_SIZE.get(), complaint)
    }

    /// Reads what follows the key of `CF.RESERVE`. Unknown pairs are ignored, as clients expect.
    pub fn parse(args: &[Arg<'_>]) -> ValkeyResult<Self> {
        let (options, []) = args[1..].as_chunks() else {
            return Err(ValkeyError::WrongArity);
        };
        let mut spec = Self::from_configs(any_capacity(args[0])?);
        for &[name, value] in options {
            for (option, config, field) in spec.numbers() {
                if name.is(option) {
                    *field = parse_within(option, value, config)?;
                }
            }
            if name.is("RATE") {
                spec.rate = parse_option("RATE", value)?;
            } else if name.is("WINDOW") {
                spec.window_ms = Some(parse_option("WINDOW", value)?);
            } else if name.is("SEED") {
                spec.seed = parse_option("SEED", value)?;
            }
        }
        let complaint = "Capacity must be in the range [2 * BUCKETSIZE, 1073741824]";
        check_capacity(spec.capacity, spec.bucket_size, complaint)?;
        Ok(spec)
    }

    /// The whole-number options, each with the config that gives its range.
    fn numbers(&mut self) -> [(&'static str, &'static Number, &mut i64); 4] {
        [
            ("BUCKETSIZE", &config::BUCKET_SIZE, &mut self.bucket_size),
            (
                "MAXITERATIONS",
                &config::MAX_ITERATIONS,
                &mut self.max_iterations,
            ),
            ("EXPANSION", &config::EXPANSION, &mut self.expansion),
            (
                "MAXEXPANSIONS",
                &config::MAX_EXPANSIONS,
                &mut self.max_expansions,
            ),
        ]
    }

    /// Puts the filter in an empty slot, and sends followers every setting, so that neither their
    /// configs nor their random numbers play a part.
    pub fn create(mut self, call: &Call<'_>, slot: &mut Slot) -> ValkeyResult<()> {
        let filter = call
            .allowance()
            .apply(|| self.build())
            .0
            .map_err(|cause| match cause {
                BuildError::OutOfMemory { .. } => NO_MEMORY,
                _ => cause.into(),
            })?;
        slot.set(Value::Ready(Stored::new(self.header()?, filter)));

        let mut words = vec![self.capacity.to_string()];
        let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
        for (name, _, value) in self.numbers() {
            option(name, value.to_string());
        }
        option("RATE", self.rate.to_string());
        option("SEED", self.seed.to_string());
        if let Some(window) = self.window_ms {
            option("WINDOW", window.to_string());
        }
        let fields: Vec<_> = words.iter().map(String::as_bytes).collect();
        call.replicate(c"CF.RESERVE", &fields, &[]);
        Ok(())
    }

    fn header(&self) -> ValkeyResult<Header> {
        let expansion = match u16::try_from(self.expansion)? {
            0 => 0,
            factor => factor.next_power_of_two(),
        };
        Ok(Header {
            bucket_size: self.bucket_size.try_into()?,
            max_iterations: self.max_iterations.try_into()?,
            expansion,
            deletes: 0,
        })
    }

    fn build(&self) -> Result<Filter, BuildError> {
        let capacity = self.capacity as usize;
        let mut builder = CuckooFilter::builder()
            .capacity(capacity)
            .false_positive_rate(self.rate)
            .seed(self.seed);
        if self.expansion > 0 {
            builder = match self.max_expansions {
                UNLIMITED_EXPANSIONS.. => builder.growable(),
                doublings => builder.max_capacity(capacity.saturating_mul(1 << doublings)),
            };
        }
        match self.window_ms.map(Duration::from_millis) {
            Some(window) => builder
                .build_window(Window::ManualTime(window))
                .map(Filter::Window),
            None => builder.build().map(Filter::Plain),
        }
    }
}

fn any_capacity(arg: Arg<'_>) -> ValkeyResult<i64> {
    arg.parse().ok_or(ValkeyError::Str("Bad capacity"))
}

fn check_capacity(capacity: i64, bucket_size: i64, complaint: &'static str) -> ValkeyResult<i64> {
    let in_range = (2 * bucket_size..=MAX_CAPACITY).contains(&capacity);
    in_range
        .then_some(capacity)
        .ok_or(ValkeyError::Str(complaint))
}

fn parse_option<T: std::str::FromStr>(name: &str, value: Arg<'_>) -> ValkeyResult<T> {
    value
        .parse()
        .ok_or_else(|| ValkeyError::String(format!("Couldn't parse {name}")))
}

fn parse_within(name: &str, value: Arg<'_>, config: &Number) -> ValkeyResult<i64> {
    let (number, range) = (parse_option(name, value)?, &config.range);
    range.contains(&number).then_some(number).ok_or_else(|| {
        let (min, max) = (range.start(), range.end());
        ValkeyError::String(format!("{name}: value must be in the range [{min}, {max}]"))
    })
}
