//! Finds the records in a stream of bytes: one a line, indented, in an array, after a time stamp,
//! in one large document, or among lines that are not JSON at all.

use std::{ops::Range, sync::Arc};

use super::{
    Backing, Compression, Record, Store,
    document::{self, MOST_WHOLE},
    encoding::TextStream,
    record::RecordPlace,
    scan::{BracketScan, ValueEnd},
};

const MOST_BYTES: usize = 64 << 20;
/// Files that were joined can each bring their own.
const BOM: &[u8] = "\u{feff}".as_bytes();
/// How much of the start of a file or a line is looked at to tell what it is.
const START_BYTES: usize = 512;
/// Fewer zero bytes in a row can be separators.
const LOST_ZEROS: usize = 16;

/// What a file is that holds no text.
#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Compressed(Compression),
    Database,
    Other,
}

pub enum Frame<'a> {
    Record(Record<'a>),
    /// What was left out at this line, and why.
    Skipped(u64, String),
    /// The text of what was last left out, a piece at a time.
    SkippedText {
        piece: &'a [u8],
        is_last: bool,
    },
    /// A line that is not JSON, with its number.
    Text(u64, &'a [u8]),
    Binary(Binary),
    /// Bytes that a crash has zeroed, or the bytes of a record that were not valid text.
    Damage,
}

#[derive(Clone, Copy, Default)]
enum FramerState {
    #[default]
    Between,
    /// Looking for the end of a line, of which so many bytes hold none.
    Line(usize),
    Value(BracketScan),
    /// In a record that is too large. `None` is for one that ends with its line.
    Oversize(Option<BracketScan>),
    /// In what follows a document's messages.
    Trailer(BracketScan),
}

/// What the records stand in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Enclosure {
    #[default]
    None,
    Array,
    Document,
}

#[derive(Default)]
pub struct Framer {
    text: TextStream,
    backing: Backing,
    buffer: Arc<String>,
    /// Where the unread part of the buffer begins.
    at: usize,
    /// The position of the buffer's first byte in the backing.
    offset: u64,
    lines_before: u64,
    state: FramerState,
    container: Enclosure,
    /// Whether a record has been found, which proves that the input is text.
    is_text: bool,
    /// Whether the input has ended in the middle of a record.
    was_cut: bool,
    /// How many zero bytes in a row have just been passed.
    zeros: usize,
}

type FrameSink<'s> = dyn FnMut(Frame) + 's;

impl Framer {
    pub fn new(backing: Backing) -> Self {
        Self { backing, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8], sink: &mut FrameSink) {
        self.refill(bytes);
        if !self.is_text
            && let Some(method) = Compression::of(&self.text.start)
        {
            sink(Frame::Binary(Binary::Compressed(method)));
            self.is_text = true;
        }
        while self.step(false, sink).is_some() {}
        if self.at == self.buffer.len() && self.buffer.capacity() > 16 * super::CHUNK {
            self.refill(&[]);
        }
    }

    pub fn finish(&mut self, sink: &mut FrameSink) {
        while self.step(true, sink).is_some() {}
        if std::mem::take(&mut self.container) == Enclosure::Document && !self.was_cut {
            self.skipped("the input ends in the middle of a document", sink);
            self.was_cut = true;
        }
    }

    pub fn was_cut(&self) -> bool {
        self.was_cut
    }

    /// The warning for input that was not valid text.
    pub fn encoding_fault(&self) -> Option<String> {
        self.text.fault()
    }

    fn refill(&mut self, bytes: &[u8]) {
        let read = std::mem::take(&mut self.at);
        self.offset += read as u64;
        match Arc::get_mut(&mut self.buffer) {
            // A buffer that one huge record has blown up is not worth keeping.
            Some(buffer) if read < 16 * super::CHUNK => drop(buffer.drain(..read)),
            _ => {
                let mut fresh = String::with_capacity(self.buffer.len() - read + bytes.len());
                fresh.push_str(&self.buffer[read..]);
                self.buffer = Arc::new(fresh);
            }
        }
        let mut spooled = self.buffer.len();
        self.text.push_to(bytes, Arc::make_mut(&mut self.buffer));
        // From here on, the file does not hold the text where the records say that it is.
        if !self.text.is_verbatim() && matches!(self.backing, Backing::File(_) | Backing::Path(_)) {
            self.backing = Store::spool().map_or(Backing::Memory, Backing::Spool);
            (self.offset, spooled) = (0, 0);
        }
        if let Backing::Spool(store) = &self.backing
            && store.append(&self.buffer.as_bytes()[spooled..]).is_err()
        {
            self.backing = Backing::Memory;
        }
    }

    fn rest(&self) -> &[u8] {
        &self.buffer.as_bytes()[self.at..]
    }

    /// Moves past bytes that may hold newlines.
    fn consume(&mut self, bytes: usize) {
        self.lines_before += memchr::memchr_iter(b'\n', &self.rest()[..bytes]).count() as u64;
        self.at += bytes;
    }

