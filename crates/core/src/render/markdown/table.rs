//! Fits a table to the width: as it is, with wrapped cells, or as a list of records.

use pulldown_cmark::Alignment;

use crate::{Layout, Row, Style, text::wrap::Breaks};

const BETWEEN: usize = 2;
/// A column that would have to be wrapped narrower than this cannot be read.
const LEAST_COLUMN: usize = 8;
/// Each record repeats the names of the columns, so a longer name is whole only in the first.
const MOST_NAME_BYTES: usize = 80;

pub(super) struct MarkdownTable {
    alignments: Vec<Alignment>,
    /// Row by row, the head first. The parser pads every row to the head's length.
    cells: Vec<Row>,
}

impl MarkdownTable {
    pub fn new(alignments: Vec<Alignment>) -> Self {
        Self { alignments, cells: Vec::new() }
    }

    pub fn push(&mut self, cell: Row) {
        self.cells.push(cell);
    }

    fn lines(&self) -> impl Iterator<Item = &[Row]> {
        self.cells.chunks(self.alignments.len().max(1))
    }

    pub fn rows(&self, layout: &Layout, room: usize) -> Vec<Row> {
        let Some(widths) = self.widths(room) else { return self.records(layout) };
        let mut rows = Vec::new();
        for (number, line) in self.lines().enumerate() {
            self.draw(line, &widths, &mut rows);
            if number == 0 {
                let rule =
                    |width: &usize| Row::styled(&layout.glyphs.rule.repeat(*width), Style::DIM);
                self.draw(&widths.iter().map(rule).collect::<Vec<_>>(), &widths, &mut rows);
            }
        }
        rows
    }

    /// Narrow columns get what they need, and the wide ones share the rest.
    fn widths(&self, room: usize) -> Option<Vec<usize>> {
        let mut needs = vec![1; self.alignments.len()];
        for line in self.lines() {
            needs.iter_mut().zip(line).for_each(|(need, cell)| *need = cell.width().max(*need));
        }
        let room = room.checked_sub(BETWEEN * needs.len().saturating_sub(1))?;
        let widths = crate::rules::budget::share(&needs, room);
        let readable =
            needs.iter().zip(&widths).all(|(need, width)| *width >= LEAST_COLUMN.min(*need));
        (readable && widths.iter().sum::<usize>() <= room).then_some(widths)
    }

    fn draw(&self, line: &[Row], widths: &[usize], out: &mut Vec<Row>) {
        let wrap = |(cell, width): (&Row, &usize)| {
            let mut parts = Vec::new();
            cell.wrap_into([&Row::new(); 2], *width, Breaks::Words, &mut parts);
            parts
        };
        let columns: Vec<Vec<Row>> = line.iter().zip(widths).map(wrap).collect();
        for at in 0..columns.iter().map(Vec::len).max().unwrap_or(0) {
            let (mut row, empty) = (Row::new(), Row::new());
            for ((parts, width), alignment) in columns.iter().zip(widths).zip(&self.alignments) {
                let part = parts.get(at).unwrap_or(&empty);
                let spare = width.saturating_sub(part.width());
                let before = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                row.append(&Row::blank(before));
                row.append(part);
                row.append(&Row::blank(spare - before + BETWEEN));
            }
            row.trim_end();
            out.push(row);
        }
    }

    fn records(&self, layout: &Layout) -> Vec<Row> {
        let mut lines = self.lines();
        let head = lines.next().unwrap_or_default();
        let is_long = |name: &Row| name.text().len() > MOST_NAME_BYTES;
        let shorten = |name: &Row| {
            let mut short = Row::new();
            short.append_part(name, 0..name.text().floor_char_boundary(MOST_NAME_BYTES));
            short.push(if is_long(name) { layout.glyphs.ellipsis } else { "" }, Style::DIM);
            short
        };
        let names: Vec<Row> = head.iter().map(shorten).collect();
        let mut rows = Vec::new();
        for (number, line) in lines.enumerate() {
            let names = if number == 0 { head } else { &names };
            rows.extend((!rows.is_empty()).then(Row::new));
            for (name, cell) in names
                .iter()
                .zip(line)
                .filter(|(name, cell)| !cell.is_empty() || (number == 0 && is_long(name)))
            {
                let mut row = name.clone();
                row.push(if name.is_empty() { "" } else { ": " }, Style::PLAIN);
                row.append(cell);
                rows.push(row);
            }
        }
        if rows.is_empty() { head.to_vec() } else { rows }
    }
}
