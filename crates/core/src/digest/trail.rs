//! What each edit wrote and each command named, kept so that a diff can be traced back to them.

mod commands;
mod lines;
mod traced;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub use self::traced::{FilePatch, Maker, Origin, TracedFile, TracedHunk};
use self::{commands::NamingCommands, lines::Tracer};
use super::{
    paths::Paths,
    report::{ChangeKind, ChangedFile, Link, Report},
};
use crate::{
    Block, Call, Category, Diff, Status,
    full_path::FullPath,
    model::{
        block::Content,
        call::Timing,
        diff::{LineCounts, Patch, Sign},
        sheet::Sheet,
    },
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    /// By the key of the file's path, in their order. Their lines stay in the log until a diff
    /// has that file.
    edits: HashMap<String, Vec<FileEdit>>,
    commands: NamingCommands,
    work_trees: Vec<FullPath>,
    /// Counts the calls.
    calls: usize,
}

#[derive(Clone, Debug)]
struct FileEdit {
    maker: Maker,
    /// The call's place among all.
    order: usize,
    diff: Diff,
    /// Where the file was before the edit, and after.
    paths: [FullPath; 2],
}

impl Trail {
    /// `index` is that of the block.
    pub(super) fn add(&mut self, block: &Block, index: usize, paths: &Paths) {
        if let Content::Group(calls) = &block.content {
            calls.iter().for_each(|call| self.add_call(call, block.turn, index, paths));
        }
    }

    pub(super) fn finish(self, paths: &Paths) -> Self {
        Self { work_trees: paths.work_trees().to_vec(), ..self }
    }

    fn add_call(&mut self, call: &Call, turn: usize, block: usize, paths: &Paths) {
        call.children().for_each(|child| self.add_call(child, turn, block, paths));
        self.calls += 1;
        let maker = || Maker { turn, link: Link { block, call: call.id.clone() } };
        if call.kind() == Category::Command {
            self.commands.add(call, &paths.directory_of(call), maker);
        } else if call.state() == Status::Failed && call.context.timing == Timing::Late {
            for edits in self.edits.values_mut() {
                edits.retain(|edit| edit.maker.link.call != call.id);
            }
        }
        for diff in &*call.changes() {
            let directory = paths.directory_of(call);
            let paths = [diff.path(), diff.new_path().unwrap_or(diff.path())]
                .map(|path| directory.join(path));
            let [from, to] = [0, 1].map(|at| paths[at].key().to_owned());
            let edit = FileEdit { maker: maker(), order: self.calls, diff: diff.clone(), paths };
            let edits = self.edits.entry(from.clone()).or_default();
            edits.push(edit);
            if from != to {
                let moved = edits.clone();
                self.edits.entry(to).or_default().extend(moved);
            }
        }
    }

    /// The ancestor of the conversation's directory, or that itself, from which most of these
    /// paths lead to a file that the conversation edited or named.
    fn likeliest_top(&self, directory: FullPath, patches: &[FilePatch]) -> FullPath {
        let hits = |top: &FullPath| {
            let files = patches.iter().map(|patch| top.join(&patch.path));
            let is_known =
                |file: &FullPath| self.edits.contains_key(file.key()) || self.commands.names(file);
            files.filter(is_known).count()
        };
        let mut best = (hits(&directory), directory.clone());
        for top in directory.ancestors() {
            if best.0 == patches.len() {
                break;
            }
            let count = hits(&top);
            if count > best.0 {
                best = (count, top);
            }
        }
        best.1
    }

    /// The patches' paths can begin at any of the `tops`.
    fn trace(&self, patches: Vec<FilePatch>, tops: &[FullPath]) -> Vec<TracedFile> {
        let spell = |path: &str| tops.iter().map(|top| top.join(path)).collect::<Vec<_>>();
        let sheet = |patch: &FilePatch| Arc::new(Sheet::parse(&patch.path, &patch.hunks));
        let sheets: Vec<Arc<Sheet>> = patches.iter().map(sheet).collect();
        let mut deleted: HashMap<String, &Sheet> = HashMap::default();
        for (patch, sheet) in patches.iter().zip(&sheets) {
            if patch.kind == ChangeKind::Deleted {
                deleted.extend(spell(&patch.path).iter().map(|path| (path.key().into(), &**sheet)));
            }
        }
        let commands = self.commands.index();
        let trace = |(patch, sheet): (FilePatch, &Arc<Sheet>)| {
            let mut paths = spell(&patch.path);
            if let ChangeKind::Moved(from) = &patch.kind {
                paths.extend(spell(from));
            }
            let edits = self.edits_of(&paths);
            let otherwise = commands.origin(&paths, &patch.kind);
            let hunks = Tracer::new(sheet, &edits, &paths, &deleted).hunks(&otherwise);
            traced_file(patch, Arc::clone(sheet), hunks, &edits, otherwise)
        };
        patches.into_iter().zip(&sheets).map(trace).collect()
    }

