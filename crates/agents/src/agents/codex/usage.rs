//! Codex's token counts. Cached input is part of the input, and reasoning part of the output.

use toolfold_core::{Event, Usage};

use crate::{
    decode::usage::{self, RunningTotal, sum},
    json::{Json, wire},
};

wire! {
    struct CodexTokens {
        input_tokens: Json<'a>,
        output_tokens: Json<'a>,
    }
}

/// The tokens of one thread.
#[derive(Default)]
pub struct Thread(RunningTotal);

fn tokens(json: Json) -> Usage {
    let tokens: CodexTokens = json.parse();
    Usage::new(sum([tokens.input_tokens]), sum([tokens.output_tokens]))
}

impl Thread {
    /// What is new in the thread's `total`, which is given more than once. A fork's begins with its
    /// parent's tokens, so the first time only the `latest` response counts.
    pub fn step(&mut self, total: Json, latest: Json) -> Option<Event> {
        usage::event(self.0.step(tokens(total)).unwrap_or_else(|| tokens(latest.or(total))))
    }
}
