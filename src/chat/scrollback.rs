//! How much of a block goes into the scrollback.

use toolfold_core::{Block, Landmark, Layout, Row};

use super::composer::pastes::MOST_LINES;
use crate::output::look::BlockRenderer;

/// A long prompt is cut to this many rows: the user has just written it, and the viewer has it all.
const PROMPT_ROWS: usize = 6;
/// A prompt's length is judged at this width, so that a narrow window cuts no more than a wide one.
const JUDGED_WIDTH: usize = 100;

pub struct Scrollback {
    /// The user has lifted the limit on rows.
    pub keeps_all: bool,
    pub renderer: BlockRenderer,
}

impl Scrollback {
    pub fn rows(&mut self, layout: &Layout, block: &Block) -> Vec<Row> {
        let is_long = || {
            let rows = layout.clone().width(JUDGED_WIDTH).block(block);
            rows.iter().skip_while(|row| row.text().is_empty()).count() > MOST_LINES
        };
        if !self.keeps_all && block.has(Landmark::Prompt) && is_long() {
            return self.renderer.rows(&layout.clone().max_rows(PROMPT_ROWS), block);
        }
        self.renderer.rows(layout, block)
    }
}
