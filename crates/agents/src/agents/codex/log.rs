//! Codex's saved logs. Most things stand in them twice: as an event for display, and as the model
//! saw them. The event is better, but some things have none.

mod agents;
mod calls;
mod folders;
mod history;
mod scripts;
mod wire;

use toolfold_core::{Event, internal::hash};

use self::{
    calls::CodexCalls,
    history::InheritedHistory,
    wire::{Envelope, Git, RolloutPayload, RolloutRecord, TokenCount},
};
use super::{
    Codex,
    item::ThreadItem,
    prose,
    usage::RolloutTokens,
    user::{is_injected, with_images},
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup, rewinds, usage,
        user::User,
        user_message,
    },
    json::{Json, Members},
    shell::Syntax,
};

/// What a subagent is told where the copy of its parent ends.
const SPAWNED: &str = "You are the newly spawned agent.";
/// The errors that refuse something that the user asked for, and leave the turn as it is.
const REFUSALS: [&str; 2] = ["thread_rollback_failed", "active_turn_not_steerable"];

pub const FORMAT: Format =
    Format { name: "Codex's log", recognise, decoder: || Box::new(RolloutDecoder::default()) };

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

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum RolloutTurn {
    /// Between turns, or in a log that does not mark them.
    #[default]
    None,
    Begun,
    /// Any further message of the user comes during the turn.
    Prompted,
}

/// The two copies of a prompt can differ, and come in either order.
#[derive(Default)]
enum Prompt {
    #[default]
    None,
    /// The model's copy, which is drawn unless the other comes before the model answers.
    Held(String),
    Drawn,
}

#[derive(Default)]
pub struct RolloutDecoder {
    calls: CodexCalls,
    /// Texts that one copy has shown, and that the other is therefore not to repeat.
    shown: Vec<(Copy, u64)>,
    history: InheritedHistory,
    turn: RolloutTurn,
    prompt: Prompt,
    /// A review's findings, which are drawn unless a message goes on to repeat them.
    review: Option<String>,
    /// Whether the last thing was a compaction, which also stands twice.
    compacted: bool,
    /// Whether this version writes an item for every message.
    has_items: bool,
    tokens: RolloutTokens,
    user: User,
}

impl Decoder for RolloutDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: RolloutRecord = cx.parse()?;
        let payload = &*line.payload;
        cx.events.extend(usage::time(line.timestamp));
        match &*line.kind.text() {
            kind @ ("session_meta" | "turn_context") => {
                if let Some(cwd) = payload.cwd.string() {
                    cx.set_directory(&cwd);
                }
                let name = |name: Json| name.string().map(String::from);
                cx.events.extend(name(payload.model).map(Event::Model));
                let git: Git = payload.git.parse();
                cx.events.extend(name(git.branch).map(Event::Branch));
                cx.events.extend(name(git.commit_hash).map(Event::Commit));
                if kind == "session_meta" {
                    self.history.session(payload);
                    self.tokens.begin_thread(payload.id);
                }
            }
            "event_msg" if payload.kind.is("task_started") || payload.kind.is("turn_started") => {
                if self.history.turn(&payload.turn_id.text(), cx) {
                    self.turn = RolloutTurn::Begun;
                    self.tokens.begin_turn();
                }
            }
            "response_item" if payload.output.head().starts_with(SPAWNED) => {
                self.history.own_work_begins(cx)
            }
            "token_usage_record" => {
                let used = self.tokens.record(
                    payload.response_id,
                    payload.thread_token_usage,
                    payload.usage,
                );
                self.count(used, cx);
            }
            "event_msg" if payload.kind.is("token_count") => {
                let counts: TokenCount = payload.info.parse();
                let used = self.tokens.event(counts.total_token_usage, counts.last_token_usage);
                self.count(used, cx);
            }
            "event_msg" | "response_item" | "compacted" if self.history.is_skipping() => {}
            "event_msg" => self.event(payload, cx),
            "response_item" => self.response(payload, cx),
            "compacted" => self.compaction(cx),
            "world_state"
            | "retained_context"
            | "inter_agent_communication"
            | "inter_agent_communication_metadata"
            | "security_risk_score"
            | "dynamic_tools_updated"
            | "realtime_item" => {}
            "" if line.record_type.exists() || cx.record.text.contains("\"instructions\"") => {}
            // The first format had no envelope, and no events.
            _ if !payload.kind.exists() => self.response(&cx.parse()?, cx),
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        // The end of the input does not complete a turn.
        let turn = self.turn;
        self.end_turn(cx);
        self.turn = turn;
        self.calls.finish(cx);
    }

    fn held(&self) -> Vec<Event> {
        match &self.prompt {
            Prompt::Held(text) => self.user.clone().read(&Codex, text),
            _ => Vec::new(),
        }
    }

    fn marks_ends(&self) -> bool {
        self.turn != RolloutTurn::None
    }
}

