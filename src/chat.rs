//! `toolfold chat`: a client for any agent that speaks ACP.
//!
//! [`state::Chat`] holds all decisions and touches no process, terminal or clock. [`host`] carries
//! out its effects, and either [`screen`] or [`plain`] is the loop around the two.

mod answers;
mod commands;
mod completion;
mod draft;
mod draw;
mod form;
mod history;
mod host;
mod incoming;
mod keys;
mod lines;
mod mentions;
mod offer;
mod plain;
mod process;
mod protocol;
mod pty;
mod question;
mod screen;
mod session;
mod shell;
mod state;
mod tape;
#[cfg(test)]
mod tests;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::mpsc,
};

use crossterm::event::Event;

pub use self::session::Goal;
use self::{host::Host, offer::Earlier, state::Chat};
use crate::{
    error::Result,
    look::{self, Look},
    platform::{self, Signal},
    saved,
    settings::{self, Launch},
    threads::Pause,
};

/// What the threads tell the loop. The numbers say which run of a process the news is from.
enum Message {
    Keys(Vec<Event>, Pause),
    /// In plain mode. None at all means that the input has ended.
    Lines(Vec<String>, Pause),
    Signal(Signal),
    Agent(u64, process::News, Pause),
    Shell(u64, pty::News, Pause),
    Files(Vec<String>),
    Saved(Vec<Earlier>),
    /// The editor has ended, with this text.
    Edited(Result<String>),
    /// The agent's own sign-in has ended.
    SignedIn(Result<()>),
    /// The viewer has news.
    Wake,
}

/// How a chat begins.
pub struct Setup {
    pub launch: Launch,
    /// Whether the user chose the agent by name. If not, it is called what it calls itself.
    pub is_named: bool,
    pub goal: Goal,
    pub prompt: Option<String>,
    /// The file that gets the raw protocol.
    pub record: Option<PathBuf>,
    /// Whether to append lines even on a terminal that could redraw.
    pub plain: bool,
}

/// How a chat has ended.
pub struct Outcome {
    pub status: u8,
    /// The id that opens the conversation again, if the user is there to be told.
    pub resumable: Option<String>,
}

pub fn run(setup: Setup, look: &Look) -> Result<Outcome> {
    let history = settings::history_path();
    let recalled = history.as_deref().map(history::load).unwrap_or_default();
    let directory = saved::here()?.to_string_lossy().into_owned();
    let mut chat = Chat::new(&setup.launch.name, directory, setup.goal, recalled);
    chat.queue.extend(setup.prompt);
    chat.is_named = setup.is_named;

    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(Message::Signal(signal))))?;
    let mut host = Host::start(chat, setup.launch, setup.record.as_deref(), history, sender)?;
    let has_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
    let signalled = if has_screen && !setup.plain && !look::is_dumb_terminal() {
        screen::run(&mut host, messages, look)?
    } else {
        plain::run(&mut host, messages, look)?
    };

    let resumable = host.chat.resumable().filter(|_| has_screen && signalled.is_none());
    Ok(Outcome {
        status: signalled.unwrap_or(u8::from(host.chat.has_failed())),
        resumable: resumable.map(str::to_owned),
    })
}
