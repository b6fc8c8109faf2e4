//! Finds the conversations that agents have saved.

pub mod find;
pub mod logs;
mod skim;
