//! The Agent Client Protocol, versions 1 and 2, in both directions. An agent's departures from it
//! come in through [`quirks::Quirks`].

mod background;
pub mod call_update;
mod calls;
pub mod client;
mod content;
pub mod decoder;
mod forms;
pub mod naming;
mod progress;
pub mod quirks;
mod session;
mod subagents;
pub mod tracked;
pub mod updates;
pub mod usage;
pub mod wire;
