//! Finds the records in a stream of bytes: one a line, indented, in an array, after a time stamp,
//! or among lines that are not JSON at all.

use std::{ops::Range, sync::Arc};

use super::{
    Backing, Record, Store,
    encoding::{self, Transcoder},
    record::Origin,
    scan::{self, End, MOST_DEPTH, Scan},
};

const MOST_BYTES: usize = 64 << 20;
const BOM: &[u8] = "\u{feff}".as_bytes();
/// How much of a file's start is searched for signs that it is not text.
const SNIFFED: usize = 512;

pub enum Frame<'a> {
    Record(Record<'a>),
    /// What was left out at this line, and why.
    Skipped(u64, String),
    /// A line that is not JSON, with its number.
    Text(u64, &'a [u8]),
    /// The input is not text. The words say what it is.
    Binary(&'static str),
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Between,
    /// Looking for the end of a line, of which so many bytes hold none.
    Line(usize),
    Value(Scan),
    /// In a record that is too large, and so not kept. `None` is for one that ends with its line.
    Oversize(Option<Scan>),
}

#[derive(Default)]
pub struct Framer {
    transcoder: Transcoder,
    backing: Backing,
    buffer: Arc<Vec<u8>>,
    /// Where the unread part of the buffer begins.
    at: usize,
    /// The position of the buffer's first byte in the whole input.
    offset: u64,
    lines_before: u64,
    state: State,
    in_array: bool,
    /// Whether a record has been found, which proves that the input is text.
    is_text: bool,
}

type Sink<'s> = dyn FnMut(Frame) + 's;

impl Framer {
    pub fn new(backing: Backing) -> Self {
        Self { backing, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8], sink: &mut Sink) {
        self.refill(bytes, false);
        while self.step(false, sink).is_some() {}
        if self.at == self.buffer.len() && self.buffer.capacity() > 16 * super::CHUNK {
            self.refill(&[], false);
        }
    }

    pub fn finish(&mut self, sink: &mut Sink) {
        self.refill(&[], true);
        while self.step(true, sink).is_some() {}
    }

    fn refill(&mut self, bytes: &[u8], is_last: bool) {
        let bytes = self.transcoder.push(bytes, is_last);
        if self.transcoder.changes_offsets()
            && matches!(self.backing, Backing::File(_) | Backing::Path(_))
        {
            self.backing = Store::spool().map_or(Backing::Memory, Backing::Spool);
        }
        if let Backing::Spool(store) = &self.backing
            && store.append(&bytes).is_err()
        {
            self.backing = Backing::Memory;
        }
        let read = std::mem::take(&mut self.at);
        self.offset += read as u64;
        match Arc::get_mut(&mut self.buffer) {
            // A buffer that one huge record has blown up is not worth keeping.
            Some(buffer) if read < 16 * super::CHUNK => {
                buffer.drain(..read);
                buffer.extend_from_slice(&bytes);
            }
            _ => self.buffer = Arc::new([&self.buffer[read..], &bytes].concat()),
        }
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// Moves past bytes that may hold newlines.
    fn consume(&mut self, bytes: usize) {
        self.lines_before += memchr::memchr_iter(b'\n', &self.rest()[..bytes]).count() as u64;
        self.at += bytes;
    }

    fn skipped(&self, why: &str, sink: &mut Sink) {
        sink(Frame::Skipped(self.lines_before + 1, why.to_owned()));
    }

    /// `None` when more input is needed.
    fn step(&mut self, is_last: bool, sink: &mut Sink) -> Option<()> {
        match self.state {
            State::Between => self.between(is_last, sink),
            State::Line(searched) => self.line(searched, is_last, sink),
            State::Value(scan) => self.value(scan, is_last, sink),
            State::Oversize(scan) => self.oversize(scan),
        }
    }

    fn between(&mut self, is_last: bool, sink: &mut Sink) -> Option<()> {
        let rest = self.rest();
        let first = *rest.first()?;
        if !self.is_text && first != b'{' && self.offset + (self.at as u64) < SNIFFED as u64 {
            let start = &rest[..rest.len().min(SNIFFED)];
            let line = start.split(|byte| *byte == b'\n').next().unwrap_or(start);
            if let Some(kind) = encoding::binary_kind(line) {
                sink(Frame::Binary(kind));
                self.is_text = true;
            }
        }
        let rest = self.rest();
        match first {
            b'\n' => self.consume(1),
            // A crash can leave zeros, and JSON text sequences begin each record with 0x1e.
            b' ' | b'\t' | b'\r' | 0 | 0x1a | 0x1e | b',' => self.at += 1,
            b']' if self.in_array => (self.at, self.in_array) = (self.at + 1, false),
            0xef if rest.starts_with(BOM) => self.at += BOM.len(),
            0xef if rest.len() < BOM.len() && !is_last => return None,
            b'{' if self.in_array => self.state = State::Value(Scan::default()),
            // An array of records, or a line such as `[INFO] ready`.
            b'[' => match rest[1..].iter().take(SNIFFED).find(|byte| !byte.is_ascii_whitespace()) {
                Some(b'{' | b']') => (self.at, self.in_array) = (self.at + 1, true),
                None if !is_last && rest.len() <= SNIFFED => return None,
                _ => self.state = State::Line(0),
            },
            _ => self.state = State::Line(0),
        }
        Some(())
    }

    fn line(&mut self, searched: usize, is_last: bool, sink: &mut Sink) -> Option<()> {
        let rest = self.rest();
        let newline = memchr::memchr(b'\n', &rest[searched..]).map(|at| searched + at);
        let length = newline.unwrap_or(rest.len());
        if length > MOST_BYTES + 1 {
            self.skip_oversize(None, sink);
            return Some(());
        }
        if newline.is_none() && !is_last {
            self.state = State::Line(length);
            return None;
        }
        let line = rest[..length].trim_ascii_end();
        let mut next = State::Between;
        match record_start(line) {
            Some(start) if line.ends_with(b"}") => {
                let too_deep = scan::is_too_deep(&line[start..]);
                self.record(start..line.len(), too_deep, sink);
                self.at += length;
            }
            Some(start) => {
                self.at += start;
                next = State::Value(Scan::default());
            }
            None => {
                sink(Frame::Text(self.lines_before + 1, line));
                self.at += length;
            }
        }
        self.state = next;
        Some(())
    }

    fn value(&mut self, mut scan: Scan, is_last: bool, sink: &mut Sink) -> Option<()> {
        let end = scan.advance(self.rest());
        let length = match end {
            _ if scan.at >= MOST_BYTES => {
                self.skip_oversize(Some(Scan::default()), sink);
                return Some(());
            }
            Some(End::Whole(length)) => {
                self.record(0..length, scan.too_deep, sink);
                length
            }
            Some(End::Broken(length)) => {
                self.skipped("the record is cut short", sink);
                length
            }
            None if is_last => {
                self.skipped("the input ends in the middle of a record", sink);
                self.rest().len()
            }
            None => {
                self.state = State::Value(scan);
                return None;
            }
        };
        self.consume(length);
        self.state = State::Between;
        Some(())
    }

    fn skip_oversize(&mut self, scan: Option<Scan>, sink: &mut Sink) {
        self.skipped(&format!("the record is larger than {} MiB", MOST_BYTES >> 20), sink);
        self.state = State::Oversize(scan);
    }

    fn oversize(&mut self, mut scan: Option<Scan>) -> Option<()> {
        let end = match &mut scan {
            Some(scan) => scan.advance(self.rest()).map(|(End::Whole(at) | End::Broken(at))| at),
            None => memchr::memchr(b'\n', self.rest()),
        };
        let seen = scan.as_mut().map_or(self.rest().len(), |scan| std::mem::take(&mut scan.at));
        self.consume(end.unwrap_or(seen));
        self.state = if end.is_some() { State::Between } else { State::Oversize(scan) };
        end.map(drop)
    }

    /// Hands over the record at `bytes`, counted from the unread part's start.
    fn record(&mut self, bytes: Range<usize>, too_deep: bool, sink: &mut Sink) {
        self.is_text = true;
        if too_deep {
            return self
                .skipped(&format!("the record nests deeper than {MOST_DEPTH} levels"), sink);
        }
        let (start, line) = (self.at + bytes.start, self.lines_before + 1);
        let bytes = &self.rest()[bytes];
        let Ok(text) = simdutf8::basic::from_utf8(bytes) else {
            return sink(Frame::Record(Record::detached(&encoding::repair(bytes), line)));
        };
        let origin = match &self.backing {
            Backing::Memory => Origin::Buffer(&self.buffer, start),
            Backing::Path(path) => Origin::Path(path, self.offset + start as u64),
            Backing::File(store) | Backing::Spool(store) => {
                Origin::Store(store, self.offset + start as u64)
            }
        };
        sink(Frame::Record(Record { text, line, origin: Some(origin) }));
    }
}

/// Where the record begins, on a line that may start with a time stamp or a job's name.
fn record_start(line: &[u8]) -> Option<usize> {
    let start = memchr::memchr(b'{', &line[..line.len().min(SNIFFED)])?;
    match (start, line[start + 1..].trim_ascii_start().first()) {
        (0, None | Some(b'"' | b'}')) => Some(0),
        (_, Some(b'"')) if line.ends_with(b"}") => Some(start),
        _ => None,
    }
}
