//! The one hook through which an agent mends its own messages. What it leaves alone is read as the
//! protocol says.

use toolfold_core::Event;

use super::{
    call_update::CallUpdate,
    wire::{Params, Update},
};
use crate::{
    decode::user_message::TaskEnd,
    json::{Json, Members},
};

/// How an agent departs from ACP. One value serves one connection.
pub trait Quirks: Send {
    /// Sees all that happens, in order, before it is drawn.
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending);
}

pub enum Traffic<'t, 'a> {
    /// A mention of a call, in an update or a request for permission. It is corrected in place.
    Call(&'t mut CallUpdate<'a>),
    /// Any other `session/update`.
    Update(&'a Update<'a>),
    /// The answer to a request. The protocol's `usage` is unstable and each agent means something
    /// else by it, so it counts only if the agent adds an event for it.
    Answer {
        usage: Json<'a>,
        meta: &'a Members<'a>,
    },
    /// A method that the protocol does not have.
    Extension {
        method: &'a str,
        params: &'a Params<'a>,
        is_between_turns: bool,
    },
    /// The user has sent a message, or one is replayed.
    TurnBegins,
    TurnEnds,
}

/// What the agent makes of a piece of [`Traffic`].
#[derive(Default)]
pub struct Mending {
    /// Events for the main conversation, which come before those of the message itself.
    pub added: Vec<Event>,
    /// What to draw in place of a [`Traffic::Update`].
    pub instead: Option<Vec<Event>>,
    /// The end of a call that [awaits](CallUpdate::awaits_end) one.
    pub task_end: Option<TaskEnd>,
    /// Whether it is the end of a turn that the agent began by itself.
    pub ends_own_turn: bool,
    /// The id of the subagent's call within which a call or an update lies. For an extension, the
    /// call that runs the session which its update names.
    pub parent: Option<String>,
}
