//! Messages that wait while a turn runs. One that the model gets during the turn can be in the log
//! as a removal from the queue, as an attachment, as a record of the user's, or as several of these.

use std::collections::VecDeque;

use toolfold_core::internal::Recent;

/// Beyond this, the oldest entry is taken for lost.
const MOST_WAITING: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum QueueEvidence {
    Removal,
    Attachment,
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: VecDeque<String>,
    /// How many entries have left to begin a turn. Only its prompt tells which.
    dequeued: usize,
    /// For each text that was delivered, the sign that showed it and how often it is unmatched.
    delivered: Recent<(QueueEvidence, usize), 64>,
    /// The messages that were removed since the model last answered.
    just_removed: Recent<(), 64>,
}

impl Queue {
    /// Returns the message that the operation delivers during the turn, unless it has been drawn.
    pub fn operation(&mut self, operation: &str, text: String) -> Option<String> {
        match operation {
            "enqueue" => {
                self.waiting.drain(..self.waiting.len().saturating_sub(MOST_WAITING));
                self.waiting.push_back(text);
            }
            "dequeue" => self.dequeued += 1,
            "popAll" => (self.waiting, self.dequeued) = Default::default(),
            "remove" => {
                self.turn_began("");
                let at =
                    self.waiting.iter().position(|waiting| *waiting == text && !text.is_empty());
                let text = if at.is_none() && !text.is_empty() {
                    text
                } else {
                    self.waiting.remove(at.unwrap_or(0))?
                };
                self.just_removed.insert(text.trim(), ());
                return self.is_news(QueueEvidence::Removal, &text).then_some(text);
            }
            _ => {}
        }
        None
    }

    /// A message of the user has come in a record of its own.
    pub fn turn_began(&mut self, prompt: &str) {
        for _ in 0..std::mem::take(&mut self.dequeued).min(self.waiting.len()) {
            let is_it = |text: &String| !text.is_empty() && prompt.contains(text.trim());
            self.waiting.remove(self.waiting.iter().position(is_it).unwrap_or(0));
        }
    }

    /// Whether a record of the user's only repeats a removal right before it.
    pub fn is_repeat(&mut self, prompt: &str) -> bool {
        self.just_removed.remove(prompt.trim()).is_some()
    }

    /// From here on, the same words are a new message.
    pub fn model_answered(&mut self) {
        self.just_removed = Recent::default();
    }

    /// Whether this is not just the other sign of a message that has been drawn.
    pub fn is_news(&mut self, sign: QueueEvidence, text: &str) -> bool {
        let (earlier, unmatched) = self.delivered.remove(text.trim()).unwrap_or((sign, 0));
        let is_news = earlier == sign || unmatched == 0;
        self.delivered.insert(
            text.trim(),
            if is_news { (sign, unmatched + 1) } else { (earlier, unmatched - 1) },
        );
        is_news
    }
}
