//! The Agent Client Protocol, versions 1 and 2, in both directions. A live connection and a
//! recording go through this same decoder.
//!
//! The official types reject a whole message for one unknown word, so these are our own.

mod call;
mod content;
mod naming;
mod subagents;
mod update;
pub mod wire;

use toolfold_core::{Call, Event, Status};

use self::{
    call::Calls,
    subagents::Subagents,
    wire::{Answer, Choice, Error, Message},
};
use super::{
    Agent, Context, Decoder, attachments,
    json::Json,
    markup,
    user::{self, User},
};
use crate::input::Record;

/// Requests that are never answered are forgotten beyond this.
const MOST_OPEN: usize = 256;
pub const AUTH_REQUIRED: i64 = -32000;
/// Not part of the protocol: how `chat` notes the user's own commands for the viewer.
pub const USER_SHELL: &str = "_toolfold/shell";
/// Nor is this: no more will come of the turn or the replay. A title says what went wrong.
pub const ENDED: &str = "_toolfold/ended";

enum Request {
    Prompt,
    /// Opens a new conversation, or the one with this id, perhaps by replaying it.
    Open(String),
    /// For this session's call, with the ids of the options that reject it.
    Permission {
        session: String,
        call: String,
        rejecting: Vec<String>,
    },
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Turn {
    #[default]
    Idle,
    Running,
    Cancelling,
}

#[derive(Default)]
pub struct Acp {
    agent: Agent,
    /// Each side numbers its own requests, so an answer belongs to the latest one with its id.
    requests: Vec<(String, Request)>,
    turn: Turn,
    /// The conversation that was drawn last, and whether the agent is now replaying that same one.
    drawn_session: String,
    is_repeating: bool,
    calls: Calls,
    subagents: Subagents,
    /// A replayed message of the user, which comes in chunks.
    heard: String,
    /// The id of the message that the last chunk belonged to, and a hash of that chunk.
    last_chunk: (String, u64),
    user: User,
    draws_commands_live: bool,
}

impl Decoder for Acp {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        self.message(&cx.parse()?, cx);
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        self.user.clone().events(user::classify(&self.heard))
    }
}

