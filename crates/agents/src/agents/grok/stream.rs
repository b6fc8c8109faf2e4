//! `grok --output-format streaming-json`.

use toolfold_core::{Event, Usage};

use super::Grok;
use crate::{
    acp::{updates::BareUpdates, wire::Update},
    agent::Agent,
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        usage::{self, sum},
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "Grok Build's stream",
    recognise,
    decoder: || {
        let updates = BareUpdates::of(&Grok, Grok.acp_quirks());
        Box::new(GrokStream { updates, counted: Usage::default() })
    },
};

fn recognise(record: &Members) -> Evidence {
    match &*record.get("type").text() {
        "available_commands" => Evidence::Certain.when(record.get("tools").is_array()),
        "tool_call" | "tool_call_update" => {
            Evidence::Certain.when(record.has("toolCallId") && record.has("locations"))
        }
        "text" | "thought" => Evidence::Likely.when(record.get("data").is_string()),
        "end" => Evidence::Likely.when(record.has("stopReason") && record.has("requestId")),
        "plan" => Evidence::Possible.when(record.get("entries").is_array()),
        "usage" => Evidence::Possible.when(record.get("usage").is_object()),
        _ => Evidence::None,
    }
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct GrokEvent {
        #[serde(rename = "type")]
        kind: Json<'a>,
        data: Json<'a>,
        usage: Object<GrokTokens<'a>>,
        stop_reason: Json<'a>,
        model_usage: Json<'a>,
        message: Json<'a>,
    }

    pub struct GrokTokens {
        input_tokens: Json<'a>,
        cache_read_input_tokens: Json<'a>,
        cache_creation_input_tokens: Json<'a>,
        output_tokens: Json<'a>,
    }
}

impl GrokTokens<'_> {
    pub fn total(&self) -> Usage {
        let input =
            [self.input_tokens, self.cache_read_input_tokens, self.cache_creation_input_tokens];
        Usage::new(sum(input), sum([self.output_tokens]))
    }
}

struct GrokStream {
    updates: BareUpdates,
    /// The turn's tokens so far. Its end has them all, but does not come after a signal.
    counted: Usage,
}

impl Decoder for GrokStream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let event: GrokEvent = cx.parse()?;
        match &*event.kind.text() {
            "text" => cx.emit(Event::Text(event.data.text().into_owned())),
            "thought" => cx.emit(Event::Thought(event.data.text().into_owned())),
            "tool_call" | "tool_call_update" | "plan" => {
                let update = Update { session_update: event.kind, ..cx.parse()? };
                self.updates.update(&update, cx);
            }
            "usage" => {
                cx.emit(Event::EndOfText);
                cx.events.extend(usage::event(event.usage.total()));
                self.counted = usage::add(self.counted, event.usage.total());
            }
            "end" => {
                let (total, counted) = (event.usage.total(), std::mem::take(&mut self.counted));
                cx.events.extend(usage::event(Usage::new(
                    total.input().saturating_sub(counted.input()),
                    total.output().saturating_sub(counted.output()),
                )));
                if let [(model, _)] = &event.model_usage.entries()[..] {
                    cx.emit(Event::Model(model.to_string()));
                }
                self.updates.end_turn(&event.stop_reason.text(), cx);
            }
            "error" if event.message.is_string() => {
                cx.emit(Event::Error(errors::readable(&event.message.text())));
            }
            "available_commands" => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}
