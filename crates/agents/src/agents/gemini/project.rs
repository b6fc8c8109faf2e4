use std::path::Path;

use sha2::{Digest, Sha256};

/// How Gemini CLI names a directory.
pub fn project_hash(directory: &Path) -> String {
    let hash = Sha256::digest(directory.to_string_lossy().as_bytes());
    let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// The folder with this hash, among `path` and those above it. On Windows it may be hashed in lower case.
pub fn folder_with_hash<'a>(path: &'a str, hash: &str) -> Option<&'a str> {
    const MOST_DEPTH: usize = 32;
    let has_hash = |folder: &str| project_hash(Path::new(folder)) == hash;
    let is_windows = path.get(1..2) == Some(":");
    let above = path.match_indices(['/', '\\']).take(MOST_DEPTH).map(|(end, _)| &path[..end]);
    above
        .chain([path])
        .find(|folder| has_hash(folder) || (is_windows && has_hash(&folder.to_lowercase())))
}
