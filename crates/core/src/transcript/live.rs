//! What only a live client asks of a transcript.

use super::Transcript;
use crate::{Block, Call, Status};

/// What only toolfold's own chat does with a transcript.
pub trait LiveTranscript {
    /// Ends the turn, and goes on with the blocks of another transcript.
    fn append(&mut self, blocks: Vec<Block>);
    /// The call that still runs in the background at `path`, which is as for
    /// [`Transcript::waiting`].
    fn in_background(&self, path: &[String]) -> Option<&Call>;
}

impl LiveTranscript for Transcript {
    fn append(&mut self, blocks: Vec<Block>) {
        self.end_turn(Status::Unfinished);
        for block in blocks {
            self.settle(block.content);
        }
    }

    fn in_background(&self, path: &[String]) -> Option<&Call> {
        let (id, inside) = path.split_first()?;
        let call = self.unsettled(id)?;
        match inside {
            [] => Some(call).filter(|call| call.state() == Status::Background),
            _ => call.conversation.as_ref()?.in_background(inside),
        }
    }
}
