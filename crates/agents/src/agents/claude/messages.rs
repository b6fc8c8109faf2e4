//! Claude Code's stream and saved log, and the streams of agents that have the same envelope.

use std::borrow::Cow;

use toolfold_core::Event;

use super::{
    calls::ClaudeCalls,
    moves::Moves,
    partial::Partial,
    problems::Problems,
    queue::{Queue, QueueEvidence},
    sidechains::Sidechains,
    usage::{Accounts, ResultUsage},
    wire::{self, ClaudeRecord, Notice},
};
use crate::{
    agent::Agent,
    decode::{
        context::Context,
        errors,
        format::Decoder,
        markup,
        rewinds::{self, RecordTree},
        tool::shape::Shape,
        user::User,
        user_message::{self, TaskEnd, UserMessage},
    },
    json::{Json, Members},
};

/// A result that was written before its call waits for at most this many messages.
const MOST_EARLY: usize = 16;

/// The record of a result whose call has not come.
struct Early {
    call: String,
    uuid: String,
    record: String,
    /// How many messages have come since.
    age: usize,
}

pub struct Messages {
    agent: &'static dyn Agent,
    /// The field in which the agent gives its version.
    version_field: &'static str,
    tree: RecordTree,
    calls: ClaudeCalls,
    early: Vec<Early>,
    /// What the user said while calls were open. It began a new turn, unless a result follows.
    undecided: Vec<Event>,
    queue: Queue,
    moves: Moves,
    problems: Problems,
    partial: Partial,
    sidechains: Sidechains,
    accounts: Accounts,
    user: User,
    has_messages: bool,
    is_stream: bool,
    /// Whether the last response has said that calls follow.
    announces_calls: bool,
    /// Whether the turn has shown why it ended, which its closing record would repeat.
    explained: bool,
    /// Whether the last thing was a compaction, of which the summary that follows is part.
    compacted: bool,
}

impl Decoder for Messages {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: ClaudeRecord = cx.parse()?;
        let kind = line.kind.text();
        if self.is_foreign(&line, cx) {
            cx.skip_unknown(&kind);
            return Ok(());
        }
        let is_message = matches!(&*kind, "user" | "assistant");
        if (is_message || matches!(&*kind, "system" | "attachment"))
            && self.tree.is_repeat(line.uuid)
        {
            return Ok(());
        }
        if line.cwd.exists()
            && (self.tree.begins_session(line.session_id) || line.subtype.is("init"))
        {
            cx.set_directory(&line.cwd.text());
        }
        if is_message {
            self.is_stream = line.stream_id.exists() && !line.session_id.exists();
            self.release_early(
                |early| early.age >= MOST_EARLY || early.uuid == line.parent_uuid.raw(),
                cx,
            );
            if self.holds_back(&line, cx) {
                return Ok(());
            }
        }
        self.decode(&line, cx);
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        user_message::during_turn(self.undecided.clone()).collect()
    }

    fn finish(&mut self, cx: &mut Context) {
        self.release_early(|_| true, cx);
        self.decide_new_turn(cx);
        self.calls.finish(cx);
    }

    fn marks_ends(&self) -> bool {
        self.is_stream || self.announces_calls
    }
}

impl Messages {
    pub fn new(agent: &'static dyn Agent, version_field: &'static str) -> Self {
        Self {
            agent,
            version_field,
            tree: RecordTree::default(),
            calls: ClaudeCalls::new(agent),
            early: Vec::new(),
            undecided: Vec::new(),
            queue: Queue::default(),
            moves: Moves::default(),
            problems: Problems::default(),
            partial: Partial::default(),
            sidechains: Sidechains::default(),
            accounts: Accounts::default(),
            user: User::default(),
            has_messages: false,
            is_stream: false,
            announces_calls: false,
            explained: false,
            compacted: false,
        }
    }

    /// For an agent whose closing record counts all tokens so far, with cached input included.
    pub fn with_usage_so_far(mut self) -> Self {
        self.accounts.result_usage = ResultUsage::SoFar;
        self
    }

    /// Whether the record has a type of this format, and yet is another agent's.
    fn is_foreign(&self, line: &ClaudeRecord, cx: &Context) -> bool {
        // Only Claude Code also keeps its log in this envelope.
        let is_logged = line.session_id.exists();
        line.message.parts.exists()
            || (is_logged && self.version_field != wire::VERSION_FIELD)
            || (line.subtype.is("init")
                && wire::is_of_another(&cx.parse().unwrap_or_default(), self.version_field))
    }

