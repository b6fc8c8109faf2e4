//! What the decoders of all formats share.
//!
//! Decoders are lenient: a field that is missing or of another type is absent, and never costs the
//! record.

pub mod attachments;
pub mod context;
pub mod errors;
pub mod fork;
pub mod format;
pub mod known_files;
pub mod markup;
pub mod message_block;
pub mod rewinds;
pub mod setting;
pub mod streamed;
pub mod subagents;
pub mod tool;
pub mod usage;
pub mod user;
pub mod user_message;
