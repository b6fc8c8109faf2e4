//! One spelling for each file, relative to the conversation's directory. No disk is asked.

#[derive(Clone, Debug, Default)]
pub(super) struct Paths {
    /// The directory that was in force at the first edit. Some streams name it only that late.
    root: Option<String>,
    current: String,
}

impl Paths {
    pub fn set_directory(&mut self, directory: &str) {
        self.current = normalised(&with_slashes(directory, directory));
    }

    /// From here on, paths stay relative to the present directory.
    pub fn fix_root(&mut self) {
        self.root.get_or_insert_with(|| self.current.clone());
    }

    pub fn root(&self) -> &str {
        self.root.as_ref().unwrap_or(&self.current)
    }

    /// Relative if the path lies in the directory, and otherwise as absolute as is known.
    pub fn resolve(&self, path: &str) -> String {
        let path = with_slashes(path, &self.current);
        let whole = if is_absolute(&path) || self.current.is_empty() {
            normalised(&path)
        } else {
            normalised(&format!("{}/{path}", self.current))
        };
        let root = self.root();
        if whole == root {
            return ".".to_owned();
        }
        match whole.strip_prefix(root.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/'))
        {
            Some(rest) if !root.is_empty() => rest.to_owned(),
            _ => whole,
        }
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/") || has_drive(path)
}

/// Only on Windows does a backslash separate.
fn with_slashes(path: &str, directory: &str) -> String {
    if has_drive(directory) || has_drive(path) { path.replace('\\', "/") } else { path.to_owned() }
}

fn normalised(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// Whether a patch may name this resolved path: it stays in the directory and out of `.git`, on any
/// system. Windows and macOS accept several spellings of that name.
pub(super) fn is_patchable(path: &str) -> bool {
    let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let is_plain = |part: &str| {
        let name: String =
            part.chars().take_while(|c| *c != ':').filter(|c| !is_ignored(c)).collect();
        let name = name.trim_end_matches(['.', ' ']).to_ascii_lowercase();
        !matches!(&*name, "" | ".git" | "git~1")
    };
    !is_absolute(path) && !path.contains('\0') && path.split(['/', '\\']).all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(directory: &str) -> Paths {
        let mut paths = Paths::default();
        paths.set_directory(directory);
        paths.fix_root();
        paths
    }

    #[test]
    fn every_spelling_of_a_file_resolves_to_one() {
        for path in ["a/b", "./a//b", "/p/q/a/b", "../q/a/b", "a/c/../b"] {
            assert_eq!(at("/p/q/").resolve(path), "a/b");
        }
        assert_eq!(at(r"C:\p").resolve(r"C:\p\a\b"), "a/b");
        assert_eq!(at("/p/q").resolve("../qr/a"), "/p/qr/a");
    }

    #[test]
    fn a_patch_stays_in_the_directory_and_out_of_git() {
        let paths = at("/p");
        for path in [
            "../a",
            "/etc/a",
            ".git/config",
            "a/.GIT/b",
            ".git./a",
            "GIT~1/a",
            r"..\a",
            "",
            "~/a",
            "C:/a",
        ] {
            assert!(!is_patchable(&paths.resolve(path)), "{path}");
        }
        assert!(!is_patchable(&at("").resolve("a/../../b")));
        assert!(is_patchable(".github/a") && is_patchable(".gitignore"));
    }
}
