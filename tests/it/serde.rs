//! The `serde` feature wraps the bytes of `write_to`.

use cuculus::{CuckooFilter, LoadError};
use serde::de::value::{BytesDeserializer, Error};
use serde::{Deserialize, Serialize};

use crate::support::*;

fn from_bytes(bytes: &[u8]) -> Result<CuckooFilter, Error> {
    CuckooFilter::deserialize(BytesDeserializer::new(bytes))
}

#[test]
fn a_filter_can_be_a_field_of_a_serialized_struct() {
    #[derive(Serialize, Deserialize)]
    struct Tenant {
        seen: CuckooFilter,
        name: String,
    }

    for seen in layouts::families(100).map(build) {
        insert_all(&seen, 0..100);
        let name = "shop".to_owned();
        let json = serde_json::to_string(&Tenant { seen, name }).unwrap();
        let tenant: Tenant = serde_json::from_str(&json).unwrap();
        assert_eq!(tenant.name, "shop");
        assert_drains(&tenant.seen, 0..100);
    }
}

#[test]
fn serde_uses_the_same_bytes_as_write_to() {
    let filter = growable(10, 0.001);
    insert_all(&filter, 0..100);
    let bytes = to_bytes(&filter);
    assert_eq!(serde_json::json!(filter), serde_json::json!(bytes));
    assert_drains(&from_bytes(&bytes).unwrap(), 0..100);
}

#[test]
fn deserializing_reports_damage_as_load_does() {
    let bytes = to_bytes(&fixed(100, 0.001));
    let cut = from_bytes(&bytes[..bytes.len() - 1]).unwrap_err();
    assert_mentions(cut, &[&LoadError::Truncated.to_string()]);
    let padded = from_bytes(&[bytes, vec![0]].concat()).unwrap_err();
    assert_mentions(padded, &[&LoadError::TrailingBytes.to_string()]);
}
