//! How a saved conversation stands by its log alone. Only the end is read, however long the log is.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::PathBuf,
    time::SystemTime,
};

use toolfold_core::{
    Block, BlockKind, CallView, Category, Event, Status, Transcript,
    internal::{is_slash_command, touched_files},
};

use super::{
    logs::{Bytes, Pace, SavedLogs, file_name, unpacked},
    skim::Saved,
};
use crate::{
    ending::Ending,
    input::{Backing, CHUNK, Compression, read_some},
    reader::Reader,
};

/// The name that every agent's tool for asking the user is drawn with.
const QUESTION: &str = "Question";
/// Enough to hold a log's header and the start of its first turn.
const HEAD: u64 = 64 * 1024;
/// More than a screen shows.
const MOST_BLOCKS: usize = 60;

/// How many bytes are tried first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Ending = 8 * 1024,
    Rows = 256 * 1024,
}

/// How the last turn stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LastTurn {
    Ended,
    Broken,
    Open,
    /// It is open, and its log says that it needs the user.
    Asking,
}

/// A call that has no result yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenCall {
    pub name: String,
    pub subject: String,
    pub since: Option<SystemTime>,
    asks: bool,
    /// Its id, unless it is a question or a subagent's task, which no approval is about.
    approvable: Option<String>,
}

/// What a turn that is under way has come to.
#[derive(Debug, Default)]
pub struct Activity {
    /// The one that needs the user, or else the first.
    pub call: Option<OpenCall>,
    open_calls: usize,
    /// The last blocks that have settled, and what follows them.
    pub settled: Vec<Block>,
    pub transcript: Transcript,
    /// The files that those of this turn have edited, or are about to.
    pub edited: Vec<PathBuf>,
}

pub(super) struct Tail {
    pub turn: LastTurn,
    pub activity: Activity,
}

#[derive(Default)]
struct Decoded {
    ending: Ending,
    /// Whether any event told how the turn stands.
    has_told: bool,
    has_prompt: bool,
    /// Whether the turn was declared over after the agent last did something.
    is_closed: bool,
    was_refused: bool,
    marks_ends: bool,
    transcript: Transcript,
    blocks: Vec<Block>,
}

impl Tail {
    pub fn read(saved: &Saved, depth: Depth) -> io::Result<Self> {
        let logs = saved.logs();
        let mut length = depth as u64;
        let (decoded, is_whole) = loop {
            let (bytes, is_whole) = end_of(saved, logs, length)?;
            let decoded = Decoded::of(bytes, is_whole);
            if decoded.has_told || is_whole {
                break (decoded, is_whole);
            }
            length = length.saturating_mul(8);
        };
        // A log may show that it marks the ends of turns only where one begins.
        let marks_ends = || {
            let in_head = || unpacked(&saved.path).is_ok_and(|log| marks_ends(log.take(HEAD)));
            decoded.marks_ends || (!is_whole && !decoded.has_prompt && in_head())
        };
        let blocks = [decoded.blocks.clone(), decoded.transcript.live()].concat();
        let mut activity = Activity::default();
        let this_turn = blocks.iter().rposition(|it| it.kind() == BlockKind::Prompt);
        activity.take_in(&blocks[this_turn.unwrap_or(0)..], saved);
        let has_given_up = decoded.was_refused && logs.interface().stops_at_refusal;
        let turn = match (&decoded.ending, &activity.call) {
            (Ending::Finished, _) => LastTurn::Ended,
            (Ending::Failed | Ending::Interrupted, _) => LastTurn::Broken,
            (Ending::Working(_), _) if decoded.is_closed => LastTurn::Broken,
            (Ending::Working(_), None) if has_given_up => LastTurn::Broken,
            (_, Some(call)) if call.asks => LastTurn::Asking,
            (Ending::Answered, _) if !marks_ends() => LastTurn::Ended,
            (Ending::Answered | Ending::Working(_), _) => LastTurn::Open,
        };
        (activity.settled, activity.transcript) = (decoded.blocks, decoded.transcript);
        Ok(Self { turn, activity })
    }
}

/// The last records, in about `length` bytes, and whether more would add nothing.
fn end_of(saved: &Saved, logs: &dyn SavedLogs, length: u64) -> io::Result<(Bytes, bool)> {
    let whole = || logs.assemble(&saved.path, Pace::Once).unwrap_or_else(|| unpacked(&saved.path));
    if !file_name(&saved.path).contains(".jsonl") {
        let last = if length <= Depth::Rows as u64 { logs.last_records(&saved.path) } else { None };
        return Ok(match last {
            Some(last) => (last?, false),
            None => (whole()?, true),
        });
    }
    let (mut file, mut end) = (File::open(&saved.path)?, Vec::new());
    file.by_ref().take(8).read_to_end(&mut end)?;
    if Compression::of(&end).is_some() {
        end = last_bytes(unpacked(&saved.path)?, length);
    } else {
        end.clear();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(length)))?;
        file.read_to_end(&mut end)?;
    }
    if (end.len() as u64) < length {
        return Ok((whole()?, true));
    }
    end.drain(..memchr::memchr(b'\n', &end).unwrap_or(end.len()));
    Ok((Box::new(io::Cursor::new(end)), false))
}

