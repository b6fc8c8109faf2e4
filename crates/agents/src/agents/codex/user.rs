//! Sorts what Codex stores as messages of the user.

use crate::decode::{markup, user_message::UserMessage};

/// Elements that it puts before or after the user's words.
const BOOKKEEPING: &[&str] = &[
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "turn_aborted",
    "subagent_notification",
    "user_action",
    "skill",
];

/// How its apps begin the lists of files that they put before the request.
const PREAMBLES: [&str; 2] = ["# Context from my IDE setup:", "# Files mentioned by the user:"];

pub fn read_user_message(text: &str) -> UserMessage {
    let has_preamble = PREAMBLES.iter().any(|start| text.trim_start().starts_with(start));
    let request = text.split_once("## My request for Codex:\n").filter(|_| has_preamble);
    match markup::without(request.map_or(text, |pair| pair.1), BOOKKEEPING).trim() {
        text if is_instructions(text) => UserMessage::Nothing,
        text => UserMessage::words(text),
    }
}

fn is_instructions(text: &str) -> bool {
    text.starts_with("# AGENTS.md instructions") && text.ends_with("</INSTRUCTIONS>")
}

/// Whether a part of the model's copy of a message was put there by Codex. The copy for display
/// has none of these, so a real prompt that looks like one is still drawn from that.
pub fn is_injected(part: &str) -> bool {
    let part = part.trim();
    let is_image_tag = part.starts_with("<image") && !part.contains('\n') || part == "</image>";
    is_instructions(part)
        || is_image_tag
        || part.starts_with("Warning: ")
        || markup::only_elements(part).is_some()
}
