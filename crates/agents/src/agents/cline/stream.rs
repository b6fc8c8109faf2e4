//! `cline --json`.

use toolfold_core::{
    Call, Event, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent},
};

use super::{
    calls::{Batch, ClineCalls},
    log::tokens,
    results::{self, ResultEntry},
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        usage, user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Cline's stream", recognise, decoder: || Box::new(ClineStream::default()) };

fn recognise(record: &Members) -> Evidence {
    let is_own = matches!(&*record.get("type").text(), "agent_event" | "hook_event" | "run_result");
    Evidence::Certain.when(is_own && record.has("ts"))
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct ClineRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        ts: Json<'a>,
        event: Object<Members<'a>>,
        hook_event_name: Json<'a>,
        parent_agent_id: Json<'a>,
        finish_reason: Json<'a>,
        duration_ms: Json<'a>,
        model: Object<Members<'a>>,
        text: Json<'a>,
        message: Json<'a>,
    }
}

#[derive(Default)]
struct ClineStream {
    calls: ClineCalls,
    /// For each subagent, the calls that lead into it.
    paths: Recent<Vec<String>>,
    /// The same for those that have been called for, and have not begun. The oldest is first.
    spawns: Vec<Vec<String>>,
    /// For each agent, how many responses it has begun.
    responses: Recent<u64>,
    /// The agents whose present text has come in pieces.
    speaking: Recent<()>,
    has_told_error: bool,
}

impl Decoder for ClineStream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let record: ClineRecord = cx.parse()?;
        let is_start = record.hook_event_name.is("agent_start") && !record.parent_agent_id.exists();
        // After a signal, the run before has had no end.
        if is_start {
            cx.emit(Event::EndOfTurn);
        }
        cx.events.extend(usage::time(record.ts));
        match &*record.kind.text() {
            "agent_event" => self.event(&record.event, cx),
            "run_result" => self.end_run(&record, cx),
            "error" if record.message.exists() => self.error(record.message, &[], cx),
            "hook_event" | "run_start" => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl ClineStream {
    /// No id joins a subagent to its call, so they are paired in order.
    fn path(&mut self, event: &Members, cx: &mut Context) -> Vec<String> {
        let agent = event.get("agentId");
        if !event.has("parentAgentId") {
            return Vec::new();
        }
        if let Some(path) = self.paths.get(agent.raw()) {
            return path.clone();
        }
        let path = if self.spawns.is_empty() {
            let call = Call::new(agent.text()).name("Agent").status(Status::Running);
            cx.emit(call.subject("(its start is not in the input)"));
            vec![agent.text().into_owned()]
        } else {
            self.spawns.remove(0)
        };
        self.paths.insert(agent.raw(), path.clone());
        path
    }

    fn event(&mut self, event: &Members, cx: &mut Context) {
        let (path, agent) = (self.path(event, cx), event.get("agentId").raw());
        let text = |key| event.get(key).text().into_owned();
        match (&*event.get("type").text(), &*event.get("contentType").text()) {
            ("iteration_start", _) => {
                let earlier = self.responses.remove(agent).unwrap_or_default();
                self.responses.insert(agent, earlier + 1);
            }
            ("content_start", "text") => {
                self.speaking.insert(agent, ());
                cx.emit_in(&path, Event::Text(text("text")));
            }
            ("content_end", "text") => match self.speaking.remove(agent) {
                Some(()) => cx.emit_in(&path, Event::EndOfText),
                None => cx.say(&path, text("text")),
            },
            ("content_start", "reasoning") => cx.emit_in(&path, Event::Thought(text("reasoning"))),
            (kind, "tool") => self.tool(kind, event, &path, cx),
            ("usage", _) => cx.events.extend(tokens(event)),
            ("error", _) if event.get("recoverable").is_true() => {
                let cause = errors::message(event.get("error")).unwrap_or_default();
                cx.emit_in(&path, Event::NonFatalError(errors::readable(&cause)));
            }
            ("error", _) => self.error(event.get("error"), &path, cx),
            ("notice", _) => cx.emit_in(&path, Event::Notice(text("message"))),
            ("content_end", "reasoning") | ("iteration_end" | "done", _) => {}
            (other, _) => cx.skip_unknown(other),
        }
    }

    fn tool(&mut self, kind: &str, event: &Members, path: &[String], cx: &mut Context) {
        let (id, name) = (event.get("toolCallId").text(), event.get("toolName").text());
        let batch = Batch { id: &id, name: &name, path };
        match kind {
            "content_start" => {
                let agent = event.get("agentId").raw();
                let response = format!("{agent}{}", self.responses.get(agent).unwrap_or(&0));
                self.calls.begin(&batch, &response, event.get("input"), cx);
                if name == "spawn_agent" {
                    let above = path.iter().take(MOST_SUBAGENT_DEPTH).cloned();
                    self.spawns.push(above.chain([id.to_string()]).collect());
                }
            }
            "content_update" => {
                let update: Members = event.get("update").parse();
                let at = update.get("commandIndex").int().and_then(|at| at.try_into().ok());
                if let Some(chunk) = update.get("chunk").string()
                    && self.calls.arguments(&batch).exists()
                {
                    cx.emit_in(path, batch.part(at.unwrap_or(0)).more_output(chunk));
                }
            }
            _ => {
                self.spawns.retain(|spawn| spawn.last().is_none_or(|call| *call != id));
                let (output, error) = (results::decoded(event.get("output")), event.get("error"));
                let entries = if error.exists() {
                    vec![ResultEntry { error, ..ResultEntry::default() }]
                } else {
                    results::entries(Json::new(&output))
                };
                self.calls.end(&batch, &entries, Status::Succeeded, cx);
            }
        }
    }

    fn error(&mut self, error: Json, path: &[String], cx: &mut Context) {
        self.has_told_error |= path.is_empty();
        let told = errors::message(error).map(|cause| Event::Error(errors::readable(&cause)));
        cx.emit_in(path, told.unwrap_or_else(errors::turn_failed));
    }

    fn end_run(&mut self, record: &ClineRecord, cx: &mut Context) {
        cx.events.extend(usage::milliseconds(record.duration_ms).map(Event::Duration));
        cx.events.extend(record.model.get("id").string().map(|name| Event::Model(name.into())));
        match &*record.finish_reason.text() {
            "completed" => {}
            "aborted" => cx.events.extend(user_message::interruption()),
            _ if self.has_told_error => {}
            "error" => self.error(record.text, &[], cx),
            other => cx.emit(Event::Error(format!("Stopped: {other}"))),
        }
        self.has_told_error = false;
        cx.emit(Event::EndOfTurn);
    }
}
