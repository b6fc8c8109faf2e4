//! What happens in a conversation: prompts, `session/update` by kind, and the ends of turns.

use toolfold_core::{Event, internal::Recent};

use super::{
    call_update::CallUpdate,
    calls::Calls,
    forms::AskedForm,
    naming::Dialect,
    quirks::Traffic,
    subagents::Subagents,
    tracked::{Occasion, TurnPhase},
    usage,
    wire::{Params, RpcError, Update},
};
use crate::{
    decode::{
        attachments,
        context::Context,
        errors, markup,
        tool::{shape::Shape, steps::steps},
        user::User,
        user_message::{self, TaskEnd, UserMessage},
    },
    json::Json,
};

/// Updates that hold nothing to draw.
const UNDRAWN: [&str; 11] = [
    "replay_complete",
    "available_commands_update",
    "current_mode_update",
    "config_option_update",
    "session_info_update",
    "usage_update",
    "cursor_update",
    "plan_removed",
    "prompt_suggestions_update",
    "compaction_summary_chunk",
    "session_message_chunk",
];

/// A turn that the agent takes without a prompt, to deal with the end of a background task.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum OwnTurn {
    #[default]
    None,
    Due,
    Running {
        is_another_due: bool,
    },
}

/// How far a turn is by version 2's `state_update`, which is all that the agent's side alone has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum StatedTurn {
    #[default]
    Idle,
    /// A message of the user is still the turn's prompt.
    Begun,
    Working,
}

#[derive(Default)]
pub(super) struct Session {
    pub dialect: Dialect,
    pub calls: Calls,
    turn: TurnPhase,
    own_turn: OwnTurn,
    stated: StatedTurn,
    /// Whether the input has the client's side, whose messages the agent only echoes.
    has_prompts: bool,
    subagents: Subagents,
    /// A replayed message of the user, which comes in chunks.
    replayed: String,
    /// The id of the message that the last chunk belonged to.
    message: String,
    /// What has been drawn of the latest messages and thoughts, which version 2 can send again.
    drawn: Recent<String, 8>,
    user: User,
}

impl Session {
    pub fn is_idle(&self) -> bool {
        self.turn == TurnPhase::Idle
    }

    pub fn held(&self) -> Vec<Event> {
        self.user.clone().read(self.dialect.agent, &self.replayed)
    }

    /// `has_drawn_commands` is for a client that drew the user's commands as they ran.
    pub fn prompt(&mut self, content: Json, has_drawn_commands: bool, cx: &mut Context) {
        self.end_replayed(cx);
        self.has_prompts = true;
        let text = words(content);
        let events = if has_drawn_commands {
            let prompt = Event::Prompt(attachments::split(&text).0);
            [prompt].into_iter().chain(attachments::briefing_notice(&text)).collect()
        } else {
            self.user.events(self.dialect.agent, UserMessage::Words(text))
        };
        if std::mem::replace(&mut self.turn, TurnPhase::Running) == TurnPhase::Running {
            return cx.events.extend(user_message::during_turn(events));
        }
        self.own_turn = OwnTurn::None;
        self.message.clear();
        self.drawn = Recent::default();
        self.dialect.normalise(Traffic::TurnBegins, cx);
        cx.events.extend(events);
    }

    /// A message that the agent has taken during its turn.
    pub fn steered(&mut self, text: &str, cx: &mut Context) {
        cx.emit(Event::Interjection(attachments::split(text).0));
    }

    pub fn cancel(&mut self) {
        if self.turn == TurnPhase::Running {
            self.turn = TurnPhase::Cancelling;
        }
    }

    /// Ends whatever is going on, without a reason to give.
    pub fn break_off(&mut self, cx: &mut Context) {
        self.end_replayed(cx);
        self.forget_background();
        (self.turn, self.stated) = (TurnPhase::Idle, StatedTurn::Idle);
        cx.emit(Event::EndOfTurn);
    }

    /// The process or the conversation is another now, and will not tell how those tasks end.
    pub fn forget_background(&mut self) {
        (self.calls.background, self.own_turn) = Default::default();
    }

