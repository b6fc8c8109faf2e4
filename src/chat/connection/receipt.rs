//! Whether the model has read a message that was put into its turn. No agent says so, so it is
//! told from what the model does next.

use toolfold_agents::internal::acp::wire::Update;

/// What has happened since the message went in.
#[derive(Clone, Copy, Default)]
struct LaterActivity {
    /// The model has written something, if only the rest of a response that it had begun.
    has_output: bool,
    has_ended_call: bool,
}

#[derive(Default)]
pub struct ReadReceipt {
    /// The id of the agent's latest message.
    message: String,
    awaited: Option<LaterActivity>,
    /// Whether the last turn that has ended was cut short.
    was_cancelled: bool,
}

impl ReadReceipt {
    pub fn expect(&mut self) {
        self.awaited = Some(LaterActivity::default());
    }

    /// Returns whether this update belongs to a new response, for which the model had the message.
    pub fn is_given_by(&mut self, update: &Update) -> bool {
        let kind = update.session_update.text();
        let is_chunk = matches!(&*kind, "agent_message_chunk" | "agent_thought_chunk");
        let is_new_message = is_chunk && update.message_id.raw() != self.message;
        if is_new_message {
            update.message_id.raw().clone_into(&mut self.message);
        }
        let Some(since) = &mut self.awaited else { return false };
        let is_output = is_chunk || kind == "tool_call";
        // Prose that follows a thought is still the same response.
        let is_read = is_output && (since.has_ended_call || (is_new_message && !since.has_output));
        since.has_output |= is_output;
        since.has_ended_call |= matches!(&*update.status.text(), "completed" | "failed");
        if is_read {
            self.awaited = None;
        }
        is_read
    }

    /// Returns whether the message is lost: the turn was cancelled before it was read, or ended
    /// without any output after it.
    pub fn end_turn(&mut self, was_cancelled: bool) -> bool {
        self.was_cancelled = was_cancelled;
        self.awaited.take().is_some_and(|since| was_cancelled || !since.has_output)
    }

    pub fn last_turn_was_cancelled(&self) -> bool {
        self.was_cancelled
    }
}
