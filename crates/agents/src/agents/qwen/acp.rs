//! How Qwen Code departs from ACP.

use toolfold_core::Event;

use crate::{
    acp::{
        call_update::{Naming, StructuredResult, TextUse},
        quirks::{Mending, Quirks, Traffic},
        usage::AcpTokens,
        wire::Update,
    },
    agents::gemini::display,
    decode::{format::Evidence, markup, usage, user_message::TaskEnd},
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
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        let sent = match traffic {
            Traffic::Call(call) => {
                let sent = call.sent;
                call.naming = Naming::of(sent.name.or(sent.meta.get("toolName")));
                call.details = StructuredResult::of(sent.raw_output, display::read);
                let is_note = sent.meta.get("subagentProgress").is_true();
                call.text_use = if is_note { TextUse::Note } else { TextUse::DescriptionFirst };
                sent
            }
            Traffic::Update(sent) => {
                mending.instead = task_end(sent);
                sent
            }
            // Ends a turn that the agent began by itself.
            Traffic::Extension { method: "_qwencode/end_turn", is_between_turns: true, .. } => {
                return mending.added.push(Event::EndOfTurn);
            }
            _ => return,
        };
        mending.parent = sent.meta.get("parentToolCallId").string().map(String::from);
        // Each response's tokens come on an empty chunk.
        let used = sent.meta.get("usage").parse::<AcpTokens>().with_reasoning();
        mending.added.extend(usage::event(used));
    }
}

/// The end of a background task comes as prose, and once more as a note to the model.
fn task_end(update: &Update) -> Option<Vec<Event>> {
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
