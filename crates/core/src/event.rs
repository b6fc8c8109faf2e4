use crate::Call;

/// Something that happened in a conversation. Feed these to a [`Transcript`](crate::Transcript).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The conversation's directory. Later paths are drawn relative to it.
    Directory(String),
    /// A whole message of the user. It ends the turn before it.
    Prompt(String),
    /// A piece of the agent's Markdown prose. Where the pieces are cut changes nothing.
    Text(String),
    /// The agent's message is complete, so its last paragraph can settle.
    EndOfText,
    /// A piece of the agent's thinking.
    Thought(String),
    /// Creates or updates the call with this id. What the update does not set stays as it was.
    Call(Box<Call>),
    /// A model-written label, and the ids of the calls that it describes.
    Label(String, Vec<String>),
    /// The whole of the agent's plan, in place of the one before.
    Plan(Vec<Step>),
    /// A remark in one dim row, such as that the conversation was compacted.
    Notice(String),
    /// A failure outside any call, such as an API error.
    Error(String),
    /// The turn is over. Calls without a result are unfinished.
    EndOfTurn,
    /// The user ended the turn. Calls without a result are cancelled.
    Interrupted,
    /// An event in the conversation of the subagent that the call with this id runs. Call ids
    /// need to be unique only within one conversation.
    Within(String, Box<Event>),
}

impl From<Call> for Event {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

/// One entry of a plan or a to-do list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) text: String,
    pub(crate) progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Pending,
    Active,
    Done,
    Dropped,
}

impl Step {
    /// A step that has not begun.
    pub fn pending(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Pending }
    }

    /// The step that the agent is working on.
    pub fn active(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Active }
    }

    /// A step that is complete.
    pub fn done(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Done }
    }

    /// A step that the agent gave up.
    pub fn dropped(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Dropped }
    }
}

/// A plan, and the one that it replaced.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    pub before: Vec<Step>,
}

impl Plan {
    /// Agents send the whole list at every step. Only what changed is worth a row.
    pub fn news(&self) -> impl Iterator<Item = &Step> {
        let old = |at: usize, step| self.before.get(at) == Some(step);
        self.steps
            .iter()
            .enumerate()
            .filter(move |&(at, step)| !old(at, step))
            .map(|(_, step)| step)
    }

    pub fn done(&self) -> usize {
        self.steps.iter().filter(|step| step.progress == Progress::Done).count()
    }
}
