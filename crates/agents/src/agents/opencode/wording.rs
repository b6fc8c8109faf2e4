//! opencode's own words in a tool's result.

use toolfold_core::Status;

use crate::decode::{
    markup,
    tool::{
        outcome::{Outcome, Rest, ResultText, status_by_start},
        shape::Shape,
    },
};

/// How the error begins when a call did not run, or was stopped.
const STOPPED: &[(&str, Status)] = &[
    ("The user rejected permission", Status::Rejected),
    ("The user has specified a rule which prevents", Status::Rejected),
    ("Tool execution aborted", Status::Cancelled),
];
/// The result of the tool `invalid`, into which it turns a call that it cannot run.
const INVALID: &str = "The arguments provided to the tool are invalid: ";
/// The element after a command's output, by its new name and its old.
const NOTES: [&str; 2] = ["shell_metadata", "bash_metadata"];

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    if !outcome.is(Status::Succeeded)
        && let Some(status) = status_by_start(text.head().trim_start_matches("Error: "), STOPPED)
    {
        outcome.status = Some(status);
        return Rest::Nothing;
    }
    if shape == Shape::Shell {
        let tail = text.tail();
        let is_last = |tag: &&&str| tail.trim_end().ends_with(&format!("</{tag}>"));
        match NOTES.iter().filter(is_last).find_map(|tag| markup::inside(&tail, tag)) {
            Some(note) if note.contains("aborted") => outcome.status = Some(Status::Cancelled),
            Some(note) if note.contains("timeout") => outcome.fail("timed out"),
            _ => {}
        }
    } else if shape == Shape::Read {
        outcome.is_listing = text.head().lines().nth(1) == Some("<type>directory</type>")
            && text.head().starts_with("<path>");
    } else if (shape == Shape::Agent && text.head().lines().next().is_some_and(is_failed_task))
        || (shape == Shape::Other && text.head().starts_with(INVALID))
    {
        outcome.status = Some(Status::Failed);
    }
    Rest::Output
}

fn is_failed_task(tag: &str) -> bool {
    tag.starts_with("<task ") && tag.contains("state=\"error\"")
}

pub fn clean_result(shape: Shape, text: &str) -> &str {
    match shape {
        Shape::Agent => markup::inside(text, "task_result")
            .or_else(|| markup::inside(text, "task_error"))
            .unwrap_or(text),
        Shape::Shell => markup::without(text, &NOTES),
        _ => text,
    }
}
