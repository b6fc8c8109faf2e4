//! What can be made of an agent that is not known, from the shapes that several agents share.

use toolfold_core::{Status, internal::Recent};

use super::{
    quirks::{Extras, Habits, Naming, Quirks},
    wire::Update,
};
use crate::{
    decode::{
        context::Context,
        tool::{
            arguments::Arguments,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, Members, wire},
};

wire! {
    /// A `rawOutput`, or one of a list for a call that did several things.
    struct Report {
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
    fn habits(&self) -> Habits {
        Habits { may_hide_failures: true, streams_arguments: true, ..Habits::default() }
    }

    fn observe(&mut self, call: &Update) {
        if call.kind.is("edit") && !call.raw_input.is_empty() {
            self.edits.insert(call.tool_call_id.raw(), call.raw_input.raw().to_owned());
        }
    }

    fn extras<'a>(&self, update: &Update<'a>, _: bool) -> Extras<'a> {
        let mut extras = Extras { details: update.raw_output, ..Extras::of(update) };
        if update.raw_input.parse::<Arguments>().input.head().starts_with("*** Begin Patch") {
            extras.naming = Naming::Native("apply_patch".into());
        }
        extras
    }

    /// An old text that the model spelled out is hardly the whole file.
    fn sends_excerpts(&self, update: &Update) -> bool {
        let Some(arguments) = self.edits.get(update.tool_call_id.raw()) else { return false };
        let olds = update.content.items().into_iter().map(|item| item.parse::<Members>());
        olds.map(|item| item.get("oldText"))
            .any(|old| old.exists() && arguments.contains(old.raw()))
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        _: Shape,
        _: &str,
        _: &Context,
    ) -> bool {
        let reports: Vec<Report> = json.list();
        let has_failed = |report: &Report| report.success.raw() == "false";
        if outcome.is(Status::Succeeded) && reports.iter().any(has_failed) {
            outcome.status = Some(Status::Failed);
        }
        if json.is_array() || matches!(outcome.reply, Reply::Nothing) {
            let texts = reports.iter().filter_map(|it| it.result.string().or(it.error.string()));
            let text = texts.collect::<Vec<_>>().join("\n");
            if !text.is_empty() {
                outcome.show(Reply::Output(text.into()));
            }
        }
        false
    }
}
