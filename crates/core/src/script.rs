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

/// Whether a path, as a script spells it, is no file of a project: a device, or a temporary file.
pub(crate) fn is_temporary(path: &str) -> bool {
    if let Some(rest) = path.strip_prefix('$') {
        let variable = rest.split(['/', '\\']).next().unwrap_or(rest).to_ascii_lowercase();
        return variable == "null" || variable.contains("tmp") || variable.contains("temp");
    }
    let is_device = path.starts_with("/dev/") || path.eq_ignore_ascii_case("nul");
    is_device || FullPath::of_directory(path).is_temporary()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_temporary_folders_of_every_system_hold_no_project_file() {
        #[rustfmt::skip]
        let temporary = [
            "/tmp", "/private/tmp/a", "/var/folders/x/y/T/a", "/dev/null", "NUL", "$TMPDIR/a", "$env:TEMP\\a",
            r"C:\Users\ada\AppData\Local\Temp\a",
        ];
        for path in temporary {
            assert!(is_temporary(path), "{path}");
        }
        for path in ["tmp/a", "/tmpl/a", "/tmp/../work/a", "/develop/a", "$HOME/tmp"] {
            assert!(!is_temporary(path), "{path}");
        }
    }
}
