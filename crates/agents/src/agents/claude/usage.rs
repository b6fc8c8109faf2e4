//! Time, tokens, cost and names in Claude Code's records.

use toolfold_core::{
    Event, Usage,
    internal::{Recent, provisional},
};

use super::wire::ClaudeRecord;
use crate::{
    decode::{
        context::Context,
        fork::Lineage,
        usage::{self, Latest, RunningTotal, sum},
    },
    json::{Json, wire},
};

wire! {
    struct ClaudeTokens {
        #[serde(alias = "inputTokens")]
        input_tokens: Json<'a>,
        #[serde(alias = "outputTokens")]
        output_tokens: Json<'a>,
        #[serde(alias = "cacheReadInputTokens")]
        cache_read_input_tokens: Json<'a>,
        #[serde(alias = "cacheCreationInputTokens")]
        cache_creation_input_tokens: Json<'a>,
        /// The steps of one response, each of which has a `kind` and these counts.
        iterations: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
    }

    /// The fields of the rarer records, which are parsed a second time for them.
    #[serde(rename_all = "camelCase")]
    struct Totals {
        usage: Json<'a>,
        model_usage: Json<'a>,
        #[serde(rename = "model_usage_since_last_result")]
        since_last_result: Json<'a>,
        #[serde(rename = "total_cost_usd", alias = "totalCostUSD")]
        cost: Json<'a>,
        #[serde(alias = "duration_ms")]
        duration_ms: Json<'a>,
        model: Json<'a>,
        ai_title: Json<'a>,
        custom_title: Json<'a>,
    }
}

/// What `usage` means in the record that ends a stream's turn.
#[derive(Clone, Copy, Default)]
pub enum ResultUsage {
    /// The main agent's tokens in this turn, with cached input apart.
    #[default]
    OfTurn,
    /// All tokens so far, with cached input included.
    SoFar,
}

#[derive(Default)]
pub struct Accounts {
    pub result_usage: ResultUsage,
    /// What has been counted of each response, whose usage stands on the line of every block, and
    /// whether that was final.
    responses: Recent<(Usage, bool), 256>,
    total: RunningTotal,
    model: Latest,
    branch: Latest,
    has_custom_title: bool,
    /// `None` until a record has had a time.
    lineage: Option<Lineage>,
}

impl ClaudeTokens<'_> {
    fn usage(&self) -> Usage {
        let input =
            [self.input_tokens, self.cache_read_input_tokens, self.cache_creation_input_tokens];
        Usage::new(sum(input), sum([self.output_tokens]))
    }
}

/// A response's own counts leave out an advisor's, and those of a compaction on the server.
fn tokens(json: Json) -> Usage {
    let tokens: ClaudeTokens = json.parse();
    let steps = tokens.iterations.list::<ClaudeTokens>();
    let apart =
        steps.iter().filter(|step| step.kind.is("advisor_message") || step.kind.is("compaction"));
    apart.map(ClaudeTokens::usage).fold(tokens.usage(), usage::add)
}

fn of_all_models(json: Json) -> Option<Usage> {
    json.entries().into_iter().map(|(_, model)| tokens(model)).reduce(usage::add)
}

impl Accounts {
    /// Comes before the record's own events. `path` holds the subagents that it lies within.
    pub fn record(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        self.trace(line, cx);
        if let Some(time) = usage::time(line.timestamp.or(line.written_at)) {
            cx.emit_in(path, time);
        }
        if path.is_empty() && !line.git_branch.is("HEAD") {
            cx.events.extend(self.branch.change(line.git_branch).map(Event::Branch));
        }
        let text = cx.record.text;
        let rarer = || Json::new(text).parse::<Totals>();
        match &*line.kind.text() {
            "assistant" => self.response(line, path, cx),
            "system" if line.subtype.is("init") => {
                cx.events.extend(self.model.change(rarer().model).map(Event::Model));
            }
            "system" if line.subtype.is("turn_duration") && path.is_empty() => {
                cx.events.extend(usage::milliseconds(rarer().duration_ms).map(Event::Duration));
            }
            "result" => self.result(&rarer(), cx),
            // A fork's figure goes on from its parent's.
            "cost-state" if self.lineage.as_ref().is_some_and(Lineage::is_fork) => {}
            "cost-state" => cx.events.extend(usage::dollars(rarer().cost).map(Event::TotalCostUsd)),
            "ai-title" | "custom-title" => {
                let Totals { ai_title, custom_title, .. } = rarer();
                self.has_custom_title |= custom_title.exists();
                let title = if self.has_custom_title { custom_title } else { ai_title };
                cx.events.extend(title.string().map(|title| Event::Title(title.into_owned())));
            }
            _ => {}
        }
    }

