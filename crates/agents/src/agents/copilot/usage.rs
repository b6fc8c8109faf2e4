//! Counts each token once. Newer versions note those of each response. Older ones note only its
//! output, and the rest in the totals at each exit.

use toolfold_core::{Event, Usage};

use crate::{
    decode::usage::{self, RunningTotal, sum},
    json::{Json, Members},
};

#[derive(Default)]
pub struct Tokens {
    has_records: bool,
    since_exit: Usage,
    total: RunningTotal,
}

/// The input includes what came from the cache.
fn tokens(json: Json) -> Usage {
    let counts: Members = json.parse();
    Usage::new(sum([counts.get("inputTokens")]), sum([counts.get("outputTokens")]))
}

impl Tokens {
    pub fn record(&mut self, json: Json) -> Option<Event> {
        self.has_records = true;
        self.add(tokens(json))
    }

    pub fn response(&mut self, output: Json) -> Option<Event> {
        self.add(if self.has_records { Usage::default() } else { Usage::new(0, sum([output])) })
    }

    /// What the totals by model hold beyond that which has been counted.
    pub fn exit(&mut self, models: Json) -> Option<Event> {
        let of_model = |(_, model): (_, Json)| tokens(model.parse::<Members>().get("usage"));
        let total = models.entries().into_iter().map(of_model).fold(Usage::default(), usage::add);
        let (new, counted) =
            (self.total.step(total).unwrap_or(total), std::mem::take(&mut self.since_exit));
        let input = new.input().saturating_sub(counted.input());
        usage::event(Usage::new(input, new.output().saturating_sub(counted.output())))
    }

    fn add(&mut self, used: Usage) -> Option<Event> {
        self.since_exit = usage::add(self.since_exit, used);
        usage::event(used)
    }
}
