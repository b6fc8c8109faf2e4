//! How a run has ended, for `print --check`, the summary and a conversation's state. Only its last turn counts.

use toolfold_core::{Event, Status, internal::is_slash_command};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    /// The agent has spoken last. In a log that does not mark the end of a turn, that is one.
    Answered,
    /// With the id of the latest call, for as long as that has no result.
    Working(Option<String>),
    Failed,
    Interrupted,
}

impl Ending {
    pub fn follow(&mut self, event: &Event) {
        *self = match (event, &*self) {
            (Event::Text(text) | Event::Thought(text), _) if text.trim().is_empty() => return,
            // A command such as `/exit` expects no answer.
            (Event::Prompt(text), _) if is_slash_command(text) || text.trim().is_empty() => return,
            (Event::Prompt(_) | Event::Thought(_), _) => Self::Working(None),
            (Event::Text(_), _) => Self::Answered,
            (Event::Call(call), now) => {
                let call = call.view();
                let is_open =
                    matches!(call.status(), Status::Pending | Status::Waiting | Status::Running);
                match now {
                    _ if call.is_by_user() => return,
                    Self::Working(Some(id)) if id == call.id() && !is_open => Self::Working(None),
                    _ if call.name().is_none() => return,
                    _ if is_open => Self::Working(Some(call.id().to_owned())),
                    // The result of an earlier call can come after the turn's end.
                    Self::Answered => Self::Working(None),
                    _ => return,
                }
            }
            (Event::Error(_), _) => Self::Failed,
            (Event::Interrupted, _) => Self::Interrupted,
            (Event::EndOfTurn, Self::Answered | Self::Working(None)) => Self::Finished,
            _ => return,
        };
    }

    /// What is wrong with it, once the input has ended.
    pub fn fault(&self, marks_ends: bool, was_cut: bool) -> Option<&'static str> {
        match self {
            Self::Failed => Some("the run ended with an error"),
            Self::Interrupted => Some("the run was interrupted"),
            _ if was_cut => Some("the input was cut off"),
            Self::Finished => None,
            Self::Answered if !marks_ends => None,
            Self::Answered | Self::Working(_) => Some("the run never finished"),
        }
    }
}
