//! The parts of a summary, which are fitted to the width when they are drawn.

use super::sheet::SheetItem;
use crate::Row;

#[derive(Clone, Debug)]
pub(crate) enum SummaryItem {
    Line(SummaryLine),
    /// Dim phrases that wrap, and are never cut.
    Phrases(Vec<String>),
    /// The first rows of some Markdown.
    Markdown(String, usize),
    Sheet(SheetItem),
}

/// One row, and perhaps a second under it.
#[derive(Clone, Debug, Default)]
pub(crate) struct SummaryLine {
    pub lead: Row,
    /// What is cut if the row is too long.
    pub subject: Row,
    /// Whether it is cut at its start, as a path is.
    pub keeps_end: bool,
    /// The most important first.
    pub notes: Vec<Row>,
    pub below: Option<Row>,
}

impl SummaryItem {
    pub fn text(&self) -> String {
        match self {
            Self::Line(line) => {
                let rows = [&line.subject].into_iter().chain(&line.below);
                rows.map(|row| row.text().trim()).collect::<Vec<_>>().join("\n")
            }
            Self::Phrases(phrases) => phrases.join(" · "),
            Self::Markdown(text, _) => text.clone(),
            Self::Sheet(item) => item.text().to_owned(),
        }
    }
}