    /// `/branch` marks the records that it copies. `--fork-session` does not, but writes them after
    /// the note that its own prompt was queued.
    fn trace(&mut self, line: &ClaudeRecord, cx: &mut Context) {
        if !line.timestamp.exists() {
            return;
        }
        let lineage = self.lineage.get_or_insert_with(|| {
            if line.kind.is("queue-operation") {
                Lineage::starting_at(line.timestamp)
            } else {
                Lineage::default()
            }
        });
        let is_copied = line.forked_from.exists() || lineage.predates(line.timestamp);
        // A prompt of its own can be a moment older than that note, but a response cannot.
        let is_telling = line.kind.is("assistant")
            || (line.kind.is("user") && (lineage.is_in_copy() || line.forked_from.exists()));
        if is_telling {
            lineage.message(is_copied, cx.events);
        }
    }

    fn response(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        let message = &line.message;
        if path.is_empty() && !message.model.is("<synthetic>") {
            cx.events.extend(self.model.change(message.model).map(Event::Model));
        }
        // In a stream, the output is counted only up to the response's start.
        if line.session_id.exists() {
            self.count(line, cx);
        }
    }

    /// A subagent's record that stands inside one of the main log.
    pub fn inner_record(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        if let Some(time) = usage::time(line.timestamp) {
            cx.emit_in(path, time);
        }
        self.count(line, cx);
    }

    fn count(&mut self, line: &ClaudeRecord, cx: &mut Context) {
        let message = &line.message;
        if !message.usage.exists() || self.lineage.as_ref().is_some_and(Lineage::is_in_copy) {
            return;
        }
        let now = tokens(message.usage);
        let id = message.id.or(line.uuid).raw();
        let known = if id.is_empty() { None } else { self.responses.get(id).copied() };
        let (before, was_final) = known.unwrap_or_default();
        // Without a reason to stop, the output may be counted only up to the response's start.
        // Many versions never log more than that.
        let is_final = was_final || message.stop_reason.exists();
        let opened = i32::from(!is_final) - i32::from(known.is_some() && !was_final);
        let input = now.input().saturating_sub(before.input());
        let more = Usage::new(input, now.output().saturating_sub(before.output()));
        self.responses.insert(id, (usage::add(before, more), is_final));
        cx.events.extend(usage::event(provisional(more, opened)));
    }

    fn result(&mut self, totals: &Totals, cx: &mut Context) {
        let used = match self.result_usage {
            ResultUsage::SoFar => {
                let so_far: ClaudeTokens = totals.usage.parse();
                let so_far = Usage::new(sum([so_far.input_tokens]), sum([so_far.output_tokens]));
                self.total.step(so_far).unwrap_or(so_far)
            }
            ResultUsage::OfTurn => {
                // Only the counts by model include subagents.
                let own = tokens(totals.usage);
                let with_subagents = of_all_models(totals.model_usage).map(|so_far| {
                    let step = self.total.step(so_far);
                    step.filter(|step| step.output() >= own.output()).unwrap_or(so_far)
                });
                of_all_models(totals.since_last_result).or(with_subagents).unwrap_or(own)
            }
        };
        cx.events.extend(usage::event(used));
        cx.events.extend(usage::dollars(totals.cost).map(Event::TotalCostUsd));
        cx.events.extend(usage::milliseconds(totals.duration_ms).map(Event::Duration));
    }
}