    /// Takes from an update that is not drawn what later turns build on.
    pub fn overhear(&mut self, update: &Update, cx: &mut Context) {
        let kind = update.session_update.text();
        cx.events.extend(usage::in_update(&kind, update));
        if kind == "user_message_chunk" {
            self.dialect.overhear(update);
        }
    }

    fn end_task(&mut self, end: TaskEnd, cx: &mut Context) {
        self.calls.background.end(end, cx);
        match &mut self.own_turn {
            OwnTurn::Running { is_another_due } => *is_another_due = true,
            other => *other = OwnTurn::Due,
        }
    }

    /// The main agent says or does something.
    fn announce_own_turn(&mut self, cx: &mut Context) {
        if self.is_idle() && self.own_turn == OwnTurn::Due {
            self.own_turn = OwnTurn::Running { is_another_due: false };
            let why = "A background task has ended, so the agent goes on without a prompt";
            cx.emit(Event::Notice(why.to_owned()));
        }
    }

    fn end_own_turn(&mut self, cx: &mut Context) {
        if self.is_idle()
            && let OwnTurn::Running { is_another_due } = self.own_turn
        {
            self.end_turn("", cx);
            self.own_turn = if is_another_due { OwnTurn::Due } else { OwnTurn::None };
        }
    }

    pub fn end_turn(&mut self, reason: &str, cx: &mut Context) {
        let was_cancelled = std::mem::take(&mut self.turn) == TurnPhase::Cancelling;
        self.end_replayed(cx);
        self.calls.background.end_turn(reason == "end_turn" && !was_cancelled, cx);
        if reason == "cancelled" || (was_cancelled && reason.is_empty()) {
            return cx.events.extend(user_message::interruption());
        }
        self.subagents.outlive_turn(cx);
        self.dialect.normalise(Traffic::TurnEnds, cx);
        let why = match reason {
            "" | "end_turn" => None,
            "max_tokens" => Some(errors::cut_off()),
            "max_turn_requests" => Some(Event::Error(
                "Stopped: the turn reached its limit of model requests".to_owned(),
            )),
            "refusal" => Some(errors::refused()),
            other => Some(Event::Error(format!("Stopped: {other}"))),
        };
        cx.events.extend(why.into_iter().chain([Event::EndOfTurn]));
    }

    pub fn end_replayed(&mut self, cx: &mut Context) {
        if !self.replayed.is_empty() {
            let text = std::mem::take(&mut self.replayed);
            let events = self.user.read(self.dialect.agent, &text);
            match self.stated {
                StatedTurn::Working => cx.events.extend(user_message::during_turn(events)),
                StatedTurn::Idle | StatedTurn::Begun => cx.events.extend(events),
            }
        }
    }

    /// The agent has done something, after whatever the user has said.
    fn works(&mut self, cx: &mut Context) {
        self.end_replayed(cx);
        if self.stated == StatedTurn::Begun {
            self.stated = StatedTurn::Working;
        }
    }

    pub fn call(&mut self, session: &str, update: &Update, occasion: Occasion, cx: &mut Context) {
        self.dialect.learn_from(session, update);
        self.works(cx);
        let known = self.calls.known_shape(session, update, occasion);
        self.mention(session, CallUpdate::new(update, occasion, self.turn, known), cx);
    }

    /// The session of a call that is asked about. A subagent's requests can come under its parent's.
    pub fn owner<'a>(&'a self, asking: &'a str, call: &str) -> &'a str {
        let subagents = self.subagents.adopted.iter().rev().map(String::as_str);
        let mut sessions = [asking].into_iter().chain(subagents);
        sessions.find(|session| self.calls.has(session, call)).unwrap_or(asking)
    }

    /// The form in a request, unless a call draws its questions.
    pub fn form(&self, params: &Params) -> Option<AskedForm> {
        let session = params.session_id.text();
        let call = Update { tool_call_id: params.tool_call_id, ..Update::default() };
        let is_drawn =
            self.calls.known_shape(&session, &call, Occasion::Update) == Some(Shape::Question);
        (params.requested_schema.exists() && !is_drawn).then(|| {
            AskedForm::new(params, self.dialect.agent.client_notes(), self.path(&session, None))
        })
    }

