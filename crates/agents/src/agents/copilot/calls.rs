//! Pairs Copilot CLI's calls with their results, and follows those that go on in the background.

use toolfold_core::{
    Call, Event, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent, UNKNOWN_START},
};

use super::{
    Copilot, result,
    wire::{CopilotRecord, CopilotResult, Data, Detail, ToolRequest},
    wording,
};
use crate::{
    decode::{
        context::Context,
        errors,
        tool::{
            Tool,
            outcome::{self, Outcome},
            shape::Shape,
        },
    },
    json::Json,
};

/// A call's id, with those of the subagents that it lies within.
#[derive(Clone)]
struct CallLocation {
    id: String,
    path: Vec<String>,
}

struct OpenCopilotCall {
    tool: Tool,
    path: Vec<String>,
    has_arguments: bool,
    /// The row of a call that gets one only if its result is news.
    withheld: Option<(Errand, Call)>,
}

enum Errand {
    /// It asks after the command in this shell, or stops it.
    Shell(String),
    /// It fetches what a subagent has said, which is drawn already, or notes a status.
    Bookkeeping,
    /// Its result is the last answer.
    Answer,
}

#[derive(Default)]
struct CopilotSubagent {
    path: Vec<String>,
    is_in_background: bool,
    last_words: Option<String>,
}

#[derive(Default)]
pub struct CopilotCalls {
    open: Recent<Box<OpenCopilotCall>>,
    /// The commands in the background, by their shells' ids.
    shells: Recent<CallLocation>,
    /// Those whose end has been announced, with their exit codes. Their output usually follows.
    announced: Vec<(String, Option<i64>)>,
    /// By the id of their call.
    subagents: Recent<CopilotSubagent>,
    /// The call that started the subagent with each id.
    starters: Recent<String>,
}

impl CopilotCalls {
    /// The subagents within which a record lies.
    pub fn path(&self, line: &CopilotRecord) -> Vec<String> {
        let agent = line.agent_id.string();
        let starter = agent.map(|id| self.starters.get(&*id).cloned().unwrap_or(id.into()));
        let Some(parent) = line.data.parent_tool_call_id.string().map(String::from).or(starter)
        else {
            return Vec::new();
        };
        let above = self.subagents.get(&*parent).into_iter().flat_map(|subagent| &subagent.path);
        above.take(MOST_SUBAGENT_DEPTH).cloned().chain([parent.clone()]).collect()
    }

    /// A call is announced twice: in its response, and when it starts.
    pub fn begin(&mut self, call: Call, request: &ToolRequest, path: &[String], cx: &mut Context) {
        let (id, given) = (request.tool_call_id.text(), request.arguments.parse::<Detail>());
        let name = match request.name.text() {
            // Early versions had one tool for files, which was told what to do.
            name if name == "str_replace_editor" => given.command.string().unwrap_or(name),
            name => name,
        };
        let mut tool = match request.mcp_server_name.string().zip(request.mcp_tool_name.string()) {
            Some((server, name)) => Tool::new(&Copilot, format!("{server}.{name}"), Shape::Other),
            None => Tool::of(&Copilot, &name),
        };
        // VS Code's responses hold the arguments as JSON in a string.
        let has_arguments = !request.arguments.raw().starts_with("\"{");
        let call = tool.describe(
            call,
            if has_arguments { request.arguments } else { Json::default() },
            cx,
        );
        let shell = given.shell_id.text().into_owned();
        let errand = match (tool.shape, &*name) {
            (_, "write_bash" | "write_powershell") => None,
            (Shape::Poll | Shape::Stop, _) if self.shells.contains(&*shell) => {
                Some(Errand::Shell(shell))
            }
            (_, "read_agent") if self.starters.contains(&*given.agent_id.text()) => {
                Some(Errand::Bookkeeping)
            }
            (_, "report_intent") => Some(Errand::Bookkeeping),
            (_, "task_complete") => Some(Errand::Answer),
            _ => None,
        };
        if tool.shape == Shape::Agent {
            let (path, is_in_background) = (path.to_vec(), given.mode.is("background"));
            self.subagents
                .insert(&*id, CopilotSubagent { path, is_in_background, last_words: None });
        }
        let mut open = OpenCopilotCall { tool, path: path.to_vec(), has_arguments, withheld: None };
        match errand {
            Some(errand) => open.withheld = Some((errand, call)),
            None => cx.emit_in(path, call),
        }
        self.open.insert(&*id, Box::new(open));
    }

    /// The call has started, unless it is asked about first.
    pub fn start(&mut self, call: Call, data: &Data, path: &[String], cx: &mut Context) {
        let Data {
            tool_call_id, tool_name: name, mcp_server_name, mcp_tool_name, arguments, ..
        } = *data;
        if self.open.get(&*tool_call_id.text()).is_none_or(|open| !open.has_arguments) {
            let request =
                ToolRequest { tool_call_id, name, mcp_server_name, mcp_tool_name, arguments };
            self.begin(call, &request, path, cx);
        }
        self.update(tool_call_id, |call| call.status(Status::Running), cx);
    }

