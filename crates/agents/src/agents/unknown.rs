//! Any other agent that speaks ACP. Agents copy each other, so it borrows from all known ones.

use std::sync::LazyLock;

use toolfold_core::{Status, internal::Recent};

use super::{ALL, claude, codex};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TextUse},
        quirks::{Mending, Quirks, Traffic},
    },
    agent::{Agent, Profile},
    decode::{
        context::Context,
        markup,
        tool::{
            arguments::{Argument, Arguments},
            outcome::{Outcome, Reply},
            shape::{Shape, ToolTable},
        },
    },
    json::{Json, Members, wire},
};

/// Of tools that do several things in one call.
const BATCH_ARGUMENTS: [(&str, Argument); 3] =
    [("files", Argument::Paths), ("queries", Argument::Patterns), ("commands", Argument::Commands)];

static TOOLS: LazyLock<ToolTable> = LazyLock::new(|| {
    fn joined<T: Copy>(part: fn(&ToolTable) -> &'static [T]) -> Vec<T> {
        ALL.iter().flat_map(|agent| part(agent.tools())).copied().collect()
    }
    ToolTable {
        names: joined(|table| table.names).leak(),
        arguments: [&joined(|table| table.arguments)[..], &BATCH_ARGUMENTS].concat().leak(),
        placeholder_titles: joined(|table| table.placeholder_titles).leak(),
    }
});

pub struct Unknown;

impl Agent for Unknown {
    fn profile(&self) -> &'static Profile {
        &Profile { name: "", title: "", launch: &[], install: "", headless: None, export: None }
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }
}

wire! {
    /// A `rawOutput`, or one of a list for a call that did several things.
    struct RawResult {
        success: Json<'a>,
        result: Json<'a>,
        error: Json<'a>,
    }
}

#[derive(Default)]
pub struct Guesses {
    /// The arguments of the latest edits, by their ids.
    edits: Recent<String, 16>,
}

impl Quirks for Guesses {
    fn normalise(&mut self, traffic: Traffic, _: &mut Mending) {
        let Traffic::Call(call) = traffic else { return };
        let sent = call.sent;
        if sent.kind.is("edit") && !sent.raw_input.is_empty() {
            self.edits.insert(sent.tool_call_id.raw(), sent.raw_input.raw().to_owned());
        }
        // An old text that the model spelled out is hardly the whole file.
        if let Some(arguments) = self.edits.get(sent.tool_call_id.raw()) {
            let mut olds = call.items.iter().map(|item| item.old_text);
            call.has_excerpts = olds.any(|old| old.exists() && arguments.contains(old.raw()));
        }
        let patch = Arguments::of(&Unknown, sent.raw_input).get(Argument::Patch);
        if patch.head().starts_with("*** Begin Patch") {
            call.naming = Naming::Native("apply_patch".into());
        }
        call.may_hide_failure = true;
        call.details = StructuredResult::of(sent.raw_output, read_raw_results);
        take_arguments_from_content(call);
        claude::acp::mark_compaction(call);
        codex::acp::read_listing_and_output(&Unknown, call);
    }
}

/// Until a call ends, a JSON object in its content is its arguments.
fn take_arguments_from_content(call: &mut CallUpdate) {
    let sent = call.sent;
    let has_begun = sent.status.is("in_progress") && sent.raw_input.exists();
    if !has_begun && !sent.status.is("pending") {
        return;
    }
    let mut texts = markup::blocks(sent.content).into_iter().map(|block| block.text.text());
    if let Some(text) = texts.find(|text| Json::new(text).parse::<Members>().keys().count() > 0) {
        call.text_use = TextUse::Note;
        if call.arguments.is_empty() {
            call.arguments = text;
        }
    }
}

fn read_raw_results(outcome: &mut Outcome, json: Json, _: Shape, _: &str, _: &Context) {
    let results: Vec<RawResult> = json.list();
    if outcome.is(Status::Succeeded) && results.iter().any(|it| it.success.raw() == "false") {
        outcome.status = Some(Status::Failed);
    }
    if json.is_array() || matches!(outcome.reply, Reply::Nothing) {
        let texts = results.iter().filter_map(|it| it.result.string().or(it.error.string()));
        let text = texts.collect::<Vec<_>>().join("\n");
        if !text.is_empty() {
            outcome.show(Reply::Output(text.into()));
        }
    }
}
