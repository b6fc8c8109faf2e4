//! Cursor, whose CLI and editor write the same transcripts.

mod calls;
mod results;
mod saved;
mod stream;
mod transcript;

use crate::{
    agent::{Agent, Profile},
    decode::{
        format::Format,
        markup,
        tool::{
            arguments::Argument,
            shape::{Shape, ToolTable},
        },
        user_message::UserMessage,
    },
    saved::logs::SavedLogs,
};

/// The transcript has the names that the model uses, and the stream those of Cursor's own protocol.
const TOOLS: ToolTable = ToolTable {
    names: &[
        ("Shell", "Shell", Shape::Shell),
        ("Read", "ReadFile", Shape::Read),
        ("ReadFile", "ReadFile", Shape::Read),
        ("Grep", "Grep", Shape::Search),
        ("Glob", "Glob", Shape::Search),
        ("SemanticSearch", "Search", Shape::Search),
        ("LS", "ListFiles", Shape::List),
        ("StrReplace", "Edit", Shape::Edit),
        ("ApplyPatch", "Edit", Shape::Patch),
        ("EditNotebook", "NotebookEdit", Shape::Edit),
        ("Delete", "Delete", Shape::Edit),
        ("Write", "WriteFile", Shape::Write),
        ("Task", "Agent", Shape::Agent),
        ("TodoWrite", "Todo", Shape::Todo),
        ("WebSearch", "WebSearch", Shape::WebSearch),
        ("shellToolCall", "Shell", Shape::Shell),
        ("readToolCall", "ReadFile", Shape::Read),
        ("grepToolCall", "Grep", Shape::Search),
        ("globToolCall", "Glob", Shape::Search),
        ("semSearchToolCall", "Search", Shape::Search),
        ("lsToolCall", "ListFiles", Shape::List),
        ("editToolCall", "Edit", Shape::Edit),
        ("deleteToolCall", "Delete", Shape::Edit),
        ("writeToolCall", "WriteFile", Shape::Write),
        ("taskToolCall", "Agent", Shape::Agent),
        ("updateTodosToolCall", "Todo", Shape::Todo),
        ("webSearchToolCall", "WebSearch", Shape::WebSearch),
    ],
    arguments: &[
        ("target_notebook", Argument::Path),
        ("glob_pattern", Argument::Pattern),
        ("globPattern", Argument::Pattern),
        ("search_term", Argument::Query),
        ("searchTerm", Argument::Query),
        ("working_directory", Argument::WorkingDirectory),
        ("workingDirectory", Argument::WorkingDirectory),
        ("contents", Argument::Content),
        ("fileText", Argument::Content),
    ],
    placeholder_titles: &[],
};

pub struct Cursor;

impl Agent for Cursor {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "cursor",
            title: "Cursor",
            launch: &["cursor-agent", "acp"],
            install: "curl -fsS https://cursor.com/install | bash",
            headless: Some("cursor-agent -p 'fix it' --output-format stream-json"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[stream::FORMAT, transcript::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::CursorLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".cursor", "projects", _, "agent-tools", _, ..])
    }

    /// What stands around the query is the time, and what the editor had open.
    fn read_user_message(&self, text: &str) -> UserMessage {
        match markup::inside(text, "user_query") {
            Some(query) if text.trim_start().starts_with(['<', '[']) => UserMessage::words(query),
            _ if text.starts_with("<user_info>") => UserMessage::Nothing,
            _ => UserMessage::words(text),
        }
    }

    /// None of its departures from ACP is known, so the guesses for any agent serve it best.
    fn has_acp_name(&self, _: &str) -> bool {
        false
    }
}
