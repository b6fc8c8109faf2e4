//! What a report concludes from commands and from how the conversation ended.

use super::Link;
use crate::model::usage::Spent;

/// Something that needs a person.
#[derive(Clone, Debug)]
pub struct Attention {
    /// What sort of thing it is.
    pub kind: AttentionKind,
    /// The whole script, as it was written.
    pub command: Option<String>,
    /// The program that failed, a subagent's task, or how the conversation ended.
    pub subject: String,
    /// The line that says why.
    pub cause: Option<String>,
    /// Where it happened.
    pub link: Option<Link>,
    /// For a check or a delivery.
    pub(crate) failure: Option<StandingFailure>,
}

impl Attention {
    pub(crate) fn new(kind: AttentionKind, subject: String) -> Self {
        Self { kind, subject, command: None, cause: None, link: None, failure: None }
    }
}

/// What can need attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AttentionKind {
    Check,
    Delivery,
    Subagent,
    Error,
    Unfinished,
}

#[derive(Clone, Debug)]
pub(crate) struct StandingFailure {
    pub exit_code: Option<i64>,
    pub failures: usize,
    /// Whether the program got as far as its work.
    pub has_run: bool,
    /// The deliveries after it in its chain, which are still to be made.
    pub skipped: Vec<String>,
    pub later: Option<LaterRun>,
    pub files_changed_since: usize,
}

/// A later run that bears on a failure, but does not clear it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaterRun {
    NarrowerPassed,
    /// It hid its result.
    Unclear,
}

/// A command of any kind that has failed.
#[derive(Clone, Debug)]
pub struct FailedCommand {
    /// As it was written for its last failure.
    pub command: String,
    /// That run's exit code, unless it is missing or was hidden.
    pub exit_code: Option<i64>,
    /// The line of that run's output that says why.
    pub cause: Option<String>,
    /// How often it failed.
    pub failures: usize,
    /// The last failure.
    pub link: Link,
}

/// The last run of a test, a build or a linter.
#[derive(Clone, Debug)]
pub struct Check {
    /// Its own words, without the rest of its script.
    pub command: String,
    /// How it fared.
    pub result: CheckResult,
    /// How many files were edited after it began. Those that are set aside do not count.
    pub files_changed_since: usize,
    /// How many commands ran after it that change files, or may.
    pub changing_commands_since: usize,
    /// The run.
    pub link: Link,
    pub(crate) earlier_failures: usize,
    pub(crate) is_in_hook: bool,
}

/// How a check fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CheckResult {
    Passed,
    Failed,
    /// Its exit code was hidden, and its output holds no verdict.
    Unknown,
}

/// What a conversation delivered, the oldest first.
#[derive(Clone, Debug, Default)]
pub struct Delivered {
    /// One that was amended stands as it became.
    pub commits: Vec<Commit>,
    /// The branches and tags.
    pub pushes: Vec<String>,
    /// Their addresses.
    pub pull_requests: Vec<String>,
    /// The commands that merged, published or deployed.
    pub releases: Vec<String>,
}

/// A commit that a conversation made.
#[derive(Clone, Debug)]
pub struct Commit {
    /// Unless Git was told to be quiet.
    pub hash: Option<String>,
    /// Empty if it is not known.
    pub subject: String,
}

/// What one turn, or one subagent, took and did.
#[derive(Clone, Debug, Default)]
pub struct Stint {
    /// The number of the turn.
    pub turn: usize,
    /// The user's prompt, or the subagent's task.
    pub prompt: Option<String>,
    /// For a turn, this and the next two fields include its subagents.
    pub spent: Spent,
    /// How many files it edited.
    pub files_changed: usize,
    /// The indices of what happened here in the report's `attention`.
    pub attention: Vec<usize>,
    /// Those that a turn began.
    pub subagents: Vec<Self>,
    /// Where it begins.
    pub link: Link,
}
