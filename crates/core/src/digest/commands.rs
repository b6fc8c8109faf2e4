//! Which commands still fail, and which failed and later passed.

mod script;
mod verdict;

use std::cmp::Reverse;

use self::script::{Output, Program};
use super::{
    paths::Paths,
    report::{AfterFailure, FailedCommand, Link},
};
use crate::{
    Body, Call, Status,
    rules::cause::{self, Verdict},
};

/// Beyond this many, the failure that matters least is forgotten.
const MOST_FAILURES: usize = 500;

#[derive(Debug, Default)]
pub(super) struct Commands {
    /// The oldest first.
    failures: Vec<Failure>,
}

#[derive(Debug)]
struct Failure {
    command: FailedCommand,
    /// The programs that may have been the one that failed, and whether each has passed since.
    suspects: Vec<(Program, bool)>,
    /// How many edits had been made by then.
    edits: usize,
}

impl Commands {
    /// `edits` counts the edits so far.
    pub fn add(&mut self, call: &Call, block: usize, edits: usize, paths: &Paths) {
        let (Some(text), Status::Succeeded | Status::Failed) =
            (&call.request.subject, call.state())
        else {
            return;
        };
        let programs =
            script::programs(text, call.request.directory.as_deref(), |path| paths.resolve(path));
        let output = || call.output_body().map(Body::load).unwrap_or_default();
        let hides_code = |program: &Program| program.is_ignored || program.output != Output::Direct;
        let is_one_chain = programs.iter().all(|program| !program.is_ignored);
        let mut suspects = Vec::new();
        let mut exit_code = call.outcome.exit_code.filter(|code| *code != 0);
        if call.state() == Status::Failed {
            // `make | grep error` exits with 1 if there is none.
            let is_filtered = |last: &Program| last.output == Output::Filtered && last.is_check();
            if exit_code == Some(1)
                && programs.last().is_some_and(is_filtered)
                && output().trim().is_empty()
            {
                return programs.iter().for_each(|program| self.ran(program, Verdict::Unclear));
            }
            let last = programs.len().saturating_sub(1);
            let all = programs.into_iter().enumerate();
            suspects.extend(
                all.filter(|(at, program)| *at == last || program.is_check()).map(|pair| pair.1),
            );
        } else {
            let mut read = None;
            for mut program in programs {
                if call.outcome.lacks_exit_code {
                    program.output = program.output.max(Output::End);
                }
                let is_check = program.is_check();
                let verdict = if !hides_code(&program) {
                    Verdict::Passed
                } else if is_check || self.suspects(&program) {
                    // What follows an ignored program can print anything after it.
                    let through =
                        if program.is_ignored { Output::Filtered } else { program.output };
                    let verdicts = read.get_or_insert_with(|| (output(), [None; 4]));
                    *verdicts.1[through as usize]
                        .get_or_insert_with(|| verdict::of_output(&verdicts.0, through))
                } else {
                    continue;
                };
                match verdict {
                    Verdict::Failed if is_check => suspects.push(program),
                    verdict => self.ran(&program, verdict),
                }
            }
            if suspects.is_empty() {
                return;
            }
            exit_code = None;
        }
        let is_check = suspects.iter().any(Program::is_check);
        let command = FailedCommand {
            command: text.clone(),
            exit_code,
            cause: call
                .outcome
                .reason
                .clone()
                .or_else(|| cause::quote(&output(), is_check || is_one_chain)),
            failures: 1,
            is_check,
            since: AfterFailure::Nothing,
            link: Link { block, call: call.id.clone() },
            brief: script::brief(text, suspects.iter().find_map(Program::check), |path| {
                paths.resolve(path)
            }),
        };
        let suspects = suspects.into_iter().map(|program| (program, false)).collect();
        self.fail(Failure { command, suspects, edits });
    }

    fn suspects(&self, program: &Program) -> bool {
        self.failures.iter().any(|failure| failure.suspects(program))
    }

    fn ran(&mut self, program: &Program, verdict: Verdict) {
        let check = if verdict == Verdict::Passed { program.check() } else { None };
        for failure in self.failures.iter_mut().filter(|failure| !failure.has_passed()) {
            if check.is_some() && failure.check() == check {
                failure.command.since = AfterFailure::SimilarPassed;
            }
            let mut same = failure.suspects.iter_mut().filter(|(own, _)| own.is_same(program));
            let Some((_, has_passed)) = same.find(|(_, has_passed)| !has_passed) else { continue };
            *has_passed = verdict == Verdict::Passed;
            if failure.suspects.iter().all(|(_, has_passed)| *has_passed) {
                failure.command.since = AfterFailure::Passed;
            } else if verdict == Verdict::Unclear {
                failure.command.since = AfterFailure::UnclearRun;
            }
        }
    }

    fn fail(&mut self, mut new: Failure) {
        let is_repeated = |old: &mut Failure| {
            let mut shared = old.suspects.iter().map(|(program, _)| new.suspects(program));
            match old.suspects.len() {
                0 => old.command.command == new.command.command,
                // What may be failing again has not recovered.
                _ if old.has_passed() => shared.any(|is_shared| is_shared),
                count => count == new.suspects.len() && shared.all(|is_shared| is_shared),
            }
        };
        let repeated = self.failures.extract_if(.., is_repeated);
        new.command.failures += repeated.map(|old| old.command.failures).sum::<usize>();
        if self.failures.len() >= MOST_FAILURES {
            let weight = |at: &usize| {
                (!self.failures[*at].has_passed(), self.failures[*at].command.is_check)
            };
            self.failures.remove((0..self.failures.len()).min_by_key(weight).unwrap_or(0));
        }
        self.failures.push(new);
    }

    /// Those that still fail, and those that have recovered.
    pub fn finish(self, edits: usize) -> (Vec<FailedCommand>, Vec<FailedCommand>) {
        let finish = |Failure { mut command, edits: before, .. }| {
            if command.since == AfterFailure::Nothing && command.is_check && before < edits {
                command.since = AfterFailure::Edits;
            }
            command
        };
        let mut commands: Vec<FailedCommand> =
            self.failures.into_iter().rev().map(finish).collect();
        commands.sort_by_key(|command| {
            (Reverse(command.is_check), command.since == AfterFailure::SimilarPassed)
        });
        commands.into_iter().partition(|command| command.since != AfterFailure::Passed)
    }
}

impl Failure {
    fn suspects(&self, program: &Program) -> bool {
        self.suspects.iter().any(|(own, _)| own.is_same(program))
    }

    /// Such as `go test`, if the chain holds only one kind of check.
    fn check(&self) -> Option<&[String]> {
        let mut checks = self.suspects.iter().filter_map(|(program, _)| program.check());
        checks.next().filter(|first| checks.all(|other| other == *first))
    }

    fn has_passed(&self) -> bool {
        self.command.since == AfterFailure::Passed
    }
}
