//! An agent's own interface: the signs of life that it leaves, and how it is taken back into a conversation.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use super::{logs::side_file, skim::Saved};
use crate::json::{Json, Members};

pub struct Interface {
    /// The name of its program, if that is not the agent's.
    pub program: Option<&'static str>,
    pub signs: Signs,
    /// The command line that goes on with a conversation, when it is run in that one's directory.
    pub resume: Option<fn(&Saved) -> Vec<OsString>>,
    /// What it says of itself in a file beside this log. It counts only during a turn.
    pub read_side_file: Option<fn(&Path) -> Option<Statement>>,
    /// What it says of itself by its window's title.
    pub read_title: Option<fn(&str) -> Option<Statement>>,
    /// The argument by which its processes without a window are known.
    pub daemon_argument: Option<&'static str>,
    /// Whether a call that the user turns down ends the turn, with no record of that.
    pub stops_at_refusal: bool,
}

impl Interface {
    /// Nothing is known but that its program has the agent's name.
    pub const UNKNOWN: Self = Self {
        program: None,
        signs: Signs::None,
        resume: None,
        read_side_file: None,
        read_title: None,
        daemon_argument: None,
        stops_at_refusal: false,
    };
}

/// What it keeps on disk while it has a conversation open. All of it can outlive a kill.
#[derive(Clone, Copy)]
pub enum Signs {
    None,
    /// A file for each process, in a folder that is found from the log.
    StatusFiles {
        folder: fn(&Path) -> Option<PathBuf>,
        read: fn(&Path) -> Option<LifeSign>,
    },
    /// Files beside the log, whose names give a process's id.
    BesideLog {
        pid: fn(&str) -> Option<u32>,
    },
    /// A file that it locks. Its earlier versions have none.
    Lock(fn(&Saved) -> Option<PathBuf>),
}

/// What a status file says.
pub struct LifeSign {
    pub conversation: String,
    pub pid: u32,
    /// When the process began, in the ticks since booting that Linux counts.
    pub start_ticks: Option<u64>,
    pub statement: Option<Statement>,
    /// The id of its pane in tmux.
    pub pane: Option<String>,
}

/// What an agent says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    Waiting,
    /// A dialog is open, which is the user's own unless a turn is under way.
    InDialog,
    Busy,
    Idle,
}

impl LifeSign {
    /// Reads the fields that Claude Code and its relatives share, and lets `complete` add others.
    /// Keys lie beside such files, so no file of another kind is opened.
    pub fn from_json(file: &Path, complete: fn(Self, &Members) -> Self) -> Option<Self> {
        if file.extension()? != "json" {
            return None;
        }
        let text = side_file(file);
        let fields: Members = Json::new(text.trim()).parse();
        let sign = Self {
            conversation: fields.get("sessionId").string()?.into_owned(),
            pid: fields.get("pid").int()?.try_into().ok()?,
            start_ticks: fields.get("procStart").scalar().parse().ok(),
            statement: None,
            pane: None,
        };
        Some(complete(sign, &fields))
    }
}

pub fn command_line<const N: usize>(words: [&str; N]) -> Vec<OsString> {
    words.map(OsString::from).into()
}
