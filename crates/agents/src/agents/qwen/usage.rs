//! Tokens in Qwen Code's log.

use toolfold_core::Event;

use crate::{
    decode::usage::{self, of_total},
    json::{Json, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct UsageMetadata {
        prompt_token_count: Json<'a>,
        candidates_token_count: Json<'a>,
        total_token_count: Json<'a>,
        ui_event: Json<'a>,
    }

    struct Telemetry {
        #[serde(rename = "event.name")]
        name: Json<'a>,
        input_token_count: Json<'a>,
        output_token_count: Json<'a>,
        total_token_count: Json<'a>,
    }
}

/// A response's tokens stand in the log twice. The telemetry comes first, and has subagents' too.
#[derive(Default)]
pub struct QwenTokens {
    has_telemetry: bool,
}

impl QwenTokens {
    pub fn of_telemetry(&mut self, payload: Json) -> Option<Event> {
        let event: Telemetry = payload.parse::<UsageMetadata>().ui_event.parse();
        if !event.name.is("qwen-code.api_response") {
            return None;
        }
        self.has_telemetry = true;
        usage::event(of_total(
            event.input_token_count,
            event.output_token_count,
            event.total_token_count,
        ))
    }

    pub fn of_response(&self, metadata: Json) -> Option<Event> {
        let counts: UsageMetadata = metadata.parse();
        let used = of_total(
            counts.prompt_token_count,
            counts.candidates_token_count,
            counts.total_token_count,
        );
        if self.has_telemetry { None } else { usage::event(used) }
    }
}
