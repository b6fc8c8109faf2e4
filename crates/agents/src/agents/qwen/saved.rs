//! Where Qwen Code keeps its logs.

use std::path::Path;

use crate::saved::logs::{Log, SavedLogs, children, logs_in, may_be_of, strings, variable};

pub struct Logs;

impl SavedLogs for Logs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<Log> {
        let moved = variable("QWEN_RUNTIME_DIR").or_else(|| variable("QWEN_HOME"));
        let root = moved.unwrap_or_else(|| home.join(".qwen"));
        let projects =
            children(&root.join("projects")).filter(|folder| may_be_of(folder, directory));
        projects.flat_map(|project| logs_in(&project.join("chats"))).collect()
    }

    fn is_subagent(&self, first_line: &str) -> bool {
        first_line.contains(r#""isSidechain":true"#)
    }

    fn title(&self, part: &str) -> Option<String> {
        strings(part, "customTitle").last()
    }
}
