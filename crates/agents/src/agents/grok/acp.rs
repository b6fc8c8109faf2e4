//! How Grok Build departs from ACP, in all its forms.

use toolfold_core::{Event, Status};

use super::{edits::GrokEdits, spawns::Spawns};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TextUse},
        quirks::{Mending, Quirks, Traffic},
        tracked::CallRole,
        usage::AcpTokens,
    },
    decode::{
        context::Context,
        tool::{
            arguments,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
        usage,
    },
    json::{Json, Members, Object, wire},
};

pub const TOOL_META: &str = "x.ai/tool";

wire! {
    struct GrokOutput {
        #[serde(rename = "type")]
        kind: Json<'a>,
        exit_code: Json<'a>,
        timed_out: Json<'a>,
        output: Json<'a>,
        file_matches: Json<'a>,
        #[serde(rename = "Content")]
        listing: Object<Finding<'a>>,
    }

    /// A listing, a file with matches, or one match.
    struct Finding {
        path: Json<'a>,
        matches: Json<'a>,
        line_number: Json<'a>,
        content: Json<'a>,
    }
}

#[derive(Default)]
pub struct GrokQuirks {
    edits: GrokEdits,
    spawns: Spawns,
}

impl Quirks for GrokQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => self.call(call),
            Traffic::Update(update) => {
                if let Some(index) = update.meta.get("promptIndex").int() {
                    self.edits.begin_prompt(index);
                }
            }
            Traffic::Answer { meta, .. } => mending.added.extend(tokens(meta.get("usage"))),
            Traffic::Extension { params, .. } => {
                mending.parent = self.spawns.started_by(&params.update).map(|spawn| spawn.call);
            }
            Traffic::TurnBegins | Traffic::TurnEnds => {}
        }
    }
}

/// A turn's, with those of its subagents.
pub fn tokens(counts: Json) -> Option<Event> {
    usage::event(counts.parse::<AcpTokens>().with_reasoning())
}

impl GrokQuirks {
    pub fn with(edits: GrokEdits) -> Self {
        Self { edits, ..Self::default() }
    }

    fn call(&mut self, call: &mut CallUpdate) {
        let sent = call.sent;
        self.spawns.follow(sent);
        if call.is_first() {
            let name = sent.meta.get(TOOL_META).parse::<Members>().get("name").or(sent.title);
            call.naming = Naming::of(name);
            // It may hold only what has changed, and the whole list follows as a plan.
            if name.is("todo_write") {
                call.role = CallRole::Hidden;
            }
        }
        // Until a command runs, its content is its description.
        if call.status.is_none() {
            call.text_use = TextUse::Note;
        }
        // Its second mention of the arguments adds the name of their type.
        if let Some(meant) = arguments::without(sent.raw_input, "variant") {
            call.arguments = meant.into();
        }
        // These say no more than the arguments, and not that a text is replaced everywhere.
        call.items.clear();
        call.raw_output = Json::default();
        if call.status == Some(Status::Succeeded) {
            call.may_hide_failure = true;
            call.details = StructuredResult::of(sent.raw_output, read_output);
            let shape = call.known_shape.unwrap_or_default();
            call.diffs.extend(self.edits.follow(shape, sent.raw_output));
        }
    }
}

fn read_output(outcome: &mut Outcome, json: Json, shape: Shape, _: &str, cx: &Context) {
    let output: GrokOutput = json.parse();
    match shape {
        Shape::Shell if output.timed_out.is_true() => outcome.fail("timed out"),
        Shape::Shell if output.kind.text().starts_with("Background") => {
            outcome.status = Some(Status::Background);
        }
        // It has found nothing.
        Shape::Search if output.exit_code.int() == Some(1) => outcome.exit_code = Some(0),
        Shape::Search if !output.file_matches.is_empty() => {
            outcome.show(Reply::Output(cx.body(output.file_matches, matching_lines)));
        }
        Shape::List if output.listing.content.is_string() => {
            outcome.show(Reply::Output(cx.text_body(output.listing.content)));
        }
        Shape::Agent if output.kind.is("SubagentCompleted") => {
            outcome.show(Reply::Answer(cx.text_body(output.output)));
        }
        Shape::Agent => {
            (outcome.status, outcome.reply) = (Some(Status::Background), Reply::Nothing)
        }
        _ => {}
    }
}

fn matching_lines(files: Json) -> String {
    let mut lines = String::new();
    for file in files.list::<Finding>() {
        for found in file.matches.list::<Finding>() {
            let (path, number) = (file.path.text(), found.line_number.raw());
            lines += &format!("{path}:{number}:{}\n", found.content.text());
        }
    }
    lines
}