    fn edits_of(&self, paths: &[FullPath]) -> Vec<&FileEdit> {
        let mut seen = HashSet::default();
        let mut edits = Vec::new();
        for path in paths.iter().filter(|path| seen.insert(path.key())) {
            edits.extend(self.edits.get(path.key()).into_iter().flatten());
        }
        edits.sort_by_key(|edit| edit.order);
        edits
    }
}

fn traced_file(
    patch: FilePatch,
    sheet: Arc<Sheet>,
    hunks: Vec<TracedHunk>,
    edits: &[&FileEdit],
    otherwise: Origin,
) -> TracedFile {
    let FilePatch { path, kind, mut notes, counts, hunks: _ } = patch;
    let has_no_lines = |edit: &&&FileEdit| edit.diff.lines().lines.is_empty();
    // Where there are no lines to compare, only an edit of the same sort can be the origin.
    let is_alike = |edit: &&&FileEdit| match kind {
        ChangeKind::Moved(_) => edit.diff.new_path().is_some(),
        ChangeKind::Deleted => edit.diff.is_deleted(),
        ChangeKind::Created | ChangeKind::Changed => has_no_lines(edit),
    };
    let whole = hunks.is_empty().then(|| {
        let edit = edits.iter().rfind(is_alike);
        edit.map_or(otherwise, |edit| Origin::Edit(edit.maker.clone()))
    });
    let only_names = |edit: &&&FileEdit| {
        has_no_lines(edit) && edit.diff.new_path().is_none() && !edit.diff.is_deleted()
    };
    if hunks.iter().any(|hunk| matches!(hunk.origin, Origin::Unknown))
        && let Some(edit) = edits.iter().rfind(only_names)
    {
        notes.push(format!("turn {} edited it, but the log lacks the lines", edit.maker.turn));
    }
    let sum = || hunks.iter().map(|hunk| hunk.counts).fold(LineCounts::default(), LineCounts::plus);
    TracedFile { path, kind, notes, counts: counts.unwrap_or_else(sum), sheet, hunks, whole }
}

impl Report {
    /// Tells where each hunk of a repository's diff came from. The digest must have kept the trail.
    ///
    /// `top` is the repository's. `depth` is how many folders below it the conversation's directory
    /// lies, if it does. Otherwise the conversation took place in another checkout.
    pub fn trace(
        &self,
        patches: Vec<FilePatch>,
        top: &str,
        depth: Option<usize>,
    ) -> Vec<TracedFile> {
        let directory = FullPath::of_directory(&self.directory);
        let own_top = match depth {
            Some(depth) => directory.join(&"../".repeat(depth)),
            None => self.trail.likeliest_top(directory, &patches),
        };
        let mut tops = vec![own_top];
        for other in self.trail.work_trees.iter().cloned().chain([FullPath::of_directory(top)]) {
            if !tops.contains(&other) {
                tops.push(other);
            }
        }
        self.trail.trace(patches, &tops)
    }

    /// The same for the net change, with a file for each of [`net_files`](Self::net_files).
    pub fn trace_net_change(&self) -> Vec<TracedFile> {
        let patches = self.net_files().map(|(_, file)| file.file_patch()).collect();
        self.trail.trace(patches, &[FullPath::of_directory(&self.directory)])
    }
}

impl ChangedFile {
    /// Without a net change, its edits stand one after another.
    fn file_patch(&self) -> FilePatch {
        let mut notes = Vec::new();
        let hunks = self.hunks.clone().unwrap_or_else(|obstacle| {
            let follow = if self.edits.is_empty() { "" } else { "; these are its edits" };
            notes.push(format!("no net change: {obstacle}{follow}"));
            let hunks = |edit: &Diff| match edit.patch_text() {
                Some(patch) => {
                    let text = patch.text();
                    Patch::parse(&text).hunks.iter().map(ToString::to_string).collect()
                }
                None => format!("@@\n{}", edit.text().unwrap_or_default()),
            };
            self.edits.iter().map(hunks).collect()
        });
        if self.changed_between {
            notes.push("includes what something else changed between two edits".to_owned());
        }
        FilePatch {
            path: self.path.clone(),
            kind: self.kind.clone(),
            hunks,
            notes,
            counts: self.lines,
        }
    }
}

/// The index of a changed line's file: the old one, or the new.
fn side(sign: Sign) -> usize {
    usize::from(sign == Sign::Added)
}
