use std::fmt;

use toolfold_core::{Event, Row, Style};

use crate::{Error, input::Backing, reader::Reader};

/// Reads one conversation. Its format is detected, and how the bytes are cut changes nothing.
///
/// It opens no file, so the logs that subagents keep apart from the main one are not read.
pub struct Parser(Reader);

impl Parser {
    /// A parser at the start of its input.
    pub fn new() -> Self {
        Self(Reader::isolated(Backing::Memory))
    }

    /// Takes the next bytes, and returns the events that they complete.
    #[must_use]
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        self.0.push(bytes, &mut events);
        events
    }

    /// Ends the input, and returns the last events. After it, only
    /// [`take_warnings`](Self::take_warnings) is of use: another input needs another parser.
    ///
    /// # Errors
    ///
    /// If the input was no agent's conversation, or held nothing to draw.
    pub fn finish(&mut self) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        self.0.finish(&mut events)?;
        Ok(events)
    }

    /// Takes the warnings so far: lines for a person to read, on what was skipped and why. They
    /// hold no control sequence.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let harmless = |warning: &String| Row::styled(warning, Style::PLAIN).to_string();
        self.0.take_warnings().iter().map(harmless).collect()
    }
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Parser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").finish_non_exhaustive()
    }
}
