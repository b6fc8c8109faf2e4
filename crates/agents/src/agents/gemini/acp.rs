//! How Gemini CLI departs from ACP.

use toolfold_core::{Event, Status, Usage};

use super::{display, wording::INTERRUPTED};
use crate::{
    acp::{
        quirks::{Extras, Habits, Naming, Quirks},
        usage::Tokens,
        wire::Update,
    },
    decode::{
        context::Context,
        markup,
        tool::{outcome::Outcome, shape::Shape},
        user_message,
    },
    json::{Json, Members},
};

pub struct GeminiQuirks;

impl Quirks for GeminiQuirks {
    fn turn_usage(&mut self, usage: Json, _: &Members) -> Usage {
        usage.parse::<Tokens>().with_reasoning()
    }

    fn habits(&self) -> Habits {
        Habits {
            placeholder_titles: &[
                "ReadFolder",
                "SearchText",
                "FindFiles",
                "WriteTodos",
                "ReadFile",
                "Shell",
            ],
            describes_in_content: true,
            ..Habits::default()
        }
    }

    /// The tool's name is only in the call's id.
    fn extras<'a>(&self, update: &Update<'a>, is_first: bool) -> Extras<'a> {
        let mut extras = Extras { details: update.raw_output, ..Extras::of(update) };
        let id = update.tool_call_id.text();
        if is_first
            && !update.name.exists()
            && let Some((name, _)) = id.rsplit_once("__").or_else(|| id.split_once('-'))
        {
            extras.naming = Naming::Native(name.to_owned().into());
        }
        extras
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        shape: Shape,
        file: &str,
        cx: &Context,
    ) -> bool {
        display::read(outcome, json, shape, file, cx);
        false
    }

    /// A call that never ran is replayed as failed. A real failure has its words. A command that
    /// failed is reported as completed.
    fn correct(&self, outcome: &mut Outcome, update: &Update, is_in_turn: bool) {
        outcome.lacks_exit_code = true;
        if outcome.is(Status::Failed) && !is_in_turn && update.content.is_empty() {
            outcome.status = Some(Status::Unfinished);
        }
    }

    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        if !update.session_update.is("agent_message_chunk") {
            return None;
        }
        let text = markup::plain(update.content);
        match text.strip_prefix("[MODE_UPDATE] ").filter(|mode| !mode.contains(char::is_whitespace))
        {
            Some(mode) => Some(vec![Event::Notice(format!("Mode: {mode}"))]),
            None => (text == INTERRUPTED).then(|| user_message::interruption().into()),
        }
    }
}