    /// Keeps a result that was written before its call. Only a log does that.
    fn holds_back(&mut self, line: &ClaudeRecord, cx: &Context) -> bool {
        self.early.iter_mut().for_each(|early| early.age += 1);
        let [block] = &line.message.content.items[..] else { return false };
        let is_early = line.parent_uuid.exists()
            && block.kind.is("tool_result")
            && !self.calls.knows(&block.tool_use_id.text());
        if is_early {
            let (call, uuid) = (block.tool_use_id.text().into_owned(), line.uuid.raw().to_owned());
            self.early.push(Early { call, uuid, record: cx.record.text.to_owned(), age: 0 });
        }
        is_early
    }

    fn release_early(&mut self, is_due: impl Fn(&Early) -> bool, cx: &mut Context) {
        for early in self.early.extract_if(.., |early| is_due(early)).collect::<Vec<_>>() {
            self.decode(&Json::new(&early.record).parse(), &mut cx.for_record(&early.record));
        }
    }

    fn decode(&mut self, line: &ClaudeRecord, cx: &mut Context) {
        let Some(path) = self.conversation(line) else { return };
        // The response's time and tokens belong to the turn that it shows to have begun.
        if path.is_empty() && line.kind.is("assistant") {
            self.decide_new_turn(cx);
        }
        self.accounts.record(line, &path, cx);
        match &*line.kind.text() {
            "assistant" => self.assistant(line, &path, cx),
            "user" => self.user(line, &path, cx),
            "system" => self.system(line, &path, cx),
            "progress" if line.data.message.is_object() => self.progress(line, cx),
            "stream_event" if path.is_empty() => self.partial.event(line.event, cx),
            "stream_event" => {}
            "result" => self.result(line, cx),
            "tool_use_summary" => {
                let notice: Notice = cx.parse().unwrap_or_default();
                let ids = notice
                    .preceding_tool_use_ids
                    .items()
                    .into_iter()
                    .map(|id| id.text().into_owned());
                cx.emit_in(&path, Event::Label(notice.summary.text().into_owned(), ids.collect()));
            }
            "queue-operation" => {
                let notice: Notice = cx.parse().unwrap_or_default();
                if let Some(text) =
                    self.queue.operation(&notice.operation.text(), markup::plain(notice.content))
                {
                    self.delivered(&text, &path, cx);
                }
            }
            "attachment" => self.attachment(line.attachment, &path, cx),
            "rate_limit_event" | "auth_status" => self.report(Json::new(cx.record.text), &path, cx),
            "relocated" | "worktree-state" => self.moves.follow(cx),
            other if wire::is_bookkeeping(other) => {}
            other => cx.skip_unknown(other),
        }
    }

    /// The subagents within which a record lies. `None` if it is no part of the conversation.
    fn conversation(&mut self, line: &ClaudeRecord) -> Option<Vec<String>> {
        let parent = match line.parent_call.string() {
            Some(parent) => Some(parent.into_owned()),
            None if line.is_sidechain.is_true() => {
                let content = &line.message.content;
                let text = content
                    .text
                    .as_deref()
                    .map(Cow::from)
                    .or_else(|| content.items.first()?.text.string());
                if self.sidechains.is_warm_up(line.uuid, line.parent_uuid, text.as_deref()) {
                    return None;
                }
                self.sidechains.call_of(line.uuid, line.parent_uuid, text.as_deref())
            }
            None => None,
        };
        Some(parent.map_or_else(Vec::new, |parent| self.calls.path_into(parent)))
    }

    /// A record of a subagent, inside one of the main log.
    fn progress(&mut self, line: &ClaudeRecord, cx: &mut Context) {
        let Some(call) = line.progress_of.string() else { return };
        if self.calls.has_own_log(&call, &line.data.agent_id.text(), cx) {
            return;
        }
        let inner: ClaudeRecord = line.data.message.parse();
        if self.tree.is_repeat(inner.uuid) {
            return;
        }
        let path = self.calls.path_into(call.into_owned());
        self.accounts.inner_record(&inner, &path, cx);
        match &*inner.kind.text() {
            "assistant" => self.assistant(&inner, &path, cx),
            "user" => self.user(&inner, &path, cx),
            _ => {}
        }
    }

