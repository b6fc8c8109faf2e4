//! How pi's ACP adapter departs from the protocol.

use toolfold_core::{Diff, Event, Status};

use super::{TOOLS, diff, wording};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TerminalText},
        quirks::{Mending, Quirks, Traffic},
        wire::{Terminal, Update},
    },
    decode::{
        context::Context,
        format::Evidence,
        markup,
        tool::{outcome::Outcome, shape::Shape},
    },
    json::{Json, Members},
};

/// pi keeps this much of a command's output. From then on, the adapter sends all of it each time.
const KEPT_LINES: usize = 2000;
const KEPT_BYTES: usize = 50_000;

/// How the adapter's own remarks begin and end. Each is one whole chunk of the agent's prose.
const REMARKS: [(&str, &str); 6] = [
    ("Retrying (attempt ", "s)..."),
    ("Retry finished, ", "resuming."),
    ("Context nearing limit, ", "running automatic compaction..."),
    ("Automatic compaction finished; ", "to continue the session."),
    ("Queued message (position ", ")."),
    ("Starting queued message. (", " remaining)"),
];

const NO_ANSWER: &str = "The turn ended without an answer. \
    If a request to the model failed, only pi's saved log says so: see `toolfold summary`.";

pub fn recognise(call: &Update) -> Evidence {
    let is_replayed = call.raw_output.parse::<Members>().get("role").is("toolResult");
    Evidence::Certain.when(is_replayed)
}

#[derive(Default)]
pub struct PiQuirks {
    /// Its version and its extensions, which it sends as if the model had said them.
    banner: Option<String>,
    /// Whether the model has said nothing since the prompt or its last call.
    owes_answer: bool,
}

impl Quirks for PiQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => {
                self.owes_answer = true;
                name(call);
                read_terminal(call);
            }
            Traffic::Update(update) if update.session_update.is("agent_message_chunk") => {
                mending.instead = self.remark(markup::plain(update.content))
            }
            Traffic::Answer { meta, .. } if meta.has("piAcp") => {
                let banner = meta.get("piAcp").parse::<Members>().get("startupInfo");
                self.banner = banner.string().map(Into::into);
            }
            Traffic::TurnBegins => self.owes_answer = true,
            Traffic::TurnEnds if std::mem::take(&mut self.owes_answer) => {
                mending.added.push(Event::Notice(NO_ANSWER.to_owned()))
            }
            _ => {}
        }
    }
}

impl PiQuirks {
    fn remark(&mut self, text: String) -> Option<Vec<Event>> {
        if self.banner.take_if(|banner| *banner == text).is_some() {
            return Some(Vec::new());
        }
        let is_remark =
            REMARKS.iter().any(|(start, end)| text.starts_with(start) && text.ends_with(end));
        self.owes_answer &= is_remark;
        is_remark.then(|| vec![Event::Notice(text)])
    }
}

/// A command's title is the whole of its text. Every other title is the tool's name.
fn name(call: &mut CallUpdate) {
    let sent = call.sent;
    let is_command = call.known_shape.map_or(sent.kind.is("execute"), |it| it == Shape::Shell);
    call.naming = match call.is_first() {
        true if is_command => Naming::Native("bash".into()),
        true => Naming::of(sent.title),
        false => Naming::Unsaid,
    };
    let has_text = !call.title.is_empty() && TOOLS.find(&call.title).is_none();
    if is_command && has_text && !sent.raw_input.parse::<Members>().has("command") {
        call.arguments = format!(r#"{{"command":{}}}"#, sent.title.raw()).into();
    }
}

/// The exit code is made up. The true one stands at the end of the output.
fn read_terminal(call: &mut CallUpdate) {
    call.exit = Terminal::default();
    let data = call.sent.meta.get("terminal_output").parse::<Terminal>().data;
    call.details = StructuredResult::of(data.or(call.sent.raw_output), read_details);
    let Some(TerminalText::More(piece)) = call.terminal.take() else { return };
    let text = match call.status {
        Some(Status::Failed) => wording::output(&piece).to_owned().into(),
        Some(Status::Succeeded) if piece == wording::NO_OUTPUT => return,
        _ => piece,
    };
    let is_whole = text.len() >= KEPT_BYTES || text.lines().nth(KEPT_LINES - 1).is_some();
    call.terminal =
        Some(if is_whole { TerminalText::Whole(text) } else { TerminalText::More(text) });
}

fn read_details(outcome: &mut Outcome, json: Json, shape: Shape, file: &str, cx: &Context) {
    match shape {
        Shape::Shell => wording::read_ending(outcome, &json.tail()),
        Shape::Edit if outcome.is(Status::Succeeded) => {
            outcome.diffs.extend(diff::of_edit(json.parse::<Members>().get("details"), file, cx))
        }
        // A replay names the file only in the result.
        Shape::Write if file.is_empty() && outcome.is(Status::Succeeded) => {
            let receipt = markup::plain(json.parse::<Members>().get("content"));
            outcome.diffs.extend(wording::written(&receipt).map(|path| Diff::patch(path, "")));
        }
        _ => {}
    }
}
