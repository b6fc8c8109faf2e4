//! A conversation's state and its outcome, in a few words for a row among others.

use std::time::Duration;

use super::sections::{first_words, plural};
use crate::{
    Layout, Role, Row, Style,
    digest::report::{Check, CheckResult, Report},
    model::state::State,
};

impl State {
    /// Its sign and its word. `now` turns the spinner.
    pub fn label(self, layout: &Layout, now: Duration) -> Row {
        let (sign, style) = match self {
            Self::Waiting => ("?", layout.style(Role::Attention)),
            Self::Working => (layout.spinner(now), Style::PLAIN),
            Self::Done => (layout.glyphs.succeeded, layout.style(Role::Success)),
            Self::Stopped => (layout.glyphs.stopped, layout.style(Role::Attention)),
        };
        let mut row = Row::styled(sign, style);
        row.push(&format!(" {}", self.word()), if self.is_running() { style } else { Style::DIM });
        row
    }
}

/// The count of files gives way before what needs attention gets fewer cells than this.
const LEAST_ATTENTION_CELLS: usize = 12;

impl Report {
    /// The sign of the first thing that needs attention, or an empty row.
    pub fn attention_sign(&self, layout: &Layout) -> Row {
        let sign = self.attention.first().map(|first| first.sign(layout));
        sign.map(|(sign, style)| Row::styled(sign, style)).unwrap_or_default()
    }

    /// How many files changed, and then what needs attention or else how they were checked. The
    /// caller cuts it to `cells`.
    pub fn gist(&self, layout: &Layout, cells: usize) -> Row {
        let files = self.net_files().count();
        let verdict = if let Some((first, others)) = self.attention.split_first() {
            let (sign, style) = first.sign(layout);
            let count = if others.is_empty() {
                String::new()
            } else {
                format!(" 1 of {}:", others.len() + 1)
            };
            Some(Row::styled(&format!("{sign}{count} {}", first_words(&first.subject)), style))
        } else if self.lacks_a_current_check() {
            Some(Row::styled("no check after", Style::DIM))
        } else {
            let is_current = |check: &&Check| {
                check.files_changed_since == 0 && check.changing_commands_since == 0
            };
            let mut current = self.checks.iter().filter(is_current).peekable();
            let have_passed = current.peek().is_some()
                && current.all(|check| check.result == CheckResult::Passed);
            let words = if files > 0 { "checks passed after" } else { "checks passed" };
            have_passed.then(|| Row::styled(words, Style::DIM))
        };
        let mut row = Row::new();
        if files > 0 {
            row.push(&plural(files, "file"), Style::DIM);
            if verdict.is_some() {
                row.push(&format!(" {} ", layout.glyphs.dot), Style::DIM);
            }
        }
        if !self.attention.is_empty() && row.width() + LEAST_ATTENTION_CELLS > cells {
            row = Row::new();
        }
        row.append(&verdict.unwrap_or_default());
        row
    }
}
