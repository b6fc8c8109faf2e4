//! The ways in which an agent can depart from ACP. The defaults are the protocol as it is written.

use std::borrow::Cow;

use toolfold_core::{Event, Status, Usage};

use super::wire::Update;
use crate::{
    decode::{
        context::Context,
        tool::{outcome::Outcome, shape::Shape},
    },
    json::{Json, Members},
};

/// What holds for all of an agent's calls.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// Titles that say nothing but which tool it is.
    pub placeholder_titles: &'static [&'static str],
    /// Until a call ends, its content describes it and is not its output.
    pub describes_in_content: bool,
    /// A diff has no old text even if the file existed.
    pub omits_old_text: bool,
    /// One tool makes every change, so only the diffs tell a write from an edit.
    pub edits_by_patch: bool,
    /// Its reads and searches are shell commands, whose text it does not send.
    pub gathers_by_command: bool,
    /// A command's title is the whole of its text, so it can prove that the command only reads.
    pub titles_are_commands: bool,
    /// The exit code of a terminal is made up.
    pub guesses_exit_codes: bool,
    /// A command without an exit code may have failed, whatever its status.
    pub may_hide_failures: bool,
    /// Until a call ends, a JSON object in its content is its arguments.
    pub streams_arguments: bool,
}

/// What an agent says of a call in places of its own.
#[derive(Default)]
pub struct Extras<'a> {
    pub naming: Naming<'a>,
    pub arguments: Json<'a>,
    pub stands_for: StandsFor,
    /// A structured result, for [`Quirks::read_details`].
    pub details: Json<'a>,
    pub is_mcp: bool,
    pub is_image: bool,
    /// The content only tells how a subagent is getting on, or repeats the arguments.
    pub is_progress_note: bool,
    /// The call never ran.
    pub was_refused: bool,
    /// The id of another call, which this one has refused.
    pub refuses: Option<Cow<'a, str>>,
}

impl<'a> Extras<'a> {
    /// What the protocol's own fields say.
    pub fn of(update: &Update<'a>) -> Self {
        Self { naming: Naming::of(update.name), arguments: update.raw_input, ..Self::default() }
    }
}

#[derive(Default)]
pub enum Naming<'a> {
    /// This update does not name the tool.
    #[default]
    Unsaid,
    Native(Cow<'a, str>),
    /// The `kind` says more than the name.
    ByKind,
}

impl<'a> Naming<'a> {
    pub fn of(name: Json<'a>) -> Self {
        name.string().map_or(Self::Unsaid, Self::Native)
    }
}

/// Some calls are only made up, to report something else.
#[derive(Default)]
pub enum StandsFor {
    #[default]
    Itself,
    SubagentStart {
        thread: String,
        name: String,
    },
    SubagentEnd {
        thread: String,
        status: Status,
    },
}

/// What the whole text of a terminal turns out to be.
pub enum TerminalText {
    Output,
    /// Only the agent's words on how the call ended, with the status if it was stopped.
    Ending(Option<Status>),
}

/// What a piece of a terminal's text does to the output so far.
pub enum Piece<'a> {
    More(&'a str),
    Whole(&'a str),
}

pub trait Quirks: Send {
    fn habits(&self) -> Habits {
        Habits::default()
    }

    /// `is_first` is for the first update that mentions the call.
    fn extras<'a>(&self, update: &Update<'a>, _is_first: bool) -> Extras<'a> {
        Extras::of(update)
    }

    /// The id of the subagent's call within which an update lies.
    fn parent<'a>(&mut self, _update: &Update<'a>) -> Option<Cow<'a, str>> {
        None
    }

    /// Whether the diffs in this update hold only the part that changed, and not whole files.
    fn sends_excerpts(&self, _update: &Update) -> bool {
        false
    }

    fn terminal_piece<'a>(&self, _update: &Update, piece: &'a str) -> Piece<'a> {
        Piece::More(piece)
    }

    fn terminal_text(&self, _text: &str) -> TerminalText {
        TerminalText::Output
    }

    /// Improves `outcome` with [`Extras::details`]. Returns whether its output is now the best
    /// there will be. `file` is the path in the call's arguments.
    fn read_details(
        &self,
        _outcome: &mut Outcome,
        _details: Json,
        _shape: Shape,
        _file: &str,
        _cx: &Context,
    ) -> bool {
        false
    }

    /// Corrects the status of a call that has ended. Outside a turn, it is being replayed.
    fn correct(&self, _outcome: &mut Outcome, _update: &Update, _is_in_turn: bool) {}

    /// Sees the `_meta` of the answer that opens a conversation.
    fn opened(&mut self, _meta: &Members) {}

    /// Sees each mention of a call, after [`parent`](Self::parent).
    fn observe(&mut self, _call: &Update) {}

    /// Sees each update that is not a call. `Some` is what to draw in its place.
    fn intercept(&mut self, _update: &Update) -> Option<Vec<Event>> {
        None
    }

    /// The tokens of a turn, from the `usage` and `_meta` that end it. The protocol's `usage` is
    /// unstable and each agent means something else by it, so by default it does not count.
    fn turn_usage(&mut self, _usage: Json, _meta: &Members) -> Usage {
        Usage::default()
    }

    /// What else an update tells that is not drawn: a time, tokens or the model.
    fn facts(&self, _update: &Update) -> Vec<Event> {
        Vec::new()
    }

    /// The user has sent a message, or one is replayed.
    fn begin_turn(&mut self) {}

    /// The turn is over. Returns a failure that has not been drawn yet.
    fn end_turn(&mut self) -> Option<Event> {
        None
    }

    /// Whether it asks with this method for what the user has sent during the turn.
    fn asks_for_messages(&self, _method: &str) -> bool {
        false
    }

    /// Whether this method ends a turn that the agent began by itself.
    fn ends_own_turn(&self, _method: &str) -> bool {
        false
    }
}
