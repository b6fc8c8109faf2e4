//! `session/update`, by kind.

use base64::{Engine, prelude::BASE64_STANDARD};
use toolfold_core::Event;

use super::{
    Acp, Turn,
    call::Occasion,
    wire::{Terminal, Update},
};
use crate::decode::{
    Agent, Context, gemini,
    json::{Json, wire},
    markup, recent, tools,
    user::{self, Notification},
};

/// A chunk that repeats the one before under a new id is a second copy only if it is this long.
const LEAST_COPY: usize = 200;

wire! {
    #[serde(rename_all = "camelCase")]
    struct BackgroundTask {
        tool_use_id: Json<'a>,
        status: Json<'a>,
    }
}

impl Acp {
    pub(super) fn update(&mut self, session: &str, update: &Update, cx: &mut Context) {
        let kind = update.session_update.text();
        let is_main = !self.subagents.knows(session);
        match &*kind {
            // Qwen Code's note to the model, which it has told as the agent already.
            "user_message_chunk" if update.meta.background_task.exists() => return,
            // During a turn this only echoes the prompt.
            "user_message_chunk" | "user_message" if is_main && self.turn == Turn::Idle => {
                if self.begins_message(update) {
                    self.end_hearing(cx);
                }
                return self.heard.push_str(&super::words(update.content));
            }
            "user_message_chunk"
            | "user_message"
            | "available_commands_update"
            | "current_mode_update"
            | "config_option_update"
            | "session_info_update"
            | "usage_update"
            | "cursor_update"
            | "plan_removed"
            | "prompt_suggestions_update"
            | "compaction_summary_chunk"
            | "session_message_chunk" => return,
            _ => self.end_hearing(cx),
        }
        match &*kind {
            "tool_call" => return self.tool_call(session, update, Occasion::Announcement, cx),
            "tool_call_update" => return self.tool_call(session, update, Occasion::Update, cx),
            _ => {}
        }
        let path = self.conversation(session, update);
        match &*kind {
            "agent_message_chunk" | "agent_message" => self.prose(update, &path, cx),
            "agent_thought_chunk" | "agent_thought" => {
                cx.emit_in(&path, Event::Thought(markup::plain(update.content)))
            }
            "plan" | "plan_update" => {
                match update.entries.or(update.plan.parse::<Update>().entries) {
                    entries if entries.exists() => {
                        cx.emit_in(&path, Event::Plan(tools::steps(entries)))
                    }
                    _ => cx.say(&path, update.plan.parse::<Update>().content.text()),
                }
            }
            "state_update" if is_main && update.state.is("idle") && self.turn != Turn::Idle => {
                self.end_turn(&update.stop_reason.text(), cx)
            }
            "state_update"
                if is_main
                    && update.state.is("running")
                    && self.turn == Turn::Idle
                    && !self.calls.is_empty() =>
            {
                self.turn = Turn::Running
            }
            "state_update" => {}
            "subagent_update" => self.subagents.update(path, update, cx),
            "session_message" => self.subagents.message(session, update, cx),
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
                let (whole, more) =
                    (decoded(update.output.parse::<Terminal>().data), decoded(update.data));
                self.calls.terminal(
                    session,
                    &update.terminal_id.text(),
                    whole,
                    more,
                    update.exit_status.exit_code.int(),
                    cx,
                );
            }
            other => cx.skip_unknown(other),
        }
    }

    /// The subagents within which an update lies.
    pub(super) fn conversation(&self, session: &str, update: &Update) -> Vec<String> {
        self.subagents.path(session).unwrap_or_else(|| {
            let parent = update.meta.parent.or(update.meta.claude.parent_tool_use_id).string();
            parent.map_or_else(Vec::new, |parent| self.calls.path_into(session, &parent))
        })
    }

    /// Notes the chunk's message, and returns whether it is another than the last one's.
    fn begins_message(&mut self, update: &Update) -> bool {
        let is_another = update.message_id.raw() != self.last_chunk.0;
        if is_another {
            update.message_id.raw().clone_into(&mut self.last_chunk.0);
        }
        is_another
    }

    fn prose(&mut self, update: &Update, path: &[String], cx: &mut Context) {
        let text = markup::plain(update.content);
        let source = update.meta.source.text();
        if matches!(&*source, "background_task_completed" | "background_notification") {
            cx.emit(Event::EndOfText);
            let task: BackgroundTask = update.meta.background_task.parse();
            let (call, status) =
                (task.tool_use_id.text().into_owned(), task.status.text().into_owned());
            let notification = Notification { call, status, summary: text, answer: None };
            return cx.events.extend(self.user.events(user::Said::Notification(notification)));
        }
        if self.agent == Agent::Codex
            && !update.message_id.exists()
            && ["Config warning", "Warning"].iter().any(|start| text.starts_with(start))
        {
            return cx.emit_in(path, Event::Notice(text.trim().to_owned()));
        }
        if text.is_empty() {
            return;
        }
        if self.agent == Agent::Gemini && text == gemini::INTERRUPTED {
            return cx.events.extend(user::interruption());
        }
        if path.is_empty() {
            let before = std::mem::replace(&mut self.last_chunk.1, recent::hash(text.trim()));
            if self.begins_message(update) {
                // Claude Code's adapter sends a slash command's output twice.
                if before == self.last_chunk.1 && text.len() >= LEAST_COPY {
                    return;
                }
                cx.emit(Event::EndOfText);
            }
        }
        cx.emit_in(path, Event::Text(text));
    }
}
