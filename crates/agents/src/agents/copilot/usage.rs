//! Counts each token once. Newer versions note those of each response. Older ones note only its
//! output, and the rest in the totals at each exit.

use toolfold_core::{Event, Usage};

use crate::{
    decode::usage::{self, RunningTotal, sum},
    json::{Json, Members},
};

#[derive(Default)]
pub struct CopilotTokens {
    has_records: bool,
    since_exit: Usage,
    total: RunningTotal,
}

/// The input includes what came from the cache.
fn tokens(json: Json) -> Usage {
    let counts: Members = json.parse();
    Usage::new(sum([counts.get("inputTokens")]), sum([counts.get("outputTokens")]))
}

impl CopilotTokens {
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
        let counted = std::mem::take(&mut self.since_exit);
        // Some versions begin the totals anew at each resume.
        let step = self.total.step(total).filter(|step| step.output() >= counted.output());
        let new = step.unwrap_or(total);
        let input = new.input().saturating_sub(counted.input());
        usage::event(Usage::new(input, new.output().saturating_sub(counted.output())))
    }

    fn add(&mut self, used: Usage) -> Option<Event> {
        self.since_exit = usage::add(self.since_exit, used);
        usage::event(used)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn totals_count_once_whether_or_not_they_run_on_after_a_resume() {
        for (input, output) in [(2000, 160), (1000, 90)] {
            let mut tokens = CopilotTokens::default();
            let mut run = |response: &str, input: u32, output: u32| {
                let usage = serde_json::json!({"inputTokens": input, "outputTokens": output});
                tokens.response(Json::new(response));
                tokens.exit(Json::new(&format!(r#"{{"model": {{"usage": {usage}}}}}"#)))
            };
            for rest in [run("70", 1000, 70), run("90", input, output)] {
                assert!(matches!(rest, Some(Event::Usage(rest)) if rest == Usage::new(1000, 0)));
            }
        }
    }
}
