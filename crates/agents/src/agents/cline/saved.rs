//! Where Cline keeps its logs.

use std::path::{Path, PathBuf};

use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, Statement, command_line},
        logs::{ListedLog, SavedLogs, Survey, file_name, side_file, variable},
        marked::said,
    },
};

/// How a log's name ends, after its id.
pub const MESSAGES: &str = ".messages.json";

/// `ID.json`, with what the log itself does not tell.
pub struct ClineManifest {
    pub directory: Option<String>,
    pub branch: Option<String>,
    title: Option<String>,
    status: String,
}

impl ClineManifest {
    pub fn beside(log: &Path) -> Self {
        let id = file_name(log).strip_suffix(MESSAGES);
        let text = id.map(|id| side_file(&log.with_file_name(format!("{id}.json"))));
        let text = text.unwrap_or_default();
        let manifest: Members = Json::new(text.trim()).parse();
        let metadata: Members = manifest.get("metadata").parse();
        // Until it is named, its title is the start of the first prompt.
        let is_named = |title: &String| !manifest.get("prompt").text().contains(title);
        Self {
            directory: said(manifest.get("cwd")),
            branch: said(metadata.get("git").parse::<Members>().get("branch")),
            title: said(metadata.get("title")).filter(is_named),
            status: manifest.get("status").text().into_owned(),
        }
    }
}

pub struct ClineLogs;

static INTERFACE: Interface = Interface {
    read_side_file: Some(status),
    daemon_argument: Some("--cline-hub-daemon"),
    resume: Some(|saved| command_line(["cline", "--id", &saved.id])),
    ..Interface::UNKNOWN
};

/// The manifest also has a process's id, but keeps the old one when the conversation is resumed.
fn status(log: &Path) -> Option<Statement> {
    match &*ClineManifest::beside(log).status {
        "pending" => Some(Statement::Waiting),
        // It is also `running` while it asks a question, which only the log tells.
        "running" | "" => None,
        _ => Some(Statement::Idle),
    }
}

impl SavedLogs for ClineLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("CLINE_DIR").unwrap_or_else(|| survey.home.join(".cline"));
        let data = variable("CLINE_DATA_DIR").unwrap_or_else(|| root.join("data"));
        let listed = |folder: PathBuf| {
            let log = folder.join(format!("{}{MESSAGES}", file_name(&folder)));
            let ClineManifest { directory, title, .. } = ClineManifest::beside(&log);
            ListedLog { directory: directory.map(PathBuf::from), title, ..ListedLog::at(log) }
        };
        survey.unread.children(&data.join("sessions")).map(listed).collect()
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        log.parent().map(Path::to_owned).into_iter().collect()
    }

    fn id(&self, log: &Path, _: &str) -> Option<String> {
        file_name(log).strip_suffix(MESSAGES).map(String::from)
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        ClineManifest::beside(log).title
    }
}
