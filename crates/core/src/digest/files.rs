//! The files that a conversation changed, each with its net change.

mod gaps;
mod history;
mod hunks;
mod indentation;
mod spans;
mod sparse;
mod spellings;
mod unified;

use foldhash::{HashMap, HashSet};

use self::{
    gaps::Gaps,
    history::{EarlierReads, FileHistory},
};
use super::{
    paths::{self, Aside, Paths},
    report::{ChangeKind, ChangedFile, DirectorySource, Link, PatchObstacle, Report},
};
use crate::{
    Body, Call, Category, Diff, Status,
    full_path::FullPath,
    model::call::Timing,
    recent::{Recent, hash},
};

/// Reads are remembered for at least this many files, and this many for each.
const READ_FILES: usize = 512;
const READS_OF_A_FILE: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct FileTracker {
    files: Vec<TrackedFile>,
    /// The index of the file that is now at each path, by its key.
    by_path: HashMap<String, usize>,
    /// The hashes of the paths that were read.
    read: HashSet<u64>,
    excerpts: Recent<Vec<Body>, READ_FILES>,
    /// The files that were read whole, and not changed since.
    wholes: Recent<Body, READ_FILES>,
    /// The files whose change in this turn is known from a snapshot.
    in_snapshot: HashSet<usize>,
    gaps: Gaps,
    pub keeps_edits: bool,
    /// How many edits there have been.
    pub edits: usize,
}

#[derive(Clone, Debug, Default)]
struct TrackedFile {
    first_path: FullPath,
    path: FullPath,
    aside: Option<Aside>,
    history: FileHistory,
    edits: Vec<Diff>,
    link: Option<Link>,
    /// The number of its last edit among all, from 1.
    last_edit: usize,
}

impl FileTracker {
    /// How many files, not set aside, were edited since there had been so many edits.
    pub fn changed_since(&self, edits: usize) -> usize {
        if edits == self.edits {
            return 0;
        }
        self.files.iter().filter(|file| file.last_edit > edits && file.aside.is_none()).count()
    }

    /// Takes in a turn's whole change, which then stands for its edits of these files.
    pub fn add_snapshot(&mut self, diffs: &[Diff], paths: &Paths) {
        self.in_snapshot.clear();
        for diff in diffs {
            let at = self.change(diff, paths.current(), false, paths);
            self.in_snapshot.insert(at);
        }
    }

    pub fn end_turn(&mut self) {
        self.in_snapshot.clear();
    }

    pub fn skip_record(&mut self) {
        self.gaps.skip_record();
    }

