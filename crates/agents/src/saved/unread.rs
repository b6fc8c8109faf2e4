//! The stores and logs that could not be read, so that they are not taken for empty ones.

use std::{
    collections::BTreeMap,
    fmt::Display,
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use super::logs::{ListedLog, file_name, pass_over};

#[derive(Default)]
pub struct Unread {
    reasons: Mutex<BTreeMap<PathBuf, String>>,
    /// The topmost of the folders that could be read.
    roots: Mutex<Vec<PathBuf>>,
}

impl Unread {
    /// Always `None`. The first reason for a path is kept.
    pub fn note<T>(&self, path: &Path, why: impl Display) -> Option<T> {
        let mut noted = self.reasons.lock().unwrap_or_else(PoisonError::into_inner);
        noted.entry(path.to_owned()).or_insert_with(|| why.to_string());
        pass_over(path, why)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.reasons.lock().unwrap_or_else(PoisonError::into_inner).contains_key(path)
    }

    /// The value, or else a note of the error. What does not exist is not missed.
    pub fn check<T>(&self, path: &Path, result: io::Result<T>) -> Option<T> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match result {
            Ok(value) => Some(value),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                pass_over(path, error)
            }
            Err(error) => self.note(path, error),
        }
    }

    pub fn children(&self, folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        // On Windows, a path that was joined from `a/b` would be listed with both kinds of slash.
        let folder = &folder.components().collect::<PathBuf>();
        let entries = self.check(folder, fs::read_dir(folder));
        if entries.is_some() {
            log::debug!("looked in {folder:?}");
            let mut roots = self.roots.lock().unwrap_or_else(PoisonError::into_inner);
            if !roots.iter().any(|root| folder.starts_with(root)) {
                roots.push(folder.to_owned());
            }
        }
        entries.into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// The `.jsonl` files in `folder`.
    pub fn logs_in(&self, folder: &Path) -> impl Iterator<Item = ListedLog> + use<> {
        let files = self.children(folder).filter(|path| file_name(path).ends_with(".jsonl"));
        files.map(ListedLog::at)
    }

    pub(super) fn take_roots(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.roots.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Each path with its reason.
    pub fn take(&self) -> BTreeMap<PathBuf, String> {
        std::mem::take(&mut self.reasons.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
