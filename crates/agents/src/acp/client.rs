//! What a live client must know of an agent, beyond what it takes to draw its work.

use serde_json::{Map, Value};

use super::wire::{RpcError, Update};
use crate::json::Json;

pub struct ClientNotes {
    /// Its own way of steering. Without one, it can still advertise [`Steering::Request`].
    pub steering: Steering,
    /// Whether a message that it has accepted during a turn is lost if the turn ends before the
    /// model has read it.
    pub drops_unread_steering: bool,
    /// The questions for the user, if that is what a request for permission really holds.
    pub inquiries: fn(&Update) -> Vec<Inquiry>,
    /// What to add to the result of that request. Each question has one answer or several.
    pub answers: fn(&[Vec<String>]) -> Map<String, Value>,
    /// Tells, from a form field's key and schema, whether it takes the user's own answer to another.
    pub own_answer: fn(&str, Json) -> Option<OwnAnswer>,
    /// For an agent whose planning is no mode, but an option beside that.
    pub planning: Option<PlanningOption>,
    /// The prompts that it writes in the user's name, when they approve the plan in its last message.
    pub plan_approvals: &'static [&'static str],
    /// For an agent that signs in only in its own interface: the flags without which it opens that.
    /// The arguments that it advertises for a sign-in in the terminal are then of no use.
    pub acp_flags_to_drop: &'static [&'static str],
    /// Whether a mentioned text should be sent itself, in place of a link.
    pub wants_text_embedded: bool,
    /// Whether it takes what follows `file://` in a link for a path, without decoding it.
    pub misreads_links: bool,
    /// Whether it drops the images of a prompt that also has a file, unless they are embedded too.
    pub drops_images_beside_files: bool,
    /// From the `_meta` of its `agentCapabilities`.
    pub image_limits: fn(Json) -> ImageLimits,
    /// The `_meta` with which to open a conversation, unless it is null.
    pub session_meta: fn() -> Value,
    /// Whether a conversation could not be opened only because another program has it open.
    pub is_locked: fn(&RpcError) -> bool,
    /// Whether it sends a running command's output only to a client with the capability
    /// `terminal_output_delta`.
    pub wants_output_deltas: bool,
    /// Whether a turn's tokens and cost are in its log, and not on the wire.
    pub spending_is_only_logged: bool,
    /// Whether it tells of requests that fail, while it retries them, only in its log.
    pub retries_are_only_logged: bool,
    pub mode_recall: Recall,
    pub model_recall: Recall,
    /// For an agent with a [`Recall::Logged`].
    pub last_used: Option<ReadLastUsed>,
    /// Its commands that move to a new conversation, whatever follows them, without telling its id.
    pub clearing_commands: &'static [&'static str],
}

impl ClientNotes {
    /// For an agent that keeps to the protocol.
    pub const NONE: Self = Self {
        steering: Steering::None,
        drops_unread_steering: false,
        inquiries: |_| Vec::new(),
        answers: |_| Map::new(),
        own_answer: |_, _| None,
        planning: None,
        plan_approvals: &[],
        acp_flags_to_drop: &[],
        wants_text_embedded: false,
        misreads_links: false,
        drops_images_beside_files: false,
        image_limits: |_| ImageLimits::default(),
        session_meta: || Value::Null,
        is_locked: |_| false,
        wants_output_deltas: false,
        spending_is_only_logged: false,
        retries_are_only_logged: false,
        mode_recall: Recall::Lost,
        model_recall: Recall::Lost,
        last_used: None,
        clearing_commands: &[],
    };
}

/// What becomes of a conversation's mode or model when it is resumed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recall {
    Lost,
    /// The agent may fall back to its default, but its log tells.
    Logged,
    /// The agent sets it again by itself.
    Restored,
}

/// Reads the lines of a conversation's log.
pub type ReadLastUsed = fn(&mut dyn Iterator<Item = String>) -> LastUsed;

/// A conversation's last mode and model, by their ids in ACP. `None` where that is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LastUsed {
    pub mode: Option<String>,
    pub model: Option<String>,
}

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
    pub result: fn(Vec<SteeringMessage>) -> Value,
    /// The content of each message in such a result.
    pub messages_in: fn(Json) -> Vec<Json>,
}

pub struct SteeringMessage {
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

/// A form's field for free text, which belongs to a question with options.
#[derive(Clone, Debug)]
pub struct OwnAnswer {
    /// The key of that question's field.
    pub question: String,
    /// The option that must then be sent for the question, and which means nothing by itself.
    pub stand_in: Option<&'static str>,
}

/// An option's id, and the ids of its two values.
#[derive(Clone, Copy)]
pub struct PlanningOption {
    pub id: &'static str,
    pub on: &'static str,
    pub off: &'static str,
}

pub struct InquiryOption {
    pub label: String,
    pub description: String,
}

/// A command that has gone to the background.
pub struct BackgroundCommand {
    /// Where its call is in the transcript.
    pub path: Vec<String>,
    /// Without one, its output comes in updates of the call.
    pub output_file: Option<String>,
}

/// `None` where the agent names no limit.
#[derive(Clone, Copy, Default)]
pub struct ImageLimits {
    pub bytes: Option<u64>,
    pub per_prompt: Option<u64>,
}
