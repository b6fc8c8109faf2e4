//! Qwen Code's saved log.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{Qwen, usage::QwenTokens};
use crate::{
    agent::Agent,
    agents::gemini::{
        display,
        parts::{self, GeminiPart},
    },
    decode::{
        context::Context,
        errors,
        fork::Lineage,
        format::{Decoder, Evidence, Format},
        rewinds::{self, RecordTree},
        subagents::SubagentQuery,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
        usage::{self, Latest},
        user::User,
        user_message::{self, UserMessage},
    },
    json::{Json, List, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Qwen Code's log", recognise, decoder: || Box::new(QwenLogDecoder::default()) };

fn recognise(record: &Members) -> Evidence {
    let has_parts = record.get("message").parse::<Members>().has("parts");
    let is_marked = record.has("uuid") && (record.has("provenance") || record.has("systemPayload"));
    Evidence::Certain.when(record.has("type") && (has_parts || is_marked))
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct QwenRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        provenance: Json<'a>,
        uuid: Json<'a>,
        parent_uuid: Json<'a>,
        session_id: Json<'a>,
        /// Only other formats have this.
        #[serde(rename = "session_id")]
        stream_session: Json<'a>,
        forked_from: Json<'a>,
        cwd: Json<'a>,
        timestamp: Json<'a>,
        git_branch: Json<'a>,
        model: Json<'a>,
        usage_metadata: Json<'a>,
        message: Object<QwenMessage<'a>>,
        tool_call_result: Object<QwenCallResult<'a>>,
        system_payload: Json<'a>,
    }

    struct QwenMessage {
        parts: List<GeminiPart<'a>>,
        /// Only other formats have this.
        content: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct QwenCallResult {
        call_id: Json<'a>,
        status: Json<'a>,
        execution_status: Json<'a>,
        error_type: Json<'a>,
        result_display: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct SystemPayload {
        phase: Json<'a>,
        ui_event: Json<'a>,
        custom_title: Json<'a>,
        raw_command: Json<'a>,
        display_text: Json<'a>,
    }
}

#[derive(Default)]
pub struct QwenLogDecoder {
    tree: RecordTree,
    lineage: Lineage,
    open: Recent<Tool>,
    /// The response that no result has followed yet. A subagent's log has a record for each of its calls.
    response: Option<String>,
    background: Vec<String>,
    last_error: String,
    tokens: QwenTokens,
    branch: Latest,
    user: User,
}

impl Decoder for QwenLogDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: QwenRecord = cx.parse()?;
        if line.message.content.or(line.stream_session).exists() {
            cx.skip_unknown(&line.kind.text());
            return Ok(());
        }
        if self.tree.is_repeat(line.uuid) {
            return Ok(());
        }
        if line.cwd.exists() && self.tree.begins_session(line.session_id) {
            cx.set_directory(&line.cwd.text());
        }
        self.lineage.message(line.forked_from.exists(), cx.events);
        self.account(&line, cx);
        self.response.take_if(|_| line.kind.is("tool_result") || line.kind.is("user"));
        match &*line.kind.text() {
            "user" => self.user_message(&line, cx),
            "assistant" => self.assistant(&line, cx),
            "tool_result" => self.result(&line, cx),
            "system" if line.subtype.is("chat_compression") => cx.emit(user_message::compacted()),
            "system" if line.subtype.is("rewind") => {
                cx.events.extend(rewinds::rewound());
            }
            "system" if line.subtype.is("slash_command") => {
                let payload: SystemPayload = line.system_payload.parse();
                if payload.phase.is("invocation") {
                    cx.emit(Event::Prompt(payload.raw_command.text().into_owned()));
                }
            }
            "system" if line.subtype.is("ui_telemetry") => self.telemetry(line.system_payload, cx),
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

impl QwenLogDecoder {
    /// What a record tells that is not drawn.
    fn account(&mut self, line: &QwenRecord, cx: &mut Context) {
        cx.events.extend(usage::time(line.timestamp));
        cx.events.extend(self.branch.change(line.git_branch).map(Event::Branch));
        cx.events.extend(line.model.string().map(|name| Event::Model(name.into_owned())));
        match &*line.subtype.text() {
            // A subagent's tokens are in its parent's telemetry.
            _ if cx.logs.is_some_and(|logs| logs.is_nested()) => {}
            "custom_title" => {
                cx.emit(Event::Title(
                    line.system_payload.parse::<SystemPayload>().custom_title.text().into_owned(),
                ));
            }
            _ if self.lineage.is_in_copy() => {}
            "ui_telemetry" => cx.events.extend(self.tokens.of_telemetry(line.system_payload)),
            _ => cx.events.extend(self.tokens.of_response(line.usage_metadata)),
        }
    }

    fn user_message(&mut self, line: &QwenRecord, cx: &mut Context) {
        let part = |part: &GeminiPart| {
            if part.inline_data.mime_type.exists() {
                "[image]".to_owned()
            } else {
                part.text.text().into_owned()
            }
        };
        let text = line.message.parts.items.iter().map(part).collect::<Vec<_>>().join("\n");
        let message = match Qwen.read_user_message(&text) {
            UserMessage::TaskEnd(end) => {
                self.attach(&end.call, cx);
                UserMessage::TaskEnd(end)
            }
            UserMessage::Words(words) if line.subtype.is("mid_turn_user_message") => {
                let shown = line.system_payload.parse::<SystemPayload>().display_text.string();
                return cx.emit(Event::Interjection(shown.map_or(words, String::from)));
            }
            UserMessage::Words(_)
                if line.provenance.is("system") || line.subtype.is("notification") =>
            {
                let shown = line.system_payload.parse::<SystemPayload>().display_text.string();
                return cx.events.extend(shown.map(|text| Event::Notice(text.into_owned())));
            }
            message => message,
        };
        self.last_error.clear();
        if matches!(message, UserMessage::Words(_))
            && line.uuid.exists()
            && line.parent_uuid.exists()
            && self.tree.prompt_rewinds(line.session_id, line.parent_uuid)
        {
            cx.events.extend(rewinds::rewound());
        }
        cx.events.extend(self.user.events(&Qwen, message));
    }

    /// A request that failed is in no other record. Retries repeat it.
    fn telemetry(&mut self, payload: Json, cx: &mut Context) {
        let event: Members = payload.parse::<SystemPayload>().ui_event.parse();
        match &*event.get("event.name").text() {
            "qwen-code.api_response" => self.last_error.clear(),
            "qwen-code.api_error" => {
                let cause =
                    errors::readable(&event.get("error_message").or(event.get("error")).text());
                if cause != self.last_error {
                    let text = format!("API error: {cause}");
                    // A subagent's request, also one that tends the memory after the answer.
                    let is_aside = event.get("subagent_name").is_string();
                    cx.emit(if is_aside { Event::NonFatalError(text) } else { Event::Error(text) });
                    self.last_error = cause;
                }
            }
            _ => {}
        }
    }

    fn assistant(&mut self, line: &QwenRecord, cx: &mut Context) {
        for part in &line.message.parts.items {
            let function = &part.function_call;
            if function.name.exists() {
                let id = function.id.or(function.name).text();
                let mut tool = Tool::of(&Qwen, &function.name.text());
                let response = self.response.get_or_insert_with(|| line.uuid.raw().to_owned());
                let call = Call::new(&*id).response(response).status(Status::Running);
                cx.emit(tool.describe(call, function.args, cx));
                self.open.insert(&*id, tool);
            } else if part.thought.is_true() {
                cx.think(&[], &part.text.text());
            } else {
                cx.emit(Event::Text(part.text.text().into_owned()));
            }
        }
        cx.emit(Event::EndOfText);
    }

    fn result(&mut self, line: &QwenRecord, cx: &mut Context) {
        let (parts, result) = (&line.message.parts.items, &line.tool_call_result);
        for function in parts
            .iter()
            .map(|part| &part.function_response)
            .filter(|function| function.name.exists())
        {
            let id = function.id.or(result.call_id).or(function.name).text();
            let mut call = Call::new(&*id);
            let tool = self.open.remove(&*id).unwrap_or_else(|| {
                let tool = Tool::of(&Qwen, &function.name.text());
                call = tool.named(call.clone());
                tool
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
                _ => tool.read_result(error.or(function.response.output), status, cx),
            };
            display::read(&mut outcome, result.result_display, tool.shape, &tool.file, cx);
            if let Some(image) = parts::image(parts) {
                outcome.show(Reply::Image(image));
            }
            if tool.shape == Shape::Agent {
                if outcome.status == Some(Status::Background) {
                    self.background.push(id.to_string());
                } else if !self.attach(&id, cx) {
                    for child in display::activity(result.result_display, &Qwen, cx) {
                        cx.emit_in(&[id.to_string()], child);
                    }
                }
            }
            cx.emit(tool.end(call, outcome));
        }
    }

    fn attach(&self, call: &str, cx: &mut Context) -> bool {
        let Some(stem) = cx.logs.and_then(|logs| logs.log().file_stem()) else { return false };
        let directories = super::saved::subagent_folders(stem.as_ref());
        let session = self.tree.session();
        cx.attach(&[], &SubagentQuery { directories, id: call, call, session })
    }
}
