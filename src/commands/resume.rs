//! `toolfold resume`: back into a conversation, in its agent's own interface.

use std::{
    path::{self, Path},
    process::{Command, ExitCode},
};

use toolfold_agents::internal::saved::{self, Machine};

use crate::{
    conversations::{self, Saved, Standing, Unread},
    error::{Error, Result, ResultExt},
    input::Source,
    platform, terminal,
};

pub fn run(conversation: Option<&Path>) -> Result<ExitCode> {
    let Some(named) = conversation else { return start(&conversations::latest_here()?) };
    let log = Source::open(Some(named))?.found_at;
    let saved = log.as_deref().and_then(saved::at).ok_or_else(|| {
        Error::new(format!("{} is not where an agent keeps its conversations", named.display()))
            .hint("`toolfold chat --from` hands it to a new one")
    })?;
    start(&saved)
}

/// The agent's own command, ready to run in the conversation's directory. No shell reads it.
pub fn command(saved: &Saved) -> Result<Command> {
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

pub fn start(saved: &Saved) -> Result<ExitCode> {
    let mut command = command(saved)?;
    let standing = Standing::read(saved.clone(), &mut Machine::default(), &Unread::default());
    if let Some(state) = standing.map(|it| it.state).filter(|state| state.is_running()) {
        terminal::warn(&format!("this conversation is still {} in another process", state.word()));
    }
    platform::hand_over(&mut command).with_context(|| format!("cannot start {}", saved.agent))
}
