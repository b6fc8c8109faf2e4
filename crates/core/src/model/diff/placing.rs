//! Finds where in its file an edit would land, for a diff that holds only the text that it replaces.

use std::{collections::HashMap, sync::Arc};

use super::{Diff, DiffSource, FileStatus};
use crate::Call;

/// The old text and the new one.
fn excerpts(diff: &Diff) -> Option<(Arc<String>, Arc<String>)> {
    match (&diff.source, &diff.status) {
        (DiffSource::Excerpts(old, new), FileStatus::Changed) => Some((old.load(), new.load())),
        _ => None,
    }
}

/// The paths of the files that [`placed`] needs.
pub fn unplaced_files(call: &Call) -> Vec<String> {
    let diffs = call.outcome.diffs.iter();
    let excerpts = diffs.filter(|diff| matches!(diff.source, DiffSource::Excerpts(..)));
    let mut paths: Vec<String> = excerpts.map(|diff| diff.path.clone()).collect();
    paths.dedup();
    paths
}

/// The call with context and line numbers, given the texts of its files by their paths. A file
/// keeps its diffs unless each old text stands in it exactly once.
pub fn placed(call: &Call, files: &HashMap<String, String>) -> Call {
    let mut placed = call.clone();
    placed.outcome.diffs.clear();
    for diffs in call.outcome.diffs.chunk_by(|a, b| a.path == b.path) {
        let path = &diffs[0].path;
        match files.get(path).and_then(|before| Some((before, applied(diffs, before)?))) {
            Some((before, after)) => {
                placed.outcome.diffs.push(Diff::between(path, before.as_str(), after))
            }
            None => placed.outcome.diffs.extend_from_slice(diffs),
        }
    }
    placed
}

fn applied(diffs: &[Diff], before: &str) -> Option<String> {
    let located = |diff| {
        let (old, new) = excerpts(diff)?;
        let start = before.find(&*old)?;
        let is_unique = !old.is_empty() && before.rfind(&*old) == Some(start);
        is_unique.then_some((start, start + old.len(), new))
    };
    let mut edits: Vec<_> = diffs.iter().map(located).collect::<Option<_>>()?;
    edits.sort();
    let (mut after, mut copied) = (String::new(), 0);
    for (start, end, new) in edits {
        // Edits that overlap have no one result.
        after.push_str(before.get(copied..start)?);
        after.push_str(&new);
        copied = end;
    }
    after.push_str(&before[copied..]);
    // A file that looks binary would be drawn without any lines.
    (!before.contains('\0') && !after.contains('\0')).then_some(after)
}
