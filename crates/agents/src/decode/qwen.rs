//! Qwen Code's saved log. Its stream is read by the decoder for Claude Code's.

use std::path::PathBuf;

use toolfold_core::{Call, Event, Status};

use super::{
    Agent, Context, Decoder,
    gemini::{self, Part, display},
    json::{Json, List, Object, wire},
    outcome::{Outcome, Reply},
    recent::Recent,
    subagents::Search,
    tools::{Arguments, Shape, Table, Traits},
    user::{self, Said, User},
};

pub const TOOLS: Table = &[
    ("run_shell_command", "Shell", Shape::Shell),
    ("read_file", "ReadFile", Shape::Read),
    ("read_many_files", "ReadFile", Shape::Read),
    ("grep_search", "Grep", Shape::Search),
    ("search_file_content", "Grep", Shape::Search),
    ("glob", "Glob", Shape::Search),
    ("list_directory", "ListFiles", Shape::List),
    ("edit", "Edit", Shape::Edit),
    ("replace", "Edit", Shape::Edit),
    ("notebook_edit", "NotebookEdit", Shape::Edit),
    ("write_file", "WriteFile", Shape::Write),
    ("agent", "Agent", Shape::Agent),
    ("task", "Agent", Shape::Agent),
    ("workflow", "Workflow", Shape::Agent),
    ("send_message", "SendMessage", Shape::Agent),
    ("todo_write", "Todo", Shape::Todo),
    ("exit_plan_mode", "ExitPlanMode", Shape::Proposal),
    ("save_memory", "SaveMemory", Shape::Memory),
    ("tool_call", "ToolCall", Shape::Wrapper),
    ("tool_search", "ToolSearch", Shape::Other),
    ("web_fetch", "WebFetch", Shape::Other),
    ("web_search", "WebSearch", Shape::Other),
];

