//! Claude Code's stream and saved log. Qwen Code's stream has the same envelope.

pub mod details;
mod partial;
mod sidechains;
mod tasks;

use std::{borrow::Cow, path::PathBuf};

use toolfold_core::{Call, Event, Status};

use self::{partial::Partial, sidechains::Sidechains, tasks::Tasks};
use super::{
    Agent, Context, Decoder,
    json::{Json, List, Object, wire},
    markup,
    outcome::{Outcome, Reply},
    recent::Recent,
    subagents::Search,
    tools::{Shape, Table, Traits},
    user::{self, Notification, Said, User},
};

pub const TOOLS: Table = &[
    ("Bash", "Shell", Shape::Shell),
    ("PowerShell", "Shell", Shape::Shell),
    ("Read", "ReadFile", Shape::Read),
    ("NotebookRead", "ReadFile", Shape::Read),
    ("Grep", "Grep", Shape::Search),
    ("Glob", "Glob", Shape::Search),
    ("LS", "ListFiles", Shape::List),
    ("Edit", "Edit", Shape::Edit),
    ("MultiEdit", "Edit", Shape::Edit),
    ("NotebookEdit", "NotebookEdit", Shape::Edit),
    ("Write", "WriteFile", Shape::Write),
    ("Agent", "Agent", Shape::Agent),
    ("Task", "Agent", Shape::Agent),
    ("Workflow", "Workflow", Shape::Agent),
    ("SendMessage", "SendMessage", Shape::Agent),
    ("TodoWrite", "Todo", Shape::Todo),
    ("TaskCreate", "Todo", Shape::Task),
    ("TaskUpdate", "Todo", Shape::Task),
    ("ExitPlanMode", "ExitPlanMode", Shape::Proposal),
    ("BashOutput", "BashOutput", Shape::Poll),
    // The first ACP adapter served these through an MCP server of its own.
    ("mcp__acp__Read", "ReadFile", Shape::Read),
    ("mcp__acp__Edit", "Edit", Shape::Edit),
    ("mcp__acp__Write", "WriteFile", Shape::Write),
    ("mcp__acp__Bash", "Shell", Shape::Shell),
];

/// Record types that hold nothing to draw.
pub fn is_bookkeeping(kind: &str) -> bool {
    const STARTS: [&str; 4] = ["api-request", "file-history", "control_", "agent-"];
    #[rustfmt::skip]
    const KINDS: [&str; 22] = [
        "attachment", "summary", "ai-title", "custom-title", "last-prompt", "queue-operation", "mode",
        "permission-mode", "atis-latch", "call-started", "declined-call", "tools-used", "cost-state",
        "worktree-state", "progress", "tool_progress", "rate_limit_event", "keep_alive", "auth_status",
        "prompt_suggestion", "pr-link", "tag",
    ];
    KINDS.contains(&kind) || STARTS.iter().any(|start| kind.starts_with(start))
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct Line {
        #[serde(rename = "type")]
        kind: Json<'a>,
        subtype: Json<'a>,
        message: Object<Message<'a>>,
        uuid: Json<'a>,
        parent_uuid: Json<'a>,
        session_id: Json<'a>,
        cwd: Json<'a>,
        is_sidechain: Json<'a>,
        is_meta: Json<'a>,
        is_synthetic: Json<'a>,
        is_compact_summary: Json<'a>,
        is_api_error_message: Json<'a>,
        #[serde(alias = "tool_use_result")]
        tool_use_result: Object<details::Details<'a>>,
        tool_denial_kind: Json<'a>,
        tool_call_ended: Json<'a>,
        #[serde(rename = "tool_result_meta")]
        result_meta: Json<'a>,
        #[serde(rename = "parent_tool_use_id")]
        parent_call: Json<'a>,
        error: Json<'a>,
        event: Json<'a>,
        attachment: Json<'a>,
    }

    struct Message {
        id: Json<'a>,
        content: List<Block<'a>>,
    }

    struct Block {
        #[serde(rename = "type")]
        kind: Json<'a>,
        text: Json<'a>,
        thinking: Json<'a>,
        id: Json<'a>,
        name: Json<'a>,
        input: Json<'a>,
        tool_use_id: Json<'a>,
        content: Json<'a>,
        is_error: Json<'a>,
    }

    struct ResultMeta {
        id: Json<'a>,
        non_execution_kind: Json<'a>,
        call_ended: Json<'a>,
    }

    /// The fields of the rarer records, which are parsed a second time for them.
    struct Notice {
        content: Json<'a>,
        level: Json<'a>,
        tool_use_id: Json<'a>,
        status: Json<'a>,
        summary: Json<'a>,
        summary_is_report: Json<'a>,
        is_backgrounded: Json<'a>,
        preceding_tool_use_ids: Json<'a>,
        data: Json<'a>,
        qwen_code_version: Json<'a>,
        is_error: Json<'a>,
        result: Json<'a>,
        errors: Json<'a>,
        terminal_reason: Json<'a>,
        message: Json<'a>,
        prompt: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
    }
}

