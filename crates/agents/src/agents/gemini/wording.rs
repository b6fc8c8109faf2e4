//! Gemini CLI's own words in a tool's result. Its forks have kept the report about a command.

use std::borrow::Cow;

use toolfold_core::Status;

use super::parts::{GeminiPart, Response};
use crate::{
    decode::{
        markup::{self, number, unwrapped},
        tool::{
            outcome::{Outcome, Rest, ResultText, status_by_start},
            shape::Shape,
        },
    },
    json::Json,
};

/// What stands in for the answer of a turn that was cancelled.
pub const INTERRUPTED: &str = "[The previous response was interrupted before it completed.]";
/// How the error begins when a call did not run, or was stopped.
const STOPPED: &[(&str, Status)] = &[
    ("Tool execution denied by policy", Status::Rejected),
    ("[Operation Cancelled] Reason: User did not allow", Status::Rejected),
    ("[Operation Cancelled]", Status::Cancelled),
    ("Response was lost or interrupted", Status::Unfinished),
];
const CANCELLED_COMMAND: [&str; 2] = ["Command cancelled by user", "Command was cancelled by user"];
const TIMED_OUT: &str = "Command was automatically cancelled because it exceeded the timeout";
/// The lines that follow the output in the report about a command.
const FIELDS: [&str; 5] =
    ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"];
const TOO_LARGE: &str = "Output too large. ";

fn stopped(error: &str) -> Option<Status> {
    let error = error.trim_start_matches("Error: ");
    let line = error.lines().next().unwrap_or_default();
    let named = |start, end| line.starts_with(start) && line.contains(end);
    if named("Tool \"", "\" was canceled by the user")
        || named("Tool execution for \"", "denied by policy")
    {
        return Some(Status::Rejected);
    }
    status_by_start(error, STOPPED)
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    let head = text.head();
    if let Some(status) = stopped(&head)
        && !outcome.is(Status::Succeeded)
    {
        outcome.status = Some(status);
        return Rest::Nothing;
    }
    if shape == Shape::Shell {
        let head = head.trim_start_matches("<untrusted_context>\n");
        let begins_with = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
        if begins_with(&CANCELLED_COMMAND) {
            outcome.status = Some(Status::Cancelled);
        } else if begins_with(&[TIMED_OUT]) {
            outcome.fail("timed out");
        } else if begins_with(&["Command: ", "Output: ", "Tool output was too large", TOO_LARGE]) {
            read_fields(outcome, &text.whole());
        }
    }
    outcome.created =
        shape == Shape::Write && head.starts_with("Successfully created and wrote to new file");
    outcome.overwrote = shape == Shape::Write && head.starts_with("Successfully overwrote file");
    Rest::Output
}

/// Only the last lines count, and each field once: the output above them can say anything.
fn read_fields(outcome: &mut Outcome, report: &str) {
    let is_last_word = |line: &&str| {
        line.is_empty()
            || *line == "</untrusted_context>"
            || line.starts_with("Full output saved to")
    };
    let lines = report.lines().rev().skip_while(is_last_word);
    let fields: Vec<&str> =
        lines.take_while(|line| FIELDS.iter().any(|field| line.starts_with(field))).collect();
    let field = |name| fields.iter().find_map(|line| line.strip_prefix(name));
    outcome.exit_code = field("Exit Code: ").and_then(number);
    outcome.killed_by(field("Signal: ").unwrap_or_default());
}

pub fn clean_result(shape: Shape, text: &str) -> Cow<'_, str> {
    fn output(report: &str) -> &str {
        command_output(unwrapped(report, "untrusted_context").trim_matches('\n'))
    }
    match shape {
        Shape::Shell if text.starts_with(TOO_LARGE) => {
            let (note, report) = text.split_once('\n').unwrap_or((text, ""));
            format!("{}\n{note}", output(report)).into()
        }
        Shape::Shell => output(text).into(),
        _ => mcp_error(text).map_or_else(|| unwrapped(text, "untrusted_context").into(), Cow::from),
    }
}

/// What the server said, out of the dump of request and response that stands for an MCP error.
fn mcp_error(text: &str) -> Option<String> {
    text.starts_with("MCP tool '").then_some(())?;
    let (_, response) = text.split_once(" with response: ")?;
    let parts = Json::new(response.trim()).list::<GeminiPart>();
    let response = &parts.first()?.function_response.response;
    let content = response.content.or(response.error.parse::<Response>().content);
    Some(markup::plain(content)).filter(|text| !text.is_empty())
}

/// The output in the report about a command.
fn command_output(text: &str) -> &str {
    if CANCELLED_COMMAND.iter().chain(&[TIMED_OUT]).any(|start| text.starts_with(start)) {
        return text.split_once(":\n").map_or("", |pair| pair.1);
    }
    let output = match text.strip_prefix("Output: ") {
        Some(output) => Some(output),
        None if text.starts_with("Command: ") => text.split_once("\nOutput: ").map(|pair| pair.1),
        None => None,
    };
    let Some(mut output) = output else { return text };
    while let Some((before, last)) = output.rsplit_once('\n')
        && FIELDS.iter().any(|field| last.starts_with(field))
    {
        output = before;
    }
    if output == "(empty)" { "" } else { output }
}
