//! Sorts what Claude Code stores as messages of the user.

use crate::decode::{
    markup,
    user_message::{ShellResult, TaskEnd, UserMessage},
};

/// Elements that it puts before or after the user's words.
const BOOKKEEPING: &[&str] = &[
    "system-reminder",
    "local-command-caveat",
    "local-command-stdout",
    "user-prompt-submit-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
];

pub fn read_user_message(text: &str) -> UserMessage {
    let mut text = markup::without(text, BOOKKEEPING).trim();
    let mut is_interrupted = false;
    while text.starts_with("[Request interrupted by user")
        && let Some((_, rest)) = text.split_once(']')
    {
        (is_interrupted, text) = (true, rest.trim_start());
    }
    let tagged = |tag| markup::inside(text, tag).map(str::to_owned);
    let starts = |start| text.starts_with(start);
    if text.is_empty() && is_interrupted {
        UserMessage::Interruption
    } else if starts("Caveat: The messages below were generated") {
        UserMessage::Nothing
    } else if starts("This session is being continued from a previous conversation") {
        UserMessage::Summary
    } else if let Some(end) = task_end(text) {
        UserMessage::TaskEnd(end)
    } else if starts("<command-")
        && let Some(name) = tagged("command-name")
    {
        let arguments = tagged("command-args").unwrap_or_default();
        UserMessage::words(&format!("/{} {arguments}", name.trim_start_matches('/')))
    } else if starts("<local-command-stderr>") {
        tagged("local-command-stderr").map_or(UserMessage::Nothing, UserMessage::Error)
    } else if starts("<bash-input>") || starts("<bash-stdout>") || starts("<bash-stderr>") {
        let parts: Vec<String> =
            ["bash-stdout", "bash-stderr"].into_iter().filter_map(tagged).collect();
        let result = ShellResult { output: parts.join("\n"), exit_code: None };
        UserMessage::Shell {
            command: tagged("bash-input"),
            result: (!parts.is_empty()).then_some(result),
        }
    } else {
        UserMessage::words(text)
    }
}

pub fn task_end(text: &str) -> Option<TaskEnd> {
    let text = text.strip_prefix("<task-notification>")?;
    let field = |tag| markup::inside(text, tag).map(str::to_owned);
    Some(TaskEnd {
        call: field("tool-use-id").unwrap_or_default(),
        status: field("status").unwrap_or_default(),
        summary: field("summary").unwrap_or_default(),
        answer: field("result"),
    })
}
