//! What an agent tells of failing requests outside the protocol: on its stderr, or in its log.

use std::time::Duration;

use super::{Connection, incoming::excerpt};
use crate::chat::{context::ChatContext, effect::Effect};

const MOST_LINES: usize = 10;
const BETWEEN_READS: Duration = Duration::from_secs(10);

/// Of one turn.
#[derive(Default)]
pub(super) struct Retries {
    lines_shown: usize,
    next_read: Duration,
    last_logged: String,
}

impl Connection {
    pub(super) fn show_retries_in(&mut self, context: &mut ChatContext, stderr: &str) {
        for line in stderr.lines().filter(|line| line.to_lowercase().contains("retrying")) {
            self.show_retry(context, "", line);
        }
    }

    /// When the log is to be read, given when the silence becomes a stall.
    pub fn next_log_read(&self, stall_begins: Duration) -> Option<Duration> {
        self.notes().retries_are_only_logged.then(|| stall_begins.max(self.retries.next_read))
    }

    pub fn look_for_failure(&mut self, context: &mut ChatContext) {
        self.retries.next_read = context.now() + BETWEEN_READS;
        context.effect(Effect::ReadFailure);
    }

    /// Takes the result of [`Effect::ReadFailure`].
    pub fn found_failure(&mut self, context: &mut ChatContext, failure: String) {
        if failure != self.retries.last_logged {
            self.show_retry(context, "'s log", &failure);
            self.retries.last_logged = failure;
        }
    }

    fn show_retry(&mut self, context: &mut ChatContext, place: &str, line: &str) {
        if self.retries.lines_shown < MOST_LINES {
            self.retries.lines_shown += 1;
            context.notice(&format!("{}{place}: {}", self.name, excerpt(line).trim()));
        }
    }
}
