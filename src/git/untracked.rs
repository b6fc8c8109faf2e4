//! Files that Git does not track, as patches that create them.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use toolfold_core::internal::{ChangeKind, FilePatch, Hunk, HunkLine, Sign};

use super::{BINARY, MOST_BYTES, MOST_FILE_BYTES, TOO_LARGE};

/// Git takes a file for binary if it has a zero among so many first bytes.
const PROBED_BYTES: usize = 8000;

/// The `names` are from `top`.
pub fn read<'a>(top: &Path, names: impl Iterator<Item = &'a str>) -> Vec<FilePatch> {
    let mut kept = 0;
    let patch = |name: &str| {
        let mut file = FilePatch::new(name.trim_end_matches('/').to_owned(), ChangeKind::Created);
        let most_bytes = MOST_FILE_BYTES.min(MOST_BYTES.saturating_sub(kept));
        if let Err(error) = fill(&mut file, &top.join(name), most_bytes) {
            file.notes.push(format!("cannot be read: {}", error.kind()));
        }
        kept += file.hunks.len();
        file
    };
    names.map(patch).collect()
}

fn fill(file: &mut FilePatch, path: &Path, most_bytes: usize) -> io::Result<()> {
    let kind = fs::symlink_metadata(path)?;
    if kind.is_symlink() {
        file.hunks = creation(&fs::read_link(path)?.to_string_lossy());
        file.notes.push("symbolic link".to_owned());
    } else if !kind.is_file() {
        file.notes.push("a repository of its own".to_owned());
    } else {
        let is_too_large = kind.len() > most_bytes as u64;
        let mut bytes = Vec::new();
        let wanted = if is_too_large { PROBED_BYTES } else { most_bytes };
        File::open(path)?.take(wanted as u64).read_to_end(&mut bytes)?;
        if bytes.iter().take(PROBED_BYTES).any(|byte| *byte == 0) {
            file.notes.push(BINARY.to_owned());
        } else if is_too_large {
            file.notes.push(format!("{TOO_LARGE} or to count"));
        } else if !bytes.is_empty() {
            file.hunks = creation(&String::from_utf8_lossy(&bytes));
        }
    }
    Ok(())
}

fn creation(text: &str) -> String {
    let lines =
        text.split_inclusive('\n').map(|line| HunkLine::of_file(Sign::Added, line)).collect();
    Hunk { starts: Some([0, 0]), lines }.to_string()
}
