//! Where pi keeps its logs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::saved::logs::{ListedLog, SavedLogs, children, logs_in, may_be_of, strings, variable};

pub struct PiLogs;

impl SavedLogs for PiLogs {
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<ListedLog> {
        let here = directory.unwrap_or(Path::new(""));
        let resolve = |path: PathBuf| match path.strip_prefix("~") {
            Ok(relative) => home.join(relative),
            Err(_) => here.join(path),
        };
        let root = variable("PI_CODING_AGENT_DIR").map_or_else(|| home.join(".pi/agent"), resolve);
        let set_in = |folder: &Path| {
            let settings = fs::read_to_string(folder.join("settings.json")).ok()?;
            strings(&settings, "sessionDir").next().map(PathBuf::from)
        };
        // A folder that the user has chosen holds the logs of all directories, side by side.
        let chosen = variable("PI_CODING_AGENT_SESSION_DIR")
            .or_else(|| set_in(&here.join(".pi")))
            .or_else(|| set_in(&root))
            .map(resolve);
        let mut folders: Vec<PathBuf> = children(&root.join("sessions"))
            .filter(|folder| may_be_of(folder, directory))
            .collect();
        folders.extend(chosen.filter(|chosen| !folders.contains(chosen)));
        folders.iter().flat_map(|folder| logs_in(folder)).collect()
    }

    fn id(&self, _: &str, head: &str) -> Option<String> {
        strings(head.lines().next()?, "id").next()
    }

    fn title(&self, ends: &str) -> Option<String> {
        let mut names = ends.lines().filter(|line| line.starts_with(r#"{"type":"session_info""#));
        strings(names.next_back()?, "name").next()
    }
}
