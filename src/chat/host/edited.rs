//! Reads the files that an edit would change, to show where it lies.

use std::{collections::HashMap, fs, path::Path};

/// A larger file would hold up the question.
const MOST_BYTES: u64 = 2 << 20;

/// The texts by their paths. A file that cannot be read as text is left out.
pub fn read(paths: Vec<String>, directory: &Path) -> HashMap<String, String> {
    let with_text = |path: String| {
        let file = directory.join(&path);
        file.metadata().ok().filter(|file| file.is_file() && file.len() <= MOST_BYTES)?;
        Some((path, fs::read_to_string(file).ok()?))
    };
    paths.into_iter().filter_map(with_text).collect()
}
