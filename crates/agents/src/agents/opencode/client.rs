//! What a live client must know of opencode.

use crate::{
    acp::client::{ClientNotes, Steering},
    json::Members,
};

pub struct Notes;

impl ClientNotes for Notes {
    /// It does not advertise this. Both prompts are answered at the end of the turn.
    fn steering(&self, _: &Members) -> Steering {
        Steering::SecondPrompt
    }
}
