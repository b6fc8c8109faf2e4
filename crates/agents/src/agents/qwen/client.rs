//! What a live client must know of Qwen Code.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {}
