//! Sorts what the agent writes. Every message, ours too, also goes through the decoder that draws
//! recordings, so that the two cannot differ.

use toolfold_agents::internal::{
    acp::wire::Message,
    input::Record,
    json::{Json, wire},
    repairing,
};

use super::{
    form::Form,
    offer::Report,
    protocol,
    question::{Purpose, Question},
    state::{Chat, Effect, Phase},
};

/// How much of the end of the agent's stderr is kept.
const STDERR_BYTES: usize = 8 * 1024;
/// Further lines that are not the protocol's are passed over in silence.
const MOST_STRAY_LINES: usize = 3;

wire! {
    /// For the few messages of which `chat` needs more than the decoder does.
    #[serde(rename_all = "camelCase")]
    struct Envelope {
        params: Json<'a>,
        update: Json<'a>,
        request_id: Json<'a>,
    }
}

impl Chat {
    pub fn hear(&mut self, record: Record) {
        self.heard = self.now;
        let result = repairing(record, &mut |record| {
            let message = self.decode(record)?;
            self.dispatch(&message, Json::new(record.text));
            Ok(())
        });
        if result.is_err() {
            self.hear_stray(record.text);
        }
    }

    /// A line on the agent's stdout that is no message. It may be a link to sign in at.
    pub fn hear_stray(&mut self, line: &str) {
        self.stray_lines += 1;
        if self.phase == Phase::SigningIn {
            self.notice(line);
        } else if self.stray_lines <= MOST_STRAY_LINES {
            let start = &line[..line.floor_char_boundary(200)];
            self.notice(&format!("{} wrote a line that is no message: {start}", self.name));
        }
    }

    pub fn hear_stderr(&mut self, bytes: &[u8]) {
        self.stderr.extend_from_slice(bytes);
        self.stderr.drain(..self.stderr.len().saturating_sub(STDERR_BYTES));
        if self.phase == Phase::SigningIn && !bytes.trim_ascii().is_empty() {
            self.notice(&String::from_utf8_lossy(bytes));
        }
    }

    pub(super) fn send(&mut self, line: String) {
        let _ = self.decode(Record::detached(&line, 0));
        self.effects.push(Effect::Send(line));
    }

    pub(super) fn note(&mut self, line: String) {
        let _ = self.decode(Record::detached(&line, 0));
        self.effects.push(Effect::Note(line));
    }

    fn decode<'a>(&mut self, record: Record<'a>) -> serde_json::Result<Message<'a>> {
        let mut events = Vec::new();
        let message = self.decoder.decode(record, &mut events)?;
        events.into_iter().for_each(|event| self.apply(event));
        Ok(message)
    }

    fn dispatch(&mut self, message: &Message, whole: Json) {
        let (id, params) = (message.id.raw(), &*message.params);
        let raw_params = || whole.parse::<Envelope>().params;
        match &*message.method.text() {
            "" => {
                let at = self.asked.iter().position(|asked| Some(asked.0) == message.id.int());
                if let Some((_, asked)) = at.map(|at| self.asked.remove(at)) {
                    self.answered(asked, message.result, message.error);
                }
            }
            "session/update" => {
                let tells_state = matches!(
                    &*params.update.session_update.text(),
                    "available_commands_update"
                        | "current_mode_update"
                        | "config_option_update"
                        | "usage_update"
                );
                // A session's first updates can come before its id does.
                let is_ours = |chat: &Self| {
                    chat.phase == Phase::Opening
                        || chat.session.as_ref().is_some_and(|open| params.session_id.is(&open.id))
                };
                if tells_state && is_ours(self) {
                    self.offer.take_in(&raw_params().parse::<Envelope>().update.parse::<Report>());
                }
            }
            "$/cancel_request" => {
                let request = raw_params().parse::<Envelope>().request_id;
                self.cancel_questions(|other| other == request.raw());
            }
            _ if id.is_empty() => {}
            "session/request_permission" => {
                let call = params.asked_call();
                let path =
                    self.decoder.path_to(&params.session_id.text(), &call.tool_call_id.text());
                let asked = self.transcript.waiting(&path).cloned().map(Box::new);
                let purpose = Purpose::Approval { request: id.to_owned(), path, asked };
                self.ask(Question::approval(purpose, &call.title.text(), params.options));
            }
            "elicitation/create" => match Form::new(id, raw_params()) {
                Some(form) => self.ask(form.question()),
                None => self.send(protocol::form_declined(id)),
            },
            _ => self.send(protocol::unknown_method(id)),
        }
        // A question can cross our cancellation on the way.
        if self.phase == Phase::Cancelling {
            self.cancel_questions(|_| true);
        }
    }
}