    pub fn add(&mut self, call: &Call, block: usize, paths: &Paths) {
        // A snapshot holds all that the turn changed, whoever did it.
        if self.in_snapshot.is_empty() && !call.file.is_undone {
            self.gaps.add(call, block);
        }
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
            let at = self.change(diff, &paths.directory_of(call), call.request.memory, paths);
            self.files[at].link = Some(Link { block, call: call.id.clone() });
        }
    }

    fn add_read(&mut self, call: &Call, paths: &Paths) {
        for target in &call.request.targets {
            let file = paths.directory_of(call).join(target);
            let path = file.key();
            self.read.insert(hash(path));
            if let (Some(excerpt), [_]) = (&call.file.excerpt, &call.request.targets[..]) {
                if call.file.is_excerpt_whole {
                    self.wholes.insert(path, excerpt.clone());
                }
                let mut excerpts = self.excerpts.remove(path).unwrap_or_default();
                excerpts.drain(..(excerpts.len() + 1).saturating_sub(READS_OF_A_FILE));
                excerpts.push(excerpt.clone());
                self.excerpts.insert(path, excerpts);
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
    fn change(
        &mut self,
        diff: &Diff,
        directory: &FullPath,
        is_memory: bool,
        paths: &Paths,
    ) -> usize {
        let path = directory.join(&diff.path);
        let key = path.key();
        let at = *self.by_path.entry(key.to_owned()).or_insert_with(|| {
            let aside = paths.aside(&path, directory, is_memory);
            let (first_path, path) = (path.clone(), path.clone());
            self.files.push(TrackedFile { first_path, path, aside, ..TrackedFile::default() });
            self.files.len() - 1
        });
        self.edits += 1;
        self.files[at].last_edit = self.edits;
        if self.in_snapshot.contains(&at) {
            return at;
        }
        let excerpts = self.excerpts.get(key).map_or(&[][..], Vec::as_slice);
        let file = &mut self.files[at];
        // A name changes its case only when the file is made anew, or moved.
        if file.history.is_gone() {
            file.path = path.clone();
        }
        let (was_read, whole) = (self.read.contains(&hash(key)), self.wholes.remove(key));
        file.history.apply(diff, &EarlierReads { was_read, whole, excerpts });
        if self.keeps_edits {
            file.edits.push(diff.clone());
        }
        if let Some(to) = diff.new_path().map(|to| directory.join(to)) {
            file.aside = file.aside.and(paths.aside(&to, directory, is_memory));
            self.rename(at, key, to);
        }
        at
    }

    fn rename(&mut self, at: usize, from: &str, to: FullPath) {
        self.by_path.remove(from);
        self.read.remove(&hash(from));
        let replaces = match self.by_path.insert(to.key().to_owned(), at) {
            Some(other) if self.files[other].history.never_was() => false,
            Some(other) => {
                self.files[other].history.lose(PatchObstacle::Replaced, None);
                true
            }
            None => self.read.contains(&hash(to.key())),
        };
        if replaces {
            self.files[at].history.lose(PatchObstacle::Replaced, None);
        }
        self.files[at].path = to;
    }

    /// Fills in the report's files, their directory, and the edits that the log lacks. The files are
    /// in the order of their paths, with those that no patch may name last.
    pub fn finish(self, report: &mut Report, paths: &Paths) {
        let own = self.files.iter().filter(|file| file.aside.is_none());
        let own: Vec<&FullPath> = own.map(|file| &file.path).collect();
        let (root, source) = paths.root(&own);
        // If nothing bears the assumed directory out, the project may be the temporary folder.
        let is_project_known = source != DirectorySource::Assumed
            || own.iter().any(|file| file.within(root).is_some());
        for mut file in self.files {
            file.aside.take_if(|aside| *aside == Aside::Temporary && !is_project_known);
            let path = relative(&file.path, root);
            match file.finish(root) {
                Some(changed) => report.files.push(changed),
                None => report.restored.push(path),
            }
        }
        // A file that has moved away stays ahead of the one that took its place.
        let rank = |file: &ChangedFile| (file.is_aside, file.is_outside);
        report.files.sort_by(|a, b| (rank(a), a.first_path()).cmp(&(rank(b), b.first_path())));
        (report.directory, report.directory_source) = (root.text().to_owned(), source);
        report.unseen.extend(self.gaps.finish());
    }
}

fn relative(path: &FullPath, root: &FullPath) -> String {
    path.within(root).unwrap_or(path.text()).to_owned()
}

impl TrackedFile {
    /// `None` if nothing is left of its edits.
    fn finish(self, root: &FullPath) -> Option<ChangedFile> {
        let Self { first_path, path, aside, history, mut edits, link, last_edit: _ } = self;
        let [first_path, mut path] = [first_path, path].map(|path| relative(&path, root));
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
                if !history.changed_between {
                    edits.clear();
                }
                (Some(net.unified.counts), Ok(net.unified.text))
            }
            Err((obstacle, lines)) => (lines, Err(obstacle)),
        };
        let is_outside = !paths::is_patchable(&path)
            || matches!(&kind, ChangeKind::Moved(from) if !paths::is_patchable(from));
        let (is_aside, changed_between) = (aside.is_some(), history.changed_between);
        Some(ChangedFile {
            path,
            kind,
            lines,
            hunks,
            is_outside,
            is_aside,
            changed_between,
            edits,
            link,
        })
    }
}
