//! How Copilot CLI departs from ACP.

use toolfold_core::{Event, Usage};

use super::{Copilot, diff, result, wire::CopilotResult};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult},
        naming::by_kind,
        quirks::{Mending, Quirks, Traffic},
        usage::AcpTokens,
        wire::Update,
    },
    decode::{
        context::Context,
        errors,
        format::Evidence,
        markup,
        tool::{outcome::Outcome, shape::Shape},
        usage::{self, RunningTotal},
    },
    json::{Json, Members},
};

pub fn recognise(call: &Update) -> Evidence {
    let arguments: Members = call.raw_input.parse();
    let views = call.title.text().starts_with("Viewing ") && arguments.has("path");
    let is_detailed = call.raw_output.parse::<CopilotResult>().detailed_content.exists();
    let has_own_names = arguments.has("file_text") || arguments.has("old_str");
    Evidence::Likely.when(views || is_detailed).max(Evidence::Possible.when(has_own_names))
}

#[derive(Default)]
pub struct CopilotQuirks {
    total: RunningTotal,
    has_replayed: bool,
    /// The subagents that it waits for.
    tasks: Vec<AwaitedCall>,
    /// The file that it last set out to create.
    new_file: String,
    prose: Prose,
}

struct AwaitedCall {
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

impl Quirks for CopilotQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => {
                mending.parent = self.task_of(call.sent).map(|task| task.call.clone());
                self.call(call);
            }
            Traffic::Update(update) => {
                mending.parent = self.task_of(update).map(|task| task.call.clone());
                mending.instead = self.remark(update);
            }
            // A running total, which in a resumed conversation begins with earlier turns.
            Traffic::Answer { usage, .. } => {
                let total = usage.parse::<AcpTokens>().with_reasoning();
                let first = if self.has_replayed { Usage::default() } else { total };
                mending.added.extend(usage::event(self.total.step(total).unwrap_or(first)));
            }
            Traffic::TurnBegins => {
                self.prose = Prose::None;
                self.tasks.clear();
            }
            // A turn whose request to the model failed still ends as `end_turn`.
            Traffic::TurnEnds => {
                let has_failed = std::mem::take(&mut self.prose) == Prose::Error;
                mending.added.extend(has_failed.then(errors::turn_failed));
            }
            Traffic::Extension { .. } => {}
        }
    }
}

impl CopilotQuirks {
    /// Nothing ties a subagent to its call, so this tells only where there is no doubt.
    fn task_of(&mut self, update: &Update) -> Option<&AwaitedCall> {
        let own: Members = update.meta.get("github.com/copilot").parse();
        let Some(agent) = own.get("agentId").string() else {
            let [sole] = &self.tasks[..] else { return None };
            return update.session_update.text().starts_with("agent_").then_some(sole);
        };
        let is_its = |task: &AwaitedCall| task.agent.as_deref() == Some(&agent);
        if !self.tasks.iter().any(is_its) {
            let mut unmarked = self.tasks.iter_mut().filter(|task| task.agent.is_none());
            let (Some(sole), None) = (unmarked.next(), unmarked.next()) else { return None };
            sole.agent = Some(agent.to_string());
        }
        self.tasks.iter().find(|task| is_its(task))
    }

    fn call(&mut self, call: &mut CallUpdate) {
        let sent = call.sent;
        let (id, arguments) = (sent.tool_call_id.text(), sent.raw_input.parse::<Members>());
        self.prose = Prose::None;
        if sent.status.is("completed") || sent.status.is("failed") {
            self.tasks.retain(|task| task.call != id);
        } else if arguments.has("file_text") {
            self.new_file = arguments.get("path").text().into_owned();
        } else if arguments.has("agent_type") && !arguments.get("mode").is("background") {
            self.tasks.push(AwaitedCall { call: id.into_owned(), agent: None });
        }
        call.naming = if call.is_first() { naming(call, &arguments) } else { Naming::Unsaid };
        call.has_excerpts = true;
        call.details = StructuredResult::of(sent.raw_output, read_details);
        // A request to change a file has the whole diff in place of the arguments.
        if arguments.has("fileName") && arguments.has("diff") {
            call.arguments = "".into();
            call.details = StructuredResult::of(arguments.get("diff"), read_details);
        }
    }

    /// Its own remarks come as prose, each in one chunk.
    fn remark(&mut self, update: &Update) -> Option<Vec<Event>> {
        self.has_replayed |= update.session_update.is("user_message_chunk");
        if !update.session_update.is("agent_message_chunk") {
            return None;
        }
        let text = markup::plain(update.content);
        if let Some(retry) = text.strip_prefix("Info: ").filter(|it| it.ends_with(" Retrying...")) {
            return Some(vec![Event::Notice(retry.to_owned())]);
        }
        // The call's row says as much.
        let is_receipt = text.strip_prefix("Info: ").is_some_and(|words| {
            words == "Operation cancelled by user" || (!words.is_empty() && words == self.new_file)
        });
        let is_error = self.prose == Prose::None && text.starts_with("Error: ");
        self.prose = if is_error { Prose::Error } else { Prose::Other };
        is_receipt.then(Vec::new)
    }
}

/// It never names the tool, and its kinds mislead: a search and a poll of a command are `read`.
fn naming<'a>(call: &CallUpdate<'a>, arguments: &Members) -> Naming<'a> {
    let title = &call.title;
    let name = match &*call.sent.kind.text() {
        "execute" if arguments.has("command") => "bash",
        _ if arguments.has("shellId") && arguments.has("input") => "write_bash",
        _ if arguments.has("shellId") && arguments.has("delay") => "read_bash",
        _ if arguments.has("shellId") => "stop_bash",
        _ if arguments.has("agent_type") => "task",
        _ if call.sent.raw_input.head().starts_with("*** Begin Patch") => "apply_patch",
        "edit" if arguments.has("file_text") => "create",
        "read" | "search" if arguments.has("pattern") && title.starts_with("Finding ") => "glob",
        "read" | "search" if arguments.has("pattern") && title.starts_with("Searching ") => "grep",
        "read" if arguments.has("path") && title.starts_with("Viewing ") => "view",
        "read" | "search" => return Naming::of(call.sent.title),
        _ => return Naming::Tool(by_kind(&Copilot, call).into()),
    };
    Naming::Native(name.into())
}

fn read_details(outcome: &mut Outcome, json: Json, shape: Shape, file: &str, cx: &Context) {
    if json.is_string() {
        outcome.diffs = diff::all(json, file, cx);
    } else {
        result::read(outcome, &json.parse(), shape, file, cx);
    }
}
