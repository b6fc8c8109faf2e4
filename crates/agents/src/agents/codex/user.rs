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

pub fn read_user_message(text: &str) -> UserMessage {
    // The IDE extension puts the open files first.
    let text = text.split_once("## My request for Codex:\n").map_or(text, |pair| pair.1);
    match markup::without(text, BOOKKEEPING).trim() {
        text if text.starts_with("# AGENTS.md instructions for ") => UserMessage::Nothing,
        text => UserMessage::words(text),
    }
}
