//! Codex's token counts. Cached input is part of the input, and reasoning part of the output.

use toolfold_core::{Event, Usage, internal::Recent};

use crate::{
    decode::usage::{self, Latest, RunningTotal, sum},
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
    pub fn step(&mut self, total: Json, latest: Json) -> Usage {
        self.0.step(tokens(total)).unwrap_or_else(|| tokens(latest.or(total)))
    }
}

/// A log tells of a response twice: in a `token_count` event, and in newer versions in a record.
/// Their running totals drift apart, since only the records cover a compaction. So each kind is
/// added up by itself, and for a turn the larger sum counts.
#[derive(Default)]
pub struct RolloutTokens {
    id: Latest,
    thread: Thread,
    seen: Recent<(), 256>,
    by_events: Usage,
    by_records: Usage,
}

impl RolloutTokens {
    /// In logs that were joined, each thread has a running total of its own.
    pub fn begin_thread(&mut self, id: Json) {
        if self.id.change(id).is_some() {
            self.thread = Thread::default();
        }
    }

    pub fn begin_turn(&mut self) {
        (self.by_events, self.by_records) = Default::default();
    }

    pub fn event(&mut self, total: Json, latest: Json) -> Option<Event> {
        let before = self.of_turn();
        self.by_events = usage::add(self.by_events, self.thread.step(total, latest));
        self.since(before)
    }

    pub fn record(&mut self, response: Json, total: Json, latest: Json) -> Option<Event> {
        let before = self.of_turn();
        if self.seen.insert((response.raw(), total.raw()), ()) {
            self.by_records = usage::add(self.by_records, tokens(latest));
        }
        self.since(before)
    }

    fn of_turn(&self) -> Usage {
        let (events, records) = (self.by_events, self.by_records);
        Usage::new(events.input().max(records.input()), events.output().max(records.output()))
    }

    fn since(&self, before: Usage) -> Option<Event> {
        let now = self.of_turn();
        usage::event(Usage::new(now.input() - before.input(), now.output() - before.output()))
    }
}