    pub fn extension(&mut self, method: &str, params: &Params, cx: &mut Context) {
        let traffic = Traffic::Extension { method, params, is_between_turns: self.is_idle() };
        let mending = self.dialect.normalise(traffic, cx);
        if let Some(call) = mending.parent {
            let path = self.calls.path_into(&params.session_id.text(), &call);
            self.subagents.adopt(&params.update.session_id.text(), path);
        }
        if let Some(end) = mending.task_end {
            self.end_task(end, cx);
        }
    }

    fn terminal(&mut self, session: &str, update: &Update, cx: &mut Context) {
        let Some((id, terminal)) = self.calls.terminal(session, update) else { return };
        let id = serde_json::Value::from(id).to_string();
        let bare = Update { tool_call_id: Json::new(&id), ..Update::default() };
        let known = self.calls.known_shape(session, &bare, Occasion::Terminal);
        let call = CallUpdate::new(&bare, Occasion::Terminal, self.turn, known);
        self.mention(session, CallUpdate { terminal, exit: *update.exit_status, ..call }, cx);
    }

    fn mention(&mut self, session: &str, mut call: CallUpdate, cx: &mut Context) {
        let parent = self.dialect.normalise(Traffic::Call(&mut call), cx).parent;
        let path = self.path(session, parent);
        if path.is_empty() && call.is_first() {
            self.announce_own_turn(cx);
        }
        self.calls.mention(session, &call, path, &self.dialect, cx);
    }

    pub fn update(&mut self, session: &str, update: &Update, cx: &mut Context) {
        let kind = update.session_update.text();
        if !self.subagents.knows(session) {
            cx.events.extend(usage::in_update(&kind, update));
        }
        match &*kind {
            "tool_call" => return self.call(session, update, Occasion::Announcement, cx),
            "tool_call_update" => return self.call(session, update, Occasion::Update, cx),
            "tool_call_content_chunk" => {
                // Like any other message, it can be the first to mention its call.
                let bare = Update { tool_call_id: update.tool_call_id, ..Update::default() };
                self.call(session, &bare, Occasion::Update, cx);
                let known = self.calls.known_shape(session, update, Occasion::Update);
                let mut chunk = CallUpdate::new(update, Occasion::Update, self.turn, known);
                self.dialect.normalise(Traffic::Call(&mut chunk), cx);
                return self.calls.more_content(session, &chunk, cx);
            }
            _ => {}
        }
        let mending = self.dialect.normalise(Traffic::Update(update), cx);
        if let Some(end) = mending.task_end {
            self.end_task(end, cx);
        }
        if mending.ends_own_turn {
            self.end_own_turn(cx);
        }
        let path = self.path(session, mending.parent);
        if let Some(events) = mending.instead {
            if !events.is_empty() {
                self.end_replayed(cx);
            }
            return cx.emit_all_in(&path, events);
        }
        let is_main = !self.subagents.knows(session);
        match &*kind {
            "user_message_chunk" | "user_message"
                if is_main && (self.is_idle() || !self.has_prompts) =>
            {
                if self.begins_message(update) {
                    self.end_replayed(cx);
                } else if kind == "user_message" && update.content.exists() {
                    self.replayed.clear();
                }
                self.own_turn = OwnTurn::None;
                if self.stated != StatedTurn::Working {
                    self.dialect.normalise(Traffic::TurnBegins, cx);
                }
                let text = words(update.content);
                // A chunk can be a whole note to the model, with no line break between it and the words.
                let is_note = !text.trim().is_empty()
                    && matches!(self.dialect.agent.read_user_message(&text), UserMessage::Nothing);
                return self.replayed.push_str(if is_note { "\n" } else { &text });
            }
            // During a turn this only echoes the prompt.
            "user_message_chunk" | "user_message" => return,
            kind if UNDRAWN.contains(&kind) => return,
            kind if kind.starts_with("agent_") => self.works(cx),
            _ => self.end_replayed(cx),
        }
        if path.is_empty() && kind.starts_with("agent_") {
            self.announce_own_turn(cx);
        }
        match &*kind {
            "agent_message_chunk" | "agent_message" => self.prose(session, update, &path, cx),
            "agent_thought_chunk" | "agent_thought" => {
                let text = self.new_text(session, update, "thought");
                cx.emit_in(&path, Event::Thought(text.0))
            }
            "plan" | "plan_update" => {
                let plan: Update = update.plan.parse();
                match update.entries.or(plan.entries) {
                    entries if entries.exists() => cx.emit_in(&path, Event::Plan(steps(entries))),
                    _ => cx.say(&path, plan.content.text()),
                }
            }
            "state_update" if is_main => self.state(update, cx),
            "state_update" => {}
            "subagent_update" => self.subagents.update(path, update, cx),
            "session_message" => self.subagents.message(self.dialect.agent, session, update, cx),
            "notice" => {
                let parts = [update.title.string(), update.description.string()];
                let text = parts.into_iter().flatten().collect::<Vec<_>>().join("\n");
                cx.emit_in(
                    &path,
                    if update.severity.is("error") {
                        Event::NonFatalError(text)
                    } else {
                        Event::Notice(text)
                    },
                );
            }
            "compaction_update" => {
                self.calls.compaction(&update.compaction_id.text(), update, &path, cx)
            }
            "terminal_update" | "terminal_output_chunk" => self.terminal(session, update, cx),
            other => cx.skip_unknown(other),
        }
    }

