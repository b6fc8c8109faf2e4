//! The saved conversations of all agents, newest first.

use std::{io, path::Path, time::SystemTime};

pub use super::skim::Saved;
use super::{
    locate::{Filter, in_parallel, locate},
    logs::{Bytes, Pace, Survey, head},
    unread::Unread,
};
use crate::agents;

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
    locate(filter, unread).iter().any(|log| log.describe(filter, unread).is_some())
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
