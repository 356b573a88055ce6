//! From a key to its hash, through an encoding that is the same on every platform.

mod draw;
mod hashed;
mod hasher;
mod impls;

pub(crate) use self::draw::draw;
pub use self::hashed::Hashed;
pub use self::hasher::KeyEncoder;
pub(crate) use self::hasher::{KeyHash, KeyHasher};

/// A value that a filter can hold.
///
/// A key is hashed from a stable encoding, so a saved filter still finds it under a new compiler
/// or on another platform. [`Hash`](std::hash::Hash) promises neither.
///
/// - Integers are equal by value, whatever their type: `7u8`, `7i32` and `7usize` are one key.
///   `bool`, `char` and `NonZero` count as integers. If you have a hash already, pass it as a
///   `u64`.
/// - `str`, `String`, `[u8]`, `[u8; N]` and `Vec<u8>` are equal by their bytes. An IP address is
///   its octets, and a socket address is its IP address and then its port.
/// - With the features `uuid` and `bytes`, so are a `Uuid` and `Bytes`.
/// - An `OsStr` is its bytes, and a `Path` is its components joined by `/`. Both are stable
///   wherever they are valid Unicode.
/// - `None` is 0, and `Some` is 1 and then its value. A `Duration` is its seconds and nanoseconds.
/// - References and smart pointers are what they point to.
/// - A tuple is its fields in order, kept apart: `("ab", "c")` differs from `("a", "bc")`.
///
/// # Your own types
///
/// Encode each field that identifies the value. For an enum, start with a number for the variant.
///
/// ```
/// use cuculus::{CuckooFilter, Key, KeyEncoder};
///
/// struct Order {
///     tenant: u32,
///     reference: String,
/// }
///
/// impl Key for Order {
///     fn encode(&self, encoder: &mut KeyEncoder<'_>) {
///         self.tenant.encode(encoder);
///         self.reference.encode(encoder);
///     }
/// }
///
/// let filter = CuckooFilter::new(1_000, 0.001)?;
/// filter.insert(&Order { tenant: 7, reference: "A-1742".into() })?;
/// assert!(filter.contains(&(7, "A-1742")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    note = "implement `cuculus::Key` for it, by encoding each of its fields",
    note = "for `Uuid` and `Bytes`, turn on the features `uuid` and `bytes` of cuculus",
    note = "`cuculus::Hashed(&value)` takes any `Hash` value, but a saved filter may then not find the key in another build"
)]
pub trait Key {
    /// Feeds this key's fields to `encoder`. Equal keys must feed the same fields.
    fn encode(&self, encoder: &mut KeyEncoder<'_>);
}
