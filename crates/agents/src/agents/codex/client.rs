//! What a live client must know of Codex.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {}
