//! Whether a conversation waits, works, is done or has stopped. Each needs evidence: no timer decides.

use std::sync::Arc;

use toolfold_core::{Call, Status, Transcript, internal::State};

use super::{
    interface::{Signs, Statement},
    locate::in_parallel,
    presence::Machine,
    skim::Saved,
    tail::{Activity, Depth, LastTurn, Tail},
    unread::Unread,
};

/// `statement` is `None` if the agent is gone, and `Some(None)` if it is there and says nothing.
fn state_of(turn: LastTurn, statement: Option<Option<Statement>>) -> State {
    use {LastTurn::*, Statement::*};
    match (turn, statement) {
        (_, Some(Some(Waiting))) => State::Waiting,
        (_, Some(Some(Busy))) => State::Working,
        (Ended, _) => State::Done,
        (Broken, _) | (Open | Asking, None | Some(Some(Idle))) => State::Stopped,
        (Asking, Some(None)) | (Open | Asking, Some(Some(InDialog))) => State::Waiting,
        (Open, Some(None)) => State::Working,
    }
}

/// A conversation with its state.
#[derive(Clone, Debug)]
pub struct Standing {
    pub saved: Saved,
    pub state: State,
    /// Only while it waits or works.
    pub activity: Option<Arc<Activity>>,
    turn: LastTurn,
    /// Whether its agent was found to be there.
    pub is_attended: bool,
}

impl Standing {
    /// Reads the end of the log, and looks for the agent.
    pub fn read(saved: Saved, machine: &mut Machine, unread: &Unread) -> Option<Self> {
        Self::unattended(saved, unread).map(|it| it.changed(machine).unwrap_or(it))
    }

    /// The same for many, in their order.
    pub fn read_all(all: &[Saved], machine: &mut Machine, unread: &Unread) -> Vec<Self> {
        let all = in_parallel(all, |saved| Self::unattended(saved.clone(), unread));
        all.into_iter().map(|it| it.changed(machine).unwrap_or(it)).collect()
    }

    fn unattended(saved: Saved, unread: &Unread) -> Option<Self> {
        let turn = unread.check(&saved.path, Tail::read(&saved, Depth::Ending))?.turn;
        // A short end can mislead, since it begins with results that lack their calls.
        let turn = match turn {
            LastTurn::Open => unread.check(&saved.path, Tail::read(&saved, Depth::Rows))?.turn,
            turn => turn,
        };
        Some(Self { saved, state: state_of(turn, None), activity: None, turn, is_attended: false })
    }

    /// Shows in a transcript of its log what that log does not say: that its open calls will never
    /// end, or that the only one needs approval.
    pub fn mark(&self, transcript: &mut Transcript) {
        let lone = self.activity.as_ref().and_then(|activity| activity.lone_call());
        match (self.state, lone) {
            (State::Stopped, _) => transcript.finish(),
            (State::Waiting, Some(id)) => {
                let blocks = transcript.live();
                let mut calls = blocks.iter().filter_map(|it| it.group()).flat_map(|it| it.calls());
                if calls.any(|call| call.id() == id) {
                    transcript.apply(Call::new(id).status(Status::Waiting));
                }
            }
            _ => {}
        }
    }

    /// How it stands now, if that has changed although its log has not.
    pub fn changed(&self, machine: &mut Machine) -> Option<Self> {
        let (state, is_attended) = self.judge(machine);
        if (state, is_attended) == (self.state, self.is_attended) {
            return None;
        }
        let mut now = Self { state, is_attended, ..self.clone() };
        if state.is_running()
            && now.activity.is_none()
            && let Ok(tail) = Tail::read(&now.saved, Depth::Rows)
        {
            // More of the log can show an earlier call that waits.
            (now.turn, now.activity) = (tail.turn, Some(Arc::new(tail.activity)));
            (now.state, now.is_attended) = now.judge(machine);
        }
        now.activity.take_if(|_| !now.state.is_running());
        Some(now)
    }

    fn judge(&self, machine: &mut Machine) -> (State, bool) {
        let is_open = matches!(self.turn, LastTurn::Open | LastTurn::Asking);
        let interface = self.saved.logs().interface();
        let may_speak = matches!(interface.signs, Signs::StatusFiles { .. });
        let presence = if is_open || may_speak { machine.presence(&self.saved) } else { None };
        let statement = presence.map(|presence| match presence.statement {
            None if is_open => {
                let beside_log = interface.read_side_file.and_then(|read| read(&self.saved.path));
                beside_log.or_else(|| machine.by_title(&self.saved, &presence))
            }
            statement => statement,
        });
        (state_of(self.turn, statement), statement.is_some())
    }
}
