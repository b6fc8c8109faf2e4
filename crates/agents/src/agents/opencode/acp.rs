//! How opencode departs from ACP.

use super::{Opencode, metadata};
use crate::{
    acp::{
        quirks::{Extras, Naming, Quirks},
        wire::Update,
    },
    agent::Agent,
    decode::{
        context::Context,
        tool::{outcome::Outcome, shape::Shape},
    },
    json::{Json, Members},
};

pub struct OpencodeQuirks;

impl Quirks for OpencodeQuirks {
    /// The first title is the tool's name, except in a replay, where it is the last title.
    fn extras<'a>(&self, update: &Update<'a>, is_first: bool) -> Extras<'a> {
        let details = update.raw_output.parse::<Members>().get("metadata");
        let mut extras = Extras { details, ..Extras::of(update) };
        let names_a_search = || {
            let tool = Opencode.find_tool(&update.title.text());
            update.kind.is("search") && tool.is_some_and(|(_, shape)| shape == Shape::Search)
        };
        if is_first && !update.name.exists() && (update.raw_input.is_empty() || names_a_search()) {
            extras.naming = Naming::of(update.title);
        }
        extras
    }

    fn sends_excerpts(&self, update: &Update) -> bool {
        update.status.is("completed")
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        shape: Shape,
        file: &str,
        cx: &Context,
    ) -> bool {
        metadata::read(outcome, json, shape, file, cx);
        false
    }
}
