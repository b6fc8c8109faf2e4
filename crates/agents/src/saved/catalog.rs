//! One agent's logs as they come, grow and go, for those who keep looking.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    locate::{Filter, place},
    logs::{ListedLog, SavedLogs, Survey},
    skim::Saved,
    unread::Unread,
};
use crate::agents;

/// Up to this size, a log that has grown is looked through again for its title.
const SMALL: u64 = 1 << 20;

pub struct Catalog {
    agent: &'static str,
    logs: &'static dyn SavedLogs,
    known: HashMap<Box<Path>, KnownLog>,
    /// The topmost folders that it has looked in.
    roots: Vec<PathBuf>,
    /// Whether some of its conversations have no file of their own.
    has_database: bool,
}

struct KnownLog {
    written: Option<(SystemTime, u64)>,
    /// What its listing told besides the path, which for most is nothing.
    listed: Option<Box<ListedLog>>,
}

/// A log that is new, has been written to, or is gone.
pub struct TouchedLog {
    agent: &'static str,
    logs: &'static dyn SavedLogs,
    listed: ListedLog,
    /// When, and to what length. `None` if it is gone.
    pub written: Option<(SystemTime, u64)>,
}

impl TouchedLog {
    pub fn path(&self) -> &Path {
        &self.listed.path
    }

    /// `None` for a subagent's log, and for one that is not wanted. A title in the middle of a long
    /// log is found only if it is read `whole`.
    pub fn describe(&self, whole: bool, filter: &Filter, unread: &Unread) -> Option<Saved> {
        let (modified, length) = self.written?;
        if filter.since.is_some_and(|since| modified < since) {
            return None;
        }
        let (mut log, None) = place(self.agent, self.logs, &self.listed, filter, unread)? else {
            return None;
        };
        log.is_recent = whole || length < SMALL;
        log.describe(filter, unread)
    }
}

impl Catalog {
    /// One for each agent that the filter wants. They know no log yet.
    pub fn all(filter: &Filter) -> Vec<Self> {
        let wanted = agents::ALL.iter().filter_map(|agent| {
            let (agent, logs) = (agent.profile().name, agent.saved_logs()?);
            let (known, roots) = Default::default();
            Some(Self { agent, logs, known, roots, has_database: false })
        });
        wanted.filter(|catalog| filter.agent.is_none_or(|name| name == catalog.agent)).collect()
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// Lists all logs, and looks at each.
    pub fn survey(&mut self, filter: &Filter, unread: &Unread) -> Vec<TouchedLog> {
        self.list(filter, unread, |_| true)
    }

    /// Looks at these files. `has_new` says that some may have appeared or been renamed.
    pub fn check(
        &mut self,
        files: &HashSet<PathBuf>,
        has_new: bool,
        filter: &Filter,
        unread: &Unread,
    ) -> Vec<TouchedLog> {
        let is_inside = |file: &&PathBuf| self.roots.iter().any(|root| file.starts_with(root));
        let own: Vec<&PathBuf> = files.iter().filter(is_inside).collect();
        let is_strange = own.iter().any(|file| !self.known.contains_key(file.as_path()));
        if is_strange && (has_new || self.has_database) {
            return self.list(filter, unread, |path| files.contains(path));
        }
        let listed = |file: &PathBuf| {
            let listed = self.known.get(file.as_path())?.listed.as_deref().cloned();
            Some(listed.unwrap_or_else(|| ListedLog::at(file.clone())))
        };
        let listed: Vec<ListedLog> = own.into_iter().filter_map(listed).collect();
        listed.into_iter().filter_map(|log| self.look_at(log)).collect()
    }

    /// Of the files that it knows, only those that `may_have_changed` are looked at.
    fn list(
        &mut self,
        filter: &Filter,
        unread: &Unread,
        may_have_changed: impl Fn(&Path) -> bool,
    ) -> Vec<TouchedLog> {
        let home = etcetera::home_dir().unwrap_or_default();
        let listed = self.logs.find(&Survey { home: &home, area: filter.area.as_ref(), unread });
        self.roots = unread.take_roots();
        self.has_database |= listed.iter().any(|log| log.modified.is_some());
        let mut touched = Vec::new();
        // A database that is locked for a moment has lost nothing.
        let may_be_locked = self.has_database && listed.is_empty();
        if !self.known.is_empty() && !may_be_locked {
            let present: HashSet<&Path> = listed.iter().map(|log| &*log.path).collect();
            let (agent, logs) = (self.agent, self.logs);
            touched.extend(self.known.extract_if(|path, _| !present.contains(&**path)).map(
                |(path, _)| TouchedLog {
                    agent,
                    logs,
                    listed: ListedLog::at(path.into()),
                    written: None,
                },
            ));
        }
        for log in listed {
            let is_settled = |known: &KnownLog| known.written.is_some() && log.modified.is_none();
            if !self.known.get(&*log.path).is_some_and(is_settled) || may_have_changed(&log.path) {
                touched.extend(self.look_at(log));
            }
        }
        touched
    }

    fn look_at(&mut self, log: ListedLog) -> Option<TouchedLog> {
        let of_file =
            || log.path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        let written = log.modified.map(|time| (time, 0)).or_else(of_file);
        let tells_more =
            log.title.is_some() || log.directory.is_some() || log.likely_directory.is_some();
        let is_same = |known: &KnownLog| {
            known.written == written
                && known.listed.as_ref().and_then(|listed| listed.title.as_ref())
                    == log.title.as_ref()
        };
        if self.known.get(&*log.path).is_some_and(is_same) {
            return None;
        }
        let listed = tells_more.then(|| Box::new(log.clone()));
        self.known.insert(log.path.as_path().into(), KnownLog { written, listed });
        Some(TouchedLog { agent: self.agent, logs: self.logs, listed: log, written })
    }
}
