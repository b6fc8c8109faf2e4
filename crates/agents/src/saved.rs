//! Finds the conversations that agents have saved.

pub mod find;
pub mod locate;
pub mod logs;
mod skim;