    /// Changes a call that is open and has a row.
    pub fn update(&self, id: Json, change: impl FnOnce(Call) -> Call, cx: &mut Context) {
        if let Some(open) = self.open.get(&*id.text()).filter(|open| open.withheld.is_none()) {
            cx.emit_in(&open.path, change(Call::new(id.text())));
        }
    }

    pub fn end(&mut self, data: &Data, path: &[String], cx: &mut Context) {
        let id = data.tool_call_id.text();
        let mut call = Call::new(&*id);
        let OpenCopilotCall { tool, path, withheld, .. } =
            *self.open.remove(&*id).unwrap_or_else(|| {
                let tool = Tool::of(&Copilot, "");
                call = tool.named(call.clone()).subject(UNKNOWN_START);
                Box::new(OpenCopilotCall {
                    tool,
                    path: path.to_vec(),
                    has_arguments: false,
                    withheld: None,
                })
            });
        let error: CopilotResult = data.error.parse();
        let (status, reply, text) = match data.success.raw() {
            "false" => {
                (Status::Failed, &error, error.message.or(data.result.content).or(data.error))
            }
            _ => (Status::Succeeded, &*data.result, data.result.content),
        };
        let mut outcome = tool.read_result(text, status, cx);
        result::read(&mut outcome, reply, tool.shape, &tool.file, cx);
        outcome.exit_code = data.shell_execution.exit_code.int().or(outcome.exit_code);
        match withheld {
            Some((_, row)) if status == Status::Failed => call = row,
            Some((Errand::Bookkeeping, _)) => return,
            Some((Errand::Answer, _)) => return cx.say(&path, text.text()),
            Some((Errand::Shell(shell), row)) => match wording::standing(&text.tail()) {
                Some((status, _))
                    if status != Status::Background && self.shells.contains(&*shell) =>
                {
                    if tool.shape == Shape::Stop {
                        outcome.reply = outcome::Reply::Nothing;
                    }
                    outcome.status = Some(status);
                    return self.end_shell(&shell, outcome, cx);
                }
                _ => call = row,
            },
            None => {}
        }
        if outcome.is(Status::Background) {
            if let Some(shell) = wording::shell_id(&text.tail()) {
                self.shells.insert(shell, CallLocation { id: id.to_string(), path: path.clone() });
            }
            if let Some(subagent) = self.subagents.get_mut(&*id) {
                subagent.is_in_background = true;
            }
        }
        cx.emit_in(&path, tool.end(call, outcome));
    }

    fn end_shell(&mut self, shell: &str, outcome: Outcome, cx: &mut Context) {
        if let Some(CallLocation { id, path }) = self.shells.remove(shell) {
            cx.emit_in(&path, Tool::of(&Copilot, "bash").end(Call::new(id), outcome));
        }
    }

    pub fn announce_exit(&mut self, news: &Detail) {
        let shell = news.shell_id.text().into_owned();
        if self.shells.contains(&*shell) && self.announced.iter().all(|other| other.0 != shell) {
            self.announced.push((shell, news.exit_code.int()));
        }
    }

    /// The ends of the announced commands, as they are drawn if their output never comes.
    pub fn announced_ends(&self) -> Vec<Event> {
        let end = |(shell, exit_code): &(String, Option<i64>)| {
            let CallLocation { id, path } = self.shells.get(&**shell)?;
            let outcome = Outcome {
                exit_code: *exit_code,
                lacks_exit_code: true,
                ..Outcome::of(Status::Succeeded)
            };
            Some(Context::within(
                path,
                Tool::of(&Copilot, "bash").end(Call::new(id), outcome).into(),
            ))
        };
        self.announced.iter().filter_map(end).collect()
    }

    pub fn end_announced(&mut self, cx: &mut Context) {
        cx.events.extend(self.announced_ends());
        self.announced.drain(..).for_each(|(shell, _)| drop(self.shells.remove(&*shell)));
    }

    pub fn subagent_started(&mut self, line: &CopilotRecord) {
        if let Some((agent, call)) = line.agent_id.string().zip(line.data.tool_call_id.string()) {
            self.starters.insert(&*agent, call.into_owned());
        }
    }

    pub fn subagent_said(&mut self, path: &[String], words: Json) {
        if let Some(subagent) = path.last().and_then(|id| self.subagents.get_mut(&**id)) {
            subagent.last_words =
                if subagent.is_in_background { words.string().map(Into::into) } else { None };
        }
    }

    /// One that the agent waits for ends with its call's result, but that may hide a failure.
    pub fn subagent_ended(&mut self, data: &Data, has_failed: bool, cx: &mut Context) {
        let id = data.tool_call_id.text();
        let Some(subagent) = self.subagents.get_mut(&*id) else { return };
        let call = Call::new(&*id);
        let call = if has_failed {
            call.status(Status::Failed).output(errors::message(data.error).unwrap_or_default())
        } else if data.cancelled.is_true() {
            call.status(Status::Cancelled)
        } else if subagent.is_in_background {
            subagent
                .last_words
                .take()
                .into_iter()
                .fold(call.status(Status::Succeeded), Call::answer)
        } else {
            return;
        };
        cx.emit_in(&subagent.path, call);
    }
}
