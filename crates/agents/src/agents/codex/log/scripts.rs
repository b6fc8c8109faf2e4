//! Calls of `exec`, whose input is JavaScript. Its inner calls' items have ids of their own, and
//! some inner calls get no item at all.

use std::collections::{HashMap, VecDeque};

use toolfold_core::{Call, Status};

use crate::{
    agents::codex::{
        Codex,
        item::{self, Key},
        model_copy,
        script::{self, ScriptCall},
    },
    decode::{
        context::Context,
        markup,
        tool::{Tool, outcome::Outcome, shape::Shape},
    },
    json::{Json, Members},
};

/// How many scripts without a result, and commands without an item, are remembered.
const MOST_AWAITED: usize = 64;

struct RunningScript {
    id: String,
    source: String,
    /// The inner calls for which no item has come.
    unseen: Vec<Option<ScriptCall>>,
    /// Where in `unseen` the calls with each key are.
    places: HashMap<Key, VecDeque<usize>>,
    has_items: bool,
}

/// Where an item belongs.
pub(super) enum Owner {
    /// To a script that is running, with this id.
    Script(String),
    /// To a command that was drawn under this id when its script ended.
    Drawn(String),
    None,
}

#[derive(Default)]
pub(super) struct Scripts {
    running: Vec<RunningScript>,
    awaited: Vec<(Key, String)>,
}

/// A command that the script computes is not known, and so has the empty one as its key.
fn key(inner: &ScriptCall) -> Key {
    match inner.name.as_str() {
        "exec_command" => Key::Command(
            item::script(Json::new(&inner.arguments).parse::<Members>().get("cmd")).text,
        ),
        "apply_patch" => Key::Patch,
        "view_image" => Key::Image,
        name => Key::Tool(name.to_owned()),
    }
}

impl RunningScript {
    fn expects(&self, key: &Key) -> bool {
        self.places.get(key).is_some_and(|places| !places.is_empty())
    }

    fn take(&mut self, key: &Key) {
        let computed = Key::Command(String::new());
        let key =
            if matches!(key, Key::Command(_)) && !self.expects(key) { &computed } else { key };
        if let Some(at) = self.places.get_mut(key).and_then(VecDeque::pop_front) {
            self.unseen[at] = None;
        }
        self.has_items = true;
    }
}

impl Scripts {
    pub fn start(&mut self, id: String, source: String) {
        let (calls, mut places) = (script::calls(&source), HashMap::<_, VecDeque<_>>::new());
        for (at, inner) in calls.iter().enumerate() {
            places.entry(key(inner)).or_default().push_back(at);
        }
        self.running.drain(..self.running.len().saturating_sub(MOST_AWAITED));
        let unseen = calls.into_iter().map(Some).collect();
        self.running.push(RunningScript { id, source, unseen, places, has_items: false });
    }

    pub fn claim(&mut self, key: &Key) -> Owner {
        let late = self.awaited.iter().position(|late| late.0 == *key);
        match (self.running.last_mut(), late) {
            (Some(script), _) if late.is_none() || script.expects(key) => {
                script.take(key);
                Owner::Script(script.id.clone())
            }
            (_, Some(at)) => Owner::Drawn(self.awaited.remove(at).1),
            _ => Owner::None,
        }
    }

    /// Returns whether the output is that of a script.
    pub fn output(&mut self, id: &str, output: Json, cx: &mut Context) -> bool {
        let at = self.running.iter().position(|script| script.id == id);
        if let Some(script) = at.map(|at| self.running.remove(at)) {
            self.end(script, output, cx);
        }
        at.is_some()
    }

    pub fn end_turn(&mut self, cx: &mut Context) {
        for script in std::mem::take(&mut self.running) {
            self.end(script, Json::default(), cx);
        }
    }

    /// Draws the inner calls that had no item: a plan, a patch that failed, a command that was stopped.
    fn end(&mut self, script: RunningScript, output: Json, cx: &mut Context) {
        let shell = Tool::of(&Codex, "shell");
        let mut outcome = if output.exists() {
            model_copy::read(&shell, output, cx).0
        } else {
            Outcome::of(Status::Running)
        };
        let unseen: Vec<ScriptCall> = script.unseen.into_iter().flatten().collect();
        let mut results = if script.has_items { None } else { command_results(&unseen, output) }
            .unwrap_or_default()
            .into_iter();
        let is_still_running =
            output.raw().contains("session_id") || output.raw().contains("Script running");
        let went_well = outcome.is(Status::Succeeded);
        let (mut is_told, mut drew) = (went_well, script.has_items);
        // Without any item or result, only the script itself can show what its commands printed.
        let mut hides_command = false;
        for (number, inner) in unseen.iter().enumerate() {
            let id = format!("{}/{number}", script.id);
            let mut tool = Tool::of(&Codex, &inner.name);
            let call =
                tool.describe(Call::new(&id).response(&script.id), Json::new(&inner.arguments), cx);
            let own_result = if inner.name == "exec_command" { results.next() } else { None };
            let call = match (tool.shape, own_result) {
                _ if inner.name == "write_stdin" => {
                    drew |= script.has_items || !self.awaited.is_empty();
                    continue;
                }
                (_, Some(result)) => tool.end(call, model_copy::read(&tool, result, cx).0),
                (Shape::Todo, _) => call.status(Status::Succeeded),
                // The script ended before the command did. Its item comes when it ends.
                (Shape::Shell, _) if went_well && is_still_running => {
                    call.status(Status::Background)
                }
                // Where calls have items, one without was never reached.
                (Shape::Shell | Shape::Patch, _) if went_well => {
                    hides_command |= !script.has_items;
                    continue;
                }
                _ if is_told && outcome.is(Status::Failed) => continue,
                _ => {
                    is_told = true;
                    tool.end(call, outcome.clone())
                }
            };
            drew = true;
            cx.emit(call);
            if let key @ Key::Command(_) = key(inner) {
                self.awaited.drain(..self.awaited.len().saturating_sub(MOST_AWAITED));
                self.awaited.push((key, id));
            }
        }
        // The script itself is the call if nothing in it accounts for what happened.
        if !drew || hides_command || (!is_told && outcome.is(Status::Failed)) {
            outcome.exit_code = None;
            let call =
                Call::new(&script.id).response(&script.id).name("Script").subject(script.source);
            cx.emit(shell.end(call, outcome));
        }
    }
}

/// The result of each command, if the script has printed exactly these.
fn command_results<'a>(calls: &[ScriptCall], output: Json<'a>) -> Option<Vec<Json<'a>>> {
    let printed = markup::blocks(output).into_iter().skip(1).map(|block| block.text);
    let results: Vec<Json> =
        printed.filter(|text| model_copy::is_command_result(&text.text())).collect();
    let commands = calls.iter().filter(|inner| inner.name == "exec_command");
    commands.clone().all(|inner| !inner.arguments.is_empty()).then_some(())?;
    (commands.count() == results.len()).then_some(results)
}
