//! Codex's items: the form of a call that is meant for display, in the stream and in the log.

use toolfold_core::{Call, Diff, Status};

use super::Codex;
use crate::{
    decode::{
        context::Context,
        markup,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            patch::{self, Change},
            shape::Shape,
        },
    },
    json::{Json, wire},
    shell,
};

wire! {
    /// Also the payload of an event, which older logs have in place of items.
    pub struct Item {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub id: Json<'a>,
        pub call_id: Json<'a>,
        pub status: Json<'a>,
        pub text: Json<'a>,
        pub message: Json<'a>,
        pub content: Json<'a>,
        pub summary_text: Json<'a>,
        pub items: Json<'a>,
        pub command: Json<'a>,
        pub source: Json<'a>,
        pub aggregated_output: Json<'a>,
        pub stderr: Json<'a>,
        pub exit_code: Json<'a>,
        pub success: Json<'a>,
        pub changes: Json<'a>,
        pub server: Json<'a>,
        pub tool: Json<'a>,
        pub arguments: Json<'a>,
        pub result: Json<'a>,
        pub error: Json<'a>,
        pub path: Json<'a>,
        pub query: Json<'a>,
        pub prompt: Json<'a>,
        pub receiver_thread_ids: Json<'a>,
        pub agents_states: Json<'a>,
        #[serde(rename = "kind")]
        pub activity: Json<'a>,
        pub agent_thread_id: Json<'a>,
        pub agent_path: Json<'a>,
    }

    struct FileChange {
        path: Json<'a>,
        kind: Json<'a>,
        #[serde(rename = "type")]
        action: Json<'a>,
        content: Json<'a>,
        unified_diff: Json<'a>,
        move_path: Json<'a>,
    }
}

/// What ties an item to the call in a script that made it.
#[derive(PartialEq, Eq)]
pub enum Key {
    Command(String),
    Patch,
    Image,
    Tool(String),
}

/// Newer logs name an image by a `file:` URI.
fn local_path(path: &str) -> String {
    let uri = url::Url::parse(path).ok().filter(|uri| uri.scheme() == "file");
    let local = uri.and_then(|uri| uri.to_file_path().ok());
    local.map_or_else(|| path.to_owned(), |local| local.to_string_lossy().into_owned())
}

pub fn command_line(command: Json) -> String {
    match command.items().iter().map(|word| word.text().into_owned()).collect::<Vec<_>>() {
        words if words.is_empty() => shell::unwrapped(&command.text()),
        words => shell::script_of(&words),
    }
}

