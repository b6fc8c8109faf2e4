//! Where a conversation comes from, and the way from its bytes to whatever takes its events.

mod feed;
mod follow;
mod rereadable;
mod source;

pub use self::{
    feed::{Feed, Sink},
    follow::{FileUpdate, Follower},
    rereadable::{FromStart, Rereadable},
    source::Source,
};
