//! The configs, which are the defaults for a new filter.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};

use cuculus::CuckooFilter;
use valkey_module::configuration::{
    ConfigurationContext, ConfigurationFlags, register_i64_configuration,
    register_string_configuration,
};
use valkey_module::{Context, ValkeyError, ValkeyGILGuard, ValkeyResult, ValkeyString};

use crate::{ffi, server};

/// A numeric config. Only the main thread uses it, so every access is `Relaxed`.
pub struct Number {
    name: &'static str,
    pub default: i64,
    pub range: RangeInclusive<i64>,
    value: AtomicI64,
}

impl Number {
    const fn new(name: &'static str, default: i64, range: RangeInclusive<i64>) -> Self {
        Self {
            name,
            default,
            range,
            value: AtomicI64::new(default),
        }
    }

    pub fn get(&self) -> i64 {
        self.value.load(Relaxed)
    }
}

pub static INITIAL_SIZE: Number = Number::new("cf-initial-size", 1024, 4..=1 << 30);
pub static BUCKET_SIZE: Number = Number::new("cf-bucket-size", 2, 1..=255);
pub static MAX_ITERATIONS: Number = Number::new("cf-max-iterations", 20, 1..=65535);
pub static EXPANSION: Number = Number::new("cf-expansion-factor", 1, 0..=32768);
pub static MAX_EXPANSIONS: Number = Number::new("cf-max-expansions", 32, 1..=65536);

const DEFAULT_RATE: &str = "0.01";

/// The bits of `cf-rate`. The server has no floating-point configs, so it keeps that one as text.
static RATE: AtomicU64 = AtomicU64::new(0);

/// `REDISMODULE_CONFIG_UNPREFIXED`, which the bindings lack.
const UNPREFIXED: u32 = 1 << 9;

pub fn rate() -> f64 {
    f64::from_bits(RATE.load(Relaxed))
}

type Text = ValkeyGILGuard<ValkeyString>;

/// If this fails, the server puts the old text back.
fn set_rate(lock: &ConfigurationContext, _name: &str, text: &Text) -> ValkeyResult<()> {
    server::guard(|| {
        let rate = text.lock(lock).parse_float()?;
        let plan = CuckooFilter::builder()
            .growable()
            .false_positive_rate(rate)
            .plan();
        plan.map_err(|cause| ValkeyError::String(cause.to_string()))?;
        RATE.store(rate.to_bits(), Relaxed);
        Ok(())
    })
}

pub fn register(context: &Context) -> ValkeyResult<()> {
    // Clients of Redis 8 ask for the bare names. There, `name|alias` gives a config both.
    let bare = server::has_unprefixed_configs();
    let named = |name: &str| {
        if bare {
            format!("{name}|cuculus.{name}")
        } else {
            name.to_owned()
        }
    };
    let flags = || ConfigurationFlags::from_bits_retain(if bare { UNPREFIXED } else { 0 });

    for number in [
        &INITIAL_SIZE,
        &BUCKET_SIZE,
        &MAX_ITERATIONS,
        &EXPANSION,
        &MAX_EXPANSIONS,
    ] {
        let (name, min, max) = (
            named(number.name),
            *number.range.start(),
            *number.range.end(),
        );
        register_i64_configuration(
            context,
            &name,
            &number.value,
            number.default,
            min,
            max,
            flags(),
            None,
            None,
        );
    }
    let text: &Text = Box::leak(Box::new(Text::new(ValkeyString::create(
        None,
        DEFAULT_RATE,
    ))));
    register_string_configuration(
        context,
        &named("cf-rate"),
        text,
        DEFAULT_RATE,
        flags(),
        None,
        Some(Box::new(set_rate)),
    );
    ffi::load_configs(context)
}
