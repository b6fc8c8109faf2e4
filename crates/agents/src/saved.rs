//! Finds the conversations that agents have saved.

mod places;
mod skim;

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

#[derive(Clone, Debug)]
pub struct Saved {
    /// The name by which `chat` knows the agent.
    pub agent: &'static str,
    pub path: PathBuf,
    pub modified: SystemTime,
    /// The id with which the agent resumes it.
    pub id: String,
    pub title: String,
    pub directory: Option<PathBuf>,
}

/// The conversations of `directory`, or of all directories, newest first.
pub fn find(directory: Option<&Path>) -> Vec<Saved> {
    let logs = places::logs(directory);
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut found: Vec<Saved> = std::thread::scope(|scope| {
        let skim = |logs: &[places::Log]| {
            logs.iter().filter_map(|log| skim::skim(log, directory)).collect::<Vec<_>>()
        };
        let workers: Vec<_> = logs
            .chunks(logs.len().div_ceil(threads).max(1))
            .map(|logs| scope.spawn(move || skim(logs)))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    });
    found.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.path.cmp(&b.path)));
    found
}
