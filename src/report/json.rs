//! What `summary --json` prints. `docs/summary.md` promises every field.

use std::{num::NonZeroU64, path::Path};

use serde_json::{Value, json};
use toolfold_agents::internal::saved;
use toolfold_core::internal::{
    Attention, AttentionKind, ChangeKind, ChangedFile, Check, CheckResult, Commit, DirectorySource,
    FailedCommand, Report, Spent, Stint, Unseen, UnseenKind, first_words,
};

use crate::output::json::{VERSION, agent_name, inert, without_nulls};

const MOST_MESSAGE_BYTES: usize = 4000;
const MOST_CAUSE_BYTES: usize = 400;

/// One line. `has_turns` adds the row of each turn.
pub fn line(report: &Report, log: Option<&Path>, has_turns: bool) -> String {
    let (spent, delivered) = (report.spent, &report.delivered);
    let agent = report.agent.as_deref().map(agent_name);
    let started = report.started.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let stopped = report
        .stopped
        .iter()
        .map(|call| json!({ "tool": call.name, "subject": call.subject, "status": call.word() }));
    let summary = without_nulls(json!({
        "version": VERSION,
        "id": log.zip(agent).and_then(|(log, agent)| saved::id_of(log, agent)),
        "path": log.map(Path::to_string_lossy),
        "directory": (report.directory_source != DirectorySource::Assumed).then_some(&report.directory),
        "title": report.title.as_deref().map(first_words),
        "agent": agent,
        "state": report.state.map(|state| state.word()),
        "models": Some(&report.models).filter(|models| !models.is_empty()),
        "branch": report.branch,
        "turns": report.turns,
        "started_at": started.map(|time| time.to_string()),
        "duration_seconds": seconds(spent),
        "tokens": tokens(spent),
        "cost_usd": dollars(spent),
        "attention": report.attention.iter().map(attention).collect::<Value>(),
        "checks": report.checks.iter().map(check).collect::<Value>(),
        "files": report.files.iter().map(file).collect::<Value>(),
        "unseen": report.unseen.iter().map(unseen).collect::<Value>(),
        "commits": delivered.commits.iter().map(commit).collect::<Value>(),
        "pull_requests": delivered.pull_requests,
        "failing": report.failing.iter().map(command).collect::<Value>(),
        "recovered": report.recovered.iter().map(command).collect::<Value>(),
        "lacks_exit_codes": report.lacks_exit_codes,
        "failed_subagents": report.failed_subagents.iter().map(|task| first_words(task)).collect::<Value>(),
        "stopped": stopped.collect::<Value>(),
        "open_steps": report.open_steps().collect::<Value>(),
        "interrupted": report.was_interrupted,
        "error": report.error.as_ref().map(|(text, _)| start(text, MOST_MESSAGE_BYTES)),
        "answer": report.answer.as_ref().map(|(text, _)| start(text, MOST_MESSAGE_BYTES).trim()),
        "by_turn": has_turns.then(|| report.by_turn.iter().map(|turn| stint(report, turn, true)).collect::<Value>()),
    }));
    inert(&summary)
}

fn seconds(spent: Spent) -> Option<f64> {
    spent.duration.map(|time| time.as_millis() as f64 / 1e3)
}

fn tokens(spent: Spent) -> Option<Value> {
    let [input, output] = [spent.usage.input(), spent.usage.output()].map(NonZeroU64::new);
    input.or(output).map(|_| without_nulls(json!({ "input": input, "output": output })))
}

/// Sums and differences of decimal fractions are a little off.
fn dollars(spent: Spent) -> Option<f64> {
    spent.cost.map(|cost| (cost * 1e8).round() / 1e8)
}

fn attention(attention: &Attention) -> Value {
    let kind = match attention.kind {
        AttentionKind::Check => "check",
        AttentionKind::Delivery => "delivery",
        AttentionKind::Subagent => "subagent",
        AttentionKind::Error => "error",
        AttentionKind::Unfinished => "unfinished",
    };
    without_nulls(json!({
        "kind": kind,
        "subject": first_words(&attention.subject),
        "command": attention.command,
        "cause": attention.cause.as_deref().map(cause),
    }))
}

fn check(check: &Check) -> Value {
    let result = match check.result {
        CheckResult::Passed => "passed",
        CheckResult::Failed => "failed",
        CheckResult::Unknown => "unknown",
    };
    json!({
        "command": check.command,
        "result": result,
        "files_changed_since": check.files_changed_since,
        "changing_commands_since": check.changing_commands_since,
    })
}

fn unseen(unseen: &Unseen) -> Value {
    let kind = match unseen.kind {
        UnseenKind::Command => "command",
        UnseenKind::Subagent => "subagent",
        UnseenKind::Skipped => "skipped",
    };
    json!({ "kind": kind, "text": unseen.text })
}

fn commit(commit: &Commit) -> Value {
    without_nulls(json!({ "hash": commit.hash, "subject": commit.subject }))
}

fn stint(report: &Report, row: &Stint, is_turn: bool) -> Value {
    let standing = row.attention.iter().filter_map(|at| report.attention.get(*at));
    let subagents = row.subagents.iter().map(|subagent| stint(report, subagent, false));
    without_nulls(json!({
        "turn": row.turn,
        "prompt": row.prompt.as_deref().map(first_words),
        "duration_seconds": seconds(row.spent),
        "tokens": tokens(row.spent),
        "cost_usd": dollars(row.spent),
        "files_changed": row.files_changed,
        "attention": standing.map(attention).collect::<Value>(),
        "subagents": is_turn.then(|| subagents.collect::<Value>()),
    }))
}

fn cause(line: &str) -> &str {
    start(line, MOST_CAUSE_BYTES).trim_end()
}

pub fn file(file: &ChangedFile) -> Value {
    let (status, old_path) = status(&file.kind);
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
        "cause": command.cause.as_deref().map(cause),
    }))
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.ceil_char_boundary(bytes)]
}

/// A file's `status` and `old_path`.
pub fn status(kind: &ChangeKind) -> (&'static str, Option<&str>) {
    match kind {
        ChangeKind::Changed => ("changed", None),
        ChangeKind::Created => ("created", None),
        ChangeKind::Deleted => ("deleted", None),
        ChangeKind::Moved(from) => ("moved", Some(from)),
    }
}
