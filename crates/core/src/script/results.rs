//! How each program of a script fared, from the script's one exit code and its output.

use super::{
    complaints,
    flow::{Joint, Program, Visible},
    invocation::CommandKind,
    tools::{Purpose, Voice},
    verdicts::{self, Meaning, Verdict},
};

/// What is known of how the whole script ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScriptExit {
    Success,
    Failure,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RunResult {
    Passed,
    Failed,
    /// It is one of several, of which one failed.
    Suspected,
    /// It could not begin its work.
    NeverStarted,
    /// The shell did not run it, since a program before it failed.
    Skipped,
    Unknown,
}

/// Whether the exit code leaves the result of a program that matters, or may matter, open.
pub(crate) fn needs_output(programs: &[Program], exit: ScriptExit) -> bool {
    let is_open = |program: &Program| {
        (program.invocation.matters() || program.invocation.kind == CommandKind::Script)
            && (exit == ScriptExit::Unknown || !program.decides_script)
    };
    exit == ScriptExit::Failure || programs.iter().any(is_open)
}

/// A result for each program. `verdicts` are those of `output`. A script that turns out to run
/// tests becomes a check.
pub(crate) fn results(
    programs: &mut [Program],
    exit: ScriptExit,
    output: &str,
    verdicts: &[Verdict],
) -> Vec<RunResult> {
    recognise_tests(programs, verdicts);
    let evidence = ScriptEvidence::new(programs, exit, output, verdicts);
    let mut results: Vec<_> = (0..programs.len()).map(|at| evidence.by_output(at)).collect();
    for (at, program) in programs.iter().enumerate() {
        if evidence.is_proven(at) || (program.decides_pipeline && evidence.is_witnessed(at)) {
            results[at] = RunResult::Passed;
        }
    }
    if exit == ScriptExit::Failure {
        evidence.blame(&mut results);
    }
    // After a failure, the rest of its `&&` chain did not run.
    let mut is_broken = false;
    for (at, (program, result)) in programs.iter().zip(&mut results).enumerate() {
        is_broken &= program.joint.is_none_or(|joint| joint == Joint::And);
        if is_broken && !evidence.has_spoken(at) && !evidence.is_proven(at) {
            *result = RunResult::Skipped;
        }
        is_broken |= program.decides_pipeline
            && matches!(result, RunResult::Failed | RunResult::NeverStarted);
    }
    results
}

fn recognise_tests(programs: &mut [Program], verdicts: &[Verdict]) {
    let sums_up_tests = |verdict: &Verdict| {
        matches!(verdict.meaning, Meaning::Failed | Meaning::Passed | Meaning::PartPassed)
            && verdict.tools.serves(Purpose::Test)
    };
    if programs.iter().any(|program| program.invocation.matters() || program.prints_file) {
        return;
    }
    let mut scripts =
        programs.iter_mut().filter(|program| program.invocation.kind == CommandKind::Script);
    if let (Some(only), None, true) =
        (scripts.next(), scripts.next(), verdicts.iter().any(sums_up_tests))
    {
        only.invocation.kind = CommandKind::Check(Purpose::Test);
    }
}

struct ScriptEvidence<'a> {
    programs: &'a [Program],
    exit: ScriptExit,
    output: &'a str,
    /// For each program the verdicts that fit it best, and whether each fits no other as well.
    said: Vec<Vec<(&'a Verdict, bool)>>,
    /// Whether the output also holds the contents of files, which can quote anything.
    may_quote: bool,
}

impl<'a> ScriptEvidence<'a> {
    fn new(
        programs: &'a [Program],
        exit: ScriptExit,
        output: &'a str,
        verdicts: &'a [Verdict],
    ) -> Self {
        let may_quote =
            programs.iter().any(|program| program.prints_file || program.invocation.is("gh"));
        let mut evidence =
            Self { programs, exit, output, said: vec![Vec::new(); programs.len()], may_quote };
        for verdict in verdicts {
            let fit = |at: usize| {
                let program = &programs[at].invocation;
                let is_bystander =
                    matches!(program.kind, CommandKind::Preparation | CommandKind::Printer)
                        && verdict.meaning != Meaning::NeverStarted;
                if is_bystander || (verdict.is_failure() && evidence.is_proven(at)) {
                    None
                } else {
                    verdict.fit(program)
                }
            };
            let fits: Vec<_> = (0..programs.len()).map(fit).collect();
            let best = fits.iter().flatten().max();
            let owners: Vec<_> =
                (0..fits.len()).filter(|at| best.is_some() && fits[*at].as_ref() == best).collect();
            // Any check in a script of several may be the one that a success is about.
            let is_exclusive = owners.len() == 1 && verdict.meaning != Meaning::Trouble;
            owners.into_iter().for_each(|at| evidence.said[at].push((verdict, is_exclusive)));
        }
        evidence
    }

