//! A result as Codex words it for the model. For a patch that fails, and in the oldest logs for
//! everything, there is no other.

use std::borrow::Cow;

use toolfold_core::Status;

use crate::{
    decode::{
        context::Context,
        markup,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, Object, unescape, wire},
};

wire! {
    struct Wrapped {
        output: Json<'a>,
        content: Json<'a>,
        success: Json<'a>,
        exit_code: Json<'a>,
        session_id: Json<'a>,
        wall_time_seconds: Json<'a>,
        metadata: Object<OutputMetadata<'a>>,
    }

    struct OutputMetadata {
        exit_code: Json<'a>,
    }
}

const REFUSALS: [&str; 3] =
    ["exec command rejected by user", "patch rejected", "approval policy is"];
const FAILURES: &[&str] = &[
    "collab spawn failed",
    "resources/list failed",
    "resources/read failed",
    "apply_patch verification failed",
    "Script failed",
    "exec_command failed",
    "write_stdin failed",
    "execution error",
    "failed in sandbox",
    "failed to parse function arguments",
    "unsupported call",
    "tool call error",
];

#[derive(Default)]
pub struct CommandReport {
    pub exit_code: Option<i64>,
    /// The number under which a command that has not ended can be polled.
    pub session: Option<i64>,
    pub text: String,
}

/// Takes off the JSON or the lines of heading that surround a command's output.
pub fn report(text: &str) -> CommandReport {
    let wrapped: Wrapped = Json::new(text).parse();
    if wrapped.output.is_string() {
        let exit_code = wrapped.exit_code.or(wrapped.metadata.exit_code).int();
        return CommandReport {
            exit_code,
            session: wrapped.session_id.int(),
            text: without_count(&wrapped.output.text()).to_owned(),
        };
    }
    if let Some(denied) = denied_by_sandbox(text) {
        return denied;
    }
    let has_heading = ["Command: ", "Chunk ID: ", "Exit code: ", "Wall time", "Script "]
        .iter()
        .any(|start| text.starts_with(start));
    let bare = text.strip_suffix("\nOutput:").map(|heading| (heading, ""));
    let (true, Some((heading, output))) = (has_heading, text.split_once("\nOutput:\n").or(bare))
    else {
        return CommandReport { text: text.to_owned(), ..CommandReport::default() };
    };
    let field =
        |name| heading.lines().rev().find_map(|line| markup::number(line.strip_prefix(name)?));
    CommandReport {
        exit_code: field("Process exited with code ").or_else(|| field("Exit code: ")),
        session: field("Process running with session ID "),
        text: without_count(output.trim_start_matches("\nScript error:\n")).to_owned(),
    }
}

/// Output that was cut says so where it was, and also begins with its full length.
fn without_count(mut output: &str) -> &str {
    for start in ["Warning: truncated output (original token count: ", "Total output lines: "] {
        if let Some((count, rest)) =
            output.strip_prefix(start).and_then(|rest| rest.split_once('\n'))
            && count.trim_end_matches(')').parse::<u64>().is_ok()
        {
            output = rest;
        }
    }
    output
}

/// A command that its sandbox stopped is reported as a dump of Codex's own types, quoted twice.
fn denied_by_sandbox(text: &str) -> Option<CommandReport> {
    let (_, dump) =
        text.strip_prefix("exec_command failed for ")?.split_once("Sandbox(Denied { output: ")?;
    let (_, output) = dump.split_once(r#"aggregated_output: StreamOutput { text: \""#)?;
    let output = unescape(output.rsplit_once(r#"\", truncated_after_lines"#)?.0);
    Some(CommandReport {
        exit_code: markup::number(dump.split_once("exit_code: ")?.1),
        session: None,
        text: format!("{}\n[denied by the sandbox]", unescape(&output).trim_end()),
    })
}

/// Whether this is what `exec_command` returns to a script.
pub fn is_command_result(text: &str) -> bool {
    let wrapped: Wrapped = Json::new(text).parse();
    wrapped.output.is_string() && wrapped.wall_time_seconds.exists()
}

/// The result of a tool other than the shell. An MCP result can be its blocks, as JSON in a string.
pub fn without_heading(text: &str) -> Cow<'_, str> {
    let Some((_, rest)) = text
        .split_once('\n')
        .filter(|(first, _)| first.starts_with("Wall time: ") && first.ends_with(" seconds"))
    else {
        return text.into();
    };
    let output =
        without_count(rest.strip_prefix("Output:").unwrap_or(rest).trim_start_matches('\n'));
    let blocks = markup::blocks(Json::new(output));
    if output.starts_with('[')
        && !blocks.is_empty()
        && blocks.iter().all(|block| block.kind.is("text") || block.image().is_some())
    {
        markup::plain(Json::new(output)).into()
    } else {
        output.into()
    }
}

/// Older logs wrap the output once more.
pub fn unwrapped(output: Json<'_>) -> Json<'_> {
    if output.is_object() { output.parse::<Wrapped>().content } else { output }
}

/// The start of a long result, if that holds all of its heading. The rest is mostly never drawn.
fn telling_start(output: Json<'_>) -> Option<Cow<'_, str>> {
    let start = output.head();
    let (heading, shown) = start.split_once("\nOutput:\n")?;
    let is_plain = heading.starts_with("Chunk ID: ") || heading.starts_with("Exit code: ");
    (is_plain && shown.trim().len() > 100).then_some(start)
}

/// Returns the outcome, and the session's number if the command is still running.
pub fn read(tool: &Tool, wrapped: Json, cx: &Context) -> (Outcome, Option<i64>) {
    let output = unwrapped(wrapped);
    let start = telling_start(output);
    let is_whole = start.is_none();
    let text = start.unwrap_or_else(|| markup::plain(output).into());
    let first = text.lines().next().unwrap_or_default();
    let last = if first.starts_with("Wall time") {
        text.lines().nth(1).unwrap_or_default()
    } else {
        first
    };
    if last.starts_with("aborted by user") || last == "aborted" {
        return (Outcome::of(Status::Cancelled), None);
    }
    let cause = if first == "Script failed" { text.split_once("\nScript error:\n") } else { None };
    let cause = cause.and_then(|pair| pair.1.lines().next()).unwrap_or(first);
    if REFUSALS.iter().any(|start| cause.starts_with(start))
        || (cause.starts_with("exec_command failed") && cause.contains("Rejected("))
    {
        return (Outcome::of(Status::Rejected), None);
    }
    let failed = FAILURES.iter().any(|start| first.starts_with(start))
        || wrapped.parse::<Wrapped>().success.raw() == "false";
    let status = if failed { Status::Failed } else { Status::Succeeded };
    if !failed && !matches!(tool.shape, Shape::Shell | Shape::Patch) {
        return (tool.read_result(output, status, cx), None);
    }
    let found = report(&text);
    let mut outcome =
        Outcome::of(if found.session.is_some() { Status::Background } else { status });
    outcome.exit_code = found.exit_code;
    outcome.has_complaint = tool.has_complaint(if is_whole { &found.text } else { output.raw() });
    if found.exit_code.is_some_and(|code| code != 0)
        && found.text.starts_with("command timed out after ")
    {
        outcome.fail("timed out");
    }
    if !found.text.trim().is_empty() {
        outcome.reply =
            Reply::Output(cx.body(output, |output| report(&markup::plain(output)).text));
    }
    (outcome, found.session)
}
