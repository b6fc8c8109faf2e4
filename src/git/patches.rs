//! Cuts Git's patch into files, and reads their headers. The core parses the hunks.

use std::io::{self, BufRead};

use toolfold_core::internal::{ChangeKind, FilePatch, LineCounts};

use super::{BINARY, MOST_BYTES, MOST_FILE_BYTES, TOO_LARGE};

const SUBMODULE_MODE: &str = "160000";
const LINK_MODE: &str = "120000";

pub fn read(mut patch: impl BufRead) -> io::Result<Vec<FilePatch>> {
    let (mut files, mut line, mut kept) = (Vec::<FilePatch>::new(), Vec::new(), 0);
    while patch.read_until(b'\n', &mut line)? > 0 {
        let text = String::from_utf8_lossy(&line);
        match (text.strip_prefix("diff --git "), files.last_mut()) {
            (Some(names), last) => {
                kept += last.map_or(0, |last| last.hunks.len());
                files.push(FilePatch::new(
                    unmoved_path(names.trim_end_matches('\n')),
                    ChangeKind::Changed,
                ));
            }
            (None, Some(file)) if file.counts.is_some() || text.starts_with("@@") => {
                add_line(file, &text, MOST_FILE_BYTES.min(MOST_BYTES.saturating_sub(kept)))
            }
            (None, Some(file)) => add_header(file, text.trim_end_matches('\n')),
            (None, None) => {}
        }
        line.clear();
    }
    Ok(files)
}

fn add_line(file: &mut FilePatch, line: &str, most_bytes: usize) {
    let is_given_up = file.counts.is_some() && file.hunks.is_empty();
    let counts = file.counts.get_or_insert(LineCounts::default());
    counts.added += usize::from(line.starts_with('+'));
    counts.removed += usize::from(line.starts_with('-'));
    if is_given_up {
        return;
    }
    if file.hunks.len() + line.len() <= most_bytes {
        file.hunks.push_str(line);
    } else {
        file.hunks = String::new();
        file.notes.push(TOO_LARGE.to_owned());
    }
}

fn add_header(file: &mut FilePatch, line: &str) {
    if let Some(from) = line.strip_prefix("rename from ") {
        file.kind = ChangeKind::Moved(unquoted(from));
    } else if let Some(to) = line.strip_prefix("rename to ") {
        file.path = unquoted(to);
    } else if let Some(mode) = line.strip_prefix("new mode ") {
        file.notes.push(
            if mode.ends_with("755") { "now executable" } else { "no longer executable" }.into(),
        );
    } else if line.starts_with("Binary files ") {
        file.notes.push(BINARY.to_owned());
    } else if line.starts_with("new file mode ") {
        file.kind = ChangeKind::Created;
    } else if line.starts_with("deleted file mode ") {
        file.kind = ChangeKind::Deleted;
    }
    match line.split(' ').collect::<Vec<_>>()[..] {
        ["index", _, SUBMODULE_MODE] | [_, "file", "mode", SUBMODULE_MODE] => {
            file.notes.push("submodule".into())
        }
        ["index", _, LINK_MODE] | [_, "file", "mode", LINK_MODE] => {
            file.notes.push("symbolic link".into())
        }
        _ => {}
    }
}

/// The path in `a/PATH b/PATH`. If the file moved, later lines of the header name it.
fn unmoved_path(names: &str) -> String {
    let second = unquoted(names.get(names.len() / 2 + 1..).unwrap_or_default());
    second.strip_prefix("b/").unwrap_or(&second).to_owned()
}

/// Git quotes an unusual path in the manner of C.
fn unquoted(name: &str) -> String {
    let Some(inside) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut bytes, mut path) = (inside.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        path.push(match if byte == b'\\' { bytes.next() } else { None } {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first - b'0', |sum, digit| sum * 8 + digit % 8)
            }
            Some(letter) => (7..)
                .zip(*b"abtnvfr")
                .find(|(_, own)| *own == letter)
                .map_or(letter, |(code, _)| code),
        });
    }
    String::from_utf8_lossy(&path).into_owned()
}
