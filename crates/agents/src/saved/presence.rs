//! Whether a conversation's agent is still there, and what it says of itself.

use std::{
    collections::HashMap,
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    interface::{LifeSign, Signs, Statement},
    logs::file_name,
    processes::{Processes, pane_of},
    skim::Saved,
    tmux::{Pane, PaneTitles},
};

/// This machine's status files, processes and panes. It remembers what is costly to find out.
#[derive(Default)]
pub struct Machine {
    /// By folder, each with the time of its writing.
    signs: HashMap<PathBuf, Vec<(LifeSign, SystemTime)>>,
    processes: Processes,
    panes: HashMap<u32, Option<Pane>>,
    titles: PaneTitles,
}

/// An agent that is there.
#[derive(Default)]
pub(super) struct Presence {
    pub statement: Option<Statement>,
    /// The process that a sign names.
    pid: Option<u32>,
    /// The pane that a sign names.
    pane: Option<String>,
}

impl Machine {
    /// Status files are read once, until this is called.
    pub fn look_again(&mut self) {
        self.signs.clear();
    }

    /// `None` if the agent is gone.
    pub(super) fn presence(&mut self, saved: &Saved) -> Option<Presence> {
        let is_there = match saved.logs().interface().signs {
            Signs::StatusFiles { folder, read } => {
                return self.by_status_file(&saved.id, folder(&saved.path)?, read);
            }
            Signs::BesideLog { pid } => {
                let named = files(saved.path.parent()?)
                    .filter_map(|file| Some((pid(file_name(&file))?, written(&file)?)));
                let mut living =
                    named.filter(|(pid, time)| self.processes.has_writer(*pid, None, *time));
                return living
                    .next()
                    .map(|(pid, _)| Presence { pid: Some(pid), ..Presence::default() });
            }
            Signs::Lock(path) => path(saved).and_then(|path| is_locked(&path)),
            Signs::None => None,
        };
        is_there.unwrap_or_else(|| !self.processes_of(saved).is_empty()).then(Presence::default)
    }

    /// Of several processes that have the conversation open, one that waits or works counts first.
    fn by_status_file(
        &mut self,
        id: &str,
        folder: PathBuf,
        read: fn(&Path) -> Option<LifeSign>,
    ) -> Option<Presence> {
        let signs = self.signs.entry(folder).or_insert_with_key(|folder| {
            files(folder).filter_map(|file| read(&file).zip(written(&file))).collect()
        });
        let living = signs.iter().filter(|(sign, written)| {
            sign.conversation == id
                && self.processes.has_writer(sign.pid, sign.start_ticks, *written)
        });
        let (sign, _) = living.min_by_key(|(sign, _)| match sign.statement {
            Some(Statement::Waiting) => 0,
            Some(Statement::Busy) => 1,
            None => 2,
            Some(Statement::InDialog | Statement::Idle) => 3,
        })?;
        Some(Presence { statement: sign.statement, pid: Some(sign.pid), pane: sign.pane.clone() })
    }

    /// The ids of the processes that may be its agent, each with whether it has a window.
    fn processes_of(&mut self, saved: &Saved) -> Vec<(u32, bool)> {
        let Some(directory) = &saved.directory else { return Vec::new() };
        let written = written(&saved.path).unwrap_or(saved.modified);
        let found = self.processes.in_directory(saved.agent, directory, written);
        found.iter().map(|process| (process.pid, !process.is_daemon)).collect()
    }

    /// The panes that its agent may be in, with their titles.
    fn panes(&mut self, saved: &Saved, presence: &Presence) -> Vec<(Pane, String)> {
        let processes =
            presence.pid.map_or_else(|| self.processes_of(saved), |pid| vec![(pid, true)]);
        let with_window = processes.into_iter().filter(|(_, has_window)| *has_window);
        let mut panes: Vec<Option<Pane>> = with_window
            .map(|(pid, _)| self.panes.entry(pid).or_insert_with(|| pane_of(pid)).clone())
            .collect();
        if let ([None], Some(id)) = (&panes[..], &presence.pane) {
            panes = vec![Pane::new(id, None)];
        }
        let mut titled: Vec<(Pane, String)> = Vec::new();
        // If one of them runs outside tmux, that may be the one.
        for pane in panes.into_iter().collect::<Option<Vec<_>>>().unwrap_or_default() {
            if titled.iter().all(|(known, _)| *known != pane) {
                titled.extend(self.titles.of(&pane).map(|title| (pane, title)));
            }
        }
        if titled.iter().any(|(_, title)| title.contains(&saved.title)) {
            titled.retain(|(_, title)| title.contains(&saved.title));
        }
        titled
    }

    /// Where it is not known which of several panes is its own, all have to say the same.
    pub(super) fn by_title(&mut self, saved: &Saved, presence: &Presence) -> Option<Statement> {
        let read = saved.logs().interface().read_title?;
        let mut statements = self.panes(saved, presence).into_iter().map(|(_, title)| read(&title));
        let first = statements.next()?;
        if statements.all(|other| other == first) { first } else { None }
    }

    /// The pane of tmux in which its agent runs, if only one can be.
    pub fn pane(&mut self, saved: &Saved) -> Option<Pane> {
        let presence = self.presence(saved)?;
        <[_; 1]>::try_from(self.panes(saved, &presence)).ok().map(|[(pane, _)]| pane)
    }

    /// An agent may have been started for the turn that has just begun.
    pub fn expect_new_process(&mut self) {
        self.processes.forget();
        self.panes.clear();
    }
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The latest time at which it can have been written. A copy may keep an earlier one.
fn written(file: &Path) -> Option<SystemTime> {
    let metadata = file.metadata().ok()?;
    metadata.modified().ok().max(metadata.created().ok())
}

/// `None` if there is no such file, or its lock cannot be tried.
fn is_locked(path: &Path) -> Option<bool> {
    if !path.is_file() {
        return None;
    }
    match File::open(path).ok()?.try_lock_shared() {
        Ok(()) => Some(false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}
