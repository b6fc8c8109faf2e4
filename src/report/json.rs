//! What `summary --json` prints. `docs/summary.md` promises every field.

use serde_json::{Value, json};
use toolfold_core::internal::{ChangeKind, ChangedFile, FailedCommand, Report, first_words};

use crate::output::json::{VERSION, agent_name, inert, without_nulls};

const MOST_MESSAGE_BYTES: usize = 4000;
const MOST_CAUSE_BYTES: usize = 400;

/// One line.
pub fn line(report: &Report) -> String {
    let (spent, known) = (report.spent, |count: u64| Some(count).filter(|count| *count > 0));
    let (input, output) = (known(spent.usage.input()), known(spent.usage.output()));
    let tokens =
        input.or(output).map(|_| without_nulls(json!({ "input": input, "output": output })));
    let started = report.started.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let stopped = report
        .stopped
        .iter()
        .map(|call| json!({ "tool": call.name, "subject": call.subject, "status": call.word() }));
    let summary = without_nulls(json!({
        "version": VERSION,
        "title": report.title.as_deref().map(first_words),
        "agent": report.agent.as_deref().map(agent_name),
        "models": Some(&report.models).filter(|models| !models.is_empty()),
        "branch": report.branch,
        "turns": report.turns,
        "started_at": started.map(|time| time.to_string()),
        "duration_seconds": spent.duration.map(|time| time.as_millis() as f64 / 1e3),
        "tokens": tokens,
        // Sums and differences of decimal fractions are a little off.
        "cost_usd": spent.cost.map(|cost| (cost * 1e8).round() / 1e8),
        "files": report.files.iter().map(file).collect::<Value>(),
        "failing": report.failing.iter().map(command).collect::<Value>(),
        "recovered": report.recovered.iter().map(command).collect::<Value>(),
        "lacks_exit_codes": report.lacks_exit_codes,
        "failed_subagents": report.failed_subagents.iter().map(|(task, _)| first_words(task)).collect::<Value>(),
        "stopped": stopped.collect::<Value>(),
        "open_steps": report.open_steps().collect::<Value>(),
        "interrupted": report.was_interrupted,
        "error": report.error.as_ref().map(|(text, _)| start(text, MOST_MESSAGE_BYTES)),
        "answer": report.answer.as_ref().map(|(text, _)| start(text, MOST_MESSAGE_BYTES).trim()),
    }));
    inert(&summary)
}

pub fn file(file: &ChangedFile) -> Value {
    let (status, old_path) = match &file.kind {
        ChangeKind::Changed => ("changed", None),
        ChangeKind::Created => ("created", None),
        ChangeKind::Deleted => ("deleted", None),
        ChangeKind::Moved(from) => ("moved", Some(from)),
    };
    without_nulls(json!({
        "path": file.path,
        "added": file.lines.map(|lines| lines.added),
        "removed": file.lines.map(|lines| lines.removed),
        "status": status,
        "old_path": old_path,
        "exact": file.hunks.is_ok(),
        "aside": file.is_aside.then_some(true),
    }))
}

fn command(command: &FailedCommand) -> Value {
    without_nulls(json!({
        "command": command.command,
        "exit_code": command.exit_code,
        "cause": command.cause.as_ref().map(|cause| start(cause, MOST_CAUSE_BYTES).trim_end()),
    }))
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.ceil_char_boundary(bytes)]
}
