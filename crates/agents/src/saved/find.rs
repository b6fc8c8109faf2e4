//! The saved conversations of all agents, newest first.

use std::{io, path::Path};

pub use super::skim::Saved;
use super::{
    locate::{Filter, in_parallel, locate},
    logs::{Bytes, Pace},
};
use crate::agents;

/// An id may be cut to this many characters.
const SHORTEST_ID: usize = 8;

pub fn find(filter: &Filter) -> Vec<Saved> {
    in_parallel(&locate(filter), |log| log.describe(filter))
}

/// The conversations that have this id or, failing that, whose id begins with it.
pub fn with_id(id: &str) -> Vec<Saved> {
    let everywhere = Filter::default();
    let mut logs = locate(&everywhere);
    let is_whole = logs.iter().any(|log| log.id == id) || id.len() < SHORTEST_ID;
    logs.retain(|log| if is_whole { log.id == id } else { log.id.starts_with(id) });
    logs.iter().filter_map(|log| log.describe(&everywhere)).collect()
}

/// The records of a conversation that is not simply the file at `path`.
pub fn assemble(path: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
    agents::ALL.iter().find_map(|agent| agent.saved_logs()?.assemble(path, pace))
}
