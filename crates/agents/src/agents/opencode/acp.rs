//! How opencode departs from ACP.

use super::{TOOLS, metadata};
use crate::{
    acp::{
        call_update::{Naming, StructuredResult},
        quirks::{Mending, Quirks, Traffic},
    },
    decode::tool::shape::Shape,
    json::Members,
};

pub struct OpencodeQuirks;

impl Quirks for OpencodeQuirks {
    fn normalise(&mut self, traffic: Traffic, _: &mut Mending) {
        let Traffic::Call(call) = traffic else { return };
        let sent = call.sent;
        // The first title is the tool's name, except in a replay, where it is the last title.
        let names_a_search =
            sent.kind.is("search") && matches!(TOOLS.find(&call.title), Some((_, Shape::Search)));
        if call.is_first() && !sent.name.exists() && (sent.raw_input.is_empty() || names_a_search) {
            call.naming = Naming::of(sent.title);
        }
        call.has_excerpts = sent.status.is("completed");
        let details = sent.raw_output.parse::<Members>().get("metadata");
        call.details = StructuredResult::of(details, metadata::read);
    }
}
