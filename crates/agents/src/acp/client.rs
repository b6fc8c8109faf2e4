//! What a live client must know of an agent, beyond what it takes to draw its work.

use serde_json::{Map, Value};

use super::wire::Update;
use crate::json::{Json, Members};

/// The defaults describe an agent that keeps to the protocol.
pub trait ClientNotes: Sync {
    /// `meta` is the `_meta` of its answer to `initialize`.
    fn steering(&self, meta: &Members) -> Steering {
        let is_advertised = meta.get("steering").parse::<Members>().get("supported").is_true();
        if is_advertised { Steering::Request } else { Steering::None }
    }

    /// Whether a message that it has accepted during a turn is lost if the turn ends before the
    /// model has read it.
    fn drops_unread_steering(&self) -> bool {
        false
    }

    /// The questions for the user, if that is what a request for permission really holds.
    fn inquiries(&self, _call: &Update) -> Vec<Inquiry> {
        Vec::new()
    }

    /// What to add to the result of that request. Each question has one answer or several.
    fn answers(&self, _answers: &[Vec<String>]) -> Map<String, Value> {
        Map::new()
    }

    /// For an agent that signs in only in its own interface: the flags without which it opens that.
    /// The arguments that it advertises for a sign-in in the terminal are then of no use.
    fn acp_flags_to_drop(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a mentioned text should be sent itself, in place of a link.
    fn wants_text_embedded(&self) -> bool {
        false
    }

    /// Whether it takes what follows `file://` in a link for a path, without decoding it.
    fn misreads_links(&self) -> bool {
        false
    }

    /// Whether it drops the images of a prompt that also has a file, unless they are embedded too.
    fn drops_images_beside_files(&self) -> bool {
        false
    }

    /// `meta` is the `_meta` of its `agentCapabilities`.
    fn image_limits(&self, _meta: Json) -> ImageLimits {
        ImageLimits::default()
    }
}

/// For an agent that needs nothing beyond the protocol.
pub struct NoNotes;

impl ClientNotes for NoNotes {}

/// How a message reaches the model during a turn.
#[derive(Clone, Copy, Default)]
pub enum Steering {
    /// It cannot.
    #[default]
    None,
    /// With the request `_session/steering`, an extension that several agents share.
    Request,
    /// With another `session/prompt`, which joins the turn.
    SecondPrompt,
    /// The agent asks for messages between its steps.
    Poll(&'static Poll),
}

/// The agent's request for what the user has written meanwhile. Its result cannot carry links.
pub struct Poll {
    pub method: &'static str,
    pub most_messages: usize,
    pub result: fn(Vec<UserMessage>) -> Value,
}

pub struct UserMessage {
    /// The user's own words.
    pub text: String,
    /// Those words and all that goes with them, as the protocol's content blocks.
    pub blocks: Vec<Value>,
}

/// A question with options. Any other text answers it too.
pub struct Inquiry {
    pub text: String,
    pub options: Vec<InquiryOption>,
    pub takes_several: bool,
}

pub struct InquiryOption {
    pub label: String,
    pub description: String,
}

/// `None` where the agent names no limit.
#[derive(Clone, Copy, Default)]
pub struct ImageLimits {
    pub bytes: Option<u64>,
    pub per_prompt: Option<u64>,
}
