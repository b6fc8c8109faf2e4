//! Codex's saved logs. Most things stand in them twice: as an event for display, and as the model
//! saw them. The event is better, but some things have none.

mod agents;
mod calls;
mod wire;

use toolfold_core::{
    Event,
    internal::{Recent, hash},
};

use self::{
    calls::Calls,
    wire::{Envelope, Line, Payload},
};
use super::{Codex, item::Item};
use crate::{
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
        markup, rewinds,
        user::User,
        user_message,
    },
    json::Members,
};

const FORKED: &str = "Forked from an earlier conversation";

pub const FORMAT: Format = Format { recognise, decoder: || Box::new(Log::default()) };

fn recognise(record: &Members) -> Evidence {
    let content = record.get("content");
    match &*record.get("type").text() {
        "session_meta" | "turn_context" => Evidence::Certain.when(record.has("payload")),
        "response_item" | "event_msg" | "compacted" => Evidence::Likely.when(record.has("payload")),
        // The first format had no envelope.
        "" => Evidence::Likely.when(record.get("record_type").is("state")),
        "function_call" | "function_call_output" => Evidence::Possible.when(record.has("call_id")),
        "message" => {
            Evidence::Possible.when(content.is_array() && content.raw().contains("put_text\""))
        }
        _ => Evidence::None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Copy {
    Display,
    Model,
}

#[derive(Default)]
pub struct Log {
    calls: Calls,
    /// Texts that one copy has shown, and that the other is therefore not to repeat.
    shown: Vec<(Copy, u64)>,
    /// A fork's log may repeat its parent's turns.
    turns: Recent<()>,
    in_repeated_turn: bool,
    /// Whether the last thing was a compaction, which also stands twice.
    compacted: bool,
    /// Whether this version writes an item for every message.
    has_items: bool,
    user: User,
}

impl Decoder for Log {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: Line = cx.parse()?;
        let payload = &*line.payload;
        if line.kind.is("event_msg") && payload.kind.is("task_started") {
            self.in_repeated_turn =
                payload.turn_id.exists() && !self.turns.insert(payload.turn_id.raw(), ());
        }
        match &*line.kind.text() {
            "session_meta" | "turn_context" => {
                cx.events
                    .extend(payload.cwd.string().map(|cwd| Event::Directory(cwd.into_owned())));
                if payload.forked_from_id.exists() && !cx.logs.is_some_and(|logs| logs.is_nested())
                {
                    cx.events.extend([Event::EndOfTurn, Event::Notice(FORKED.to_owned())]);
                }
            }
            _ if self.in_repeated_turn => {}
            "event_msg" => self.event(payload, cx),
            "response_item" => self.response(payload, cx),
            "compacted" => self.compaction(cx),
            "world_state" | "token_usage_record" | "inter_agent_communication_metadata" => {}
            "" if line.record_type.exists() || cx.record.text.contains("\"instructions\"") => {}
            // The first format had no envelope, and no events.
            _ if !payload.kind.exists() => {
                let payload: Payload = cx.parse()?;
                if payload.role.is("user") {
                    self.legacy_prompt(&markup::plain(payload.content), cx)
                } else {
                    self.response(&payload, cx)
                }
            }
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.calls.finish(cx);
    }
}

impl Log {
    /// Whether this text is new, and not the other copy of one that has been shown.
    fn is_new(&mut self, copy: Copy, text: &str) -> bool {
        let text = hash(text.trim());
        if let Some(at) = self.shown.iter().position(|shown| shown.0 != copy && shown.1 == text) {
            self.shown.remove(at);
            return false;
        }
        self.shown.drain(..self.shown.len().saturating_sub(32));
        self.shown.push((copy, text));
        true
    }

    fn say(&mut self, copy: Copy, text: &str, cx: &mut Context) {
        if self.is_new(copy, text) {
            self.calls.report_agents(cx);
            cx.say(&[], text);
        }
    }

    fn think(&mut self, copy: Copy, text: &str, cx: &mut Context) {
        if self.is_new(copy, text) {
            cx.think(&[], text);
        }
    }

    fn prompt(&mut self, text: &str, cx: &mut Context) {
        self.compacted = false;
        cx.events.extend(self.user.read(&Codex, text));
    }

    fn legacy_prompt(&mut self, text: &str, cx: &mut Context) {
        let context = markup::inside(text, "environment_context").unwrap_or_default();
        cx.events
            .extend(markup::inside(context, "cwd").map(|cwd| Event::Directory(cwd.to_owned())));
        self.prompt(text, cx);
    }

    fn compaction(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.compacted, true) {
            cx.emit(user_message::compacted());
        }
    }

    fn event(&mut self, payload: &Payload, cx: &mut Context) {
        match &*payload.kind.text() {
            "item_completed" => self.item(&payload.item, cx),
            "user_message" => self.prompt(&payload.message.text(), cx),
            "agent_message" => self.say(Copy::Display, &payload.message.text(), cx),
            "agent_reasoning" => self.think(Copy::Display, &payload.text.text(), cx),
            "exec_command_end" | "patch_apply_end" => {
                let envelope: Envelope = cx.parse().unwrap_or_default();
                self.calls.item(&envelope.payload, cx);
            }
            "context_compacted" => self.compaction(cx),
            "thread_rolled_back" => cx.events.extend(rewinds::rewound()),
            "error" => cx.emit(Event::Error(payload.message.text().into_owned())),
            "task_complete" => {
                self.calls.end_turn(cx);
                let error = payload.error.parse::<Item>().message.or(payload.error);
                cx.events.extend(error.string().map(|why| Event::Error(why.into_owned())));
                cx.emit(Event::EndOfTurn);
            }
            "turn_aborted" => {
                self.calls.end_turn(cx);
                cx.events.extend(user_message::interruption());
            }
            // There are dozens of other events, all about settings, usage and progress.
            _ => {}
        }
    }

    fn item(&mut self, item: &Item, cx: &mut Context) {
        match &*item.kind.text() {
            "UserMessage" => {
                self.has_items = true;
                self.prompt(&markup::plain(item.content), cx);
            }
            "AgentMessage" => self.say(Copy::Display, &markup::plain(item.content), cx),
            "Reasoning" => item
                .summary_text
                .items()
                .iter()
                .for_each(|text| self.think(Copy::Display, &text.text(), cx)),
            "Plan" => self.say(Copy::Display, &item.text.text(), cx),
            "ContextCompaction" => self.compaction(cx),
            _ => self.calls.item(item, cx),
        }
    }

    fn response(&mut self, payload: &Payload, cx: &mut Context) {
        match &*payload.kind.text() {
            // What has no item was not said to the user: a compaction's summary, for one.
            "message" if payload.role.is("assistant") && !self.has_items => {
                self.say(Copy::Model, &markup::plain(payload.content), cx)
            }
            "reasoning" => markup::blocks(payload.summary)
                .iter()
                .for_each(|part| self.think(Copy::Model, &part.plain(), cx)),
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call" => {
                self.compacted = false;
                self.calls.call(payload, cx);
            }
            "function_call_output" | "custom_tool_call_output" => self.calls.output(payload, cx),
            "agent_message" => {
                self.calls.agents.message(&payload.author.text(), &markup::plain(payload.content))
            }
            "message" | "additional_tools" | "ghost_snapshot" | "compaction"
            | "tool_search_call" | "tool_search_output" => {}
            other => cx.skip_unknown(other),
        }
    }
}
