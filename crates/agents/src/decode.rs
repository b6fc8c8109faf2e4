//! Turns any supported input into the core's events.
//!
//! Each format has one decoder, and each agent one table of tool names. Decoders are lenient: a
//! field that is missing or of another type is absent, and never costs the record.

pub mod acp;
pub mod attachments;
mod claude;
mod codex;
mod context;
mod detect;
mod gemini;
pub mod json;
mod markup;
mod opencode;
mod outcome;
mod qwen;
mod reader;
pub mod shell;
mod subagents;
mod tools;
mod user;

pub use self::{
    context::Context,
    gemini::project_hash,
    reader::{Reader, repairing},
    tools::Agent,
};

use toolfold_core::{Event, internal as recent};

trait Decoder: Send {
    /// Fails only if the record is not JSON, and then before it has done anything.
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()>;

    /// The events that are held back because a later record could change them.
    fn held(&self) -> Vec<Event> {
        Vec::new()
    }

    fn finish(&mut self, cx: &mut Context) {
        self.held().into_iter().for_each(|event| cx.emit(event));
    }
}
