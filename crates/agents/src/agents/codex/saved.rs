//! Where Codex keeps its logs.

use std::{path::Path, sync::LazyLock};

use crate::saved::logs::{Log, SavedLogs, children, logs_in, strings, variable};

pub static MOVED_MEMORY: LazyLock<Option<String>> =
    LazyLock::new(|| Some(variable("CODEX_HOME")?.join("memories").to_string_lossy().into_owned()));

pub struct Logs;

const UUID_BYTES: usize = 36;

impl SavedLogs for Logs {
    fn find(&self, home: &Path, _: Option<&Path>) -> Vec<Log> {
        let sessions =
            variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("sessions");
        // By year, month and day, but the first versions kept them all in one folder.
        let days =
            children(&sessions).flat_map(|year| children(&year)).flat_map(|month| children(&month));
        days.chain([sessions.clone()]).flat_map(|day| logs_in(&day)).collect()
    }

    fn is_subagent(&self, first_line: &str) -> bool {
        strings(first_line, "parent_thread_id").next().is_some()
            || first_line.contains(r#""source":{"subagent""#)
    }

    /// The name is `rollout-TIME-ID`.
    fn id(&self, stem: &str, _: &str) -> Option<String> {
        stem.get(stem.len().saturating_sub(UUID_BYTES)..).map(str::to_owned)
    }
}
