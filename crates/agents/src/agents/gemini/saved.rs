//! Where Gemini CLI keeps its logs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::project::project_hash;
use crate::saved::logs::{ListedLog, SavedLogs, children, file_name, strings, variable};

pub struct GeminiLogs;

impl SavedLogs for GeminiLogs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<ListedLog> {
        let root = variable("GEMINI_CLI_HOME").unwrap_or_else(|| home.to_owned()).join(".gemini");
        let mut logs = Vec::new();
        for project in children(&root.join("tmp")) {
            let marked = fs::read_to_string(project.join(".project_root")).ok();
            let hashed =
                directory.filter(|directory| file_name(&project) == project_hash(directory));
            let directory =
                marked.map(|root| PathBuf::from(root.trim())).or(hashed.map(Path::to_owned));
            let is_log = |path: &PathBuf| {
                file_name(path).starts_with("session-") && file_name(path).contains(".json")
            };
            let paths = children(&project.join("chats")).filter(is_log);
            logs.extend(
                paths.map(|path| ListedLog { directory: directory.clone(), ..ListedLog::at(path) }),
            );
        }
        logs
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        strings(first_line, "kind").any(|kind| kind == "subagent").then(String::new)
    }

    fn companion_folders(&self, log: &Path, id: &str) -> Vec<PathBuf> {
        let is_a_name = id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        is_a_name.then(|| log.with_file_name(id)).into_iter().collect()
    }

    fn is_of(&self, head: &str, directory: &Path) -> bool {
        head.contains(&project_hash(directory))
    }

    fn id(&self, _: &str, head: &str) -> Option<String> {
        strings(head, "sessionId").next()
    }

    fn title(&self, ends: &str) -> Option<String> {
        let sets_header =
            |line: &&str| line.contains(r#"{"$set":"#) && !line.contains(r#""messages""#);
        ends.lines().filter(sets_header).flat_map(|line| strings(line, "summary")).last()
    }
}
