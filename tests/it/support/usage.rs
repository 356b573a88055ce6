//! This process's memory, as Linux reports it.

use std::fs;

/// The address space in use.
pub fn mapped_bytes() -> usize {
    status_bytes("VmSize:")
}

pub fn resident_bytes() -> usize {
    status_bytes("VmRSS:")
}

pub fn peak_resident_bytes() -> usize {
    status_bytes("VmHWM:")
}

fn status_bytes(field: &str) -> usize {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status.split_whitespace().skip_while(|word| *word != field);
    words.nth(1).unwrap().parse::<usize>().unwrap() * 1_024
}
