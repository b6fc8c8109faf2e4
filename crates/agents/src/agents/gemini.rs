//! Gemini CLI.

mod acp;
pub(super) mod display;
mod last_used;
mod log;
pub(super) mod parts;
mod plan;
mod project;
mod saved;
mod stream;
pub(super) mod user;
pub(super) mod wording;

use std::borrow::Cow;

use crate::{
    acp::{
        client::{ClientNotes, Recall},
        quirks::Quirks,
        wire::Update,
    },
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

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_shell_command", "Shell", Shape::Shell),
        ("read_file", "ReadFile", Shape::Read),
        ("read_many_files", "ReadFile", Shape::Read),
        ("grep_search", "Grep", Shape::Search),
        ("search_file_content", "Grep", Shape::Search),
        ("glob", "Glob", Shape::Search),
        ("list_directory", "ListFiles", Shape::List),
        ("replace", "Edit", Shape::Edit),
        ("write_file", "WriteFile", Shape::Write),
        ("invoke_agent", "Agent", Shape::Agent),
        ("delegate_to_agent", "Agent", Shape::Agent),
        ("codebase_investigator", "Agent", Shape::Agent),
        ("write_todos", "Todo", Shape::Todo),
        ("save_memory", "SaveMemory", Shape::Memory),
        ("web_fetch", "WebFetch", Shape::Other),
        ("google_web_search", "WebSearch", Shape::WebSearch),
        ("exit_plan_mode", "ExitPlanMode", Shape::Proposal),
        ("ask_user", "Question", Shape::Question),
    ],
    arguments: &[
        ("absolute_path", Argument::Path),
        ("dir_path", Argument::Path),
        ("include", Argument::Paths),
        ("dir_path", Argument::WorkingDirectory),
        ("allow_multiple", Argument::ReplaceAll),
        ("fact", Argument::Topic),
    ],
    placeholder_titles: &[
        "ReadFolder",
        "SearchText",
        "FindFiles",
        "WriteTodos",
        "ReadFile",
        "Shell",
    ],
};

pub struct Gemini;

impl Agent for Gemini {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "gemini",
            title: "Gemini CLI",
            launch: &["gemini", "--acp"],
            install: "npm install -g @google/gemini-cli",
            headless: Some("gemini -o stream-json -p 'fix it'"),
            export: None,
        }
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            misreads_links: true,
            drops_images_beside_files: true,
            model_recall: Recall::Logged,
            last_used: Some(last_used::read),
            ..ClientNotes::NONE
        }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::GeminiQuirks)
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        let id = call.tool_call_id.text();
        Evidence::Likely
            .when(id.split_once("__").is_some_and(|(name, _)| TOOLS.find(name).is_some()))
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::GeminiLogs)
    }

    fn is_memory(&self, components: &[&str]) -> bool {
        matches!(components, [".gemini", "tmp", _, "memory", _, ..])
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".gemini", "tmp", _, _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        match arguments.get("agent_name").string() {
            Some(name) => matches!(&*name, "codebase_investigator" | "cli_help"),
            // The investigator was once a tool of its own.
            None => arguments.has("objective"),
        }
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        wording::clean_result(shape, text)
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        user::read_user_message(text)
    }

    fn without_mention_link<'a>(&self, prompt: &'a str) -> Option<&'a str> {
        user::without_absolute_mention(prompt)
    }
}
