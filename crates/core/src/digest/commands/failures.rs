//! Which commands still fail, which of those need attention, and which have recovered.

use std::{cmp::Reverse, sync::Arc};

use super::{Moment, run::Run};
use crate::{
    Call,
    digest::{
        files::FileTracker,
        report::{Attention, AttentionKind, FailedCommand, LaterRun, Report, StandingFailure},
    },
    rules::{cause, outcome::ScriptOutcome},
    script::{invocation::CommandKind, results::RunResult},
};

/// Beyond this many, the failure that matters least is forgotten.
const MOST_FAILURES: usize = 500;

#[derive(Clone, Debug, Default)]
pub(super) struct Failures {
    /// The oldest first.
    failures: Vec<Failure>,
}

/// The last failure of a command.
#[derive(Clone, Debug)]
struct Failure {
    command: FailedCommand,
    /// The programs that have to succeed before it has recovered.
    suspects: Vec<Suspect>,
    moment: Moment,
}

#[derive(Clone, Debug)]
struct Suspect {
    run: Arc<Run>,
    cause: Option<String>,
    later: Option<LaterRun>,
    state: SuspectState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SuspectState {
    Standing,
    /// It never started, and then ran another way without being seen to pass.
    Retried,
    Cleared,
}

impl Failures {
    /// Takes in what a later run says about the failures so far.
    pub fn follow(&mut self, run: &Run) {
        if run.invocation().kind == CommandKind::Preparation {
            return;
        }
        let suspects = self.failures.iter_mut().flat_map(|failure| &mut failure.suspects);
        for suspect in suspects.filter(|suspect| suspect.state != SuspectState::Cleared) {
            let is_retry = run.retries(&suspect.run);
            match run.result {
                RunResult::Passed if is_retry || run.covers(&suspect.run) => {
                    suspect.state = SuspectState::Cleared
                }
                _ if is_retry => suspect.state = SuspectState::Retried,
                RunResult::Passed if run.invocation().is_check() && suspect.run.covers(run) => {
                    suspect.later = Some(LaterRun::NarrowerPassed);
                }
                RunResult::Unknown if run.covers(&suspect.run) => {
                    suspect.later = Some(LaterRun::Unclear)
                }
                _ => {}
            }
        }
    }

    /// `runs` are those of a call that failed.
    pub fn add(&mut self, call: &Call, runs: &[Arc<Run>], outcome: &ScriptOutcome, moment: Moment) {
        let suspect = |run: &Arc<Run>| Suspect {
            cause: cause::quote(call, outcome, Some(run.invocation())),
            run: Arc::clone(run),
            later: None,
            state: SuspectState::Standing,
        };
        let suspects: Vec<Suspect> = suspects(runs).into_iter().map(suspect).collect();
        let command = FailedCommand {
            command: call.request.subject.clone().unwrap_or_default(),
            exit_code: call.outcome.exit_code.filter(|code| *code != 0),
            cause: suspects
                .first()
                .map_or_else(|| cause::quote(call, outcome, None), |first| first.cause.clone()),
            failures: 1,
            link: moment.link.clone(),
        };
        let mut new = Failure { command, suspects, moment };
        for old in self.failures.extract_if(.., |old| old.is_repeated_by(&new)).collect::<Vec<_>>()
        {
            new.command.failures += old.command.failures;
            // If nothing was edited in between, a run that hid its cause has that of the one before.
            if new.command.cause.is_none() && old.moment.edits == new.moment.edits {
                new.suspects
                    .iter_mut()
                    .take(1)
                    .for_each(|first| first.cause.clone_from(&old.command.cause));
                new.command.cause = old.command.cause;
            }
        }
        if self.failures.len() >= MOST_FAILURES {
            let weight =
                |at: &usize| (!self.failures[*at].has_recovered(), self.failures[*at].matters());
            self.failures.remove((0..self.failures.len()).min_by_key(weight).unwrap_or(0));
        }
        self.failures.push(new);
    }

