//! opencode.

mod acp;
mod metadata;
pub(super) mod parts;
#[cfg(feature = "discovery")]
pub(super) mod saved;
mod snapshot;
mod undo;
mod wording;

use std::borrow::Cow;

use crate::{
    acp::{
        client::{ClientNotes, Recall, Steering},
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
    },
    json::Members,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("bash", "Shell", Shape::Shell),
        ("read", "ReadFile", Shape::Read),
        ("grep", "Grep", Shape::Search),
        ("glob", "Glob", Shape::Search),
        ("list", "ListFiles", Shape::List),
        ("edit", "Edit", Shape::Edit),
        ("multiedit", "Edit", Shape::Edit),
        ("apply_patch", "Edit", Shape::Patch),
        ("patch", "Edit", Shape::Patch),
        ("write", "WriteFile", Shape::Write),
        ("task", "Agent", Shape::Agent),
        ("todowrite", "Todo", Shape::Todo),
        ("webfetch", "WebFetch", Shape::Other),
        ("websearch", "WebSearch", Shape::WebSearch),
        ("question", "Question", Shape::Question),
    ],
    arguments: &[
        ("filePath", Argument::Path),
        ("filepath", Argument::Path),
        ("workdir", Argument::WorkingDirectory),
        ("oldString", Argument::OldText),
        ("newString", Argument::NewText),
        ("replaceAll", Argument::ReplaceAll),
        ("patchText", Argument::Patch),
        ("subagent_type", Argument::Subagent),
    ],
    placeholder_titles: &[],
};

pub struct Opencode;

impl Agent for Opencode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "opencode",
            title: "opencode",
            launch: &["opencode", "acp"],
            install: "npm install -g opencode-ai",
            headless: Some("opencode run --format json 'fix it'"),
            export: Some("opencode export ID"),
        }
    }

    #[cfg(feature = "discovery")]
    fn saved_logs(&self) -> Option<&'static dyn crate::saved::logs::SavedLogs> {
        Some(&saved::Database { name: "opencode", variable: "OPENCODE_DB" })
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    /// It does not advertise its steering. Both prompts are answered at the end of the turn.
    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            steering: Steering::SecondPrompt,
            mode_recall: Recall::Restored,
            model_recall: Recall::Restored,
            ..ClientNotes::NONE
        }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::OpencodeQuirks)
    }

    fn recognise_acp_call(&self, session: &str, _: &Update) -> Evidence {
        Evidence::Possible.when(session.starts_with("ses_"))
    }

    fn formats(&self) -> &'static [Format] {
        &[parts::FORMAT]
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, ["share", "opencode", "plans", _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        arguments.get("subagent_type").is("explore")
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        wording::clean_result(shape, text).into()
    }
}
