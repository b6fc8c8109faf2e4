//! What is remembered of a call, since later updates leave it out.

use toolfold_core::{Call, Diff};

use super::{content::Quality, wire::Terminal};
use crate::{
    decode::tool::{Tool, outcome::Outcome},
    input::TextStream,
};

pub(super) struct Tracked {
    /// The id under which it is drawn.
    pub id: String,
    /// The subagents that it lies within.
    pub path: Vec<String>,
    pub role: CallRole,
    pub tool: Tool,
    pub has_arguments: bool,
    pub diff: Quality,
    /// The diffs that have come one at a time.
    pub added_diffs: Vec<Diff>,
    pub output: OutputSource,
    pub exit_code: Option<i64>,
    pub signal: String,
    /// Whether a program has complained in its terminal.
    pub has_complaint: bool,
    /// Whether its title stands in for a name, so that a new title replaces that.
    pub is_named_by_title: bool,
    pub phase: CallPhase,
    pub terminal: Option<TextStream>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallRole {
    Call,
    Compaction,
    /// It only brings news of another call.
    Hidden,
}

/// Where the best output so far came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OutputSource {
    None,
    Content,
    /// A terminal or a structured result, which the text for the model does not improve on.
    Direct,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CallPhase {
    Open,
    Asking,
    /// The user has said no, and the agent has not ended the call yet.
    Refused,
    Ended,
}

/// The kind of message that mentions a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Announcement,
    Update,
    Permission,
    /// News of the terminal that it shows, in version 2.
    Terminal,
}

/// Where the conversation stands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum TurnPhase {
    #[default]
    Idle,
    Running,
    Cancelling,
}

impl Tracked {
    pub fn new(id: String, path: Vec<String>, role: CallRole, tool: Tool) -> Self {
        Self {
            id,
            path,
            role,
            tool,
            has_arguments: false,
            diff: Quality::None,
            added_diffs: Vec::new(),
            output: OutputSource::None,
            exit_code: None,
            signal: String::new(),
            has_complaint: false,
            is_named_by_title: false,
            phase: CallPhase::Open,
            terminal: None,
        }
    }

    /// An empty update of the call.
    pub fn update(&self) -> Call {
        Call::new(&self.id)
    }

    /// `call` with more of a terminal's text.
    pub fn with_more(&mut self, call: Call, text: String) -> Call {
        self.has_complaint |= self.tool.has_complaint(&text);
        if std::mem::replace(&mut self.output, OutputSource::Direct) == OutputSource::Direct {
            call.more_output(text)
        } else {
            call.output(text)
        }
    }

    /// Notes how the command ended. Returns whether `exit` says so.
    pub fn note_exit(&mut self, exit: &Terminal) -> bool {
        self.exit_code = exit.exit_code.int().or(self.exit_code);
        if exit.signal.exists() {
            self.signal = exit.signal.scalar().into_owned();
        }
        exit.exit_code.or(exit.signal).exists()
    }

    /// `call` with this outcome, and with all that earlier updates have told of it.
    pub fn end(&mut self, call: Call, mut outcome: Outcome) -> Call {
        outcome.exit_code = outcome.exit_code.or(self.exit_code);
        outcome.has_complaint |= self.has_complaint;
        outcome.killed_by(&self.signal);
        if let Some(reading) = &mut self.tool.reading {
            reading.may_find_nothing &= self.output == OutputSource::None;
        }
        self.tool.end(call, outcome)
    }

    /// `call` with the whole of a terminal's text.
    pub fn with_terminal(&mut self, call: Call, text: &str) -> Call {
        self.has_complaint |= self.tool.has_complaint(text);
        if text.is_empty() {
            return call;
        }
        self.output = OutputSource::Direct;
        call.output(self.tool.agent.clean_result(self.tool.shape, text).into_owned())
    }
}