impl RolloutDecoder {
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
        self.model_answers(cx);
        let text = prose::readable(text, cx.setting);
        if self.is_new(copy, &text) {
            self.review = None;
            self.calls.agents.report(cx);
            cx.say(&[], text);
        }
    }

    fn think(&mut self, copy: Copy, text: &str, cx: &mut Context) {
        self.model_answers(cx);
        if self.is_new(copy, text) {
            cx.think(&[], text);
        }
    }

    fn prompt(&mut self, text: &str, cx: &mut Context) {
        self.history.prompted(cx);
        (self.compacted, self.prompt) = (false, Prompt::Drawn);
        let events = self.user.read(&Codex, text);
        match self.turn {
            RolloutTurn::Prompted => return cx.events.extend(user_message::during_turn(events)),
            RolloutTurn::Begun if !events.is_empty() => self.turn = RolloutTurn::Prompted,
            _ => {}
        }
        cx.events.extend(events);
    }

    /// The model's copy of a message in the user's name.
    fn model_prompt(&mut self, content: Json, cx: &mut Context) {
        let mut words = Vec::new();
        for part in markup::blocks(content).iter().map(markup::ContentBlock::plain) {
            match markup::first_element(&part).map(|(element, _)| (element.tag, element.content)) {
                Some(("subagent_notification", note)) => self.calls.agents.notification(note),
                Some(("environment_context", context)) => {
                    if let Some(shell) = markup::field(context, "shell") {
                        cx.setting.shell = Some(Syntax::of(shell));
                    }
                    if let Some(cwd) = markup::field(context, "cwd")
                        && cx.setting.directory.is_empty()
                    {
                        cx.set_directory(cwd);
                    }
                }
                _ => {}
            }
            words.extend(Some(part).filter(|part| !is_injected(part)));
        }
        if words.is_empty() || matches!(self.prompt, Prompt::Drawn) {
            return;
        }
        self.model_answers(cx);
        self.prompt = Prompt::Held(words.join("\n"));
    }

    fn model_answers(&mut self, cx: &mut Context) {
        if let Prompt::Held(text) = std::mem::take(&mut self.prompt) {
            self.prompt(&text, cx);
            self.prompt = Prompt::None;
        }
    }

    fn end_turn(&mut self, cx: &mut Context) {
        self.model_answers(cx);
        self.turn = RolloutTurn::None;
        cx.say(&[], self.review.take().unwrap_or_default());
        self.calls.end_turn(cx);
    }

    fn count(&self, used: Option<Event>, cx: &mut Context) {
        if self.history.is_own() {
            cx.events.extend(used);
        }
    }

    fn compaction(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.compacted, true) {
            cx.emit(user_message::compacted());
        }
    }

    fn event(&mut self, payload: &RolloutPayload, cx: &mut Context) {
        match &*payload.kind.text() {
            "item_completed" => self.item(&payload.item, cx),
            "user_message" => {
                self.prompt(&with_images(&payload.message.text(), payload.local_images), cx)
            }
            "agent_message" => self.say(Copy::Display, &payload.message.text(), cx),
            "agent_reasoning" => self.think(Copy::Display, &payload.text.text(), cx),
            "exec_command_end"
            | "patch_apply_end"
            | "mcp_tool_call_end"
            | "dynamic_tool_call_response"
            | "collab_waiting_end"
            | "entered_review_mode"
            | "exited_review_mode" => {
                self.item(&cx.parse::<Envelope>().unwrap_or_default().payload, cx);
            }
            "context_compacted" => self.compaction(cx),
            "thread_rolled_back" => cx.events.extend(rewinds::rewound()),
            "error"
                if REFUSALS.iter().any(|kind| payload.codex_error_info.raw().contains(kind)) =>
            {
                cx.emit(Event::NonFatalError(payload.message.text().into_owned()));
            }
            "error" => self.error(payload.message, cx),
            "warning" | "stream_error" => {
                self.model_answers(cx);
                cx.emit(Event::Notice(errors::readable(&payload.message.text())));
            }
            "task_complete" | "turn_complete" => {
                self.end_turn(cx);
                self.error(payload.error, cx);
                cx.events.extend(usage::milliseconds(payload.duration_ms).map(Event::Duration));
                cx.emit(Event::EndOfTurn);
            }
            "turn_aborted" => {
                self.end_turn(cx);
                cx.events.extend(usage::milliseconds(payload.duration_ms).map(Event::Duration));
                cx.events.extend(user_message::interruption());
            }
            "mcp_startup_complete" => {
                for server in payload.failed.list::<Members>() {
                    cx.emit(errors::server_failed(server.get("server"), server.get("error")));
                }
            }
            "thread_name_updated" => cx.emit(Event::Title(payload.thread_name.text().into_owned())),
            // There are dozens of other events, all about settings, usage and progress.
            _ => {}
        }
    }

    /// A failed turn repeats the error before it.
    fn error(&mut self, error: Json, cx: &mut Context) {
        self.model_answers(cx);
        let Some(cause) = errors::message(error) else { return };
        let copy = if self.turn == RolloutTurn::None { Copy::Model } else { Copy::Display };
        if self.is_new(copy, &cause) {
            cx.emit(Event::Error(errors::readable(&cause)));
        }
    }

    fn item(&mut self, item: &ThreadItem, cx: &mut Context) {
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
            "EnteredReviewMode" | "entered_review_mode" => {
                let target = item.user_facing_hint.string().unwrap_or("the changes".into());
                cx.emit(Event::Notice(format!("Reviewing {target}")));
            }
            "ExitedReviewMode" | "exited_review_mode" => {
                self.review = prose::review(item.review_output, cx.setting)
            }
            "HookPrompt" => {
                cx.emit(Event::Notice(format!("From a hook: {}", markup::plain(item.fragments))))
            }
            "collab_waiting_end" => self.calls.agents.states(item.statuses),
            _ => {
                self.model_answers(cx);
                self.calls.item(item, cx);
            }
        }
    }

    fn response(&mut self, payload: &RolloutPayload, cx: &mut Context) {
        match &*payload.kind.text() {
            "message" if payload.role.is("user") => self.model_prompt(payload.content, cx),
            // What has no item was not said to the user: a compaction's summary, for one.
            "message" if payload.role.is("assistant") && !self.has_items => {
                self.say(Copy::Model, &markup::plain(payload.content), cx)
            }
            "reasoning" => markup::blocks(payload.summary)
                .iter()
                .for_each(|part| self.think(Copy::Model, &part.plain(), cx)),
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call" => {
                self.model_answers(cx);
                self.compacted = false;
                self.calls.call(payload, cx);
            }
            "function_call_output" | "custom_tool_call_output" => self.calls.output(payload, cx),
            "image_generation_call" => {
                self.item(&cx.parse::<Envelope>().unwrap_or_default().payload, cx)
            }
            "agent_message" => {
                self.calls.agents.message(&payload.author.text(), &markup::plain(payload.content))
            }
            "message"
            | "additional_tools"
            | "ghost_snapshot"
            | "compaction"
            | "context_compaction"
            | "compaction_trigger"
            | "configuration_update"
            | "tool_search_call"
            | "tool_search_output" => {}
            other => cx.skip_unknown(other),
        }
    }
}