    fn is_proven(&self, at: usize) -> bool {
        self.exit == ScriptExit::Success && self.programs[at].decides_script
    }

    fn says(&self, at: usize, meanings: &[Meaning]) -> bool {
        self.said[at].iter().any(|(verdict, _)| meanings.contains(&verdict.meaning))
    }

    /// Whether the output shows that the program ran.
    fn has_spoken(&self, at: usize) -> bool {
        self.said[at].iter().any(|(_, is_exclusive)| *is_exclusive)
    }

    /// Whether an `echo` after it shows its success, as in `make && echo built` or `make; echo $?`.
    fn is_witnessed(&self, at: usize) -> bool {
        let Some(next) = self.programs.get(at + 1).filter(|next| next.invocation.is("echo")) else {
            return false;
        };
        let words = next.invocation.operands.join(" ");
        let expected = match next.joint {
            _ if words.contains("$?") => words.replace("$?", "0"),
            Some(Joint::And) if !words.trim().is_empty() => words,
            _ => return false,
        };
        let is_echoed_once =
            |text: &str| self.programs.iter().filter(|program| program.text == text).count() == 1;
        is_echoed_once(&next.text) && self.output.lines().any(|line| line.trim() == expected.trim())
    }

    fn complains(&self, at: usize) -> bool {
        let program = &self.programs[at].invocation;
        !program.matters()
            && complaints::has_complaint(self.output, std::slice::from_ref(&program.program))
    }

    /// What the output alone says of a program.
    fn by_output(&self, at: usize) -> RunResult {
        let Program { invocation, visible, .. } = &self.programs[at];
        let sees_end = match *visible {
            Visible::Start(lines) => self.output.lines().count() < lines,
            visible => visible == Visible::End,
        };
        let has_passed = self.says(at, &[Meaning::Passed])
            || (self.says(at, &[Meaning::PartPassed])
                && (sees_end || *visible == Visible::Failures));
        let has_success = self.says(at, &[Meaning::Passed, Meaning::PartPassed]);
        let has_passed = has_passed && !(invocation.relays() && self.goes_on_badly(at, sees_end));
        let is_own_slip = |(verdict, _): &(&Verdict, bool)| {
            verdict.meaning == Meaning::NeverStarted
                && (!self.may_quote || verdict.fit(invocation) > Some(verdicts::Fit::Possible))
        };
        let is_failed_test = self.says(at, &[Meaning::Cause]);
        match () {
            () if self.said[at].iter().any(is_own_slip) && !has_success && !is_failed_test => {
                RunResult::NeverStarted
            }
            () if self.says(at, &[Meaning::Needless]) => RunResult::Unknown,
            () if is_failed_test || self.says(at, &[Meaning::Failed]) => {
                if self.may_quote && has_success { RunResult::Unknown } else { RunResult::Failed }
            }
            () if has_passed => RunResult::Passed,
            () if self.says(at, &[Meaning::Finding]) => {
                if self.may_quote || has_success {
                    RunResult::Unknown
                } else {
                    RunResult::Failed
                }
            }
            () if invocation.is("cd") && self.complains(at) => RunResult::Failed,
            () if self.is_quiet(at)
                && !(invocation.voice == Voice::Quiet && self.says_the_unknown(at))
                && sees_end
                && !self.says(at, &[Meaning::Trouble])
                && !self.shares_a_failure(at) =>
            {
                RunResult::Passed
            }
            () => RunResult::Unknown,
        }
    }

