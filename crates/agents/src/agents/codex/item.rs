//! Codex's items: the form of a call that is meant for display, in the stream and in the log.

use std::time::Duration;

use toolfold_core::{Call, Diff, Status, internal::CallDetails};

use super::Codex;
use crate::{
    decode::{
        context::Context,
        markup,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            patch::{self, ChangedPath},
            shape::Shape,
        },
    },
    json::{Json, Members, wire},
    shell::{Script, Syntax},
};

wire! {
    /// Also the payload of an event, which older logs have in place of items.
    pub struct ThreadItem {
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
        cwd: Json<'a>,
        duration: Json<'a>,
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
        pub statuses: Json<'a>,
        pub invocation: Json<'a>,
        #[serde(alias = "contentItems")]
        pub content_items: Json<'a>,
        pub fragments: Json<'a>,
        pub review_output: Json<'a>,
        pub user_facing_hint: Json<'a>,
        #[serde(alias = "revisedPrompt")]
        pub revised_prompt: Json<'a>,
        pub action: Json<'a>,
    }

    struct ItemSpan {
        secs: Json<'a>,
    }

    struct CodexFileChange {
        path: Json<'a>,
        kind: Json<'a>,
        #[serde(rename = "type")]
        action: Json<'a>,
        content: Json<'a>,
        unified_diff: Json<'a>,
        move_path: Json<'a>,
    }
}

const IMAGE_GENERATION: &str = "image_generation";

/// What ties an item to the call in a script that made it.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Command(String),
    Patch,
    Image,
    Tool(String),
}

/// An item that is a call.
pub struct ItemCall {
    pub key: Key,
    /// That of the shell that a command's line names.
    syntax: Option<Syntax>,
}

/// Newer logs name an image or a directory by a `file:` URI.
fn local_path(path: &str) -> String {
    let uri = url::Url::parse(path).ok().filter(|uri| uri.scheme() == "file");
    let local = uri.and_then(|uri| uri.to_file_path().ok());
    local.map_or_else(|| path.to_owned(), |local| local.to_string_lossy().into_owned())
}

pub fn script(command: Json) -> Script {
    match command.items().iter().map(|word| word.text().into_owned()).collect::<Vec<_>>() {
        words if words.is_empty() => Script::of_line(&command.text()),
        words => Script::of_words(&words),
    }
}