    fn skipped(&self, why: &str, sink: &mut FrameSink) {
        sink(Frame::Skipped(self.lines_before + 1, why.to_owned()));
    }

    /// `None` when more input is needed.
    fn step(&mut self, is_last: bool, sink: &mut FrameSink) -> Option<()> {
        match self.state {
            FramerState::Between => self.between(is_last, sink),
            FramerState::Line(searched) => self.line(searched, is_last, sink),
            FramerState::Value(scan) => self.value(scan, is_last, sink),
            FramerState::Oversize(scan) => self.pass_oversize(scan, sink),
            FramerState::Trailer(scan) => self.pass_trailer(scan),
        }
    }

    fn between(&mut self, is_last: bool, sink: &mut FrameSink) -> Option<()> {
        let rest = self.rest();
        let first = *rest.first()?;
        let is_record = first == b'{' && rest.get(1) != Some(&0);
        if !self.is_text && !is_record && self.offset + (self.at as u64) < START_BYTES as u64 {
            let start = &rest[..rest.len().min(START_BYTES)];
            let line = start.split(|byte| *byte == b'\n').next().unwrap_or(start);
            if let Some(kind) = binary_kind(line) {
                sink(Frame::Binary(kind));
                self.is_text = true;
            }
        }
        self.zeros = if first == 0 { self.zeros + 1 } else { 0 };
        if self.zeros == LOST_ZEROS {
            sink(Frame::Damage);
        }
        let rest = self.rest();
        match first {
            b'\n' => self.consume(1),
            // A crash can leave zeros, and JSON text sequences begin each record with 0x1e.
            b' ' | b'\t' | b'\r' | 0 | 0x1a | 0x1e | b',' => self.at += 1,
            b']' if self.container != Enclosure::None => {
                self.at += 1;
                if std::mem::take(&mut self.container) == Enclosure::Document {
                    self.state = FramerState::Trailer(BracketScan::inside_object());
                }
            }
            0xef if rest.starts_with(BOM) => self.at += BOM.len(),
            b'{' if self.container != Enclosure::None => {
                self.state = FramerState::Value(BracketScan::default())
            }
            // An array of records, or a line such as `[INFO] ready`.
            b'[' => {
                match rest[1..].iter().take(START_BYTES).find(|byte| !byte.is_ascii_whitespace()) {
                    Some(b'{' | b']') => {
                        (self.at, self.container) = (self.at + 1, Enclosure::Array)
                    }
                    None if !is_last && rest.len() <= START_BYTES => return None,
                    _ => self.state = FramerState::Line(0),
                }
            }
            _ => self.state = FramerState::Line(0),
        }
        Some(())
    }

    fn line(&mut self, searched: usize, is_last: bool, sink: &mut FrameSink) -> Option<()> {
        let rest = self.rest();
        let newline = memchr::memchr(b'\n', &rest[searched..]).map(|at| searched + at);
        let length = newline.unwrap_or(rest.len());
        if searched <= MOST_WHOLE && length > MOST_WHOLE && self.open_document(sink) {
            return Some(());
        }
        let rest = self.rest();
        if length > MOST_BYTES + 1 {
            self.skip_oversize(None, sink);
            return Some(());
        }
        if newline.is_none() && !is_last {
            self.state = FramerState::Line(length);
            return None;
        }
        let line = rest[..length].trim_ascii_end();
        let after = rest[length..]
            .iter()
            .take(START_BYTES)
            .copied()
            .find(|byte| !byte.is_ascii_whitespace());
        let mut next = FramerState::Between;
        match record_start(line) {
            Some(start) if line.ends_with(b"}") => {
                self.record(start..line.len(), sink);
                self.at += length;
            }
            Some(start) => {
                self.at += start;
                next = FramerState::Value(BracketScan::default());
            }
            // A message without a newline can stand before the first brace of indented JSON.
            None if line.ends_with(b"{") && !matches!(after, Some(byte) if byte != b'"') => {
                if after.is_none() && !is_last && rest.len() - length <= START_BYTES {
                    self.state = FramerState::Line(length);
                    return None;
                }
                sink(Frame::Text(self.lines_before + 1, &line[..line.len() - 1]));
                self.at += line.len() - 1;
                next = FramerState::Value(BracketScan::default());
            }
            None => {
                sink(Frame::Text(self.lines_before + 1, line));
                self.at += length;
            }
        }
        self.state = next;
        Some(())
    }

