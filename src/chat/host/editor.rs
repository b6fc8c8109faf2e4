//! Runs the user's editor on the draft.

use std::{fs, process::Command};

use crate::error::{Error, Result, ResultExt};

/// Lets the user's editor change `text`.
pub fn edit(text: &str) -> Result<String> {
    let named =
        ["VISUAL", "EDITOR"].iter().flat_map(std::env::var).find(|name| !name.trim().is_empty());
    let named = named.unwrap_or_else(|| "vi".to_owned());
    let words = shlex::split(&named).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::new(format!("`{named}` is no command")))?;
    let file = tempfile::Builder::new().prefix("prompt-").suffix(".md").tempfile()?;
    fs::write(file.path(), text)?;
    let status = Command::new(program).args(arguments).arg(file.path()).status();
    let status = status.with_context(|| format!("Cannot start {program}; set $EDITOR"))?;
    if !status.success() {
        return Err(Error::new(format!("{program} failed, so the draft is as it was")));
    }
    Ok(String::from_utf8_lossy(&fs::read(file.path())?).into_owned())
}
