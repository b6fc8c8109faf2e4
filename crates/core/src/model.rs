//! What a conversation is made of: the events that come in, and the blocks that they become.

pub(crate) mod block;
pub(crate) mod body;
pub(crate) mod call;
pub(crate) mod category;
pub(crate) mod counts;
pub(crate) mod diff;
pub(crate) mod event;
pub(crate) mod plan;
pub(crate) mod sheet;
pub(crate) mod state;
pub(crate) mod status;
pub(crate) mod summary;
pub(crate) mod usage;
