//! What happens in a conversation: prompts, `session/update` by kind, and the ends of turns.

use base64::{Engine, prelude::BASE64_STANDARD};
use toolfold_core::Event;

use super::{
    calls::{Calls, Mention, TerminalNews},
    naming::Dialect,
    subagents::Subagents,
    tracked::{Occasion, Turn},
    wire::{Terminal, Update},
};
use crate::{
    decode::{
        attachments,
        context::Context,
        markup,
        tool::steps::steps,
        user::User,
        user_message::{self, UserMessage},
    },
    json::Json,
};

/// Updates that hold nothing to draw.
const UNDRAWN: [&str; 10] = [
    "available_commands_update",
    "current_mode_update",
    "config_option_update",
    "session_info_update",
    "usage_update",
    "cursor_update",
    "plan_removed",
    "prompt_suggestions_update",
    "compaction_summary_chunk",
    "session_message_chunk",
];

#[derive(Default)]
pub(super) struct Session {
    pub dialect: Dialect,
    pub calls: Calls,
    turn: Turn,
    subagents: Subagents,
    /// A replayed message of the user, which comes in chunks.
    replayed: String,
    /// The id of the message that the last chunk belonged to.
    message: String,
    user: User,
}

impl Session {
    pub fn is_idle(&self) -> bool {
        self.turn == Turn::Idle
    }

    pub fn held(&self) -> Vec<Event> {
        self.user.clone().read(self.dialect.agent, &self.replayed)
    }

    /// `has_drawn_commands` is for a client that drew the user's commands as they ran.
    pub fn prompt(&mut self, content: Json, has_drawn_commands: bool, cx: &mut Context) {
        self.end_replayed(cx);
        self.turn = Turn::Running;
        self.message.clear();
        self.dialect.quirks.begin_turn();
        let text = words(content);
        if has_drawn_commands {
            cx.emit(Event::Prompt(attachments::split(&text).0));
        } else {
            cx.events.extend(self.user.events(self.dialect.agent, UserMessage::Words(text)));
        }
    }

    pub fn cancel(&mut self) {
        if self.turn == Turn::Running {
            self.turn = Turn::Cancelling;
        }
    }

    /// Ends whatever is going on, without a reason to give.
    pub fn break_off(&mut self, cx: &mut Context) {
        self.end_replayed(cx);
        self.turn = Turn::Idle;
        cx.emit(Event::EndOfTurn);
    }

    pub fn end_turn(&mut self, reason: &str, cx: &mut Context) {
        let was_cancelled = std::mem::take(&mut self.turn) == Turn::Cancelling;
        self.end_replayed(cx);
        if reason == "cancelled" || (was_cancelled && reason.is_empty()) {
            return cx.events.extend(user_message::interruption());
        }
        self.subagents.outlive_turn(cx);
        let why = match reason {
            "" | "end_turn" => None,
            "max_tokens" => Some("Stopped: the model reached its token limit".to_owned()),
            "max_turn_requests" => {
                Some("Stopped: the turn reached its limit of model requests".to_owned())
            }
            "refusal" => Some("Stopped: the model refused to continue".to_owned()),
            other => Some(format!("Stopped: {other}")),
        };
        cx.events.extend(why.map(Event::Error).into_iter().chain([Event::EndOfTurn]));
    }

    pub fn end_replayed(&mut self, cx: &mut Context) {
        if !self.replayed.is_empty() {
            let text = std::mem::take(&mut self.replayed);
            cx.events.extend(self.user.read(self.dialect.agent, &text));
        }
    }

    pub fn call(&mut self, session: &str, update: &Update, occasion: Occasion, cx: &mut Context) {
        self.dialect.learn_from(session, update);
        self.end_replayed(cx);
        let (turn, path) = (self.turn, self.path(session, update));
        self.calls.mention(Mention { session, update, occasion, turn, path }, &self.dialect, cx);
    }

