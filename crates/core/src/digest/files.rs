//! The files that a conversation changed, each with its net change.

mod history;
mod hunks;
mod indentation;
mod sparse;
mod unified;

use foldhash::{HashMap, HashSet};

use self::history::{EarlierReads, FileHistory};
use super::{
    paths::{self, Paths},
    report::{ChangeKind, ChangedFile, Link, PatchObstacle},
};
use crate::{
    Body, Call, Category, Diff, Status,
    model::call::Timing,
    recent::{Recent, hash},
};

/// Reads are remembered for at least this many files, and this many for each.
const READ_FILES: usize = 512;
const READS_OF_A_FILE: usize = 16;

#[derive(Debug, Default)]
pub(super) struct FileTracker {
    files: Vec<TrackedFile>,
    /// The index of the file that is now at each path.
    by_path: HashMap<String, usize>,
    /// The hashes of the paths that were read.
    read: HashSet<u64>,
    excerpts: Recent<Vec<Body>, READ_FILES>,
    /// The files that were read whole, and not changed since.
    wholes: Recent<Body, READ_FILES>,
    /// The files whose change in this turn is known from a snapshot.
    in_snapshot: HashSet<usize>,
    keeps_edits: bool,
    /// How many edits there have been.
    pub edits: usize,
}

#[derive(Debug, Default)]
struct TrackedFile {
    first_path: String,
    path: String,
    history: FileHistory,
    edits: Vec<Diff>,
    link: Option<Link>,
}

impl FileTracker {
    pub fn new(keeps_edits: bool) -> Self {
        Self { keeps_edits, ..Self::default() }
    }

    /// Takes in a turn's whole change, which then stands for its edits of these files.
    pub fn add_snapshot(&mut self, diffs: &[Diff], paths: &Paths) {
        self.in_snapshot.clear();
        for diff in diffs {
            let at = self.change(diff, paths);
            self.in_snapshot.insert(at);
        }
    }

    pub fn end_turn(&mut self) {
        self.in_snapshot.clear();
    }

    pub fn add(&mut self, call: &Call, block: usize, paths: &Paths) {
        match (call.kind(), call.state()) {
            (Category::Read, Status::Succeeded) => return self.add_read(call, paths),
            (kind, Status::Failed)
                if kind != Category::Command && call.context.timing == Timing::Late =>
            {
                return self.retract(&call.id);
            }
            _ => {}
        }
        for diff in &*call.changes() {
            // The history takes no file for new that the log has shown before.
            let may_be_new = call.file.may_create && !call.outcome.diffs.is_empty();
            let diff = if may_be_new { &diff.clone().created() } else { diff };
            let at = self.change(diff, paths);
            self.files[at].link = Some(Link { block, call: call.id.clone() });
            self.edits += 1;
        }
    }

    fn add_read(&mut self, call: &Call, paths: &Paths) {
        for target in &call.request.targets {
            let path = paths.resolve(target);
            self.read.insert(hash(&path));
            if let (Some(excerpt), [_]) = (&call.file.excerpt, &call.request.targets[..]) {
                if call.file.is_excerpt_whole {
                    self.wholes.insert(&path, excerpt.clone());
                }
                let mut excerpts = self.excerpts.remove(&path).unwrap_or_default();
                excerpts.drain(..(excerpts.len() + 1).saturating_sub(READS_OF_A_FILE));
                excerpts.push(excerpt.clone());
                self.excerpts.insert(&path, excerpts);
            }
        }
    }

    /// A call that was taken for a success has failed after all.
    fn retract(&mut self, call: &str) {
        let is_its =
            |file: &&mut TrackedFile| file.link.as_ref().is_some_and(|link| link.call == call);
        self.files
            .iter_mut()
            .filter(is_its)
            .for_each(|file| file.history.lose(PatchObstacle::Lines, None));
    }

    /// Returns the file's index.
    fn change(&mut self, diff: &Diff, paths: &Paths) -> usize {
        let path = paths.resolve(&diff.path);
        let at = *self.by_path.entry(path.clone()).or_insert_with(|| {
            let (first_path, path) = (path.clone(), path.clone());
            self.files.push(TrackedFile { first_path, path, ..TrackedFile::default() });
            self.files.len() - 1
        });
        if self.in_snapshot.contains(&at) {
            return at;
        }
        let excerpts = self.excerpts.get(&path).map_or(&[][..], Vec::as_slice);
        let file = &mut self.files[at];
        let (was_read, whole) = (self.read.contains(&hash(&path)), self.wholes.remove(&path));
        file.history.apply(diff, &EarlierReads { was_read, whole, excerpts });
        if self.keeps_edits {
            file.edits.push(diff.clone());
        }
        if let Some(to) = diff.new_path().map(|to| paths.resolve(to)).filter(|to| *to != path) {
            self.rename(at, &path, to);
        }
        at
    }

    fn rename(&mut self, at: usize, from: &str, to: String) {
        self.by_path.remove(from);
        self.read.remove(&hash(from));
        let replaces = match self.by_path.insert(to.clone(), at) {
            Some(other) if self.files[other].history.never_was() => false,
            Some(other) => {
                self.files[other].history.lose(PatchObstacle::Replaced, None);
                true
            }
            None => self.read.contains(&hash(&to)),
        };
        if replaces {
            self.files[at].history.lose(PatchObstacle::Replaced, None);
        }
        self.files[at].path = to;
    }

    /// The changed files in the order of their paths, with those that no patch may name last, and
    /// the paths of those that are again as they were.
    pub fn finish(self) -> (Vec<ChangedFile>, Vec<String>) {
        let (mut files, mut restored) = (Vec::new(), Vec::new());
        for file in self.files {
            let path = file.path.clone();
            match file.finish() {
                Some(changed) => files.push(changed),
                None => restored.push(path),
            }
        }
        // A file that has moved away stays ahead of the one that took its place.
        files.sort_by(|a, b| (a.is_outside, a.first_path()).cmp(&(b.is_outside, b.first_path())));
        (files, restored)
    }
}

impl TrackedFile {
    /// `None` if nothing is left of its edits.
    fn finish(self) -> Option<ChangedFile> {
        let Self { first_path, mut path, history, mut edits, link } = self;
        let mut kind = if first_path == path {
            ChangeKind::Changed
        } else {
            ChangeKind::Moved(first_path.clone())
        };
        let (lines, hunks) = match history.net() {
            Ok(net) => {
                match (net.existed, net.exists) {
                    (false, false) => return None,
                    (false, true) => kind = ChangeKind::Created,
                    (true, false) => (kind, path) = (ChangeKind::Deleted, first_path),
                    (true, true) if net.unified.text.is_empty() && kind == ChangeKind::Changed => {
                        return None;
                    }
                    (true, true) => {}
                }
                edits.clear();
                (Some(net.unified.counts), Ok(net.unified.text))
            }
            Err((obstacle, lines)) => (lines, Err(obstacle)),
        };
        let is_outside = !paths::is_patchable(&path)
            || matches!(&kind, ChangeKind::Moved(from) if !paths::is_patchable(from));
        let changed_between = history.changed_between;
        Some(ChangedFile { path, kind, lines, hunks, is_outside, changed_between, edits, link })
    }
}
