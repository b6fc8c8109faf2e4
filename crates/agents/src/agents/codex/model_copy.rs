//! A result as Codex words it for the model. For a patch that fails, and in the oldest logs for
//! everything, there is no other.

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
    json::{Json, Object, wire},
};

wire! {
    struct Wrapped {
        output: Json<'a>,
        content: Json<'a>,
        success: Json<'a>,
        exit_code: Json<'a>,
        session_id: Json<'a>,
        metadata: Object<Metadata<'a>>,
    }

    struct Metadata {
        exit_code: Json<'a>,
    }
}

const REFUSALS: [&str; 3] =
    ["exec command rejected by user", "patch rejected", "approval policy is"];
const FAILURES: [&str; 9] = [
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
pub struct Report {
    pub exit_code: Option<i64>,
    /// The number under which a command that has not ended can be polled.
    pub session: Option<i64>,
    pub text: String,
}

/// Takes off the JSON or the lines of heading that surround a command's output.
pub fn report(text: &str) -> Report {
    let wrapped: Wrapped = Json::new(text).parse();
    if wrapped.output.is_string() {
        let exit_code = wrapped.exit_code.or(wrapped.metadata.exit_code).int();
        return Report {
            exit_code,
            session: wrapped.session_id.int(),
            text: wrapped.output.text().into_owned(),
        };
    }
    let has_heading = ["Command: ", "Chunk ID: ", "Exit code: ", "Wall time", "Script "]
        .iter()
        .any(|start| text.starts_with(start));
    let Some((heading, output)) = text.split_once("\nOutput:\n").filter(|_| has_heading) else {
        return Report { text: text.to_owned(), ..Report::default() };
    };
    let field =
        |name| heading.lines().rev().find_map(|line| markup::number(line.strip_prefix(name)?));
    Report {
        exit_code: field("Process exited with code ").or_else(|| field("Exit code: ")),
        session: field("Process running with session ID "),
        text: output.trim_start_matches("\nScript error:\n").to_owned(),
    }
}

/// Older logs wrap the output once more.
pub fn unwrapped(output: Json<'_>) -> Json<'_> {
    if output.is_object() { output.parse::<Wrapped>().content } else { output }
}

/// Returns the outcome, and the session's number if the command is still running.
pub fn read(tool: &Tool, wrapped: Json, cx: &Context) -> (Outcome, Option<i64>) {
    let output = unwrapped(wrapped);
    let text = markup::plain(output);
    let first = text.lines().next().unwrap_or_default();
    let last = if first.starts_with("Wall time") {
        text.lines().nth(1).unwrap_or_default()
    } else {
        first
    };
    if last.starts_with("aborted by user") || last == "aborted" {
        return (Outcome::of(Status::Cancelled), None);
    }
    let cause = text.split_once("\nScript error:\n").filter(|_| first == "Script failed");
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
    if !found.text.trim().is_empty() {
        outcome.reply =
            Reply::Output(cx.body(output, |output| report(&markup::plain(output)).text));
    }
    (outcome, found.session)
}
