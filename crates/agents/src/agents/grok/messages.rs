//! `grok --output-format streaming-messages-json`. It has the envelope of Claude Code's stream
//! around the contents of ACP's updates, so it is turned back into those.

use serde_json::{Value, json};
use toolfold_core::Event;

use super::{Grok, stream::GrokTokens};
use crate::{
    acp::updates::BareUpdates,
    agent::Agent,
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        message_block::MessageBlock,
        usage,
    },
    json::{Json, List, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "Grok Build's stream of messages",
    recognise,
    decoder: || Box::new(GrokMessages(BareUpdates::of(&Grok, Grok.acp_quirks()))),
};

/// How the results of its commonest tools begin.
const OWN_RESULTS: [&str; 3] =
    [r#"{"type":"Bash","output":["#, r#"{"type":"ReadFile","File"#, r#"{"type":"SearchReplace","#];

fn recognise(record: &Members) -> Evidence {
    let message = || record.get("message").parse::<GrokMessage>();
    match &*record.get("type").text() {
        "system" => {
            let tools = record.get("tools").items();
            Evidence::Overriding.when(tools.iter().any(|tool| tool.is("run_terminal_command")))
        }
        _ if !record.has("session_id") || !record.has("uuid") => Evidence::None,
        // It numbers its messages itself, where the others pass on the model's ids.
        "assistant" => {
            let number = message().id.text().strip_prefix("msg_").map(str::parse::<u16>);
            let is_full = record.get("message").raw().contains("\"stop_sequence\"");
            Evidence::Certain.when(matches!(number, Some(Ok(_))) && is_full)
        }
        "user" => {
            let is_own = |it: &MessageBlock| {
                OWN_RESULTS.iter().any(|start| it.content.head().starts_with(start))
            };
            Evidence::Certain.when(message().content.items.iter().any(is_own))
        }
        "result" => {
            let is_own = ["modelUsage", "session_id", "uuid"];
            Evidence::Likely.when(Vec::from_iter(record.keys()).ends_with(&is_own))
        }
        _ => Evidence::None,
    }
}

wire! {
    struct GrokEnvelope {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        cwd: Json<'a>,
        model: Json<'a>,
        message: Object<GrokMessage<'a>>,
        is_error: Json<'a>,
        errors: Json<'a>,
        stop_reason: Json<'a>,
        duration_ms: Json<'a>,
    }

    struct GrokMessage {
        id: Json<'a>,
        content: List<MessageBlock<'a>>,
        usage: Object<GrokTokens<'a>>,
    }
}

struct GrokMessages(BareUpdates);

impl Decoder for GrokMessages {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let record: GrokEnvelope = cx.parse()?;
        match &*record.kind.text() {
            "system" if record.subtype.is("init") => {
                // After a signal, the run before has had no end.
                cx.emit(Event::EndOfTurn);
                record.cwd.string().inspect(|directory| cx.set_directory(directory));
                cx.events.extend(record.model.string().map(|name| Event::Model(name.into())));
            }
            "assistant" | "user" => {
                record.message.content.items.iter().for_each(|block| self.block(block, cx));
                cx.events.extend(usage::event(record.message.usage.total()));
            }
            "result" => {
                cx.events.extend(usage::milliseconds(record.duration_ms).map(Event::Duration));
                if record.is_error.is_true() {
                    let cause = record.errors.items().into_iter().find_map(errors::message);
                    let cause = cause.map(|cause| Event::Error(errors::readable(&cause)));
                    cx.emit(cause.unwrap_or_else(errors::turn_failed));
                }
                self.0.end_turn(&record.stop_reason.text(), cx);
            }
            "system" | "stream_event" => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl GrokMessages {
    fn block(&mut self, block: &MessageBlock, cx: &mut Context) {
        let value = |text: &str| serde_json::from_str::<Value>(text).ok();
        match &*block.kind.text() {
            "text" => cx.say(&[], block.text.text()),
            "thinking" => cx.think(&[], &block.thinking.text()),
            "tool_use" => {
                let (id, name, input) =
                    (block.id.text(), block.name.text(), value(block.input.raw()));
                let call = json!({"toolCallId": id, "title": name, "rawInput": input});
                self.update("tool_call", call, cx);
            }
            "tool_result" => {
                let text = block.content.text();
                let output = value(&text).unwrap_or_else(|| text.into());
                let status = if block.is_error.is_true() { "failed" } else { "completed" };
                let (id, content) = (block.tool_use_id.text(), content_of(&output));
                let end = json!({"toolCallId": id, "status": status, "content": content, "rawOutput": output});
                self.update("tool_call_update", end, cx);
                if let Some(entries) = output.pointer("/TodosUpdated/todos") {
                    self.update("plan", json!({"entries": entries}), cx);
                }
            }
            other => cx.skip_unknown(other),
        }
    }

    fn update(&mut self, kind: &str, mut update: Value, cx: &mut Context) {
        update["sessionUpdate"] = kind.into();
        self.0.update(&Json::new(&update.to_string()).parse(), cx);
    }
}

/// What ACP would have as the call's content. A call that never ran has just that as its result.
fn content_of(output: &Value) -> Value {
    let text = match output {
        Value::Array(_) => return output.clone(),
        Value::Object(members) if members.get("output").is_some_and(Value::is_array) => {
            let bytes: Vec<u8> =
                serde_json::from_value(output["output"].clone()).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        }
        // Beside its type, a result has one member: a text, or an object with one.
        Value::Object(members) => {
            let mut own = members.iter().filter(|(key, _)| *key != "type").map(|(_, it)| it);
            let text =
                own.find_map(|it| it.get("message").or(it.get("content")).unwrap_or(it).as_str());
            text.unwrap_or_default().to_owned()
        }
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    json!([{"type": "content", "content": {"type": "text", "text": text}}])
}
