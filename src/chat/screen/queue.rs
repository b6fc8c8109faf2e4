//! The lines that wait to be sent.

use toolfold_core::{Row, Style};

use super::painter::Painter;

impl Painter<'_> {
    pub fn queue(&self, height: usize) -> Vec<Row> {
        let queue = self.chat.composer().queue();
        let shown = if queue.len() > height { height.saturating_sub(1) } else { queue.len() };
        let lines = queue
            .iter()
            .take(shown)
            .map(|line| format!("> {}", &line[..line.floor_char_boundary(4 * self.width)]));
        let mut rows: Vec<Row> =
            lines.map(|line| self.with_note(Row::styled(&line, Style::DIM), "queued")).collect();
        if shown < queue.len().min(height) {
            rows.push(
                self.layout
                    .fit(Row::styled(&format!("  +{} queued", queue.len() - shown), Style::DIM)),
            );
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
