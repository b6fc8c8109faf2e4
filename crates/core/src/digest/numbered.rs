//! The blocks of a report, for a reader that needs the conversation beside its summary.

use std::time::SystemTime;

use crate::{Block, model::block::Content};

/// A block, and where it stands in the conversation.
#[derive(Clone, Debug)]
pub struct NumberedBlock {
    /// The block. One of prose is a whole message.
    pub block: Block,
    /// As a [`Link`](super::report::Link) counts it.
    pub index: usize,
    /// The latest time stamp when the block settled.
    pub time: Option<SystemTime>,
}

impl NumberedBlock {
    pub(super) fn add_to(self, blocks: &mut Vec<Self>) {
        let last = blocks.last_mut().filter(|last| last.block.turn == self.block.turn);
        if !last.is_some_and(|last| join(&mut last.block, &self.block)) {
            blocks.push(self);
        }
    }
}

/// The blocks, with the paragraphs of each message as one.
pub fn whole_messages(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.dedup_by(|next, block| join(block, next));
    blocks
}

/// Adds `next` to `block` if it is the next paragraph of the same message, and says whether it was.
fn join(block: &mut Block, next: &Block) -> bool {
    match (&mut block.content, &next.content) {
        (Content::Prose(message), Content::Prose(more))
            if message.lines().next_back().is_some_and(|line| line.trim().is_empty()) =>
        {
            message.push_str(more);
            true
        }
        _ => false,
    }
}
