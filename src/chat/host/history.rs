//! What was typed in earlier runs. The file has one JSON object a line, `{"text": "…"}`, and is only
//! ever appended to, so that several runs can share it.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};

use toolfold_agents::internal::input::Store;

use crate::platform;

/// Only the end of the file is read, so that a long history costs nothing at the start.
const RECALLED_BYTES: u64 = 1 << 20;

#[derive(Deserialize, Serialize)]
struct HistoryRecord {
    text: String,
}

/// Oldest first. A line that cannot be read costs only itself.
pub fn load(path: &Path) -> Vec<String> {
    let end = || -> io::Result<Vec<u8>> {
        let store = Store::new(File::open(path)?);
        let start = store.metadata()?.len().saturating_sub(RECALLED_BYTES);
        store.read(start, RECALLED_BYTES as usize)
    };
    let bytes = end().unwrap_or_default();
    let entries =
        bytes.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice::<HistoryRecord>);
    let mut texts: Vec<String> = entries.map(|entry| entry.text).collect();
    texts.dedup();
    texts
}

pub fn append(path: &Path, text: String) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = platform::private(OpenOptions::new().create(true).append(true)).open(path)?;
    // A run that was killed while it wrote may have left half a line.
    let last = Store::new(File::open(path)?).read(file.metadata()?.len().saturating_sub(1), 1)?;
    let start = if last.is_empty() || last == b"\n" { "" } else { "\n" };
    file.write_all(
        format!("{start}{}\n", serde_json::to_string(&HistoryRecord { text })?).as_bytes(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_line_costs_only_itself() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.jsonl");
        fs::write(&path, "{\"text\":\"one\\ntwo\",\"later\":1}\n{\"text\":\"cut").unwrap();
        append(&path, "three".to_owned()).unwrap();
        assert_eq!(load(&path), ["one\ntwo", "three"]);
    }
}
