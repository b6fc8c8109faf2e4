//! How pi's ACP adapter departs from the protocol.

use toolfold_core::{Diff, Event, Status};

use super::{diff, wording};
use crate::{
    acp::{
        client::ClientNotes,
        quirks::{Extras, Habits, Naming, Piece, Quirks},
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

pub struct Notes;

impl ClientNotes for Notes {
    /// The link reaches the model as text.
    fn misreads_links(&self) -> bool {
        true
    }
}

#[derive(Default)]
pub struct PiQuirks {
    /// Its version and its extensions, which it sends as if the model had said them.
    banner: Option<String>,
    /// Whether the model has said nothing since the prompt or its last call.
    owes_answer: bool,
}

impl Quirks for PiQuirks {
    fn habits(&self) -> Habits {
        Habits { titles_are_commands: true, guesses_exit_codes: true, ..Habits::default() }
    }

    /// Every title but a command's is the tool's name.
    fn extras<'a>(&self, update: &Update<'a>, is_first: bool) -> Extras<'a> {
        let terminal: Terminal = update.meta.get("terminal_output").parse();
        let details = terminal.data.or(update.raw_output);
        let naming = if !is_first {
            Naming::Unsaid
        } else if update.kind.is("execute") {
            Naming::Native("bash".into())
        } else {
            Naming::of(update.title)
        };
        Extras { naming, details, ..Extras::of(update) }
    }

    fn terminal_piece<'a>(&self, update: &Update, piece: &'a str) -> Piece<'a> {
        let text = match &*update.status.text() {
            "failed" => wording::output(piece),
            "completed" if piece == wording::NO_OUTPUT => "",
            _ => piece,
        };
        if text.len() >= KEPT_BYTES || text.lines().nth(KEPT_LINES - 1).is_some() {
            Piece::Whole(text)
        } else {
            Piece::More(text)
        }
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        shape: Shape,
        file: &str,
        cx: &Context,
    ) -> bool {
        match shape {
            Shape::Shell => wording::read_ending(outcome, &json.tail()),
            Shape::Edit if outcome.is(Status::Succeeded) => outcome.diffs.extend(diff::of_edit(
                json.parse::<Members>().get("details"),
                file,
                cx,
            )),
            // A replay names the file only in the result.
            Shape::Write if file.is_empty() && outcome.is(Status::Succeeded) => {
                let receipt = markup::plain(json.parse::<Members>().get("content"));
                outcome.diffs.extend(wording::written(&receipt).map(|path| Diff::patch(path, "")));
            }
            _ => {}
        }
        false
    }

    fn opened(&mut self, meta: &Members) {
        self.banner =
            meta.get("piAcp").parse::<Members>().get("startupInfo").string().map(Into::into);
    }

    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        if !update.session_update.is("agent_message_chunk") {
            return None;
        }
        let text = markup::plain(update.content);
        if self.banner.take_if(|banner| *banner == text).is_some() {
            return Some(Vec::new());
        }
        let is_remark =
            |(start, end): &(&str, &str)| text.starts_with(start) && text.ends_with(end);
        let is_remark = REMARKS.iter().any(is_remark);
        self.owes_answer &= is_remark;
        is_remark.then(|| vec![Event::Notice(text)])
    }

    fn observe(&mut self, _: &Update) {
        self.owes_answer = true;
    }

    fn begin_turn(&mut self) {
        self.owes_answer = true;
    }

    fn end_turn(&mut self) -> Option<Event> {
        std::mem::take(&mut self.owes_answer).then(|| Event::Notice(NO_ANSWER.to_owned()))
    }
}
