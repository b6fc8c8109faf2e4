//! Numbers the turns.
//!
//! A turn begins at a prompt or, in a stream that holds none, after the end of the turn before. A
//! prompt that the agent never took up is no turn, and counts with the one after it.

use crate::{Event, Transcript};

/// A part of a conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// All of it.
    #[default]
    Whole,
    /// From the first of these turns to the second, counted from 1.
    Turns(usize, usize),
}

impl Scope {
    /// Whether the turn with this number is in it.
    pub fn contains(self, turn: usize) -> bool {
        match self {
            Self::Whole => true,
            Self::Turns(first, last) => (first..=last).contains(&turn),
        }
    }

    /// Whether a conversation of so many turns has any of it.
    pub fn is_in(self, turns: usize) -> bool {
        !matches!(self, Self::Turns(first, last) if first > turns.min(last))
    }

    /// The transcript, giving no blocks outside this part.
    pub fn restrict(self, mut transcript: Transcript) -> Transcript {
        transcript.scope = self;
        transcript
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TurnCounter {
    pub begun: usize,
    state: TurnState,
    has_prompts: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum TurnState {
    /// The agent has done nothing since the start, or since the last prompt.
    #[default]
    Waiting,
    Running,
    Ended,
}

impl TurnCounter {
    pub fn current(self) -> usize {
        self.begun + usize::from(self.state == TurnState::Waiting)
    }

    pub fn prompt(&mut self) {
        (self.state, self.has_prompts) = (TurnState::Waiting, true);
    }

    pub fn follow(&mut self, event: &Event) {
        if is_agents_doing(event) {
            let is_new = self.state == TurnState::Waiting
                || (self.state == TurnState::Ended && !self.has_prompts);
            (self.begun, self.state) = (self.begun + usize::from(is_new), TurnState::Running);
        } else if matches!(event, Event::EndOfTurn | Event::Interrupted)
            && self.state == TurnState::Running
        {
            self.state = TurnState::Ended;
        }
    }
}

/// Whether the main agent says or does something.
pub(crate) fn is_agents_doing(event: &Event) -> bool {
    match event {
        Event::Text(text) | Event::Thought(text) => !text.trim().is_empty(),
        Event::Call(call) => !call.request.by_user,
        Event::Error(_) => true,
        _ => false,
    }
}
