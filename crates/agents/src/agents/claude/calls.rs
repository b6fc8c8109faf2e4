//! Joins calls with their results, which can come late, from the background, or through a poll.

use std::{collections::BTreeSet, path::PathBuf};

use toolfold_core::{
    Call, Event, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent, UNKNOWN_START},
};

use super::{
    details,
    tasks::Tasks,
    wire::{ClaudeRecord, ResultMeta},
    wording, workflow,
};
use crate::{
    agent::Agent,
    decode::{
        context::Context,
        markup,
        message_block::MessageBlock,
        subagents::SubagentQuery,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
        user_message::TaskEnd,
    },
    json::{Json, Members},
};

/// What is kept of a call until its result comes.
struct OpenClaudeCall {
    tool: Tool,
    /// The subagents that the call lies within.
    path: Vec<String>,
    work: BackgroundWork,
    is_denied: bool,
    is_background: bool,
    /// The subagent's own id.
    agent: String,
    /// For a workflow, the id of its run.
    run: Option<String>,
    /// For a poll of a background task: the task's id, and the poll, which is not drawn yet.
    polls: Option<(String, Box<Call>)>,
}

/// Where a subagent's own calls come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BackgroundWork {
    Unknown,
    Inline,
    OwnLog,
}

impl OpenClaudeCall {
    fn new(tool: Tool, path: &[String]) -> Self {
        let (path, agent) = (path.to_vec(), String::new());
        Self {
            tool,
            path,
            work: BackgroundWork::Unknown,
            is_denied: false,
            is_background: false,
            agent,
            run: None,
            polls: None,
        }
    }
}

pub(super) struct ClaudeCalls {
    agent: &'static dyn Agent,
    open: Recent<OpenClaudeCall>,
    ended: Recent<()>,
    /// The main conversation's calls that the turn is waiting for.
    awaited: BTreeSet<String>,
    /// The response that made them.
    response: String,
    /// For each background task, the call that started it.
    started_by: Recent<String>,
    /// Subagents whose logs are to be read when the input ends, unless they have ended before.
    unread: Vec<String>,
    todos: Tasks,
}

impl ClaudeCalls {
    pub fn new(agent: &'static dyn Agent) -> Self {
        Self {
            agent,
            open: Recent::default(),
            ended: Recent::default(),
            awaited: BTreeSet::new(),
            response: String::new(),
            started_by: Recent::default(),
            unread: Vec::new(),
            todos: Tasks::default(),
        }
    }

    pub fn knows(&self, id: &str) -> bool {
        self.open.contains(id) || self.ended.contains(id)
    }

    pub fn is_awaited(&self, id: &str) -> bool {
        self.awaited.contains(id)
    }

