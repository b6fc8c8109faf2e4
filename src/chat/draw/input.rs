//! The draft, and the panel under it.

use toolfold_core::{Color, Row, Style};

use super::Painter;
use crate::chat::{
    draft::{Window, cells},
    keys::HELP,
    state::Panel,
};

/// The columns of the sign before the draft.
pub const SIGN: usize = 2;
const MOST_COMPLETIONS: usize = 8;
const HELP_KEY: usize = 11;
const HELP_COLUMN: usize = 44;

pub fn caret_column(window: &Window) -> usize {
    SIGN + window.rows.get(window.caret).map_or(0, |[before, ..]| cells(before))
}

/// The part of a list that shows in `height` rows, with the picked entry in it.
pub fn visible(length: usize, picked: usize, height: usize) -> std::ops::Range<usize> {
    let first = picked.saturating_sub(height / 2).min(length.saturating_sub(height));
    first..(first + height).min(length)
}

impl Painter<'_> {
    pub(super) fn draft(&self, window: &Window, draws_caret: bool) -> Vec<Row> {
        let is_active = self.chat.draft_has_keys();
        let sign =
            Row::styled("> ", if is_active { Style::BOLD.fg(Color::CYAN) } else { Style::DIM });
        let mut rows = self.text_field(window, &sign, draws_caret);
        if let (true, [row]) = (self.chat.draft.is_empty(), rows.as_mut_slice()) {
            row.push(if draws_caret { "" } else { " " }, Style::PLAIN);
            row.append(&self.look.phrases(self.placeholder(), self.width.saturating_sub(SIGN + 1)));
            *row = self.layout.fit(std::mem::take(row));
        }
        rows
    }

    pub(super) fn text_field(&self, window: &Window, sign: &Row, draws_caret: bool) -> Vec<Row> {
        let row = |(at, [before, under, after]): (usize, &[String; 3])| {
            let blank = || Row::styled(&" ".repeat(sign.width()), Style::PLAIN);
            let mut row = if at == 0 && window.is_at_top { sign.clone() } else { blank() };
            row.push(before, Style::PLAIN);
            match at == window.caret && draws_caret {
                true => row.push(if under.is_empty() { " " } else { under }, Style::REVERSED),
                false => row.push(under, Style::PLAIN),
            }
            row.push(after, Style::PLAIN);
            self.layout.fit(row)
        };
        window.rows.iter().enumerate().map(row).collect()
    }

    pub(super) fn panel(&self, height: usize) -> Vec<Row> {
        match &self.chat.panel {
            Panel::None => Vec::new(),
            Panel::Help => self.help(height),
            Panel::Completion(list) => {
                let shown = visible(list.items.len(), list.picked, height.min(MOST_COMPLETIONS));
                let widest =
                    list.items[shown.clone()].iter().map(|item| cells(&item.0)).max().unwrap_or(0);
                let row = |at: usize| {
                    let (text, note) = &list.items[at];
                    let mut row = Row::styled("  ", Style::PLAIN);
                    row.push(text, if at == list.picked { Style::REVERSED } else { Style::PLAIN });
                    if !note.is_empty() {
                        row.push(&" ".repeat(widest + 2 - cells(text)), Style::PLAIN);
                        row.push(note, Style::DIM);
                    }
                    self.layout.fit(row)
                };
                shown.map(row).collect()
            }
        }
    }

    fn help(&self, height: usize) -> Vec<Row> {
        let length = HELP.len().div_ceil((self.width / HELP_COLUMN).clamp(1, 2));
        let row = |at: usize| {
            let mut row = Row::new();
            for (column, (key, meaning)) in HELP.iter().skip(at).step_by(length).enumerate() {
                row.push(
                    &" ".repeat((SIGN + column * HELP_COLUMN).saturating_sub(row.width())),
                    Style::PLAIN,
                );
                row.push(&format!("{key:<HELP_KEY$}"), Style::BOLD);
                row.push(meaning, Style::PLAIN);
            }
            self.layout.fit(row)
        };
        (0..length.min(height)).map(row).collect()
    }
}
