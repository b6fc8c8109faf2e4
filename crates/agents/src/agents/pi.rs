//! pi.

mod acp;
mod calls;
mod diff;
mod records;
mod saved;
mod tree;
mod wording;

use std::borrow::Cow;

pub(super) use self::records::FORMAT;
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
    saved::logs::SavedLogs,
    shell::Syntax,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("bash", "Shell", Shape::Shell),
        ("powershell", "Shell", Shape::Shell),
        ("read", "ReadFile", Shape::Read),
        ("grep", "Grep", Shape::Search),
        ("find", "Glob", Shape::Search),
        ("ls", "ListFiles", Shape::List),
        ("edit", "Edit", Shape::Edit),
        ("write", "WriteFile", Shape::Write),
    ],
    arguments: &[("oldText", Argument::OldText), ("newText", Argument::NewText)],
    placeholder_titles: &[],
};

pub struct Pi;

impl Agent for Pi {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "pi",
            title: "pi",
            launch: &["pi-acp"],
            install: "npm install -g @earendil-works/pi-coding-agent pi-acp",
            headless: Some("pi --mode json 'fix it'"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::PiLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn reads_through_shell(&self) -> bool {
        true
    }

    fn shell_syntax(&self, native: &str) -> Option<Syntax> {
        Some(if native == "powershell" { Syntax::PowerShell } else { Syntax::Posix })
    }

    /// Models copy the `@` of a mention.
    fn meant_path<'a>(&self, written: Cow<'a, str>) -> Cow<'a, str> {
        match written.strip_prefix('@') {
            Some(path) => path.to_owned().into(),
            None => written,
        }
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        if shape == Shape::Shell { wording::output(text) } else { text }.into()
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        wording::read_user_message(text)
    }

    /// The two letters stand in many other names.
    fn has_acp_name(&self, name: &str) -> bool {
        name == "pi" || name.starts_with("pi-")
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        acp::recognise(call)
    }

    /// A link reaches the model as text.
    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            misreads_links: true,
            spending_is_only_logged: true,
            mode_recall: Recall::Restored,
            model_recall: Recall::Restored,
            ..ClientNotes::NONE
        }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::PiQuirks::default())
    }
}