    pub fn awaits_any(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn end_turn(&mut self) {
        self.awaited.clear();
    }

    /// The model answers only when all its calls have results, so a log has lost those still awaited.
    pub fn response_logged(&mut self, response: &str, cx: &mut Context) {
        if response != self.response {
            response.clone_into(&mut self.response);
            for id in std::mem::take(&mut self.awaited) {
                if self.open.get(&id).is_some_and(|open| open.polls.is_none()) {
                    cx.emit(
                        Call::new(id).status(Status::Unfinished).reason("no result in the log"),
                    );
                }
            }
        }
    }

    pub fn deny(&mut self, id: &str) {
        if let Some(open) = self.open.get_mut(id) {
            open.is_denied = true;
        }
    }

    pub fn task_started(&mut self, id: &str, task: &str, is_background: bool) {
        if let Some(open) = self.open.get_mut(id) {
            open.is_background |= is_background;
            self.started_by.insert(task, id.to_owned());
        }
    }

    /// The path into a subagent whose records come inline, so that its log is not needed.
    pub fn path_into(&mut self, parent: String) -> Vec<String> {
        let mut path = Vec::new();
        if let Some(open) = self.open.get_mut(&parent) {
            open.work = BackgroundWork::Inline;
            path.extend(open.path.iter().take(MOST_SUBAGENT_DEPTH).cloned());
        }
        path.push(parent);
        path
    }

    /// Whether this subagent has a log of its own. That is fuller than its progress records.
    pub fn has_own_log(&mut self, id: &str, agent: &str, cx: &Context) -> bool {
        let Some(open) = self.open.get_mut(id) else { return false };
        if open.work == BackgroundWork::Unknown
            && cx.logs.is_some_and(|logs| logs.has(&search(id, agent, cx)))
        {
            (open.work, open.agent) = (BackgroundWork::OwnLog, agent.to_owned());
            self.unread.push(id.to_owned());
        }
        open.work == BackgroundWork::OwnLog
    }

    /// Returns the shape of the call's tool.
    pub fn call(
        &mut self,
        block: &MessageBlock,
        response: Json,
        path: &[String],
        cx: &mut Context,
    ) -> Shape {
        let id = block.id.text();
        let mut open = OpenClaudeCall::new(Tool::of(self.agent, &block.name.text()), path);
        let mut call = Call::new(&*id).status(Status::Running);
        if let Some(response) = response.string() {
            call = call.response(&response);
        }
        call = open.tool.describe(call, block.input, cx);
        let shape = open.tool.shape;
        if shape == Shape::Task {
            call = call.plan(self.todos.change(&id, block.input));
        }
        let task = matches!(shape, Shape::Poll | Shape::Stop).then(|| task_of(block.input));
        match task.filter(|task| self.background_call(task).is_some()) {
            Some(task) => open.polls = Some((task, Box::new(call))),
            None => cx.emit_in(path, call),
        }
        if path.is_empty() && block.kind.is("tool_use") {
            self.awaited.insert(id.to_string());
        }
        self.open.insert(&*id, open);
        shape
    }

    pub fn result(
        &mut self,
        block: &MessageBlock,
        line: &ClaudeRecord,
        path: &[String],
        cx: &mut Context,
    ) {
        let (id, details) = (block.tool_use_id.text(), &*line.tool_use_result);
        let mut call = Call::new(&*id);
        self.awaited.remove(&*id);
        let is_first = self.ended.insert(&*id, ());
        let mut open = self.open.remove(&*id).unwrap_or_else(|| {
            let tool = Tool::of(self.agent, details.tool_name());
            if is_first {
                call = tool.named(call.clone()).subject(UNKNOWN_START);
            }
            OpenClaudeCall::new(tool, path)
        });
        let mut outcome = self.outcome(&open, block, line, cx);
        if let Some(agent) = details.agent_id.string() {
            open.agent = agent.into_owned();
        }
        if open.tool.name == "Workflow" {
            let named = || workflow::run_in(&markup::plain(block.content));
            open.run = details.run_id.string().map(String::from).or_else(named);
        }
        if open.tool.shape == Shape::Task && outcome.is(Status::Succeeded) {
            self.todos.created(&id, &block.content.head());
        }
        if let Some((task, poll)) = open.polls.take() {
            let ending = details::task_ending(&outcome, open.tool.shape, details, block.content);
            match self.background_call(&task).zip(ending) {
                // What the poll has fetched is the task's own result, and the poll needs no row.
                Some((started, status)) => {
                    if open.tool.shape == Shape::Stop {
                        outcome.reply = Reply::Nothing;
                    }
                    return self.end_background(
                        &started,
                        open.tool
                            .end(Call::new(&started), Outcome { status: Some(status), ..outcome }),
                        cx,
                    );
                }
                None => cx.emit_in(&open.path, *poll),
            }
        }
        open.is_background = outcome.is(Status::Background);
        if !open.is_background {
            attach(&id, &open, cx);
        }
        cx.emit_in(&open.path, open.tool.end(call, outcome));
        if open.is_background {
            let named = details.task_id().or_else(|| wording::launched_task(&block.content.head()));
            if let Some(task) = named {
                self.started_by.insert(&*task, id.to_string());
                if open.tool.shape == Shape::Agent && open.agent.is_empty() {
                    open.agent = task;
                }
            }
            if open.tool.shape == Shape::Agent {
                self.unread.push(id.to_string());
            }
            self.open.insert(&*id, open);
        }
    }

    fn outcome(
        &self,
        open: &OpenClaudeCall,
        block: &MessageBlock,
        line: &ClaudeRecord,
        cx: &Context,
    ) -> Outcome {
        let failed = block.is_error.is_true();
        let status = if failed { Status::Failed } else { Status::Succeeded };
        let mut outcome = open.tool.read_result(block.content, status, cx);
        details::read(&mut outcome, &line.tool_use_result, open.tool.shape, &open.tool.file, cx);
        if outcome.diffs.is_empty() {
            outcome.diffs = details::shell_edits(line.bash_edit_diff, cx);
        }
        if !block.kind.is("tool_result") {
            details::read_server_result(&mut outcome, block.content);
        }
        if failed {
            let metas = line.result_meta.list::<ResultMeta>();
            let meta =
                metas.into_iter().find(|meta| meta.id == block.tool_use_id).unwrap_or_default();
            let never_ran =
                open.is_denied || meta.non_execution_kind.or(line.tool_denial_kind).exists();
            if meta.call_ended.or(line.tool_call_ended).is("stopped_during_run") {
                outcome.status = Some(Status::Cancelled);
            } else if never_ran && !outcome.is(Status::Cancelled) {
                outcome.status = Some(Status::Rejected);
            }
        }
        outcome
    }

    /// The call that started this task, as long as the task runs.
    fn background_call(&self, task: &str) -> Option<String> {
        self.started_by
            .get(task)
            .filter(|id| self.open.get(id).is_some_and(|open| open.is_background))
            .cloned()
    }

    fn end_background(&mut self, id: &str, update: Call, cx: &mut Context) {
        if let Some(open) = self.open.remove(id) {
            attach(id, &open, cx);
            cx.emit_in(&open.path, update);
        }
    }

    /// Calls in the foreground are announced the same way, but their result follows.
    pub fn task_ended(&mut self, mut end: TaskEnd, cx: &mut Context) {
        if let Some(id) = self.started_by.get(&*end.task)
            && !end.task.is_empty()
        {
            end.call.clone_from(id);
        }
        if end.status == "completed" && end.answer.as_deref().is_some_and(wording::is_api_error) {
            "failed".clone_into(&mut end.status);
        }
        if self.open.get(&end.call).is_some_and(|open| open.is_background) {
            self.end_background(&end.call, end.update(), cx);
        } else if end.status == "failed" && !self.knows(&end.call) {
            cx.emit(Event::NonFatalError(end.summary));
        } else if end.status == "failed" && !self.open.contains(&end.call) {
            cx.emit(end.update());
        }
    }

    pub fn finish(&mut self, cx: &mut Context) {
        for id in std::mem::take(&mut self.unread) {
            if let Some(open) = self.open.remove(&id) {
                attach(&id, &open, cx);
            }
        }
    }
}

fn task_of(arguments: Json) -> String {
    let arguments: Members = arguments.parse();
    let names = ["task_id", "bash_id", "shell_id", "agentId"];
    names.iter().find_map(|name| arguments.get(name).string()).unwrap_or_default().into_owned()
}

fn search<'a>(call: &'a str, agent: &'a str, cx: &Context) -> SubagentQuery<'a> {
    let stem = cx.logs.and_then(|logs| logs.log().file_stem());
    // Older versions, and a subagent's own subagents, keep the log in the same directory.
    let beside = (!agent.is_empty()).then(PathBuf::new);
    let directories =
        stem.map(|stem| PathBuf::from(stem).join("subagents")).into_iter().chain(beside).collect();
    SubagentQuery { directories, id: agent, call, session: "" }
}

fn attach(id: &str, open: &OpenClaudeCall, cx: &mut Context) {
    if let Some(run) = &open.run {
        workflow::attach(run, &[&open.path[..], &[id.to_owned()]].concat(), cx);
    } else if (open.tool.shape == Shape::Agent && open.work == BackgroundWork::Unknown)
        || open.work == BackgroundWork::OwnLog
    {
        cx.attach(&open.path, &search(id, &open.agent, cx));
    }
}
