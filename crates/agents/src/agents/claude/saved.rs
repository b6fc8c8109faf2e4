//! Where Claude Code keeps its logs.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::saved::logs::{
    ListedLog, SavedLogs, children, file_name, letters, logs_in, may_be_of, strings, variable,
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

/// The conversation of a record that is marked as a subagent's.
pub fn sidechain_parent(first_line: &str) -> Option<String> {
    let parent = || strings(first_line, "sessionId").next().unwrap_or_default();
    first_line.contains(r#""isSidechain":true"#).then(parent)
}

/// Whether a path lies in a project's memory under a settings folder that was moved. A project's
/// folder is still its path with dashes.
pub fn is_memory_elsewhere(components: &[&str]) -> bool {
    matches!(components, ["projects", project, "memory", _, ..] if project.starts_with('-'))
}

pub struct ClaudeLogs;

const WORKTREES: &str = ".claude/worktrees";

impl SavedLogs for ClaudeLogs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<ListedLog> {
        let worktrees = directory.map(|path| letters(&path.join(WORKTREES).to_string_lossy()));
        let is_worktree = |project: &Path| {
            worktrees.as_ref().is_some_and(|start| letters(file_name(project)).starts_with(start))
        };
        let projects = children(&root(home).join("projects"))
            .filter(|project| is_worktree(project) || may_be_of(project, directory));
        projects.flat_map(|project| logs_in(&project)).collect()
    }

    fn parent(&self, stem: &str, first_line: &str) -> Option<String> {
        let by_name = || strings(first_line, "sessionId").next().unwrap_or_default();
        sidechain_parent(first_line).or_else(|| stem.starts_with("agent-").then(by_name))
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        ["subagents", "tool-results"].map(|folder| log.with_extension("").join(folder)).into()
    }

    fn repository<'a>(&self, directory: &'a Path) -> &'a Path {
        let worktrees = directory.parent().filter(|parent| parent.ends_with(WORKTREES));
        worktrees.and_then(|path| path.ancestors().nth(2)).unwrap_or(directory)
    }

    fn title(&self, ends: &str) -> Option<String> {
        // A log may begin with the summaries of other conversations.
        let is_own = |line: &&str| {
            strings(line, "leafUuid").all(|leaf| strings(ends, "uuid").any(|uuid| uuid == leaf))
        };
        let summaries = ends.lines().filter(|line| line.contains(r#""type":"summary""#));
        let summary = || summaries.filter(is_own).flat_map(|line| strings(line, "summary")).last();
        strings(ends, "customTitle")
            .last()
            .or_else(|| strings(ends, "aiTitle").last())
            .or_else(summary)
    }
}
