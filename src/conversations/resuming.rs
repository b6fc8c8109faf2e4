//! The way back into an agent's own interface.

use std::{path, process::Command};

use toolfold_agents::internal::saved::Saved;

use crate::error::{Error, Result, ResultExt};

/// The agent's own command, ready to run in the conversation's directory. No shell reads it.
pub fn resume_command(saved: &Saved) -> Result<Command> {
    let in_chat = || format!("try `toolfold chat {} --resume`", saved.agent);
    let words = saved.resume_command().unwrap_or_default();
    let Some((name, arguments)) = words.split_first() else {
        return Err(Error::new(format!(
            "no command is known with which {} resumes it",
            saved.agent
        ))
        .hint(in_chat()));
    };
    // It is looked up from here, so that no file of the conversation's directory can stand in for it.
    let Ok(program) = which::which(name) else {
        return Err(Error::new(format!("`{}` is not on the PATH", name.display())).hint(in_chat()));
    };
    let mut command = Command::new(path::absolute(program)?);
    command.args(arguments);
    if let Some(directory) = &saved.directory {
        directory
            .read_dir()
            .with_context(|| format!("cannot resume in {}", directory.display()))?;
        command.current_dir(directory).env("PWD", directory);
    }
    Ok(command)
}
