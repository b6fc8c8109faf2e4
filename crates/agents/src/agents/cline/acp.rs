//! How Cline departs from ACP. A batch is approved as a whole, so here it stays one call.

use toolfold_core::{Status, internal::Recent};

use super::{calls, edits::ClineEdits, results};
use crate::{
    acp::{
        call_update::{Naming, StructuredResult},
        quirks::{Mending, Quirks, Traffic},
        tracked::{CallRole, Occasion},
    },
    decode::{
        context::Context,
        tool::{outcome::Outcome, shape::Shape},
    },
    json::Json,
};

#[derive(Default)]
pub struct ClineQuirks {
    /// The name and the arguments of each open call.
    open: Recent<(String, String)>,
    /// The calls that it has ended without a result, and is yet to announce.
    refused: Recent<(), 64>,
    edits: ClineEdits,
}

impl Quirks for ClineQuirks {
    fn normalise(&mut self, traffic: Traffic, _: &mut Mending) {
        let Traffic::Call(call) = traffic else { return };
        let (sent, id) = (call.sent, call.sent.tool_call_id.raw());
        if call.status == Some(Status::Failed) && !sent.raw_output.exists() {
            self.refused.insert(id, ());
        } else if self.refused.remove(id).is_some() && call.occasion == Occasion::Announcement {
            call.role = CallRole::Hidden;
        }
        // A title is the tool's name, and then its arguments.
        if let Some(title) = sent.title.string() {
            let name = title.split_once(": ").map_or(&*title, |(name, _)| name);
            match <[_; 1]>::try_from(calls::split(name, sent.raw_input)) {
                Ok([(tool, arguments)]) if sent.raw_input.exists() => {
                    (call.naming, call.arguments) = (Naming::Tool(tool.into()), arguments.into());
                }
                _ => call.naming = Naming::Native(name.to_owned().into()),
            }
            self.open.insert(id, (name.to_owned(), sent.raw_input.raw().to_owned()));
        }
        call.raw_output = Json::default();
        call.details = StructuredResult::of(sent.raw_output, read_output);
        if call.status == Some(Status::Succeeded)
            && let Some((name, arguments)) = self.open.remove(id)
        {
            let result = results::decoded(sent.raw_output);
            let entries = results::entries(Json::new(&result));
            call.diffs = self.edits.follow(&name, Json::new(&arguments), &entries);
        }
    }
}

fn read_output(outcome: &mut Outcome, json: Json, shape: Shape, _: &str, cx: &Context) {
    let result = results::decoded(json);
    results::read(outcome, &results::entries(Json::new(&result)), shape, cx);
}
