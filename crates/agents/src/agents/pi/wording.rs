//! pi's own words in a tool's result and in a message of the user.

use toolfold_core::Status;

use crate::decode::{
    attachments, markup,
    tool::{
        outcome::{Outcome, Rest, ResultText},
        shape::Shape,
    },
    user_message::UserMessage,
};

pub const NO_OUTPUT: &str = "(no output)";

enum CommandEnding {
    Exited(i64),
    Aborted,
    Failed(&'static str),
}

/// A command's output, and how it ended if its last paragraph says so. Only a failure has one.
fn split(text: &str) -> (&str, Option<CommandEnding>) {
    let (output, last) = text.rsplit_once("\n\n").unwrap_or(("", text));
    let ending = match last.strip_prefix("Command ") {
        Some("aborted") => Some(CommandEnding::Aborted),
        Some("terminated without an exit code") => Some(CommandEnding::Failed("killed")),
        Some(rest) if rest.starts_with("timed out after ") => {
            Some(CommandEnding::Failed("timed out"))
        }
        Some(rest) => rest
            .strip_prefix("exited with code ")
            .and_then(|code| code.parse().ok())
            .map(CommandEnding::Exited),
        None => None,
    };
    (if ending.is_some() { output } else { text }, ending)
}

/// What the command itself printed.
pub fn output(text: &str) -> &str {
    Some(split(text).0).filter(|output| *output != NO_OUTPUT).unwrap_or_default()
}

/// Corrects `outcome` by the end of a command's result.
pub fn read_ending(outcome: &mut Outcome, tail: &str) {
    if outcome.is(Status::Failed) {
        match split(tail).1 {
            Some(CommandEnding::Exited(code)) => outcome.exit_code = Some(code),
            Some(CommandEnding::Aborted) => outcome.status = Some(Status::Cancelled),
            Some(CommandEnding::Failed(reason)) => outcome.fail(reason),
            None => {}
        }
    }
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    if outcome.is(Status::Failed) {
        let stopped = match &*text.head() {
            "Operation aborted" | "Skipped due to queued user message." => Some(Status::Cancelled),
            "Tool execution was blocked" => Some(Status::Rejected),
            _ => None,
        };
        if stopped.is_some() {
            outcome.status = stopped;
            return Rest::Nothing;
        }
    }
    if shape != Shape::Shell {
        return Rest::Output;
    }
    let tail = text.tail();
    read_ending(outcome, &tail);
    if outcome.is(Status::Succeeded) && tail != NO_OUTPUT {
        return Rest::Verbatim;
    }
    if output(&tail).is_empty() && text.head() == tail { Rest::Nothing } else { Rest::Output }
}

/// The path in the result of a write. Older versions also count the bytes.
pub fn written(receipt: &str) -> Option<&str> {
    let rest = receipt.strip_prefix("Successfully wrote ")?;
    rest.strip_prefix("to ").or_else(|| Some(rest.split_once(" bytes to ")?.1))
}

/// pi stores a skill's whole text for `/skill:NAME`, and a file's for `@FILE` on its command line.
pub fn read_user_message(text: &str) -> UserMessage {
    let (mut typed, mut rest) = (String::new(), text);
    while let Some((element, after)) = markup::first_element(rest) {
        let name = element.attributes.strip_prefix("name=\"").and_then(|rest| rest.split_once('"'));
        match (element.tag, name) {
            ("skill", Some((name, more))) if more.starts_with(" location=\"") => {
                typed += &format!("/skill:{name} ");
            }
            ("file", Some((path, ""))) if path.starts_with('/') || path.get(1..2) == Some(":") => {
                typed += &format!("@{path} ");
            }
            _ => break,
        }
        rest = after;
    }
    UserMessage::words(&attachments::without_link_lines(&(typed + rest), "[Context] file://"))
}
