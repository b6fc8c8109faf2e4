//! What a live client must know of Codex.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {
    fn drops_unread_steering(&self) -> bool {
        true
    }
}
