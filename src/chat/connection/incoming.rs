//! Sorts what the agent writes: replies, updates, its own requests, and what is no message at all.

use serde_json::json;
use toolfold_agents::internal::{
    acp::wire::{Answer, Message, Params},
    input::Record,
    json::{Json, wire},
    repairing,
};

use super::{
    AgentChange, Connection, Phase, RequestId, RpcReply,
    approvals::REQUEST_PERMISSION,
    messages::{
        damaged::{RpcEnvelope, UnreadMessage},
        protocol,
    },
};
use crate::chat::{context::ChatContext, effect::Effect};

/// Further lines that are not the protocol's are passed over in silence.
const MOST_STRAY_LINES: usize = 3;
const EXCERPT_BYTES: usize = 200;

wire! {
    /// For the few messages of which `chat` needs more than the decoder does.
    #[serde(rename_all = "camelCase")]
    struct RawMessage {
        params: Json<'a>,
        update: Json<'a>,
        result: Json<'a>,
        request_id: Json<'a>,
    }
}

pub(super) fn excerpt(line: &str) -> &str {
    &line[..line.floor_char_boundary(EXCERPT_BYTES)]
}

impl Connection {
    pub fn receive(&mut self, context: &mut ChatContext, record: Record) {
        self.reset_silence(context);
        let result = repairing(record, &mut |record| {
            let message = context.decode(record)?;
            self.dispatch(context, &message, Json::new(record.text));
            Ok(())
        });
        if result.is_err() {
            self.receive_stray(context, record.text);
        }
    }

    /// Whether this message ends a turn whose tokens and cost are only in the agent's log.
    pub fn needs_spending_before(&self, record: Record) -> bool {
        self.notes().spending_is_only_logged && self.has_open_prompt() && {
            let message: RawMessage = Json::new(record.text).parse();
            message.result.parse::<Answer>().stop_reason.exists()
        }
    }

    /// A line on the agent's stdout that is no message. It may be a link to sign in at.
    pub fn receive_stray(&mut self, context: &mut ChatContext, line: &str) {
        if self.settle_unreadable(context, &RpcEnvelope::of(line)) {
            return;
        }
        self.stray_lines += 1;
        if self.phase == Phase::SigningIn {
            context.notice(line);
        } else if self.stray_lines <= MOST_STRAY_LINES {
            let start = excerpt(line);
            context.notice(&format!("{} wrote a line that is no message: {start}", self.name));
        }
    }

    pub fn receive_skipped(&mut self, context: &mut ChatContext, piece: &[u8], is_last: bool) {
        self.reset_silence(context);
        self.skipped.push(piece);
        if is_last {
            let envelope = std::mem::take(&mut self.skipped);
            self.settle_unreadable(context, &envelope);
        }
    }

    /// Ends the wait of whichever side waits because of the message. Returns whether one did.
    fn settle_unreadable(&mut self, context: &mut ChatContext, envelope: &RpcEnvelope) -> bool {
        match envelope.read() {
            Some(UnreadMessage::Request(request)) => {
                // The decoder would take an error that answers nothing for the end of the turn.
                context.note_line(format!(r#"{{"id":{request},"method":"_toolfold/unreadable"}}"#));
                self.refuse_unreadable(context, &request);
            }
            Some(UnreadMessage::Reply(id)) if self.pending.iter().any(|(own, _)| *own == id) => {
                let why = format!("{} sent an answer that cannot be read", self.name);
                let error = json!({"code": protocol::PARSE_ERROR, "message": why});
                let line = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
                context.effect(Effect::Note(line.clone()));
                self.receive(context, Record::detached(&line, 0));
            }
            _ => return false,
        }
        true
    }

    /// While signing in it is shown, as it may hold a link or a code. So are a turn's retries.
    pub fn receive_stderr(&mut self, context: &mut ChatContext, bytes: &[u8]) {
        let text = self.stderr.push(bytes);
        if self.phase == Phase::SigningIn && !text.trim_ascii().is_empty() {
            context.notice(&text);
        } else if self.phase == Phase::Working {
            self.show_retries_in(context, &text);
        }
    }

    fn dispatch(&mut self, context: &mut ChatContext, message: &Message, whole: Json) {
        let request = || RequestId::from_json(message.id.raw());
        let params = || whole.parse::<RawMessage>().params;
        match &*message.method.text() {
            "" => self.take_reply(context, message),
            "session/update" => {
                if self.is_open(message.params.session_id)
                    && self.receipt.is_given_by(&message.params.update)
                {
                    self.report(AgentChange::SteeringSettled { is_lost: false });
                }
                let update = || params().parse::<RawMessage>().update;
                if self.capabilities.can_fork {
                    let Params { session_id, update: read, .. } = &*message.params;
                    self.rewind_points.follow(*session_id, read, update);
                }
                if self.tells_session_state(message) {
                    self.offer.update(update());
                } else if message.params.update.tool_call_id.exists() {
                    self.watch_call(context, &message.params, update);
                }
            }
            "$/cancel_request" => {
                let id = params().parse::<RawMessage>().request_id;
                self.report(AgentChange::Withdrew(RequestId::from_json(id.raw())));
            }
            // Any other notification needs no response.
            _ if !message.id.exists() => {}
            REQUEST_PERMISSION => self.ask_permission(context, request(), &message.params),
            "elicitation/create" => self.elicit(context, request(), params()),
            method => {
                if !self.take_poll(method, request(), message.params.session_id) {
                    self.respond(context, &request(), RpcReply::UnknownMethod);
                }
            }
        }
    }

    /// Whether an update is about the options, commands or usage of our own session.
    fn tells_session_state(&self, message: &Message) -> bool {
        let tells_state = matches!(
            &*message.params.update.session_update.text(),
            "available_commands_update"
                | "current_mode_update"
                | "config_option_update"
                | "usage_update"
        );
        // A session's first updates can come before its id does.
        tells_state && (self.phase == Phase::Opening || self.is_open(message.params.session_id))
    }
}
