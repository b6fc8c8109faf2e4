use std::path::Path;

use sha2::{Digest, Sha256};

/// How Gemini CLI names a directory.
pub fn project_hash(directory: &Path) -> String {
    let hash = Sha256::digest(directory.to_string_lossy().as_bytes());
    let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
