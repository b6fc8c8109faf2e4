//! Picks a few short records out of a log, at the speed of reading it.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use memchr::{memchr, memmem::Finder, memrchr};

use super::logs::{Bytes, head, unpacked};
use crate::{
    input::read_some,
    json::{Json, Members},
};

/// A longer line is not seen whole.
const WINDOW: usize = 128 * 1024;

const TAIL: u64 = 32 * 1024;

/// How much of a log is read.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Whole(&'a Path),
    /// Agents write a title near the start, and most repeat it at the end.
    Ends(&'a Path),
}

impl Reach<'_> {
    fn open(self) -> io::Result<Bytes> {
        match self {
            Self::Whole(log) => unpacked(log),
            Self::Ends(log) => {
                let mut file = File::open(log)?;
                file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
                Ok(Box::new(io::Cursor::new(head(log)? + "\n").chain(file)))
            }
        }
    }
}

/// Gives `visit` the lines that hold one of `marks`, in order. What cannot be read is left out.
pub fn lines(log: Reach, marks: &[&str], mut visit: impl FnMut(&str)) {
    let Ok(mut bytes) = log.open() else { return };
    let finders: Vec<Finder> = marks.iter().map(Finder::new).collect();
    let (mut buffer, mut kept) = (vec![0; WINDOW], 0);
    loop {
        let length = fill(&mut bytes, &mut buffer, kept);
        let is_last = length < WINDOW;
        let last_newline = if is_last { None } else { memrchr(b'\n', &buffer) };
        let whole = &buffer[..last_newline.map_or(length, |at| at + 1)];
        let mut found: Vec<usize> = finders.iter().flat_map(|mark| mark.find_iter(whole)).collect();
        found.sort_unstable();
        let mut end = 0;
        for at in found {
            if at >= end {
                let start = memrchr(b'\n', &whole[..at]).map_or(0, |newline| newline + 1);
                end = memchr(b'\n', &whole[at..]).map_or(whole.len(), |rest| at + rest);
                visit(&String::from_utf8_lossy(&whole[start..end]));
            }
        }
        if is_last {
            return;
        }
        kept = length - whole.len();
        buffer.copy_within(length - kept.., 0);
    }
}

/// The last text that `pick` takes from a record with `mark` in it, and that is not blank.
pub fn last_text(
    log: Reach,
    mark: &str,
    pick: impl for<'a> Fn(&Members<'a>) -> Option<Json<'a>>,
) -> Option<String> {
    let mut last = None;
    lines(log, &[mark], |line| {
        last = pick(&Json::new(line).parse()).and_then(said).or(last.take());
    });
    last
}

/// A string that is not blank.
pub fn said(value: Json) -> Option<String> {
    value.string().filter(|text| !text.trim().is_empty()).map(String::from)
}

/// How much of `buffer` is filled afterwards. It is all of it, unless the bytes have ended.
fn fill(bytes: &mut impl Read, buffer: &mut [u8], mut length: usize) -> usize {
    while length < buffer.len()
        && let Ok(more @ 1..) = read_some(bytes, &mut buffer[length..])
    {
        length += more;
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_is_found_wherever_the_window_ends() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for padding in (WINDOW - 20..WINDOW + 3).chain([0, 3 * WINDOW]) {
            let text = format!("{}\n{{\"name\":\"one\"}}\n{{\"name\":\" \"}}", "x".repeat(padding));
            std::fs::write(&file, text).unwrap();
            let name =
                last_text(Reach::Whole(file.path()), "\"name\"", |record| Some(record.get("name")));
            assert_eq!(name.as_deref(), Some("one"), "{padding}");
        }
    }
}
