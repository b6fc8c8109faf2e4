//! Which directories' conversations are wanted: one directory's, or a whole Git repository's.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{
    logs::{file_name, side_file},
    unread::Unread,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Area {
    directory: PathBuf,
    /// Those of the repository around the directory. None, if only the directory itself counts.
    work_trees: Vec<PathBuf>,
}

impl Area {
    pub fn only(directory: PathBuf) -> Self {
        Self { directory, work_trees: Vec::new() }
    }

    /// The repository around `directory`, with all its work trees, or else the directory alone.
    pub fn around(directory: PathBuf) -> Self {
        Self {
            work_trees: work_tree_top(&directory).map(work_trees).unwrap_or_default(),
            directory,
        }
    }

    /// Where the user stands.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn is_repository(&self) -> bool {
        !self.work_trees.is_empty()
    }

    pub fn work_trees(&self) -> &[PathBuf] {
        &self.work_trees
    }

    pub(super) fn contains(&self, directory: &Path) -> bool {
        let spelling = comparable(directory);
        let is_in = |tree: &PathBuf| {
            let tree = comparable(tree);
            // A repository inside this one is another.
            spelling.starts_with(&tree)
                && work_tree_top(directory).is_none_or(|top| comparable(top) == tree)
        };
        spelling == comparable(&self.directory) || self.work_trees.iter().any(is_in)
    }

    /// The directories to try where a log only has a hash or a likeness of its own.
    pub fn known_directories(&self) -> impl Iterator<Item = &Path> {
        let is_inside =
            |folder: &&Path| self.work_trees.iter().any(|tree| folder.starts_with(tree));
        let above = self.directory.ancestors().skip(1).take_while(is_inside);
        [&*self.directory]
            .into_iter()
            .chain(above)
            .chain(self.work_trees.iter().map(|tree| &**tree))
    }

    /// Whether a project's folder may be named after one of its directories.
    pub fn may_name(&self, project: &Path) -> bool {
        is_named_after(project, &self.directory)
            || self.work_trees.iter().any(|tree| is_named_under(project, tree))
    }
}

/// One spelling for all that name the same path.
pub fn comparable(path: &Path) -> PathBuf {
    spelled(&path.to_string_lossy(), cfg!(windows)).into()
}

fn spelled(path: &str, is_windows: bool) -> String {
    let path: String = if path.is_ascii() { path.to_owned() } else { path.nfc().collect() };
    if is_windows {
        path.trim_start_matches(r"\\?\").to_lowercase().replace('\\', "/")
    } else {
        path
    }
}

/// What a project's folder has in common with its directory's path. The folder's name is that path
/// with a dash for all but letters and digits, and a long one is cut.
fn letters(text: impl Iterator<Item = char>) -> String {
    text.filter(char::is_ascii_alphanumeric).take(80).map(|c| c.to_ascii_lowercase()).collect()
}

/// A letter with an accent leaves its base in the name only if it was decomposed.
fn likenesses(directory: &Path) -> [String; 2] {
    let path = directory.to_string_lossy();
    [letters(path.nfc()), letters(path.nfd())]
}

pub fn is_named_after(project: &Path, directory: &Path) -> bool {
    likenesses(directory).contains(&letters(file_name(project).chars()))
}

/// Whether a project's folder may be named after `directory` or one inside it.
pub fn is_named_under(project: &Path, directory: &Path) -> bool {
    let name = letters(file_name(project).chars());
    likenesses(directory).iter().any(|start| name.starts_with(start))
}

/// The top of the work tree that `directory` lies in. Sandboxes leave empty folders named `.git`.
pub fn work_tree_top(directory: &Path) -> Option<&Path> {
    directory
        .ancestors()
        .find(|folder| folder.join(".git/HEAD").exists() || folder.join(".git").is_file())
}

/// Git itself is not run, since a repository's settings can make it run anything.
fn work_trees(top: &Path) -> Vec<PathBuf> {
    let named_in = |folder: &Path, file: &str| {
        let text = side_file(&folder.join(file));
        let path = folder.join(text.lines().next()?.trim_start_matches("gitdir: "));
        // A work tree that is gone still has its conversations.
        Some(path.canonicalize().unwrap_or(path))
    };
    let own = named_in(top, ".git").unwrap_or_else(|| top.join(".git"));
    let shared = named_in(&own, "commondir").unwrap_or(own);
    let linked = Unread::default().children(&shared.join("worktrees"));
    let links = linked.filter_map(|folder| named_in(&folder, "gitdir"));
    let links = links.chain([shared.clone()]).filter(|link| link.ends_with(".git"));
    let others = links.filter_map(|link| Some(link.parent()?.to_owned()));
    [top.to_owned()].into_iter().chain(others.filter(|tree| tree != top)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_the_kind_of_slash_count_everywhere_but_on_windows() {
        let ways = [r"C:\Users\Zoë\Shop", "c:\\users\\zoe\u{308}\\shop", r"\\?\C:\Users\Zoë/Shop"];
        assert_eq!(ways.map(|path| spelled(path, true)), ["c:/users/zoë/shop"; 3]);
        assert_ne!(spelled("/Shop", false), spelled("/shop", false));
    }

    #[test]
    fn each_agents_name_for_a_directory_of_windows_is_recognised() {
        let area = Area::only(r"C:\Users\Ada\my shop".into());
        for name in ["C--Users-Ada-my-shop", "c--users-ada-my-shop", "--C--Users-Ada-my shop--"] {
            assert!(area.may_name(Path::new(name)), "{name}");
        }
        assert!(!area.may_name(Path::new("C--Users-Ada")));
    }
}
