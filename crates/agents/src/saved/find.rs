//! The saved conversations of all agents, newest first.

use std::path::Path;

pub use super::skim::Saved;
use super::{logs::Log, skim::skim};
use crate::{agent::Agent, agents};

/// The conversations of `directory`, or of all directories.
pub fn find(directory: Option<&Path>) -> Vec<Saved> {
    let home = etcetera::home_dir().unwrap_or_default();
    let mut logs: Vec<(&dyn Agent, Log)> = Vec::new();
    for &agent in agents::ALL {
        let own = agent.saved_logs().map(|saved| saved.find(&home, directory));
        logs.extend(own.into_iter().flatten().map(|log| (agent, log)));
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut found: Vec<Saved> = std::thread::scope(|scope| {
        let skim_all = |logs: &[(&dyn Agent, Log)]| {
            logs.iter().filter_map(|(agent, log)| skim(*agent, log, directory)).collect::<Vec<_>>()
        };
        let workers: Vec<_> = logs
            .chunks(logs.len().div_ceil(threads).max(1))
            .map(|logs| scope.spawn(move || skim_all(logs)))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    });
    found.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.path.cmp(&b.path)));
    found
}
