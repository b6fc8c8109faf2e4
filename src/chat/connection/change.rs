//! What the connection reports to the rest of the chat, of which it knows nothing.

use toolfold_agents::internal::acp::client::Inquiry;
use toolfold_core::Call;

use super::messages::{
    capabilities::SignIn,
    ids::RequestId,
    offer::{OptionCategory, SessionOption},
    past::PastSession,
};

pub enum AgentChange {
    /// The process is gone or replaced, so nothing that has been asked can be answered any more.
    Disconnected,
    /// The agent has got further with its start, so a decision about an earlier delay is moot.
    Progressed,
    TurnEnded {
        has_failed: bool,
    },
    NeedsDecision(Decision),
    AsksApproval(Approval),
    /// A call that has been asked about, at this place in the transcript, may be another now.
    CallUpdated {
        path: Vec<String>,
        has_other_arguments: bool,
    },
    /// With the request's parameters, as JSON.
    AsksForm(RequestId, String),
    /// With a link that the user is to follow.
    AsksToVisit(RequestId, String),
    /// Questions that came as a request for permission to make the call at `path`.
    Inquires {
        request: RequestId,
        path: Vec<String>,
        inquiries: Vec<Inquiry>,
    },
    /// The agent has answered the offer of a message during its turn.
    Steered {
        is_taken: bool,
    },
    /// The model has read the messages that the agent has taken, or now never will.
    SteeringSettled {
        is_lost: bool,
    },
    /// The agent asks for the messages that are to steer it, and waits for the answer.
    WantsMessages {
        request: RequestId,
        most: usize,
    },
    /// The agent no longer wants an answer.
    Withdrew(RequestId),
}

/// Something that only the user can decide, before the connection can go on.
pub enum Decision {
    /// The agent is not running.
    Restart {
        can_rejoin: bool,
    },
    /// The agent is starting, and has been silent for too long.
    KeepWaiting,
    PickSession(Vec<PastSession>),
    /// The conversation that was wanted cannot be opened, for this reason.
    StartAnew(String),
    /// The mode or model that was asked for cannot be had, or is in doubt. `option` has the choices.
    ChooseValue {
        problem: String,
        category: OptionCategory,
        option: Option<SessionOption>,
    },
    SignIn {
        ways: Vec<SignIn>,
        has_session: bool,
        wanted_by: WantedBy,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WantedBy {
    Agent,
    User,
}

/// The agent's request for permission to make a call.
pub struct Approval {
    pub request: RequestId,
    pub title: String,
    /// Where the call is in the transcript.
    pub path: Vec<String>,
    /// The call as the request has left it.
    pub call: Option<Box<Call>>,
    /// There is at least one.
    pub options: Vec<PermissionOption>,
}

pub struct PermissionOption {
    pub id: String,
    pub name: String,
    /// The protocol's word, such as `allow_once`.
    pub kind: String,
}
