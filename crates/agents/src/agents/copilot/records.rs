//! Copilot CLI's `events.jsonl`, and `copilot --output-format json`, which sends the same records.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{
    Copilot,
    calls::CopilotCalls,
    thoughts::Thoughts,
    usage::CopilotTokens,
    wire::{CopilotRecord, CopilotResult, Data, Detail},
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup,
        rewinds::RecordTree,
        streamed::Streamed,
        usage::{self, Latest},
        user::User,
        user_message,
    },
    json::{Json, Members},
};

pub const FORMAT: Format = Format {
    name: "Copilot CLI's stream or log",
    recognise,
    decoder: || Box::new(CopilotDecoder::default()),
};

/// What stands before the dot in the types of its records. Most of them are bookkeeping.
const FAMILIES: [&str; 14] = [
    "assistant",
    "external_tool",
    "hook",
    "human_response",
    "mcp",
    "model",
    "permission",
    "session",
    "skill",
    "subagent",
    "system",
    "tool",
    "tool_search",
    "user",
];

fn family(kind: &str) -> Option<&str> {
    kind.split_once('.').map(|(family, _)| family).filter(|family| FAMILIES.contains(family))
}

fn recognise(record: &Members) -> Evidence {
    let kind = record.get("type").text();
    match &*kind {
        _ if !record.get("data").is_object() => Evidence::None,
        "session.start" | "session.resume" => Evidence::Certain,
        _ => Evidence::Likely.when(family(&kind).is_some()),
    }
}

#[derive(Default)]
struct CopilotDecoder {
    seen: RecordTree,
    calls: CopilotCalls,
    tokens: CopilotTokens,
    streamed: Streamed,
    thoughts: Thoughts,
    failed_servers: Recent<(), 64>,
    user: User,
    model: Latest,
    /// Whether the model's last message had no calls. Its "turn" is only one response.
    has_answered: bool,
    /// Whether an error has been drawn since then.
    has_failed: bool,
}

