//! The user's editor.

use std::{ffi::OsString, path::Path, process::Command};

use crate::{
    error::{Error, Result},
    platform,
};

/// The editor with its own arguments, and its name.
pub fn command() -> Result<(Command, String)> {
    let named =
        ["VISUAL", "EDITOR"].iter().flat_map(std::env::var).find(|name| !name.trim().is_empty());
    let named = named.unwrap_or_else(|| platform::EDITOR.to_owned());
    let words = platform::split_words(&named).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::new(format!("`{named}` is no command")))?;
    let mut command = platform::command(program);
    command.args(arguments);
    Ok((command, program.clone()))
}

/// The arguments with which `program` opens a file at a line. The path must be absolute, so that
/// it cannot pass for an option.
pub fn at_line(program: &str, path: &Path, line: usize) -> Vec<OsString> {
    let mut joined = OsString::from(path);
    joined.push(format!(":{line}"));
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => {
            vec!["--goto".into(), joined]
        }
        "subl" | "zed" | "hx" | "helix" => vec![joined],
        "notepad" => vec![path.into()],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}
