//! Keeps up with saved conversations while their agents write them. It installs no hook and stores nothing.

mod files;
pub mod monitor;
pub mod reports;
pub mod shared_edits;