    fn assistant(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        if path.is_empty() {
            if let Some(response) = line.message.id.string()
                && line.parent_uuid.exists()
            {
                self.calls.response_logged(&response, cx);
            }
            (self.compacted, self.has_messages) = (false, true);
            self.announces_calls = line.message.stop_reason.is("tool_use");
            self.queue.model_answered();
        }
        self.problems.model_answered();
        let is_error = line.is_api_error_message.is_true() || line.error.is_string();
        let content = &line.message.content;
        if let Some(text) = &content.text {
            cx.say(path, text);
        }
        for block in &content.items {
            match &*block.kind.text() {
                "text" if is_error => {
                    self.explained |= path.is_empty();
                    cx.emit_in(path, Event::Error(errors::readable(&block.text.text())));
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
                "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                    let id = block.id.text();
                    if self.calls.call(block, line.message.id, path, cx) == Shape::Agent {
                        self.sidechains.expect(&id, block.input);
                    }
                    self.release_early(|early| early.call == id, cx);
                }
                "image" => cx.say(path, "[image]"),
                kind if kind.ends_with("tool_result") => self.calls.result(block, line, path, cx),
                _ => {}
            }
        }
        // Each block of a response has a record, and each of them the reason why it stopped.
        let is_thought = content.items.last().is_some_and(|block| block.kind.is("thinking"));
        if let Some(stop) = stopped_short(line.message.stop_reason)
            && !is_error
            && !is_thought
        {
            self.explained |= path.is_empty();
            cx.emit_in(path, stop);
        }
    }

    fn user(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        let content = &line.message.content;
        let mut parts: Vec<String> = content.text.iter().cloned().collect();
        let mut is_during_turn = false;
        for block in &content.items {
            match &*block.kind.text() {
                "tool_result" => {
                    if self.calls.is_awaited(&block.tool_use_id.text()) {
                        cx.events
                            .extend(user_message::during_turn(std::mem::take(&mut self.undecided)));
                    }
                    is_during_turn = !block.is_error.is_true();
                    self.calls.result(block, line, path, cx);
                }
                "text" => parts.push(block.text.text().into_owned()),
                other => parts.push(format!("[{other}]")),
            }
        }
        if line.is_compact_summary.is_true() {
            return self.compaction(path, cx);
        }
        if parts.is_empty() {
            return;
        }
        let text = parts.join("\n");
        if path.is_empty() {
            self.queue.turn_began(&text);
            if self.queue.is_repeat(&text) {
                return;
            }
        }
        let is_meta = line.is_meta.is_true() || line.is_synthetic.is_true();
        let is_from_another = !matches!(&*line.origin.kind.text(), "" | "human" | "unclassified");
        let message = match self.agent.read_user_message(&text) {
            message @ (UserMessage::TaskEnd(_) | UserMessage::Notice(_)) => message,
            _ if is_meta => {
                return cx.emit_all_in(path, self.problems.hook_feedback(&text));
            }
            UserMessage::Words(words) if is_from_another => UserMessage::Notice(words),
            message => message,
        };
        // Only a log has `sessionId`, and only there does a missing parent mean the very start.
        let rewinds = matches!(message, UserMessage::Words(_))
            && !is_during_turn
            && path.is_empty()
            && line.session_id.exists()
            && line.uuid.exists()
            && cx.record.text.contains("\"parentUuid\"")
            && self.tree.prompt_rewinds(line.session_id, line.parent_uuid);
        if rewinds {
            self.end_turn(cx);
            cx.events.extend(rewinds::rewound());
        }
        self.message(message, is_during_turn, path, cx);
    }

    /// A message that the model got during its turn.
    fn delivered(&mut self, text: &str, path: &[String], cx: &mut Context) {
        self.message(self.agent.read_user_message(text), true, path, cx);
    }

    fn message(
        &mut self,
        message: UserMessage,
        is_during_turn: bool,
        path: &[String],
        cx: &mut Context,
    ) {
        let may_begin_turn = match message {
            UserMessage::TaskEnd(end) => return self.calls.task_ended(end, cx),
            UserMessage::Summary => return self.compaction(path, cx),
            UserMessage::Interruption if path.is_empty() => {
                self.decide_new_turn(cx);
                self.calls.end_turn();
                self.explained = true;
                false
            }
            UserMessage::Words(_) | UserMessage::Shell { .. } => path.is_empty() && !is_during_turn,
            _ => false,
        };
        self.explained &= !may_begin_turn;
        let mut events = self.user.events(self.agent, message);
        if is_during_turn {
            events = user_message::during_turn(events).collect();
        }
        if may_begin_turn && self.calls.awaits_any() {
            self.undecided.extend(events);
        } else {
            cx.emit_all_in(path, events);
        }
    }

