//! Grok Build. Its log and its stream are both made of ACP's updates.

mod acp;
mod edits;
mod log;
mod messages;
mod saved;
mod spawns;
mod stream;

use toolfold_core::Status;

use crate::{
    acp::{quirks::Quirks, wire::Update},
    agent::{Agent, Profile},
    decode::{
        format::{Evidence, Format},
        tool::{
            arguments::Argument,
            outcome::{Outcome, Rest, ResultText},
            shape::{Shape, ToolTable},
        },
    },
    json::Members,
    saved::logs::SavedLogs,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_terminal_command", "Shell", Shape::Shell),
        ("read_file", "ReadFile", Shape::Read),
        ("grep", "Grep", Shape::Search),
        ("list_dir", "ListFiles", Shape::List),
        ("search_replace", "Edit", Shape::Edit),
        ("write", "WriteFile", Shape::Write),
        ("spawn_subagent", "Agent", Shape::Agent),
        ("todo_write", "Todo", Shape::Todo),
        ("ask_user_question", "Question", Shape::Question),
        ("web_search", "WebSearch", Shape::WebSearch),
        ("web_fetch", "WebFetch", Shape::Other),
    ],
    arguments: &[("target_file", Argument::Path), ("target_directory", Argument::Path)],
    placeholder_titles: &[],
};

pub struct Grok;

impl Agent for Grok {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "grok",
            title: "Grok Build",
            launch: &["grok", "agent", "stdio"],
            install: "npm install -g @xai-official/grok",
            headless: Some("grok --output-format streaming-json -p 'fix it'"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT, messages::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::GrokLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        arguments.get("subagent_type").is("explore")
    }

    fn read_result(&self, outcome: &mut Outcome, _: Shape, text: &ResultText) -> Rest {
        if !outcome.is(Status::Failed) {
            return Rest::Verbatim;
        }
        let head = text.head();
        let is_denied = head.starts_with("Tool `")
            && head.contains("` was not executed: Denied by permission policy");
        if is_denied || head.starts_with("User rejected the execution") {
            outcome.status = Some(Status::Rejected);
            return Rest::Nothing;
        }
        Rest::Verbatim
    }

    /// Its handshake gives no name.
    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        Evidence::Certain.when(call.meta.has(acp::TOOL_META))
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::GrokQuirks::default())
    }
}
