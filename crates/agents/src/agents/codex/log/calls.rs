//! Joins the three records that a call can have in a Codex log: the model's request, the item for
//! display, and the output for the model.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{
    agents::Agents,
    scripts::{Owner, Scripts},
    wire::RolloutPayload,
};
use crate::{
    agents::codex::{Codex, item::ThreadItem, model_copy},
    decode::{
        context::Context,
        markup,
        tool::{
            Tool,
            arguments::{Argument, Arguments},
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

wire! {
    struct Fields {
        target: Json<'a>,
        id: Json<'a>,
        status: Json<'a>,
        previous_status: Json<'a>,
        timed_out: Json<'a>,
        session_id: Json<'a>,
        chars: Json<'a>,
        agent_id: Json<'a>,
    }
}

enum OpenCodexCall {
    Call(Box<Tool>),
    Spawn,
    Wait,
    /// Gives this subagent another task.
    Send(String),
    Close(String),
    /// Asks for more output of the command with this session number.
    Poll(i64),
    /// Types into the command with this session number. `interrupts` is for Ctrl-C.
    Input {
        session: Option<i64>,
        interrupts: bool,
    },
}

#[derive(Default)]
pub(super) struct CodexCalls {
    pub agents: Agents,
    /// Calls whose result has not come in either form.
    open: Recent<OpenCodexCall>,
    /// The ids of all direct calls, which their items share.
    direct: Recent<()>,
    /// For each session that is still running, its call and tool.
    sessions: Recent<(String, Tool)>,
    /// Calls that an item has ended, which leaves a poll nothing to add.
    ended: Recent<()>,
    scripts: Scripts,
    /// What each subagent was asked, by its call and by its thread.
    tasks: Recent<String>,
    searches: u64,
}

impl CodexCalls {
    pub fn call(&mut self, payload: &RolloutPayload, cx: &mut Context) {
        self.agents.report(cx);
        let id = payload.call_id.or(payload.id).text();
        let name = match (&*payload.kind.text(), payload.namespace.text()) {
            ("local_shell_call", _) => "local_shell".into(),
            ("web_search_call", _) => return self.web_search(payload, cx),
            (_, server) if server.starts_with("mcp__") => {
                format!("{}__{}", server.trim_end_matches('_'), payload.name.text()).into()
            }
            _ => payload.name.text(),
        };
        if name == "exec" && payload.input.is_string() {
            return self.scripts.start(id.into_owned(), payload.input.text().into_owned());
        }
        // A function's arguments are JSON inside a string; a custom tool's input is the string itself.
        let text = payload.arguments.scalar();
        let arguments = Json::new(&text).or(payload.input).or(payload.action);
        let fields: Fields = arguments.parse();
        self.direct.insert(&*id, ());
        if name == "write_stdin"
            && fields.chars.is_empty()
            && let Some(session) = fields.session_id.int()
        {
            self.open.insert(&*id, OpenCodexCall::Poll(session));
            return;
        }
        let mut tool = Tool::of(&Codex, &name);
        let target = fields.target.or(fields.id).text().into_owned();
        let mut call = tool.describe(Call::new(&*id).status(Status::Running), arguments, cx);
        let open = match &*name {
            "spawn_agent" => OpenCodexCall::Spawn,
            "wait_agent" => OpenCodexCall::Wait,
            "send_input" => OpenCodexCall::Send(target),
            "close_agent" => {
                call = call.subject(self.tasks.get(&target).unwrap_or(&target));
                OpenCodexCall::Close(target)
            }
            "write_stdin" => {
                call = call.subject(keys(&fields.chars.text()));
                let interrupts = fields.chars.text().contains('\u{3}');
                OpenCodexCall::Input { session: fields.session_id.int(), interrupts }
            }
            _ => OpenCodexCall::Call(Box::new(tool)),
        };
        if name == "spawn_agent" {
            let task = Arguments::of(&Codex, arguments).get(Argument::Task);
            self.tasks.insert(&*id, markup::one_line(&task.text()));
        }
        cx.emit(if name == "view_image" { call.image("image") } else { call });
        self.open.insert(&*id, open);
    }

    fn web_search(&mut self, payload: &RolloutPayload, cx: &mut Context) {
        self.searches += 1;
        let id =
            payload.id.string().map_or_else(|| format!("search {}", self.searches), String::from);
        let call = Tool::of(&Codex, "web_search").describe(Call::new(id), payload.action, cx);
        cx.emit(call.status(if payload.status.is("failed") {
            Status::Failed
        } else {
            Status::Succeeded
        }));
    }

    pub fn item(&mut self, item: &ThreadItem, cx: &mut Context) {
        let Some(own) = item.call() else {
            return match &*item.kind.text() {
                "SubAgentActivity" | "CollabAgentToolCall" => self.agents.item(item),
                // These repeat the call that the model made.
                "Extension" | "FunctionCallOutput" => {}
                other => cx.skip_unknown(other),
            };
        };
        let id = item.call_id.or(item.id).text().into_owned();
        let mut call = Call::new(&id);
        if item.source.is("user_shell") {
            cx.emit(Event::EndOfTurn);
        } else if self.direct.get(&id).is_some() {
            self.ended.insert(&id, ());
            // Without a reason of its own, a failure needs the one that the model got.
            if item.state(true) != Status::Failed
                || item.exit_code.or(item.result).or(item.error).exists()
            {
                self.open.remove(&id);
            }
        } else {
            match self.scripts.claim(&own.key) {
                Owner::Script(script) => call = call.response(&script),
                Owner::Drawn(id) => call = Call::new(id),
                Owner::None => {}
            }
        }
        cx.emit(item.describe(call, own, true, cx));
    }

    pub fn output(&mut self, payload: &RolloutPayload, cx: &mut Context) {
        let id = payload.call_id.text();
        if self.scripts.output(&id, payload.output, cx) {
            return;
        }
        let open = match self.open.remove(&*id) {
            Some(open) => open,
            None if self.direct.get(&*id).is_some() => return,
            // Its request was cut off. Only a failure is worth drawing without it.
            None => {
                let tool = Tool::of(&Codex, "shell");
                let (outcome, _) = model_copy::read(&tool, payload.output, cx);
                if outcome.status == Some(Status::Failed) {
                    cx.emit(tool.end(Call::new(id), outcome));
                }
                return;
            }
        };
        match open {
            OpenCodexCall::Call(tool) => {
                let (mut outcome, session) = model_copy::read(&tool, payload.output, cx);
                if let Some(session) =
                    session.filter(|session| self.sessions.get(session).is_none())
                {
                    self.sessions.insert(session, (id.to_string(), (*tool).clone()));
                } else if session.is_some() {
                    outcome.status = Some(Status::Succeeded);
                }
                // An image's note and a wait's receipt are better left as they are.
                if outcome.status == Some(Status::Succeeded)
                    && (tool.shape == Shape::Agent
                        || payload.output.is("attached local image path"))
                {
                    outcome.reply = Reply::Nothing;
                }
                cx.emit(tool.end(Call::new(id), outcome));
            }
            OpenCodexCall::Input { session, interrupts } => {
                self.typed(&id, session, interrupts, payload.output, cx)
            }
            OpenCodexCall::Poll(session) => self.polled(&id, session, payload.output, cx),
            open => self.collaborated(
                &id,
                open,
                &markup::plain(model_copy::unwrapped(payload.output)),
                cx,
            ),
        }
    }

    /// The result of a call about subagents: JSON if it worked, and words if not.
    fn collaborated(&mut self, id: &str, open: OpenCodexCall, text: &str, cx: &mut Context) {
        let (call, fields) = (Call::new(id), Json::new(text).parse::<Fields>());
        if !Json::new(text).is_object() && !text.is_empty() {
            let is_aborted = text.lines().any(|line| line.starts_with("aborted by user"));
            return cx.emit(if is_aborted {
                call.status(Status::Cancelled)
            } else {
                call.status(Status::Failed).output(text)
            });
        }
        let update = match open {
            OpenCodexCall::Spawn => {
                let (thread, task) = (fields.agent_id.text(), self.tasks.remove(id));
                self.tasks.insert(&*thread, task.unwrap_or_default());
                self.agents.started(id, &thread, "");
                call.status(Status::Background)
            }
            // Its next answer is the result of this call.
            OpenCodexCall::Send(thread) if !self.agents.is_working(&thread) => {
                self.agents.started(id, &thread, "");
                call.status(Status::Background)
            }
            OpenCodexCall::Wait if fields.timed_out.is_true() => {
                call.status(Status::Succeeded).reason("no answer yet")
            }
            OpenCodexCall::Close(thread) => {
                self.agents.closed(&thread, fields.previous_status.or(fields.status));
                call.status(Status::Succeeded)
            }
            _ => {
                self.agents.states(fields.status);
                call.status(Status::Succeeded)
            }
        };
        cx.emit(update);
    }

    /// If the keys have ended a command, the result is that command's own.
    fn typed(
        &mut self,
        id: &str,
        session: Option<i64>,
        interrupts: bool,
        output: Json,
        cx: &mut Context,
    ) {
        let tool = Tool::new(&Codex, "ShellInput", Shape::Shell);
        let (mut outcome, running) = model_copy::read(&tool, output, cx);
        let command =
            session.and_then(|session| Some((session, self.sessions.get(session)?.0.clone())));
        match command {
            Some((session, command)) if outcome.exit_code.is_some() => {
                cx.emit(Call::new(id).status(Status::Succeeded));
                if interrupts && outcome.exit_code != Some(0) && !self.ended.contains(&command) {
                    let last_words =
                        model_copy::report(&markup::plain(model_copy::unwrapped(output))).text;
                    self.sessions.remove(session);
                    cx.emit(Call::new(command).more_output(last_words).status(Status::Cancelled));
                } else {
                    self.polled(id, session, output, cx);
                }
            }
            _ => {
                if running.is_some() {
                    outcome.status = Some(Status::Succeeded);
                }
                cx.emit(tool.end(Call::new(id), outcome));
            }
        }
    }

    fn polled(&mut self, poll: &str, session: i64, output: Json, cx: &mut Context) {
        let text = markup::plain(model_copy::unwrapped(output));
        if text.starts_with("write_stdin failed") {
            let call = Tool::of(&Codex, "write_stdin").named(Call::new(poll));
            return cx.emit(call.status(Status::Failed).output(text));
        }
        let Some((id, tool)) =
            self.sessions.get(session).filter(|(id, _)| !self.ended.contains(id))
        else {
            return;
        };
        if text.starts_with("aborted by user") {
            return;
        }
        let report = model_copy::report(&text);
        let has_complaint = tool.has_complaint(&report.text);
        let call = Call::new(id).more_output(report.text);
        cx.emit(match report.exit_code {
            Some(code) => tool.end(
                call,
                Outcome { exit_code: Some(code), has_complaint, ..Outcome::of(Status::Succeeded) },
            ),
            None => call,
        });
        if report.exit_code.is_some() {
            self.sessions.remove(session);
        }
    }

    pub fn end_turn(&mut self, cx: &mut Context) {
        self.scripts.end_turn(cx);
        self.agents.report(cx);
    }

    pub fn finish(&mut self, cx: &mut Context) {
        self.end_turn(cx);
        self.agents.finish(cx);
    }
}

/// What was typed into a running command, with `^C` for Ctrl-C.
fn keys(typed: &str) -> String {
    if typed.trim_matches(['\r', '\n']).is_empty() {
        return "Enter".to_owned();
    }
    let spelled = |key: char| match u8::try_from(key) {
        Ok(byte) if key.is_ascii_control() && !"\t\r\n".contains(key) => {
            format!("^{}", char::from(byte ^ 0x40))
        }
        _ => key.to_string(),
    };
    typed.trim_end_matches(['\r', '\n']).chars().map(spelled).collect()
}
