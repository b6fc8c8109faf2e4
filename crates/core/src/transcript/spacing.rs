//! The empty rows between blocks.

use crate::{Block, model::block::Content};

/// What came last, which decides whether the next block gets an empty row above it. Calls stay
/// close under the words that introduce them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Spacing {
    #[default]
    Start,
    Apart,
    Thought,
    Work,
}

impl Spacing {
    pub fn place(&mut self, content: Content, turn: usize) -> Block {
        let (gap, next) = match content {
            Content::Prose(_) => (*self != Self::Thought, Self::Work),
            Content::Thought(_) => (true, Self::Thought),
            Content::Group(_)
            | Content::Plan(_)
            | Content::Label(..)
            | Content::Error(_)
            | Content::NonFatalError(_) => (*self == Self::Apart, Self::Work),
            Content::Prompt(_)
            | Content::Interjection(_)
            | Content::Notice(_)
            | Content::Summary(_)
            | Content::Recap(..) => (true, Self::Apart),
        };
        let gap = gap && *self != Self::Start;
        *self = next;
        Block { content, gap, turn }
    }
}
