//! `/undo` restores the files at once, but its messages stay until the next prompt.

use crate::json::{Json, wire};

wire! {
    struct Revert {
        #[serde(rename = "messageID")]
        message: Json<'a>,
        #[serde(rename = "partID")]
        part: Json<'a>,
    }
}

pub(super) const NOTICE: &str = "Undone: what follows was taken back, with its edits";

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) enum Undo {
    #[default]
    Nothing,
    /// From the prompt with this id on.
    FromMessage(String),
    /// From the part with this id on, which lies within a turn.
    FromPart(String),
    Begun,
}

impl Undo {
    /// From a session's `revert`.
    pub fn of(revert: Json) -> Self {
        let Revert { message, part } = revert.parse();
        match (message.string(), part.string()) {
            (_, Some(part)) => Self::FromPart(part.into_owned()),
            (Some(message), None) => Self::FromMessage(message.into_owned()),
            (None, None) => Self::Nothing,
        }
    }

    /// Takes in the id of the next message or part, and says whether the undone ones begin there.
    pub fn begins_at(&mut self, id: Json) -> bool {
        let begins =
            matches!(self, Self::FromMessage(first) | Self::FromPart(first) if id.is(first));
        if begins {
            *self = Self::Begun;
        }
        begins
    }

    /// Whether the snapshot of the turn that begins now is sure to hold nothing that was undone.
    pub fn spares_turn(&self) -> bool {
        matches!(self, Self::Nothing | Self::FromMessage(_))
    }
}
