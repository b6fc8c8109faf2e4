//! Where Claude Code keeps its logs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::{
    json::{Json, Members},
    saved::{
        area::is_named_under,
        interface::{Interface, LifeSign, Signs, Statement, command_line},
        logs::{
            Bookkeeping, ListedLog, SavedLogs, Survey, file_name, side_file, strings, variable,
        },
        marked::{self, Reach, said},
    },
};

fn root(home: &Path) -> PathBuf {
    variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude"))
}

/// The user's `autoMemoryDirectory`. A log does not name it.
pub static MOVED_MEMORY: LazyLock<Option<String>> = LazyLock::new(|| {
    let home = etcetera::home_dir().ok()?;
    let settings = side_file(&root(&home).join("settings.json"));
    let directory = strings(&settings, "autoMemoryDirectory").next()?;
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

static INTERFACE: Interface = Interface {
    signs: Signs::StatusFiles {
        folder: |log| Some(log.ancestors().nth(3)?.join("sessions")),
        read: |file| LifeSign::from_json(file, with_status),
    },
    resume: Some(|saved| command_line(["claude", "--resume", &saved.id])),
    ..Interface::UNKNOWN
};

fn with_status(sign: LifeSign, fields: &Members) -> LifeSign {
    let statement = match &*fields.get("status").text() {
        "waiting" if fields.get("waitingFor").is("dialog open") => Some(Statement::InDialog),
        "waiting" => Some(Statement::Waiting),
        "busy" => Some(Statement::Busy),
        // With `shell`, the turn is over and a command runs on in the background.
        "idle" | "shell" => Some(Statement::Idle),
        _ => None,
    };
    // It is written `SESSION:@WINDOW.%PANE`.
    let pane = fields.get("tmux").text().rsplit_once('.').map(|(_, pane)| pane.to_owned());
    LifeSign { statement, pane, ..sign }
}

impl SavedLogs for ClaudeLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let worktrees = survey.area.map(|area| area.directory().join(WORKTREES));
        let is_worktree = |project: &Path| {
            worktrees.as_ref().is_some_and(|worktrees| is_named_under(project, worktrees))
        };
        let projects =
            survey.unread.children(&root(survey.home).join("projects")).filter(|project| {
                has_chosen_name(project) || is_worktree(project) || survey.wants(project)
            });
        projects.flat_map(|project| survey.unread.logs_in(&project)).collect()
    }

    fn parent(&self, stem: &str, first_line: &str) -> Option<String> {
        let by_name = || strings(first_line, "sessionId").next().unwrap_or_default();
        sidechain_parent(first_line).or_else(|| stem.starts_with("agent-").then(by_name))
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        let own = log.with_extension("");
        let runs = own.join(super::workflow::RUNS).read_dir().into_iter().flatten().flatten();
        ["subagents", "tool-results"]
            .map(|folder| own.join(folder))
            .into_iter()
            .chain(runs.map(|run| run.path()))
            .collect()
    }

    fn repository<'a>(&self, directory: &'a Path) -> &'a Path {
        let worktrees = directory.parent().filter(|parent| parent.ends_with(WORKTREES));
        worktrees.and_then(|path| path.ancestors().nth(2)).unwrap_or(directory)
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        let (mut custom, mut generated, mut moved_to) = (None, None, None);
        let mut summaries = HashMap::new();
        marked::lines(log, &["Title\"", "relocatedCwd\"", "leafUuid\""], |line| {
            let record: Members = Json::new(line).parse();
            let text = |key| said(record.get(key));
            match &*record.get("type").text() {
                "custom-title" => custom = text("customTitle").or(custom.take()),
                "ai-title" => generated = text("aiTitle").or(generated.take()),
                "relocated" => moved_to = text("relocatedCwd").map(PathBuf::from),
                "summary" => summaries.extend(text("leafUuid").zip(text("summary"))),
                _ => {}
            }
        });
        Bookkeeping {
            title: custom.or(generated).or_else(|| own_summary(log, summaries)),
            moved_to,
        }
    }

    fn can_move(&self) -> bool {
        true
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        let is_saved = log.ancestors().nth(2)?.ends_with("projects");
        if is_saved { self.bookkeeping(Reach::Whole(log)).title } else { None }
    }
}

/// `CLAUDE_CODE_PROJECT_DIR_NAME` gives a folder any name, and is often set for the agent alone.
/// Other names begin as a path does: `-home` or `C--`.
fn has_chosen_name(project: &Path) -> bool {
    let name = file_name(project);
    let is_path = name.starts_with('-') || name.get(1..3) == Some("--");
    !is_path
        || variable("CLAUDE_CODE_PROJECT_DIR_NAME").is_some_and(|chosen| chosen == Path::new(name))
}

/// The summary that reaches furthest into the log. A log may also hold those of other conversations.
fn own_summary(log: Reach, mut by_leaf: HashMap<String, String>) -> Option<String> {
    let mut own = None;
    if !by_leaf.is_empty() {
        marked::lines(log, &["\"uuid\""], |line| {
            own = strings(line, "uuid").find_map(|uuid| by_leaf.remove(&uuid)).or(own.take());
        });
    }
    own
}