impl Decoder for CopilotDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: CopilotRecord = cx.parse()?;
        let (kind, data) = (line.kind.text(), &*line.data);
        if !line.ephemeral.is_true() && kind != "result" && self.seen.is_repeat(line.id) {
            return Ok(());
        }
        let path = self.calls.path(&line);
        // A resume can come days later, and only then ends the calls that were left open.
        let is_belated = kind.starts_with("session.")
            || data.error.parse::<CopilotResult>().code.is("interrupted");
        if !line.ephemeral.is_true() && !is_belated {
            cx.events.extend(usage::time(line.timestamp));
        }
        let call = || Call::new(data.tool_call_id.text());
        match &*kind {
            "user.message" if path.is_empty() => self.prompt(data, cx),
            "assistant.message" => self.response(data, &path, cx),
            "assistant.message_delta" if path.is_empty() => {
                self.streamed.text(data.delta_content, cx)
            }
            "assistant.reasoning_delta" if path.is_empty() => {
                self.streamed.thought(data.delta_content, cx)
            }
            // The stream's copy only repeats the pieces.
            "assistant.reasoning" if !line.ephemeral.is_true() => {
                self.think(data.content, &path, cx)
            }
            "assistant.turn_start" if path.is_empty() => self.thoughts = Thoughts::default(),
            "assistant.turn_end" if path.is_empty() && std::mem::take(&mut self.has_answered) => {
                cx.emit(Event::EndOfTurn)
            }
            "tool.execution_start" => self.calls.start(call(), data, &path, cx),
            "tool.user_requested" => {
                cx.emit(Event::EndOfTurn);
                self.calls.start(call().by_user(), data, &path, cx);
            }
            "tool.execution_partial_result" => {
                let so_far = cx.text_body(data.delta_content);
                self.calls.update(data.tool_call_id, |call| call.output(so_far), cx);
            }
            "tool.execution_complete" => self.calls.end(data, &path, cx),
            "permission.requested" => {
                let id = data.permission_request.tool_call_id;
                self.calls.update(id, |call| call.status(Status::Waiting), cx);
            }
            "permission.completed" if data.result.kind.text().starts_with("approved") => {
                self.calls.update(data.tool_call_id, |call| call.status(Status::Running), cx);
            }
            // The call itself has only a summary of the plan.
            "human_response.recorded" => {
                let plan = data.response.parse::<Members>().get("planContent");
                if let Some(plan) = cx.whole_text(plan).filter(|_| !plan.is_empty()) {
                    self.calls.update(data.tool_call_id, |call| call.answer(plan), cx);
                }
            }
            "subagent.started" => self.calls.subagent_started(&line),
            "subagent.completed" => self.calls.subagent_ended(data, false, cx),
            "subagent.failed" => self.calls.subagent_ended(data, true, cx),
            "system.notification" if data.kind.kind.text().starts_with("shell_") => {
                self.calls.announce_exit(&data.kind)
            }
            "hook.end" if data.success.raw() == "false" => {
                let cause = errors::message(data.error).unwrap_or_default();
                cx.emit_in(
                    &path,
                    Event::NonFatalError(format!(
                        "A {} hook failed: {cause}",
                        data.hook_type.text()
                    )),
                );
            }
            "abort" => self.abort(&data.reason.text(), &path, cx),
            "result" if line.exit_code.exists() => self.exit(line.exit_code, cx),
            kind if kind.starts_with("session.") => self.session(kind, data, &path, cx),
            kind if family(kind).is_some() || line.ephemeral.is_true() => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        self.calls.announced_ends()
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl CopilotDecoder {
    fn session(&mut self, kind: &str, data: &Data, path: &[String], cx: &mut Context) {
        let message = || errors::readable(&data.message.text());
        let event = match kind {
            "session.start" | "session.resume" => {
                let context: Detail = data.context.parse();
                context.cwd.string().inspect(|directory| cx.set_directory(directory));
                cx.events.extend(context.head_commit.string().map(|id| Event::Commit(id.into())));
                context.branch.string().map(|branch| Event::Branch(branch.into()))
            }
            "session.context_changed" => {
                if let (Some(directory), []) = (data.cwd.string(), path) {
                    cx.set_directory(&directory);
                }
                data.branch.string().map(|branch| Event::Branch(branch.into()))
            }
            "session.title_changed" => data.title.string().map(|title| Event::Title(title.into())),
            "session.usage_record" => self.tokens.record(data.usage),
            // The totals belong to no one turn.
            "session.shutdown" => {
                self.calls.end_announced(cx);
                if data.shutdown_type.is("error")
                    && (data.error_reason.exists() || !self.has_failed)
                {
                    let cause = data.error_reason.string().unwrap_or("no reason given".into());
                    cx.emit(Event::Error(format!(
                        "Copilot CLI shut down: {}",
                        errors::readable(&cause)
                    )));
                    self.has_failed = true;
                }
                cx.emit(Event::EndOfTurn);
                cx.events.extend(self.tokens.exit(data.model_metrics));
                Some(Event::EndOfTurn)
            }
            "session.mcp_servers_loaded" => {
                for server in data.servers.list::<Members>() {
                    cx.events.extend(self.server(
                        server.get("name"),
                        server.get("status"),
                        server.get("error"),
                    ));
                }
                None
            }
            "session.mcp_server_status_changed" => {
                self.server(data.server_name, data.status, data.error)
            }
            "session.error" => {
                self.has_failed = true;
                Some(Event::Error(message()))
            }
            // Those calls are drawn as cancelled.
            "session.warning" if data.warning_type.is("interrupted_tools") => None,
            "session.warning" => Some(Event::Notice(message())),
            "session.info" if data.info_type.is("rewind") => Some(Event::Notice(message())),
            "session.compaction_complete" if data.success.raw() == "false" => {
                Some(user_message::compaction_failed(errors::message(data.error)))
            }
            "session.compaction_complete" => Some(user_message::compacted()),
            "session.truncation" => {
                Some(Event::Notice("Older messages dropped to make room".to_owned()))
            }
            "session.task_complete" if data.success.raw() == "false" => {
                Some(Event::Error(format!("The task is not complete: {}", data.summary.text())))
            }
            _ => None,
        };
        cx.emit_all_in(path, event);
    }

    fn server(&mut self, name: Json, status: Json, cause: Json) -> Option<Event> {
        (status.is("failed") && self.failed_servers.insert(name.raw(), ()))
            .then(|| errors::server_failed(name, cause))
    }

    /// Not every abort is the user's.
    fn abort(&mut self, reason: &str, path: &[String], cx: &mut Context) {
        if reason.is_empty() || reason.to_lowercase().contains("user") || reason == "remote_command"
        {
            return cx.emit_all_in(path, user_message::interruption());
        }
        self.has_failed |= path.is_empty();
        let error = Event::Error(format!("Stopped: {}", reason.replace('_', " ")));
        cx.emit_all_in(path, [error, Event::EndOfTurn]);
    }

    fn think(&mut self, text: Json, path: &[String], cx: &mut Context) {
        let text = text.text();
        let news = self.thoughts.news(&text);
        if path.is_empty() { self.streamed.whole_thought(news, cx) } else { cx.think(path, news) }
    }

    fn prompt(&mut self, data: &Data, cx: &mut Context) {
        self.calls.end_announced(cx);
        let (source, mut text) = (data.source.text(), data.content.text().into_owned());
        if data.is_autopilot_continuation.is_true() || source.starts_with("skill-") {
            return;
        }
        if source.starts_with("agent-") || source == "system" {
            let words = markup::unwrapped(text.trim(), "system_notification");
            return cx.emit(Event::Notice(markup::one_line(words)));
        }
        for attachment in data.attachments.list::<Detail>() {
            let name = attachment.display_name.text();
            if !text.contains(&*name) {
                text += &format!("\n[{name}]");
            }
        }
        let events = self.user.read(&Copilot, &text);
        if data.delivery.is("steering") {
            cx.events.extend(user_message::during_turn(events));
        } else {
            cx.events.extend(events);
        }
    }

    fn response(&mut self, data: &Data, path: &[String], cx: &mut Context) {
        let requests = &data.tool_requests.items;
        if !requests.iter().any(|request| request.name.text().starts_with("read_")) {
            self.calls.end_announced(cx);
        }
        self.think(data.reasoning_text, path, cx);
        if path.is_empty() {
            (self.has_answered, self.has_failed) = (requests.is_empty(), false);
            cx.events.extend(self.model.change(data.model).map(Event::Model));
            std::mem::take(&mut self.streamed).whole_text(data.content, cx);
        } else {
            self.calls.subagent_said(path, data.content);
            cx.say(path, data.content.text());
        }
        cx.events.extend(self.tokens.response(data.output_tokens));
        for request in requests {
            let call = Call::new(request.tool_call_id.text()).response(data.message_id.raw());
            self.calls.begin(call, request, path, cx);
        }
    }

    /// The last record of a stream.
    fn exit(&mut self, code: Json, cx: &mut Context) {
        self.calls.end_announced(cx);
        if let Some(code) = code.int().filter(|code| *code != 0 && !self.has_failed) {
            cx.emit(Event::Error(format!("Copilot CLI exited with status {code}")));
        }
        cx.emit(Event::EndOfTurn);
    }
}
