use std::time::{Duration, SystemTime};

use crate::{Call, Diff, Step, Usage};

/// Something that happened in a conversation. Feed these to a [`Transcript`](crate::Transcript).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The conversation's directory. Later paths are drawn relative to it.
    Directory(String),
    /// A whole message of the user. It ends the turn before it.
    Prompt(String),
    /// A whole message that the user sent during a turn. It is drawn like a prompt, where it
    /// arrived, and ends the group but neither the turn nor its calls.
    Interjection(String),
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
    /// A failure that stops nothing, such as that of a hook. It is drawn like an error, but says
    /// nothing of how the turn ends.
    NonFatalError(String),
    /// The turn is over. Calls without a result are unfinished.
    EndOfTurn,
    /// The user ended the turn. Calls without a result are cancelled.
    Interrupted,
    /// An event in the conversation of the subagent that the call with this id runs. Call ids
    /// need to be unique only within one conversation.
    Within(String, Box<Event>),
    /// When the events after this one happened. It times calls and turns.
    Time(SystemTime),
    /// How long the turn took by the agent's own account. Send it before the turn ends.
    Duration(Duration),
    /// Tokens to add to the turn's. Send each token once, a subagent's too.
    Usage(Usage),
    /// What the whole conversation has cost so far in US dollars, by the agent's own account.
    TotalCostUsd(f64),
    /// The agent's name. Like the three events below, it is not drawn.
    Agent(String),
    /// The conversation's title.
    Title(String),
    /// The model that answers from here on.
    Model(String),
    /// The branch that the work is on.
    Branch(String),
    /// What the turn that has just begun will have changed, from snapshots of the files. For these
    /// files it is more complete than the diffs of the turn's calls. It is not promised.
    #[doc(hidden)]
    Snapshot(Vec<Diff>),
    /// The id of the commit that the working tree is at. It is not promised.
    #[doc(hidden)]
    Commit(String),
    /// A record that may have held an edit could not be read, or not exactly. It is not promised.
    #[doc(hidden)]
    Skipped,
}

/// Whether a prompt is one of an agent's own commands, such as `/model`, which needs no answer.
/// A prompt can also begin with a path.
pub fn is_slash_command(prompt: &str) -> bool {
    let name = prompt.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    name.is_some_and(|name| !name.contains('/'))
}

impl Event {
    /// The event itself, in whichever subagent's conversation it lies.
    pub(crate) fn innermost(&self) -> &Self {
        let mut event = self;
        while let Self::Within(_, inner) = event {
            event = inner;
        }
        event
    }
}

impl From<Call> for Event {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}
