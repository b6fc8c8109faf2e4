use std::sync::Arc;

use crate::{
    Call, Status,
    model::{
        counts::{Counts, Recap},
        plan::Plan,
        summary::SummaryItem,
        usage::Spent,
    },
};

/// A stretch of a conversation that is laid out on its own: a prompt, some prose, a group of calls.
#[derive(Clone, Debug)]
pub struct Block {
    pub(crate) content: Content,
    /// Whether an empty row sets it off from the block before.
    pub(crate) gap: bool,
    pub(crate) turn: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Prompt(String),
    Interjection(String),
    Prose(String),
    Thought(String),
    Group(Vec<Arc<Call>>),
    Plan(Plan),
    /// A label for a group that had settled, and that group's count.
    Label(String, Counts),
    Notice(String),
    Error(String),
    NonFatalError(String),
    Recap(Recap, Spent),
    /// A line of a summary. No transcript holds one.
    Summary(Box<SummaryItem>),
}

/// What a reader jumps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Landmark {
    /// A message of the user.
    Prompt,
    /// A call that edits or writes a file, or a command that changed one.
    Edit,
    /// A call that failed, or an error.
    Failure,
}

impl Block {
    /// A block that is no part of a conversation.
    pub(crate) fn alone(content: Content, gap: bool) -> Self {
        Self { content, gap, turn: 0 }
    }

    /// The number of its turn, from 1. A turn begins at a prompt or, where there are none, after
    /// the end of the turn before. A prompt that the agent never took up counts with the next turn.
    pub fn turn(&self) -> usize {
        self.turn
    }

    /// Whether the block holds such a landmark, also inside a subagent. Loads no result.
    pub fn has(&self, landmark: Landmark) -> bool {
        landmark.is_in_block(&self.content)
    }
}

impl Landmark {
    pub(crate) fn is(self, call: &Call) -> bool {
        match self {
            Self::Prompt => false,
            Self::Edit => call.kind().edits() || !call.changes().is_empty(),
            Self::Failure => call.state() == Status::Failed,
        }
    }

    pub(crate) fn is_in(self, call: &Call) -> bool {
        call.any(&|call| self.is(call))
    }

    pub(crate) fn is_in_block(self, content: &Content) -> bool {
        match content {
            Content::Prompt(_) | Content::Interjection(_) => self == Self::Prompt,
            Content::Error(_) | Content::NonFatalError(_) => self == Self::Failure,
            Content::Group(calls) => calls.iter().any(|call| self.is_in(call)),
            _ => false,
        }
    }
}
