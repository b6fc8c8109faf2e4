//! Finds the conversations that agents have saved.

pub mod area;
pub mod find;
mod last_message;
pub mod locate;
pub mod logs;
pub mod marked;
mod skim;
pub mod unread;