    /// No result has followed what the user said, so the calls before it were left behind.
    fn decide_new_turn(&mut self, cx: &mut Context) {
        if !self.undecided.is_empty() {
            self.calls.end_turn();
            cx.events.append(&mut self.undecided);
        }
    }

    fn end_turn(&mut self, cx: &mut Context) {
        self.decide_new_turn(cx);
        self.calls.end_turn();
        cx.emit(Event::EndOfTurn);
    }

    fn compaction(&mut self, path: &[String], cx: &mut Context) {
        if !std::mem::replace(&mut self.compacted, true) {
            cx.emit_in(path, user_message::compacted());
        }
    }

    fn attachment(&mut self, json: Json, path: &[String], cx: &mut Context) {
        let attachment: Notice = json.parse();
        match &*attachment.kind.text() {
            "queued_command" => {
                let text = markup::plain(attachment.prompt);
                if self.queue.is_news(QueueEvidence::Attachment, &text) {
                    self.delivered(&text, path, cx);
                }
            }
            kind if kind.starts_with("hook_")
                || matches!(kind, "max_turns_reached" | "deferred_tools_delta") =>
            {
                self.report(json, path, cx)
            }
            _ => {}
        }
    }

    fn report(&mut self, json: Json, path: &[String], cx: &mut Context) {
        cx.emit_all_in(path, self.problems.read(&json.parse()));
    }

    fn system(&mut self, line: &ClaudeRecord, path: &[String], cx: &mut Context) {
        let mut notice: Notice = cx.parse().unwrap_or_default();
        if notice.data.is_object() {
            notice = notice.data.parse();
        }
        let (id, task) = (notice.tool_use_id.text(), notice.task_id.text());
        match &*line.subtype.text() {
            "permission_denied" => self.calls.deny(&id),
            "task_started" => self.calls.task_started(&id, &task, notice.is_backgrounded.is_true()),
            "task_notification" => {
                let summary = notice.summary.text().into_owned();
                let answer = notice.summary_is_report.is_true().then(|| summary.clone());
                let (call, task, status) =
                    (id.into_owned(), task.into_owned(), notice.status.text().into_owned());
                self.calls.task_ended(TaskEnd { call, task, status, summary, answer }, cx);
            }
            "init" => {
                self.partial = Partial::default();
                let memories: Members = notice.memory_paths.parse();
                cx.setting.memories = memories
                    .values()
                    .filter_map(|path| Some(path.string()?.into_owned()))
                    .collect();
                // A turn that is open now belongs to a process that was killed.
                self.end_turn(cx);
                self.report(Json::new(cx.record.text), path, cx);
            }
            "compact_boundary" => {
                self.compacted = false;
                self.compaction(path, cx);
            }
            "local_command" if notice.content.head().starts_with('<') => {
                self.message(self.agent.read_user_message(&notice.content.text()), false, path, cx);
            }
            "turn_duration" if path.is_empty() => self.end_turn(cx),
            _ => self.report(Json::new(cx.record.text), path, cx),
        }
    }

    fn result(&mut self, line: &ClaudeRecord, cx: &mut Context) {
        let notice: Notice = cx.parse().unwrap_or_default();
        let explained = std::mem::take(&mut self.explained);
        let subtype = line.subtype.text();
        let failed = notice.is_error.is_true() || subtype.starts_with("error");
        if notice.terminal_reason.text().starts_with("aborted") && !explained {
            cx.events.extend(user_message::interruption());
        } else if failed && !explained {
            let causes: Vec<_> = notice.errors.items().iter().map(|error| error.text()).collect();
            let given = [
                notice.result.text(),
                causes.join("\n").into(),
                line.error.parse::<Notice>().message.text(),
            ];
            let why = given.into_iter().find(|text| !text.is_empty());
            let why = why.unwrap_or_else(|| {
                format!("The run ended with {}", subtype.replace('_', " ")).into()
            });
            cx.emit(Event::Error(errors::readable(&why)));
        } else if !failed && !self.has_messages {
            // `--output-format json` writes nothing but this record.
            cx.say(&[], notice.result.text());
        }
        if !failed && !explained {
            let stop = self.problems.of_terminal_reason(&notice.terminal_reason.text());
            cx.events.extend(stopped_short(notice.stop_reason).or(stop));
        }
        self.end_turn(cx);
    }
}

/// The error for a response that did not end by itself.
fn stopped_short(reason: Json) -> Option<Event> {
    match &*reason.text() {
        "max_tokens" | "model_context_window_exceeded" => Some(errors::cut_off()),
        "refusal" => Some(errors::refused()),
        _ => None,
    }
}
