//! The lines, and the briefing, that wait to be sent.

use toolfold_core::{Row, Style};

use super::painter::Painter;
use crate::chat::composer::Outgoing;

impl Painter<'_> {
    pub fn queue(&self, height: usize) -> Vec<Row> {
        let queue = self.chat.composer().outbox().iter();
        let count = queue.len();
        let shown = if count > height { height.saturating_sub(1) } else { count };
        let row = |message: &Outgoing| {
            let start = &message.line()[..message.line().floor_char_boundary(4 * self.width)];
            let note = if message.is_steering() { "steering" } else { "queued" };
            self.with_note(Row::styled(&format!("> {start}"), Style::DIM), note)
        };
        let mut rows: Vec<Row> = queue.take(shown).map(row).collect();
        if shown < count.min(height) {
            rows.push(
                self.layout.fit(Row::styled(&format!("  +{} to send", count - shown), Style::DIM)),
            );
        }
        if let Some(briefing) = self.chat.briefing()
            && briefing.is_waiting()
            && rows.len() < height
        {
            let title = Row::styled(&format!("+ {}", briefing.title()), Style::DIM);
            rows.push(self.with_note(title, "attached"));
        }
        rows
    }

    /// Shortens `row` as far as it takes to fit the note after it.
    fn with_note(&self, row: Row, note: &str) -> Row {
        let mut row = self.layout.clone().width(self.width.saturating_sub(note.len() + 2)).fit(row);
        row.push(&format!("  {note}"), Style::DIM.and(Style::ITALIC));
        self.layout.fit(row)
    }
}