impl ThreadItem<'_> {
    /// `None` if the item is not a call.
    pub fn call(&self) -> Option<ItemCall> {
        let key = match &*self.kind.text() {
            "command_execution" | "CommandExecution" | "exec_command_end" => {
                let Script { text, syntax } = script(self.command);
                return Some(ItemCall { key: Key::Command(text), syntax });
            }
            "file_change" | "FileChange" | "patch_apply_end" => Key::Patch,
            "ImageView" => Key::Image,
            "mcp_tool_call" | "McpToolCall" => {
                Key::Tool(format!("mcp__{}__{}", self.server.text(), self.tool.text()))
            }
            "mcp_tool_call_end" => {
                let invocation: ThreadItem = self.invocation.parse();
                Key::Tool(format!("mcp__{}__{}", invocation.server.text(), invocation.tool.text()))
            }
            "DynamicToolCall" | "dynamic_tool_call_response" => {
                Key::Tool(self.tool.text().into_owned())
            }
            "web_search" | "WebSearch" => Key::Tool("web_search".to_owned()),
            "Extension" if self.activity.is("web.search") => Key::Tool("web_search".to_owned()),
            "ImageGeneration" | "image_generation_call" => Key::Tool(IMAGE_GENERATION.to_owned()),
            "Extension" if self.activity.is("image_gen.generation") => {
                Key::Tool(IMAGE_GENERATION.to_owned())
            }
            _ => return None,
        };
        Some(ItemCall { key, syntax: None })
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

    pub fn describe(&self, call: Call, own: ItemCall, is_complete: bool, cx: &Context) -> Call {
        let mut outcome = Outcome::of(self.state(is_complete));
        let output = |json: Json| {
            if json.is_empty() { Reply::Nothing } else { Reply::Output(cx.text_body(json)) }
        };
        let mut tool = Tool::of(
            &Codex,
            match &own.key {
                Key::Command(_) => "shell",
                Key::Patch => "apply_patch",
                Key::Image => "view_image",
                Key::Tool(name) => name,
            },
        );
        let mut call = tool.named(call);
        if let Some(directory) = self.cwd.string() {
            call = call.directory(local_path(&directory));
        }
        if let Some(Ok(seconds @ 1..)) =
            self.duration.parse::<ItemSpan>().secs.int().map(u64::try_from)
        {
            call = call.duration(Duration::from_secs(seconds));
        }
        let call = match own.key {
            Key::Command(text) => {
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
                    call.subject(text).by_user()
                } else {
                    let call = tool.running(call, Script { text, syntax: own.syntax }, cx.setting);
                    outcome.has_complaint = tool.has_complaint(self.aggregated_output.raw());
                    call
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
                tool.at(call, &local_path(&self.path.text()), cx.setting)
            }
            Key::Tool(name) if name == IMAGE_GENERATION => {
                if outcome.is(Status::Succeeded) {
                    outcome.reply = Reply::Image("image".to_owned());
                }
                call.subject(markup::one_line(&self.revised_prompt.text()))
            }
            Key::Tool(_) if !self.query.is_empty() => call.subject(self.query.text()),
            Key::Tool(_) if self.query.exists() => tool.describe(call, self.action, cx),
            Key::Tool(_) => {
                // Older logs wrap an MCP result as `{"Ok": …}` or `{"Err": …}`.
                let wrapped: Members = self.result.parse();
                let result: Members = wrapped.get("Ok").or(self.result).parse();
                let error =
                    self.error.parse::<ThreadItem>().message.or(self.error).or(wrapped.get("Err"));
                if error.is_string() || result.get("isError").is_true() {
                    outcome.status = Some(Status::Failed);
                }
                let text = if error.is_string() {
                    error
                } else {
                    result.get("content").or(self.content_items)
                };
                if let Some(status) = outcome.status
                    && text.exists()
                {
                    outcome = tool.read_result(text, status, cx);
                }
                tool.describe(
                    call,
                    self.arguments.or(self.invocation.parse::<ThreadItem>().arguments),
                    cx,
                )
            }
        };
        tool.end(call, outcome)
    }

    /// The stream has a list of paths; the log has a map from each path to its change.
    fn changes(&self, cx: &Context) -> Vec<ChangedPath> {
        let listed = self
            .changes
            .items()
            .into_iter()
            .map(|change| (change.parse::<CodexFileChange>().path.text(), change));
        let convert = |(path, change): (std::borrow::Cow<str>, Json)| {
            let change: CodexFileChange = change.parse();
            let (path, action) = (path.into_owned(), change.action.or(change.kind).text());
            let content = || cx.text_body(change.content);
            let diff = match (&*action, change.move_path.string()) {
                ("add", _) if !change.content.exists() => Diff::patch(&path, "").created(),
                ("delete", _) if !change.content.exists() => Diff::patch(&path, "").deleted(),
                ("add", _) => Diff::between(&path, "", content()).created(),
                ("delete", _) => Diff::between(&path, content(), "").deleted(),
                (_, Some(to)) => Diff::patch(&path, cx.text_body(change.unified_diff)).renamed(to),
                // The patch has put back the very lines that it took out.
                _ if change.unified_diff.is_string() && change.unified_diff.is_empty() => {
                    Diff::excerpt(&path, "", "")
                }
                _ => Diff::patch(&path, cx.text_body(change.unified_diff)),
            };
            ChangedPath { is_new: action == "add", path, diff }
        };
        listed.chain(self.changes.entries()).map(convert).collect()
    }
}

/// How a subagent in this state has ended, if it has. The stream has `{status, message}`; the log
/// has `{completed: message}` or a bare word.
pub fn agent_outcome(state: Json) -> Option<Outcome> {
    let fields: ThreadItem = state.parse();
    let (word, message) = match fields.status.or(state).string() {
        Some(word) => (word, fields.message),
        None => state.entries().into_iter().next()?,
    };
    let mut outcome = Outcome::of(agent_status(&word)?);
    if message.exists() {
        outcome.reply = Reply::Answer(markup::plain(message).into());
    }
    Some(outcome)
}

/// The subagents that have ended, in a map from each to its state.
pub fn ended_agents(states: Json) -> Vec<(String, Outcome)> {
    let entries = states.entries().into_iter();
    entries
        .filter_map(|(thread, state)| Some((thread.into_owned(), agent_outcome(state)?)))
        .collect()
}

pub fn agent_status(word: &str) -> Option<Status> {
    match word {
        "completed" => Some(Status::Succeeded),
        "errored" | "failed" | "not_found" => Some(Status::Failed),
        "interrupted" | "shutdown" => Some(Status::Cancelled),
        _ => None,
    }
}

/// The update that ends a subagent's call.
pub fn end_agent(id: &str, outcome: Outcome) -> Call {
    Tool::new(&Codex, "Agent", Shape::Agent).end(Call::new(id), outcome)
}
