//! One mention of a call, as the shared code reads it. It starts as what the protocol's fields say,
//! and the agent's [`Quirks`](super::quirks::Quirks) then correct it.

use std::borrow::Cow;

use toolfold_core::{Diff, Status};

use super::{
    content::ContentItem,
    tracked::{CallRole, Occasion, TurnPhase},
    wire::{Terminal, Update},
};
use crate::{
    decode::{
        context::Context,
        tool::{Tool, outcome::Outcome, shape::Shape},
    },
    json::Json,
};

pub struct CallUpdate<'a> {
    /// The message as it came.
    pub sent: &'a Update<'a>,
    pub occasion: Occasion,
    pub turn: TurnPhase,
    /// The shape of the call's tool so far, or `None` if this is its first mention.
    pub known_shape: Option<Shape>,

    /// Counts only in the first mention.
    pub role: CallRole,
    pub naming: Naming<'a>,
    pub title: Cow<'a, str>,
    /// As JSON.
    pub arguments: Cow<'a, str>,

    pub status: Option<Status>,
    /// What a failure really is, unless the result's wording tells.
    pub failure: Status,
    /// The id of another call, and the status that this one gives it.
    pub ends_other: Option<(String, Status)>,
    /// Whether this sends it to the background, from where the agent will report its end.
    pub awaits_end: bool,
    /// The file to which it then writes.
    pub output_file: Option<String>,
    /// Whether it is a command that goes on in the background if its turn ends first.
    pub may_outlive_turn: bool,
    /// Whether a command without an exit code may have failed, whatever its status.
    pub may_hide_failure: bool,

    pub items: Vec<ContentItem<'a>>,
    /// Whether the diffs among the items hold only the part that changed, and not whole files.
    pub has_excerpts: bool,
    /// Diffs that the quirks have worked out from earlier calls. They replace those of `details`.
    pub diffs: Vec<Diff>,
    pub text_use: TextUse,
    /// Where the output is, if the content has no text.
    pub raw_output: Json<'a>,
    /// Live output and its end, which version 1 has only as an extension that several agents share.
    pub terminal: Option<TerminalText<'a>>,
    pub exit: Terminal<'a>,
    pub details: Option<StructuredResult<'a>>,
}

pub enum Naming<'a> {
    /// This update does not name the tool.
    Unsaid,
    Native(Cow<'a, str>),
    /// For a tool that is not in the agent's table.
    Tool(Box<Tool>),
}

/// What the text in a call's content is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextUse {
    Output,
    /// It describes the call until that ends, and is then its output.
    DescriptionFirst,
    /// It only tells how a subagent is getting on, or repeats the arguments.
    Note,
}

pub enum TerminalText<'a> {
    More(Cow<'a, str>),
    Whole(Cow<'a, str>),
}

/// Improves an outcome with some JSON, given the tool's shape and the path in its arguments.
pub type ReadResult = fn(&mut Outcome, Json, Shape, &str, &Context);

pub struct StructuredResult<'a> {
    pub json: Json<'a>,
    pub read: ReadResult,
    /// Whether later content cannot improve on the output in it.
    pub is_final: bool,
}

impl<'a> StructuredResult<'a> {
    pub fn of(json: Json<'a>, read: ReadResult) -> Option<Self> {
        json.exists().then_some(Self { json, read, is_final: false })
    }
}

impl<'a> Naming<'a> {
    pub fn of(name: Json<'a>) -> Self {
        name.string().map_or(Self::Unsaid, Self::Native)
    }
}

impl<'a> CallUpdate<'a> {
    pub(super) fn new(
        sent: &'a Update<'a>,
        occasion: Occasion,
        turn: TurnPhase,
        known_shape: Option<Shape>,
    ) -> Self {
        let output = sent.meta.get("terminal_output").or(sent.meta.get("terminal_output_delta"));
        let status = match &*sent.status.text() {
            "in_progress" => Some(Status::Running),
            "completed" => Some(Status::Succeeded),
            "failed" => Some(Status::Failed),
            "cancelled" | "canceled" => Some(Status::Cancelled),
            "rejected" | "declined" => Some(Status::Rejected),
            _ => None,
        };
        Self {
            sent,
            occasion,
            turn,
            known_shape,
            role: CallRole::Call,
            naming: Naming::of(sent.name),
            title: sent.title.text(),
            arguments: sent.raw_input.raw().into(),
            status,
            failure: Status::Failed,
            ends_other: None,
            awaits_end: false,
            output_file: None,
            may_outlive_turn: false,
            may_hide_failure: false,
            items: sent.content.list(),
            has_excerpts: false,
            diffs: Vec::new(),
            text_use: TextUse::Output,
            raw_output: sent.raw_output,
            terminal: output.parse::<Terminal>().data.string().map(TerminalText::More),
            exit: sent.meta.get("terminal_exit").parse(),
            details: None,
        }
    }

    pub fn is_first(&self) -> bool {
        self.known_shape.is_none()
    }
}
