//! Where each agent keeps its logs. opencode keeps a database, and so is not here.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::decode::project_hash;

pub(super) struct Log {
    pub agent: &'static str,
    pub path: PathBuf,
    /// The conversation's directory, where the log's place tells it for certain.
    pub directory: Option<PathBuf>,
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The logs that may be of `directory`, or all of them.
pub(super) fn logs(directory: Option<&Path>) -> Vec<Log> {
    let home = etcetera::home_dir().unwrap_or_default();
    let claude = variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"));
    let codex = variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
    let qwen = variable("QWEN_RUNTIME_DIR")
        .or_else(|| variable("QWEN_HOME"))
        .unwrap_or_else(|| home.join(".qwen"));
    let gemini = variable("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini");

    let mut logs = Vec::new();
    let mut add = |agent, folder: &Path, directory: Option<PathBuf>| {
        let is_log = |path: &PathBuf| match agent {
            "gemini" => name(path).starts_with("session-") && name(path).contains(".json"),
            _ => name(path).ends_with(".jsonl") && !name(path).starts_with("agent-"),
        };
        logs.extend(children(folder).filter(is_log).map(|path| Log {
            agent,
            path,
            directory: directory.clone(),
        }));
    };
    for project in
        children(&claude.join("projects")).filter(|project| may_be_of(project, directory))
    {
        add("claude", &project, None);
    }
    for project in children(&qwen.join("projects")).filter(|project| may_be_of(project, directory))
    {
        add("qwen", &project.join("chats"), None);
    }
    // By year, month and day, but the first versions kept them all in one folder.
    let sessions = codex.join("sessions");
    let days =
        children(&sessions).flat_map(|year| children(&year)).flat_map(|month| children(&month));
    for day in days.chain([sessions.clone()]) {
        add("codex", &day, None);
    }
    for project in children(&gemini.join("tmp")) {
        let marked = fs::read_to_string(project.join(".project_root"))
            .ok()
            .map(|root| PathBuf::from(root.trim()));
        let hashed = directory.filter(|directory| name(&project) == project_hash(directory));
        add("gemini", &project.join("chats"), marked.or(hashed.map(Path::to_owned)));
    }
    logs
}

/// A project's folder is its path with a dash for all but letters and digits. A long one is cut.
fn may_be_of(project: &Path, directory: Option<&Path>) -> bool {
    let letters = |text: &str| {
        text.chars().filter(char::is_ascii_alphanumeric).take(80).collect::<String>().to_lowercase()
    };
    directory
        .is_none_or(|directory| letters(name(project)) == letters(&directory.to_string_lossy()))
}
