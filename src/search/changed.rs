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
    internal::{Digest, Scope},
};

use super::{in_order, query::Query, scan::Scan};
use crate::{error::Result, input::Feed};

/// `file` is absolute. It may be a directory, and then any file under it counts.
pub fn find(filter: &Filter, file: &Path, unread: &Unread) -> Result<Vec<Saved>> {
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
        let is_the_file = |path: PathBuf| {
            // A worktree's file stands for the repository's.
            let inside = path.strip_prefix(directory).ok();
            let twin = inside.map(|inside| log.repository(directory).join(inside));
            is_wanted(&path) || twin.is_some_and(|twin| is_wanted(&twin))
        };
        let paths = edited_paths(unread.check(&log.path, log.open())?, &log.path, directory);
        paths.into_iter().any(is_the_file).then_some(saved)
    };
    let mut found = Vec::new();
    in_order(&locate(filter, unread), edited, |saved| {
        found.push(saved);
        ControlFlow::Continue(())
    });
    Ok(found)
}

/// Every file that the summary counts, and those whose edits were taken back. Of a damaged log, it
/// gives what can be read.
pub fn edited_paths(bytes: impl Read, log: &Path, directory: &Path) -> Vec<PathBuf> {
    let mut feed = Feed::new("", Some(log), Backing::Memory, Digest::new(Scope::Whole));
    feed.sink.apply(Event::Directory(directory.to_string_lossy().into_owned()));
    let _ = feed.read(bytes, |_| Ok(ControlFlow::Continue(())));
    let report = feed.sink.finish().unwrap_or_default();
    let changed = report.files.iter().flat_map(|file| [file.first_path(), &file.path]);
    let paths = changed.chain(report.restored.iter().map(String::as_str));
    paths.map(|path| normal(&Path::new(&report.directory).join(path))).collect()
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
