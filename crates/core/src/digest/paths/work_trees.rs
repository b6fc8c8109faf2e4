//! Finds the Git work trees that a command makes.

use crate::{
    full_path::FullPath,
    script::flow::{self, Program},
};

/// Where each `git worktree add` in `script` puts its tree. A wrong guess, as for a variable, names
/// a folder in which no file is edited.
pub(super) fn added(script: &str, directory: FullPath) -> Vec<FullPath> {
    let tree = |Program { invocation, .. }| {
        let path = invocation.is("git worktree add").then(|| invocation.operands.first())??;
        Some(directory.join(invocation.directory.as_deref().unwrap_or(".")).join(path))
    };
    flow::programs(script, <_>::default()).into_iter().filter_map(tree).collect()
}
