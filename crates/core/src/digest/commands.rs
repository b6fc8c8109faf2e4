//! What a conversation's commands amount to: what still fails, what was checked and delivered, and
//! what changed files out of the log's sight.

mod checks;
mod deliveries;
mod failures;
mod run;

use std::sync::Arc;

use foldhash::HashMap;

use self::{checks::Checks, failures::Failures, run::Run};
use super::{
    files::FileTracker,
    paths::Paths,
    report::{Link, Report, Unseen, UnseenKind},
};
use crate::{
    Call, Status,
    full_path::FullPath,
    rules::outcome::{self, ScriptOutcome},
    script::{
        flow::Program,
        invocation::{CommandKind, Invocation},
        nested::{self, NestedChecks},
        results::RunResult,
    },
};

/// Bounds on what is remembered, of tasks and of commands that change files.
const MOST_TASKS: usize = 200;
const MOST_UNSEEN: usize = 500;

/// When something happened.
#[derive(Clone, Debug, Default)]
struct Moment {
    link: Link,
    /// How many edits there had been, and how many commands that change files.
    edits: usize,
    changing_commands: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Commands {
    failures: Failures,
    checks: Checks,
    delivered: super::report::Delivered,
    unseen: Vec<Unseen>,
    changing_commands: usize,
    /// What each task ran when that was last seen, by its directory and names.
    tasks: HashMap<(String, Vec<String>), NestedChecks>,
    /// The edits that there had been when each command in the background began, by its id.
    in_background: HashMap<String, usize>,
}

impl Commands {
    /// `edits` counts the edits so far.
    pub fn add(&mut self, call: &Call, link: Link, edits: usize, paths: &Paths) {
        if call.state() == Status::Background && self.in_background.len() < MOST_TASKS {
            self.in_background.entry(call.id.clone()).or_insert(edits);
        }
        let Some(outcome) = ScriptOutcome::of(call, true) else {
            return self.add_unfinished(call, &link);
        };
        let edits = self.in_background.remove(&call.id).unwrap_or(edits);
        let mut moment = Moment { link, edits, changing_commands: self.changing_commands };
        let (base, mut runs) = (paths.directory_of(call), Vec::new());
        let sole_task = sole_task(&outcome.programs);
        for (at, (program, &result)) in
            outcome.programs.iter().cloned().zip(&outcome.results).enumerate()
        {
            if !matches!(result, RunResult::Skipped | RunResult::NeverStarted) {
                self.note_change(call, &program, &moment.link);
                moment.changing_commands = self.changing_commands;
            }
            let run = Arc::new(self.run(
                program,
                result,
                &outcome,
                sole_task == Some(at),
                [paths.start(), &base],
            ));
            self.failures.follow(&run);
            self.checks.add(&run, &moment);
            self.delivered.add(&run, &outcome);
            runs.push(run);
        }
        if call.state() == Status::Failed {
            self.failures.add(call, &runs, &outcome, moment);
        }
    }

    /// A command that was cancelled, or went to the background, may still have changed files.
    fn add_unfinished(&mut self, call: &Call, link: &Link) {
        if call.state() != Status::Rejected {
            for program in outcome::programs(call).unwrap_or_default() {
                self.note_change(call, &program, link);
            }
        }
    }

    fn note_change(&mut self, call: &Call, program: &Program, link: &Link) {
        // Some agents record what their commands change.
        if !program.changes_files() || !call.outcome.diffs.is_empty() {
            return;
        }
        self.changing_commands += 1;
        let text = change_text(program);
        if self.unseen.len() < MOST_UNSEEN && self.unseen.iter().all(|known| known.text != text) {
            self.unseen.push(Unseen { kind: UnseenKind::Command, text, link: Some(link.clone()) });
        }
    }

    /// The conversation began in `start`, and was in `base` for this script.
    fn run(
        &mut self,
        mut program: Program,
        result: RunResult,
        outcome: &ScriptOutcome,
        is_sole_task: bool,
        [start, base]: [&FullPath; 2],
    ) -> Run {
        let resolve = |path: &str| {
            let path = base.join(path);
            path.within(start).unwrap_or(path.key()).to_owned()
        };
        let invocation = &mut program.invocation;
        invocation.locate(&resolve);
        // What is tried out in a scratch folder says nothing about the project.
        let makes_folder = outcome.programs.iter().any(|program| program.invocation.is("mktemp"));
        let is_scratch = invocation.directory.as_deref().is_some_and(|directory| {
            invocation.is_temporary(directory) || (makes_folder && directory.starts_with('$'))
        });
        if is_scratch && invocation.matters() {
            invocation.kind = CommandKind::Other;
        }
        let mut inner = Vec::new();
        if may_run_checks(invocation) {
            inner = nested::checks(invocation, &outcome.output, is_sole_task);
            inner.iter_mut().for_each(|(_, check)| check.locate(&resolve));
        }
        // A pipe often cuts off the start of the output, where a runner says what it runs.
        if invocation.relays() && invocation.is_bare() && self.tasks.len() < MOST_TASKS {
            let known = self
                .tasks
                .entry((invocation.home().to_owned(), invocation.names.clone()))
                .or_default();
            if inner.len() >= known.len() {
                known.clone_from(&inner);
            }
            inner.clone_from(known);
        }
        let successes = outcome.verdicts.iter().filter(|verdict| verdict.is_success());
        let passed_tools = successes.map(|verdict| verdict.tools).collect();
        let place = invocation.directory.as_ref().map(|directory| base.join(directory));
        let place = place
            .filter(|place| place != base)
            .map(|place| place.within(base).unwrap_or(place.text()).to_owned());
        Run { program, result, inner, passed_tools, place }
    }

    pub fn finish(self, report: &mut Report, files: &FileTracker) {
        self.failures.finish(report, files);
        report.checks = self.checks.finish(files, self.changing_commands);
        report.delivered = self.delivered;
        report.unseen.extend(self.unseen);
    }
}

/// A program that changes files, on one line, with the file that it is redirected to.
pub(super) fn change_text(program: &Program) -> String {
    let redirection = program
        .written
        .first()
        .filter(|file| !program.text.contains(*file) && !program.invocation.is_temporary(file));
    format!(
        "{}{}",
        run::one_line(&program.text),
        redirection
            .map(|file| format!(" {} {file}", if program.appends { ">>" } else { ">" }))
            .unwrap_or_default()
    )
}

/// A task does, and so do the hooks of a commit or a push.
fn may_run_checks(invocation: &Invocation) -> bool {
    invocation.relays() || matches!(invocation.kind, CommandKind::Delivery(_))
}

/// The index of the one program whose runner can have echoed the commands in the output.
fn sole_task(programs: &[Program]) -> Option<usize> {
    let mut tasks = (0..programs.len()).filter(|at| may_run_checks(&programs[*at].invocation));
    let first = tasks.next()?;
    let are_hooks =
        tasks.all(|at| !programs[at].invocation.relays() && !programs[first].invocation.relays());
    (are_hooks && !programs.iter().any(|program| program.prints_file)).then_some(first)
}
