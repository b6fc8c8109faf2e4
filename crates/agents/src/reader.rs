//! Bytes in, events and warnings out.

use std::{fs::File, path::Path};

use toolfold_core::Event;

use crate::{
    decode::subagents::SubagentLogs,
    detect::Detector,
    error::{Error, Unreadable},
    input::{
        Backing, Binary, CHUNK, Frame, Framer, Record, Unpacked, glued_records, is_too_deep,
        read_some, repairing,
    },
    json::MOST_DEPTH,
};

/// Further skipped lines are only counted.
const MOST_WARNINGS: u64 = 10;

pub struct Reader {
    framer: Framer,
    records: RecordDecoding,
}

/// All that comes after framing.
#[derive(Default)]
struct RecordDecoding {
    detector: Detector,
    warnings: Vec<String>,
    skipped: u64,
    /// The records that were lost, and have no event yet because the format is not known.
    lost: usize,
    has_json: bool,
    has_content: bool,
    binary: Option<Binary>,
}

impl Reader {
    pub fn new(backing: Backing) -> Self {
        let mut reader = Self::isolated(backing);
        reader.records.detector.setting.is_local = true;
        reader
    }

    /// A reader that does not look at the agents' settings on this machine.
    pub(crate) fn isolated(backing: Backing) -> Self {
        Self { framer: Framer::new(backing), records: RecordDecoding::default() }
    }

    /// Says which file is read, so that the logs of its subagents can be found.
    pub fn at(self, log: &Path) -> Self {
        self.among(SubagentLogs::beside(log, read_subagent))
    }

    fn among(mut self, logs: SubagentLogs) -> Self {
        self = self.called(logs.log());
        self.records.detector.logs = Some(logs);
        self
    }

    /// Names the file in debug messages.
    pub(crate) fn called(mut self, path: &Path) -> Self {
        self.records.detector.path = Some(path.to_owned());
        self
    }

    pub fn push(&mut self, bytes: &[u8], events: &mut Vec<Event>) {
        self.framer.push(bytes, &mut |frame| self.records.take(frame, events));
    }

    /// Fails as soon as it is clear that reading on is useless.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(format) = self.records.detector.unread.filter(|format| format.misleads) {
            return Err(Unreadable::OtherFormat(format.name).into());
        }
        match self.records.binary {
            Some(kind) if !self.records.detector.has_evidence() => {
                Err(Unreadable::Binary(kind).into())
            }
            _ => Ok(()),
        }
    }

    /// Fails like [`check`](Self::check), and also if no format was recognised or nothing
    /// in it can be drawn.
    pub fn finish(&mut self, events: &mut Vec<Event>) -> Result<(), Error> {
        self.framer.finish(&mut |frame| self.records.take(frame, events));
        self.check()?;
        let RecordDecoding { detector, warnings, skipped, lost, has_json, has_content, .. } =
            &mut self.records;
        let before = events.len();
        detector.finish(events);
        if !detector.is_decided() {
            return Err(Error::from(match warnings.first() {
                _ if let Some(format) = detector.unread => Unreadable::OtherFormat(format.name),
                _ if *has_json => Unreadable::NoConversation,
                Some(warning) => Unreadable::NoRecord(warning.clone()),
                None => Unreadable::Empty,
            }));
        }
        events.extend((0..std::mem::take(lost)).map(|_| Event::Skipped));
        if let more @ 1.. = skipped.saturating_sub(MOST_WARNINGS) {
            warnings.push(format!("skipped {more} more lines"));
        }
        warnings.extend(self.framer.encoding_fault());
        warnings.extend(detector.unknown_types());
        if *has_content || events[before..].iter().any(is_content) {
            Ok(())
        } else if let Some(format) = detector.unread {
            Err(Unreadable::OtherFormat(format.name).into())
        } else if detector.unknown_types().is_some() {
            Err(Unreadable::NoConversation.into())
        } else {
            Err(Unreadable::NothingToDraw.into())
        }
    }

    /// Whether the input is sure to say when its present turn has ended.
    pub fn marks_ends(&self) -> bool {
        self.records.detector.marks_ends()
    }

    /// Whether a line was damaged, or a record of an unknown type.
    pub fn has_skipped(&self) -> bool {
        self.records.skipped > 0 || self.records.detector.unknown_types().is_some()
    }

    /// Whether the input has ended in the middle of a record.
    pub fn was_cut(&self) -> bool {
        self.framer.was_cut()
    }

    /// What would be drawn if the input ended here, and a later record could still change.
    pub fn held(&self) -> Vec<Event> {
        self.records.detector.held()
    }

    /// The warnings so far. They wait until the format is known, since otherwise one error says it all.
    pub fn take_warnings(&mut self) -> Vec<String> {
        if self.records.detector.is_decided() {
            std::mem::take(&mut self.records.warnings)
        } else {
            Vec::new()
        }
    }
}

/// Whether the event leads to a row.
fn is_content(event: &Event) -> bool {
    match event {
        Event::Prompt(text)
        | Event::Interjection(text)
        | Event::Text(text)
        | Event::Thought(text) => !text.trim().is_empty(),
        Event::Plan(steps) => !steps.is_empty(),
        Event::Call(_)
        | Event::Label(..)
        | Event::Notice(_)
        | Event::Error(_)
        | Event::NonFatalError(_)
        | Event::Within(..) => true,
        _ => false,
    }
}

