//! Joins the three records that a call can have in a Codex log: the model's request, the item for
//! display, and the output for the model.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{agents::Agents, wire::Payload};
use crate::{
    agents::codex::{
        Codex,
        item::{self, Item, Key},
        model_copy,
        script::{self, Inner},
    },
    decode::{
        context::Context,
        markup,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

/// How many commands without an item are remembered in case one comes late.
const MOST_AWAITED: usize = 64;

wire! {
    struct Fields {
        cmd: Json<'a>,
        session_id: Json<'a>,
        chars: Json<'a>,
        agent_id: Json<'a>,
    }
}

enum Open {
    Call(Tool),
    Spawn,
    /// Asks for more output of the command with this session number.
    Poll(i64),
}

/// A call of `exec`, whose input is JavaScript. Its inner calls' items have ids of their own.
struct Script {
    id: String,
    source: String,
    /// The inner calls for which no item has come.
    unseen: Vec<Inner>,
    has_items: bool,
}

#[derive(Default)]
pub(super) struct Calls {
    pub agents: Agents,
    /// Calls whose result has not come in either form.
    open: Recent<Open>,
    /// The ids of all direct calls, which their items share.
    direct: Recent<()>,
    /// For each session that is still running, its call.
    sessions: Recent<String>,
    /// Calls that an item has ended, which leaves a poll nothing to add.
    ended: Recent<()>,
    scripts: Vec<Script>,
    /// Inner commands that were drawn before their item came, and the ids that they got.
    awaited: Vec<(Key, String)>,
    searches: u64,
}

fn key(inner: &Inner) -> Key {
    match inner.name.as_str() {
        "exec_command" => {
            Key::Command(item::command_line(Json::new(&inner.arguments).parse::<Fields>().cmd))
        }
        "apply_patch" => Key::Patch,
        "view_image" => Key::Image,
        name => Key::Tool(name.to_owned()),
    }
}

impl Calls {
    pub fn call(&mut self, payload: &Payload, cx: &mut Context) {
        self.report_agents(cx);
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
            let source = payload.input.text().into_owned();
            self.scripts.drain(..self.scripts.len().saturating_sub(MOST_AWAITED));
            return self.scripts.push(Script {
                id: id.into_owned(),
                unseen: script::calls(&source),
                source,
                has_items: false,
            });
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
            self.open.insert(&*id, Open::Poll(session));
            return;
        }
        let mut tool = Tool::of(&Codex, &name);
        let call = tool.describe(Call::new(&*id).status(Status::Running), arguments, cx);
        cx.emit(if name == "view_image" { call.image("image") } else { call });
        if name == "write_stdin" {
            tool.shape = Shape::Shell;
        }
        self.open.insert(&*id, if name == "spawn_agent" { Open::Spawn } else { Open::Call(tool) });
    }

    fn web_search(&mut self, payload: &Payload, cx: &mut Context) {
        self.searches += 1;
        let id =
            payload.id.string().map_or_else(|| format!("search {}", self.searches), String::from);
        let call = Tool::of(&Codex, "web_search").describe(Call::new(id), payload.action, cx);
        cx.emit(call.status(Status::Succeeded));
    }

    pub fn item(&mut self, item: &Item, cx: &mut Context) {
        let Some(key) = item.key() else {
            return match &*item.kind.text() {
                "SubAgentActivity" | "CollabAgentToolCall" => self.agents.item(item),
                other => cx.skip_unknown(other),
            };
        };
        let mut id = item.call_id.or(item.id).text().into_owned();
        let mut response = None;
        if item.source.is("user_shell") {
            cx.emit(Event::EndOfTurn);
        } else if self.direct.get(&id).is_some() {
            self.ended.insert(&id, ());
            // Without a reason of its own, a failure needs the one that the model got.
            if item.state(true) != Status::Failed || item.exit_code.or(item.result).exists() {
                self.open.remove(&id);
            }
        } else if let Some(script) = self.scripts.last_mut().filter(|script| {
            !self.awaited.iter().any(|late| late.0 == key)
                || script.unseen.iter().any(|inner| self::key(inner) == key)
        }) {
            // An argument that the script computes is not known, so it matches any of its kind.
            let same_kind = |inner: &Inner| {
                inner.arguments.is_empty()
                    && std::mem::discriminant(&self::key(inner)) == std::mem::discriminant(&key)
            };
            let exact = script.unseen.iter().position(|inner| self::key(inner) == key);
            if let Some(at) = exact.or_else(|| script.unseen.iter().position(same_kind)) {
                script.unseen.remove(at);
            }
            script.has_items = true;
            response = Some(script.id.clone());
        } else if let Some(at) = self.awaited.iter().position(|late| late.0 == key) {
            id = self.awaited.remove(at).1;
        }
        let mut call = Call::new(id);
        if let Some(response) = response {
            call = call.response(&response);
        }
        cx.emit(item.describe(call, &key, true, cx));
    }

    pub fn output(&mut self, payload: &Payload, cx: &mut Context) {
        let id = payload.call_id.text();
        if let Some(at) = self.scripts.iter().position(|script| script.id == id) {
            let script = self.scripts.remove(at);
            return self.end_script(script, payload.output, cx);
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
            Open::Call(tool) => {
                let (mut outcome, session) = model_copy::read(&tool, payload.output, cx);
                if let Some(session) =
                    session.filter(|session| self.sessions.get(session).is_none())
                {
                    self.sessions.insert(session, id.to_string());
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
            Open::Spawn => {
                let text = markup::plain(model_copy::unwrapped(payload.output));
                if Json::new(&text).is_object() {
                    self.agents.started(
                        &id,
                        &Json::new(&text).parse::<Fields>().agent_id.text(),
                        "",
                    );
                    cx.emit(Call::new(id).status(Status::Background));
                } else {
                    cx.emit(Call::new(id).status(Status::Failed).output(text));
                }
            }
            Open::Poll(session) => self.polled(session, payload.output, cx),
        }
    }

    fn polled(&mut self, session: i64, output: Json, cx: &mut Context) {
        let Some(id) = self.sessions.get(session).filter(|id| self.ended.get(id).is_none()) else {
            return;
        };
        let report = model_copy::report(&markup::plain(model_copy::unwrapped(output)));
        let call = Call::new(id).more_output(report.text);
        cx.emit(match report.exit_code {
            Some(code) => call.exit_code(code).status(Status::Succeeded),
            None => call,
        });
    }

    /// Draws the inner calls that had no item: a plan, a patch that failed, a command that was stopped.
    fn end_script(&mut self, script: Script, output: Json, cx: &mut Context) {
        let tool = Tool::of(&Codex, "shell");
        let mut outcome = if output.exists() {
            model_copy::read(&tool, output, cx).0
        } else {
            Outcome::of(Status::Running)
        };
        let went_well = outcome.status == Some(Status::Succeeded);
        let (mut is_told, mut drew) = (went_well, script.has_items);
        for (number, inner) in script.unseen.iter().enumerate() {
            let (id, key) = (format!("{}/{number}", script.id), key(inner));
            let mut tool = Tool::of(&Codex, &inner.name);
            let call =
                tool.describe(Call::new(&id).response(&script.id), Json::new(&inner.arguments), cx);
            let call = match (tool.shape, outcome.status) {
                _ if inner.name == "write_stdin" => {
                    drew = true;
                    continue;
                }
                (Shape::Todo, _) => call.status(Status::Succeeded),
                // The script ended before the command did. Its item comes when it ends.
                (Shape::Shell, Some(Status::Succeeded))
                    if output.raw().contains("session_id")
                        || output.raw().contains("Script running") =>
                {
                    call.status(Status::Background)
                }
                // A call that was never reached.
                (Shape::Shell | Shape::Patch, Some(Status::Succeeded)) => continue,
                (_, Some(Status::Failed)) if is_told => continue,
                _ => {
                    is_told = true;
                    tool.end(call, outcome.clone())
                }
            };
            drew = true;
            cx.emit(call);
            if matches!(key, Key::Command(_)) {
                self.awaited.drain(..self.awaited.len().saturating_sub(MOST_AWAITED));
                self.awaited.push((key, id));
            }
        }
        // The script itself is the call if nothing in it accounts for what happened.
        if !drew || (!is_told && outcome.status == Some(Status::Failed)) {
            outcome.exit_code = None;
            let call =
                Call::new(&script.id).response(&script.id).name("Script").subject(script.source);
            cx.emit(tool.end(call, outcome));
        }
    }

    pub fn report_agents(&mut self, cx: &mut Context) {
        self.agents.report(false, cx);
    }

    pub fn end_turn(&mut self, cx: &mut Context) {
        for script in std::mem::take(&mut self.scripts) {
            self.end_script(script, Json::default(), cx);
        }
        self.report_agents(cx);
    }

    pub fn finish(&mut self, cx: &mut Context) {
        self.end_turn(cx);
        self.agents.report(true, cx);
    }
}
