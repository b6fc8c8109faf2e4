//! `cursor-agent -p --output-format stream-json`, which borrows the envelope of Claude Code's stream.

use toolfold_core::{Event, Usage};

use super::{
    Cursor,
    calls::{CursorCalls, is_tool},
    transcript::CursorMessage,
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup,
        streamed::Streamed,
        usage::{self, sum},
        user::User,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Cursor's stream", recognise, decoder: || Box::new(CursorStream::default()) };

fn recognise(record: &Members) -> Evidence {
    let is_bare = |object: &Members, keys: &[&str]| {
        object.keys().count() == keys.len() && keys.iter().all(|key| object.has(key))
    };
    match &*record.get("type").text() {
        "tool_call" => {
            let call: Members = record.get("tool_call").parse();
            Evidence::Certain.when(call.keys().any(is_tool))
        }
        "system" if record.get("subtype").is("init") => {
            Evidence::Certain.when(record.has("apiKeySource") && !record.has("tools"))
        }
        "system" | "thinking" | "assistant" if record.has("timestamp_ms") => Evidence::Certain,
        "user" | "assistant" => Evidence::Likely.when(
            is_bare(record, &["type", "message", "session_id"])
                && is_bare(&record.get("message").parse(), &["role", "content"]),
        ),
        "result" => Evidence::Certain.when(record.has("request_id") && !record.has("num_turns")),
        _ => Evidence::None,
    }
}

wire! {
    struct CursorRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        /// Only other agents' records have these two.
        uuid: Json<'a>,
        tools: Json<'a>,
        timestamp_ms: Json<'a>,
        cwd: Json<'a>,
        model: Json<'a>,
        message: Object<CursorMessage<'a>>,
        text: Json<'a>,
        call_id: Json<'a>,
        model_call_id: Json<'a>,
        tool_call: Json<'a>,
        task_id: Json<'a>,
        status: Json<'a>,
        title: Json<'a>,
        detail: Json<'a>,
        is_error: Json<'a>,
        result: Json<'a>,
        error: Json<'a>,
        duration_ms: Json<'a>,
        usage: Json<'a>,
    }

    /// The input is apart from what the cache held.
    #[serde(rename_all = "camelCase")]
    struct CursorTokens {
        input_tokens: Json<'a>,
        output_tokens: Json<'a>,
        cache_read_tokens: Json<'a>,
        cache_write_tokens: Json<'a>,
    }
}

#[derive(Default)]
struct CursorStream {
    user: User,
    streamed: Streamed,
    calls: CursorCalls,
    /// Whether this turn has had prose, all of which its result repeats.
    has_spoken: bool,
}

impl Decoder for CursorStream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: CursorRecord = cx.parse()?;
        let kind = line.kind.text();
        if line.uuid.exists() || line.tools.exists() {
            cx.skip_unknown(&kind);
            return Ok(());
        }
        cx.events.extend(usage::time(line.timestamp_ms));
        match (&*kind, &*line.subtype.text()) {
            ("system", "init") => {
                line.cwd.string().inspect(|directory| cx.set_directory(directory));
                cx.events.extend(line.model.string().map(|name| Event::Model(name.into())));
            }
            ("system", "task_notification") => {
                let CursorRecord { task_id, status, title, detail, .. } = line;
                self.calls.end_task(task_id, &status.text(), &title.text(), detail, cx);
            }
            ("user", _) => {
                cx.events.extend(self.user.read(&Cursor, &markup::plain(line.message.content)));
            }
            ("thinking", "delta") => cx.emit(Event::Thought(line.text.text().into_owned())),
            ("thinking", _) => cx.emit(Event::Thought("\n\n".to_owned())),
            ("assistant", _) => self.prose(&line, cx),
            ("tool_call", _) => {
                self.streamed = Streamed::default();
                let (id, response) = (line.call_id.text(), line.model_call_id.text());
                self.calls.update(&[], &id, &response, line.tool_call, cx);
            }
            ("result", _) => self.end_turn(&line, cx),
            ("interaction_query" | "connection" | "retry", _) => {}
            (other, _) => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl CursorStream {
    /// With `--stream-partial-output`, prose comes in pieces first. Only those have a time and no id.
    fn prose(&mut self, line: &CursorRecord, cx: &mut Context) {
        self.has_spoken = true;
        let is_piece = line.timestamp_ms.exists() && !line.model_call_id.exists();
        for block in markup::blocks(line.message.content) {
            if is_piece {
                self.streamed.text(block.text, cx);
            } else {
                self.streamed.whole_text(block.text, cx);
            }
        }
    }

    fn end_turn(&mut self, line: &CursorRecord, cx: &mut Context) {
        if line.is_error.is_true() || line.subtype.text().starts_with("error") {
            let cause = errors::message(line.error.or(line.result));
            cx.emit(cause.map_or_else(errors::turn_failed, Event::Error));
        } else if !self.has_spoken {
            cx.say(&[], line.result.text());
        }
        let tokens: CursorTokens = line.usage.parse();
        let input = sum([tokens.input_tokens, tokens.cache_read_tokens, tokens.cache_write_tokens]);
        cx.events.extend(usage::event(Usage::new(input, sum([tokens.output_tokens]))));
        cx.events.extend(usage::milliseconds(line.duration_ms).map(Event::Duration));
        cx.emit(Event::EndOfTurn);
        (self.streamed, self.has_spoken) = (Streamed::default(), false);
    }
}