/// At least `length` bytes, if there are so many before the end or the damage.
fn last_bytes(mut bytes: Bytes, length: u64) -> Vec<u8> {
    let (mut before, mut last) = (Vec::new(), Vec::new());
    while bytes.by_ref().take(length).read_to_end(&mut last).is_ok_and(|read| read as u64 == length)
    {
        before = std::mem::take(&mut last);
    }
    [before, last].concat()
}

/// Whether the log says so before its first prompt. What it says later holds for one response.
fn marks_ends(head: impl Read) -> bool {
    let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
    for line in BufReader::new(head).split(b'\n').map_while(Result::ok) {
        reader.push(&[&line[..], b"\n"].concat(), &mut events);
        if events.drain(..).any(|event| matches!(event, Event::Prompt(_))) {
            return false;
        }
        if reader.marks_ends() {
            return true;
        }
    }
    false
}

impl Decoded {
    fn of(bytes: Bytes, is_whole: bool) -> Self {
        let mut bytes = bytes.chain(&b"\n"[..]);
        let mut decoded =
            Self { transcript: Transcript::without_hidden_results(), ..Self::default() };
        let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
        let mut buffer = vec![0; CHUNK];
        while let Ok(length @ 1..) = read_some(&mut bytes, &mut buffer) {
            reader.push(&buffer[..length], &mut events);
            events.drain(..).for_each(|event| decoded.follow(event));
        }
        // An end that holds nothing to draw leaves `has_told` false.
        let _ = reader.finish(&mut events);
        // Results whose calls lie before the cut have been held back, and are not the latest.
        if !is_whole && decoded.has_told {
            events.retain(|event| !matches!(event, Event::Call(_)));
        }
        events.into_iter().for_each(|event| decoded.follow(event));
        Self { marks_ends: reader.marks_ends(), ..decoded }
    }

    fn follow(&mut self, event: Event) {
        let before = self.ending.clone();
        self.ending.follow(&event);
        self.has_told |= self.ending != Ending::Finished;
        self.is_closed &= self.ending == before;
        match &event {
            Event::EndOfTurn => self.is_closed = true,
            Event::Prompt(text) if !is_slash_command(text) => {
                (self.has_prompt, self.is_closed, self.was_refused) = (true, false, false);
            }
            Event::Call(call) if !call.view().is_by_user() => {
                self.was_refused =
                    matches!(call.view().status(), Status::Rejected | Status::Cancelled);
            }
            Event::Text(_) | Event::Thought(_) => self.was_refused = false,
            _ => {}
        }
        self.transcript.apply(event);
        self.blocks.extend(self.transcript.take_settled());
        self.blocks.drain(..self.blocks.len().saturating_sub(MOST_BLOCKS));
    }
}

impl Activity {
    /// The id of the call that an approval must be about, since no other is open.
    pub(super) fn lone_call(&self) -> Option<&str> {
        if self.open_calls == 1 { self.call.as_ref()?.approvable.as_deref() } else { None }
    }

    fn take_in(&mut self, blocks: &[Block], saved: &Saved) {
        for group in blocks.iter().filter_map(Block::group) {
            for call in group.calls() {
                self.add_call(call, saved);
                self.take_in(&call.subagent(), saved);
            }
        }
    }

    fn add_call(&mut self, call: CallView, saved: &Saved) {
        let is_open = matches!(call.status(), Status::Pending | Status::Waiting | Status::Running);
        let name = call.name().unwrap_or("Tool");
        let asks = call.status() == Status::Waiting || name == QUESTION;
        if is_open && self.call.as_ref().is_none_or(|first| asks && !first.asks) {
            let targets = || call.targets().collect::<Vec<_>>().join(", ");
            let subject = call.subject().map_or_else(targets, str::to_owned);
            let (name, since) = (name.to_owned(), call.started_at());
            let is_approvable = !asks && call.category() != Category::Agent;
            let approvable = is_approvable.then(|| call.id().to_owned());
            self.call = Some(OpenCall { name, subject, since, asks, approvable });
        }
        self.open_calls += usize::from(is_open);
        if let Some(directory) = &saved.directory {
            self.edited.extend(touched_files(call).iter().map(|path| directory.join(path)));
        }
    }
}
