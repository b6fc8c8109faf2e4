//! Claude Code's own words in a tool's result.

use std::borrow::Cow;

use toolfold_core::Status;

use crate::{
    decode::{
        markup::{self, number, unwrapped},
        tool::{
            outcome::{Outcome, Reply, Rest, ResultText, status_by_start},
            shape::Shape,
        },
    },
    json::{Json, Members},
};

/// How the error begins when a call did not run, or was stopped.
const STOPPED: &[(&str, Status)] = &[
    ("The user doesn't want to proceed with this tool use", Status::Rejected),
    ("The user doesn't want to take this action", Status::Rejected),
    ("User refused permission", Status::Rejected),
    ("Claude requested permissions to", Status::Rejected),
    ("Permission for this action", Status::Rejected),
    ("Permission for this tool use was denied", Status::Rejected),
    ("[Request interrupted by user", Status::Cancelled),
    ("Interrupted by user", Status::Cancelled),
    ("Tool use aborted", Status::Cancelled),
    ("Sibling tool call errored", Status::Cancelled),
    ("Cancelled: parallel tool call ", Status::Cancelled),
];
const LAUNCHED: [&str; 3] = [
    "Async agent launched",
    "Command running in background with ID",
    "Workflow launched in background",
];
/// How the results begin that only tell the model how to go on.
const SWITCHED: [&str; 2] = ["Entered plan mode.", "Launching skill: "];
const SEARCH_REMINDER: &str = "REMINDER: You MUST include the sources above";

/// The status that an error's wording gives away, from its start and its end.
pub fn stopped(head: &str, tail: &str) -> Option<Status> {
    let error = head.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
    if error.starts_with("Permission to use ") && tail.contains(" has been denied") {
        return Some(Status::Rejected);
    }
    let status = status_by_start(error, STOPPED)?;
    // A cancelled call is worded like a refused one, with this added.
    let was_running = tail.contains("The instruction to stop and wait still stands");
    Some(if was_running { Status::Cancelled } else { status })
}

/// Whether a command's result only says that it goes on: as asked, after its time limit, or to let
/// a message in.
pub fn is_sent_to_background(text: &str) -> bool {
    let first = text.lines().next().unwrap_or_default();
    first.starts_with("Command ")
        && first.contains("background")
        && ["with ID: ", "(ID: "].iter().any(|mark| first.contains(mark))
}

/// Whether a subagent's answer is only the line that stands for a failed request. Claude Code
/// reports such a subagent as completed.
pub fn is_api_error(answer: &str) -> bool {
    let answer = without_additions(Shape::Agent, answer).trim();
    let cause = answer.strip_prefix("API Error").unwrap_or_default();
    (cause.starts_with(": ") || cause.starts_with(" (")) && !cause.contains('\n')
}

/// Whether the text is nothing but a command's exit code.
pub fn is_bare_exit_code(text: &str) -> bool {
    text.strip_prefix("Exit code ").is_some_and(|code| code.trim().parse::<i64>().is_ok())
}

/// `output` without the last line that is added when a command has left the project's directory.
pub fn without_directory_reset(output: &str) -> &str {
    let (before, last) = output.trim_end().rsplit_once('\n').unwrap_or(("", output));
    if last.starts_with("Shell cwd was reset to ") { before } else { output }
}

/// The id of the task that a result says has been launched.
pub fn launched_task(head: &str) -> Option<String> {
    let (_, rest) =
        ["with ID: ", "agentId: ", "Task ID: "].iter().find_map(|mark| head.split_once(mark))?;
    rest.split(|c: char| !c.is_ascii_alphanumeric()).next().map(str::to_owned)
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    let head = text.head();
    let begins_with = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
    if outcome.is(Status::Succeeded) {
        match shape {
            Shape::Shell | Shape::Agent if begins_with(&LAUNCHED) => {
                outcome.status = Some(Status::Background);
                return Rest::Nothing;
            }
            Shape::Agent if head.starts_with("API Error") && is_api_error(&text.whole()) => {
                outcome.status = Some(Status::Failed);
            }
            Shape::Switch if begins_with(&SWITCHED) => return Rest::Nothing,
            Shape::Write => {
                outcome.created = head.starts_with("File created successfully at: ");
                outcome.overwrote = head.starts_with("The file ")
                    && (head.contains(" has been updated")
                        || head.contains(" has been overwritten"));
            }
            Shape::Poll => read_poll(outcome, &head),
            _ => {}
        }
    } else if let Some(status) = stopped(&head, &text.tail()) {
        outcome.status = Some(status);
        if let Some((_, words)) = text.whole().split_once("the user said:\n") {
            let own = words.split("\n\nNote: The user's next message").next().unwrap_or(words);
            outcome.reply = Reply::Output(own.into());
        }
        return Rest::Nothing;
    } else if is_blocked(shape, &head) {
        outcome.status = Some(Status::Rejected);
    } else if shape == Shape::Shell {
        outcome.exit_code = head.strip_prefix("Exit code ").and_then(number);
        if head.lines().take(2).any(|line| line.starts_with("Command timed out after ")) {
            outcome.fail("timed out");
        }
        if is_bare_exit_code(&head) {
            return Rest::Nothing;
        }
    }
    Rest::Output
}

