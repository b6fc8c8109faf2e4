//! Pairs ACP's requests with their answers. A live connection and a recording go through this
//! same decoder.

use std::borrow::Cow;

use toolfold_core::{Call, Event, Status};

use super::{
    client::{BackgroundCommand, Poll, Steering},
    forms::AskedForm,
    naming::Dialect,
    quirks::Traffic,
    session::{self, Session},
    tracked::Occasion,
    usage,
    wire::{Answer, Chosen, Message, Params, PermissionChoice, RpcError, Update},
};
use crate::{
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
        setting::Setting,
        user, user_message,
    },
    input::Record,
    json::{Json, Members},
};

pub const FORMAT: Format = Format { name: "ACP", recognise, decoder: || Box::new(Acp::default()) };

fn recognise(record: &Members) -> Evidence {
    let inner = enclosed(record);
    evidence(record).max(inner.map_or(Evidence::None, |inner| evidence(&Json::new(&inner).parse())))
}

/// The message in the envelope that some clients put around each one when they record it.
fn enclosed<'a>(record: &Members<'a>) -> Option<Cow<'a, str>> {
    record.values().map(Json::scalar).find(|value| {
        let inner: Members = Json::new(value).parse();
        inner.has("jsonrpc") || (inner.has("method") && inner.has("params"))
    })
}

fn evidence(record: &Members) -> Evidence {
    // The language server protocol and MCP begin the same way, so that `initialize` proves nothing.
    let result: Members = record.get("result").parse();
    let answers = ["agentCapabilities", "authMethods", "stopReason", "sessionId"];
    if record.get("method").text().starts_with("session/")
        || (record.has("jsonrpc") && answers.iter().any(|key| result.has(key)))
    {
        Evidence::Certain
    } else {
        Evidence::Possible
            .when(result.has("protocolVersion") && (result.has("agentInfo") || result.has("info")))
    }
}

/// Requests that are never answered are forgotten beyond this.
const MOST_OPEN: usize = 256;
pub const AUTH_REQUIRED: i64 = -32000;
const REQUEST_CANCELLED: i64 = -32800;
/// An extension that several agents share, for a message during a turn.
const STEERING: &str = "_session/steering";
/// Not part of the protocol: how `chat` notes the user's own commands for the viewer.
pub const USER_SHELL: &str = "_toolfold/shell";
/// Nor is this: no more will come of the turn or the replay. A title says what went wrong.
pub const ENDED: &str = "_toolfold/ended";

enum OpenRequest {
    Prompt,
    /// Offers the agent this text during its turn.
    Steering(String),
    /// The agent asks for what the user has sent during its turn.
    Messages(&'static Poll),
    /// Opens a new conversation, or the one with this id, perhaps by replaying it.
    Open(String),
    /// Copies the conversation with this id. What is replayed of the copy has been drawn.
    Fork {
        original: String,
        is_whole: bool,
    },
    /// Closes the conversation that is drawn.
    Close,
    /// For this session's call, with the ids of the options that reject it.
    Permission {
        session: String,
        call: String,
        rejecting: Vec<String>,
    },
    Form(AskedForm),
    Other,
}

/// The agent's replay of a conversation that has been drawn already.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Repetition {
    #[default]
    None,
    Awaited,
    Begun,
}

#[derive(Default)]
pub struct Acp {
    session: Session,
    /// Each side numbers its own requests, so an answer belongs to the latest one with its id.
    requests: Vec<(String, OpenRequest)>,
    /// The conversation that was drawn last.
    drawn_session: String,
    repetition: Repetition,
    draws_commands_live: bool,
    /// Only for a live connection. A recording has that of its reader.
    setting: Option<Setting>,
}

impl Decoder for Acp {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let message: Message = cx.parse()?;
        let is_bare = message.method.or(message.result).or(message.error).exists();
        match if is_bare { None } else { enclosed(&cx.parse()?) } {
            Some(inner) => self.message(&Json::new(&inner).parse(), cx),
            None => self.message(&message, cx),
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        self.session.held()
    }

    fn marks_ends(&self) -> bool {
        !self.session.is_idle()
    }
}

