//! The Agent Client Protocol, versions 1 and 2, in both directions. An agent's departures from it
//! come in through [`quirks::Quirks`].

mod calls;
pub mod client;
mod content;
pub mod decoder;
pub(crate) mod guesses;
mod naming;
mod progress;
pub mod quirks;
mod session;
mod subagents;
mod tracked;
pub mod usage;
pub mod wire;
