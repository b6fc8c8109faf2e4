//! Finds the Git work trees that a command makes.

use super::FullPath;

/// Where each `git worktree add` in `script` puts its tree. A wrong guess, as for a variable, names
/// a folder in which no file is edited.
pub(super) fn added(script: &str, mut directory: FullPath) -> Vec<FullPath> {
    let mut trees = Vec::new();
    for command in script.split(['\n', ';', '&', '|', '(', ')']) {
        let words = shlex::split(command).unwrap_or_default();
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["cd", folder] => directory = directory.join(folder),
            ["git", "worktree", "add", arguments @ ..] => {
                trees.extend(path(arguments).map(|path| directory.join(path)));
            }
            ["git", "-C", folder, "worktree", "add", arguments @ ..] => {
                trees.extend(path(arguments).map(|path| directory.join(folder).join(path)));
            }
            _ => {}
        }
    }
    trees
}

fn path<'a>(mut arguments: &[&'a str]) -> Option<&'a str> {
    loop {
        arguments = match arguments {
            ["-b" | "-B" | "--reason", _, rest @ ..] => rest,
            [flag, rest @ ..] if flag.starts_with('-') => rest,
            _ => return arguments.first().copied(),
        };
    }
}
