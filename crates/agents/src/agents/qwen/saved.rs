//! Where Qwen Code keeps its logs.

use std::path::{Path, PathBuf};

use crate::{
    agents::claude::saved::sidechain_parent,
    saved::logs::{ListedLog, SavedLogs, children, logs_in, may_be_of, strings, variable},
};

/// Where a conversation's subagents lie, seen from `chats` and from its archive.
pub fn subagent_folders(id: &Path) -> Vec<PathBuf> {
    ["../subagents", "../../subagents"].map(|folder| Path::new(folder).join(id)).into()
}

pub struct QwenLogs;

impl SavedLogs for QwenLogs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<ListedLog> {
        let moved = variable("QWEN_RUNTIME_DIR").or_else(|| variable("QWEN_HOME"));
        let root = moved.unwrap_or_else(|| home.join(".qwen"));
        let projects =
            children(&root.join("projects")).filter(|folder| may_be_of(folder, directory));
        let folders =
            projects.flat_map(|project| ["chats", "chats/archive"].map(|name| project.join(name)));
        folders.flat_map(|folder| logs_in(&folder)).collect()
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        sidechain_parent(first_line)
    }

    fn companion_folders(&self, log: &Path, id: &str) -> Vec<PathBuf> {
        subagent_folders(id.as_ref()).into_iter().map(|folder| log.with_file_name(folder)).collect()
    }

    fn title(&self, ends: &str) -> Option<String> {
        strings(ends, "customTitle").last()
    }
}
