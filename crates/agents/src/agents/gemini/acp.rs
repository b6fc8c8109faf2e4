//! How Gemini CLI departs from ACP.

use toolfold_core::{Event, Status};

use super::{display, wording::INTERRUPTED};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TextUse},
        quirks::{Mending, Quirks, Traffic},
        tracked::TurnPhase,
        usage::AcpTokens,
    },
    decode::{markup, usage, user_message},
};

pub struct GeminiQuirks;

impl Quirks for GeminiQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => mend(call),
            Traffic::Update(update) if update.session_update.is("agent_message_chunk") => {
                mending.instead = remark(&markup::plain(update.content))
            }
            Traffic::Update(update) if update.session_update.is("agent_thought_chunk") => {
                mending.instead = retry(markup::plain(update.content))
            }
            Traffic::Answer { usage, .. } => {
                mending.added.extend(usage::event(usage.parse::<AcpTokens>().with_reasoning()))
            }
            _ => {}
        }
    }
}

fn mend(call: &mut CallUpdate) {
    let (sent, id) = (call.sent, call.sent.tool_call_id.text());
    // The tool's name is only in the call's id.
    if call.is_first()
        && !sent.name.exists()
        && let Some((name, _)) = id.rsplit_once("__").or_else(|| id.split_once('-'))
    {
        call.naming = Naming::Native(name.to_owned().into());
    }
    call.text_use = TextUse::DescriptionFirst;
    call.details = StructuredResult::of(sent.raw_output, display::read);
    // A command that failed is reported as completed.
    call.may_hide_failure = true;
    // A call that never ran is replayed as failed. A real failure has its words.
    if call.turn == TurnPhase::Idle && sent.content.is_empty() {
        call.failure = Status::Unfinished;
    }
}

/// It tells of a failed request as if the model had thought it.
fn retry(text: String) -> Option<Vec<Event>> {
    (text.starts_with("[Retry ") && text.ends_with("s...")).then(|| vec![Event::Notice(text)])
}

fn remark(text: &str) -> Option<Vec<Event>> {
    match text.strip_prefix("[MODE_UPDATE] ").filter(|mode| !mode.contains(char::is_whitespace)) {
        Some(mode) => Some(vec![Event::Notice(format!("Mode: {mode}"))]),
        None => (text == INTERRUPTED).then(|| user_message::interruption().into()),
    }
}
