//! Claude Code's own words in a tool's result.

use toolfold_core::Status;

use crate::decode::{
    markup::{self, number, unwrapped},
    tool::{
        outcome::{Outcome, Reply, Rest, ResultText, status_by_start},
        shape::Shape,
    },
};

/// How the error begins when a call did not run, or was stopped.
const STOPPED: &[(&str, Status)] = &[
    ("The user doesn't want to proceed with this tool use", Status::Rejected),
    ("The user doesn't want to take this action", Status::Rejected),
    ("User refused permission", Status::Rejected),
    ("Claude requested permissions to", Status::Rejected),
    ("Permission to use ", Status::Rejected),
    ("Permission for this action", Status::Rejected),
    ("[Request interrupted by user", Status::Cancelled),
    ("Interrupted by user", Status::Cancelled),
    ("Tool use aborted", Status::Cancelled),
];
const LAUNCHED: [&str; 2] = ["Async agent launched", "Command running in background with ID"];

/// The status that an error's wording gives away, from its start and its end.
pub fn stopped(head: &str, tail: &str) -> Option<Status> {
    let error = head.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
    let status = status_by_start(error, STOPPED)?;
    // A cancelled call is worded like a refused one, with this added.
    let was_running = tail.contains("The instruction to stop and wait still stands");
    Some(if was_running { Status::Cancelled } else { status })
}

/// Whether the text is nothing but a command's exit code.
pub fn is_bare_exit_code(text: &str) -> bool {
    text.strip_prefix("Exit code ").is_some_and(|code| code.trim().parse::<i64>().is_ok())
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    let head = text.head();
    let head = markup::unfenced(&head);
    if outcome.is(Status::Succeeded) {
        let can_launch = matches!(shape, Shape::Shell | Shape::Agent);
        if can_launch && LAUNCHED.iter().any(|start| head.starts_with(start)) {
            outcome.status = Some(Status::Background);
            return Rest::Nothing;
        }
    } else if let Some(status) = stopped(head, &text.tail()) {
        outcome.status = Some(status);
        if let Some((_, words)) = text.whole().split_once("the user said:\n") {
            outcome.reply = Reply::Output(words.trim_end_matches('`').into());
        }
        return Rest::Nothing;
    } else if shape == Shape::Shell {
        outcome.exit_code = head.strip_prefix("Exit code ").and_then(number);
        if is_bare_exit_code(head) {
            return Rest::Nothing;
        }
    }
    Rest::Output
}

pub fn clean_result(shape: Shape, text: &str) -> &str {
    let is_command = shape == Shape::Shell;
    let text = if shape == Shape::Agent { text } else { markup::unfenced(text) };
    let text = markup::without(text, &["system-reminder", "tools-used-before-summary", "usage"]);
    let text = unwrapped(unwrapped(text, "tool_use_error"), "persisted-output");
    let text = text
        .rsplit_once("\nagentId: ")
        .filter(|_| shape == Shape::Agent)
        .map_or(text, |pair| pair.0);
    let first = text.split_once('\n').filter(|(first, _)| {
        is_command && first.strip_prefix("Exit code ").and_then(number).is_some()
    });
    let text = first.map_or(text, |pair| pair.1);
    let marked =
        text.trim_end().rsplit_once('\n').filter(|pair| pair.1.starts_with("[result-id: "));
    match marked.map_or(text, |pair| pair.0) {
        "(Bash completed with no output)" => "",
        text => text,
    }
}
