//! Formats that are not read, but are known well enough to be refused by name.

use super::{claude::Claude, qwen::Qwen};
use crate::{
    agent::Agent,
    json::{Json, Members},
};

pub struct UnreadFormat {
    pub name: &'static str,
    /// Whether its records would pass for those of a format that is read. The first then ends the
    /// input. The others are named only if nothing could be read.
    pub misleads: bool,
    recognise: fn(&Members) -> bool,
}

/// The format of which this record is typical.
pub fn format_of(record: &Members) -> Option<&'static UnreadFormat> {
    FORMATS.iter().find(|format| (format.recognise)(record))
}

const fn lookalike(name: &'static str, recognise: fn(&Members) -> bool) -> UnreadFormat {
    UnreadFormat { name, misleads: true, recognise }
}

const fn distinct(name: &'static str, recognise: fn(&Members) -> bool) -> UnreadFormat {
    UnreadFormat { name, misleads: false, recognise }
}

static FORMATS: &[UnreadFormat] = &[
    lookalike("Droid's stream", |record| {
        (is_strange_init(record) && offers(record, "Execute"))
            || (is_of_type(record, "tool_call") && has_all(record, &["toolId", "toolName"]))
    }),
    lookalike("another agent's imitation of Claude Code's stream", |record| {
        let tools = record.get("tools").items();
        let is_own = |tool: &Json| !tool.text().starts_with("mcp__");
        let is_known = |tool: &Json| {
            [Claude.tools(), Qwen.tools()].iter().any(|table| table.find(&tool.text()).is_some())
        };
        is_strange_init(record)
            && (record.keys().any(|key| key.ends_with("_version"))
                || (tools.iter().any(is_own) && !tools.iter().any(is_known)))
    }),
    distinct("Droid's log", |record| is_of_type(record, "session_start") && record.has("title")),
];

fn is_of_type(record: &Members, kind: &str) -> bool {
    record.get("type").is(kind)
}

fn has_all(record: &Members, keys: &[&str]) -> bool {
    keys.iter().all(|key| record.has(key))
}

/// Whether the record opens a stream as Claude Code's does, without its version or Qwen Code's.
fn is_strange_init(record: &Members) -> bool {
    record.get("subtype").is("init")
        && !record.has("claude_code_version")
        && !record.has("qwen_code_version")
}

fn offers(record: &Members, tool: &str) -> bool {
    record.get("tools").items().iter().any(|name| name.is(tool))
}
