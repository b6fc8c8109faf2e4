//! One run of a program, and what its result says about earlier ones.

use crate::script::{
    coverage::lies_in,
    flow::Program,
    invocation::{CommandKind, Invocation},
    nested::NestedChecks,
    results::RunResult,
    tools::Purpose,
    verdicts::ToolList,
};

#[derive(Debug)]
pub(super) struct Run {
    pub program: Program,
    pub result: RunResult,
    /// The checks that it ran in its turn.
    pub inner: NestedChecks,
    /// The tools that say in the script's output that they passed.
    pub passed_tools: Vec<ToolList>,
    /// Where it ran, if that is not the conversation's directory.
    pub place: Option<String>,
}

impl Run {
    pub fn invocation(&self) -> &Invocation {
        &self.program.invocation
    }

    /// Its words on one line, with its directory.
    pub fn text(&self) -> String {
        let words = one_line(&self.program.text);
        self.place.as_ref().map(|place| format!("cd {place} && {words}")).unwrap_or(words)
    }

    /// Whether it is no narrower than `earlier`, however the two are spelt.
    pub fn covers(&self, earlier: &Self) -> bool {
        let covers = |other: &Invocation| {
            let inner = self.inner.iter().map(|(_, check)| check);
            [self.invocation()].into_iter().chain(inner).any(|own| own.covers(other))
        };
        let mut tools =
            earlier.inner.iter().map(|(_, check)| check).filter(|check| !check.relays()).peekable();
        let has_subtasks = earlier.inner.iter().any(|(_, check)| check.relays());
        covers(earlier.invocation())
            || (earlier.invocation().is_check()
                && !has_subtasks
                && tools.peek().is_some()
                && tools.all(covers))
            || self.relays_pass_of(earlier.invocation())
    }

    /// Whether it is a task such as `make test` that does not say what it runs, but shows this
    /// tool passing.
    fn relays_pass_of(&self, tool: &Invocation) -> bool {
        let own = self.invocation();
        own.is_check()
            && own.relays()
            && own.is_general()
            && self.inner.is_empty()
            && !tool.relays()
            && tool.is_within_default()
            && lies_in(tool.home(), own.home())
            && self.passed_tools.iter().any(|tools| tools.names(tool))
    }

    /// Whether it is another way to run a check that never started.
    pub fn retries(&self, slip: &Self) -> bool {
        let (own, other) = (self.invocation(), slip.invocation());
        let (CommandKind::Check(purpose), CommandKind::Check(wanted)) = (own.kind, other.kind)
        else {
            return false;
        };
        let has_started = !matches!(self.result, RunResult::NeverStarted | RunResult::Skipped);
        let is_alike = purpose == wanted || purpose == Purpose::Mixed || wanted == Purpose::Mixed;
        let is_same_check =
            own.runs_all_of(other) || (is_alike && (own.relays() || other.relays()));
        matches!(slip.result, RunResult::NeverStarted | RunResult::Skipped)
            && has_started
            && is_same_check
            && !own.chooses_less_than(other)
    }
}

/// The first line of a program's words. A message that goes on in a here-document is left out.
pub(super) fn one_line(text: &str) -> String {
    match text.split_once('\n') {
        Some((first, _)) => {
            format!("{} ...", first.split("\"$(cat <<").next().unwrap_or(first).trim_end())
        }
        None => text.to_owned(),
    }
}