impl Item<'_> {
    /// `None` if the item is not a call.
    pub fn key(&self) -> Option<Key> {
        Some(match &*self.kind.text() {
            "command_execution" | "CommandExecution" | "exec_command_end" => {
                Key::Command(command_line(self.command))
            }
            "file_change" | "FileChange" | "patch_apply_end" => Key::Patch,
            "ImageView" => Key::Image,
            "mcp_tool_call" | "McpToolCall" => {
                Key::Tool(format!("mcp__{}__{}", self.server.text(), self.tool.text()))
            }
            "web_search" | "WebSearch" => Key::Tool("web_search".to_owned()),
            _ => return None,
        })
    }

    pub fn state(&self, is_complete: bool) -> Status {
        match &*self.status.text() {
            "declined" => Status::Rejected,
            "failed" => Status::Failed,
            _ if self.success.raw() == "false" => Status::Failed,
            "in_progress" | "inProgress" => Status::Running,
            _ if is_complete => Status::Succeeded,
            _ => Status::Running,
        }
    }

    pub fn describe(&self, call: Call, key: &Key, is_complete: bool, cx: &Context) -> Call {
        let mut outcome = Outcome::of(self.state(is_complete));
        let output = |json: Json| {
            if json.is_empty() { Reply::Nothing } else { Reply::Output(cx.text_body(json)) }
        };
        let mut tool = Tool::of(
            &Codex,
            match key {
                Key::Command(_) => "shell",
                Key::Patch => "apply_patch",
                Key::Image => "view_image",
                Key::Tool(name) => name,
            },
        );
        let call = tool.named(call);
        let call = match key {
            Key::Command(command) => {
                outcome.reply = output(self.aggregated_output);
                outcome.exit_code = self.exit_code.int();
                match (outcome.status, outcome.exit_code) {
                    // It never ran, or was killed.
                    (Some(Status::Failed), None) if self.aggregated_output.is_empty() => {
                        outcome.status = Some(Status::Rejected)
                    }
                    (Some(Status::Failed), Some(-1)) => outcome.status = Some(Status::Cancelled),
                    _ => {}
                }
                if self.source.is("user_shell") {
                    call.subject(command).by_user()
                } else {
                    tool.running(call, command)
                }
            }
            Key::Patch => {
                if outcome.status == Some(Status::Failed) {
                    outcome.reply = output(self.stderr);
                }
                patch::changing(call, self.changes(cx))
            }
            Key::Image => {
                outcome.reply = Reply::Image("image".to_owned());
                tool.at(call, &local_path(&self.path.text()))
            }
            Key::Tool(_) if self.query.exists() => call.subject(self.query.text()),
            Key::Tool(_) => {
                let error = self.error.parse::<Item>().message.or(self.error);
                let result =
                    if error.is_string() { error } else { self.result.parse::<Item>().content };
                if let Some(status) = outcome.status.filter(|_| result.exists()) {
                    outcome = tool.read_result(result, status, cx);
                }
                tool.describe(call, self.arguments, cx)
            }
        };
        tool.end(call, outcome)
    }

    /// The stream has a list of paths; the log has a map from each path to its change.
    fn changes(&self, cx: &Context) -> Vec<Change> {
        let listed = self
            .changes
            .items()
            .into_iter()
            .map(|change| (change.parse::<FileChange>().path.text(), change));
        let convert = |(path, change): (std::borrow::Cow<str>, Json)| {
            let change: FileChange = change.parse();
            let (path, action) = (path.into_owned(), change.action.or(change.kind).text());
            let content = || cx.text_body(change.content);
            let diff = match (&*action, change.move_path.string()) {
                ("add", _) => Diff::between(&path, "", content()).created(),
                ("delete", _) => Diff::between(&path, content(), "").deleted(),
                (_, Some(to)) => Diff::patch(&path, cx.text_body(change.unified_diff)).renamed(to),
                _ => Diff::patch(&path, cx.text_body(change.unified_diff)),
            };
            Change { is_new: action == "add", path, diff }
        };
        listed.chain(self.changes.entries()).map(convert).collect()
    }

    /// For each subagent that the item reports as ended: its thread, and how to end its call.
    pub fn ended_agents(&self) -> Vec<(String, Outcome)> {
        let ended = |(thread, state): (std::borrow::Cow<str>, Json)| {
            // The stream has `{status, message}`; the log has `{completed: message}` or a bare word.
            let fields: Item = state.parse();
            let (word, message) =
                match (fields.status.or(state).string(), state.entries().into_iter().next()) {
                    (Some(word), _) => (word, fields.message),
                    (None, Some(entry)) => entry,
                    (None, None) => return None,
                };
            let mut outcome = Outcome::of(agent_status(&word)?);
            if message.exists() {
                outcome.reply = Reply::Answer(markup::plain(message).into());
            }
            Some((thread.into_owned(), outcome))
        };
        self.agents_states.entries().into_iter().filter_map(ended).collect()
    }
}

pub fn agent_status(word: &str) -> Option<Status> {
    match word {
        "completed" => Some(Status::Succeeded),
        "errored" | "failed" | "not_found" => Some(Status::Failed),
        "interrupted" => Some(Status::Cancelled),
        _ => None,
    }
}

/// The update that ends a subagent's call.
pub fn end_agent(id: &str, outcome: Outcome) -> Call {
    Tool::new(&Codex, "Agent", Shape::Agent).end(Call::new(id), outcome)
}
