//! Which conversations edited a file.

use std::{
    ops::ControlFlow,
    path::{Component, Path, PathBuf},
};

use toolfold_agents::internal::saved::{Filter, Located, Saved, locate};
use toolfold_core::{Block, CallView, Category, Status};

use super::{decode, in_order, query::Query, scan::Scan};
use crate::error::Result;

/// `file` is absolute. It may be a directory, and then any file under it counts.
pub fn find(filter: &Filter, file: &Path) -> Result<Vec<Saved>> {
    let file = normal(file);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let scan = Scan::new(Query::new(&name, false, &[])?.pattern());
    let edited = |log: &Located| {
        let saved = scan.may_match(log, &|| true).then(|| log.describe(filter))??;
        let directory = saved.directory.as_deref().unwrap_or(Path::new(""));
        let is_the_file = |path: &str| {
            let path = normal(&directory.join(path));
            // A worktree's file stands for the repository's.
            let inside = path.strip_prefix(directory).ok();
            let twin = inside.map(|inside| log.repository(directory).join(inside));
            path.starts_with(&file) || twin.is_some_and(|twin| twin.starts_with(&file))
        };
        let mut is_edited = false;
        decode(log.open().ok()?, &log.path, |_, block| {
            is_edited = edits(block, &is_the_file);
            !is_edited
        });
        is_edited.then_some(saved)
    };
    let mut found = Vec::new();
    in_order(&locate(filter), edited, |saved| {
        found.push(saved);
        ControlFlow::Continue(())
    });
    Ok(found)
}

fn edits(block: &Block, is_the_file: &dyn Fn(&str) -> bool) -> bool {
    let by_call = |call: CallView| {
        let is_edit = matches!(call.category(), Category::Edit | Category::Write);
        // A command's diffs are what it did, even if it then failed.
        let has_happened = call.status() == Status::Succeeded
            || (call.category() == Category::Command && call.status() == Status::Failed);
        let diffs = call.diffs().iter().flat_map(|diff| [Some(diff.path()), diff.new_path()]);
        let mut paths = diffs.flatten().chain(call.targets().filter(|_| is_edit));
        (has_happened && paths.any(is_the_file))
            || call.subagent().iter().any(|block| edits(block, is_the_file))
    };
    block.group().is_some_and(|group| group.calls().any(by_call))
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
