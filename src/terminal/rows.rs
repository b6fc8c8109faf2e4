//! Rows as lines of output, for everything that is written once and never redrawn.

use std::io;

use toolfold_core::Row;

use crate::output::github_actions;

/// Collects rows as text, ready to be written.
pub struct RowWriter {
    text: String,
    color: bool,
    newline: &'static str,
    terminal_wraps: bool,
}

impl RowWriter {
    pub fn new(color: bool) -> Self {
        Self { text: String::new(), color, newline: "\n", terminal_wraps: false }
    }

    /// For a terminal in raw mode, where a line feed does not return the carriage.
    pub fn in_raw_mode(self) -> Self {
        Self { newline: "\r\n", ..self }
    }

    /// Whether the rows are laid out for the terminal's own width. A row that runs on, such as the
    /// start of a long link, is then left for the terminal to wrap, so that the link stays whole.
    pub fn terminal_wraps(self, terminal_wraps: bool) -> Self {
        Self { terminal_wraps, ..self }
    }

    pub fn push(&mut self, rows: &[Row]) {
        for row in rows.iter().map(github_actions::defused) {
            if self.color {
                row.write_ansi(&mut self.text);
            } else {
                self.text.push_str(row.text());
            }
            if !(row.runs_on() && self.terminal_wraps) {
                self.text.push_str(self.newline);
            }
        }
    }

    /// How many bytes wait to be written.
    pub fn backlog(&self) -> usize {
        self.text.len()
    }

    /// Takes the text, for a caller that writes it as part of a frame.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// Writes the text to standard output.
    pub fn flush(&mut self) -> io::Result<()> {
        let result = super::write(&self.text);
        self.text.clear();
        result
    }
}