    /// Version 2 tells the start and the end of a turn in this way.
    fn state(&mut self, update: &Update, cx: &mut Context) {
        self.dialect.normalise(Traffic::Answer { usage: update.usage, meta: &update.meta }, cx);
        self.stated = match self.stated {
            _ if update.state.is("idle") => StatedTurn::Idle,
            StatedTurn::Idle => StatedTurn::Begun,
            stated => stated,
        };
        if update.state.is("idle") && update.error.exists() {
            cx.emit(Event::Error(update.error.parse::<RpcError>().describe()));
            self.end_turn("", cx);
        } else if update.state.is("idle") && (!self.is_idle() || update.stop_reason.exists()) {
            self.end_turn(&update.stop_reason.text(), cx);
        } else if update.state.is("running") && self.is_idle() && !self.calls.is_empty() {
            self.turn = TurnPhase::Running;
        }
    }

    /// The subagents within which an update lies.
    fn path(&self, session: &str, parent: Option<String>) -> Vec<String> {
        self.subagents.path(session).unwrap_or_else(|| {
            parent.map_or_else(Vec::new, |parent| self.calls.path_into(session, &parent))
        })
    }

    /// Notes the chunk's message, and returns whether it is another than the last one's.
    fn begins_message(&mut self, update: &Update) -> bool {
        let is_another = update.message_id.raw() != self.message;
        if is_another {
            update.message_id.raw().clone_into(&mut self.message);
        }
        is_another
    }

    /// What an update adds to its message, and whether that is in place of what has been drawn.
    fn new_text(&mut self, session: &str, update: &Update, kind: &str) -> (String, bool) {
        let (text, key) = (markup::plain(update.content), (session, kind, update.message_id.raw()));
        if !update.message_id.exists() || text.is_empty() {
            return (text, false);
        }
        let mut drawn = self.drawn.remove(key).unwrap_or_default();
        let is_whole = !update.session_update.text().ends_with("_chunk");
        let (new, replaces) = match text.strip_prefix(&*drawn) {
            Some(rest) if is_whole => (rest.to_owned(), false),
            _ => (text, is_whole),
        };
        if replaces {
            drawn.clear();
        }
        drawn.push_str(&new);
        self.drawn.insert(key, drawn);
        (new, replaces)
    }

    fn prose(&mut self, session: &str, update: &Update, path: &[String], cx: &mut Context) {
        let (text, replaces) = self.new_text(session, update, "message");
        if text.is_empty() {
            return;
        }
        if path.is_empty() && self.begins_message(update) {
            cx.emit(Event::EndOfText);
        }
        if replaces {
            cx.emit_in(
                path,
                Event::Notice("Revised: what follows replaces a message above".to_owned()),
            );
        }
        cx.emit_in(path, Event::Text(text));
    }
}

/// The text of a user's message, in which its mentions stand already.
pub(super) fn words(content: Json) -> String {
    let blocks = markup::blocks(content);
    let own = blocks.iter().filter(|block| !attachments::is_attached(block));
    if blocks.is_empty() {
        content.text().into()
    } else {
        own.map(markup::ContentBlock::plain).collect::<Vec<_>>().join("\n")
    }
}
