//! Lists the files that `@` completes.

use std::path::Path;

/// A listing stops here, in case the directory is a whole disk.
const MOST_FILES: usize = 100_000;

/// The files and folders under `directory` that Git would not ignore, the shallowest first.
pub fn list(directory: &Path) -> Vec<String> {
    let mut walk = ignore::WalkBuilder::new(directory);
    walk.hidden(false).require_git(false).filter_entry(|entry| entry.file_name() != ".git");
    let name = |entry: ignore::DirEntry| {
        let path = entry.path().strip_prefix(directory).ok()?.to_str()?;
        let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
        (!path.is_empty()).then(|| format!("{path}{slash}"))
    };
    let mut paths: Vec<String> = walk.build().flatten().filter_map(name).take(MOST_FILES).collect();
    let depth = |path: &str| path.trim_end_matches('/').matches('/').count();
    paths.sort_by_cached_key(|path| (path.starts_with('.'), depth(path), path.clone()));
    paths
}
