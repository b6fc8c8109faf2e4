//! Where Cursor keeps its transcripts: `projects/SLUG/agent-transcripts/ID/ID.jsonl`.

use std::path::{Path, PathBuf};

use crate::saved::{
    area::is_named_after,
    interface::{Interface, command_line},
    logs::{ListedLog, SavedLogs, Survey, file_name, side_file, strings, variable},
};

pub struct CursorLogs;

const TRANSCRIPTS: &str = "agent-transcripts";
pub const SUBAGENTS: &str = "subagents";

static INTERFACE: Interface = Interface {
    resume: Some(|saved| command_line(["cursor-agent", "--resume", &saved.id])),
    ..Interface::UNKNOWN
};

impl SavedLogs for CursorLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("CURSOR_DATA_DIR").unwrap_or_else(|| survey.home.join(".cursor"));
        let mut logs = Vec::new();
        for project in survey.unread.children(&root.join("projects")).filter(|it| survey.wants(it))
        {
            let directory = trusted_directory(&project);
            for entry in survey.unread.children(&project.join(TRANSCRIPTS)) {
                // Early versions had no folders.
                let path = match file_name(&entry) {
                    name if name.ends_with(".jsonl") => entry.clone(),
                    id => entry.join(format!("{id}.jsonl")),
                };
                logs.push(ListedLog { directory: directory.clone(), ..ListedLog::at(path) });
            }
        }
        logs
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        vec![log.with_file_name(SUBAGENTS)]
    }
}

/// The project's folder that holds this transcript.
pub fn project_of(log: &Path) -> Option<&Path> {
    log.ancestors().find(|folder| folder.ends_with(TRANSCRIPTS))?.parent()
}

/// The folder's name cannot be decoded, but the CLI notes there which directory the user trusted.
pub fn trusted_directory(project: &Path) -> Option<PathBuf> {
    let marker = side_file(&project.join(".workspace-trusted"));
    let directory = PathBuf::from(strings(&marker, "workspacePath").next()?);
    is_named_after(project, &directory).then_some(directory)
}

/// The directory above `file` that the project's folder is named after.
pub fn directory_above<'a>(file: &'a str, project: &Path) -> Option<&'a str> {
    const MOST_DEPTH: usize = 32;
    let above = file.match_indices(['/', '\\']).take(MOST_DEPTH).map(|(end, _)| &file[..end]);
    above.filter(|folder| !folder.is_empty()).find(|it| is_named_after(project, Path::new(it)))
}
