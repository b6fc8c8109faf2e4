//! The end of the agent's stderr, which often says why it has stopped.

use toolfold_agents::internal::input::TextStream;

const KEPT_BYTES: usize = 8 * 1024;
const QUOTED_LINES: usize = 12;
const QUOTED_LINE_BYTES: usize = 500;

#[derive(Default)]
pub struct StderrTail {
    decoder: TextStream,
    text: String,
}

impl StderrTail {
    /// Returns these bytes as text.
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let new = self.decoder.push(bytes);
        self.text.push_str(&new);
        self.text.drain(..self.text.ceil_char_boundary(self.text.len().saturating_sub(KEPT_BYTES)));
        new
    }

    /// The last lines, each after a line break, so that they can be appended to a message.
    pub fn quote(&self) -> String {
        let lines: Vec<&str> = self.text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        last.iter()
            .flat_map(|line| ["\n", &line[..line.floor_char_boundary(QUOTED_LINE_BYTES)]])
            .collect()
    }
}
