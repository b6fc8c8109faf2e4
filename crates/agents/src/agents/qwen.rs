//! Qwen Code. It is a fork of Gemini CLI whose stream has Claude Code's envelope, and so borrows
//! from both.

mod acp;
mod client;
mod log;
mod saved;
mod usage;
mod wording;

use std::borrow::Cow;

use super::{claude, gemini};
use crate::{
    acp::{client::ClientNotes, quirks::Quirks, wire::Update},
    agent::{Agent, Profile},
    decode::{
        format::{Evidence, Format},
        tool::{
            arguments::Argument,
            outcome::{Outcome, Rest, ResultText},
            shape::{Shape, ToolTable},
        },
        user_message::UserMessage,
    },
    json::Members,
    saved::logs::SavedLogs,
};

const VERSION_FIELD: &str = "qwen_code_version";

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_shell_command", "Shell", Shape::Shell),
        ("read_file", "ReadFile", Shape::Read),
        ("read_many_files", "ReadFile", Shape::Read),
        ("grep_search", "Grep", Shape::Search),
        ("search_file_content", "Grep", Shape::Search),
        ("glob", "Glob", Shape::Search),
        ("list_directory", "ListFiles", Shape::List),
        ("edit", "Edit", Shape::Edit),
        ("replace", "Edit", Shape::Edit),
        ("notebook_edit", "NotebookEdit", Shape::Edit),
        ("write_file", "WriteFile", Shape::Write),
        ("agent", "Agent", Shape::Agent),
        ("task", "Agent", Shape::Agent),
        ("workflow", "Workflow", Shape::Agent),
        ("send_message", "SendMessage", Shape::Agent),
        ("todo_write", "Todo", Shape::Todo),
        ("exit_plan_mode", "ExitPlanMode", Shape::Proposal),
        ("save_memory", "SaveMemory", Shape::Memory),
        ("tool_call", "ToolCall", Shape::Wrapper),
        ("tool_search", "ToolSearch", Shape::Other),
        ("web_fetch", "WebFetch", Shape::Other),
        ("web_search", "WebSearch", Shape::WebSearch),
        ("ask_user_question", "Question", Shape::Question),
    ],
    arguments: &[
        ("absolute_path", Argument::Path),
        ("notebook_path", Argument::Path),
        ("dir_path", Argument::Path),
        ("include", Argument::Paths),
        ("dir_path", Argument::WorkingDirectory),
        ("new_source", Argument::NewText),
        ("subagent_type", Argument::Subagent),
        ("plan", Argument::Proposal),
        ("fact", Argument::Topic),
    ],
    placeholder_titles: &["ToolCall", "Shell", "ReadFile", "ReadFolder", "SearchText", "FindFiles"],
};

pub struct Qwen;

impl Agent for Qwen {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "qwen",
            title: "Qwen Code",
            launch: &["qwen", "--acp"],
            install: "npm install -g @qwen-code/qwen-code",
            headless: Some("qwen -o stream-json -p 'fix it'"),
            export: None,
        }
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &client::NOTES
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::QwenQuirks)
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        acp::recognise(call)
    }

    fn formats(&self) -> &'static [Format] {
        const STREAM: Format = Format {
            name: "Qwen Code's stream",
            recognise: |record| {
                let is_typical =
                    record.has(VERSION_FIELD) || (record.has("uuid") && !record.has("timestamp"));
                let shared = claude::wire::recognise_stream(record, &Qwen, VERSION_FIELD);
                // Between its start and its first call, only the order of its keys is its own.
                let keys = record.keys().filter(|key| *key != "subtype");
                let is_in_order = keys.take(3).eq(["type", "uuid", "session_id"]);
                let ordered = Evidence::Likely.when(is_in_order && shared != Evidence::None);
                shared.max(ordered).when(is_typical)
            },
            decoder: || {
                Box::new(claude::messages::Messages::new(&Qwen, VERSION_FIELD).with_usage_so_far())
            },
        };
        &[log::FORMAT, STREAM]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::QwenLogs)
    }

    fn is_memory(&self, components: &[&str]) -> bool {
        match components {
            [".qwen", "projects", _, "memory", _, ..] | [".qwen", "memories", _, ..] => true,
            _ => claude::saved::is_memory_elsewhere(components),
        }
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".qwen", "plans" | "tmp", _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        arguments.get("subagent_type").text().eq_ignore_ascii_case("explore")
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        gemini::wording::clean_result(shape, text)
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        wording::read_user_message(text)
    }

    fn without_mention_link<'a>(&self, prompt: &'a str) -> Option<&'a str> {
        gemini::user::without_absolute_mention(prompt)
    }
}
