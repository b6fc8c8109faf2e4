//! Where a conversation works, and so which files are its project's.

mod work_trees;

use super::report::DirectorySource;
use crate::{
    Call, Category,
    full_path::{self, FullPath},
};

/// Further directories and work trees count as other projects.
const MOST_PROJECTS: usize = 64;

/// What a digest cannot learn from events.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// The directory to assume until the conversation names one.
    pub directory: String,
    /// Whether this absolute path, with slashes, is an agent's plan, memory or scratch file.
    pub is_agents_note: fn(&str) -> bool,
}

/// Why a file is set aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aside {
    Note,
    Temporary,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Paths {
    current: FullPath,
    /// The first directory that the conversation named.
    first: Option<FullPath>,
    /// The one that was assumed before that, unless the conversation has named it too.
    assumed: Option<FullPath>,
    /// The directories that were in force at an edit, in that order.
    edited_in: Vec<FullPath>,
    /// Those that its commands made.
    work_trees: Vec<FullPath>,
    surroundings: Option<Surroundings>,
}

impl Paths {
    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        self.current = FullPath::of_directory(&surroundings.directory);
        (self.assumed, self.surroundings) = (Some(self.current.clone()), Some(surroundings));
    }

    pub fn set_directory(&mut self, directory: &str) {
        self.current = FullPath::of_directory(directory);
        self.assumed.take_if(|assumed| *assumed == self.current);
        self.first.get_or_insert_with(|| self.current.clone());
    }

    /// The directory that it began in. Some streams name that late, and until then one is assumed.
    pub fn start(&self) -> &FullPath {
        self.first.as_ref().unwrap_or(&self.current)
    }

    pub fn work_trees(&self) -> &[FullPath] {
        &self.work_trees
    }

    /// The directory that is in force.
    pub fn current(&self) -> &FullPath {
        &self.current
    }

    /// The directory that was in force for a call, which may settle after a move.
    pub fn directory_of(&self, call: &Call) -> FullPath {
        let parse = |base: &str| {
            let is_current = base == self.current.text();
            if is_current { self.current.clone() } else { FullPath::of_directory(base) }
        };
        match call.file.base.as_deref().map(parse) {
            None => self.current.clone(),
            base if base == self.assumed => self.start().clone(),
            Some(base) => base,
        }
    }

    /// Takes in where a call and its subagent's calls edit, and the work trees that they make.
    pub fn follow(&mut self, call: &Call) {
        call.children().for_each(|child| self.follow(child));
        let changes = call.changes();
        if !changes.is_empty() {
            let directory = self.directory_of(call);
            let is_aside =
                |path| self.aside(&directory.join(path), &directory, call.request.memory);
            if changes.iter().any(|diff| is_aside(diff.path()).is_none()) {
                self.note_edit_in(directory);
            }
        }
        if call.kind() == Category::Command
            && let Some(script) = &call.request.subject
            && script.contains("worktree add")
        {
            let own = call.request.directory.as_deref().unwrap_or(".");
            for tree in work_trees::added(script, self.directory_of(call).join(own)) {
                add_new(&mut self.work_trees, tree);
            }
        }
    }

    pub fn note_edit_in(&mut self, directory: FullPath) {
        add_new(&mut self.edited_in, directory);
    }

    fn first_root(&self) -> &FullPath {
        self.edited_in.first().unwrap_or(&self.current)
    }

    /// Why a file that was edited from `directory` is no part of the work, if it is not.
    pub fn aside(&self, file: &FullPath, directory: &FullPath, is_memory: bool) -> Option<Aside> {
        let projects = || self.edited_in.iter().chain(&self.work_trees).chain([directory]);
        let holds = |project: &FullPath| file.within(project).is_some();
        if projects().any(|project| holds(project) && !project.is_top_or_home()) {
            return None;
        }
        let is_note = |known: &Surroundings| (known.is_agents_note)(file.text());
        if is_memory || self.surroundings.as_ref().is_some_and(is_note) {
            return Some(Aside::Note);
        }
        let is_near = |project: &FullPath| file.is_near(project);
        (file.is_temporary() && !projects().any(is_near)).then_some(Aside::Temporary)
    }

    /// The directory that a patch of these files is relative to: the one that holds most of them.
    /// A work tree wins a tie, since it can lie inside the first.
    pub fn root(&self, files: &[&FullPath]) -> (&FullPath, DirectorySource) {
        let held =
            |root: &FullPath| files.iter().filter(|file| file.within(root).is_some()).count();
        let roots = self.work_trees.iter().chain(&self.edited_in).map(|root| (root, held(root)));
        let fullest = roots.rev().filter(|(_, held)| *held > 0).max_by_key(|(_, held)| *held);
        let root = fullest.map_or(self.first_root(), |(root, _)| root);
        let source = match &self.first {
            Some(first) if first == root => DirectorySource::Start,
            None if fullest.is_none() || root == &self.current => DirectorySource::Assumed,
            _ => DirectorySource::Later,
        };
        (root, source)
    }
}

fn add_new(directories: &mut Vec<FullPath>, directory: FullPath) {
    if directories.len() < MOST_PROJECTS && !directories.contains(&directory) {
        directories.push(directory);
    }
}

/// Whether a patch may name this relative path: it stays in the directory and out of `.git`, on any
/// system. Windows and macOS accept several spellings of that name.
pub(super) fn is_patchable(path: &str) -> bool {
    let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let is_plain = |part: &str| {
        // On Windows, what follows a colon names a stream of the file before it.
        let file = part.split(':').next().filter(|file| !file.is_empty()).unwrap_or(part);
        let name: String = file.chars().filter(|c| !is_ignored(c)).collect();
        let name = name.trim_end_matches(['.', ' ']).to_ascii_lowercase();
        !matches!(&*name, "" | ".git" | "git~1")
    };
    let names_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let is_relative = !full_path::is_absolute(path) && !names_drive;
    is_relative && !path.contains('\0') && path.split(['/', '\\']).all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(directory: &str, path: &str) -> String {
        let directory = FullPath::of_directory(directory);
        let path = directory.join(path);
        path.within(&directory).unwrap_or(path.text()).to_owned()
    }

    #[test]
    fn a_patch_stays_in_the_directory_and_out_of_git() {
        #[rustfmt::skip]
        let refused = [
            "../a", "/etc/a", ".git/config", "a/.GIT/b", ".git./a", "GIT~1/a", r"..\a", "", "~/a", "C:/a", "C:a",
            ".git::$INDEX_ALLOCATION/a", "..:a/b", "file:///p/%2e%2e/a", "file:///p/.%67it/a", r"\\?\C:\a",
        ];
        for path in refused {
            assert!(!is_patchable(&resolve("/p", path)), "{path}");
        }
        assert!(!is_patchable(&resolve("", "a/../../b")));
        assert!([".github/a", ".gitignore", "routes/:id.ts"].into_iter().all(is_patchable));
    }
}
