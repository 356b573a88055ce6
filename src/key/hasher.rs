//! The seeded hash of a sequence of fields. Saved filters depend on it: see `docs/format.md`.

use std::fmt;

use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};

use super::Key;

/// All that the table knows of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KeyHash(pub(crate) u64);

#[derive(Clone, Copy)]
pub(crate) struct KeyHasher {
    secrets: RapidSecrets,
    /// The seed of [`Domain::Integer`], XORed with [`DOMAIN_INPUT_BYTES`] as rapidhash would.
    /// XORing it back cancels out at compile time, which spares every call two instructions.
    integer_seed: u64,
    seed: u64,
}

impl KeyHasher {
    pub(crate) fn new(seed: u64) -> Self {
        let secrets = RapidSecrets::seed(seed);
        Self {
            secrets,
            integer_seed: secrets.secrets[Domain::Integer as usize] ^ DOMAIN_INPUT_BYTES,
            seed,
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    #[inline(always)]
    pub(crate) fn hash<K: Key + ?Sized>(&self, key: &K) -> KeyHash {
        let mut encoder = KeyEncoder {
            hasher: self,
            state: None,
        };
        key.encode(&mut encoder);
        KeyHash(encoder.finish())
    }
}

const DOMAIN_INPUT_BYTES: u64 = 16;

/// Kinds of 16-byte input, each hashed under the seed at this index of the secrets, so that no
/// string equals an integer or a pair of fields.
#[derive(Clone, Copy)]
enum Domain {
    Integer = 3,
    Chain = 4,
    /// Above `i128::MAX`, where a `u128` has the bytes of a negative number.
    HugeInteger = 5,
}

/// Collects the fields of a [`Key`]. Pass it on to each field's own [`Key::encode`].
pub struct KeyEncoder<'a> {
    hasher: &'a KeyHasher,
    /// The hash of the fields so far.
    state: Option<u64>,
}

impl KeyEncoder<'_> {
    #[inline(always)]
    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.push(rapidhash(bytes, &self.hasher.secrets));
    }

    #[inline(always)]
    pub(super) fn signed(&mut self, value: i128) {
        self.push(self.hash_in(Domain::Integer, value.cast_unsigned()));
    }

    #[inline(always)]
    pub(super) fn unsigned(&mut self, value: u128) {
        match i128::try_from(value) {
            Ok(value) => self.signed(value),
            Err(_) => self.push(self.hash_in(Domain::HugeInteger, value)),
        }
    }

    /// A key with no fields is the empty string.
    #[inline(always)]
    pub(super) fn finish(&self) -> u64 {
        self.state
            .unwrap_or_else(|| rapidhash(&[], &self.hasher.secrets))
    }

    #[inline(always)]
    fn push(&mut self, field: u64) {
        self.state = Some(match self.state {
            None => field,
            Some(state) => self.hash_in(Domain::Chain, u128::from(field) << 64 | u128::from(state)),
        });
    }

    #[inline(always)]
    fn hash_in(&self, domain: Domain, value: u128) -> u64 {
        let mut secrets = self.hasher.secrets;
        secrets.seed = match domain {
            Domain::Integer => self.hasher.integer_seed ^ DOMAIN_INPUT_BYTES,
            _ => secrets.secrets[domain as usize],
        };
        rapidhash(&value.to_le_bytes(), &secrets)
    }
}

impl fmt::Debug for KeyEncoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyEncoder").finish_non_exhaustive()
    }
}

/// rapidhash V3 as its reference defines it: with the final avalanche, and not "protected".
#[inline(always)]
fn rapidhash(bytes: &[u8], secrets: &RapidSecrets) -> u64 {
    rapidhash_v3_inline::<true, false, false>(bytes, secrets)
}
