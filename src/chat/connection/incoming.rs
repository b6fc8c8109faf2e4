//! Sorts what the agent writes: replies, updates, its own requests, and what is no message at all.

use toolfold_agents::internal::{
    acp::wire::Message,
    input::Record,
    json::{Json, wire},
    repairing,
};

use super::{
    AgentChange, Connection, Phase, RequestId, RpcReply, approvals::REQUEST_PERMISSION,
    messages::damaged,
};
use crate::chat::context::ChatContext;

/// Further lines that are not the protocol's are passed over in silence.
const MOST_STRAY_LINES: usize = 3;
const STRAY_LINE_BYTES: usize = 200;

wire! {
    /// For the few messages of which `chat` needs more than the decoder does.
    #[serde(rename_all = "camelCase")]
    struct RawMessage {
        params: Json<'a>,
        update: Json<'a>,
        request_id: Json<'a>,
    }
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

    /// A line on the agent's stdout that is no message. It may be a link to sign in at.
    pub fn receive_stray(&mut self, context: &mut ChatContext, line: &str) {
        if let Some(request) = damaged::request_id(line) {
            return self.refuse_unreadable(context, &request);
        }
        self.stray_lines += 1;
        if self.phase == Phase::SigningIn {
            context.notice(line);
        } else if self.stray_lines <= MOST_STRAY_LINES {
            let start = &line[..line.floor_char_boundary(STRAY_LINE_BYTES)];
            context.notice(&format!("{} wrote a line that is no message: {start}", self.name));
        }
    }

    /// It is shown at once only while signing in, when it may hold a link or a code.
    pub fn receive_stderr(&mut self, context: &mut ChatContext, bytes: &[u8]) {
        let text = self.stderr.push(bytes);
        if self.phase == Phase::SigningIn && !text.trim_ascii().is_empty() {
            context.notice(&text);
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
