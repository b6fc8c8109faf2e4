//! Draws the picker. From the top: the query, the list, a rule, the preview and the hints.

use ratatui::buffer::Buffer;
use toolfold_core::{Color, Row, Style};

use super::{Picker, preview};
use crate::{
    conversations::{self, Column, Table},
    search,
    view::cells::{put, reverse},
};

/// What the titles leave for the open call or the outcome, where there is room.
const REMARK_CELLS: usize = 36;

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
        let listing = &self.results.listing;
        let mut warnings = listing.edits.warnings(|log| self.reports.as_ref()?.last(log));
        warnings.extend_from_slice(&listing.warnings);
        let (first, others) = warnings.split_first()?;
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
            Some((_, [])) => match (self.results.standing(self.selected), &self.reports) {
                (Some(standing), Some(reports)) => {
                    preview::rows(standing, reports, &layout, height, self.opened.elapsed())
                }
                _ => Vec::new(),
            },
            Some((_, hits)) => {
                let shown = hits.iter().skip(first).take(height);
                shown.map(|hit| search::draw::row(hit, look, width)).collect()
            }
            None if !self.results.is_complete() => Vec::new(),
            None if self.typed.text.is_empty() && self.filter.since.is_some() => {
                let words = "No recent conversation. One that begins will appear here.";
                layout.wrap(&Row::styled(words, Style::DIM))
            }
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
        let (width, layout, visible) = (self.size.0, &self.look.layout, self.visible());
        let shown = self.results.iter().skip(visible.start).take(visible.len()).map(|it| it.0);
        let has_hits = self.results.iter().take(visible.end).any(|it| !it.1.is_empty());
        let table = Table::fitting(
            shown.clone(),
            layout,
            width,
            if has_hits { 0 } else { REMARK_CELLS },
            &[Column::Agent, Column::Id],
        );
        for (at, saved) in visible.clone().zip(shown) {
            let standing = self.results.standing(at);
            let remark = standing.and_then(|standing| {
                if standing.state.is_running() {
                    return Some(conversations::open_call(standing, layout, table.remark_cells()));
                }
                let report = self.reports.as_ref()?.current(standing)?.as_ref().ok()?;
                Some(table.outcome(report))
            });
            let state = standing.map(|standing| standing.state);
            let row = table.row(saved, state, &remark.unwrap_or_default(), self.opened.elapsed());
            let y = 1 + at - visible.start;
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
        let runs = self.results.standing(self.selected).is_some_and(|it| it.state.is_running());
        let mut hints = if runs {
            vec!["Enter follows", "Esc quits", "Ctrl+T its tmux pane", tab]
        } else {
            vec![
                "Enter views",
                "Esc quits",
                "Ctrl+R resumes here",
                tab,
                "Ctrl+O in its own interface",
            ]
        };
        if self.current().is_some_and(|(_, hits)| hits.len() > 1) {
            hints.insert(4, "Left, Right other hits");
        }
        let hints = self.look.phrases(hints, width.saturating_sub(1));
        let text = self.problem.as_deref().unwrap_or(hints.text());
        put(&self.look, &Row::styled(&format!(" {text}"), Style::PLAIN), (0, y), buffer);
        reverse(0..width, y, buffer);
    }
}
