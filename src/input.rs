//! Where a conversation comes from, and the way from its bytes to whatever takes its events.

mod feed;
mod rereadable;
mod source;

pub use self::{
    feed::{Feed, Sink},
    rereadable::{FromStart, Rereadable},
    source::Source,
};
