//! Where Grok Build keeps its logs.

use std::path::{Path, PathBuf};

use crate::{
    input::file_end,
    json::{Json, Members},
    saved::{
        interface::{Interface, Statement, command_line},
        logs::{ListedLog, SavedLogs, Survey, file_name, side_file, variable},
        marked::said,
    },
};

const LOG: &str = "updates.jsonl";

/// What the log itself does not tell.
pub struct GrokSummary {
    pub directory: Option<String>,
    pub branch: Option<String>,
    title: Option<String>,
    is_subagent: bool,
}

impl GrokSummary {
    pub fn beside(log: &Path) -> Self {
        let is_in_place = log.ends_with(LOG);
        let text =
            if is_in_place { side_file(&log.with_file_name("summary.json")) } else { "".into() };
        let summary: Members = Json::new(text.trim()).parse();
        Self {
            directory: said(summary.get("info").parse::<Members>().get("cwd")),
            branch: said(summary.get("head_branch")),
            title: said(summary.get("generated_title")),
            is_subagent: summary.get("session_kind").text().starts_with("subagent"),
        }
    }
}

pub struct GrokLogs;

static INTERFACE: Interface = Interface {
    resume: Some(|saved| command_line(["grok", "--resume", &saved.id])),
    read_side_file: Some(awaits_approval),
    // A subagent's request is not among the conversation's own events.
    read_title: Some(|title| title.starts_with("⚠ Action Required").then_some(Statement::Waiting)),
    ..Interface::UNKNOWN
};

/// Only `events.jsonl` tells of a request for approval, and of its end.
fn awaits_approval(log: &Path) -> Option<Statement> {
    const END: u64 = 4096;
    let end = file_end(&log.with_file_name("events.jsonl"), END).ok()?;
    let last = end.lines().rev().find_map(|line| {
        match &*Json::new(line).parse::<Members>().get("type").text() {
            "permission_requested" => Some(true),
            "permission_resolved" | "turn_started" | "turn_ended" => Some(false),
            _ => None,
        }
    });
    last?.then_some(Statement::Waiting)
}

impl SavedLogs for GrokLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("GROK_HOME").unwrap_or_else(|| survey.home.join(".grok"));
        let projects = survey.unread.children(&root.join("sessions"));
        let logs = projects.flat_map(|it| survey.unread.children(&it)).map(|it| it.join(LOG));
        let listed = |log: PathBuf| {
            let GrokSummary { directory, title, is_subagent, .. } = GrokSummary::beside(&log);
            let directory = directory.map(PathBuf::from);
            (!is_subagent).then(|| ListedLog { directory, title, ..ListedLog::at(log) })
        };
        logs.filter_map(listed).collect()
    }

    /// A subagent is a conversation beside its parent, whose folder `subagents` names it.
    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        let Some(own) = log.parent() else { return Vec::new() };
        let named = own.join("subagents").read_dir().into_iter().flatten().flatten();
        named.map(|entry| own.with_file_name(entry.file_name())).collect()
    }

    fn id(&self, log: &Path, _: &str) -> Option<String> {
        Some(file_name(log.parent()?).to_owned())
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        GrokSummary::beside(log).title
    }
}
