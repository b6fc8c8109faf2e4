//! The last run of each test, build and linter.

use std::sync::Arc;

use super::{
    Moment,
    run::{Run, one_line},
};
use crate::{
    digest::{
        files::FileTracker,
        report::{Check, CheckResult},
    },
    script::{flow::Program, invocation::CommandKind, results::RunResult},
};

/// Beyond this many, the oldest that did not fail is forgotten.
const MOST_CHECKS: usize = 200;

#[derive(Clone, Debug, Default)]
pub(super) struct Checks {
    /// The oldest first.
    runs: Vec<LastRun>,
}

#[derive(Clone, Debug)]
struct LastRun {
    run: Arc<Run>,
    moment: Moment,
    /// How often it, or a part of it, failed before this run.
    earlier_failures: usize,
    is_in_hook: bool,
}

impl Checks {
    pub fn add(&mut self, run: &Arc<Run>, moment: &Moment) {
        match (run.invocation().kind, run.result) {
            (_, RunResult::Skipped) => {}
            (CommandKind::Check(_), _) => self.replace(Arc::clone(run), moment, false),
            (kind, RunResult::Passed) => {
                for (text, invocation) in run.inner.iter().filter(|(_, check)| !check.relays()) {
                    let program = Program {
                        text: one_line(text),
                        invocation: invocation.clone(),
                        ..run.program.clone()
                    };
                    let own = Run {
                        program,
                        result: run.result,
                        inner: Vec::new(),
                        passed_tools: Vec::new(),
                        place: None,
                    };
                    self.replace(Arc::new(own), moment, matches!(kind, CommandKind::Delivery(_)));
                }
            }
            _ => {}
        }
    }

    /// A run takes the place of those that it covers. Without a result, only that of its like.
    fn replace(&mut self, run: Arc<Run>, moment: &Moment, is_in_hook: bool) {
        let has_result = matches!(run.result, RunResult::Passed | RunResult::Failed);
        let is_outdated = |old: &mut LastRun| {
            run.retries(&old.run) || (run.covers(&old.run) && (has_result || old.run.covers(&run)))
        };
        let failures =
            |old: LastRun| old.earlier_failures + usize::from(old.run.result == RunResult::Failed);
        let earlier_failures = self.runs.extract_if(.., is_outdated).map(failures).sum();
        if self.runs.len() >= MOST_CHECKS {
            self.runs.remove(
                self.runs.iter().position(|old| old.run.result != RunResult::Failed).unwrap_or(0),
            );
        }
        self.runs.push(LastRun { run, moment: moment.clone(), earlier_failures, is_in_hook });
    }

    /// The latest first, but each tool's latest before any tool's second.
    pub fn finish(mut self, files: &FileTracker, changing_commands: usize) -> Vec<Check> {
        self.runs.reverse();
        let names = |at: usize| &self.runs[at].run.invocation().names;
        let mut order: Vec<usize> = (0..self.runs.len()).collect();
        order.sort_by_cached_key(|&at| (0..at).filter(|later| names(*later) == names(at)).count());
        let check = |LastRun { run, moment, earlier_failures, is_in_hook }: &LastRun| Check {
            command: run.text(),
            result: match run.result {
                RunResult::Passed => CheckResult::Passed,
                RunResult::Failed | RunResult::NeverStarted => CheckResult::Failed,
                _ => CheckResult::Unknown,
            },
            files_changed_since: files.changed_since(moment.edits),
            changing_commands_since: changing_commands - moment.changing_commands,
            earlier_failures: *earlier_failures,
            is_in_hook: *is_in_hook,
            link: moment.link.clone(),
        };
        order.into_iter().map(|at| check(&self.runs[at])).collect()
    }
}
