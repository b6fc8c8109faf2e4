//! Claude Code's stream and saved log, and the streams of agents that have the same envelope.

use std::{borrow::Cow, path::PathBuf};

use toolfold_core::{
    Call, Event, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent},
};

use super::{
    details,
    partial::Partial,
    sidechains::Sidechains,
    tasks::Tasks,
    wire::{self, Block, Line, Notice, ResultMeta},
};
use crate::{
    agent::Agent,
    decode::{
        context::Context,
        format::Decoder,
        markup,
        rewinds::{self, RecordTree},
        subagents::Search,
        tool::{Tool, outcome::Reply, shape::Shape},
        user::User,
        user_message::{self, TaskEnd, UserMessage},
    },
};

/// What is kept of a call until its result comes.
struct Open {
    tool: Tool,
    /// The subagents that the call lies within.
    path: Vec<String>,
    /// Whether a subagent's calls have come inline, so that its log is not needed.
    is_inline: bool,
    is_denied: bool,
    is_background: bool,
    /// The subagent's own id.
    agent: String,
}

impl Open {
    fn new(tool: Tool, path: &[String]) -> Self {
        let (path, agent) = (path.to_vec(), String::new());
        Self { tool, path, is_inline: false, is_denied: false, is_background: false, agent }
    }
}

pub struct Messages {
    agent: &'static dyn Agent,
    /// The field in which the agent gives its version.
    version_field: &'static str,
    has_messages: bool,
    tree: RecordTree,
    open: Recent<Open>,
    /// Subagents in the background, whose logs are read when they end or the input does.
    background: Vec<String>,
    partial: Partial,
    sidechains: Sidechains,
    tasks: Tasks,
    user: User,
    /// Whether the turn has shown why it ended, which its closing record would repeat.
    explained: bool,
    /// Whether the last thing was a compaction, of which the summary that follows is part.
    compacted: bool,
}

impl Decoder for Messages {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: Line = cx.parse()?;
        let kind = line.kind.text();
        if self.is_foreign(&line, cx) {
            cx.skip_unknown(&kind);
            return Ok(());
        }
        if matches!(&*kind, "user" | "assistant" | "system") && self.tree.is_repeat(line.uuid) {
            return Ok(());
        }
        if line.cwd.exists()
            && (self.tree.begins_session(line.session_id) || line.subtype.is("init"))
        {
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
                    self.user_text(&markup::plain(queued.prompt), None, &path, cx);
                }
            }
            other if wire::is_bookkeeping(other) => {}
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

impl Messages {
    pub fn new(agent: &'static dyn Agent, version_field: &'static str) -> Self {
        Self {
            agent,
            version_field,
            has_messages: false,
            tree: RecordTree::default(),
            open: Recent::default(),
            background: Vec::new(),
            partial: Partial::default(),
            sidechains: Sidechains::default(),
            tasks: Tasks::default(),
            user: User::default(),
            explained: false,
            compacted: false,
        }
    }

