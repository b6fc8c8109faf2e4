//! Tells which logs there are and whose they are, without decoding any.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    area::{Area, is_named_after},
    logs::{Bytes, ListedLog, Pace, SavedLogs, Survey, head, pass_over, stem, strings, unpacked},
    unread::Unread,
};
use crate::agents;

/// This many bytes of the newest logs are read whole for their titles. So the time of a listing does
/// not grow with the logs' sizes.
pub const RECENT_BYTES: u64 = 64 << 20;

/// A workflow's subagents lie two folders below the others.
const COMPANION_DEPTH: usize = 3;

/// Which conversations are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub area: Option<Area>,
    pub agent: Option<&'static str>,
    /// Those that were last written at this time or later.
    pub since: Option<SystemTime>,
}

impl Filter {
    pub fn of(area: Area) -> Self {
        Self { area: Some(area), ..Self::default() }
    }

    pub(super) fn admits(&self, logs: &dyn SavedLogs, directory: &Path) -> bool {
        let holds =
            |area: &Area| area.contains(directory) || area.contains(logs.repository(directory));
        self.area.as_ref().is_none_or(holds)
    }
}

/// A log that may hold a conversation. [`describe`](Self::describe) tells for sure.
pub struct Located {
    pub path: PathBuf,
    pub id: String,
    pub(super) agent: &'static str,
    pub(super) logs: &'static dyn SavedLogs,
    pub(super) modified: SystemTime,
    length: u64,
    pub(super) is_recent: bool,
    pub(super) directory: Option<PathBuf>,
    pub(super) likely_directory: Option<PathBuf>,
    /// The agent's own, if it keeps that outside the log.
    pub title: Option<String>,
    /// Subagents' logs that lie among the main ones.
    subagents: Vec<PathBuf>,
}

impl Located {
    pub fn open(&self) -> io::Result<Bytes> {
        self.logs.assemble(&self.path, Pace::Once).unwrap_or_else(|| unpacked(&self.path))
    }

    /// All that the agent goes on from, if that is more than [`open`](Self::open) gives.
    pub fn with_inherited(&self) -> Option<io::Result<Bytes>> {
        self.logs.with_inherited(&self.path)
    }

    /// The repository, if `directory` is a worktree that the agent made of it.
    pub fn repository<'a>(&self, directory: &'a Path) -> &'a Path {
        self.logs.repository(directory)
    }

    /// The other files from which its drawing may take text.
    pub fn companions(&self, unread: &Unread) -> Vec<PathBuf> {
        let mut folders = self.logs.companion_folders(&self.path, &self.id);
        let mut files = self.subagents.clone();
        for _ in 0..COMPANION_DEPTH {
            let children = folders.iter().flat_map(|folder| unread.children(folder));
            let (plain, others): (Vec<_>, _) = children.partition(|path| path.is_file());
            files.extend(plain);
            folders = others;
        }
        files
    }
}

/// Newest first.
pub fn locate(filter: &Filter, unread: &Unread) -> Vec<Located> {
    let home = etcetera::home_dir().unwrap_or_default();
    let survey = Survey { home: &home, area: filter.area.as_ref(), unread };
    let mut listed = Vec::new();
    for agent in agents::ALL {
        let name = agent.profile().name;
        if let Some(logs) = agent.saved_logs()
            && filter.agent.is_none_or(|is| is == name)
        {
            let own = logs.find(&survey);
            listed.extend(own.into_iter().map(|log| (name, logs, log)));
        }
    }
    let (mut main, mut by_parent) = (Vec::new(), HashMap::<String, Vec<Located>>::new());
    for (log, parent) in
        in_parallel(&listed, |(name, logs, log)| place(name, *logs, log, filter, unread))
    {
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
    let mut newer_bytes = 0_u64;
    for log in &mut main {
        log.is_recent = newer_bytes < RECENT_BYTES;
        newer_bytes = newer_bytes.saturating_add(log.length);
    }
    main
}

/// The log, with its parent's id if it is a subagent's.
pub(super) fn place(
    agent: &'static str,
    logs: &'static dyn SavedLogs,
    log: &ListedLog,
    filter: &Filter,
    unread: &Unread,
) -> Option<(Located, Option<String>)> {
    let (modified, length) = match log.modified {
        Some(modified) => (modified, 0),
        None => time_and_length(&log.path, unread)?,
    };
    let is_old = filter.since.is_some_and(|since| modified < since);
    let head = if log.modified.is_some() {
        String::new()
    } else {
        unread.check(&log.path, head(&log.path))?
    };
    let parent = logs.parent(stem(&log.path), head.lines().next().unwrap_or_default());

    let known = || filter.area.iter().flat_map(Area::known_directories);
    let hashed = known().find(|wanted| logs.is_of(&head, wanted)).map(Path::to_owned);
    let named = || strings(&head, "cwd").find(|cwd| is_absolute(cwd)).map(PathBuf::from);
    let directory = hashed.or_else(|| log.directory.clone()).or_else(named);
    let is_elsewhere =
        !logs.can_move() && directory.as_ref().is_some_and(|path| !filter.admits(logs, path));
    if parent.is_some() {
        log::debug!("{:?} is a subagent's log", log.path);
    } else if is_old {
        return pass_over(&log.path, "it is older than was asked for");
    } else if is_elsewhere {
        return pass_over(&log.path, "it is of another directory");
    }
    if log.modified.is_none() && !head.trim().is_empty() && !head.contains('{') {
        log::debug!("{:?}: it holds no conversation (NotJson)", log.path);
        return unread.note(&log.path, "it is not JSON");
    }
    let id =
        logs.id(&log.path, &head).or_else(|| pass_over(&log.path, "it names no conversation"))?;
    let mut likely_directory = log.likely_directory.clone();
    if directory.is_none() && likely_directory.is_none() {
        let folders = || log.path.ancestors().skip(1).take(3);
        let mut namesakes = known().filter(|wanted| folders().any(|it| is_named_after(it, wanted)));
        likely_directory = namesakes.next().map(Path::to_owned);
    }
    let (path, title, subagents) = (log.path.clone(), log.title.clone(), Vec::new());
    let located = Located {
        path,
        id,
        agent,
        logs,
        modified,
        length,
        is_recent: false,
        directory,
        likely_directory,
        title,
        subagents,
    };
    Some((located, parent))
}

/// On any system, since the log may come from another.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}

fn time_and_length(log: &Path, unread: &Unread) -> Option<(SystemTime, u64)> {
    let file = unread.check(log, log.metadata())?;
    if !file.is_file() || file.len() == 0 {
        return pass_over(log, "it is empty, or no file");
    }
    Some((unread.check(log, file.modified())?, file.len()))
}

/// `filter_map` on all cores. It keeps the order.
pub fn in_parallel<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> Option<U> + Sync) -> Vec<U> {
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
