//! The commands that change files, and which files and folders each one names.

use foldhash::HashMap;
use regex::Regex;

use super::{Maker, Origin};
use crate::{
    Call, Status,
    digest::{commands::change_text, report::ChangeKind},
    full_path::FullPath,
    rules::outcome::{self, ScriptOutcome},
    script::{
        flow,
        results::RunResult,
        targets::{Target, TargetReach},
    },
};

#[derive(Clone, Debug, Default)]
pub(super) struct NamingCommands {
    /// Each as an origin, in their order.
    commands: Vec<Origin>,
    /// By a path's key, the commands that name it.
    paths: HashMap<String, Vec<(usize, TargetReach)>>,
    /// The same for keys with wildcards.
    patterns: Vec<(String, usize, TargetReach)>,
}

impl NamingCommands {
    /// `base` is the conversation's directory at that time.
    pub fn add(&mut self, call: &Call, base: &FullPath, maker: impl Fn() -> Maker) {
        let has_not_run =
            matches!(call.state(), Status::Pending | Status::Waiting | Status::Rejected);
        if has_not_run || call.folds() {
            return;
        }
        let programs = outcome::programs(call).unwrap_or_default();
        if !programs.iter().any(flow::Program::changes_files) {
            return;
        }
        let results =
            ScriptOutcome::of(call, false).map(|outcome| outcome.results).unwrap_or_default();
        for (at, program) in programs.iter().enumerate() {
            let is_skipped =
                matches!(results.get(at), Some(RunResult::Skipped | RunResult::NeverStarted));
            if is_skipped || !program.changes_files() {
                continue;
            }
            let command = self.commands.len();
            self.commands.push(Origin::Command(maker(), change_text(program)));
            for Target { path, reach } in program.targets() {
                let key = base.join(&path).key().to_owned();
                if path.contains(['*', '?']) {
                    self.patterns.push((key, command, reach));
                } else {
                    self.paths.entry(key).or_default().push((command, reach));
                }
            }
        }
    }

    pub fn names(&self, file: &FullPath) -> bool {
        self.paths.contains_key(file.key())
    }

    pub fn index(&self) -> CommandIndex<'_> {
        let compile = |(key, command, reach): &(String, usize, TargetReach)| {
            let pattern = regex::escape(key).replace(r"\*\*/", "(?:[^/]+/)*");
            let pattern = pattern.replace(r"\*", "[^/]*").replace(r"\?", "[^/]");
            Some((Regex::new(&format!("^{pattern}$")).ok()?, *command, *reach))
        };
        CommandIndex { known: self, patterns: self.patterns.iter().filter_map(compile).collect() }
    }
}

pub(super) struct CommandIndex<'a> {
    known: &'a NamingCommands,
    patterns: Vec<(Regex, usize, TargetReach)>,
}

impl CommandIndex<'_> {
    /// The last command that names the file by one of these paths, or else its nearest folder.
    pub fn origin(&self, paths: &[FullPath], kind: &ChangeKind) -> Origin {
        let is_gone = matches!(kind, ChangeKind::Deleted | ChangeKind::Moved(_));
        let nearest = |file: &FullPath| {
            let key = file.key();
            let folders = key.rmatch_indices('/').map(|(slash, _)| &key[..slash]);
            [key].into_iter().chain(folders).enumerate().find_map(|(height, named)| {
                let exact = self.known.paths.get(named).into_iter().flatten().copied();
                let wild = self.patterns.iter().filter(|(pattern, ..)| pattern.is_match(named));
                let all = exact.chain(wild.map(|(_, command, reach)| (*command, *reach)));
                let reaching = all.filter(|(_, reach)| reach.covers(key, height > 0, is_gone));
                Some((std::cmp::Reverse(height), reaching.map(|(command, _)| command).max()?))
            })
        };
        let found = paths.iter().filter_map(nearest).max();
        found.map_or(Origin::Unknown, |(_, command)| self.known.commands[command].clone())
    }
}
