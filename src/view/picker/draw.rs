//! Draws the picker. From the top: the query, the list, a rule, the preview and the hints.

use ratatui::buffer::Buffer;
use toolfold_core::{Color, Row, Style};

use super::Picker;
use crate::{
    conversations::{self, Columns},
    search,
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
        let rule = self.warning().unwrap_or_else(|| Row::styled(&rule, Style::DIM));
        put(&self.look, &rule, (0, list + 1), buffer);
        self.draw_preview(list + 2, height.saturating_sub(list + 3), buffer);
        self.draw_hints(buffer);
    }

    /// It takes the place of the rule.
    fn warning(&self) -> Option<Row> {
        let (first, others) = self.results.warnings.split_first()?;
        let lead = if others.is_empty() { "" } else { "among others, " };
        let row = Row::styled(&format!("{lead}{first}"), Style::PLAIN.fg(Color::YELLOW));
        Some(self.look.layout.clone().width(self.size.0).fit(row))
    }

    fn area_name(&self) -> &'static str {
        if self.area.is_repository() { "this repository" } else { "this directory" }
    }

    fn draw_preview(&self, top: usize, height: usize, buffer: &mut Buffer) {
        let (look, width) = (&self.look, self.size.0);
        let layout = look.layout.clone().width(width);
        let first = (self.hit + 1).saturating_sub(height);
        let rows = match self.current() {
            Some((_, [])) => self.preview.rows(&layout, height),
            Some((_, hits)) => {
                let shown = hits.iter().skip(first).take(height);
                shown.map(|hit| search::draw::row(hit, look, width)).collect()
            }
            None if !self.results.is_complete() => Vec::new(),
            None if self.is_everywhere() => vec![Row::styled("No hit", Style::DIM)],
            None => {
                layout.wrap(&Row::styled("No hit here; Tab looks in all directories", Style::DIM))
            }
        };
        for (at, row) in rows.iter().enumerate() {
            put(look, row, (0, top + at), buffer);
        }
        if self.current().is_some_and(|(_, hits)| !hits.is_empty()) && height > 0 {
            let mark =
                Row::styled(if look.ascii { "#" } else { "▌" }, Style::PLAIN.fg(Color::CYAN));
            put(look, &mark, (0, top + self.hit - first), buffer);
        }
    }

    fn draw_query(&self, buffer: &mut Buffer) {
        let mut row = Row::styled("> ", Style::BOLD.fg(Color::CYAN));
        row.push(&self.typed.text, Style::PLAIN);
        let caret = row.width();
        let scope =
            if self.is_everywhere() { "everywhere" } else { &format!("in {}", self.area_name()) };
        let total = self.results.total().map(|total| format!(" of {total}")).unwrap_or_default();
        let state = if self.results.is_complete() { "" } else { ", searching" };
        row.push(&format!("   {}{total} {scope}{state}", self.results.iter().len()), Style::DIM);
        put(&self.look, &row, (0, 0), buffer);
        reverse(caret..caret + 1, 0, buffer);
    }

    fn draw_list(&self, buffer: &mut Buffer) {
        let (width, height) = (self.size.0, self.list_height());
        let matches = self.results.iter().map(|(saved, _)| saved);
        // Measured over all matches, so that the titles keep their column while the list scrolls.
        let columns = Columns::fitting(matches.clone(), 0);
        let first = (self.selected + 1).saturating_sub(height);
        for (at, saved) in matches.enumerate().skip(first).take(height) {
            let is_elsewhere = saved.directory.as_deref() != Some(self.area.directory());
            let has_project =
                width >= LEAST_WIDTH_FOR_PROJECT && (self.is_everywhere() || is_elsewhere);
            let project = if has_project { conversations::project(saved) } else { "" };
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
        let tab = if self.is_everywhere() {
            &format!("Tab {}", self.area_name())
        } else {
            "Tab all directories"
        };
        let mut hints = vec!["Enter views", "Esc quits", "Ctrl+R resumes", tab];
        hints.extend(
            self.current().filter(|(_, hits)| hits.len() > 1).map(|_| "Left, Right other hits"),
        );
        let hints = self.look.phrases(hints, width.saturating_sub(1));
        let text = self.problem.as_deref().unwrap_or(hints.text());
        put(&self.look, &Row::styled(&format!(" {text}"), Style::PLAIN), (0, y), buffer);
        reverse(0..width, y, buffer);
    }
}
