//! Where Claude Code keeps its logs.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::saved::logs::{
    Log, SavedLogs, children, file_name, logs_in, may_be_of, strings, variable,
};

fn root(home: &Path) -> PathBuf {
    variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

/// The user's `autoMemoryDirectory`. A log does not name it.
pub static MOVED_MEMORY: LazyLock<Option<String>> = LazyLock::new(|| {
    let home = etcetera::home_dir().ok()?;
    let path = Some(root(&home).join("settings.json")).filter(|path| path.is_file())?;
    let directory = strings(&std::fs::read_to_string(path).ok()?, "autoMemoryDirectory").next()?;
    Some(match directory.strip_prefix("~/") {
        Some(relative) => home.join(relative).to_string_lossy().into_owned(),
        None => directory,
    })
});

pub struct Logs;

impl SavedLogs for Logs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<Log> {
        let root = root(home);
        let projects =
            children(&root.join("projects")).filter(|folder| may_be_of(folder, directory));
        let logs = projects.flat_map(|project| logs_in(&project));
        logs.filter(|log| !file_name(&log.path).starts_with("agent-")).collect()
    }

    fn is_subagent(&self, first_line: &str) -> bool {
        first_line.contains(r#""isSidechain":true"#)
    }

    fn title(&self, part: &str) -> Option<String> {
        let summaries = part.lines().filter(|line| line.contains(r#""type":"summary""#));
        let summary = || summaries.flat_map(|line| strings(line, "summary")).last();
        strings(part, "customTitle")
            .last()
            .or_else(|| strings(part, "aiTitle").last())
            .or_else(summary)
    }
}