/// Whether a hook, or Claude Code's own check of a command, has kept the call from running.
fn is_blocked(shape: Shape, head: &str) -> bool {
    let first = head.lines().next().unwrap_or_default();
    (first.starts_with("PreToolUse:") && first.contains(" hook "))
        || (shape == Shape::Shell && first.starts_with("<tool_use_error>Blocked: "))
}

/// The fields that stand before a task's output.
fn poll_fields(text: &str) -> Option<&str> {
    let is_poll = text.starts_with("<retrieval_status>") || text.starts_with("<status>");
    let outputs = ["<output>", "<stdout>", "<stderr>"].map(|tag| text.find(tag));
    is_poll.then(|| &text[..outputs.into_iter().flatten().min().unwrap_or(text.len())])
}

/// The state of the task that a poll has looked at.
pub fn polled_state(head: &str) -> Option<&str> {
    markup::field(poll_fields(head)?, "status")
}

fn read_poll(outcome: &mut Outcome, head: &str) {
    let Some(fields) = poll_fields(head) else { return };
    match markup::field(fields, "status") {
        Some("killed" | "stopped") => outcome.status = Some(Status::Cancelled),
        Some("running" | "pending") => outcome.reason = Some("still running".to_owned()),
        state => {
            outcome.exit_code = markup::field(fields, "exit_code").and_then(number);
            let is_agent =
                markup::field(fields, "task_type").is_some_and(|kind| kind.ends_with("agent"));
            let has_api_error =
                is_agent && markup::inside(head, "output").is_some_and(is_api_error);
            if state == Some("failed") || has_api_error {
                outcome.status = Some(Status::Failed);
            }
        }
    }
}

/// A search's hits, one a line, and what the searching model wrote about them.
fn search_results(text: &str) -> String {
    let text = text.rsplit_once(SEARCH_REMINDER).map_or(text, |pair| pair.0);
    let lines = text.lines().skip(1).map(|line| match line.strip_prefix("Links: ") {
        Some(links) if links.starts_with('[') => markup::plain(Json::new(links)) + "\n",
        _ => format!("{line}\n"),
    });
    lines.collect()
}

pub fn clean_result(shape: Shape, text: &str) -> Cow<'_, str> {
    let text = without_additions(shape, text);
    match shape {
        Shape::WebSearch if text.starts_with("Web search results for query: ") => {
            search_results(text).into()
        }
        Shape::Poll if poll_fields(text).is_some() => {
            let parts = match markup::inside(text, "output") {
                Some(output) => vec![output],
                None => ["stdout", "stderr", "error"]
                    .iter()
                    .filter_map(|tag| markup::inside(text, tag))
                    .collect(),
            };
            parts.join("\n").into()
        }
        Shape::Stop => {
            Json::new(text).parse::<Members>().get("message").string().unwrap_or(text.into())
        }
        _ => text.into(),
    }
}

fn without_additions(shape: Shape, text: &str) -> &str {
    let is_command = shape == Shape::Shell;

    let text = markup::without(text, &["system-reminder", "tools-used-before-summary", "usage"]);
    let text = unwrapped(unwrapped(text, "tool_use_error"), "persisted-output");
    let with_id = (shape == Shape::Agent).then(|| text.rsplit_once("\nagentId: ")).flatten();
    let text = with_id.map_or(text, |pair| pair.0);
    let first = text.split_once('\n').filter(|(first, _)| {
        is_command && first.strip_prefix("Exit code ").and_then(number).is_some()
    });
    let text = first.map_or(text, |pair| pair.1);
    let marked =
        text.trim_end().rsplit_once('\n').filter(|pair| pair.1.starts_with("[result-id: "));
    match marked.map_or(text, |pair| pair.0) {
        "(Bash completed with no output)" => "",
        text if is_command => without_directory_reset(text),
        text => text,
    }
}
