//! The saved conversations of all agents, newest first.

use std::{io, path::Path, time::SystemTime};

use toolfold_core::Event;

pub use super::skim::Saved;
use super::{
    locate::{Filter, in_parallel, locate, place},
    logs::{Bytes, ListedLog, Pace, Survey, head, unpacked},
    unread::Unread,
};
use crate::{
    agent::Agent,
    agents,
    input::{Backing, read_some},
    reader::Reader,
};

/// An id may be cut to this many characters.
pub const SHORTEST_ID: usize = 8;

pub fn find(filter: &Filter, unread: &Unread) -> Vec<Saved> {
    in_parallel(&locate(filter, unread), |log| log.describe(filter, unread))
}

/// The conversation with the latest message.
pub fn latest(filter: &Filter, unread: &Unread) -> Option<Saved> {
    let mut best: Option<(SystemTime, Saved)> = None;
    for log in locate(filter, unread) {
        let beats_best = |time| best.as_ref().is_none_or(|(best, _)| time > *best);
        // No message is later than the writing of its log.
        if !beats_best(log.modified) {
            break;
        }
        let time = log.last_message();
        if beats_best(time)
            && let Some(saved) = log.describe(filter, unread)
        {
            best = Some((time, saved));
        }
    }
    best.map(|(_, saved)| saved)
}

/// Whether [`find`] would find any.
pub fn has_any(filter: &Filter, unread: &Unread) -> bool {
    let home = etcetera::home_dir().unwrap_or_default();
    let survey = Survey { home: &home, area: filter.area.as_ref(), unread };
    let wanted =
        agents::ALL.iter().filter(|it| filter.agent.is_none_or(|is| is == it.profile().name));
    wanted.filter_map(|it| Some((it.profile().name, it.saved_logs()?))).any(|(agent, logs)| {
        logs.find(&survey).iter().any(|log| {
            matches!(place(agent, logs, log, filter, unread), Some((log, None)) if log.describe(filter, unread).is_some())
        })
    })
}

/// The conversation whose log this is, if it lies where its agent saves them.
pub fn at(path: &Path) -> Option<Saved> {
    let agent = writer(path)?;
    let (name, logs) = (agent.profile().name, agent.saved_logs()?);
    let folder = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    let own_folder = Some(folder(path)?);
    let is_it = |log: &ListedLog| {
        log.path.file_name() == path.file_name() && folder(&log.path) == own_folder
    };
    let (home, unread) = (etcetera::home_dir().unwrap_or_default(), &Unread::default());
    let log = logs.find(&Survey { home: &home, area: None, unread }).into_iter().find(is_it)?;
    let everywhere = &Filter::default();
    place(name, logs, &log, everywhere, unread)?.0.describe(everywhere, unread)
}

/// The agent that the first records of a log give away. A pipe is not opened.
fn writer(path: &Path) -> Option<&'static dyn Agent> {
    let plain = || path.is_file().then(|| unpacked(path));
    let mut log = assemble(path, Pace::Once).or_else(plain)?.ok()?;
    let (mut reader, mut events, mut bytes) = (Reader::new(Backing::Memory), Vec::new(), [0; 4096]);
    loop {
        let length = read_some(&mut log, &mut bytes).ok()?;
        reader.push(&bytes[..length], &mut events);
        reader.check().ok()?;
        if length == 0 {
            reader.finish(&mut events).ok()?;
        }
        if let Some(Event::Agent(title)) = events.iter().find(|it| matches!(it, Event::Agent(_))) {
            return agents::ALL.iter().copied().find(|agent| agent.profile().title == title);
        }
        if length == 0 || !events.is_empty() {
            return None;
        }
    }
}

/// The conversations that have this id or, failing that, whose id begins with it.
pub fn with_id(id: &str, unread: &Unread) -> Vec<Saved> {
    let everywhere = Filter::default();
    let mut logs = locate(&everywhere, unread);
    let is_whole = logs.iter().any(|log| log.id == id) || id.len() < SHORTEST_ID;
    logs.retain(|log| if is_whole { log.id == id } else { log.id.starts_with(id) });
    logs.iter().filter_map(|log| log.describe(&everywhere, unread)).collect()
}

/// The id that a listing gives the log at `path`, if it is one of this agent's saved conversations.
pub fn id_of(path: &Path, agent: &str) -> Option<String> {
    let (logs, home) = (agents::named(agent)?.saved_logs()?, etcetera::home_dir().ok()?);
    let listed = logs.find(&Survey { home: &home, area: None, unread: &Unread::default() });
    let mut namesakes = listed.iter().filter(|log| log.path.file_name() == path.file_name());
    let log = namesakes.find(|log| log.path.canonicalize().ok() == path.canonicalize().ok())?;
    logs.id(&log.path, &head(&log.path).unwrap_or_default())
}

/// The title that a listing gives the log at `path`, if decoding the log would not tell it.
pub fn title_apart(path: &Path) -> Option<String> {
    // Either a link or what it leads to may lie among the agent's logs.
    let spellings = [std::path::absolute(path), path.canonicalize()];
    spellings.into_iter().flatten().filter(|path| path.is_file()).find_map(|path| {
        agents::ALL.iter().find_map(|agent| agent.saved_logs()?.title_apart(&path))
    })
}

/// The records of a conversation that is not simply the file at `path`.
pub fn assemble(path: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
    agents::ALL.iter().find_map(|agent| agent.saved_logs()?.assemble(path, pace))
}
