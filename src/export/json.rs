//! A conversation as one JSON object a line. `docs/export.md` promises every field.

use std::{
    io::{self, Write},
    time::SystemTime,
};

use serde_json::{Value, json};
use toolfold_core::{
    Block, BlockKind, CallResult, CallView, Category, Diff, Layout, Status,
    internal::{
        LineCounts, Report,
        export::{Mask, Outliner, masked_diffs, whole_messages, without_controls},
    },
};

use super::{WIDTH, pass_on};
use crate::output::json::{VERSION, agent_name, inert, without_nulls};

pub fn write(report: &Report, mask: &mut dyn Mask, out: &mut dyn Write) -> io::Result<()> {
    let title = Outliner::new(Layout::new(WIDTH), mask).title(report);
    let mut lines = JsonLines { mask, text: String::new(), turn: None };
    let agent = report.agent.as_deref().map(|agent| lines.masked(agent_name(agent)));
    let models: Vec<_> = report.models.iter().map(|model| lines.masked(model)).collect();
    lines.push("conversation", None, json!({ "title": title, "agent": agent, "models": models }));
    for kept in &report.blocks {
        lines.turn = Some(kept.block.turn()).filter(|turn| *turn <= report.turns);
        lines.block(&kept.block, kept.time, None);
        pass_on(&mut lines.text, out)?;
    }
    out.write_all(lines.text.as_bytes())
}

struct JsonLines<'a> {
    mask: &'a mut dyn Mask,
    text: String,
    turn: Option<usize>,
}

impl JsonLines<'_> {
    fn push(&mut self, kind: &str, parent: Option<&str>, fields: Value) {
        let mut line =
            json!({ "version": VERSION, "type": kind, "turn": self.turn, "parent": parent });
        if let (Some(line), Value::Object(fields)) = (line.as_object_mut(), fields) {
            line.extend(fields);
        }
        self.text += &inert(&without_nulls(line));
    }

    /// A colour in the middle of a secret must not hide it from the mask.
    fn masked(&mut self, text: &str) -> String {
        self.mask.apply(&without_controls(text)).into_owned()
    }

    fn block(&mut self, block: &Block, time: Option<SystemTime>, parent: Option<&str>) {
        let (kind, time) = match block.kind() {
            BlockKind::Prompt => ("prompt", time),
            BlockKind::Interjection => ("prompt", None),
            BlockKind::Prose => ("prose", None),
            BlockKind::Plan => ("plan", None),
            BlockKind::Notice => ("notice", None),
            BlockKind::Error => ("error", None),
            _ => {
                let calls = block.group().into_iter().flat_map(|group| group.calls());
                return calls.for_each(|call| self.call(call, parent));
            }
        };
        let during_turn = (block.kind() == BlockKind::Interjection).then_some(true);
        let text = self.masked(block.text().trim_matches('\n'));
        self.push(
            kind,
            parent,
            json!({ "time": time.and_then(stamp), "during_turn": during_turn, "text": text }),
        );
    }

    fn call(&mut self, call: CallView, parent: Option<&str>) {
        let diffs = masked_diffs(call, self.mask);
        let id = self.masked(call.id());
        let result = call.result().map(|result| match result {
            CallResult::Image(description) => format!("[{description}]"),
            _ => call.result_text(),
        });
        let [tool, subject, reason, result] =
            [call.name(), call.subject(), call.reason(), result.as_deref()]
                .map(|text| text.map(|text| self.masked(text.trim_end_matches('\n'))));
        let targets: Vec<_> = call.targets().map(|target| self.masked(target)).collect();
        let diffs: Vec<_> = diffs.into_iter().map(|(diff, text)| self.diff(diff, text)).collect();
        let fields = json!({
            "id": id,
            "tool": tool,
            "category": category(call.category()),
            "status": status(call.status()),
            "subject": subject,
            "targets": targets,
            "exit_code": call.exit_code(),
            "reason": reason,
            "time": call.started_at().and_then(stamp),
            "duration_seconds": call.duration().map(|time| time.as_millis() as f64 / 1e3),
            "by_user": call.is_by_user().then_some(true),
            "continues": call.is_continuation().then_some(true),
            "result": result,
            "diffs": diffs,
        });
        self.push("call", parent, fields);
        whole_messages(call.subagent()).iter().for_each(|block| self.block(block, None, Some(&id)));
    }

    fn diff(&mut self, diff: &Diff, text: Option<(LineCounts, String)>) -> Value {
        let (status, path, old_path) = match diff.new_path() {
            Some(path) => ("moved", path, Some(self.masked(diff.path()))),
            None if diff.is_created() => ("created", diff.path(), None),
            None if diff.is_deleted() => ("deleted", diff.path(), None),
            None => ("changed", diff.path(), None),
        };
        let (lines, hunks) = text.unzip();
        without_nulls(json!({
            "path": self.masked(path),
            "status": status,
            "old_path": old_path,
            "added": lines.map(|lines| lines.added),
            "removed": lines.map(|lines| lines.removed),
            "hunks": hunks,
        }))
    }
}

fn stamp(time: SystemTime) -> Option<String> {
    jiff::Timestamp::try_from(time).ok().map(|time| time.to_string())
}

fn category(category: Category) -> &'static str {
    match category {
        Category::Command => "command",
        Category::Search => "search",
        Category::Read => "read",
        Category::List => "list",
        Category::Edit => "edit",
        Category::Write => "write",
        Category::Agent => "agent",
        _ => "other",
    }
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Succeeded => "succeeded",
        Status::Failed => "failed",
        Status::Rejected => "rejected",
        Status::Cancelled => "cancelled",
        Status::Unfinished => "unfinished",
        Status::Unknown => "unknown",
        _ => "running",
    }
}
