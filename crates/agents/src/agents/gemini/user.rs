//! Sorts what Gemini CLI stores as messages of the user.

use crate::decode::{
    markup,
    user_message::{ShellResult, UserMessage},
};

/// Elements that it puts before or after the user's words.
const BOOKKEEPING: &[&str] = &["session_context", "hook_context", "state_snapshot"];

pub fn read_user_message(text: &str) -> UserMessage {
    let mut text = markup::without(text, BOOKKEEPING).trim();
    while text.starts_with("[Function Response: ")
        && let Some((_, rest)) = text.split_once(']')
    {
        text = rest.trim_start();
    }
    shell_command(text).unwrap_or_else(|| UserMessage::words(without_file_contents(text)))
}

/// The contents of `@` files follow the prompt.
pub fn without_file_contents(text: &str) -> &str {
    text.split("\n--- Content from referenced files ---").next().unwrap_or(text)
}

/// `prompt` without an `@/absolute/path` at its end that only repeats a mention among the words.
pub fn without_absolute_mention(prompt: &str) -> Option<&str> {
    let (words, path) = prompt.rsplit_once(" @/")?;
    let name = path.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty())?;
    words.split_once('@')?.1.contains(name).then_some(words)
}

pub fn shell_command(text: &str) -> Option<UserMessage> {
    let rest = text.strip_prefix("I ran the following shell command:\n")?;
    let (command, result) = rest.split_once("\n\nThis produced the following result:\n")?;
    let (command, result) = (markup::unfenced(command).trim(), markup::unfenced(result));
    let failure = result.strip_prefix("Command exited with code ");
    let output = failure.map_or(result, |rest| rest.split_once('\n').map_or("", |pair| pair.1));
    let result = Some(ShellResult {
        output: output.to_owned(),
        exit_code: failure.and_then(markup::number),
    });
    Some(UserMessage::Shell { command: Some(command.to_owned()), result })
}
