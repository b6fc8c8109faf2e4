//! For agents whose edits hold only fragments: the files' texts, as far as the conversation has
//! shown them. With those an edit gets its context and line numbers, and can be part of a patch.

use toolfold_core::{Diff, internal::Recent};

/// Paths are spelled as [`file_key`] does.
#[derive(Default)]
pub struct KnownFiles {
    /// As they were last read or left.
    seen: Recent<String, 64>,
    /// As the agent has saved them before their next edit.
    copies: Recent<String>,
}

/// One spelling for a path that may be relative to `directory`.
pub fn file_key<'a>(path: &'a str, directory: &str) -> &'a str {
    let inside = path.strip_prefix(directory).and_then(|rest| rest.strip_prefix(['/', '\\']));
    inside.unwrap_or(path).trim_start_matches("./")
}

impl KnownFiles {
    pub fn see(&mut self, key: &str, text: String) {
        self.seen.insert(key, text);
    }

    pub fn keep_copy(&mut self, key: &str, text: String) {
        self.copies.insert(key, text);
    }

    /// The file as an edit finds it. It is then unknown until it is seen again.
    pub fn take(&mut self, key: &str) -> Option<String> {
        let seen = self.seen.remove(key);
        self.copies.remove(key).or(seen)
    }

    /// Something has run that may have changed any file.
    pub fn forget_seen(&mut self) {
        self.seen = Recent::default();
    }

    /// The diff of an edit, whose result is remembered.
    pub fn change(&mut self, key: &str, path: &str, before: String, after: String) -> Diff {
        self.see(key, after.clone());
        Diff::between(path, before, after)
    }
}

/// `text` with `new` for `old`, if that stands in it exactly so many times.
pub fn replaced(text: &str, old: &str, new: &str, times: usize) -> Option<String> {
    (!old.is_empty() && text.matches(old).count() == times).then(|| text.replace(old, new))
}
