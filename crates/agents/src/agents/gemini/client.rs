//! What a live client must know of Gemini CLI.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {}
