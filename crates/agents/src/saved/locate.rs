//! Tells which logs there are and whose they are, without decoding any.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::logs::{
    Bytes, ListedLog, Pace, SavedLogs, children, file_name, head, pass_over, strings, unpacked,
};
use crate::agents;

/// Which conversations are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub directory: Option<PathBuf>,
    pub agent: Option<&'static str>,
    /// Those that were last written at this time or later.
    pub since: Option<SystemTime>,
}

impl Filter {
    pub(super) fn admits(&self, logs: &dyn SavedLogs, directory: &Path) -> bool {
        let is_of = |wanted: &PathBuf| wanted == directory || wanted == logs.repository(directory);
        self.directory.as_ref().is_none_or(is_of)
    }
}

/// A log that may hold a conversation. [`describe`](Self::describe) tells for sure.
pub struct Located {
    pub path: PathBuf,
    pub id: String,
    pub(super) agent: &'static str,
    pub(super) logs: &'static dyn SavedLogs,
    pub(super) modified: SystemTime,
    pub(super) directory: Option<PathBuf>,
    pub(super) title: Option<String>,
    /// Subagents' logs that lie among the main ones.
    subagents: Vec<PathBuf>,
}

impl Located {
    pub fn open(&self) -> io::Result<Bytes> {
        self.logs.assemble(&self.path, Pace::Once).unwrap_or_else(|| unpacked(&self.path))
    }

    /// The repository, if `directory` is a worktree that the agent made of it.
    pub fn repository<'a>(&self, directory: &'a Path) -> &'a Path {
        self.logs.repository(directory)
    }

    /// The other files from which its drawing may take text.
    pub fn companions(&self) -> Vec<PathBuf> {
        let folders = self.logs.companion_folders(&self.path, &self.id);
        let files = folders.iter().flat_map(|folder| children(folder));
        files.filter(|path| path.is_file()).chain(self.subagents.iter().cloned()).collect()
    }
}

/// Newest first.
pub fn locate(filter: &Filter) -> Vec<Located> {
    let home = etcetera::home_dir().unwrap_or_default();
    let mut listed = Vec::new();
    for agent in agents::ALL {
        let name = agent.profile().name;
        if let Some(logs) = agent.saved_logs()
            && filter.agent.is_none_or(|is| is == name)
        {
            let own = logs.find(&home, filter.directory.as_deref());
            listed.extend(own.into_iter().map(|log| (name, logs, log)));
        }
    }
    let (mut main, mut by_parent) = (Vec::new(), HashMap::<String, Vec<Located>>::new());
    for (log, parent) in in_parallel(&listed, |(name, logs, log)| place(name, *logs, log, filter)) {
        match parent {
            Some(parent) => by_parent.entry(parent).or_default().push(log),
            None => main.push(log),
        }
    }
    for log in &mut main {
        let mut parents = vec![log.id.clone()];
        while let Some(parent) = parents.pop() {
            for subagent in by_parent.remove(&parent).unwrap_or_default() {
                parents.push(subagent.id);
                log.subagents.push(subagent.path);
            }
        }
    }
    main.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.path.cmp(&b.path)));
    main
}

/// The log, with its parent's id if it is a subagent's.
fn place(
    agent: &'static str,
    logs: &'static dyn SavedLogs,
    log: &ListedLog,
    filter: &Filter,
) -> Option<(Located, Option<String>)> {
    let file = || log.path.metadata().ok().filter(|file| file.is_file() && file.len() > 0);
    let modified = log
        .modified
        .or_else(|| file()?.modified().ok())
        .or_else(|| pass_over(&log.path, "it is empty, or no file"))?;
    let is_old = filter.since.is_some_and(|since| modified < since);
    let head = if log.modified.is_some() {
        String::new()
    } else {
        head(&log.path).map_or_else(|error| pass_over(&log.path, error), Some)?
    };
    let name = file_name(&log.path);
    let stem = name.rsplit_once(".json").map_or(name, |(stem, _)| stem);
    let parent = logs.parent(stem, head.lines().next().unwrap_or_default());

    let hashed = filter.directory.clone().filter(|wanted| logs.is_of(&head, wanted));
    let named = || strings(&head, "cwd").next().map(PathBuf::from);
    let directory = log.directory.clone().or(hashed).or_else(named);
    let is_elsewhere = directory.as_ref().is_some_and(|path| !filter.admits(logs, path));
    if parent.is_some() {
        log::debug!("{:?} is a subagent's log", log.path);
    } else if is_old {
        return pass_over(&log.path, "it is older than was asked for");
    } else if is_elsewhere {
        return pass_over(&log.path, "it is of another directory");
    }
    let id = logs.id(stem, &head).or_else(|| pass_over(&log.path, "it names no conversation"))?;
    let (path, title) = (log.path.clone(), log.title.clone());
    Some((
        Located { path, id, agent, logs, modified, directory, title, subagents: Vec::new() },
        parent,
    ))
}

/// `filter_map` on all cores. It keeps the order.
pub(super) fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    map: impl Fn(&T) -> Option<U> + Sync,
) -> Vec<U> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    std::thread::scope(|scope| {
        let workers: Vec<_> = items
            .chunks(items.len().div_ceil(threads).max(1))
            .map(|items| scope.spawn(|| items.iter().filter_map(&map).collect::<Vec<_>>()))
            .collect();
        let shares = workers.into_iter().map(|worker| worker.join());
        shares
            .flat_map(|share| share.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
