//! Learns what a log is about from its first prompts and its bookkeeping.

use std::{ffi::OsString, fmt, io::Read, path::PathBuf, time::SystemTime};

use toolfold_core::{
    Event,
    internal::{TitleChoice, first_words},
};

use super::{
    locate::{Filter, Located},
    logs::{SavedLogs, pass_over},
    marked::Reach,
    unread::Unread,
};
use crate::{ErrorKind, input::Backing, reader::Reader};

/// Decoding stops at the first prompt, so it goes in small steps.
const STEP: u64 = 2048;

#[derive(Clone, Debug)]
pub struct Saved {
    /// The name by which `chat` knows the agent.
    pub agent: &'static str,
    /// For a conversation in a database, the database's path and then the id.
    pub path: PathBuf,
    pub modified: SystemTime,
    /// The id with which the agent resumes it.
    pub id: String,
    pub title: String,
    pub directory: Option<PathBuf>,
    store: LogStore,
}

impl Saved {
    pub(super) fn logs(&self) -> &'static dyn SavedLogs {
        self.store.0
    }

    /// The command line that goes on with it in the agent's own interface, from its directory.
    pub fn resume_command(&self) -> Option<Vec<OsString>> {
        // The agent would take such an id for a flag.
        if self.id.starts_with('-') {
            return None;
        }
        self.logs().interface().resume.map(|command| command(self))
    }
}

#[derive(Clone, Copy)]
struct LogStore(&'static dyn SavedLogs);

impl fmt::Debug for LogStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// What the start of a log tells.
#[derive(Default)]
struct Opening {
    title: TitleChoice,
    directory: Option<PathBuf>,
    has_work: bool,
}

impl Located {
    /// `None` for a log that is empty or unreadable, or turns out to be of another directory.
    pub fn describe(&self, filter: &Filter, unread: &Unread) -> Option<Saved> {
        // Whether it has moved here decides whether it is found at all.
        let began_elsewhere =
            self.directory.as_ref().is_some_and(|it| !filter.admits(self.logs, it));
        let reach = if self.is_recent || began_elsewhere { Reach::Whole } else { Reach::Ends };
        self.describe_within(reach(&self.path), filter, unread)
    }

    /// The same, but the title is looked for in all of the log, however old it is.
    pub fn describe_whole(&self, filter: &Filter, unread: &Unread) -> Option<Saved> {
        self.describe_within(Reach::Whole(&self.path), filter, unread)
    }

    fn describe_within(&self, reach: Reach, filter: &Filter, unread: &Unread) -> Option<Saved> {
        let noted =
            if self.title.is_some() { Default::default() } else { self.logs.bookkeeping(reach) };
        let opening = self.opening(self.title.clone().or(noted.title), unread)?;
        let directory = noted.moved_to.or_else(|| self.directory.clone()).or(opening.directory);
        let directory = directory.or_else(|| self.likely_directory.clone());
        let is_wanted = directory.as_ref().is_some_and(|path| filter.admits(self.logs, path));
        if filter.area.is_some() && !is_wanted {
            return pass_over(&self.path, "it is not known to be of this directory");
        }
        Some(Saved {
            agent: self.agent,
            path: self.path.clone(),
            modified: self.modified,
            id: self.id.clone(),
            title: first_words(opening.title.finish().as_deref().unwrap_or("(untitled)")),
            directory,
            store: LogStore(self.logs),
        })
    }

    fn opening(&self, title: Option<String>, unread: &Unread) -> Option<Opening> {
        let mut opening = Opening::default();
        opening.title.give(title.unwrap_or_default());
        let mut log = unread.check(&self.path, self.open())?;
        let mut reader = Reader::new(Backing::Memory).called(&self.path);
        let (mut bytes, mut events) = (Vec::new(), Vec::new());
        while !opening.title.is_settled() {
            bytes.clear();
            // What precedes the damage in a log still counts.
            let read = unread.check(&self.path, log.by_ref().take(STEP).read_to_end(&mut bytes));
            let is_last = read.is_none_or(|length| length == 0) || reader.check().is_err();
            reader.push(&bytes, &mut events);
            if is_last && let Err(error) = reader.finish(&mut events) {
                return self.without_conversation(error.kind(), unread);
            }
            events.drain(..).for_each(|event| opening.follow(event));
            if is_last {
                break;
            }
        }
        if opening.title.has_prompt() || opening.has_work {
            Some(opening)
        } else if reader.has_skipped() {
            unread.note(&self.path, "it is damaged, and no prompt is left")
        } else {
            pass_over(&self.path, "it has no prompt")
        }
    }

    /// Only the kind of the error is told, since its message can quote the log.
    fn without_conversation<T>(&self, kind: ErrorKind, unread: &Unread) -> Option<T> {
        log::debug!("{:?}: it holds no conversation ({kind:?})", self.path);
        match kind {
            ErrorKind::Empty | ErrorKind::NothingToDraw => None,
            _ => {
                unread.note(&self.path, "it is damaged, or of a format that toolfold does not know")
            }
        }
    }
}

impl Opening {
    fn follow(&mut self, event: Event) {
        self.title.follow(&event);
        match event {
            Event::Directory(path) => drop(self.directory.get_or_insert(path.into())),
            Event::Text(_) | Event::Call(_) => self.has_work = true,
            _ => {}
        }
    }
}