    fn value(&mut self, mut scan: BracketScan, is_last: bool, sink: &mut FrameSink) -> Option<()> {
        let was_small = scan.at <= MOST_WHOLE;
        let end = scan.advance(self.rest());
        let is_cut = matches!(end, Some(ValueEnd::Broken(_))) || (end.is_none() && is_last);
        if was_small && (scan.at > MOST_WHOLE || is_cut) && self.open_document(sink) {
            return Some(());
        }
        let length = match end {
            _ if scan.at >= MOST_BYTES => {
                self.skip_oversize(Some(BracketScan::default()), sink);
                return Some(());
            }
            Some(ValueEnd::Whole(length)) => {
                self.record(0..length, sink);
                length
            }
            Some(ValueEnd::Broken(length)) => {
                self.skipped("the record is cut short", sink);
                sink(Frame::SkippedText { piece: &self.rest()[..length], is_last: true });
                length
            }
            None if is_last => {
                self.skipped("the input ends in the middle of a record", sink);
                self.was_cut = true;
                self.rest().len()
            }
            None => {
                self.state = FramerState::Value(scan);
                return None;
            }
        };
        self.consume(length);
        self.state = FramerState::Between;
        Some(())
    }

    /// If a document begins here, hands over its head as a record, and moves to its first message.
    fn open_document(&mut self, sink: &mut FrameSink) -> bool {
        let rest = &self.buffer[self.at..];
        if self.container != Enclosure::None {
            return false;
        }
        let Some(start) = document::messages_start(rest) else { return false };
        let head = format!("{}]}}", &rest[..start]);
        sink(Frame::Record(Record::detached(&head, self.lines_before + 1)));
        self.consume(start);
        (self.container, self.state, self.is_text) =
            (Enclosure::Document, FramerState::Between, true);
        true
    }

    fn skip_oversize(&mut self, scan: Option<BracketScan>, sink: &mut FrameSink) {
        self.skipped(&format!("the record is larger than {} MiB", MOST_BYTES >> 20), sink);
        self.state = FramerState::Oversize(scan);
    }

    fn pass_oversize(&mut self, mut scan: Option<BracketScan>, sink: &mut FrameSink) -> Option<()> {
        let (length, is_last) = self.passable(scan.as_mut());
        sink(Frame::SkippedText { piece: &self.rest()[..length], is_last });
        self.consume(length);
        self.state = if is_last { FramerState::Between } else { FramerState::Oversize(scan) };
        is_last.then_some(())
    }

    fn pass_trailer(&mut self, mut scan: BracketScan) -> Option<()> {
        let (length, is_last) = self.passable(Some(&mut scan));
        self.consume(length);
        self.state = if is_last { FramerState::Between } else { FramerState::Trailer(scan) };
        is_last.then_some(())
    }

    /// How many unread bytes belong to the value that is scanned, or else to the line, and whether
    /// they are its last.
    fn passable(&self, scan: Option<&mut BracketScan>) -> (usize, bool) {
        let rest = self.rest();
        let Some(scan) = scan else {
            return memchr::memchr(b'\n', rest).map_or((rest.len(), false), |end| (end, true));
        };
        match scan.advance(rest) {
            Some(ValueEnd::Whole(end) | ValueEnd::Broken(end)) => (end, true),
            None => (std::mem::take(&mut scan.at), false),
        }
    }

    /// Hands over the record at `bytes`, counted from the unread part's start.
    fn record(&mut self, bytes: Range<usize>, sink: &mut FrameSink) {
        self.is_text = true;
        let (start, line) = (self.at + bytes.start, self.lines_before + 1);
        let text = &self.buffer[start..self.at + bytes.end];
        let origin = match &self.backing {
            Backing::Memory => RecordPlace::Buffer(&self.buffer, start),
            Backing::Path(path) => RecordPlace::Path(path, self.offset + start as u64),
            Backing::File(store) | Backing::Spool(store) => {
                RecordPlace::Store(store, self.offset + start as u64)
            }
        };
        sink(Frame::Record(Record { text, line, origin: Some(origin) }));
        if self.text.fault().is_some() && text.contains(char::REPLACEMENT_CHARACTER) {
            sink(Frame::Damage);
        }
    }
}

/// Where the record begins, on a line that may start with a time stamp or a job's name.
fn record_start(line: &[u8]) -> Option<usize> {
    let first_inside = |start: usize| line[start + 1..].trim_ascii_start().first().copied();
    if line.starts_with(b"{") && matches!(first_inside(0), None | Some(b'"' | b'}')) {
        return Some(0);
    }
    let braces = memchr::memchr_iter(b'{', &line[..line.len().min(START_BYTES)]);
    let mut searched = 0;
    for start in braces.filter(|start| line.ends_with(b"}") && first_inside(*start) == Some(b'"')) {
        if start < searched {
            continue;
        }
        // An object that words follow is part of the prefix.
        match BracketScan::default().advance(&line[start..]) {
            Some(ValueEnd::Whole(length))
                if !matches!(line.get(start + length), None | Some(b'{')) =>
            {
                searched = start + length
            }
            _ => return Some(start),
        }
    }
    None
}

/// What a file that begins like this is, if it is not text.
fn binary_kind(start: &[u8]) -> Option<Binary> {
    if start.starts_with(b"SQLite format 3") {
        Some(Binary::Database)
    } else {
        start.contains(&0).then_some(Binary::Other)
    }
}
