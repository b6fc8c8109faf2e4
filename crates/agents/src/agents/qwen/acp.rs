//! How Qwen Code departs from ACP.

use std::borrow::Cow;

use toolfold_core::Event;

use crate::{
    acp::{
        quirks::{Extras, Habits, Naming, Quirks},
        usage::Tokens,
        wire::Update,
    },
    agents::gemini::display,
    decode::{
        context::Context,
        format::Evidence,
        markup,
        tool::{outcome::Outcome, shape::Shape},
        usage,
        user_message::TaskEnd,
    },
    json::{Json, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct BackgroundTask {
        tool_use_id: Json<'a>,
        status: Json<'a>,
    }
}

pub fn recognise(call: &Update) -> Evidence {
    Evidence::Certain.when(call.meta.has("toolName") && call.meta.has("provenance"))
}

pub struct QwenQuirks;

impl Quirks for QwenQuirks {
    /// Each response's tokens come on an empty chunk.
    fn facts(&self, update: &Update) -> Vec<Event> {
        let used = update.meta.get("usage").parse::<Tokens>().with_reasoning();
        usage::event(used).into_iter().collect()
    }

    fn habits(&self) -> Habits {
        Habits {
            placeholder_titles: &[
                "ToolCall",
                "Shell",
                "ReadFile",
                "ReadFolder",
                "SearchText",
                "FindFiles",
            ],
            describes_in_content: true,
            ..Habits::default()
        }
    }

    fn extras<'a>(&self, update: &Update<'a>, _: bool) -> Extras<'a> {
        Extras {
            naming: Naming::of(update.name.or(update.meta.get("toolName"))),
            details: update.raw_output,
            is_mcp: update.meta.get("provenance").is("mcp"),
            is_progress_note: update.meta.get("subagentProgress").is_true(),
            ..Extras::of(update)
        }
    }

    fn parent<'a>(&mut self, update: &Update<'a>) -> Option<Cow<'a, str>> {
        update.meta.get("parentToolCallId").string()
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

    /// The end of a background task comes as prose, and once more as a note to the model.
    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        let task = update.meta.get("backgroundTask");
        match (&*update.session_update.text(), &*update.meta.get("source").text()) {
            ("user_message_chunk", _) if task.exists() => Some(Vec::new()),
            ("agent_message_chunk", "background_task_completed" | "background_notification") => {
                let task: BackgroundTask = task.parse();
                let end = TaskEnd {
                    call: task.tool_use_id.text().into_owned(),
                    status: task.status.text().into_owned(),
                    summary: markup::plain(update.content),
                    ..TaskEnd::default()
                };
                Some(vec![Event::EndOfText, end.event()])
            }
            _ => None,
        }
    }

    fn asks_for_messages(&self, method: &str) -> bool {
        method == "craft/drainMidTurnQueue"
    }

    fn ends_own_turn(&self, method: &str) -> bool {
        method == "_qwencode/end_turn"
    }
}
