//! Says when the agent is silent, which the status row shows on a screen that can redraw.

use std::time::Duration;

use toolfold_core::internal::elapsed;

use crate::chat::state::Chat;

/// A screen reader speaks each line, so a stall is not named more often.
const REMINDER: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct StallReminder {
    last_said: Duration,
}

impl StallReminder {
    pub fn due(&self, chat: &Chat) -> Option<Duration> {
        let begins = chat.stall_begins()?;
        Some(if self.last_said < begins { begins } else { self.last_said + REMINDER })
    }

    /// The sentence, if it is due.
    pub fn take(&mut self, chat: &Chat) -> Option<String> {
        let now = chat.context().now();
        self.due(chat).filter(|due| *due <= now)?;
        self.last_said = now;
        Some(format!(
            "{} has been silent for {}.",
            chat.connection().name(),
            elapsed(chat.stall()?)
        ))
    }
}
