//! What was typed before, and the way through it with Up and Down.

use super::draft::Draft;

#[derive(Default)]
pub struct DraftHistory {
    entries: Vec<String>,
    /// The entry that is shown, and the draft that it has put aside.
    shown: Option<(usize, String)>,
}

impl DraftHistory {
    pub fn new(entries: Vec<String>) -> Self {
        Self { entries, shown: None }
    }

    pub fn entries(&self) -> &[String] {
        &self.entries
    }

    /// Returns whether the text is new.
    pub fn add(&mut self, text: &str) -> bool {
        self.shown = None;
        let is_new = !text.trim().is_empty() && self.entries.last().is_none_or(|last| last != text);
        self.entries.extend(is_new.then(|| text.to_owned()));
        is_new
    }

    /// Puts the next older or later entry into the draft, or after the last what was there at first.
    pub fn step(&mut self, later: bool, draft: &mut Draft) {
        let (at, aside) = self.shown.take().unwrap_or_else(|| (self.entries.len(), draft.text()));
        let to = if later { (at + 1).min(self.entries.len()) } else { at.saturating_sub(1) };
        if to != at {
            *draft = Draft::of(self.entries.get(to).unwrap_or(&aside));
        }
        self.shown = (to < self.entries.len()).then_some((to, aside));
    }
}
