//! Reads a text file with one key a line.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Bounds what a file without line ends can make us hold.
const LONGEST_LINE: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct KeyFile {
    /// In the order of their first lines.
    pub distinct: Vec<Box<[u8]>>,
    /// For each line that is not blank, the index of its key in `distinct`.
    pub lines: Vec<usize>,
}

/// The keys in a file, or a one-line error.
///
/// A line ends at LF, CRLF or CR, and is blank if it has only ASCII white space. A file with a
/// byte-order mark is turned into UTF-8. Any other is taken byte for byte, whatever its encoding.
pub fn read(path: &Path) -> Result<KeyFile, String> {
    let keys = File::open(path).and_then(split_lines);
    keys.map_err(|error| format!("cannot read keys from {path:?}: {error}"))
}

fn split_lines(file: File) -> io::Result<KeyFile> {
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file);
    let mut keys = KeyFile::default();
    let mut indexes = HashMap::<Box<[u8]>, usize>::new();
    let mut line = Vec::new();
    let mut number = 1_u64;
    let mut previous = 0;
    for byte in BufReader::new(text.chain(&b"\n"[..])).bytes() {
        let byte = byte?;
        match byte {
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => {
                if !line.trim_ascii().is_empty() {
                    let index = indexes.entry(line[..].into()).or_insert_with(|| {
                        keys.distinct.push(line[..].into());
                        keys.distinct.len() - 1
                    });
                    keys.lines.push(*index);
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
    if keys.lines.is_empty() {
        return Err(io::Error::other(
            "the file is empty, or has only blank lines",
        ));
    }
    Ok(keys)
}
