//! The protocol's messages, read and written. Nothing here knows the connection's state.

pub mod capabilities;
pub mod cursors;
pub mod damaged;
pub mod element;
pub mod ids;
pub mod offer;
pub mod past;
pub mod prompt;
pub mod protocol;
