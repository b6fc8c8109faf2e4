//! How rows look on this run: the flags, the settings and the environment, resolved once.

use std::io::{self, IsTerminal};

use toolfold_core::{Block, Layout, Row, Style};

use crate::{
    cli::{Drawing, When},
    settings::Settings,
};

/// For output that has no terminal to ask.
pub const DEFAULT_WIDTH: usize = 100;

#[derive(Clone)]
pub struct Look {
    pub layout: Layout,
    pub color: bool,
    pub ascii: bool,
}

pub fn is_dumb_terminal() -> bool {
    std::env::var_os("TERM").is_some_and(|term| term == "dumb")
}

fn wants_color() -> bool {
    let value = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let is_on = |name| value(name).is_some_and(|value| value != "0" && value != "false");
    let is_forced = is_on("FORCE_COLOR") || is_on("CLICOLOR_FORCE");
    value("NO_COLOR").is_none()
        && (is_forced || (io::stdout().is_terminal() && !is_dumb_terminal()))
}

impl Look {
    pub fn new(drawing: &Drawing, settings: &Settings) -> Self {
        let color = match drawing.color {
            When::Auto => wants_color(),
            when => when == When::Always,
        };
        let mut layout =
            Layout::new(DEFAULT_WIDTH).ascii(drawing.ascii).syntax(color).changed_words(color);
        if let Some(rows) = drawing.max_rows.or(settings.max_rows) {
            layout = layout.max_rows(rows);
        }
        Self { layout, color, ascii: drawing.ascii }
    }

    /// As many of the phrases as fit in `width`, and at least the first.
    pub fn phrases(&self, mut phrases: Vec<&str>, width: usize) -> Row {
        while phrases.len() > 1 && self.dotted(&phrases).width() > width {
            phrases.pop();
        }
        self.dotted(phrases)
    }

    /// Dim words with a dot between each two, for hints and status rows.
    pub fn dotted<S: AsRef<str>>(&self, parts: impl IntoIterator<Item = S>) -> Row {
        let parts: Vec<S> = parts.into_iter().collect();
        let parts: Vec<&str> =
            parts.iter().map(S::as_ref).filter(|part| !part.is_empty()).collect();
        Row::styled(&parts.join(if self.ascii { " | " } else { " · " }), Style::DIM)
    }
}

/// Syntax colours cost fifty times what the rest of a row does, so bulk output has them only for
/// its first rows. A count, unlike a time limit, gives the same output on every machine.
const ROWS_WITH_SYNTAX: usize = 5000;

/// Lays settled blocks out, with syntax colours for the first [`ROWS_WITH_SYNTAX`] rows.
#[derive(Default)]
pub struct BlockRenderer {
    rows: usize,
}

impl BlockRenderer {
    pub fn layout(&self, layout: &Layout) -> Layout {
        if self.rows < ROWS_WITH_SYNTAX { layout.clone() } else { layout.clone().syntax(false) }
    }

    pub fn rows(&mut self, layout: &Layout, block: &Block) -> Vec<Row> {
        let rows = self.layout(layout).block(block);
        self.rows += rows.len();
        rows
    }
}
