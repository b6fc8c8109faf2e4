//! A client for any agent that speaks ACP.
//!
//! [`state::Chat`] makes all decisions, and touches no process, terminal or clock. It has four
//! parts, each of which guards its own state: the [`connection`] to the agent, the [`composer`] for
//! what the user writes, the [`questions`] that wait for an answer, and the user's own [`shell`].
//! [`host`] carries out its effects, and either [`screen`] or [`plain`] is the loop around the two.

mod briefing;
mod composer;
mod connection;
mod context;
mod effect;
mod host;
mod plain;
mod questions;
mod screen;
mod scrollback;
mod selection;
mod shell;
mod state;
#[cfg(test)]
mod tests;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::mpsc,
};

pub use self::{
    briefing::Briefing,
    connection::{Goal, SessionId},
};
use self::{
    composer::{Composer, PromptDelivery},
    connection::{ChosenBy, Connection, Preferences},
    host::{Host, HostEvent, history},
    scrollback::Scrollback,
    state::Chat,
};
use crate::{
    conversations,
    error::Result,
    output::look::{self, Look},
    platform,
    settings::{self, Launch},
};

/// How a chat begins.
pub struct Setup {
    pub launch: Launch,
    /// Whether the user chose the agent by name. If not, it is called what it calls itself.
    pub is_named: bool,
    pub goal: Goal,
    /// From the flags. The launch has those of the settings.
    pub mode: Option<String>,
    pub model: Option<String>,
    pub prompt: Option<String>,
    /// It goes with the first prompt.
    pub briefing: Option<Briefing>,
    /// The file that gets the raw protocol.
    pub record: Option<PathBuf>,
    /// Whether to append lines even on a terminal that could redraw.
    pub plain: bool,
    /// Whether the limit on a block's rows has been lifted.
    pub keeps_all_rows: bool,
}

/// How a chat has ended.
pub struct ChatOutcome {
    pub status: u8,
    /// The id that opens the conversation again, if the user is there to be told.
    pub resumable: Option<SessionId>,
    /// Its mode, if resuming would not find that by itself.
    pub unsaved_mode: Option<String>,
}

pub fn run(setup: Setup, look: &Look) -> Result<ChatOutcome> {
    let history = settings::history_path();
    let recalled = history.as_deref().map(history::load).unwrap_or_default();
    let directory = conversations::here()?.to_string_lossy().into_owned();
    let preferences = Preferences::default()
        .with(ChosenBy::Settings, setup.launch.mode.clone(), setup.launch.model.clone())
        .with(ChosenBy::Flag, setup.mode, setup.model);
    let connection = Connection::new(&setup.launch.name, setup.is_named, directory, setup.goal)
        .preferring(preferences);
    let mut composer = Composer::new(recalled);
    if let Some(prompt) = setup.prompt {
        composer.enqueue(prompt, PromptDelivery::Queued);
    }
    let mut chat = Chat::start(connection, composer);
    if let Some(briefing) = setup.briefing {
        chat.brief(briefing);
    }

    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(HostEvent::Signal(signal))))?;
    let mut host = Host::start(chat, setup.launch, setup.record.as_deref(), history, sender)?;
    let has_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
    let scrollback = Scrollback { keeps_all: setup.keeps_all_rows, renderer: Default::default() };
    let signalled = if has_screen && !setup.plain && !look::is_dumb_terminal() {
        screen::run(&mut host, messages, look, scrollback)?
    } else {
        plain::run(&mut host, messages, look, scrollback)?
    };

    let is_user_there = has_screen && signalled.is_none();
    Ok(ChatOutcome {
        status: signalled.unwrap_or(u8::from(host.chat.has_failed())),
        resumable: if is_user_there { host.chat.connection().resumable().cloned() } else { None },
        unsaved_mode: host.chat.connection().unsaved_mode().map(str::to_owned),
    })
}
