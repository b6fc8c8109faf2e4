//! What the threads tell a chat's loop.

use crossterm::event::Event;
use toolfold_agents::internal::acp::client::LastUsed;

use crate::{
    chat::connection::{LogLookup, PastSession, SessionId},
    error::Result,
    platform::Signal,
    threads::Pause,
};

/// Numbers the runs of a process, so that late messages from an earlier run can be ignored.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RunId(u64);

impl RunId {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

pub enum HostEvent {
    /// None at all means that the terminal is gone.
    Keys(Vec<Event>, Pause),
    /// In plain mode. None at all means that the input has ended.
    Lines(Vec<String>, Pause),
    Signal(Signal),
    Agent(RunId, AgentEvent, Pause),
    Shell(RunId, ShellEvent, Pause),
    Files(Vec<String>),
    /// The clipboard's image has been saved to this file.
    Image(Result<String>),
    Saved(Vec<PastSession>),
    Log(SessionId, LogLookup),
    LastUsed(SessionId, LastUsed),
    /// The error in the agent's log that no answer has followed.
    Failure(Option<String>),
    /// The editor has ended, with this text.
    Edited(Result<String>),
    /// The agent's own sign-in has ended.
    SignedIn(Result<()>),
    /// The viewer has more to draw.
    Wake,
}

pub enum AgentEvent {
    Output(Vec<u8>),
    Stderr(Vec<u8>),
    /// How it ended, as words that follow its name.
    Ended(String),
}

pub enum ShellEvent {
    Output(Vec<u8>),
    Exited(i64),
}
