//! What is remembered of a call, since later updates leave it out.

use toolfold_core::{Call, Status};

use super::{
    content::Quality,
    quirks::{Quirks, TerminalText},
};
use crate::{decode::tool::Tool, input::TextStream};

pub(super) struct Tracked {
    /// The id under which it is drawn.
    pub id: String,
    /// The subagents that it lies within.
    pub path: Vec<String>,
    pub role: Role,
    pub tool: Tool,
    pub has_arguments: bool,
    pub diff: Quality,
    pub output: Source,
    pub exit_code: Option<i64>,
    /// What the wording in its terminal says that a failure really was.
    pub stopped: Option<Status>,
    pub phase: Phase,
    pub terminal: Option<TextStream>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Call,
    Compaction,
    /// A note that a subagent has started.
    Spawn,
    Hidden,
}

/// Where the best output so far came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    None,
    Content,
    /// A terminal or a structured result, which the text for the model does not improve on.
    Direct,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Open,
    Asking,
    /// The user has said no, and the agent has not ended the call yet.
    Refused,
    Ended,
}

/// The kind of message that mentions a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    Announcement,
    Update,
    Permission,
}

/// Where the conversation stands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Turn {
    #[default]
    Idle,
    Running,
    Cancelling,
}

impl Tracked {
    pub fn new(id: String, path: Vec<String>, tool: Tool) -> Self {
        Self {
            id,
            path,
            role: Role::Call,
            tool,
            has_arguments: false,
            diff: Quality::None,
            output: Source::None,
            exit_code: None,
            stopped: None,
            phase: Phase::Open,
            terminal: None,
        }
    }

    /// An empty update of the call.
    pub fn update(&self) -> Call {
        Call::new(&self.id)
    }

    /// `call` with the whole of a terminal's text.
    pub fn with_terminal(&mut self, call: Call, text: &str, quirks: &dyn Quirks) -> Call {
        match quirks.terminal_text(text) {
            TerminalText::Ending(status) => self.stopped = status.or(self.stopped),
            TerminalText::Output if text.is_empty() || self.stopped.is_some() => {}
            TerminalText::Output => {
                self.output = Source::Direct;
                return call
                    .output(self.tool.agent.clean_result(self.tool.shape, text).into_owned());
            }
        }
        call
    }
}
