//! Bytes in, events and warnings out.

use std::path::{Path, PathBuf};

use serde_json::value::RawValue;
use toolfold_core::Event;

use super::{Context, Decoder, context::Unknown, detect, json};
use crate::input::{Backing, Frame, Framer, Record};
use crate::{Error, error::Cause};

/// Further skipped lines are only counted.
const MOST_WARNINGS: u64 = 10;

pub struct Reader {
    framer: Framer,
    state: State,
}

#[derive(Default)]
struct State {
    decoder: Option<Box<dyn Decoder>>,
    log: Option<PathBuf>,
    depth: u8,
    unknown: Unknown,
    warnings: Vec<String>,
    skipped: u64,
    /// How many records came before the format was known.
    foreign: u64,
    binary: Option<&'static str>,
}

impl Reader {
    pub fn new(backing: Backing) -> Self {
        Self { framer: Framer::new(backing), state: State::default() }
    }

    /// Says which file is read, so that the logs of its subagents can be found.
    pub fn at(self, log: &Path) -> Self {
        self.beside(log, 0)
    }

    pub(super) fn beside(mut self, log: &Path, depth: u8) -> Self {
        (self.state.log, self.state.depth) = (Some(log.to_owned()), depth);
        self
    }

    pub fn push(&mut self, bytes: &[u8], events: &mut Vec<Event>) {
        self.framer.push(bytes, &mut |frame| self.state.take(frame, events));
    }

    /// Fails as soon as it is clear that reading on is useless.
    pub fn check(&self) -> Result<(), Error> {
        match self.state.binary {
            Some(kind) if self.state.decoder.is_none() => Err(Cause::Binary(kind).into()),
            _ => Ok(()),
        }
    }

    /// Fails like [`check`](Self::check), and also if no format was recognised.
    pub fn finish(&mut self, events: &mut Vec<Event>) -> Result<(), Error> {
        self.framer.finish(&mut |frame| self.state.take(frame, events));
        self.check()?;
        let state = &mut self.state;
        let Some(mut decoder) = state.decoder.take() else {
            return Err(Error::from(match (state.foreign, state.warnings.first()) {
                (0, None) => Cause::Empty,
                (0, Some(warning)) => Cause::NoRecord(warning.clone()),
                _ => Cause::NoConversation,
            }));
        };
        decoder.finish(&mut state.context(Record::detached("", 0), events));
        state.decoder = Some(decoder);
        if let more @ 1.. = state.skipped.saturating_sub(MOST_WARNINGS) {
            state.warnings.push(format!("skipped {more} more lines"));
        }
        let counts: Vec<_> =
            state.unknown.iter().map(|(kind, count)| format!("{kind} ({count})")).collect();
        if !counts.is_empty() {
            state.warnings.push(format!("skipped records of unknown type: {}", counts.join(", ")));
        }
        Ok(())
    }

    /// What would be drawn if the input ended here, and a later record could still change.
    pub fn held(&self) -> Vec<Event> {
        self.state.decoder.as_ref().map(|decoder| decoder.held()).unwrap_or_default()
    }

    /// The warnings so far. They wait until the format is known, since otherwise one error says it all.
    pub fn take_warnings(&mut self) -> Vec<String> {
        match self.state.decoder {
            Some(_) => std::mem::take(&mut self.state.warnings),
            None => Vec::new(),
        }
    }
}

impl State {
    fn context<'a>(&'a mut self, record: Record<'a>, events: &'a mut Vec<Event>) -> Context<'a> {
        Context {
            record,
            events,
            unknown: &mut self.unknown,
            log: self.log.as_deref(),
            depth: self.depth,
        }
    }

    fn take(&mut self, frame: Frame, events: &mut Vec<Event>) {
        match frame {
            Frame::Binary(kind) => self.binary = Some(kind),
            Frame::Skipped(line, why) => self.skip(line, &why),
            Frame::Text(line, text) => {
                let start = String::from_utf8_lossy(&text[..text.len().min(200)]);
                self.skip(
                    line,
                    &format!("not JSON: {}", start.chars().take(60).collect::<String>()),
                );
            }
            Frame::Record(record) => {
                if let Err(error) = repairing(record, &mut |record| self.decode(record, events)) {
                    let why = if error.is_eof() {
                        "the record is cut short".to_owned()
                    } else {
                        format!("not valid JSON at column {}", error.column())
                    };
                    self.skip(record.line + error.line().saturating_sub(1) as u64, &why);
                }
            }
        }
    }

    fn skip(&mut self, line: u64, why: &str) {
        self.skipped += 1;
        if self.skipped <= MOST_WARNINGS {
            self.warnings.push(format!("line {line} skipped: {why}"));
        }
    }

    fn decode(&mut self, record: Record, events: &mut Vec<Event>) -> serde_json::Result<()> {
        let known = self
            .decoder
            .take()
            .map_or_else(|| detect::decoder(record.text), |known| Ok(Some(known)))?;
        let Some(mut decoder) = known else {
            self.foreign += 1;
            return Ok(());
        };
        let result = decoder.record(&mut self.context(record, events));
        self.decoder = Some(decoder);
        result
    }
}

/// Runs `decode` on a record. If that fails, it tries the two faults that can be mended: half a
/// surrogate pair, and several records on one line.
pub fn repairing(
    record: Record,
    decode: &mut dyn FnMut(Record) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    let Err(error) = decode(record) else { return Ok(()) };
    let repaired = json::without_lone_surrogates(record.text);
    let text = repaired.as_deref().unwrap_or(record.text);
    let mut parts = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    match parts.next() {
        Some(Ok(first)) if repaired.is_some() || first.get().len() < text.len() => {
            decode(Record::detached(first.get(), record.line))?;
            parts.try_for_each(|part| decode(Record::detached(part?.get(), record.line)))
        }
        _ => Err(error),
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
