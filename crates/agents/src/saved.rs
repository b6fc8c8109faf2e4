//! Finds the conversations that agents have saved, and tells how each stands.

pub mod area;
pub mod catalog;
pub mod find;
pub mod interface;
mod last_message;
pub mod locate;
pub mod logs;
pub mod marked;
#[cfg(feature = "discovery")]
pub mod presence;
#[cfg(feature = "discovery")]
mod processes;
pub mod skim;
#[cfg(feature = "discovery")]
pub mod state;
pub mod tail;
pub mod tmux;
pub mod unread;
