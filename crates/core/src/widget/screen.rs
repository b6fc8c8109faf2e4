//! Draws what is in view: the rows, the selection beside them, and the matches in them.

use ratatui_core::{
    buffer::Buffer,
    layout::Rect,
    style::{self, Modifier},
    widgets::Widget,
};

use super::viewport::Viewport;
use crate::{Role, Row, Style, text::wrap};

/// A row, and the mark that stands before it.
type MarkedRow = (Row, &'static str);

impl Viewport {
    /// `tail` comes after the document's last row, and takes the selection.
    pub(super) fn draw(&self, tail: Vec<Row>, area: Rect, buffer: &mut Buffer) {
        let mut lines = self.lines();
        if !tail.is_empty() {
            lines.iter_mut().for_each(|line| line.1 = "");
            lines.extend(tail.into_iter().map(|row| (row, "")));
            lines.drain(..lines.len().saturating_sub(self.height()));
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.1 = self.layout().glyphs.selection[0]);
        }
        let gutter = area.width.min(self.gutter as u16);
        let mut cut_match = None;
        for (at, ((row, mark), line)) in lines.iter().zip(area.rows()).enumerate() {
            let text = Rect { x: line.x + gutter, width: line.width - gutter, ..line };
            let mark = Row::styled(mark, self.layout().style(Role::Selection));
            self.put(&mark, Rect { width: gutter, ..line }, buffer);
            self.put(row, text, buffer);

            let Some(pattern) = &self.pattern else { continue };
            let mut matches = pattern.matches(row.text());
            matches.extend(cut_match.take());
            let next = lines.get(at + 1);
            if let Some([head, tail]) = next.and_then(|next| pattern.across(row, &next.0)) {
                matches.push(head);
                cut_match = Some(tail);
            }
            let column = |at| wrap::width(row.text().get(..at).unwrap_or_default()) as u16;
            for bytes in matches {
                let (start, end) = (column(bytes.start), column(bytes.end));
                let cells = Rect::new(text.x + start, text.y, end.saturating_sub(start), 1);
                buffer.set_style(cells, style::Style::new().add_modifier(Modifier::REVERSED));
            }
        }
    }

    fn lines(&self) -> Vec<MarkedRow> {
        let ([on_row, on_item], cursor) = (self.layout().glyphs.selection, self.cursor);
        let lines = self.visible().into_iter().filter_map(|place| {
            let row = self.document.item(place, |item| item.rows().get(place.row).cloned())??;
            let mark = match (place.block, place.entry) {
                _ if place == cursor => on_row,
                entry if entry == (cursor.block, cursor.entry) => on_item,
                _ => "",
            };
            Some((row, mark))
        });
        lines.collect()
    }

    fn put(&self, row: &Row, area: Rect, buffer: &mut Buffer) {
        if self.is_plain {
            Row::styled(row.text(), Style::PLAIN).render(area, buffer);
        } else {
            row.render(area, buffer);
        }
    }
}
