//! Kimi Code's own words in a tool's result.

use toolfold_core::Status;

use crate::{
    decode::{
        markup,
        tool::{
            outcome::{Outcome, Rest, ResultText},
            shape::Shape,
        },
    },
    json::Json,
};

const SILENT: &str = "Command executed successfully.";

/// What the last line of a command's result can say.
enum CommandNote {
    Exited(i64),
    TimedOut,
    Stopped,
}

/// A command's output, and the note after it.
fn split(text: &str) -> Option<(&str, CommandNote)> {
    let (output, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let note = match last.strip_prefix("Command failed with exit code: ") {
        Some(code) => CommandNote::Exited(markup::number(code)?),
        None if last.starts_with("Command killed by timeout") => CommandNote::TimedOut,
        None if matches!(last, "Interrupted by user" | "Session closed") => CommandNote::Stopped,
        None => return None,
    };
    Some((output, note))
}

fn was_not_run(head: &str) -> bool {
    head.starts_with("Tool \"") && head.contains("\" was not run because ")
}

/// For the stream, which does not mark a failure.
pub fn has_failed(shape: Shape, result: Json) -> bool {
    let head = result.head();
    was_not_run(&head)
        || match shape {
            Shape::Shell => split(&result.tail()).is_some(),
            Shape::Edit | Shape::Write => {
                !["Replaced ", "Wrote ", "Appended "].iter().any(|start| head.starts_with(start))
            }
            // A file's lines are numbered, and notes and media stand in tags or a list.
            Shape::Read => head.starts_with(|c: char| !c.is_ascii_digit() && !"<[".contains(c)),
            _ => false,
        }
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    let (head, has_failed) = (text.head(), outcome.is(Status::Failed));
    match shape {
        _ if has_failed && was_not_run(&head) => {
            outcome.status = Some(Status::Rejected);
            Rest::Nothing
        }
        Shape::Shell if has_failed => {
            match split(&text.tail()) {
                Some((_, CommandNote::Exited(code))) => outcome.exit_code = Some(code),
                Some((_, CommandNote::TimedOut)) => outcome.fail("timed out"),
                Some((_, CommandNote::Stopped)) => outcome.status = Some(Status::Cancelled),
                None => {}
            }
            Rest::Output
        }
        Shape::Shell if head == SILENT => Rest::Nothing,
        Shape::Shell | Shape::Agent
            if head.starts_with("task_id: ") && head.contains("\nstatus: running") =>
        {
            outcome.status = Some(Status::Background);
            Rest::Nothing
        }
        Shape::Agent => {
            if head.starts_with("agent_id: ") && head.contains("\nstatus: failed") {
                outcome.status = Some(Status::Failed);
            }
            Rest::Output
        }
        _ => Rest::Verbatim,
    }
}

pub fn clean_result(shape: Shape, text: &str) -> &str {
    match shape {
        Shape::Shell => split(text).map_or(text, |(output, _)| output),
        Shape::Agent if text.starts_with("agent_id: ") => {
            let summary = text.split_once("\n[summary]\n").map_or(text, |(_, rest)| rest);
            summary.rsplit_once("\n\nresume_hint: ").map_or(summary, |(answer, _)| answer)
        }
        _ => text,
    }
}