wire! {
    #[serde(rename_all = "camelCase")]
    struct Line {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        provenance: Json<'a>,
        uuid: Json<'a>,
        parent_uuid: Json<'a>,
        session_id: Json<'a>,
        cwd: Json<'a>,
        message: Object<Message<'a>>,
        tool_call_result: Object<CallResult<'a>>,
        system_payload: Json<'a>,
    }

    struct Message {
        parts: List<Part<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct CallResult {
        call_id: Json<'a>,
        status: Json<'a>,
        execution_status: Json<'a>,
        error_type: Json<'a>,
        result_display: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct Payload {
        phase: Json<'a>,
        raw_command: Json<'a>,
        display_text: Json<'a>,
    }
}

#[derive(Default)]
pub struct Log {
    session: Option<String>,
    /// Each open call's traits, and the file that it changes.
    open: Recent<(Traits, String)>,
    /// The response that no result has followed yet. A subagent's log has a record for each of its calls.
    response: Option<String>,
    background: Vec<String>,
    seen: Recent<()>,
    /// The records that prompts have followed. Two prompts after one record are a rewind.
    prompted: Recent<()>,
    user: User,
}

impl Decoder for Log {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: Line = cx.parse()?;
        if line.uuid.exists() && !self.seen.insert(line.uuid.raw(), ()) {
            return Ok(());
        }
        if line.cwd.exists() && self.session.as_deref() != Some(&*line.session_id.text()) {
            self.session = Some(line.session_id.text().into_owned());
            cx.emit(Event::Directory(line.cwd.text().into_owned()));
        }
        self.response.take_if(|_| line.kind.is("tool_result") || line.kind.is("user"));
        match &*line.kind.text() {
            "user" => self.user_message(&line, cx),
            "assistant" => self.assistant(&line, cx),
            "tool_result" => self.result(&line, cx),
            "system" if line.subtype.is("chat_compression") => {
                cx.emit(Event::Notice(user::COMPACTED.to_owned()))
            }
            "system" if line.subtype.is("rewind") => {
                cx.events.extend([Event::EndOfTurn, Event::Notice(user::REWOUND.to_owned())]);
            }
            "system" if line.subtype.is("slash_command") => {
                let payload: Payload = line.system_payload.parse();
                if payload.phase.is("invocation") {
                    cx.emit(Event::Prompt(payload.raw_command.text().into_owned()));
                }
            }
            "system" => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        for id in std::mem::take(&mut self.background) {
            self.attach(&id, cx);
        }
    }
}

impl Log {
    fn user_message(&mut self, line: &Line, cx: &mut Context) {
        let part = |part: &Part| {
            if part.inline_data.mime_type.exists() {
                "[image]".to_owned()
            } else {
                part.text.text().into_owned()
            }
        };
        let text = line.message.parts.items.iter().map(part).collect::<Vec<_>>().join("\n");
        let said = match user::classify(&text) {
            Said::Notification(notification) if self.background.contains(&notification.call) => {
                self.background.retain(|id| *id != notification.call);
                self.attach(&notification.call, cx);
                Said::Notification(notification)
            }
            Said::Words(_) if line.provenance.is("system") || line.subtype.is("notification") => {
                let shown = line.system_payload.parse::<Payload>().display_text.string();
                return cx.events.extend(shown.map(|text| Event::Notice(text.into_owned())));
            }
            said => said,
        };
        if matches!(said, Said::Words(_))
            && line.uuid.exists()
            && line.parent_uuid.exists()
            && !self.prompted.insert(line.parent_uuid.raw(), ())
        {
            cx.events.extend([Event::EndOfTurn, Event::Notice(user::REWOUND.to_owned())]);
        }
        cx.events.extend(self.user.events(said));
    }

    fn assistant(&mut self, line: &Line, cx: &mut Context) {
        for part in &line.message.parts.items {
            let function = &part.function_call;
            if function.name.exists() {
                let id = function.id.or(function.name).text();
                let mut tool = Agent::Qwen.tool(&function.name.text());
                let response = self.response.get_or_insert_with(|| line.uuid.raw().to_owned());
                let call = Call::new(&*id).response(response).status(Status::Running);
                cx.emit(tool.describe(call, function.args, cx));
                let file = function.args.parse::<Arguments>().path().unwrap_or_default();
                self.open.insert(&*id, (tool.traits, file.into_owned()));
            } else if part.thought.is_true() {
                cx.think(&[], &part.text.text());
            } else {
                cx.emit(Event::Text(part.text.text().into_owned()));
            }
        }
        cx.emit(Event::EndOfText);
    }

    fn result(&mut self, line: &Line, cx: &mut Context) {
        let (parts, result) = (&line.message.parts.items, &line.tool_call_result);
        for function in parts
            .iter()
            .map(|part| &part.function_response)
            .filter(|function| function.name.exists())
        {
            let id = function.id.or(result.call_id).or(function.name).text();
            let mut call = Call::new(&*id);
            let (traits, file) = self.open.remove(&*id).unwrap_or_else(|| {
                let tool = Agent::Qwen.tool(&function.name.text());
                call = tool.named(call.clone());
                (tool.traits, String::new())
            });
            let error = function.response.error;
            let status = match display::status(&result.status.text()) {
                _ if result.error_type.is("execution_denied") => Status::Rejected,
                Some(Status::Cancelled) if result.execution_status.is("not_started") => {
                    Status::Rejected
                }
                Some(status) => status,
                None if error.exists() => Status::Failed,
                None => Status::Succeeded,
            };
            let mut outcome = match status {
                Status::Rejected => Outcome::of(status),
                _ => Outcome::read(traits, error.or(function.response.output), status, cx),
            };
            display::read(&mut outcome, result.result_display, traits, &file, cx);
            if let Some(image) = gemini::image(parts) {
                outcome.show(Reply::Image(image));
            }
            if traits.shape == Shape::Agent {
                if outcome.status == Some(Status::Background) {
                    self.background.push(id.to_string());
                } else if !self.attach(&id, cx) {
                    for child in display::activity(result.result_display, Agent::Qwen, cx) {
                        cx.emit_in(&[id.to_string()], child);
                    }
                }
            }
            cx.emit(outcome.apply(call, traits));
        }
    }

    fn attach(&self, call: &str, cx: &mut Context) -> bool {
        let Some(stem) = cx.log.and_then(|log| log.file_stem()) else { return false };
        let directories = vec![PathBuf::from("../subagents").join(stem)];
        let session = self.session.as_deref().unwrap_or_default();
        Search { directories, id: call, call, session }.attach(&[], cx)
    }
}
