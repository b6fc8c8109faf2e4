//! How Kimi Code departs from ACP.

use toolfold_core::{Call, Status, internal::Recent};

use super::edits::{KimiChange, KimiEdits, appending};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TextUse},
        quirks::{Mending, Quirks, Traffic},
        tracked::Occasion,
    },
    decode::{markup, tool::shape::Shape},
    json::{Json, Members},
};

#[derive(Default)]
pub struct KimiQuirks {
    /// The calls of subagents, of which only the requests for approval are told.
    untold: Vec<String>,
    /// The arguments of each open call that works on a file.
    open: Recent<String>,
    edits: KimiEdits,
    directory: String,
}

impl Quirks for KimiQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => {
                self.follow_subagents(call, mending);
                mend(call);
                self.place_edit(call);
            }
            // The call that sends the list draws it, also in a replay, which has no plans.
            Traffic::Update(update) if update.session_update.is("plan") => {
                mending.instead = Some(Vec::new());
            }
            _ => {}
        }
    }
}

impl KimiQuirks {
    fn place_edit(&mut self, call: &mut CallUpdate) {
        let (sent, id) = (call.sent, call.sent.tool_call_id.raw());
        if !has_ended(call) {
            if Json::new(&call.arguments).parse::<Members>().has("path") {
                self.open.insert(id, call.arguments.to_string());
            }
            return;
        }
        let (shape, arguments) = (call.known_shape.unwrap_or_default(), self.open.remove(id));
        let result = (call.status == Some(Status::Succeeded)).then_some(sent.raw_output);
        // Here the directory is not known, but the locations give each path in full.
        let arguments = Json::new(arguments.as_deref().unwrap_or_default());
        let path = arguments.parse::<Members>().get("path").text();
        let full = sent.locations.list::<Members>().first().map(|it| it.get("path").text());
        let directory =
            full.as_deref().and_then(|full| full.strip_suffix(&*path)?.strip_suffix('/'));
        if let Some(directory) = directory {
            directory.clone_into(&mut self.directory);
        }
        if let Some(KimiChange::Placed(diff)) =
            self.edits.follow(shape, arguments, result, &self.directory)
        {
            call.diffs.push(diff);
            // Diffs count only beside details, of which it has none.
            call.details = StructuredResult::of(sent.raw_output, |_, _, _, _, _| {});
        }
    }

    fn follow_subagents(&mut self, call: &mut CallUpdate, mending: &mut Mending) {
        let id = call.sent.tool_call_id.text();
        self.untold.retain(|other| *other != id);
        if call.occasion == Occasion::Permission && call.is_first() {
            self.untold.push(id.into_owned());
            let text = markup::blocks(call.sent.content).last().map(|block| block.text.text());
            let action = text.as_deref().and_then(|it| it.strip_prefix("Requesting approval to "));
            if let Some((_verb, subject)) = action.and_then(|action| action.split_once(' ')) {
                (call.title, call.text_use) = (subject.to_owned().into(), TextUse::Note);
            }
        } else if call.known_shape == Some(Shape::Agent) && has_ended(call) {
            let ended =
                self.untold.drain(..).map(|id| Call::new(id).status(Status::Unknown).into());
            mending.added.extend(ended);
        }
    }
}

fn has_ended(call: &CallUpdate) -> bool {
    !matches!(call.status, None | Some(Status::Running))
}

fn mend(call: &mut CallUpdate) {
    let sent = call.sent;
    if call.is_first() {
        call.naming = Naming::of(sent.title);
    }
    call.has_excerpts = true;
    if has_ended(call) {
        return;
    }
    // Until a call ends, its content is its arguments, which may still be growing.
    if call.occasion != Occasion::Permission || !call.is_first() {
        call.text_use = TextUse::Note;
    }
    if call.arguments.is_empty() {
        let mut texts = markup::blocks(sent.content).into_iter().map(|block| block.text.text());
        let whole = texts.find(|text| Json::new(text).parse::<Members>().keys().count() > 0);
        call.arguments = whole.unwrap_or_default();
    }
    // The arguments hold the same diff, and also say whether a text is replaced everywhere.
    if !call.arguments.is_empty() {
        call.items.clear();
    }
    if sent.kind.is("edit")
        && let Some(edit) = appending(Json::new(&call.arguments))
    {
        (call.naming, call.arguments) = (Naming::Native("Edit".into()), edit.into());
    }
}
