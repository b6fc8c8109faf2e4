//! How Copilot CLI departs from ACP.

use std::borrow::Cow;

use toolfold_core::{Event, Usage};

use super::{diff, result, wire::Reply};
use crate::{
    acp::{
        client::ClientNotes,
        quirks::{Extras, Naming, Quirks},
        usage::Tokens,
        wire::Update,
    },
    decode::{
        context::Context,
        format::Evidence,
        markup,
        tool::{outcome::Outcome, shape::Shape},
        usage::RunningTotal,
    },
    json::{Json, Members},
};

pub fn recognise(call: &Update) -> Evidence {
    let arguments: Members = call.raw_input.parse();
    let views = call.title.text().starts_with("Viewing ") && arguments.has("path");
    let is_detailed = call.raw_output.parse::<Reply>().detailed_content.exists();
    let has_own_names = arguments.has("file_text") || arguments.has("old_str");
    Evidence::Likely.when(views || is_detailed).max(Evidence::Possible.when(has_own_names))
}

pub struct Notes;

impl ClientNotes for Notes {
    /// The link reaches the model as text.
    fn misreads_links(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct CopilotQuirks {
    total: RunningTotal,
    has_replayed: bool,
    /// The subagents that it waits for.
    tasks: Vec<Task>,
    /// The file that it last set out to create.
    new_file: String,
    prose: Prose,
}

struct Task {
    call: String,
    /// What its own calls are marked with, once one has come.
    agent: Option<String>,
}

/// The prose since the last call or prompt.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Prose {
    #[default]
    None,
    /// One chunk, in the way that it reports a failed request.
    Error,
    Other,
}

impl CopilotQuirks {
    /// Nothing ties a subagent to its call, so this tells only where there is no doubt.
    fn task_of(&mut self, update: &Update) -> Option<&Task> {
        let own: Members = update.meta.get("github.com/copilot").parse();
        let Some(agent) = own.get("agentId").string() else {
            let is_said = update.session_update.text().starts_with("agent_");
            return self.tasks.first().filter(|_| is_said && self.tasks.len() == 1);
        };
        let is_its = |task: &Task| task.agent.as_deref() == Some(&agent);
        if !self.tasks.iter().any(is_its) {
            let mut unmarked = self.tasks.iter_mut().filter(|task| task.agent.is_none());
            let sole = unmarked.next().filter(|_| unmarked.next().is_none())?;
            sole.agent = Some(agent.to_string());
        }
        self.tasks.iter().find(|task| is_its(task))
    }
}

/// It never names the tool, and its kinds mislead: a search and a poll of a command are `read`.
fn naming<'a>(update: &Update<'a>) -> Naming<'a> {
    let (arguments, title) = (update.raw_input.parse::<Members>(), update.title.text());
    let name = match &*update.kind.text() {
        "execute" if arguments.has("command") => "bash",
        _ if arguments.has("shellId") && arguments.has("input") => "write_bash",
        _ if arguments.has("shellId") && arguments.has("delay") => "read_bash",
        _ if arguments.has("shellId") => "stop_bash",
        _ if arguments.has("agent_type") => "task",
        _ if update.raw_input.head().starts_with("*** Begin Patch") => "apply_patch",
        "edit" if arguments.has("file_text") => "create",
        "read" | "search" if arguments.has("pattern") && title.starts_with("Finding ") => "glob",
        "read" | "search" if arguments.has("pattern") && title.starts_with("Searching ") => "grep",
        "read" if arguments.has("path") && title.starts_with("Viewing ") => "view",
        "read" | "search" => return Naming::of(update.title),
        _ => return Naming::ByKind,
    };
    Naming::Native(name.into())
}

impl Quirks for CopilotQuirks {
    fn extras<'a>(&self, update: &Update<'a>, is_first: bool) -> Extras<'a> {
        let naming = if is_first { naming(update) } else { Naming::Unsaid };
        // A request to change a file has the whole diff in place of the arguments.
        match update.raw_input.parse::<Members>() {
            asked if asked.has("fileName") && asked.has("diff") => {
                Extras { naming, details: asked.get("diff"), ..Extras::default() }
            }
            _ => Extras { naming, details: update.raw_output, ..Extras::of(update) },
        }
    }

    fn parent<'a>(&mut self, update: &Update<'a>) -> Option<Cow<'a, str>> {
        self.task_of(update).map(|task| task.call.clone().into())
    }

    fn observe(&mut self, call: &Update) {
        let (id, arguments) = (call.tool_call_id.text(), call.raw_input.parse::<Members>());
        self.prose = Prose::None;
        if call.status.is("completed") || call.status.is("failed") {
            self.tasks.retain(|task| task.call != id);
        } else if arguments.has("file_text") {
            self.new_file = arguments.get("path").text().into_owned();
        } else if arguments.has("agent_type") && !arguments.get("mode").is("background") {
            self.tasks.push(Task { call: id.into_owned(), agent: None });
        }
    }

    fn sends_excerpts(&self, _: &Update) -> bool {
        true
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        shape: Shape,
        file: &str,
        cx: &Context,
    ) -> bool {
        if json.is_string() {
            outcome.diffs = diff::all(json, file, cx);
        } else {
            result::read(outcome, &json.parse(), shape, file, cx);
        }
        false
    }

    /// Its own remarks come as prose, each in one chunk.
    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        self.has_replayed |= update.session_update.is("user_message_chunk");
        if !update.session_update.is("agent_message_chunk") {
            return None;
        }
        let text = markup::plain(update.content);
        // The call's row says as much.
        let is_receipt = text.strip_prefix("Info: ").is_some_and(|words| {
            words == "Operation cancelled by user" || (!words.is_empty() && words == self.new_file)
        });
        let is_error = self.prose == Prose::None && text.starts_with("Error: ");
        self.prose = if is_error { Prose::Error } else { Prose::Other };
        is_receipt.then(Vec::new)
    }

    fn begin_turn(&mut self) {
        self.prose = Prose::None;
        self.tasks.clear();
    }

    /// A turn whose request to the model failed still ends as `end_turn`.
    fn end_turn(&mut self) -> Option<Event> {
        let has_failed = std::mem::take(&mut self.prose) == Prose::Error;
        has_failed.then(|| Event::Error("The turn failed".to_owned()))
    }

    /// A running total, which in a resumed conversation begins with earlier turns.
    fn turn_usage(&mut self, usage: Json, _: &Members) -> Usage {
        let total = usage.parse::<Tokens>().with_reasoning();
        self.total.step(total).unwrap_or(if self.has_replayed { Usage::default() } else { total })
    }
}