    pub fn update(&mut self, session: &str, update: &Update, cx: &mut Context) {
        let kind = update.session_update.text();
        match &*kind {
            "tool_call" => return self.call(session, update, Occasion::Announcement, cx),
            "tool_call_update" => return self.call(session, update, Occasion::Update, cx),
            _ => {}
        }
        let path = self.path(session, update);
        if let Some(events) = self.dialect.quirks.intercept(update) {
            if !events.is_empty() {
                self.end_replayed(cx);
            }
            return events.into_iter().for_each(|event| cx.emit_in(&path, event));
        }
        let is_main = !self.subagents.knows(session);
        match &*kind {
            "user_message_chunk" | "user_message" if is_main && self.is_idle() => {
                if self.begins_message(update) {
                    self.end_replayed(cx);
                }
                self.dialect.quirks.begin_turn();
                return self.replayed.push_str(&words(update.content));
            }
            // During a turn this only echoes the prompt.
            "user_message_chunk" | "user_message" => return,
            kind if UNDRAWN.contains(&kind) => return,
            _ => self.end_replayed(cx),
        }
        match &*kind {
            "agent_message_chunk" | "agent_message" => self.prose(update, &path, cx),
            "agent_thought_chunk" | "agent_thought" => {
                cx.emit_in(&path, Event::Thought(markup::plain(update.content)))
            }
            "plan" | "plan_update" => {
                let plan: Update = update.plan.parse();
                match update.entries.or(plan.entries) {
                    entries if entries.exists() => cx.emit_in(&path, Event::Plan(steps(entries))),
                    _ => cx.say(&path, plan.content.text()),
                }
            }
            "state_update" if is_main => self.state(update, cx),
            "state_update" => {}
            "subagent_update" => self.subagents.update(path, update, cx),
            "session_message" => self.subagents.message(self.dialect.agent, session, update, cx),
            "notice" if update.severity.is("error") => {
                cx.emit_in(&path, Event::Error(update.title.text().into_owned()))
            }
            "notice" => cx.emit_in(&path, Event::Notice(update.title.text().into_owned())),
            "compaction_update" => self.calls.compaction(
                &update.compaction_id.text(),
                &update.status.text(),
                &path,
                cx,
            ),
            "terminal_update" | "terminal_output_chunk" => {
                let decoded = |data: Json| BASE64_STANDARD.decode(&*data.string()?).ok();
                let news = TerminalNews {
                    whole: decoded(update.output.parse::<Terminal>().data),
                    more: decoded(update.data),
                    exit_code: update.exit_status.exit_code.int(),
                };
                self.calls.terminal(session, &update.terminal_id.text(), news, &self.dialect, cx);
            }
            other => cx.skip_unknown(other),
        }
    }

    /// Version 2 tells the start and the end of a turn in this way.
    fn state(&mut self, update: &Update, cx: &mut Context) {
        if update.state.is("idle") && !self.is_idle() {
            self.end_turn(&update.stop_reason.text(), cx);
        } else if update.state.is("running") && self.is_idle() && !self.calls.is_empty() {
            self.turn = Turn::Running;
        }
    }

    /// The subagents within which an update lies.
    fn path(&self, session: &str, update: &Update) -> Vec<String> {
        self.subagents.path(session).unwrap_or_else(|| {
            let parent = self.dialect.quirks.parent(update).string();
            parent.map_or_else(Vec::new, |parent| self.calls.path_into(session, &parent))
        })
    }

    /// Notes the chunk's message, and returns whether it is another than the last one's.
    fn begins_message(&mut self, update: &Update) -> bool {
        let is_another = update.message_id.raw() != self.message;
        if is_another {
            update.message_id.raw().clone_into(&mut self.message);
        }
        is_another
    }

    fn prose(&mut self, update: &Update, path: &[String], cx: &mut Context) {
        let text = markup::plain(update.content);
        if text.is_empty() {
            return;
        }
        if path.is_empty() && self.begins_message(update) {
            cx.emit(Event::EndOfText);
        }
        cx.emit_in(path, Event::Text(text));
    }
}

/// The text of a user's message, in which its mentions stand already.
fn words(content: Json) -> String {
    let blocks = markup::blocks(content);
    let own = blocks.iter().filter(|block| !attachments::is_attached(block));
    if blocks.is_empty() {
        content.text().into()
    } else {
        own.map(markup::Block::plain).collect::<Vec<_>>().join("\n")
    }
}
