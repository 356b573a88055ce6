//! The stress benchmark reads the same keys however a file was saved, or says what is wrong.

#[path = "../benches/stress/key_file.rs"]
mod key_file;

use std::path::Path;

use key_file::KeyFile;

fn read(contents: &[u8]) -> Result<KeyFile, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    key_file::read(file.path())
}

#[track_caller]
fn assert_keys(contents: &[u8], expected: &[impl AsRef<[u8]>]) {
    let expected: Vec<Box<[u8]>> = expected.iter().map(|key| key.as_ref().into()).collect();
    assert_eq!(
        read(contents).unwrap().distinct,
        expected,
        "in {}",
        contents.escape_ascii()
    );
}

#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: Result<T, String>, cause: &str) {
    let message = result.unwrap_err();
    assert!(message.contains(cause), "{message}");
    assert_eq!(message.lines().count(), 1, "{message}");
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn blank_lines_are_skipped_and_repeats_are_kept_in_order() {
    let contents = b"\nb\na\n\n \t\nb\r\nc\na\n\nb";
    assert_keys(contents, &["b", "a", "c"]);
    assert_eq!(read(contents).unwrap().lines, [0, 1, 0, 2, 1, 0]);
}

#[test]
fn line_ends_change_nothing() {
    for text in ["a\nb\n", "a\nb", "a\r\nb\r\n", "a\rb\r", "a\r\nb\na\r\r\nb"] {
        assert_keys(text.as_bytes(), &["a", "b"]);
    }
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let text = "\u{feff}café\r\n鳩🐦\r\ncafé\r\n";
    for contents in [
        text.into(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ] {
        assert_keys(&contents, &["café", "鳩🐦"]);
    }
}

#[test]
fn case_and_spaces_are_part_of_a_key() {
    assert_keys(b"a\nA\n a\na \n", &["a", "A", " a", "a "]);
}

#[test]
fn lines_that_are_not_utf8_stay_distinct() {
    assert_keys(b"caf\xe9\ncaf\xe8\ncaf\xe9\n", &[b"caf\xe9", b"caf\xe8"]);
}

#[test]
fn one_byte_is_a_key() {
    assert_keys(b"a", &["a"]);
}

#[test]
fn a_file_without_keys_is_an_error() {
    for contents in [&b""[..], b"\n \r\n", b"\xef\xbb\xbf", b"\xff\xfe\n\0"] {
        assert_error(read(contents), "empty");
    }
}

#[test]
fn binary_data_is_an_error_that_names_the_line() {
    assert_error(read(b"a\r\nb\rc\0\n"), "line 3 has a NUL byte");
    assert_error(read(&utf16("a\nb\n", u16::to_le_bytes)), "save it as UTF-8");
}

#[test]
fn a_line_may_be_a_mebibyte_and_no_longer() {
    let longest = "k".repeat(1 << 20);
    assert_keys(longest.as_bytes(), &[&longest]);
    assert_error(
        read(format!("a\n{longest}k").as_bytes()),
        "line 2 is longer",
    );
}

#[test]
fn an_unreadable_path_is_an_error_that_names_it() {
    assert_error(key_file::read(Path::new("no such\nfile")), r"no such\nfile");
    let folder = tempfile::Builder::new()
        .prefix("a-folder")
        .tempdir()
        .unwrap();
    assert_error(key_file::read(folder.path()), "a-folder");
}