    /// Whether a task, after one of its tools has passed, goes on to a failure or out of sight.
    fn goes_on_badly(&self, at: usize, sees_end: bool) -> bool {
        let mut last_first = self.said[at].iter().rev().map(|(verdict, _)| verdict);
        let last = last_first.find(|verdict| verdict.is_failure() || verdict.is_success());
        last.is_some_and(|verdict| verdict.is_failure())
            || (!sees_end && matches!(self.programs[at].visible, Visible::Start(_)))
    }

    /// Whether all the output is this program's, and holds lines that the table cannot explain. They
    /// may be a failure in other words, or what `tail` left of one.
    fn says_the_unknown(&self, at: usize) -> bool {
        let is_mute = |other: &Program| {
            matches!(&*other.invocation.program, "cd" | "true" | "tee")
                || (other.invocation.kind == CommandKind::Printer && !other.prints_file)
        };
        let is_alone = self
            .programs
            .iter()
            .enumerate()
            .all(|(other, program)| other == at || is_mute(program));
        let mut lines = self.output.lines().map(verdicts::shown);
        is_alone
            && !self.output.contains("warning")
            && lines.any(|line| !line.is_empty() && !verdicts::is_no_cause(&line))
    }

    /// Whether a failure that was taken for another program's could also be this one's.
    fn shares_a_failure(&self, at: usize) -> bool {
        let fits = |verdict: &Verdict| {
            verdict.is_failure() && verdict.fit(&self.programs[at].invocation).is_some()
        };
        self.said.iter().flatten().any(|(verdict, _)| fits(verdict))
    }

    /// Finds which of the programs that decide the script made it fail.
    fn blame(&self, results: &mut [RunResult]) {
        let deciding = || (0..results.len()).filter(|at| self.programs[*at].decides_script);
        let has_failed = |at: &usize| {
            matches!(results[*at], RunResult::Failed | RunResult::NeverStarted)
                || self.says(*at, &[Meaning::Needless])
                || self.complains(*at)
        };
        // All before the last program that is known to have run went well.
        let reached = (0..results.len()).rfind(|at| {
            self.has_spoken(*at)
                || at.checked_sub(1).is_some_and(|before| self.is_witnessed(before))
        });
        let mut culprits: Vec<usize> = deciding().filter(|at| Some(*at) >= reached).collect();
        let is_shown = culprits.iter().any(has_failed);
        if is_shown {
            culprits.retain(has_failed);
        } else {
            culprits.retain(|at| self.can_fail(*at));
            // A program that says that it passed, or would have said otherwise, leaves it to a later one.
            let last = culprits.last().copied();
            let is_excused = |at: usize| results[at] == RunResult::Passed || self.is_quiet(at);
            if !self.output.trim().is_empty() {
                culprits.retain(|at| Some(*at) == last || !is_excused(*at));
            }
        }
        let (Some(&first), Some(&last)) = (culprits.first(), culprits.last()) else { return };
        // A program that matters is not excused by an earlier one that only may have failed.
        let is_clear = first == last
            || (!is_shown
                && culprits
                    .iter()
                    .all(|at| *at == last || self.programs[*at].invocation.changes_files));
        for at in deciding().collect::<Vec<_>>() {
            results[at] = match results[at] {
                RunResult::Unknown
                    if at < first && !is_shown && self.is_quiet(at) && Some(at) >= reached =>
                {
                    RunResult::Unknown
                }
                _ if at < first => RunResult::Passed,
                _ if at > last => RunResult::Skipped,
                _ if self.says(at, &[Meaning::Needless]) => RunResult::Unknown,
                RunResult::NeverStarted => RunResult::NeverStarted,
                _ if is_clear && at == last => RunResult::Failed,
                _ if culprits.contains(&at) || is_shown => RunResult::Suspected,
                _ => RunResult::Unknown,
            };
        }
    }

    /// Whether the program would have said so, had it failed. Tests always give a verdict.
    fn is_quiet(&self, at: usize) -> bool {
        let program = &self.programs[at].invocation;
        program.voice == Voice::Quiet
            || (program.voice == Voice::Announcing
                && program.kind != CommandKind::Check(Purpose::Test))
    }

    fn can_fail(&self, at: usize) -> bool {
        let program = &self.programs[at].invocation;
        program.kind != CommandKind::Preparation && !matches!(&*program.program, "tail" | "head")
    }
}
