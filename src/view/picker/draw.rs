//! Draws the picker. From the top: the query, the list, a rule, the preview and the hints.

use ratatui::buffer::Buffer;
use toolfold_core::{Color, Row, Style};

use super::Picker;
use crate::{
    saved::Columns,
    view::cells::{put, reverse},
};

/// A narrower screen has no room for the project beside the title.
const LEAST_WIDTH_FOR_PROJECT: usize = 60;
const MOST_PROJECT_CELLS: usize = 24;

impl Picker {
    pub fn draw(&self, buffer: &mut Buffer) {
        let ((width, height), list) = (self.size, self.list_height());
        self.draw_query(buffer);
        self.draw_list(buffer);
        let rule = if self.look.ascii { "-" } else { "─" }.repeat(width);
        put(&self.look, &Row::styled(&rule, Style::DIM), (0, list + 1), buffer);
        let layout = self.look.layout.clone().width(width);
        for (at, row) in
            self.preview.rows(&layout, height.saturating_sub(list + 3)).iter().enumerate()
        {
            put(&self.look, row, (0, list + 2 + at), buffer);
        }
        self.draw_hints(buffer);
    }

    fn draw_query(&self, buffer: &mut Buffer) {
        let mut row = Row::styled("> ", Style::BOLD.fg(Color::CYAN));
        row.push(&self.query, Style::PLAIN);
        let caret = row.width();
        let scope = if self.is_everywhere { "everywhere" } else { "in this directory" };
        row.push(&format!("   {} of {} {scope}", self.matches.len(), self.saved.len()), Style::DIM);
        put(&self.look, &row, (0, 0), buffer);
        reverse(caret..caret + 1, 0, buffer);
    }

    fn draw_list(&self, buffer: &mut Buffer) {
        let (width, height) = (self.size.0, self.list_height());
        let matches = self.matches.iter().map(|at| &self.saved[*at]);
        // Measured over all matches, so that the titles keep their column while the list scrolls.
        let columns = Columns::fitting(matches.clone(), 0);
        let first = (self.selected + 1).saturating_sub(height);
        for (at, saved) in matches.enumerate().skip(first).take(height) {
            let project = if width >= LEAST_WIDTH_FOR_PROJECT { self.project(saved) } else { "" };
            let room = width.saturating_sub(1 + project.chars().count().min(MOST_PROJECT_CELLS));
            let mut row = columns.filling(room).row(saved, &self.look.layout);
            row.push(&format!(" {project}"), Style::DIM);
            let y = 1 + at - first;
            put(&self.look, &row, (0, y), buffer);
            if at == self.selected {
                reverse(0..width, y, buffer);
            }
        }
    }

    fn draw_hints(&self, buffer: &mut Buffer) {
        let (width, y) = (self.size.0, self.size.1.saturating_sub(1));
        let tab = if self.is_everywhere { "Tab this directory" } else { "Tab all directories" };
        let hints = vec!["Enter views", "Esc quits", "Ctrl+R resumes", tab];
        let hints = self.look.phrases(hints, width.saturating_sub(1));
        let text = self.problem.as_deref().unwrap_or(hints.text());
        put(&self.look, &Row::styled(&format!(" {text}"), Style::PLAIN), (0, y), buffer);
        reverse(0..width, y, buffer);
    }
}
