//! What a live client must know of Gemini CLI.

use crate::acp::client::ClientNotes;

pub struct Notes;

impl ClientNotes for Notes {
    fn misreads_links(&self) -> bool {
        true
    }

    fn drops_images_beside_files(&self) -> bool {
        true
    }
}
