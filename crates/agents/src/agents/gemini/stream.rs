//! `gemini -o stream-json`, and the one object of `gemini -o json`.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{Gemini, display};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        tool::{Tool, outcome::Outcome},
        usage,
        user::User,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "Gemini CLI's stream",
    recognise,
    decoder: || Box::new(GeminiStreamDecoder::default()),
};

fn recognise(record: &Members) -> Evidence {
    let has_session = record.has("session_id");
    match &*record.get("type").text() {
        "" if has_session => {
            Evidence::Certain.when(record.has("stats") || record.get("error").is_object())
        }
        "" => Evidence::Likely.when(
            record.get("response").is_string()
                && record.get("stats").parse::<Members>().has("models"),
        ),
        "init" => Evidence::Certain.when(has_session),
        "tool_use" | "tool_result" => Evidence::Likely.when(record.has("tool_id")),
        "message" => {
            Evidence::Possible.when(record.has("role") && record.get("content").is_string())
        }
        "result" => {
            Evidence::Possible.when(record.has("status") && record.has("timestamp") && !has_session)
        }
        _ => Evidence::None,
    }
}

wire! {
    struct GeminiStreamRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        role: Json<'a>,
        content: Json<'a>,
        delta: Json<'a>,
        tool_name: Json<'a>,
        tool_id: Json<'a>,
        parameters: Json<'a>,
        status: Json<'a>,
        output: Json<'a>,
        error: Object<GeminiError<'a>>,
        severity: Json<'a>,
        response: Json<'a>,
        stats: Json<'a>,
        timestamp: Json<'a>,
        model: Json<'a>,
        session_id: Json<'a>,
        message: Json<'a>,
    }

    /// Of the whole run, or of one model.
    struct Stats {
        #[serde(alias = "prompt")]
        input_tokens: Json<'a>,
        #[serde(alias = "candidates")]
        output_tokens: Json<'a>,
        #[serde(alias = "total")]
        total_tokens: Json<'a>,
        duration_ms: Json<'a>,
        models: Json<'a>,
        tokens: Json<'a>,
    }

    struct GeminiError {
        #[serde(rename = "type")]
        kind: Json<'a>,
        message: Json<'a>,
    }
}

#[derive(Default)]
pub struct GeminiStreamDecoder {
    open: Recent<Tool>,
    user: User,
}

impl Decoder for GeminiStreamDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: GeminiStreamRecord = cx.parse()?;
        let id = line.tool_id.text();
        cx.events.extend(usage::time(line.timestamp));
        count(line.stats, cx);
        match &*line.kind.text() {
            "" if line.response.or(line.stats).or(line.session_id).exists() => {
                cx.say(&[], line.response.text());
                cx.events.extend(
                    line.error.message.string().map(|why| Event::Error(errors::readable(&why))),
                );
                cx.events.extend(unlisted_calls(line.stats));
                cx.emit(Event::EndOfTurn);
            }
            "init" => {
                cx.events.extend([Event::EndOfTurn, Event::Model(line.model.text().into_owned())])
            }
            "message" if line.role.is("user") => {
                cx.events.extend(self.user.read(&Gemini, &line.content.text()))
            }
            "message" if line.delta.is_true() => {
                cx.emit(Event::Text(line.content.text().into_owned()))
            }
            "message" => cx.say(&[], line.content.text()),
            "tool_use" => {
                let mut tool = Tool::of(&Gemini, &line.tool_name.text());
                cx.emit(tool.describe(
                    Call::new(&*id).status(Status::Running),
                    line.parameters,
                    cx,
                ));
                self.open.insert(&*id, tool);
            }
            "tool_result" => {
                let (call, tool) = match self.open.remove(&*id) {
                    Some(tool) => (Call::new(&*id), tool),
                    // Its start was cut off, but the id begins with the tool's name.
                    None => {
                        let tool = Tool::of(&Gemini, id.split_once("__").map_or("", |pair| pair.0));
                        (tool.named(Call::new(&*id)), tool)
                    }
                };
                let status = display::status(&line.status.text()).unwrap_or(Status::Failed);
                let outcome = if line.error.kind.is("policy_violation") {
                    Outcome::of(Status::Rejected)
                } else {
                    tool.read_result(line.error.message.or(line.output), status, cx)
                };
                cx.emit(tool.end(call, Outcome { lacks_exit_code: true, ..outcome }));
            }
            "error" if line.severity.is("warning") => {
                cx.emit(Event::Notice(line.message.text().into_owned()))
            }
            "error" => {
                cx.emit(Event::Error(line.message.or(line.error.message).text().into_owned()))
            }
            "result" => {
                if !line.status.is("success") {
                    let why = line.error.message.string().unwrap_or("The run failed".into());
                    cx.emit(Event::Error(errors::readable(&why)));
                }
                cx.emit(Event::EndOfTurn);
            }
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

/// The single object only counts the calls.
fn unlisted_calls(stats: Json) -> Option<Event> {
    let tools: Members = stats.parse::<Members>().get("tools").parse();
    let calls = tools.get("totalCalls").int().filter(|calls| *calls > 0)?;
    let failed = tools.get("totalFail").int().unwrap_or(0);
    Some(Event::Notice(format!(
        "Calls that this output only counts: {calls}, of which {failed} failed"
    )))
}

/// The stream sums up its models, and the single object does not.
fn count(stats: Json, cx: &mut Context) {
    let tokens = |of: &Stats| usage::of_total(of.input_tokens, of.output_tokens, of.total_tokens);
    let run: Stats = stats.parse();
    cx.events.extend(usage::milliseconds(run.duration_ms).map(Event::Duration));
    cx.events.extend(usage::event(tokens(&run)));
    for (_, model) in run.models.entries() {
        cx.events.extend(usage::event(tokens(&model.parse::<Stats>().tokens.parse())));
    }
}
