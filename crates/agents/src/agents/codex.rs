//! Codex: `exec --json`, and its logs from the first format to the current one.

pub(super) mod acp;
mod item;
mod last_used;
mod log;
mod model_copy;
mod prose;
mod questions;
mod saved;
mod script;
mod stream;
mod usage;
mod user;

use std::borrow::Cow;

use crate::{
    acp::{
        client::{ClientNotes, PlanningOption, Recall},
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
    saved::logs::SavedLogs,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("exec_command", "Shell", Shape::Shell),
        ("shell", "Shell", Shape::Shell),
        ("shell_command", "Shell", Shape::Shell),
        ("local_shell", "Shell", Shape::Shell),
        ("container.exec", "Shell", Shape::Shell),
        ("read_file", "ReadFile", Shape::Read),
        ("view_image", "ReadFile", Shape::Read),
        ("grep_files", "Grep", Shape::Search),
        ("list_dir", "ListFiles", Shape::List),
        ("apply_patch", "Edit", Shape::Patch),
        ("update_plan", "Todo", Shape::Todo),
        ("spawn_agent", "Agent", Shape::Agent),
        ("wait_agent", "WaitForAgent", Shape::Agent),
        ("send_input", "SendMessage", Shape::Agent),
        ("send_message", "SendMessage", Shape::Agent),
        ("followup_task", "SendMessage", Shape::Agent),
        ("write_stdin", "ShellInput", Shape::Other),
        ("web_search", "WebSearch", Shape::WebSearch),
        ("request_user_input", "Question", Shape::Question),
        ("close_agent", "CloseAgent", Shape::Stop),
        ("image_generation", "ImageGeneration", Shape::Other),
    ],
    arguments: &[
        ("command", Argument::Command),
        ("cmd", Argument::Command),
        ("workdir", Argument::WorkingDirectory),
        ("shell", Argument::Shell),
        ("dir_path", Argument::Path),
        ("input", Argument::Patch),
        ("plan", Argument::Steps),
        ("task_name", Argument::Task),
    ],
    placeholder_titles: &["Editing files", "wait"],
};

pub struct Codex;

impl Agent for Codex {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "codex",
            title: "Codex",
            launch: &["codex-acp"],
            install: "npm install -g @agentclientprotocol/codex-acp",
            headless: Some("codex exec --json 'fix it'"),
            export: None,
        }
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            drops_unread_steering: true,
            mode_recall: Recall::Logged,
            model_recall: Recall::Logged,
            last_used: Some(last_used::read),
            is_locked: acp::is_locked,
            own_answer: questions::own_answer,
            planning: Some(PlanningOption { id: "collaboration_mode", on: "plan", off: "default" }),
            plan_approvals: &["Implement the plan.", "Implement the approved plan."],
            ..ClientNotes::NONE
        }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::CodexQuirks::default())
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        acp::recognise(call)
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT, stream::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::CodexLogs)
    }

    fn reads_through_shell(&self) -> bool {
        true
    }

    fn wraps_commands(&self) -> bool {
        true
    }

    fn is_memory(&self, components: &[&str]) -> bool {
        matches!(components, [".codex", "memories", _, ..])
    }

    fn moved_memory(&self) -> Option<&'static str> {
        saved::MOVED_MEMORY.as_deref()
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        if shape == Shape::Question {
            outcome.answers = questions::answers(&text.whole());
        }
        Rest::Output
    }

    fn clean_result<'a>(&self, _: Shape, text: &'a str) -> Cow<'a, str> {
        model_copy::without_heading(text)
    }

    fn read_user_message(&self, text: &str) -> UserMessage {
        user::read_user_message(text)
    }

    fn without_mention_link<'a>(&self, prompt: &'a str) -> Option<&'a str> {
        attachments::without_markdown_link(prompt)
    }
}
