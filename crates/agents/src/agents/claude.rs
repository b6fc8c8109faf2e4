//! Claude Code.

pub(super) mod acp;
mod background;
mod calls;
mod details;
mod last_used;
pub(super) mod messages;
mod moves;
mod partial;
mod problems;
mod queue;
pub(super) mod saved;
mod sidechains;
mod tasks;
mod usage;
pub(super) mod user;
pub(super) mod wire;
mod wording;
mod workflow;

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
    json::{Json, Members},
    saved::logs::SavedLogs,
    shell::Syntax,
};

const TOOLS: ToolTable = ToolTable {
    names: &[
        ("Bash", "Shell", Shape::Shell),
        ("PowerShell", "Shell", Shape::Shell),
        ("Read", "ReadFile", Shape::Read),
        ("NotebookRead", "ReadFile", Shape::Read),
        ("Grep", "Grep", Shape::Search),
        ("Glob", "Glob", Shape::Search),
        ("LS", "ListFiles", Shape::List),
        ("Edit", "Edit", Shape::Edit),
        ("MultiEdit", "Edit", Shape::Edit),
        ("NotebookEdit", "NotebookEdit", Shape::Edit),
        ("Write", "WriteFile", Shape::Write),
        ("Agent", "Agent", Shape::Agent),
        ("Task", "Agent", Shape::Agent),
        ("Workflow", "Workflow", Shape::Agent),
        ("SendMessage", "SendMessage", Shape::Agent),
        ("TodoWrite", "Todo", Shape::Todo),
        ("TaskCreate", "Todo", Shape::Task),
        ("TaskUpdate", "Todo", Shape::Task),
        ("ExitPlanMode", "ExitPlanMode", Shape::Proposal),
        ("BashOutput", "BashOutput", Shape::Poll),
        ("TaskOutput", "TaskOutput", Shape::Poll),
        ("AgentOutputTool", "TaskOutput", Shape::Poll),
        ("TaskStop", "TaskStop", Shape::Stop),
        ("KillShell", "TaskStop", Shape::Stop),
        ("KillBash", "TaskStop", Shape::Stop),
        ("AskUserQuestion", "Question", Shape::Question),
        ("EnterPlanMode", "EnterPlanMode", Shape::Switch),
        ("Skill", "Skill", Shape::Switch),
        ("WebSearch", "WebSearch", Shape::WebSearch),
        // These run on the API's servers.
        ("web_search", "WebSearch", Shape::WebSearch),
        ("web_fetch", "WebFetch", Shape::Other),
        // The first ACP adapter served these through an MCP server of its own.
        ("mcp__acp__Read", "ReadFile", Shape::Read),
        ("mcp__acp__Edit", "Edit", Shape::Edit),
        ("mcp__acp__Write", "WriteFile", Shape::Write),
        ("mcp__acp__Bash", "Shell", Shape::Shell),
    ],
    arguments: &[
        ("notebook_path", Argument::Path),
        ("new_source", Argument::NewText),
        ("subagent_type", Argument::Subagent),
        ("plan", Argument::Proposal),
        ("skill", Argument::Topic),
    ],
    placeholder_titles: &["Terminal", "Read File", "grep", "Find", "Preparing file…"],
};

pub struct Claude;

impl Agent for Claude {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "claude",
            title: "Claude Code",
            launch: &["claude-agent-acp"],
            install: "npm install -g @agentclientprotocol/claude-agent-acp",
            headless: Some("claude -p 'fix it' --output-format stream-json --verbose"),
            export: None,
        }
    }

    fn tools(&self) -> &'static ToolTable {
        &TOOLS
    }

    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes {
            drops_unread_steering: true,
            model_recall: Recall::Restored,
            mode_recall: Recall::Logged,
            last_used: Some(last_used::read),
            clearing_commands: &["clear", "reset"],
            own_answer: acp::own_answer,
            wants_output_deltas: true,
            session_meta: background::subscription,
            ..ClientNotes::NONE
        }
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(acp::ClaudeQuirks::default())
    }

    fn recognise_acp_call(&self, _: &str, call: &Update) -> Evidence {
        acp::recognise(call)
    }

    fn formats(&self) -> &'static [Format] {
        &[Format {
            name: "Claude Code's stream or log",
            recognise: |record| wire::recognise(record, &Claude),
            decoder: || Box::new(messages::Messages::new(&Claude, wire::VERSION_FIELD)),
        }]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&saved::ClaudeLogs)
    }

    fn reads_through_shell(&self) -> bool {
        true
    }

    fn shell_syntax(&self, native: &str) -> Option<Syntax> {
        Some(if native == "PowerShell" { Syntax::PowerShell } else { Syntax::Posix })
    }

    /// A workflow is named by its arguments, or in the `meta` at the top of its script.
    fn task_name(&self, arguments: Json) -> Option<String> {
        let arguments: Members = arguments.parse();
        let in_script = || {
            let script = arguments.get("script").head();
            let value = script.split_once("meta")?.1.split_once("name:")?.1.trim_start();
            let quote = value.chars().next().filter(|c| "'\"`".contains(*c))?;
            Some(value[1..].split_once(quote)?.0.to_owned())
        };
        arguments
            .get("name")
            .or(arguments.get("scriptPath"))
            .string()
            .map(String::from)
            .or_else(in_script)
    }

    fn moved_memory(&self) -> Option<&'static str> {
        saved::MOVED_MEMORY.as_deref()
    }

    fn is_memory(&self, components: &[&str]) -> bool {
        match components {
            [".claude", "projects", _, "memory", _, ..] => true,
            _ => saved::is_memory_elsewhere(components),
        }
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        // A second account's folder has a name such as `.claude-work`.
        matches!(components, [folder, "plans", _, ..] if folder.starts_with(".claude"))
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        matches!(&*arguments.get("subagent_type").text(), "Explore" | "Plan" | "claude-code-guide")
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
        attachments::without_markdown_link(prompt)
    }
}
