//! A diff before and after it is traced.

use std::{ops::Range, sync::Arc};

use crate::{
    digest::report::{ChangeKind, Link},
    model::{diff::LineCounts, sheet::Sheet},
};

/// One file of a diff that is to be traced.
#[derive(Clone, Debug)]
pub struct FilePatch {
    /// Where it is now, or was last.
    pub path: String,
    /// What became of it.
    pub kind: ChangeKind,
    /// As in a unified diff. Their context tells equal lines apart.
    pub hunks: String,
    /// Such as that it is binary.
    pub notes: Vec<String>,
    /// Needed only where the hunks do not tell.
    pub counts: Option<LineCounts>,
}

impl FilePatch {
    /// One without hunks or notes.
    pub fn new(path: String, kind: ChangeKind) -> Self {
        Self { path, kind, hunks: String::new(), notes: Vec::new(), counts: None }
    }
}

/// A file of a diff, with the origin of each hunk.
#[derive(Clone, Debug)]
pub struct TracedFile {
    /// Where it is now, or was last.
    pub path: String,
    /// What became of it.
    pub kind: ChangeKind,
    /// What a reader must know beside its lines.
    pub notes: Vec<String>,
    /// Over the whole file.
    pub counts: LineCounts,
    /// Its lines.
    pub sheet: Arc<Sheet>,
    /// In their order.
    pub hunks: Vec<TracedHunk>,
    /// The origin of a change that has no hunks.
    pub whole: Option<Origin>,
}

/// One run of changed lines.
#[derive(Clone, Debug)]
pub struct TracedHunk {
    /// Among the sheet's lines.
    pub lines: Range<usize>,
    /// Its first line in the new file. If it only removes, the line before, as Git has it.
    pub start: usize,
    /// Its size.
    pub counts: LineCounts,
    /// Where it came from.
    pub origin: Origin,
    /// The edit that wrote most of it, also where that is too little to be its origin.
    pub main_edit: Option<Maker>,
    /// The turns of the edits that it has lines from, if it has a main one.
    pub turns: Vec<usize>,
    /// The sheet's lines in it that no edit accounts for, if it has a main edit.
    pub untraced: Vec<usize>,
}

/// Where a change came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// An edit wrote or removed its lines.
    Edit(Maker),
    /// No edit did, and this program, which changes files, names the file or its folder.
    Command(Maker, String),
    /// Neither.
    Unknown,
}

/// A call that changed a file, or may have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Maker {
    /// From 1.
    pub turn: usize,
    /// Its place in the conversation.
    pub link: Link,
}

impl Maker {
    /// The call's id.
    pub fn call(&self) -> &str {
        &self.link.call
    }
}

impl Origin {
    /// `None` if it is unknown.
    pub fn maker(&self) -> Option<&Maker> {
        match self {
            Self::Edit(maker) | Self::Command(maker, _) => Some(maker),
            Self::Unknown => None,
        }
    }
}

impl TracedHunk {
    /// The call that tells most about it.
    pub fn maker(&self) -> Option<&Maker> {
        self.main_edit.as_ref().or(self.origin.maker())
    }

    /// Whether it has lines that nothing in the conversation explains.
    pub fn has_unknown_lines(&self) -> bool {
        match self.origin {
            Origin::Edit(_) => !self.untraced.is_empty(),
            Origin::Command(..) => false,
            Origin::Unknown => true,
        }
    }
}

impl TracedFile {
    /// Whether it has a change that nothing in the conversation explains.
    pub fn has_unknown_change(&self) -> bool {
        self.whole == Some(Origin::Unknown) || self.hunks.iter().any(TracedHunk::has_unknown_lines)
    }
}
