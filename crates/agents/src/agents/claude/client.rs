//! What a live client must know of Claude Code.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {}
