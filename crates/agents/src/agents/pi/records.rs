//! pi's saved log and `pi --mode json`, which hold the same messages.

use std::time::SystemTime;

use toolfold_core::{Call, Event, Status, Usage};

use super::{
    Pi,
    calls::{Ended, PiCalls},
    tree::{Tree, TreePosition},
};
use crate::{
    decode::{
        context::Context,
        errors,
        fork::Lineage,
        format::{Decoder, Evidence, Format},
        markup, rewinds,
        streamed::Streamed,
        usage::{self, Latest, sum},
        user::{self, User},
        user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "pi's stream or log", recognise, decoder: || Box::new(PiDecoder::default()) };

fn recognise(record: &Members) -> Evidence {
    match &*record.get("type").text() {
        "session" => Evidence::Certain.when(record.has("cwd") && record.has("id")),
        "message" | "message_start" | "message_end" | "turn_end" => {
            let message: Members = record.get("message").parse();
            Evidence::Likely.when(message.has("role") && message.get("timestamp").int().is_some())
        }
        "message_update" => Evidence::Certain.when(record.has("assistantMessageEvent")),
        "model_change" | "thinking_level_change" | "agent_start" | "agent_settled" => {
            Evidence::Likely
        }
        kind => {
            Evidence::Likely.when(kind.starts_with("tool_execution_") && record.has("toolCallId"))
        }
    }
}

/// Bookkeeping, and the stream's repeats of what it has sent.
const UNDRAWN: &[&str] = &[
    "agent_start",
    "agent_end",
    "turn_start",
    "turn_end",
    "message_start",
    "model_change",
    "thinking_level_change",
    "thinking_level_changed",
    "label",
    "custom",
    "context_edit",
    "queue_update",
    "entry_appended",
    "compaction_start",
    "auto_compaction_start",
    "auto_retry_end",
    "bash_execution_update",
    "summarization_retry_attempt_start",
    "summarization_retry_finished",
];

wire! {
    #[serde(rename_all = "camelCase")]
    struct PiRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        id: Json<'a>,
        parent_id: Json<'a>,
        timestamp: Json<'a>,
        cwd: Json<'a>,
        #[serde(alias = "branchedFrom")]
        parent_session: Json<'a>,
        name: Json<'a>,
        message: Object<PiMessage<'a>>,
        assistant_message_event: Object<PiBlock<'a>>,
        usage: Json<'a>,
        content: Json<'a>,
        display: Json<'a>,
        tool_call_id: Json<'a>,
        tool_name: Json<'a>,
        args: Json<'a>,
        #[serde(alias = "partialResult")]
        result: Object<PiMessage<'a>>,
        is_error: Json<'a>,
        duration_ms: Json<'a>,
        aborted: Json<'a>,
        #[serde(alias = "error")]
        error_message: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct PiMessage {
        role: Json<'a>,
        content: Json<'a>,
        timestamp: Json<'a>,
        duration_ms: Json<'a>,
        usage: Json<'a>,
        model: Json<'a>,
        stop_reason: Json<'a>,
        error_message: Json<'a>,
        tool_call_id: Json<'a>,
        tool_name: Json<'a>,
        details: Json<'a>,
        nested_calls: Json<'a>,
        is_error: Json<'a>,
        display: Json<'a>,
        command: Json<'a>,
        output: Json<'a>,
        exit_code: Json<'a>,
        cancelled: Json<'a>,
    }

    struct PiBlock {
        #[serde(rename = "type")]
        kind: Json<'a>,
        text: Json<'a>,
        thinking: Json<'a>,
        delta: Json<'a>,
        id: Json<'a>,
        name: Json<'a>,
        arguments: Json<'a>,
    }

    /// The input is apart from what the cache held, and the output includes reasoning.
    #[serde(rename_all = "camelCase")]
    struct PiTokens {
        input: Json<'a>,
        output: Json<'a>,
        cache_read: Json<'a>,
        cache_write: Json<'a>,
        cost: Object<PiCost<'a>>,
    }

    struct PiCost {
        total: Json<'a>,
    }
}

#[derive(Default)]
struct PiDecoder {
    tree: Tree,
    lineage: Lineage,
    calls: PiCalls,
    streamed: Streamed,
    user: User,
    model: Latest,
    cost: f64,
    /// How many messages there have been, which names responses and `!` commands.
    messages: u64,
    /// When the last result came, unless the turn is over. A message typed before then steers it.
    working_until: Option<i64>,
}

impl Decoder for PiDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: PiRecord = cx.parse()?;
        let kind = line.kind.text();
        if kind == "session" {
            self.tree.restart();
            self.lineage = if line.parent_session.exists() {
                Lineage::starting_at(line.timestamp)
            } else {
                Lineage::default()
            };
            self.working_until = None;
            line.cwd.string().inspect(|directory| cx.set_directory(directory));
            return Ok(());
        }
        // The stream's records have no place in the tree, even if they have an id.
        if line.timestamp.is_string() {
            let is_message = kind == "message" && !line.message.role.is("system");
            match self.tree.place(line.id, line.parent_id, is_message) {
                TreePosition::Repeat => return Ok(()),
                TreePosition::Rewind => {
                    self.working_until = None;
                    cx.events.extend(rewinds::rewound());
                }
                TreePosition::Next => {}
            }
            self.lineage.message(self.lineage.predates(line.timestamp), cx.events);
        }
        match &*kind {
            "message" | "message_end" => {
                cx.events.extend(usage::time(line.timestamp).or_else(|| end(&line.message)));
                self.message(&line.message, cx);
            }
            "message_update" => {
                let event = &line.assistant_message_event;
                match &*event.kind.text() {
                    "text_delta" => self.streamed.text(event.delta, cx),
                    "thinking_delta" => self.streamed.thought(event.delta, cx),
                    "text_start" => cx.emit(Event::EndOfText),
                    _ => {}
                }
            }
            "tool_execution_start" | "tool_execution_update" | "tool_execution_end" => {
                self.execution(&kind, &line, cx)
            }
            "compaction" => {
                cx.emit(user_message::compacted());
                self.count(line.usage, cx);
            }
            "compaction_end" | "auto_compaction_end" => match line.error_message.string() {
                Some(cause) => cx.emit(user_message::compaction_failed(Some(cause.into()))),
                None if line.aborted.is_true() => {}
                None => {
                    cx.emit(user_message::compacted());
                    self.count(line.result.usage, cx);
                }
            },
            "usage" | "branch_summary" => self.count(line.usage, cx),
            "custom_message" => note(line.display, line.content, cx),
            "session_info" | "session_info_changed" => {
                cx.events.extend(line.name.string().map(|name| Event::Title(name.into())));
            }
            "auto_retry_start" | "summarization_retry_scheduled" => {
                let cause = errors::readable(&line.error_message.text());
                cx.emit(Event::Notice(format!("Retrying: {cause}")));
            }
            "extension_error" => {
                cx.emit(Event::NonFatalError(format!(
                    "An extension failed: {}",
                    line.error_message.text()
                )));
            }
            "agent_settled" => {
                cx.emit(if line.aborted.is_true() { Event::Interrupted } else { Event::EndOfTurn });
            }
            kind if UNDRAWN.contains(&kind) => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl PiDecoder {
    fn message(&mut self, message: &PiMessage, cx: &mut Context) {
        self.messages += 1;
        match &*message.role.text() {
            "assistant" => self.response(message, cx),
            "toolResult" => {
                let PiMessage { content, details, is_error, .. } = *message;
                let (id, name, milliseconds) =
                    (message.tool_call_id, message.tool_name, message.duration_ms);
                self.calls.end(&Ended { id, name, content, details, is_error, milliseconds }, cx);
                self.calls.nested(message.nested_calls, &self.messages.to_string(), cx);
                self.working_until = message.timestamp.int();
                self.count(message.usage, cx);
            }
            "user" => {
                let events = self.user.read(&Pi, &markup::plain(message.content));
                match message.timestamp.int().zip(self.working_until) {
                    Some((typed, until)) if typed <= until => {
                        cx.events.extend(user_message::during_turn(events))
                    }
                    _ => cx.events.extend(events),
                }
            }
            "bashExecution" => {
                let call = user::own_command(&format!("!pi{}", self.messages))
                    .subject(message.command.text())
                    .output(cx.text_body(message.output));
                let call = match message.exit_code.int() {
                    _ if message.cancelled.is_true() => call.status(Status::Cancelled),
                    Some(code) => call.status(Status::Succeeded).exit_code(code),
                    None => call.status(Status::Failed).reason("killed"),
                };
                cx.events.extend([Event::EndOfTurn, call.into()]);
            }
            "custom" | "hookMessage" => note(message.display, message.content, cx),
            "compactionSummary" => cx.emit(user_message::compacted()),
            "system" | "branchSummary" => {}
            other => cx.skip_unknown(other),
        }
    }

    fn response(&mut self, message: &PiMessage, cx: &mut Context) {
        self.working_until = None;
        cx.events.extend(self.model.change(message.model).map(Event::Model));
        let (reason, response) = (message.stop_reason.text(), self.messages.to_string());
        cx.say(&[], message.content.text());
        for block in message.content.list::<PiBlock>() {
            match &*block.kind.text() {
                "text" => self.streamed.whole_text(block.text, cx),
                "thinking" => self.streamed.whole_thought(&block.thinking.text(), cx),
                "toolCall" => {
                    let call = Call::new(block.id.text()).response(&response);
                    let call = self.calls.begin(call, block.id, block.name, block.arguments, cx);
                    // The calls of a response that failed never run.
                    cx.emit(if reason == "error" { call.status(Status::Unfinished) } else { call });
                }
                other => cx.skip_unknown(other),
            }
        }
        self.streamed = Streamed::default();
        let [interrupted, end_of_interruption] = user_message::interruption();
        let (remark, ending) = match &*reason {
            "stop" => (None, Some(Event::EndOfTurn)),
            "aborted" => (Some(interrupted), Some(end_of_interruption)),
            "length" => (Some(errors::cut_off()), None),
            "error" => {
                let cause = message.error_message.string().unwrap_or("The request failed".into());
                (Some(Event::Error(errors::readable(&cause))), None)
            }
            _ => (None, None),
        };
        cx.events.extend(remark);
        self.count(message.usage, cx);
        cx.events.extend(ending);
    }

    fn execution(&mut self, kind: &str, line: &PiRecord, cx: &mut Context) {
        let (id, name, PiMessage { content, details, .. }) =
            (line.tool_call_id, line.tool_name, &*line.result);
        let call = Call::new(id.text());
        match kind {
            "tool_execution_start" if self.calls.is_open(id) => {
                cx.emit(call.status(Status::Running))
            }
            "tool_execution_start" => {
                let call = self.calls.begin(call, id, name, line.args, cx);
                cx.emit(call.status(Status::Running));
            }
            "tool_execution_update" if self.calls.is_open(id) && !content.is_empty() => {
                cx.emit(call.output(cx.body(*content, markup::plain)));
            }
            "tool_execution_end" => {
                let (is_error, milliseconds) = (line.is_error, line.duration_ms);
                let (content, details) = (*content, *details);
                self.calls.end(&Ended { id, name, content, details, is_error, milliseconds }, cx);
            }
            _ => {}
        }
    }

    /// The tokens of a dead branch were spent too.
    fn count(&mut self, json: Json, cx: &mut Context) {
        if json.exists() && !self.lineage.is_in_copy() {
            let PiTokens { input, output, cache_read, cache_write, cost } = json.parse();
            let used = Usage::new(sum([input, cache_read, cache_write]), sum([output]));
            self.cost += usage::dollars(cost.total).unwrap_or_default();
            cx.events
                .extend(usage::event(used).into_iter().chain([Event::TotalCostUsd(self.cost)]));
        }
    }
}

/// When a message of the stream was complete. A response is stamped with its start.
fn end(message: &PiMessage) -> Option<Event> {
    let took =
        if message.role.is("assistant") { usage::milliseconds(message.duration_ms) } else { None };
    let time = usage::milliseconds(message.timestamp)?.checked_add(took.unwrap_or_default())?;
    SystemTime::UNIX_EPOCH.checked_add(time).map(Event::Time)
}

/// An extension's message, if it is meant for the user to see.
fn note(display: Json, content: Json, cx: &mut Context) {
    if display.is_true() {
        cx.emit(Event::Notice(markup::plain(content)));
    }
}
