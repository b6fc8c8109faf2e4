//! What `summary --json` prints. `docs/summary.md` promises every field.

use std::fmt::Write;

use serde_json::{Value, json};
use toolfold_core::internal::{ChangedFile, FailedCommand, Fate, Report};

/// Raised only if a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// One line.
pub fn line(report: &Report) -> String {
    let (spent, known) = (report.spent, |count: u64| Some(count).filter(|count| *count > 0));
    let (input, output) = (known(spent.usage.input()), known(spent.usage.output()));
    let tokens = input.or(output).map(|_| present(json!({ "input": input, "output": output })));
    let started = report.started.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let stopped = report
        .stopped
        .iter()
        .map(|call| json!({ "tool": call.name, "subject": call.subject, "status": call.word() }));
    let summary = present(json!({
        "version": VERSION,
        "title": report.title,
        "agent": report.agent,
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
        "stopped": stopped.collect::<Value>(),
        "open_steps": report.open_steps().collect::<Value>(),
        "error": report.error.as_ref().map(|(text, _)| text),
        "answer": report.answer.as_ref().map(|(text, _)| text.trim()),
    }));
    inert(&summary)
}

fn file(file: &ChangedFile) -> Value {
    let (status, old_path) = match &file.fate {
        Fate::Changed => ("changed", None),
        Fate::Created => ("created", None),
        Fate::Deleted => ("deleted", None),
        Fate::Moved(from) => ("moved", Some(from)),
    };
    present(json!({
        "path": file.path,
        "added": file.lines.map(|lines| lines.added),
        "removed": file.lines.map(|lines| lines.removed),
        "status": status,
        "old_path": old_path,
        "exact": file.hunks.is_ok(),
    }))
}

fn command(command: &FailedCommand) -> Value {
    present(json!({
        "command": command.command,
        "exit_code": command.exit_code,
        "cause": command.cause,
    }))
}

/// The object without the fields that are not known.
pub fn present(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The value on a line of its own. The runner of GitHub Actions would take `##[` for a command.
pub fn inert(value: &Value) -> String {
    escape_controls(&value.to_string()).replace("##[", r"##\u005b") + "\n"
}

/// JSON allows these characters as they are, but a terminal may act on them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
