//! Where Kimi Code keeps its logs.

use std::path::{Path, PathBuf};

use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, command_line},
        logs::{ListedLog, SavedLogs, Survey, file_name, side_file, variable},
        marked::said,
    },
};

/// In a conversation's folder.
const LOG: &str = "agents/main/wire.jsonl";

fn folder_of(log: &Path) -> Option<&Path> {
    if log.ends_with(LOG) { log.ancestors().nth(3) } else { None }
}

pub struct KimiState {
    pub directory: Option<String>,
    title: Option<String>,
}

impl KimiState {
    pub fn beside(log: &Path) -> Self {
        let text = folder_of(log).map(|it| side_file(&it.join("state.json"))).unwrap_or_default();
        let state: Members = Json::new(text.trim()).parse();
        // Until it is named, its title is the first prompt.
        let is_named =
            state.get("isCustomTitle").is_true() || state.get("titleKind").is("generated");
        Self {
            directory: said(state.get("cwd").or(state.get("workDir"))),
            title: if is_named { said(state.get("title")) } else { None },
        }
    }
}

pub struct KimiLogs;

static INTERFACE: Interface = Interface {
    resume: Some(|saved| command_line(["kimi", "-r", &saved.id])),
    ..Interface::UNKNOWN
};

impl SavedLogs for KimiLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("KIMI_CODE_HOME").unwrap_or_else(|| survey.home.join(".kimi-code"));
        let projects = survey.unread.children(&root.join("sessions"));
        let logs = projects.flat_map(|it| survey.unread.children(&it)).map(|it| it.join(LOG));
        let listed = |log: PathBuf| {
            let KimiState { directory, title } = KimiState::beside(&log);
            ListedLog { directory: directory.map(PathBuf::from), title, ..ListedLog::at(log) }
        };
        logs.map(listed).collect()
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        let Some(folder) = folder_of(log) else { return Vec::new() };
        let agents = folder.join("agents").read_dir().into_iter().flatten().flatten();
        agents.map(|entry| entry.path()).filter(|agent| !agent.ends_with("main")).collect()
    }

    fn id(&self, log: &Path, _: &str) -> Option<String> {
        Some(file_name(folder_of(log)?).to_owned())
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        KimiState::beside(log).title
    }
}
