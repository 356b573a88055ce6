//! Reads a text file with one key a line.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Bounds what a file without line ends can make us hold.
const LONGEST_LINE: usize = 1 << 20;

/// The distinct keys in a file, in the order of their first lines, or a one-line error.
///
/// A line ends at LF, CRLF or CR, and is blank if it has only ASCII white space. A file with a
/// byte-order mark is turned into UTF-8. Any other is taken byte for byte, whatever its encoding.
pub fn read(path: &Path) -> Result<Vec<Box<[u8]>>, String> {
    let keys = File::open(path).and_then(distinct_lines);
    keys.map_err(|error| format!("cannot read keys from {path:?}: {error}"))
}

fn distinct_lines(file: File) -> io::Result<Vec<Box<[u8]>>> {
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    let mut keys = Vec::new();
    let mut seen = HashSet::<Box<[u8]>>::new();
    let mut line = Vec::new();
    let mut number = 1_u64;
    let mut previous = 0;
    for byte in BufReader::new(text.chain(&b"\n"[..])).bytes() {
        let byte = byte?;
        match byte {
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => {
                if !line.trim_ascii().is_empty() && seen.insert(line[..].into()) {
                    keys.push(line[..].into());
                }
                line.clear();
                number += 1;
            }
            0 => {
                return Err(io::Error::other(format!(
                    "line {number} has a NUL byte; if the file is text, save it as UTF-8"
                )));
            }
            _ if line.len() == LONGEST_LINE => {
                return Err(io::Error::other(format!(
                    "line {number} is longer than {LONGEST_LINE} bytes; put one key on each line"
                )));
            }
            _ => line.push(byte),
        }
        previous = byte;
    }
    if keys.is_empty() {
        return Err(io::Error::other(
            "the file is empty, or has only blank lines",
        ));
    }
    Ok(keys)
}
