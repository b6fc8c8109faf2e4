//! `toolfold resume`: back into a conversation, in its agent's own interface.

use std::{path::Path, process::ExitCode};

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

pub fn start(saved: &Saved) -> Result<ExitCode> {
    let mut command = conversations::resume_command(saved)?;
    let standing = Standing::read(saved.clone(), &mut Machine::default(), &Unread::default());
    if let Some(state) = standing.map(|it| it.state).filter(|state| state.is_running()) {
        terminal::warn(&format!("this conversation is still {} in another process", state.word()));
    }
    platform::hand_over(&mut command).with_context(|| format!("cannot start {}", saved.agent))
}
