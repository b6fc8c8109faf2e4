//! GitHub Copilot CLI.

mod acp;
mod calls;
mod diff;
mod records;
mod result;
mod saved;
mod thoughts;
mod usage;
mod wire;
mod wording;

use std::borrow::Cow;

use crate::{
    acp::{
        client::{ClientNotes, Recall},
        quirks::Quirks,
        wire::Update,
    },
    agent::{Agent, Profile},
    decode::{
        attachments,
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
        ("bash", "Shell", Shape::Shell),
        ("powershell", "Shell", Shape::Shell),
        ("local_shell", "Shell", Shape::Shell),
        ("read_bash", "ShellOutput", Shape::Poll),
        ("read_powershell", "ShellOutput", Shape::Poll),
        ("write_bash", "ShellInput", Shape::Poll),
        ("write_powershell", "ShellInput", Shape::Poll),
        ("stop_bash", "StopShell", Shape::Stop),
        ("stop_powershell", "StopShell", Shape::Stop),
        ("view", "ReadFile", Shape::Read),
        ("grep", "Grep", Shape::Search),
        ("rg", "Grep", Shape::Search),
        ("glob", "Glob", Shape::Search),
        ("edit", "Edit", Shape::Edit),
        ("str_replace", "Edit", Shape::Edit),
        ("apply_patch", "Edit", Shape::Patch),
        ("create", "WriteFile", Shape::Write),
        ("task", "Agent", Shape::Agent),
        ("exit_plan_mode", "ExitPlanMode", Shape::Proposal),
        ("ask_user", "Question", Shape::Question),
        ("skill", "Skill", Shape::Switch),
        ("store_memory", "SaveMemory", Shape::Memory),
        ("web_fetch", "WebFetch", Shape::Other),
        ("web_search", "WebSearch", Shape::WebSearch),
        // VS Code writes the same records, with tools of its own.
        ("run_in_terminal", "Shell", Shape::Shell),
        ("read_file", "ReadFile", Shape::Read),
        ("grep_search", "Grep", Shape::Search),
        ("file_search", "Glob", Shape::Search),
        ("list_dir", "ListFiles", Shape::List),
        ("replace_string_in_file", "Edit", Shape::Edit),
        ("create_file", "WriteFile", Shape::Write),
        ("runSubagent", "Agent", Shape::Agent),
    ],
    arguments: &[
        ("filePath", Argument::Path),
        ("old_str", Argument::OldText),
        ("new_str", Argument::NewText),
        ("oldString", Argument::OldText),
        ("newString", Argument::NewText),
        ("file_text", Argument::Content),
        ("input", Argument::Patch),
        ("message", Argument::Questions),
        ("summary", Argument::Proposal),
        ("skill", Argument::Topic),
        ("fact", Argument::Topic),
    ],
    placeholder_titles: &[],
};

pub struct Copilot;

impl Agent for Copilot {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "copilot",
            title: "Copilot CLI",
            launch: &["copilot", "--acp"],
            install: "npm install -g @github/copilot",
            headless: Some("copilot --output-format json -p 'fix it'"),
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[records::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::CopilotLogs)
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, [".copilot", "session-state", _, _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        matches!(&*arguments.get("agent_type").text(), "explore" | "code-review")
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        wording::read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        wording::clean_result(shape, text)
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        UserMessage::words(&attachments::without_link_lines(text, "[Resource link: file://"))
    }

    /// A link reaches the model as text.
    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            misreads_links: true,
            mode_recall: Recall::Restored,
            model_recall: Recall::Restored,
            ..ClientNotes::NONE
        }
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        acp::recognise(call)
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::CopilotQuirks::default())
    }
}
