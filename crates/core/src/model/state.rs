//! Where a conversation stands.

/// In the order of their claim on the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// The agent says that it needs an approval or an answer.
    Waiting,
    /// A turn is under way, and nothing says that it waits or has gone.
    Working,
    /// The last turn ended.
    Done,
    /// The last turn was interrupted or ended in an error, or never ended and the agent is gone.
    Stopped,
}

impl State {
    /// Its name, on a screen and in JSON.
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Working => "working",
            Self::Done => "done",
            Self::Stopped => "stopped",
        }
    }

    /// Whether a turn is under way.
    pub fn is_running(self) -> bool {
        matches!(self, Self::Waiting | Self::Working)
    }
}
