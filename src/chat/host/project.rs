//! Names the chat's directory and its branch.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use toolfold_agents::internal::saved::work_tree_top;

use crate::chat::effect::ProjectLabel;

const MOST_BYTES: u64 = 4096;
const SHORT_COMMIT: usize = 7;

pub fn find(directory: &Path) -> ProjectLabel {
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    let path = match home.and_then(|home| directory.strip_prefix(home).ok()) {
        Some(inside) => Path::new("~").join(inside).components().collect(),
        None => PathBuf::from(directory),
    };
    ProjectLabel {
        name: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
        path: path.to_string_lossy().into_owned(),
        branch: branch(directory),
    }
}

fn first_line(path: &Path) -> Option<String> {
    let mut text = String::new();
    File::open(path.is_file().then_some(path)?)
        .ok()?
        .take(MOST_BYTES)
        .read_to_string(&mut text)
        .ok()?;
    text.lines().next().map(str::to_owned)
}

/// Git itself is not run, since a repository's settings can make it run anything.
fn branch(directory: &Path) -> Option<String> {
    let root = work_tree_top(directory)?;
    // In a worktree or a submodule, `.git` is a file that names the folder.
    let git = match first_line(&root.join(".git")) {
        Some(line) => root.join(line.strip_prefix("gitdir: ")?),
        None => root.join(".git"),
    };
    let head = first_line(&git.join("HEAD"))?;
    let name = match head.strip_prefix("ref: ") {
        Some(reference) => reference.strip_prefix("refs/heads/")?,
        None => head.get(..SHORT_COMMIT)?,
    };
    // Git writes this placeholder in a repository that uses the reftable format.
    (name != ".invalid").then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_branch_is_found_from_a_subfolder_of_a_worktree_and_a_detached_head_is_its_commit() {
        let folder = tempfile::tempdir().unwrap();
        let (git, inside) = (folder.path().join("git"), folder.path().join("tree/src"));
        [&git, &inside].iter().for_each(|path| fs::create_dir_all(path).unwrap());
        fs::write(folder.path().join("tree/.git"), "gitdir: ../git\n").unwrap();
        for (head, name) in
            [("ref: refs/heads/fix/tax\n", "fix/tax"), ("0123456789abcdef\n", "0123456")]
        {
            fs::write(git.join("HEAD"), head).unwrap();
            assert_eq!(branch(&inside).as_deref(), Some(name));
        }
    }
}