impl Acp {
    /// Decodes one message of a live connection, and returns it for the client to act on.
    pub fn decode<'a>(
        &mut self,
        record: Record<'a>,
        events: &mut Vec<Event>,
    ) -> serde_json::Result<Message<'a>> {
        let message = serde_json::from_str(record.text)?;
        let unknown = &mut Default::default();
        self.message(&message, &mut Context { record, events, unknown, log: None, depth: 0 });
        Ok(message)
    }

    fn message(&mut self, message: &Message, cx: &mut Context) {
        let (method, params) = (message.method.text(), &*message.params);
        if method == "session/update" {
            if self.is_repeating && params.session_id.is(&self.drawn_session) {
                return;
            }
            return self.update(&params.session_id.text(), &params.update, cx);
        }
        let request = match &*method {
            "" if message.id.or(message.error).exists() => return self.answer(message, cx),
            "" => return cx.skip_unknown(""),
            "session/new" | "session/load" | "session/resume" | "session/fork" => {
                cx.events.extend(params.cwd.string().map(|cwd| Event::Directory(cwd.into_owned())));
                if method == "session/load" {
                    self.is_repeating = params.session_id.is(&self.drawn_session);
                }
                Request::Open(params.session_id.text().into_owned())
            }
            "session/prompt" => {
                (self.drawn_session, self.is_repeating) = (params.session_id.text().into(), false);
                self.end_hearing(cx);
                self.turn = Turn::Running;
                self.last_chunk = Default::default();
                let text = words(params.prompt);
                // `chat` has drawn the user's commands already, and a recording has not.
                match self.draws_commands_live {
                    true => cx.emit(Event::Prompt(attachments::split(&text).0)),
                    false => cx.events.extend(self.user.events(user::Said::Words(text))),
                }
                Request::Prompt
            }
            "session/cancel" if self.turn == Turn::Running => {
                self.turn = Turn::Cancelling;
                Request::Other
            }
            "session/request_permission" => {
                let (session, update) = (params.session_id.text(), params.asked_call());
                self.end_hearing(cx);
                self.tool_call(&session, &update, call::Occasion::Permission, cx);
                let options = params.options.list::<Choice>().into_iter();
                let rejecting = options.filter(|option| option.kind.text().starts_with("reject"));
                let rejecting =
                    rejecting.map(|option| option.option_id.text().into_owned()).collect();
                Request::Permission {
                    session: session.into_owned(),
                    call: update.tool_call_id.text().into_owned(),
                    rejecting,
                }
            }
            "_qwencode/end_turn" if self.turn == Turn::Idle => return cx.emit(Event::EndOfTurn),
            ENDED => {
                cx.events.extend(params.update.title.string().map(|why| Event::Error(why.into())));
                return self.start_afresh(cx);
            }
            "initialize" => {
                self.start_afresh(cx);
                Request::Other
            }
            USER_SHELL => {
                self.draws_commands_live = true;
                return cx.emit(user_shell(&params.update));
            }
            _ => Request::Other,
        };
        if message.id.exists() {
            self.requests.drain(..self.requests.len().saturating_sub(MOST_OPEN));
            self.requests.push((message.id.raw().to_owned(), request));
        }
    }

    /// Where in the transcript a call is.
    pub fn path_to(&self, session: &str, id: &str) -> Vec<String> {
        self.calls.path_into(session, id)
    }

    fn answer(&mut self, message: &Message, cx: &mut Context) {
        let answer: Answer = message.result.parse();
        // Where the answer's shape tells what it answers, that beats the order.
        let fits = |request: &Request| match request {
            Request::Permission { .. } => !answer.stop_reason.exists(),
            Request::Prompt => !answer.outcome.outcome.exists(),
            _ => !answer.stop_reason.or(answer.outcome.outcome).exists(),
        };
        let at =
            self.requests.iter().rposition(|(id, request)| id == message.id.raw() && fits(request));
        let request = at.map(|at| self.requests.remove(at).1);
        if let Some(agent) = naming::agent(&answer.agent_info.name.or(answer.info.name).text()) {
            self.agent = agent;
        }
        let error: Error = message.error.parse();
        match request {
            Some(Request::Permission { session, call, rejecting }) => {
                let status = match answer.outcome.option_id.string() {
                    Some(chosen) if rejecting.iter().any(|id| *id == chosen) => Status::Rejected,
                    Some(_) => Status::Running,
                    None => Status::Cancelled,
                };
                self.calls.answered(&session, &call, status, cx);
            }
            Some(Request::Other) => {}
            request if message.error.exists() => {
                if error.code.int() != Some(AUTH_REQUIRED)
                    || matches!(request, Some(Request::Prompt))
                {
                    cx.emit(Event::Error(error.describe()));
                }
                self.end_turn("", cx);
            }
            Some(Request::Open(session)) => {
                self.is_repeating &= session == self.drawn_session;
                self.drawn_session = session;
                self.end_hearing(cx);
                cx.emit(Event::EndOfTurn);
            }
            // Version 2 answers at once, without a reason, and ends the turn with an update.
            _ if answer.stop_reason.exists() => self.end_turn(&answer.stop_reason.text(), cx),
            _ => {}
        }
    }

    fn start_afresh(&mut self, cx: &mut Context) {
        self.end_hearing(cx);
        self.requests.clear();
        self.turn = Turn::Idle;
        cx.emit(Event::EndOfTurn);
    }

    fn end_turn(&mut self, reason: &str, cx: &mut Context) {
        let was_cancelled = std::mem::take(&mut self.turn) == Turn::Cancelling;
        self.end_hearing(cx);
        if reason == "cancelled" || (was_cancelled && reason.is_empty()) {
            return cx.events.extend(user::interruption());
        }
        self.subagents.outlive_turn(cx);
        let why = match reason {
            "" | "end_turn" => None,
            "max_tokens" => Some("Stopped: the model reached its token limit".to_owned()),
            "max_turn_requests" => {
                Some("Stopped: the turn reached its limit of model requests".to_owned())
            }
            "refusal" => Some("Stopped: the model refused to continue".to_owned()),
            other => Some(format!("Stopped: {other}")),
        };
        cx.events.extend(why.map(Event::Error).into_iter().chain([Event::EndOfTurn]));
    }

    fn end_hearing(&mut self, cx: &mut Context) {
        if !self.heard.is_empty() {
            self.user.hear(&std::mem::take(&mut self.heard), cx);
        }
    }
}

/// The text of a user's message, in which its mentions stand already.
fn words(content: Json) -> String {
    let blocks = markup::blocks(content);
    let own = blocks.iter().filter(|block| !attachments::is_attached(block));
    if blocks.is_empty() {
        content.text().into()
    } else {
        own.map(markup::Block::plain).collect::<Vec<_>>().join("\n")
    }
}

fn user_shell(update: &wire::Update) -> Call {
    let mut call = user::own_command(&update.tool_call_id.text()).status(Status::Running);
    call = update.title.string().into_iter().fold(call, Call::subject);
    call = update.output.string().map(String::from).into_iter().fold(call, Call::output);
    call = update.data.string().into_iter().fold(call, Call::more_output);
    match (update.exit_status.exit_code.int(), Json::is(update.status, "cancelled")) {
        (_, true) => call.status(Status::Cancelled),
        (Some(code), _) => call.exit_code(code).status(Status::Succeeded),
        (None, _) => call,
    }
}