impl Acp {
    /// Decodes one message of a live connection, and returns it for the client to act on.
    pub fn decode<'a>(
        &mut self,
        record: Record<'a>,
        events: &mut Vec<Event>,
    ) -> serde_json::Result<Message<'a>> {
        let message = crate::json::parse(record.text)?;
        let mut setting = self.setting.take().unwrap_or_else(Setting::local);
        self.message(&message, &mut Context::new(record, events, &mut setting, None));
        self.setting = Some(setting);
        Ok(message)
    }

    fn message(&mut self, message: &Message, cx: &mut Context) {
        let (method, params) = (message.method.text(), &*message.params);
        if method == "session/update" {
            let kind = params.update.session_update;
            // A notice is about now, such as a setting that is ignored.
            if self.is_repeated(params.session_id) && !kind.is("notice") {
                if self.repetition == Repetition::Awaited && kind.is("user_message_chunk") {
                    self.repetition = Repetition::Begun;
                }
                return self.session.overhear(&params.update, cx);
            }
            return self.session.update(&params.session_id.text(), &params.update, cx);
        }
        let request = match &*method {
            "" if message.id.or(message.error).exists() => return self.answer(message, cx),
            "" => return cx.skip_unknown(""),
            "session/fork" if params.session_id.is(&self.drawn_session) => OpenRequest::Fork {
                original: self.drawn_session.clone(),
                is_whole: !params.cursor_id.exists(),
            },
            "session/new" | "session/load" | "session/resume" | "session/fork" => {
                if let Some(cwd) = params.cwd.string() {
                    cx.set_directory(&cwd);
                }
                if method == "session/load" {
                    let is_drawn = params.session_id.is(&self.drawn_session);
                    self.repetition = if is_drawn { Repetition::Awaited } else { Repetition::None };
                }
                OpenRequest::Open(params.session_id.text().into_owned())
            }
            "session/close" if params.session_id.is(&self.drawn_session) => OpenRequest::Close,
            "session/prompt" => {
                self.drawn_session = params.session_id.text().into();
                self.repetition = Repetition::None;
                self.session.prompt(params.prompt, self.draws_commands_live, cx);
                OpenRequest::Prompt
            }
            STEERING => OpenRequest::Steering(session::words(params.prompt)),
            method
                if let Steering::Poll(poll) =
                    self.session.dialect.agent.client_notes().steering
                    && poll.method == method =>
            {
                OpenRequest::Messages(poll)
            }
            "session/cancel" => {
                self.session.cancel();
                OpenRequest::Other
            }
            "session/request_permission" => self.permission(params, cx),
            "elicitation/create" => {
                self.session.form(params).map_or(OpenRequest::Other, OpenRequest::Form)
            }
            ENDED => {
                // What follows a replay is new, also without a prompt.
                if self.repetition == Repetition::Begun {
                    self.repetition = Repetition::None;
                }
                cx.events.extend(params.update.title.string().map(|why| Event::Error(why.into())));
                return self.start_afresh(cx);
            }
            "initialize" => {
                self.start_afresh(cx);
                OpenRequest::Other
            }
            USER_SHELL => {
                self.draws_commands_live = true;
                return cx.emit(user_shell(&params.update));
            }
            method => {
                if method.starts_with('_') {
                    self.session.extension(method, params, cx);
                }
                OpenRequest::Other
            }
        };
        if message.id.exists() {
            self.requests.drain(..self.requests.len().saturating_sub(MOST_OPEN));
            self.requests.push((message.id.raw().to_owned(), request));
        }
    }

    fn is_repeated(&self, session: Json) -> bool {
        match self.requests.last() {
            Some((_, OpenRequest::Fork { original, .. })) if !session.is(original) => true,
            _ => self.repetition != Repetition::None && session.is(&self.drawn_session),
        }
    }

    /// The conversation that is loaded next is drawn from its log, so its replay is not to be.
    pub fn skip_replay(&mut self, session: &str) {
        session.clone_into(&mut self.drawn_session);
    }

    /// Some of them may have ended, which the transcript tells.
    pub fn background_commands(&self) -> impl Iterator<Item = &BackgroundCommand> {
        self.session.calls.background.commands()
    }

    /// Where in the transcript a call is.
    pub fn path_to(&self, session: &str, id: &str) -> Vec<String> {
        self.session.calls.path_into(self.session.owner(session, id), id)
    }

    fn permission(&mut self, params: &Params, cx: &mut Context) -> OpenRequest {
        let (asking, update) = (params.session_id.text(), params.asked_call());
        let session = self.session.owner(&asking, &update.tool_call_id.text()).to_owned();
        self.session.call(&session, &update, Occasion::Permission, cx);
        let options = params.options.list::<PermissionChoice>().into_iter();
        let rejecting = options.filter(|option| option.kind.text().starts_with("reject"));
        OpenRequest::Permission {
            session,
            call: update.tool_call_id.text().into_owned(),
            rejecting: rejecting.map(|option| option.option_id.text().into_owned()).collect(),
        }
    }

    fn answer(&mut self, message: &Message, cx: &mut Context) {
        let answer: Answer = message.result.parse();
        let chosen: Chosen = answer.outcome.parse();
        // Where the answer's shape tells what it answers, that beats the order.
        let fits = |request: &OpenRequest| match request {
            OpenRequest::Permission { .. } => !answer.stop_reason.exists(),
            OpenRequest::Prompt => !chosen.outcome.exists(),
            _ => !answer.stop_reason.or(chosen.outcome).exists(),
        };
        let at =
            self.requests.iter().rposition(|(id, request)| id == message.id.raw() && fits(request));
        let request = at.map(|at| self.requests.remove(at).1);
        if let Some(name) = answer.agent_info.name.or(answer.info.name).string() {
            self.session.dialect = Dialect::named(&name);
            cx.emit(Event::Agent(self.session.dialect.title().unwrap_or(&name).to_owned()));
        }
        cx.events.extend(usage::model_in_answer(message.result));
        self.session
            .dialect
            .normalise(Traffic::Answer { usage: answer.usage, meta: &answer.meta }, cx);
        let error: RpcError = message.error.parse();
        match request {
            Some(OpenRequest::Permission { session, call, rejecting }) => {
                let status = match chosen.option_id.string() {
                    Some(chosen) if rejecting.iter().any(|id| *id == chosen) => Status::Rejected,
                    Some(_) => Status::Running,
                    None => Status::Cancelled,
                };
                self.session.calls.answered(&session, &call, status, cx);
            }
            Some(OpenRequest::Steering(text)) if answer.outcome.is("injected") => {
                self.session.steered(&text, cx)
            }
            Some(OpenRequest::Steering(text)) if answer.outcome.is("startedNewTurn") => {
                cx.emit(Event::Prompt(text))
            }
            Some(OpenRequest::Messages(poll)) => {
                for content in (poll.messages_in)(message.result) {
                    self.session.steered(&session::words(content), cx);
                }
            }
            Some(OpenRequest::Form(form)) => {
                cx.emit_in(&form.path, form.answered(self.session.calls.made_up(), &answer))
            }
            Some(OpenRequest::Other | OpenRequest::Steering(_)) => {}
            // A later prompt has joined the turn, or has taken its place.
            Some(OpenRequest::Prompt)
                if !message.error.exists()
                    && self.requests.iter().any(|open| matches!(open.1, OpenRequest::Prompt)) =>
            {
                let is_cancelled = answer.stop_reason.is("cancelled");
                cx.events
                    .extend(is_cancelled.then(user_message::interruption).into_iter().flatten());
            }
            _ if error.code.int() == Some(REQUEST_CANCELLED) => {
                self.session.end_turn("cancelled", cx)
            }
            // The client waits for the lock, and says so once.
            Some(OpenRequest::Open(_))
                if (self.session.dialect.agent.client_notes().is_locked)(&error) => {}
            request if message.error.exists() => {
                if error.code.int() != Some(AUTH_REQUIRED)
                    || matches!(request, Some(OpenRequest::Prompt))
                {
                    cx.emit(Event::Error(error.describe()));
                }
                self.session.end_turn("", cx);
            }
            Some(OpenRequest::Open(session)) => {
                if session != self.drawn_session {
                    self.repetition = Repetition::None;
                }
                self.drawn_session = session;
                self.session.forget_background();
                self.session.end_replayed(cx);
                cx.emit(Event::EndOfTurn);
            }
            Some(OpenRequest::Close) => self.session.calls.background.cancel_all(cx),
            Some(OpenRequest::Fork { is_whole, .. }) => {
                self.drawn_session = answer.session_id.text().into();
                let what = if is_whole { "Forked" } else { "Went back to an earlier prompt" };
                cx.emit(Event::Notice(what.to_owned()));
            }
            // Version 2 answers at once, without a reason, and ends the turn with an update.
            _ if answer.stop_reason.exists() => {
                self.session.end_turn(&answer.stop_reason.text(), cx)
            }
            _ => {}
        }
    }

    fn start_afresh(&mut self, cx: &mut Context) {
        self.requests.clear();
        self.session.break_off(cx);
    }
}

fn user_shell(update: &Update) -> Call {
    let mut call = user::own_command(&update.tool_call_id.text()).status(Status::Running);
    if let Some(command) = update.title.string() {
        call = call.subject(command);
    }
    if let Some(output) = update.output.string() {
        call = call.output(output.into_owned());
    }
    if let Some(more) = update.data.string() {
        call = call.more_output(more);
    }
    match update.exit_status.exit_code.int() {
        _ if update.status.is("cancelled") => call.status(Status::Cancelled),
        Some(code) => call.exit_code(code).status(Status::Succeeded),
        None => call,
    }
}
