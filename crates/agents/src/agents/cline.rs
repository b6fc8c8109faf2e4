//! Cline's command-line program. Its older extension has another format, which is not read.

mod acp;
mod calls;
mod edits;
mod log;
mod results;
mod saved;
mod stream;

use crate::{
    acp::{client::ClientNotes, quirks::Quirks},
    agent::{Agent, Profile},
    decode::{
        format::Format,
        tool::{
            arguments::Argument,
            shape::{Shape, ToolTable},
        },
        user_message::UserMessage,
    },
    saved::logs::SavedLogs,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_commands", "Shell", Shape::Shell),
        ("read_files", "ReadFile", Shape::Read),
        ("search_codebase", "Grep", Shape::Search),
        ("editor", "Edit", Shape::Edit),
        ("apply_patch", "Edit", Shape::Patch),
        ("spawn_agent", "Agent", Shape::Agent),
        ("ask_question", "Question", Shape::Question),
        ("fetch_web_content", "WebFetch", Shape::Other),
    ],
    arguments: &[
        ("files", Argument::Paths),
        ("queries", Argument::Patterns),
        ("commands", Argument::Commands),
        ("old_text", Argument::OldText),
        ("new_text", Argument::NewText),
        ("input", Argument::Patch),
        ("task", Argument::Task),
        ("question", Argument::Questions),
    ],
    placeholder_titles: &[],
};

pub struct Cline;

impl Agent for Cline {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "cline",
            title: "Cline",
            launch: &["cline", "--acp"],
            install: "npm install -g cline",
            headless: Some("cline --json --act 'fix it'"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::ClineLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        if text.starts_with("[SYSTEM]") || text.starts_with("<hook_context ") {
            return UserMessage::Nothing;
        }
        let inside = text
            .strip_prefix("<user_input")
            .and_then(|rest| rest.split_once('>')?.1.trim_end().strip_suffix("</user_input>"));
        UserMessage::words(inside.unwrap_or(text))
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes { spending_is_only_logged: true, ..ClientNotes::NONE }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::ClineQuirks::default())
    }
}
