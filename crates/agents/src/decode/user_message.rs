//! What a stored message of the user can turn out to be. Much of it the user never said.

use toolfold_core::{Call, Event, Status};

use super::markup;

pub enum UserMessage {
    /// Bookkeeping, with nothing to draw.
    Nothing,
    Words(String),
    Interruption,
    /// The summary that stands for the conversation before a compaction.
    Summary,
    TaskEnd(TaskEnd),
    /// A `!` command. Some agents store the command and its result as two messages.
    Shell {
        command: Option<String>,
        result: Option<ShellResult>,
    },
    /// News from something other than the user, such as a hook or another agent.
    Notice(String),
    Error(String),
}

impl UserMessage {
    pub fn words(text: &str) -> Self {
        match text.trim() {
            "" => Self::Nothing,
            text => Self::Words(text.to_owned()),
        }
    }
}

pub struct ShellResult {
    pub output: String,
    pub exit_code: Option<i64>,
}

/// The end of a call that ran in the background.
#[derive(Default)]
pub struct TaskEnd {
    pub call: String,
    /// The agent's own id for the task, for when the call is not named.
    pub task: String,
    pub status: String,
    pub summary: String,
    pub answer: Option<String>,
}

impl TaskEnd {
    /// The update that ends the call.
    pub fn update(&self) -> Call {
        let status = match self.status.as_str() {
            "completed" => Status::Succeeded,
            "stopped" | "killed" | "cancelled" => Status::Cancelled,
            _ => Status::Failed,
        };
        // The summary begins with a description in quotes, which can say anything.
        let ending = self.summary.rsplit('"').next().unwrap_or_default();
        let code = ending.rsplit_once("exit code ").and_then(|(_, rest)| markup::number(rest));
        let call = Call::new(&self.call).status(status);
        match (&self.answer, code) {
            (Some(answer), _) => call.answer(answer.as_str()),
            (None, Some(code)) => call.exit_code(code),
            (None, None) if status == Status::Failed => call.output(self.summary.as_str()),
            (None, None) => call,
        }
    }

    /// That update, or a remark if the call is not named.
    pub fn event(self) -> Event {
        match (self.call.is_empty(), self.status.as_str()) {
            (true, "failed") => Event::NonFatalError(self.summary),
            (true, _) => Event::Notice(self.summary),
            (false, _) => self.update().into(),
        }
    }
}

pub fn interruption() -> [Event; 2] {
    [Event::Notice("Interrupted".to_owned()), Event::Interrupted]
}

pub fn compacted() -> Event {
    Event::Notice("Conversation compacted".to_owned())
}

pub fn compaction_failed(cause: Option<String>) -> Event {
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    Event::NonFatalError(format!("Compacting the conversation failed{cause}"))
}

/// The same events for a message that was sent during a turn.
pub fn during_turn(events: Vec<Event>) -> impl Iterator<Item = Event> {
    events.into_iter().filter_map(|event| match event {
        Event::Prompt(text) => Some(Event::Interjection(text)),
        Event::EndOfTurn => None,
        other => Some(other),
    })
}
