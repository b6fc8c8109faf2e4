//! How Copilot CLI departs from ACP.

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

impl ClientNotes for Notes {}

#[derive(Default)]
pub struct CopilotQuirks {
    total: RunningTotal,
    has_replayed: bool,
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

    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        self.has_replayed |= update.session_update.is("user_message_chunk");
        let is_prose = update.session_update.is("agent_message_chunk");
        let is_receipt = || markup::plain(update.content) == "Info: Operation cancelled by user";
        (is_prose && is_receipt()).then(Vec::new)
    }

    /// A running total, which in a resumed conversation begins with earlier turns.
    fn turn_usage(&mut self, usage: Json, _: &Members) -> Usage {
        let total = usage.parse::<Tokens>().with_reasoning();
        self.total.step(total).unwrap_or(if self.has_replayed { Usage::default() } else { total })
    }
}
