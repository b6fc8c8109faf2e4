//! What the output of all commands has in common.

pub mod github_actions;
pub mod json;
pub mod look;
