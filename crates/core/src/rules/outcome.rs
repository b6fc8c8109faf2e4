//! How the programs of a command fared. Here alone can a program's output decide a status: where
//! the shell hides the exit code of a check or a delivery, and the tool says that it failed.

use std::sync::Arc;

use crate::{
    Body, Call, Category, Status,
    script::{
        flow::{self, Program},
        invocation::ScriptPlace,
        results::{self, RunResult, ScriptExit},
        verdicts::{self, Verdict},
    },
};

const HIDDEN_FAILURE: &str = "failure in its output";

pub(crate) struct ScriptOutcome {
    pub programs: Vec<Program>,
    /// One for each program.
    pub results: Vec<RunResult>,
    /// These two are empty if the exit code tells all.
    pub output: Arc<String>,
    pub verdicts: Vec<Verdict>,
}

impl ScriptOutcome {
    /// `None` unless the call is a command that ran to its end. `is_thorough` has it read the
    /// output of every task, which may show what the task ran.
    pub fn of(call: &Call, is_thorough: bool) -> Option<Self> {
        let has_code = call.outcome.exit_code.is_some_and(|code| code != 0);
        let exit = match call.state() {
            _ if call.kind() != Category::Command => return None,
            Status::Failed if has_code || !call.outcome.is_failed_by_output => ScriptExit::Failure,
            Status::Failed | Status::Succeeded if call.outcome.lacks_exit_code => {
                ScriptExit::Unknown
            }
            Status::Failed | Status::Succeeded => ScriptExit::Success,
            Status::Unknown => return Self::unrecorded(call),
            _ => return None,
        };
        let mut programs = programs(call)?;
        let tells_more = |program: &Program| {
            let Program { invocation, .. } = program;
            invocation.relays()
                || invocation.makes_commits()
                || (invocation.matters() && !invocation.is_check())
        };
        let is_read = results::needs_output(&programs, exit)
            || (is_thorough && programs.iter().any(tells_more));
        let output = if is_read {
            call.output_body().map(Body::load).unwrap_or_default()
        } else {
            Arc::default()
        };
        let verdicts = verdicts::find(&output);
        let results = results::results(&mut programs, exit, &output, &verdicts);
        Some(Self { programs, results, output, verdicts })
    }

    /// Not even the silence of a tool counts here, since its output is missing too.
    fn unrecorded(call: &Call) -> Option<Self> {
        let programs = programs(call)?;
        let results = vec![RunResult::Unknown; programs.len()];
        Some(Self { programs, results, output: Arc::default(), verdicts: Vec::new() })
    }

    fn has_failure(&self) -> bool {
        let has_failed =
            |result: &RunResult| matches!(result, RunResult::Failed | RunResult::NeverStarted);
        self.programs
            .iter()
            .zip(&self.results)
            .any(|(program, result)| program.invocation.matters() && has_failed(result))
    }
}

/// The programs in a command's script, if that is known.
pub(crate) fn programs(call: &Call) -> Option<Vec<Program>> {
    let directory = call.request.directory.clone();
    let place = ScriptPlace { directory, project: call.file.base.clone().unwrap_or_default() };
    Some(flow::programs(call.request.subject.as_ref()?, place))
}

/// Makes the call a failure if it only seems to have succeeded.
pub(crate) fn uncover_failure(call: &mut Call) {
    let may_hide =
        |script: &String| call.outcome.lacks_exit_code || script.contains(['|', ';', '\n', '&']);
    if call.state() == Status::Succeeded
        && !call.folds()
        && call.request.subject.as_ref().is_some_and(may_hide)
        && ScriptOutcome::of(call, false).is_some_and(|outcome| outcome.has_failure())
    {
        (call.outcome.status, call.outcome.is_failed_by_output) = (Some(Status::Failed), true);
        call.outcome.reason = Some(HIDDEN_FAILURE.to_owned());
    }
}
