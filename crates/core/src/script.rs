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

use crate::full_path::FullPath;

/// Whether a path, as a script spells it, is no file of the project: a device, or a temporary file.
/// `project` is the conversation's directory, or empty.
pub(crate) fn is_temporary(path: &str, project: &str) -> bool {
    if let Some(rest) = path.strip_prefix('$') {
        let variable = rest.split(['/', '\\']).next().unwrap_or(rest).to_ascii_lowercase();
        let variable = variable.replace("templ", "").replace("tmpl", "").replace("attempt", "");
        return variable == "null" || variable.contains("tmp") || variable.contains("temp");
    }
    let path = FullPath::of_directory(path);
    if path.is_temporary() {
        return !path.is_near(&FullPath::of_directory(project));
    }
    path.key().starts_with("/dev/") || path.key().eq_ignore_ascii_case("nul")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_temporary_folders_of_every_system_hold_no_project_file() {
        #[rustfmt::skip]
        let temporary = [
            "/tmp", "/private/tmp/a", "/var/folders/x/y/T/a", "/dev/null", "NUL", "$TMPDIR/a", r"$env:TEMP\a",
            r"C:\Users\ada\AppData\Local\Temp\a",
        ];
        for path in temporary {
            assert!(is_temporary(path, "/") && is_temporary(path, "/tmp/p"), "{path}");
        }
        for path in ["tmp/a", "/tmpl/a", "/tmp/../a", "$HOME/tmp", "$TEMPLATES/a", "$ATTEMPT_DIR"] {
            assert!(!is_temporary(path, ""), "{path}");
        }
    }
}
