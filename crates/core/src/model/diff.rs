//! A change to one file, in whichever form the agent gave it.

mod basis;
mod cache;
mod hunk;
mod lines;
pub(crate) mod placing;

use std::sync::Arc;

use self::cache::{LinesCache, ZeroBytes};
pub(crate) use self::lines::{DiffLine, DiffLines};
pub use self::{
    basis::{Basis, Fidelity, Replacement},
    hunk::{Hunk, HunkLine, Patch, Sign},
    lines::LineCounts,
};
use crate::Body;

/// A change to one file. Nothing is compared or parsed until it is drawn.
///
/// ```
/// use toolfold_core::{Call, Diff, Layout, Status};
///
/// let diff = Diff::between("a.txt", "one\ntwo\n", "one\n2\n");
/// let edit = Call::new("1").name("Edit").target("a.txt").status(Status::Succeeded).diff(diff);
/// let rows: Vec<_> = Layout::new(80).group([edit]).iter().map(|row| row.to_string()).collect();
/// assert_eq!(rows, ["✓ Edit a.txt  +1 -1", "    1   one", "    2 - two", "    2 + 2"]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Diff {
    pub(crate) path: String,
    pub(crate) status: FileStatus,
    pub(crate) source: DiffSource,
    basis: Option<Arc<Basis>>,
    cache: LinesCache,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileStatus {
    Changed,
    Created,
    Deleted,
    Renamed(String),
}

#[derive(Clone, Debug)]
pub(crate) enum DiffSource {
    Files(Body, Body),
    Excerpts(Body, Body),
    Patch(Body),
    Binary,
}

impl Diff {
    /// The whole file before and after, which gives line numbers.
    pub fn between(path: impl Into<String>, old: impl Into<Body>, new: impl Into<Body>) -> Self {
        Self::of(path, DiffSource::Files(old.into(), new.into()))
    }

    /// A part of the file and its replacement. Drawn without line numbers, which are unknown.
    pub fn excerpt(path: impl Into<String>, old: impl Into<Body>, new: impl Into<Body>) -> Self {
        Self::of(path, DiffSource::Excerpts(old.into(), new.into()))
    }

    /// A unified diff of the file. Hunks that begin with a bare `@@` have no line numbers, and an
    /// empty patch only names the file.
    pub fn patch(path: impl Into<String>, patch: impl Into<Body>) -> Self {
        Self::of(path, DiffSource::Patch(patch.into()))
    }

    /// A file that is not text.
    pub fn binary(path: impl Into<String>) -> Self {
        Self::of(path, DiffSource::Binary)
    }

    /// Says that the file is new.
    pub fn created(self) -> Self {
        Self { status: FileStatus::Created, ..self }
    }

    /// Says that the file is gone.
    pub fn deleted(self) -> Self {
        Self { status: FileStatus::Deleted, ..self }
    }

    /// Says that the file has moved.
    pub fn renamed(self, to: impl Into<String>) -> Self {
        Self { status: FileStatus::Renamed(to.into()), ..self }
    }

    /// The file's path, before any move.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Where the file has moved to.
    pub fn new_path(&self) -> Option<&str> {
        match &self.status {
            FileStatus::Renamed(to) => Some(to),
            _ => None,
        }
    }

    /// Whether the file is new.
    pub fn is_created(&self) -> bool {
        self.status == FileStatus::Created
    }

    /// Whether the file is gone.
    pub fn is_deleted(&self) -> bool {
        self.status == FileStatus::Deleted
    }

    /// The lines that are drawn, each after a `+`, a `-` or a space, with `@@` where unchanged
    /// lines are left out. It is for reading, not for applying. `None` for a binary file.
    ///
    /// ```
    /// let diff = toolfold_core::Diff::between("a.txt", "one\ntwo\n", "one\n2\n");
    /// assert_eq!(diff.text().as_deref(), Some(" one\n-two\n+2\n"));
    /// ```
    pub fn text(&self) -> Option<String> {
        let (lines, mut text) = (self.lines(), String::new());
        lines.write_source(0..lines.lines.len(), &mut text);
        (!lines.binary).then_some(text)
    }

    fn of(path: impl Into<String>, source: DiffSource) -> Self {
        Self {
            path: path.into(),
            status: FileStatus::Changed,
            source,
            basis: None,
            cache: LinesCache::default(),
        }
    }

    /// Makes the diff compare or parse itself only once, until [`stop_caching`](Self::stop_caching).
    pub(crate) fn start_caching(&mut self) {
        self.cache = LinesCache::on();
    }

    pub(crate) fn stop_caching(&self) {
        self.cache.turn_off();
    }

    pub(crate) fn lines(&self) -> Arc<DiffLines> {
        self.read(ZeroBytes::MeanBinary)
    }

    /// Even if the file looks binary.
    pub(crate) fn lines_as_text(&self) -> Arc<DiffLines> {
        let lines = self.lines();
        if lines.binary { self.read(ZeroBytes::AreText) } else { lines }
    }

    fn read(&self, zero_bytes: ZeroBytes) -> Arc<DiffLines> {
        let is_binary =
            |text: &str| matches!(zero_bytes, ZeroBytes::MeanBinary) && text.contains('\0');
        let compare = |old: &Body, new: &Body, numbered| match (old.text(), new.text()) {
            (old, new) if is_binary(&old) || is_binary(&new) => DiffLines::binary(),
            (old, new) => DiffLines::compare(&old, &new, numbered),
        };
        self.cache.get_or(zero_bytes, || match &self.source {
            DiffSource::Files(old, new) => compare(old, new, true),
            DiffSource::Excerpts(old, new) => compare(old, new, false),
            DiffSource::Patch(patch) => DiffLines::parse(&patch.text()),
            DiffSource::Binary => DiffLines::binary(),
        })
    }
}