/// What is kept of a call until its result comes.
#[derive(Default)]
struct Open {
    traits: Traits,
    /// The subagents that the call lies within.
    path: Vec<String>,
    /// The file that it changes.
    file: String,
    /// Whether a subagent's calls have come inline, so that its log is not needed.
    is_inline: bool,
    is_denied: bool,
    is_background: bool,
    /// The subagent's own id.
    agent: String,
}

#[derive(Default)]
pub struct Claude {
    is_qwen: bool,
    has_messages: bool,
    /// The conversation whose directory has been announced.
    session: Option<String>,
    open: Recent<Open>,
    /// Subagents in the background, whose logs are read when they end or the input does.
    background: Vec<String>,
    /// A resumed or forked log repeats records.
    seen: Recent<()>,
    /// The records that prompts have followed. Two prompts after one record are a rewind.
    prompted: Recent<()>,
    partial: Partial,
    sidechains: Sidechains,
    tasks: Tasks,
    user: User,
    /// Whether the turn has shown why it ended, which its closing record would repeat.
    explained: bool,
    /// Whether the last thing was a compaction, of which the summary that follows is part.
    compacted: bool,
}

impl Decoder for Claude {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: Line = cx.parse()?;
        let kind = line.kind.text();
        if matches!(&*kind, "user" | "assistant" | "system")
            && line.uuid.exists()
            && !self.seen.insert(line.uuid.raw(), ())
        {
            return Ok(());
        }
        // A log's directory follows the shell around; paths stay relative to where it began.
        if line.cwd.exists()
            && (line.subtype.is("init")
                || self.session.as_deref() != Some(&*line.session_id.text()))
        {
            self.session = Some(line.session_id.text().into_owned());
            cx.emit(Event::Directory(line.cwd.text().into_owned()));
        }
        let path = self.conversation(&line);
        match &*kind {
            "assistant" => self.assistant(&line, &path, cx),
            "user" => self.user(&line, &path, cx),
            "system" => self.system(&line, &path, cx),
            "stream_event" if path.is_empty() => self.partial.event(line.event, cx),
            "stream_event" => {}
            "result" => self.result(&line, cx),
            "tool_use_summary" => {
                let notice: Notice = cx.parse()?;
                let ids = notice
                    .preceding_tool_use_ids
                    .items()
                    .iter()
                    .map(|id| id.text().into_owned())
                    .collect();
                cx.emit_in(&path, Event::Label(notice.summary.text().into_owned(), ids));
            }
            "attachment" if line.attachment.raw().contains("queued_command") => {
                let queued: Notice = line.attachment.parse();
                if queued.kind.is("queued_command") {
                    self.hear(&markup::plain(queued.prompt), None, &path, cx);
                }
            }
            other if is_bookkeeping(other) => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        for id in std::mem::take(&mut self.background) {
            if let Some(open) = self.open.remove(&id) {
                self.attach(&id, &open, cx);
            }
        }
    }
}

impl Claude {
    /// The subagents within which a record lies.
    fn conversation(&mut self, line: &Line) -> Vec<String> {
        let parent = match line.parent_call.string() {
            Some(parent) => Some(parent.into_owned()),
            None if line.is_sidechain.is_true() => {
                let content = &line.message.content;
                let text = content
                    .text
                    .as_deref()
                    .map(Cow::from)
                    .or_else(|| content.items.first()?.text.string());
                self.sidechains.call_of(line.uuid, line.parent_uuid, text.as_deref())
            }
            None => None,
        };
        let Some(parent) = parent else { return Vec::new() };
        let mut path = Vec::new();
        if let Some(mut open) = self.open.remove(&parent) {
            open.is_inline = true;
            path.extend(open.path.iter().take(8).cloned());
            self.open.insert(&parent, open);
        }
        path.push(parent);
        path
    }

    fn assistant(&mut self, line: &Line, path: &[String], cx: &mut Context) {
        (self.compacted, self.has_messages) = (false, true);
        let is_error = line.is_api_error_message.is_true() || line.error.is_string();
        let content = &line.message.content;
        if let Some(text) = &content.text {
            cx.say(path, text);
        }
        for block in &content.items {
            match &*block.kind.text() {
                "text" if is_error => {
                    self.explained = true;
                    cx.emit_in(path, Event::Error(block.text.text().into_owned()));
                }
                "text"
                    if block.text.is("No response requested.") || block.text.is("(no content)") => {
                }
                "text" if !self.partial.completes_text(&block.text.text(), path, cx) => {
                    cx.say(path, block.text.text());
                }
                "thinking" if !self.partial.completes_thought(&block.thinking.text(), path, cx) => {
                    cx.think(path, &block.thinking.text());
                }
                "tool_use" | "server_tool_use" | "mcp_tool_use" => self.call(block, line, path, cx),
                "image" => cx.say(path, "[image]"),
                kind if kind.ends_with("tool_result") => self.tool_result(block, line, path, cx),
                _ => {}
            }
        }
    }

