//! What a digest has found. Its texts are as the agent gave them: they are uncut, and can hold control sequences.

mod conclusions;

use std::{fmt, time::SystemTime};

pub use self::conclusions::{
    Attention, AttentionKind, Check, CheckResult, Commit, Delivered, FailedCommand, Stint,
};
pub(crate) use self::conclusions::{LaterRun, StandingFailure};
use super::{numbered::NumberedBlock, trail::Trail};
use crate::{
    Diff, Item, Status, Step,
    full_path::FullPath,
    model::{counts::Recap, diff::LineCounts, state::State, usage::Spent},
    transcript::turns::Scope,
};

/// What happened in a conversation, or in one of its turns.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The agent's title for the conversation, or else the first prompt that says something.
    pub title: Option<String>,
    /// The agent's name.
    pub agent: Option<String>,
    /// The main agent's models, in the order of their first use.
    pub models: Vec<String>,
    /// The last branch that was named.
    pub branch: Option<String>,
    /// The first commit that the log names as the working tree's. It is unchecked.
    pub first_commit: Option<String>,
    /// Where the conversation worked. The files' paths are relative to it.
    pub directory: String,
    /// Which of its directories that is.
    pub directory_source: DirectorySource,
    /// The turns that it is of.
    pub scope: Scope,
    /// How many turns the conversation has.
    pub turns: usize,
    /// How it stands, if that is known and the report is of its last turn too.
    pub state: Option<State>,
    /// The first time stamp.
    pub started: Option<SystemTime>,
    /// Time, tokens and cost.
    pub spent: Spent,
    /// Whether the conversation went on after the agent last stated its cost.
    pub is_cost_behind: bool,
    /// The files that differ at the end.
    pub files: Vec<ChangedFile>,
    /// The paths that were edited, and are again as they were.
    pub restored: Vec<String>,
    /// What changed files, or may have, beyond `files`.
    pub unseen: Vec<Unseen>,
    /// Whether a command ran that may have changed other files.
    pub ran_commands: bool,
    /// Whether the input left out exit codes, so that failures may be missing.
    pub lacks_exit_codes: bool,
    /// What needs a person: a bad end, and then what still fails, the latest first.
    pub attention: Vec<Attention>,
    /// The last run of each test, build and linter.
    pub checks: Vec<Check>,
    /// Its commits, pushes and pull requests.
    pub delivered: Delivered,
    /// A row for each turn, if the digest was to keep them.
    pub by_turn: Vec<Stint>,
    /// Commands whose last run failed: checks and deliveries first, and then the latest first.
    pub failing: Vec<FailedCommand>,
    /// Commands that failed and later passed, in the same order.
    pub recovered: Vec<FailedCommand>,
    /// The latest calls that were rejected, cancelled or left unfinished, the latest first.
    pub stopped: Vec<StoppedCall>,
    /// The tasks of the latest subagents that failed, the latest first.
    pub failed_subagents: Vec<String>,
    /// The error after which the agent did nothing more.
    pub error: Option<(String, Link)>,
    /// Whether the user interrupted the last turn.
    pub was_interrupted: bool,
    /// The agent's last message, as Markdown.
    pub answer: Option<(String, Link)>,
    /// Whether calls or a prompt followed that message.
    pub went_on: bool,
    /// The conversation itself, if the digest was to keep it.
    pub blocks: Vec<NumberedBlock>,
    pub(crate) trail: Trail,
    pub(crate) plan: Vec<Step>,
    /// The words for each call that a running conversation has open.
    pub(crate) open_calls: Vec<(String, Link)>,
    pub(crate) recap: Option<Recap>,
    /// Whether [`keep_only`](Self::keep_only) has dropped files.
    pub(crate) is_narrowed: bool,
}

