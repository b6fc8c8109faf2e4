//! Sorts what Codex stores as messages of the user.

use crate::{
    decode::{markup, user_message::UserMessage},
    json::Json,
};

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
const PREAMBLES: [&str; 2] = ["# Context from my IDE setup:", FILES];
const FILES: &str = "# Files mentioned by the user:";

pub fn read_user_message(text: &str) -> UserMessage {
    let has_preamble = PREAMBLES.iter().any(|start| text.trim_start().starts_with(start));
    let request = if has_preamble { text.split_once("## My request for Codex:\n") } else { None };
    match markup::without(request.map_or(text, |pair| pair.1), BOOKKEEPING).trim() {
        text if is_instructions(text) => UserMessage::Nothing,
        text => {
            let files = request.and_then(|pair| pair.0.split_once(FILES)).map_or("", |pair| pair.1);
            let entries = files.lines().take_while(|line| !line.starts_with("# "));
            let names = entries.filter_map(|line| line.strip_prefix("## ")?.split_once(": "));
            let names: String = names.map(|(name, _)| format!("\n[{name}]")).collect();
            UserMessage::words(&format!("{text}{names}"))
        }
    }
}

/// `message` with a line for each attached image that it does not name itself.
pub fn with_images(message: &str, paths: Json) -> String {
    let mut text = message.to_owned();
    for path in paths.items().iter().map(|path| path.text()) {
        if !message.contains(&*path) {
            text.push_str(if text.ends_with('\n') { "[" } else { "\n[" });
            text.extend([path.rsplit(['/', '\\']).next().unwrap_or_default(), "]"]);
        }
    }
    text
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
