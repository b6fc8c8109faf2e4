//! Kimi Code.

mod acp;
mod calls;
mod edits;
mod history;
mod log;
mod saved;
mod stream;
mod wording;

use std::borrow::Cow;

use crate::{
    acp::{client::ClientNotes, quirks::Quirks},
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
    json::Members,
    saved::logs::SavedLogs,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("Bash", "Shell", Shape::Shell),
        ("Read", "ReadFile", Shape::Read),
        ("ReadMediaFile", "ReadFile", Shape::Read),
        ("Grep", "Grep", Shape::Search),
        ("Glob", "Glob", Shape::Search),
        ("Edit", "Edit", Shape::Edit),
        ("Write", "WriteFile", Shape::Write),
        ("Agent", "Agent", Shape::Agent),
        ("AgentSwarm", "Agent", Shape::Agent),
        ("TodoList", "Todo", Shape::Todo),
        ("AskUserQuestion", "Question", Shape::Question),
        ("WebSearch", "WebSearch", Shape::WebSearch),
        ("FetchURL", "WebFetch", Shape::Other),
        ("EnterPlanMode", "EnterPlanMode", Shape::Switch),
        ("Skill", "Skill", Shape::Switch),
    ],
    arguments: &[("cwd", Argument::WorkingDirectory), ("skill", Argument::Topic)],
    placeholder_titles: &[],
};

pub struct Kimi;

impl Agent for Kimi {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "kimi",
            title: "Kimi Code",
            launch: &["kimi", "acp"],
            install: "npm install -g @moonshot-ai/kimi-code",
            headless: Some("kimi --output-format stream-json -p 'fix it'"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::KimiLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".kimi-code", "sessions", _, _, _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        matches!(&*arguments.get("subagent_type").text(), "explore" | "plan")
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        wording::clean_result(shape, text).into()
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        // A subagent's task follows the state of the repository, or an empty element in its place.
        let task = match text.strip_prefix("<git-context") {
            Some(rest) if rest.starts_with('>') => {
                rest.split_once("</git-context>").unwrap_or_default().1
            }
            Some(rest) => rest.split_once("/>").map_or(text, |(_, task)| task),
            None => text,
        };
        UserMessage::words(markup::without(task, &["system-reminder"]))
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes { spending_is_only_logged: true, ..ClientNotes::NONE }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::KimiQuirks::default())
    }
}
