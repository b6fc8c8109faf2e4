//! `kimi --output-format stream-json`.

use toolfold_core::{Call, Event};

use super::{
    TOOLS,
    calls::{FailureMark, KimiCalls},
};
use crate::{
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
        markup,
    },
    json::{Json, List, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Kimi Code's stream", recognise, decoder: || Box::new(KimiStream::default()) };

/// Its messages are those of OpenAI's API, which anything may write. So only its own records and
/// the calls of its own tools count.
fn recognise(record: &Members) -> Evidence {
    if record.get("role").is("meta") {
        let kind = record.get("type");
        return Evidence::Certain.when(kind.is("system.version") || kind.is("session.resume_hint"));
    }
    let is_own = |call: &FunctionCall| TOOLS.find(&call.function.name.text()).is_some();
    Evidence::Likely.when(record.get("tool_calls").list().iter().any(is_own))
}

wire! {
    struct KimiMessage {
        role: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
        content: Json<'a>,
        tool_calls: List<FunctionCall<'a>>,
        tool_call_id: Json<'a>,
    }

    struct FunctionCall {
        id: Json<'a>,
        function: Object<CalledFunction<'a>>,
    }

    struct CalledFunction {
        name: Json<'a>,
        arguments: Json<'a>,
    }
}

#[derive(Default)]
struct KimiStream {
    calls: KimiCalls,
    responses: u64,
}

impl Decoder for KimiStream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let message: KimiMessage = cx.parse()?;
        match (&*message.role.text(), &*message.kind.text()) {
            ("assistant", "") => {
                self.responses += 1;
                cx.say(&[], markup::plain(message.content));
                for FunctionCall { id, function } in &message.tool_calls.items {
                    let call = Call::new(id.text()).response(&self.responses.to_string());
                    let arguments = function.arguments.scalar();
                    self.calls.begin(call, *id, &function.name.text(), Json::new(&arguments), cx);
                }
            }
            ("tool", "") => {
                self.calls.end(message.tool_call_id, message.content, FailureMark::Wording, cx);
            }
            ("meta", "system.version" | "session.resume_hint") => cx.emit(Event::EndOfTurn),
            (other, "") | (_, other) => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}