    /// Whether the record has a type of this format, and yet is another agent's.
    fn is_foreign(&self, line: &Line, cx: &Context) -> bool {
        // Only Claude Code also keeps its log in this envelope.
        let is_logged = line.session_id.exists();
        line.message.parts.exists()
            || (is_logged && self.version_field != wire::VERSION_FIELD)
            || (line.subtype.is("init")
                && wire::is_of_another(&cx.parse().unwrap_or_default(), self.version_field))
    }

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
        if let Some(open) = self.open.get_mut(&parent) {
            open.is_inline = true;
            path.extend(open.path.iter().take(MOST_SUBAGENT_DEPTH).cloned());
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
        let mut tool = Tool::of(self.agent, &name);
        let mut call = Call::new(&*id).status(Status::Running);
        if let Some(response) = line.message.id.string() {
            call = call.response(&response);
        }
        call = tool.describe(call, block.input, cx);
        match tool.shape {
            Shape::Agent => self.sidechains.expect(&id, block.input),
            Shape::Task => call = call.plan(self.tasks.change(&id, block.input)),
            _ => {}
        }
        self.open.insert(&*id, Open::new(tool, path));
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
                self.user_text(&text, Some(line), path, cx);
            }
        }
    }

    fn user_text(&mut self, text: &str, line: Option<&Line>, path: &[String], cx: &mut Context) {
        let message = match self.agent.read_user_message(text) {
            UserMessage::TaskEnd(end) => return self.task_ended(&end, cx),
            UserMessage::Summary => return self.compaction(path, cx),
            message => message,
        };
        self.explained = matches!(message, UserMessage::Interruption);
        // Only a log has `sessionId`, and only there does a missing parent mean the very start.
        if let (UserMessage::Words(_), Some(line), []) = (&message, line, path)
            && line.session_id.exists()
            && line.uuid.exists()
            && cx.record.text.contains("\"parentUuid\"")
            && self.tree.prompt_rewinds(line.session_id, line.parent_uuid)
        {
            cx.events.extend(rewinds::rewound());
        }
        for event in self.user.events(self.agent, message) {
            cx.emit_in(path, event);
        }
    }

    fn compaction(&mut self, path: &[String], cx: &mut Context) {
        if !std::mem::replace(&mut self.compacted, true) {
            cx.emit_in(path, user_message::compacted());
        }
    }

    fn tool_result(&mut self, block: &Block, line: &Line, path: &[String], cx: &mut Context) {
        let id = block.tool_use_id.text();
        let orphan = || Open::new(Tool::of(self.agent, ""), path);
        let mut open = self.open.remove(&*id).unwrap_or_else(orphan);
        let failed = block.is_error.is_true();
        let status = if failed { Status::Failed } else { Status::Succeeded };
        let mut outcome = open.tool.read_result(block.content, status, cx);
        if let Some(agent) =
            details::read(&mut outcome, &line.tool_use_result, open.tool.shape, &open.tool.file, cx)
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
        } else if open.tool.shape == Shape::Task {
            self.tasks.created(&id, &block.content.head());
        }
        open.is_background = outcome.status == Some(Status::Background);
        if !open.is_background {
            self.attach(&id, &open, cx);
        }
        cx.emit_in(&open.path, open.tool.end(Call::new(&*id), outcome));
        if open.is_background {
            if open.tool.shape == Shape::Agent {
                self.background.push(id.to_string());
            }
            self.open.insert(&*id, open);
        }
    }

    fn attach(&self, id: &str, open: &Open, cx: &mut Context) {
        if open.tool.shape == Shape::Agent
            && !open.is_inline
            && let Some(stem) = cx.logs.and_then(|logs| logs.log().file_stem())
        {
            // Older versions, and a subagent's own subagents, keep the log in the same directory.
            let mut directories = vec![PathBuf::from(stem).join("subagents")];
            directories.extend((!open.agent.is_empty()).then(PathBuf::new));
            cx.attach(&open.path, &Search { directories, id: &open.agent, call: id, session: "" });
        }
    }

    /// Calls in the foreground are announced the same way, but their result follows.
    fn task_ended(&mut self, end: &TaskEnd, cx: &mut Context) {
        let id = &end.call;
        if self.open.get(id).is_some_and(|open| open.is_background)
            && let Some(open) = self.open.remove(id)
        {
            self.background.retain(|other| other != id);
            self.attach(id, &open, cx);
            cx.emit_in(&open.path, end.update());
        } else if end.status == "failed" && self.open.get(id).is_none() {
            cx.emit(if id.is_empty() {
                Event::Error(end.summary.clone())
            } else {
                end.update().into()
            });
        }
    }

    fn system(&mut self, line: &Line, path: &[String], cx: &mut Context) {
        let mut notice: Notice = cx.parse().unwrap_or_default();
        if notice.data.is_object() {
            notice = notice.data.parse();
        }
        let id = notice.tool_use_id.text();
        match &*line.subtype.text() {
            "permission_denied" => {
                if let Some(open) = self.open.get_mut(&*id) {
                    open.is_denied = true;
                }
            }
            "task_started" => {
                if let Some(open) = self.open.get_mut(&*id) {
                    open.is_background |= notice.is_backgrounded.is_true();
                }
            }
            "init" => {
                self.partial = Partial::default();
                // A turn that is open now belongs to a process that was killed.
                cx.emit(Event::EndOfTurn);
            }
            "task_notification" => {
                let summary = notice.summary.text().into_owned();
                let answer = notice.summary_is_report.is_true().then(|| summary.clone());
                let status = notice.status.text().into_owned();
                self.task_ended(&TaskEnd { call: id.into_owned(), status, summary, answer }, cx);
            }
            "compact_boundary" => {
                self.compacted = false;
                self.compaction(path, cx);
            }
            "local_command" if notice.content.head().starts_with('<') => {
                self.user_text(&notice.content.text(), None, path, cx)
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
            cx.events.extend(user_message::interruption());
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