    fn call(&mut self, block: &Block, line: &Line, path: &[String], cx: &mut Context) {
        let (id, name) = (block.id.text(), block.name.text());
        self.is_qwen |= Agent::Claude.known(&name).is_none() && Agent::Qwen.known(&name).is_some();
        let mut tool = if self.is_qwen { Agent::Qwen } else { Agent::Claude }.tool(&name);
        let call =
            line.message.id.string().iter().fold(Call::new(&*id), |call, id| call.response(id));
        let mut call = tool.describe(call.status(Status::Running), block.input, cx);
        let mut open = Open { traits: tool.traits, path: path.to_vec(), ..Open::default() };
        match tool.traits.shape {
            Shape::Edit | Shape::Write => {
                open.file = block
                    .input
                    .parse::<super::tools::Arguments>()
                    .path()
                    .unwrap_or_default()
                    .into_owned();
            }
            Shape::Agent => self.sidechains.expect(&id, block.input),
            Shape::Task => call = call.plan(self.tasks.change(&id, block.input)),
            _ => {}
        }
        self.open.insert(&*id, open);
        cx.emit_in(path, call);
    }

    fn user(&mut self, line: &Line, path: &[String], cx: &mut Context) {
        let content = &line.message.content;
        let mut parts: Vec<String> = content.text.iter().cloned().collect();
        for block in &content.items {
            match &*block.kind.text() {
                "tool_result" => self.tool_result(block, line, path, cx),
                "text" => parts.push(block.text.text().into_owned()),
                other => parts.push(format!("[{other}]")),
            }
        }
        if line.is_compact_summary.is_true() {
            self.compaction(path, cx);
        } else if !parts.is_empty() {
            let is_meta = line.is_meta.is_true() || line.is_synthetic.is_true();
            let text = parts.join("\n");
            if !is_meta || text.starts_with("<task-notification>") {
                self.hear(&text, Some(line), path, cx);
            }
        }
    }

    fn hear(&mut self, text: &str, line: Option<&Line>, path: &[String], cx: &mut Context) {
        let said = match user::classify(text) {
            Said::Notification(notification) => return self.notified(&notification, cx),
            Said::Summary => return self.compaction(path, cx),
            // Qwen Code tells the model so, and says it again in a record of its own.
            Said::Words(text)
                if self.is_qwen && text.starts_with("Background ") && text.contains('"') =>
            {
                return;
            }
            said => said,
        };
        self.explained = matches!(said, Said::Interruption);
        // Only a log has `sessionId`, and only there does a missing parent mean the very start.
        if let (Said::Words(_), Some(line), []) = (&said, line, path)
            && line.session_id.exists()
            && line.uuid.exists()
            && cx.record.text.contains("\"parentUuid\"")
            && !self.prompted.insert((line.session_id.raw(), line.parent_uuid.raw()), ())
        {
            cx.events.extend([Event::EndOfTurn, Event::Notice(user::REWOUND.to_owned())]);
        }
        for event in self.user.events(said) {
            cx.emit_in(path, event);
        }
    }

    fn compaction(&mut self, path: &[String], cx: &mut Context) {
        if !std::mem::replace(&mut self.compacted, true) {
            cx.emit_in(path, Event::Notice(user::COMPACTED.to_owned()));
        }
    }

    fn tool_result(&mut self, block: &Block, line: &Line, path: &[String], cx: &mut Context) {
        let id = block.tool_use_id.text();
        let agent = if self.is_qwen { Agent::Qwen } else { Agent::Claude };
        let orphan =
            || Open { traits: agent.tool("").traits, path: path.to_vec(), ..Open::default() };
        let mut open = self.open.remove(&*id).unwrap_or_else(orphan);
        let failed = block.is_error.is_true();
        let status = if failed { Status::Failed } else { Status::Succeeded };
        let mut outcome = Outcome::read(open.traits, block.content, status, cx);
        if let Some(agent) =
            details::read(&mut outcome, &line.tool_use_result, open.traits, &open.file, cx)
        {
            open.agent = agent;
        }
        if failed {
            let metas = line.result_meta.list::<ResultMeta>();
            let meta = metas.into_iter().find(|meta| meta.id.is(&id)).unwrap_or_default();
            if meta.call_ended.or(line.tool_call_ended).is("stopped_during_run") {
                outcome.status = Some(Status::Cancelled);
            } else if open.is_denied || meta.non_execution_kind.or(line.tool_denial_kind).exists() {
                if outcome.status == Some(Status::Failed) {
                    outcome.reply = Reply::Nothing;
                }
                outcome.status = outcome
                    .status
                    .filter(|status| *status == Status::Cancelled)
                    .or(Some(Status::Rejected));
            }
        } else if open.traits.shape == Shape::Task {
            self.tasks.created(&id, &block.content.head());
        }
        open.is_background = outcome.status == Some(Status::Background);
        if !open.is_background {
            self.attach(&id, &open, cx);
        }
        cx.emit_in(&open.path, outcome.apply(Call::new(&*id), open.traits));
        if open.is_background {
            if open.traits.shape == Shape::Agent {
                self.background.push(id.to_string());
            }
            self.open.insert(&*id, open);
        }
    }