impl Report {
    /// Drops the files that are neither at nor under one of these paths, which may be relative to
    /// its directory. Returns the paths that have none.
    pub fn keep_only<'a>(&mut self, paths: &'a [String]) -> Vec<&'a String> {
        let directory = FullPath::of_directory(&self.directory);
        let holds = |path: &str, file: &ChangedFile| {
            let path = directory.join(path);
            [file.first_path(), &file.path]
                .iter()
                .any(|own| directory.join(own).within(&path).is_some())
        };
        let before = self.files.len();
        self.files.retain(|file| paths.iter().any(|path| holds(path, file)));
        self.is_narrowed |= self.files.len() < before;
        paths.iter().filter(|path| !self.files.iter().any(|file| holds(path, file))).collect()
    }

    /// The steps of the last plan that are neither done nor dropped.
    pub fn open_steps(&self) -> impl Iterator<Item = &str> {
        self.plan.iter().filter(|step| step.is_open()).map(|step| step.text.as_str())
    }
}

/// A place in the conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Link {
    /// The index among the blocks that a transcript settles for the same events.
    pub block: usize,
    pub(crate) call: String,
}

impl Link {
    /// Whether an item of the block shows the call, or has it inside.
    pub fn is_in(&self, item: &Item) -> bool {
        item.holds_call(&self.call)
    }
}

/// Where a report's directory comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DirectorySource {
    /// The conversation began in it.
    #[default]
    Start,
    /// The conversation moved there, or made it as a work tree.
    Later,
    /// The input names none.
    Assumed,
}

/// A file that the conversation changed.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// Where it is at the end. Relative, if it lies in the conversation's directory.
    pub path: String,
    /// What became of it.
    pub kind: ChangeKind,
    /// Its net change or, where `hunks` are lacking, about the sum of its edits.
    pub lines: Option<LineCounts>,
    /// The hunks of its net change, or why there are none.
    pub hunks: Result<String, PatchObstacle>,
    /// Whether it lies outside the directory or inside `.git`, so that no patch may name it.
    pub is_outside: bool,
    /// Whether it is a plan, a memory or a temporary file outside the project. It is then in no
    /// total and no net change.
    pub is_aside: bool,
    /// Whether something else changed it between two edits. The hunks then include that.
    pub changed_between: bool,
    /// Its last edit.
    pub link: Option<Link>,
    /// Only for a file without hunks or that was changed between, and only if the digest was to keep them.
    pub(crate) edits: Vec<Diff>,
}

impl ChangedFile {
    /// Where it was at the start.
    pub fn first_path(&self) -> &str {
        if let ChangeKind::Moved(from) = &self.kind { from } else { &self.path }
    }
}

/// What became of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// It was there and still is, or the log does not tell.
    Changed,
    /// It is new.
    Created,
    /// It is gone.
    Deleted,
    /// It was at this path.
    Moved(String),
}

/// Why a file's net change cannot be rebuilt. It displays as a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum PatchObstacle {
    Lines,
    OldText,
    Place,
    Context,
    Indentation,
    Continuity,
    Cut,
    Replaced,
    Binary,
}

impl fmt::Display for PatchObstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lines => "the log names the file, but not what changed in it",
            Self::OldText => "it was overwritten or deleted, and the log lacks what it held before",
            Self::Place => "the log does not say where in the file an edit lies",
            Self::Context => "the log lacks the exact line after an edit",
            Self::Indentation => "the log lacks the exact indentation of an edit",
            Self::Continuity => "something else changed it between two edits",
            Self::Cut => "the log holds only a part of an edit",
            Self::Replaced => "one file was moved over another",
            Self::Binary => "it is not text",
        })
    }
}

/// A call that was rejected, cancelled or left unfinished.
#[derive(Clone, Debug)]
pub struct StoppedCall {
    /// The tool's display name.
    pub name: String,
    /// The command, file or task.
    pub subject: String,
    /// Which of the three.
    pub status: Status,
    /// The call.
    pub link: Link,
}

impl StoppedCall {
    /// The status, as a word.
    pub fn word(&self) -> &'static str {
        match self.status {
            Status::Rejected => "rejected",
            Status::Cancelled => "cancelled",
            _ => "unfinished",
        }
    }
}

/// Something that changed files, or may have, in a way that the log does not show.
#[derive(Clone, Debug)]
pub struct Unseen {
    /// What sort of thing it is.
    pub kind: UnseenKind,
    /// A whole phrase.
    pub text: String,
    /// Where it happened.
    pub link: Option<Link>,
}

/// What can change files unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum UnseenKind {
    Command,
    Subagent,
    Skipped,
}
