//! A command's output in bounded memory: its beginning and its end.

use toolfold_agents::internal::input::TextStream;
use toolfold_core::{Row, Style};

/// How much of each end is kept.
const END_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct ShellOutput {
    decoder: TextStream,
    head: String,
    tail: String,
    total_bytes: usize,
}

impl ShellOutput {
    /// Returns these bytes as text.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let text = self.decoder.push(bytes);
        let room = if self.tail.is_empty() { END_BYTES - self.head.len() } else { 0 };
        let (first, rest) = text.split_at(text.floor_char_boundary(room));
        self.head.push_str(first);
        self.tail.push_str(rest);
        self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(END_BYTES)));
        self.total_bytes += text.len();
        text
    }

    pub fn total_bytes(&self) -> usize {
        self.total_bytes
    }

    /// Both ends, with a count of what is missing between them.
    pub fn ends(&self) -> String {
        match self.total_bytes - self.head.len() - self.tail.len() {
            0 => format!("{}{}", self.head, self.tail),
            lost => format!("{}\n[{lost} bytes left out]\n{}", self.head, self.tail),
        }
    }

    /// The same for a model to read: with tabs, but without colours or overwritten text.
    pub fn plain_ends(&self) -> String {
        let plain = |line: &str| {
            let last = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
            let cells: Vec<_> =
                last.split('\t').map(|cell| Row::styled(cell, Style::PLAIN).to_string()).collect();
            cells.join("\t")
        };
        self.ends().lines().map(plain).collect::<Vec<_>>().join("\n")
    }
}
