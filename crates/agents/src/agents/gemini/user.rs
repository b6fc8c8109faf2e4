//! Sorts what Gemini CLI stores as messages of the user.

use crate::decode::{
    markup,
    user_message::{ShellResult, UserMessage},
};

/// Elements that it puts before or after the user's words.
const BOOKKEEPING: &[&str] = &["session_context", "hook_context"];
/// What it sends in the user's name when the model has stopped early.
const NUDGE: &str = "System: Please continue.";

pub fn read_user_message(text: &str) -> UserMessage {
    let mut text = markup::without(text, BOOKKEEPING).trim();
    while let Some(rest) = text.strip_prefix("[Function Response: ")
        && let Some((name, rest)) = rest.split_once(']')
        && !name.contains(' ')
        && (rest.is_empty() || rest.starts_with(['\n', '[']))
    {
        text = rest.trim_start();
    }
    if text == NUDGE {
        return UserMessage::Nothing;
    }
    if markup::without(text, &["state_snapshot", "scratchpad"]).is_empty()
        && text.ends_with("</state_snapshot>")
    {
        return UserMessage::Summary;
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
    let repeats = |mention: &str| {
        let relative = mention.trim_end_matches(|c: char| c.is_ascii_punctuation());
        !relative.is_empty()
            && path
                .trim_end_matches('/')
                .strip_suffix(relative)
                .is_some_and(|folder| folder.ends_with('/'))
    };
    words.split_whitespace().filter_map(|word| word.strip_prefix('@')).any(repeats).then_some(words)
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
