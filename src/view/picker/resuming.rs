//! The ways from the picker back to a conversation's agent.

use toolfold_agents::internal::saved::Machine;

use crate::{
    conversations::Saved,
    error::{Error, Result, ResultExt},
    settings::Settings,
};

/// Why `chat` cannot resume it, if the agent's own interface can. Otherwise `chat` says what to install.
pub fn chat_obstacle(saved: &Saved) -> Option<String> {
    let adapter = Settings::load().ok()?.agent(saved.agent).ok()?.program;
    let own = saved.resume_command()?.into_iter().next()?;
    (which::which(&adapter).is_err() && which::which(&own).is_ok())
        .then(|| format!("Ctrl+O resumes it in {} itself; chat lacks {adapter}", saved.agent))
}

pub fn go_to_pane(saved: &Saved) -> Result<()> {
    let pane = Machine::default().pane(saved);
    let pane = pane.ok_or_else(|| Error::new("It is not known to run in one pane of tmux"))?;
    pane.go_to().context("Cannot go to its pane")
}
