//! What a live client must know of opencode.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {}