    fn attach(&self, id: &str, open: &Open, cx: &mut Context) {
        if open.traits.shape == Shape::Agent
            && !open.is_inline
            && let Some(stem) = cx.log.and_then(|log| log.file_stem())
        {
            // Older versions, and a subagent's own subagents, keep the log in the same directory.
            let mut directories = vec![PathBuf::from(stem).join("subagents")];
            directories.extend((!open.agent.is_empty()).then(PathBuf::new));
            Search { directories, id: &open.agent, call: id, session: "" }.attach(&open.path, cx);
        }
    }

    /// Calls in the foreground are announced the same way, but their result follows.
    fn notified(&mut self, notification: &Notification, cx: &mut Context) {
        let id = &notification.call;
        if self.open.get(id).is_some_and(|open| open.is_background)
            && let Some(open) = self.open.remove(id)
        {
            self.background.retain(|other| other != id);
            self.attach(id, &open, cx);
            cx.emit_in(&open.path, notification.update());
        } else if notification.status == "failed" && self.open.get(id).is_none() {
            match id.is_empty() {
                true => cx.emit(Event::Error(notification.summary.clone())),
                false => cx.emit(notification.update()),
            }
        }
    }

    fn system(&mut self, line: &Line, path: &[String], cx: &mut Context) {
        let mut notice: Notice = cx.parse().unwrap_or_default();
        if notice.data.is_object() {
            notice = notice.data.parse();
        }
        let id = notice.tool_use_id.text();
        let mut change = |change: &dyn Fn(&mut Open)| {
            if let Some(mut open) = self.open.remove(&*id) {
                change(&mut open);
                self.open.insert(&*id, open);
            }
        };
        match &*line.subtype.text() {
            "permission_denied" => change(&|open| open.is_denied = true),
            "task_started" => {
                change(&|open| open.is_background |= notice.is_backgrounded.is_true())
            }
            "init" => {
                self.is_qwen = notice.qwen_code_version.exists();
                self.partial = Partial::default();
                // A turn that is open now belongs to a process that was killed.
                cx.emit(Event::EndOfTurn);
            }
            "task_notification" => {
                let summary = notice.summary.text().into_owned();
                let answer = notice.summary_is_report.is_true().then(|| summary.clone());
                let status = notice.status.text().into_owned();
                self.notified(&Notification { call: id.into_owned(), status, summary, answer }, cx);
            }
            "compact_boundary" => {
                self.compacted = false;
                self.compaction(path, cx);
            }
            "local_command" if notice.content.head().starts_with('<') => {
                self.hear(&notice.content.text(), None, path, cx)
            }
            "turn_duration" if path.is_empty() => cx.emit(Event::EndOfTurn),
            _ if notice.level.is("error") && notice.content.is_string() => {
                cx.emit_in(path, Event::Error(notice.content.text().into_owned()));
            }
            _ => {}
        }
    }

    fn result(&mut self, line: &Line, cx: &mut Context) {
        let notice: Notice = cx.parse().unwrap_or_default();
        let explained = std::mem::take(&mut self.explained);
        let subtype = line.subtype.text();
        let failed = notice.is_error.is_true() || subtype.starts_with("error");
        if notice.terminal_reason.text().starts_with("aborted") && !explained {
            cx.events.extend(user::interruption());
        } else if failed && !explained {
            let errors: Vec<_> = notice.errors.items().iter().map(|error| error.text()).collect();
            let given = [
                notice.result.text(),
                errors.join("\n").into(),
                line.error.parse::<Notice>().message.text(),
            ];
            let why = given.into_iter().find(|text| !text.is_empty());
            let why = why.unwrap_or_else(|| {
                format!("The run ended with {}", subtype.replace('_', " ")).into()
            });
            cx.emit(Event::Error(why.into_owned()));
        } else if !failed && !self.has_messages {
            // `--output-format json` writes nothing but this record.
            cx.say(&[], notice.result.text());
        }
        cx.emit(Event::EndOfTurn);
    }
}
