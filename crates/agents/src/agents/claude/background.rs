//! Claude Code's background commands over ACP, where their calls are `completed` at once.
//!
//! The adapter reports their ends, and stops one, only for a client with the capability
//! `asyncTasks`. But it then takes that client for JetBrains AIR, and leaves out structured results
//! and a running command's output. So `chat` asks for Claude Code's own notifications instead.

use serde_json::{Value, json};
use toolfold_core::{Status, internal::Recent};

use super::wording;
use crate::{
    acp::{
        call_update::{CallUpdate, TerminalText},
        wire::{Terminal, Update},
    },
    decode::user_message::TaskEnd,
    json::{Json, Members, wire},
};

pub const SDK_MESSAGE: &str = "_claude/sdkMessage";

wire! {
    struct TaskNotification {
        subtype: Json<'a>,
        tool_use_id: Json<'a>,
        status: Json<'a>,
        summary: Json<'a>,
    }
}

/// The `_meta` with which a session passes the ends of tasks, and its retries, on as [`SDK_MESSAGE`].
pub fn subscription() -> Value {
    let wanted =
        ["task_notification", "api_retry"].map(|kind| json!({"type": "system", "subtype": kind}));
    json!({"claudeCode": {"emitRawSDKMessages": wanted}})
}

pub fn end_in_message(message: Json) -> Option<TaskEnd> {
    let message: TaskNotification = message.parse();
    let is_end = message.subtype.is("task_notification");
    is_end.then(|| task_end(&message.tool_use_id.text(), message.status, message.summary))?
}

/// `None` unless the task has ended.
fn task_end(call: &str, status: Json, summary: Json) -> Option<TaskEnd> {
    let status = status.text();
    matches!(&*status, "completed" | "failed" | "stopped" | "killed").then_some(TaskEnd {
        call: call.to_owned(),
        status: status.into_owned(),
        summary: summary.text().into_owned(),
        ..TaskEnd::default()
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    Foreground,
    Background,
}

#[derive(Default)]
pub struct BackgroundCommands {
    /// Where the commands run whose results have told.
    placements: Recent<Placement, 64>,
    /// The call that has started each of the adapter's tasks.
    launches: Recent<String>,
}

impl BackgroundCommands {
    /// Reads an `async_task_*` update, as the recording of a client with `asyncTasks` has them.
    pub fn end_in_update(&mut self, update: &Update) -> Option<TaskEnd> {
        let task = &*update.async_task_id.text();
        if let Some(call) = update.tool_call_id.string() {
            self.launches.insert(task, call.into_owned());
        }
        task_end(self.launches.get(task)?, update.state, update.summary)
    }

    /// `response` is the structured result. It comes before the text, and is not replayed.
    pub fn mend(&mut self, call: &mut CallUpdate, response: Json) {
        let id = &*call.sent.tool_call_id.text();
        if call.is_first() {
            self.placements.remove(id);
        }
        let was_in_background = self.placements.get(id) == Some(&Placement::Background);
        let response: Members = response.parse();
        if response.has("backgroundTaskId") {
            self.placements.insert(id, Placement::Background);
            call.output_file = response.get("backgroundOutputPath").string().map(String::from);
        } else if response.has("stdout") {
            self.placements.insert(id, Placement::Foreground);
        } else if let Some(TerminalText::Whole(text)) = &call.terminal
            && !self.placements.contains(id)
            && wording::is_sent_to_background(text)
        {
            self.placements.insert(id, Placement::Background);
        }
        if self.placements.get(id) == Some(&Placement::Background) {
            // The text is for the model, and an exit code of 0 is only that of the launch.
            (call.terminal, call.exit) = (None, Terminal::default());
            if call.status == Some(Status::Succeeded) {
                call.status = Some(Status::Background);
            }
            call.awaits_end = !was_in_background;
        }
    }
}
