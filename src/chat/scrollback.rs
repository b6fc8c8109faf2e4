//! How much of a block goes into the scrollback.

use toolfold_core::{Block, Landmark, Layout};

use super::composer::pastes::MOST_LINES;

/// The rows of a long prompt. Its writer knows it, and the viewer has all of it.
const PROMPT_ROWS: usize = 6;
/// A prompt's length is judged at this width, so that a narrow window cuts no more than a wide one.
const JUDGED_WIDTH: usize = 100;

#[derive(Clone, Copy)]
pub struct Scrollback {
    /// The user has lifted the limit on rows.
    pub keeps_all: bool,
}

impl Scrollback {
    pub fn layout(self, layout: &Layout, block: &Block) -> Layout {
        let is_long = || {
            let rows = layout.clone().width(JUDGED_WIDTH).block(block);
            rows.iter().skip_while(|row| row.text().is_empty()).count() > MOST_LINES
        };
        if !self.keeps_all && block.has(Landmark::Prompt) && is_long() {
            layout.clone().max_rows(PROMPT_ROWS)
        } else {
            layout.clone()
        }
    }
}
