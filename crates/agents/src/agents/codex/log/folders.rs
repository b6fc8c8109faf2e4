//! Logs are kept by the day on which they began, or in the archive. A subagent's can so lie in any
//! other folder than its parent's.

use std::path::{Path, PathBuf};

const BY_DAY: &str = "sessions";
const ARCHIVE: &str = "archived_sessions";
/// Year, month and day.
const LEVELS: usize = 3;

/// All folders of the store that `log` lies in, if it lies in one.
pub fn of_store(log: &Path) -> Vec<PathBuf> {
    let Ok(log) = log.canonicalize() else { return Vec::new() };
    let Some(own) = log.parent() else { return Vec::new() };
    let top = if own.ends_with(ARCHIVE) || own.ends_with(BY_DAY) {
        own.with_file_name(BY_DAY)
    } else {
        match own.ancestors().take(LEVELS + 1).find(|folder| !is_numbered(folder)) {
            Some(top) if top != own => top.to_owned(),
            _ => return Vec::new(),
        }
    };
    let (mut folders, mut level) = (vec![top.with_file_name(ARCHIVE)], vec![top]);
    for _ in 0..LEVELS {
        let entries = level.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let below = entries.map(|entry| entry.path()).filter(|path| is_numbered(path)).collect();
        folders.extend(std::mem::replace(&mut level, below));
    }
    folders.extend(level);
    folders
}

fn is_numbered(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    matches!(name.len(), 2 | 4) && name.iter().all(u8::is_ascii_digit)
}
