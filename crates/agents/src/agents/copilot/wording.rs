//! Copilot CLI's own words in a tool's result.

use std::borrow::Cow;

use toolfold_core::Status;

use crate::decode::{
    markup,
    tool::{
        outcome::{Outcome, Rest, ResultText},
        shape::Shape,
    },
};

/// How the note begins that is the last line of every result about a command.
const NOTES: [&str; 5] = [
    "<shellId: ",
    "<command with ",
    "<command started in ",
    "<detached command with ",
    "<exited with ",
];
const TOO_LARGE: &str = "Output too large to read at once (";
const ADVICE: &str = "Consider using tools like grep ";

fn is_about_command(shape: Shape) -> bool {
    matches!(shape, Shape::Shell | Shape::Poll | Shape::Stop)
}

/// A command's output, and the note after it.
fn split(text: &str) -> (&str, &str) {
    let (output, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_note = last.ends_with('>') && NOTES.iter().any(|start| last.starts_with(start));
    if is_note { (output, last) } else { (text, "") }
}

/// The id by which later calls name the command whose result ends in this way.
pub fn shell_id(tail: &str) -> Option<&str> {
    let note = split(tail).1;
    let (_, rest) = note.split_once("Id: ").or_else(|| note.split_once(" id: "))?;
    rest.split([' ', '>']).next().map(|id| id.trim_end_matches('.'))
}

/// How the command stands, with its exit code, by the note at the end of its result.
pub fn standing(tail: &str) -> Option<(Status, Option<i64>)> {
    let note = split(tail).1.strip_suffix('>')?;
    if let Some((_, code)) = note.rsplit_once(" with exit code ") {
        return Some((Status::Succeeded, markup::number(code)));
    }
    let runs =
        ["<command started in ", " is still running ", " moved to background ", " is running in "];
    let status = match note.rsplit(' ').next() {
        _ if runs.iter().any(|words| note.contains(words)) => Status::Background,
        Some("stopped" | "cancelled") if !note.ends_with("already stopped") => Status::Cancelled,
        Some("failed") => Status::Failed,
        Some("completed") => Status::Succeeded,
        _ => return None,
    };
    Some((status, None))
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    if !outcome.is(Status::Succeeded) {
        return Rest::Verbatim;
    }
    if shape == Shape::Agent
        && text.head().starts_with("Agent started in background with agent_id: ")
    {
        outcome.status = Some(Status::Background);
        return Rest::Nothing;
    }
    if shape == Shape::Proposal && text.head().starts_with("Plan not approved") {
        outcome.status = Some(Status::Rejected);
    }
    if !is_about_command(shape) {
        return Rest::Output;
    }
    let tail = text.tail();
    match standing(&tail) {
        Some((status, code)) if shape == Shape::Shell || code.is_some() => {
            (outcome.status, outcome.exit_code) = (Some(status), code);
        }
        _ => {}
    }
    outcome.lacks_exit_code = shape == Shape::Shell;
    let is_silent = split(&tail).0.trim().is_empty() && text.head() == tail;
    // What was stopped, or could not be, is told by the note alone.
    if is_silent && shape != Shape::Stop { Rest::Nothing } else { Rest::Output }
}

pub fn clean_result(shape: Shape, text: &str) -> Cow<'_, str> {
    let text = match split(text) {
        ("", note) if shape == Shape::Stop => note.trim_matches(['<', '>']),
        (output, _) if is_about_command(shape) => output,
        _ => text,
    };
    let advised = if text.starts_with(TOO_LARGE) { text.split_once('\n') } else { None };
    match advised
        .and_then(|(first, rest)| Some((first, rest.strip_prefix(ADVICE)?.split_once('\n')?.1)))
    {
        Some((first, rest)) => format!("{first}{rest}").into(),
        None => text.into(),
    }
}
