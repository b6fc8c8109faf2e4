//! Antigravity, whose CLI and editor write the same logs.

mod arguments;
mod log;
mod saved;
mod stream;
mod tasks;
mod wording;

use std::borrow::Cow;

use crate::{
    agent::{Agent, Profile},
    decode::{
        format::Format,
        markup,
        tool::{
            arguments::Argument,
            outcome::{Outcome, Rest, ResultText},
            shape::{Shape, ToolTable},
        },
        user_message::UserMessage,
    },
    saved::logs::SavedLogs,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("run_command", "Shell", Shape::Shell),
        ("view_file", "ReadFile", Shape::Read),
        ("grep_search", "Grep", Shape::Search),
        ("find_by_name", "Glob", Shape::Search),
        ("list_dir", "ListFiles", Shape::List),
        ("replace_file_content", "Edit", Shape::Edit),
        ("multi_replace_file_content", "Edit", Shape::Edit),
        ("write_to_file", "WriteFile", Shape::Write),
        ("invoke_subagent", "Agent", Shape::Agent),
        ("search_web", "WebSearch", Shape::WebSearch),
        ("read_url_content", "WebFetch", Shape::Other),
    ],
    arguments: &[
        ("CommandLine", Argument::Command),
        ("Cwd", Argument::WorkingDirectory),
        ("AbsolutePath", Argument::Path),
        ("TargetFile", Argument::Path),
        ("DirectoryPath", Argument::Path),
        ("Query", Argument::Query),
        ("Pattern", Argument::Pattern),
        ("Url", Argument::Url),
        ("CodeContent", Argument::Content),
        ("TargetContent", Argument::OldText),
        ("ReplacementContent", Argument::NewText),
        ("AllowMultiple", Argument::ReplaceAll),
        ("ReplacementChunks", Argument::Edits),
        ("Role", Argument::Task),
        ("Prompt", Argument::Task),
    ],
    placeholder_titles: &[],
};

pub struct Antigravity;

impl Agent for Antigravity {
    /// `agy` speaks no ACP. The server that does is a download of its own, with no place on the path.
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "antigravity",
            title: "Antigravity",
            launch: &[],
            install: "",
            headless: Some("agy -p 'fix it' --output-format stream-json"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::AntigravityLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    /// Its plans, task lists and walkthroughs.
    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".gemini", product, "brain", _, _, ..] if saved::is_product(product))
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, &text.head())
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        wording::clean_result(shape, text)
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        UserMessage::words(markup::unwrapped(text, "USER_REQUEST"))
    }

    /// None of its departures from ACP is known, so the guesses for any agent serve it best.
    fn has_acp_name(&self, _: &str) -> bool {
        false
    }
}
