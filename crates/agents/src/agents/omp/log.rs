//! What oh-my-pi's log has beyond pi's, whose decoder reads the rest.

use toolfold_core::{Call, Diff, Event, Status};

use crate::{
    agents::pi,
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
    },
    json::{Json, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "oh-my-pi's log",
    recognise: |record| Evidence::Certain.when(record.get("type").is("title") && record.has("pad")),
    decoder: || Box::new(OmpLog((pi::FORMAT.decoder)())),
};

/// Its own types of records, and roles of messages, with nothing to draw.
const UNDRAWN: [&str; 11] = [
    "title",
    "title_change",
    "model_usage",
    "service_tier_change",
    "reset_boundary",
    "ttsr_injection",
    "credential_pin",
    "session_init",
    "mode_change",
    "developer",
    "fileMention",
];

wire! {
    struct OmpRecord {
        title: Json<'a>,
        message: Object<OmpResult<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct OmpResult {
        tool_call_id: Json<'a>,
        tool_name: Json<'a>,
        details: Json<'a>,
    }

    /// Of a whole call, or of one of the files that it edited.
    #[serde(rename_all = "camelCase")]
    struct OmpDetails {
        per_file_results: Json<'a>,
        path: Json<'a>,
        source_path: Json<'a>,
        #[serde(rename = "move")]
        destination: Json<'a>,
        op: Json<'a>,
        is_error: Json<'a>,
        old_text: Json<'a>,
        new_text: Json<'a>,
        #[serde(rename = "async")]
        job: Json<'a>,
    }
}

struct OmpLog(Box<dyn Decoder>);

impl Decoder for OmpLog {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let OmpRecord { title, message } = cx.parse()?;
        cx.events.extend(title.string().map(|title| Event::Title(title.into())));
        let (call, details) = (Call::new(message.tool_call_id.text()), message.details);
        match &*message.tool_name.text() {
            "edit" | "apply_patch" => cx.events.extend(edited(call, details, cx)),
            "task" => cx.emit(call.name("Agent")),
            // Its end comes as prose for the model.
            "bash" if details.parse::<OmpDetails>().job.exists() => {
                cx.emit(call.status(Status::Unknown));
            }
            "ast_edit" => cx.emit(Event::Skipped),
            _ => {}
        }
        self.0.record(cx)?;
        cx.unknown.retain(|kind| !UNDRAWN.contains(&kind.as_str()));
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        self.0.marks_ends()
    }
}

/// The arguments are in a language of its own, but the result has each small file whole.
fn edited(call: Call, details: Json, cx: &Context) -> Vec<Event> {
    let files = details.parse::<OmpDetails>().per_file_results.or(details).list::<OmpDetails>();
    let (failed, done): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.is_error.is_true());
    let diffs = done.iter().filter_map(|file| change(file, cx));
    let call = diffs.fold(call.name("Edit"), |call, diff| call.target(diff.path()).diff(diff));
    // If some files fail, the call does, although the others have changed.
    let is_partial = !failed.is_empty() && !done.is_empty();
    [call.into()].into_iter().chain(is_partial.then_some(Event::Skipped)).collect()
}

fn change(file: &OmpDetails, cx: &Context) -> Option<Diff> {
    let path = file.source_path.or(file.path).string()?;
    let diff = match (cx.whole_text(file.old_text), cx.whole_text(file.new_text), &*file.op.text())
    {
        (Some(old), Some(new), _) => Diff::between(path, old, new),
        (None, Some(new), "create") => Diff::between(path, "", new).created(),
        (Some(old), None, "delete") => Diff::between(path, old, "").deleted(),
        (.., "delete") => Diff::patch(path, "").deleted(),
        _ => Diff::patch(path, ""),
    };
    let destination = if file.source_path.exists() { file.path } else { file.destination };
    Some(match destination.string() {
        Some(to) => diff.renamed(to),
        None => diff,
    })
}
