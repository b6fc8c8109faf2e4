//! Reads standard input a line at a time.

use std::{
    io::{self, BufRead, IsTerminal},
    time::Duration,
};

use crate::platform;

/// Lines that follow each other within this time on a terminal were pasted.
const BURST: Duration = Duration::from_millis(10);

/// The next line, and on a terminal those that were pasted with it. None at the end of the input.
pub fn read_lines() -> Vec<String> {
    let read = || {
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
        Some(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned())
    };
    let mut lines = Vec::from_iter(read());
    while io::stdin().is_terminal()
        && platform::stdin_is_ready(BURST)
        && let Some(line) = read()
    {
        lines.push(line);
    }
    lines
}
