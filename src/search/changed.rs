//! Which conversations edited a file.

use std::{
    io::Read,
    ops::ControlFlow,
    path::{Component, Path, PathBuf},
};

use toolfold_agents::internal::{
    input::Backing,
    saved::{Filter, Located, Saved, Unread, comparable, locate},
};
use toolfold_core::{
    Event,
    internal::{ChangeKind, ChangedFile, Digest, Scope},
};

use super::{in_order, query::Query, scan::Scan};
use crate::{error::Result, input::Feed};

/// What a conversation did to the files that were asked about.
#[derive(Default)]
pub struct FileChanges {
    pub files: Vec<ChangedFile>,
    /// How many more it edited, and left as they were.
    pub restored: usize,
}

impl FileChanges {
    /// Such as `changed +3 -1`, `created +9 -0` or `2 files +4 -4`.
    pub fn words(&self) -> String {
        let what = match &self.files[..] {
            [] => "edited and restored".to_owned(),
            [file] => match file.kind {
                ChangeKind::Changed => "changed",
                ChangeKind::Created => "created",
                ChangeKind::Deleted => "deleted",
                ChangeKind::Moved(_) => "moved",
            }
            .to_owned(),
            files => format!("{} files", files.len()),
        };
        let lines = || self.files.iter().filter_map(|file| file.lines);
        let [added, removed] =
            lines().fold([0, 0], |[added, removed], it| [added + it.added, removed + it.removed]);
        if added + removed == 0 { what } else { format!("{what} +{added} -{removed}") }
    }
}

/// `file` is absolute. It may be a directory, and then any file under it counts.
pub fn find(filter: &Filter, file: &Path, unread: &Unread) -> Result<Vec<(Saved, FileChanges)>> {
    let file = comparable(&normal(file));
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let scan = Scan::new(&Query::new(&[name], false, &[])?);
    // Each work tree's file stands for that of the others.
    let trees = filter.area.iter().flat_map(|area| area.work_trees());
    let trees: Vec<PathBuf> = trees.map(|tree| comparable(tree)).collect();
    let inside = trees.iter().find_map(|tree| file.strip_prefix(tree).ok());
    let twins = trees.iter().filter_map(|tree| Some(tree.join(inside?)));
    let files: Vec<PathBuf> = twins.chain([file.clone()]).collect();
    let is_wanted = |path: &Path| files.iter().any(|file| comparable(path).starts_with(file));
    let edited = |log: &Located| {
        let saved =
            scan.may_match(log, unread, &|| true).then(|| log.describe(filter, unread))??;
        let directory = saved.directory.as_deref().unwrap_or(Path::new(""));
        let is_the_file = |path: &Path| {
            // A worktree's file stands for the repository's.
            let inside = path.strip_prefix(directory).ok();
            let twin = inside.map(|inside| log.repository(directory).join(inside));
            is_wanted(path) || twin.is_some_and(|twin| is_wanted(&twin))
        };
        let bytes = unread.check(&log.path, log.open())?;
        let changes = changes(bytes, &log.path, directory, is_the_file);
        (changes.files.len() + changes.restored > 0).then_some((saved, changes))
    };
    let mut found = Vec::new();
    in_order(&locate(filter, unread), edited, |saved| {
        found.push(saved);
        ControlFlow::Continue(())
    });
    Ok(found)
}

/// The files of the summary whose absolute path `is_wanted`. Of a damaged log, it gives what can be
/// read.
pub fn changes(
    bytes: impl Read,
    log: &Path,
    directory: &Path,
    mut is_wanted: impl FnMut(&Path) -> bool,
) -> FileChanges {
    let mut feed = Feed::new("", Some(log), Backing::Memory, Digest::new(Scope::Whole));
    feed.sink.apply(Event::Directory(directory.to_string_lossy().into_owned()));
    let _ = feed.read(bytes, |_| Ok(ControlFlow::Continue(())));
    let mut report = feed.sink.finish().unwrap_or_default();
    let mut is_wanted = |path: &str| is_wanted(&normal(&Path::new(&report.directory).join(path)));
    report.files.retain(|file| is_wanted(file.first_path()) || is_wanted(&file.path));
    let restored = report.restored.iter().filter(|path| is_wanted(path)).count();
    FileChanges { files: report.files, restored }
}

/// Without `.` and `..`. The file need not exist any more, so the disk is not asked.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