    pub fn finish(mut self, report: &mut Report, files: &FileTracker) {
        self.failures.reverse();
        let standing: Vec<(&Failure, &Suspect)> = (self.failures.iter())
            .flat_map(|failure| failure.needing_attention().map(move |suspect| (failure, suspect)))
            .collect();
        for (at, (failure, suspect)) in standing.iter().enumerate() {
            // Of two that are the same the later stands, and else the wider.
            let stands_for_it = |(other_at, (_, other)): (usize, &(&Failure, &Suspect))| {
                other_at != at
                    && other.run.covers(&suspect.run)
                    && (other_at < at || !suspect.run.covers(&other.run))
            };
            if !standing.iter().enumerate().any(stands_for_it) {
                report.attention.push(failure.attention(suspect, files));
            }
        }
        self.failures.sort_by_key(|failure| Reverse(failure.matters()));
        for failure in self.failures {
            if failure.has_recovered() { &mut report.recovered } else { &mut report.failing }
                .push(failure.command);
        }
    }
}

/// The checks and deliveries that went wrong or, if there are none, the other programs that did.
fn suspects(runs: &[Arc<Run>]) -> Vec<&Arc<Run>> {
    let went_wrong = |run: &Run| {
        matches!(run.result, RunResult::Failed | RunResult::Suspected | RunResult::NeverStarted)
    };
    let has_check_failed = runs.iter().any(|run| run.invocation().is_check() && went_wrong(run));
    // A delivery that was skipped is still to be made. A check only waits for the one before it.
    let is_missed = |run: &Run| {
        run.result == RunResult::Skipped && !(run.invocation().is_check() && has_check_failed)
    };
    let mattering =
        runs.iter().filter(|run| run.invocation().matters() && (went_wrong(run) || is_missed(run)));
    let mattering: Vec<_> = mattering.collect();
    if mattering.is_empty() {
        runs.iter().filter(|run| went_wrong(run)).collect()
    } else {
        mattering
    }
}

impl Failure {
    fn has_recovered(&self) -> bool {
        !self.suspects.is_empty()
            && self.suspects.iter().all(|suspect| suspect.state == SuspectState::Cleared)
    }

    fn matters(&self) -> bool {
        self.suspects.iter().any(|suspect| suspect.run.invocation().matters())
    }

    fn is_repeated_by(&self, new: &Self) -> bool {
        let fails_again = |old: &Suspect| {
            new.suspects.iter().any(|new| new.run.covers(&old.run) && old.run.covers(&new.run))
        };
        let mut open =
            self.suspects.iter().filter(|suspect| suspect.state != SuspectState::Cleared);
        match self.suspects[..] {
            [] => self.command.command == new.command.command,
            // What is failing again has not recovered.
            _ if self.has_recovered() => self.suspects.iter().any(fails_again),
            _ => open.all(fails_again),
        }
    }

    /// Each program that is known to have failed, or else the first of the others that stand.
    fn needing_attention(&self) -> impl Iterator<Item = &Suspect> {
        let standing = self.suspects.iter().filter(|suspect| {
            suspect.state == SuspectState::Standing && suspect.run.invocation().matters()
        });
        let is_certain = |suspect: &Suspect| suspect.run.result == RunResult::Failed;
        standing
            .enumerate()
            .filter(move |(at, suspect)| *at == 0 || is_certain(suspect))
            .map(|(_, suspect)| suspect)
    }

    fn attention(&self, suspect: &Suspect, files: &FileTracker) -> Attention {
        let is_check = suspect.run.invocation().is_check();
        let is_open = |other: &&Suspect| {
            other.state == SuspectState::Standing && other.run.result != RunResult::Failed
        };
        // With it stand those that may have failed in its place, or that it kept from running.
        let others = self
            .suspects
            .iter()
            .filter(|other| !Arc::ptr_eq(&other.run, &suspect.run))
            .filter(is_open);
        let (skipped, suspected): (Vec<_>, Vec<_>) =
            others.partition(|other| other.run.result == RunResult::Skipped);
        let texts = [suspect].into_iter().chain(suspected).map(|suspect| suspect.run.text());
        let failure = StandingFailure {
            exit_code: self.command.exit_code,
            failures: self.command.failures,
            has_run: !matches!(suspect.run.result, RunResult::Skipped | RunResult::NeverStarted),
            skipped: skipped
                .iter()
                .filter_map(|other| other.run.invocation().names.first().cloned())
                .collect(),
            later: suspect.later,
            files_changed_since: if is_check { files.changed_since(self.moment.edits) } else { 0 },
        };
        Attention {
            kind: if is_check { AttentionKind::Check } else { AttentionKind::Delivery },
            command: Some(self.command.command.clone()),
            subject: texts.collect::<Vec<_>>().join(" && "),
            cause: suspect.cause.clone(),
            link: Some(self.moment.link.clone()),
            failure: Some(failure),
        }
    }
}