fn read_subagent(logs: SubagentLogs) -> Vec<Event> {
    let (mut events, mut buffer) = (Vec::new(), vec![0; CHUNK]);
    let Ok(mut file) = File::open(logs.log()).map(Unpacked::new) else {
        return vec![Event::Skipped];
    };
    let is_packed = logs.log().extension().is_some_and(|ending| ending == "zst");
    let backing = if is_packed { Backing::Memory } else { Backing::Path(logs.log().into()) };
    let mut reader = Reader::new(backing).among(logs);
    while let Ok(length @ 1..) = read_some(&mut file, &mut buffer) {
        reader.push(&buffer[..length], &mut events);
    }
    if reader.finish(&mut events).is_err() {
        events.push(Event::Skipped);
    }
    events
}

impl RecordDecoding {
    fn take(&mut self, frame: Frame, events: &mut Vec<Event>) {
        let before = events.len();
        self.decode(frame, events);
        if self.detector.is_decided() {
            events.extend((0..std::mem::take(&mut self.lost)).map(|_| Event::Skipped));
        }
        self.has_content = self.has_content || events[before..].iter().any(is_content);
    }

    /// Whether a line that is not JSON can be what is left of a record. Banners stand before the
    /// first record, and a stream can be mixed with the sentences of its standard error.
    fn may_be_record(&self, line: &[u8]) -> bool {
        let has_json_marks = memchr::memmem::find(line, b"\":").is_some()
            || line.starts_with(b"{")
            || line.ends_with(b"}");
        let is_remark = self.detector.marks_ends() && line.contains(&b' ');
        has_json_marks || (self.has_json && !is_remark)
    }

    fn decode(&mut self, frame: Frame, events: &mut Vec<Event>) {
        match frame {
            Frame::Binary(kind) => self.binary = Some(kind),
            Frame::SkippedText { .. } => {}
            Frame::Damage => self.lost += 1,
            Frame::Skipped(line, why) => self.lose(line, &why),
            Frame::Text(line, text) => {
                let start = String::from_utf8_lossy(&text[..text.len().min(200)]);
                let start: String = start.chars().take(60).collect();
                self.lost += usize::from(self.may_be_record(text));
                self.skip(line, &format!("not JSON: {start}"));
            }
            Frame::Record(record) => {
                match repairing(record, &mut |record| self.detector.record(record, events)) {
                    Ok(()) => self.has_json = true,
                    Err(error) => {
                        let why = if is_too_deep(record.text) {
                            format!("the record nests deeper than {MOST_DEPTH} levels")
                        } else if error.is_eof() {
                            "the record is cut short".to_owned()
                        } else {
                            format!("not valid JSON at column {}", error.column())
                        };
                        self.lose(record.line + error.line().saturating_sub(1) as u64, &why);
                        self.salvage(record, events);
                    }
                }
            }
        }
    }

    /// Decodes the whole records that follow a cut one in its line.
    fn salvage(&mut self, line: Record, events: &mut Vec<Event>) {
        for text in glued_records(line.text, |text| self.detector.recognises(text)) {
            let record = Record::detached(text, line.line);
            let decoded = repairing(record, &mut |record| self.detector.record(record, events));
            self.has_json |= decoded.is_ok();
        }
    }

    fn lose(&mut self, line: u64, why: &str) {
        self.lost += 1;
        self.skip(line, why);
    }

    fn skip(&mut self, line: u64, why: &str) {
        self.skipped += 1;
        if self.skipped <= MOST_WARNINGS {
            self.warnings.push(format!("line {line} skipped: {why}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use toolfold_core::{Layout, Row, Transcript};

    use super::*;

    const INPUTS: &[&str] = &[
        "awkward/array.json",
        "awkward/bom-crlf.jsonl",
        "awkward/cut-short.jsonl",
        "awkward/time-stamps.log",
        "awkward/utf-16.jsonl",
        "recordings/claude/fix-bug.stream-partial.jsonl",
        "recordings/codex/fix-bug.acp-v2.jsonl",
        "recordings/gemini/fix-bug.log.jsonl",
        "recordings/opencode/fix-bug.log.json",
    ];

    fn draw<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> (Vec<Row>, Vec<String>) {
        let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
        chunks.for_each(|chunk| reader.push(chunk, &mut events));
        reader.finish(&mut events).unwrap();
        let (mut transcript, layout) = (Transcript::new(), Layout::new(80).syntax(false));
        events.into_iter().for_each(|event| transcript.apply(event));
        transcript.finish();
        let blocks = transcript.take_settled();
        (blocks.iter().flat_map(|block| layout.block(block)).collect(), reader.take_warnings())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 90, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn chunking_never_changes_the_output(name in select(INPUTS), size in prop_oneof![1..4usize, 4..5000usize]) {
            let bytes = std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)).unwrap();
            prop_assert_eq!(draw(bytes.chunks(size)), draw([&*bytes].into_iter()));
        }
    }
}
