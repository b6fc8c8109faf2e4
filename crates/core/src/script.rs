//! What a shell script runs, and how each of its programs fared.
//!
//! The `lexer` cuts a script into pipelines, `flow` lists its programs with what the shell does to
//! their output and exit code, and `invocation` says what each one is. `results` then weighs the
//! script's exit code and output. All that is known of particular tools is in the tables of `tools`,
//! `printing` and `verdicts`. Nothing here decides what is safe to run.

pub(crate) mod complaints;
pub(crate) mod coverage;
pub(crate) mod flow;
pub(crate) mod invocation;
mod lexer;
pub(crate) mod nested;
mod printing;
pub(crate) mod results;
pub(crate) mod targets;
pub(crate) mod tools;
pub(crate) mod verdicts;

/// Whether a path, as a script spells it, is no file of a project: a device, or a temporary file.
pub(crate) fn is_temporary(path: &str) -> bool {
    const FOLDERS: [&str; 6] =
        ["/dev", "/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/private/var/folders"];
    let path = path.to_ascii_lowercase();
    let is_inside = |folder: &&str| {
        path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let variable = path.strip_prefix('$').and_then(|rest| rest.split(['/', '\\']).next());
    FOLDERS.iter().any(is_inside)
        || path == "nul"
        || variable
            .is_some_and(|name| name == "null" || name.contains("tmp") || name.contains("temp"))
}
