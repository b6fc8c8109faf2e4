//! The many ways to write the path of one file, on any system. No disk is asked.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

/// A path that is as absolute as is known. Two are equal if they name the same file.
#[derive(Clone, Debug, Default)]
pub(crate) struct FullPath {
    /// As it was written, but with slashes, and without `.` and `..`.
    text: String,
    /// The same for every spelling. Its last components stand for those of `text`.
    key: String,
}

impl PartialEq for FullPath {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl FullPath {
    pub fn of_directory(directory: &str) -> Self {
        Self::default().join(directory)
    }

    /// `path`, as it is meant in this directory.
    pub fn join(&self, path: &str) -> Self {
        let path = without_scheme(path);
        // Only on Windows does a backslash separate.
        let is_windows = self.is_windows() || has_drive(&path) || path.starts_with(r"\\");
        let path = if is_windows { self.on_windows(&path) } else { self.on_unix(&path) };
        let whole = match (path.strip_prefix("~/"), self.home()) {
            (Some(inside), Some(home)) => format!("{home}/{inside}"),
            _ if is_absolute(&path) || self.text.is_empty() => path,
            _ => format!("{}/{path}", self.text.trim_end_matches('/')),
        };
        let text = without_dots(&whole);
        Self { key: key(&text), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The folders that it lies in, the nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> {
        let slashes = self.text.rmatch_indices('/').filter(|(slash, _)| *slash > 0);
        slashes.map(|(slash, _)| Self::of_directory(&self.text[..slash]))
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// The way from `directory` to here, if this lies in it. An unknown directory holds all that is relative.
    pub fn within(&self, directory: &Self) -> Option<&str> {
        if directory.key.is_empty() {
            return if is_absolute(&self.text) { None } else { Some(&self.text) };
        }
        if self == directory {
            return Some(".");
        }
        let inside =
            self.key.strip_prefix(directory.key.trim_end_matches('/'))?.strip_prefix('/')?;
        let (slash, _) = self.text.rmatch_indices('/').nth(inside.matches('/').count())?;
        Some(&self.text[slash + 1..])
    }

    /// Whether it is the top of a disk or a user's home, which holds more than a project.
    pub fn is_top_or_home(&self) -> bool {
        let is_drive = has_drive(&self.key) && !self.key.contains('/');
        self.key == "/" || is_drive || self.home() == Some(&self.text)
    }

    /// Whether it is a system's folder for temporary files, or lies in one.
    pub fn is_temporary(&self) -> bool {
        self.temporary_folder_depth().is_some()
    }

    /// Whether it belongs with a project that itself lies in a folder for temporary files. What is
    /// in the same entry of that folder is no more temporary than the project.
    pub fn is_near(&self, project: &Self) -> bool {
        project.temporary_folder_depth().is_some_and(|depth| {
            let entry = first_components(&project.key, depth + 1);
            self.key
                .strip_prefix(entry)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    fn temporary_folder_depth(&self) -> Option<usize> {
        let parts: Vec<&str> = self.key.splitn(7, '/').collect();
        match parts[..] {
            ["", "tmp", ..] => Some(2),
            ["", "var", "tmp", ..] | ["", "dev", "shm", ..] => Some(3),
            ["", "var", "folders", _, _, "T", ..] => Some(6),
            _ if !has_drive(&self.key) => None,
            [_, "temp" | "tmp", ..] => Some(2),
            [_, "windows", "temp", ..] => Some(3),
            [_, "users", _, "appdata", "local", "temp", ..] => Some(6),
            _ => None,
        }
    }

    /// The home directory that it lies in.
    fn home(&self) -> Option<&str> {
        let parts: Vec<&str> = self.text.splitn(5, '/').collect();
        let depth = match parts[..] {
            ["", "root", ..] => 2,
            ["", "home" | "Users", _, ..] => 3,
            ["", "var", "home", _, ..] => 4,
            [drive, users, _, ..] if has_drive(drive) && users.eq_ignore_ascii_case("users") => 3,
            _ => return None,
        };
        Some(first_components(&self.text, depth))
    }

    fn is_windows(&self) -> bool {
        has_drive(&self.text) || self.text.starts_with("//")
    }

    /// Two slashes at the start name a share only on Windows.
    fn on_unix(&self, path: &str) -> String {
        match path.strip_prefix("//") {
            Some(_) if path.starts_with("//?/") || self.text.is_empty() => self.on_windows(path),
            Some(rest) => format!("/{}", rest.trim_start_matches('/')),
            None => path.to_owned(),
        }
    }

    fn on_windows(&self, path: &str) -> String {
        let path = path.replace('\\', "/");
        if let Some(long) = path.strip_prefix("//?/").or(path.strip_prefix("//./")) {
            return long.strip_prefix("UNC/").map_or(long.to_owned(), |share| format!("//{share}"));
        }
        let Some(rooted) = path.strip_prefix('/').filter(|rest| !rest.starts_with('/')) else {
            return path;
        };
        if has_drive(rooted) {
            return rooted.to_owned();
        }
        if !has_drive(&self.text) {
            return path;
        }
        // Git Bash, Cygwin and WSL each write a drive in a way of their own.
        let mounted = rooted.strip_prefix("cygdrive/").or(rooted.strip_prefix("mnt/"));
        as_drive(mounted.unwrap_or(rooted)).unwrap_or_else(|| format!("{}{path}", &self.text[..2]))
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// `c/work` as `c:/work`.
fn as_drive(path: &str) -> Option<String> {
    let (letter, rest) = path.split_once('/')?;
    let on_drive = format!("{letter}:/{rest}");
    (letter.len() == 1 && has_drive(&on_drive)).then_some(on_drive)
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.starts_with("~/") || has_drive(path)
}

fn first_components(path: &str, count: usize) -> &str {
    path.match_indices('/').nth(count - 1).map_or(path, |(slash, _)| &path[..slash])
}

/// The path that a `file:` address stands for.
fn without_scheme(path: &str) -> Cow<'_, str> {
    let Some(address) = path.strip_prefix("file://") else { return path.into() };
    let address = percent_decode_str(address).decode_utf8_lossy();
    let local = address.strip_prefix("localhost").filter(|rest| rest.starts_with('/'));
    let local = local.unwrap_or(&address);
    match local.strip_prefix('/') {
        Some(rest) if has_drive(rest) => rest.to_owned().into(),
        None if !has_drive(local) => format!(r"\\{local}").into(),
        _ => local.to_owned().into(),
    }
}

fn without_dots(path: &str) -> String {
    let lead = ["//", "/"].into_iter().find(|lead| path.starts_with(lead)).unwrap_or_default();
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match (part, &parts[..]) {
            ("" | ".", _) => {}
            ("..", []) if !lead.is_empty() => {}
            ("..", [only]) if lead.is_empty() && has_drive(only) => {}
            ("..", [] | [.., ".."] | ["~"]) => parts.push(part),
            ("..", _) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{lead}{}", parts.join("/"))
}

fn key(text: &str) -> String {
    let composed: Cow<str> = if text.is_ascii() { text.into() } else { text.nfc().collect() };
    let path = without_alias(&composed);
    let on_drive = path.strip_prefix("/mnt/").and_then(|rest| as_drive(&format!("{rest}/")));
    let path = on_drive.as_deref().map_or(path, |path| path.trim_end_matches('/'));
    // The disks of Windows and macOS ignore case, unless they were made not to.
    let is_on_macos = path.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("/Users/"));
    if has_drive(path) || path.starts_with("//") || is_on_macos {
        path.to_lowercase()
    } else {
        path.to_owned()
    }
}

/// Without the folders through which macOS and WSL show a file a second time.
fn without_alias(path: &str) -> &str {
    let parts: Vec<&str> = path.splitn(5, '/').collect();
    let is_wsl = |host: &str| matches!(&*host.to_ascii_lowercase(), "wsl$" | "wsl.localhost");
    let depth = match parts[..] {
        ["", "private", "tmp" | "var" | "etc", ..] => 2,
        ["", "System", "Volumes", "Data", _] => 4,
        ["", "", host, _, _] if is_wsl(host) => 4,
        _ => return path,
    };
    &path[first_components(path, depth).len()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inside(directory: &str, path: &str) -> Option<String> {
        let directory = FullPath::of_directory(directory);
        directory.join(path).within(&directory).map(String::from)
    }

    #[test]
    fn every_spelling_of_a_file_resolves_to_one() {
        #[rustfmt::skip]
        let spellings: &[(&[&str], &[&str])] = &[
            (&["/p/q/", "file:///p/q"], &["a/b", "./a//b", "/p/q/a/b", "../q/a/b", "a/c/../b", "//p/q/a/b", "/../p/q/a/b"]),
            (&["/"], &["a/b", "/a/b"]),
            (&["/p q"], &["file:///p%20q/a/b", "file://localhost/p%20q/a/b"]),
            (&["/tmp/p", "/private/tmp/p"], &["/tmp/p/a/b", "/private/tmp/p/a/b"]),
            (&["/home/ada/p"], &["~/p/a/b"]),
            (&["/Users/ada/Work"], &["~/Work/a/b", "/users/ada/work/a/b", "/System/Volumes/Data/Users/ada/Work/a/b"]),
            (&["/caf\u{e9}", "/cafe\u{301}"], &["/caf\u{e9}/a/b", "/cafe\u{301}/a/b"]),
            (
                &[r"C:\Users\ada\p", r"c:\users\ada\P\", r"\\?\C:\Users\ada\p", "C:/Users/ada/p"],
                &[r"a\b", r"c:\Users\ada\p\a\b", r"\\?\C:\Users\ada\p\a\b", r"\Users\ada\p\a\b", r"~\p\a\b",
                  "/c/Users/ada/p/a/b", "/mnt/c/Users/ada/p/a/b", "/C:/Users/ada/p/a/b", "file:///c%3A/Users/ada/p/a/b"],
            ),
            (&["/mnt/c/p"], &[r"C:\p\a\b"]),
            (&[r"\\host\share\p", r"\\?\UNC\host\share\p"], &[r"a\b", r"\\HOST\share\p\a\b", "file://host/share/p/a/b"]),
            (&[r"\\wsl$\Ubuntu\p", "/p"], &[r"\\wsl.localhost\Ubuntu\p\a\b", "/p/a/b"]),
        ];
        for (directories, paths) in spellings {
            for directory in *directories {
                for path in *paths {
                    assert_eq!(
                        inside(directory, path).as_deref(),
                        Some("a/b"),
                        "{directory} {path}"
                    );
                }
            }
        }
    }

    #[test]
    fn other_files_stay_apart() {
        for path in ["../qr/a", "/p/Q/a", "~/q/a", "C:/p/q/a", r"\\p\q\a", "/private/p/q/a"] {
            assert_eq!(inside("/p/q", path), None, "{path}");
        }
        assert_eq!(inside(r"C:\p", r"D:\p\a"), None);
        assert_eq!(inside("/p", r"a\b").as_deref(), Some(r"a\b"));
    }
}
