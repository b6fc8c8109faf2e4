//! Settled rows in the terminal's own scrollback, and a live area under them.
//!
//! Terminals disagree on how they rewrap rows on a resize, so counting rows upwards would lose or
//! repeat lines. Between frames the cursor therefore rests, hidden, on the live area's first row,
//! and a redraw is "erase from here down". A resize can also come in the middle of a frame, so rows
//! are drawn from the bottom up: the cursor then climbs only over empty rows, which never rewrap.

use std::{fmt::Write, io, time::Duration};

use toolfold_agents::internal::input::CHUNK;
use toolfold_core::{Row, Style};

use super::rows::RowWriter;

/// The least time between frames, however fast the input comes.
pub const FRAME: Duration = Duration::from_millis(30);
/// The time between two frames of the spinner.
pub const SPIN: Duration = Duration::from_millis(100);

/// tmux takes an erase from the top left corner for "clear the screen", and saves the screen to
/// the scrollback. Erasing the row first, and then from its second column, avoids that.
const ERASE_DOWN: &str = "\r\x1b[2K\x1b[C\x1b[J\r";

#[derive(Clone, Default, PartialEq, Eq)]
pub struct LiveArea {
    pub rows: Vec<Row>,
    /// Where to show the real cursor, as row and column. Only empty rows may be above it, since
    /// those alone are sure not to be rewrapped.
    pub cursor: Option<(usize, usize)>,
}

pub struct Inline {
    color: bool,
    /// Rows that wait to be written for good.
    settled: RowWriter,
    shown: LiveArea,
    is_stale: bool,
}

impl Inline {
    /// `fills_terminal` says that rows are laid out for the terminal's own width.
    pub fn new(color: bool, fills_terminal: bool) -> Self {
        let settled = RowWriter::new(color).in_raw_mode().terminal_wraps(fills_terminal);
        Self { color, settled, shown: LiveArea::default(), is_stale: false }
    }

    /// Adds rows that the next [`draw`](Self::draw) writes above the live area, for good.
    pub fn settle(&mut self, rows: &[Row]) {
        self.settled.push(rows);
    }

    /// Whether so much has settled that it should be written without waiting for the next frame.
    pub fn has_backlog(&self) -> bool {
        self.settled.backlog() > CHUNK
    }

    /// Makes the next frame draw even if it is the same, as it must after a resize.
    pub fn invalidate(&mut self) {
        self.is_stale = true;
    }

    /// Writes what has settled and replaces the live area, if anything has changed.
    pub fn draw(&mut self, frame: LiveArea) -> io::Result<()> {
        let settled = self.settled.take();
        self.write(&settled, frame)
    }

    /// Replaces the live area, and leaves what has settled for a later frame.
    pub fn redraw(&mut self, frame: LiveArea) -> io::Result<()> {
        self.write("", frame)
    }

    /// Writes what has settled and removes the live area, before something else uses the terminal.
    pub fn clear(&mut self) -> io::Result<()> {
        self.draw(LiveArea::default())
    }

    fn write(&mut self, settled: &str, frame: LiveArea) -> io::Result<()> {
        let is_stale = std::mem::take(&mut self.is_stale);
        if settled.is_empty() && frame == self.shown && !is_stale {
            return Ok(());
        }
        super::write(&self.update(settled, frame))
    }

    /// The output that leads from the frame on the screen to this one.
    fn update(&mut self, settled: &str, frame: LiveArea) -> String {
        let mut out = String::from("\x1b[?2026h\x1b[?25l");
        up(self.shown.cursor.map_or(0, |cursor| cursor.0), &mut out);
        out.push_str(ERASE_DOWN);
        out.push_str(settled);
        out.push_str(&"\r\n".repeat(frame.rows.len().saturating_sub(1)));
        // If the terminal has just narrowed, a row must be clipped: wrapped, it would spoil the count.
        out.push_str("\x1b[?7l");
        let (top, column) = frame.cursor.unwrap_or_default();
        for (number, row) in frame.rows.iter().enumerate().skip(top).rev() {
            self.write_row(row, &mut out);
            out.push('\r');
            up(usize::from(number > top), &mut out);
        }
        out.push_str("\x1b[?7h");
        if frame.cursor.is_some() {
            let _ = write!(out, "\x1b[{}G\x1b[?25h", column + 1);
        }
        out.push_str("\x1b[?2026l");
        self.shown = frame;
        out
    }

    /// Without colours, a caret or a selection must still show.
    fn write_row(&self, row: &Row, out: &mut String) {
        if self.color {
            return row.write_ansi(out);
        }
        for (text, style) in row.spans() {
            let kept = if style == Style::REVERSED { style } else { Style::PLAIN };
            Row::styled(text, kept).write_ansi(out);
        }
    }
}

fn up(rows: usize, out: &mut String) {
    if rows > 0 {
        let _ = write!(out, "\x1b[{rows}A");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left of a live area of four wide rows, if the terminal of 40 by 10 takes another
    /// size at any one of the control sequences and line ends that draw it.
    fn leftovers(columns: usize, rows: usize) -> Vec<Vec<String>> {
        let mut inline = Inline::new(false, true);
        let live = vec![Row::styled(&"live ".repeat(7), Style::PLAIN); 4];
        let first = inline.update("before\r\n", LiveArea { rows: live, cursor: None });
        let second = inline.update("after\r\n", LiveArea::default());
        let cuts = first.match_indices(['\r', '\n', '\x1b']).map(|(at, _)| at + 1);
        cuts.map(|cut| {
            let mut terminal = avt::Terminal::with_scrollback(40, 10, None).unwrap();
            terminal.feed(&first[..cut]);
            terminal.resize(columns, rows);
            terminal.feed(&first[cut..]);
            terminal.feed(second.as_str());
            let lines = terminal.primary_screen().text();
            let lines = lines.iter().map(|line| line.trim().to_owned());
            lines.filter(|line| !line.is_empty()).collect()
        })
        .collect()
    }

    #[test]
    fn narrowing_in_the_middle_of_a_frame_leaves_no_live_row_behind() {
        leftovers(20, 10).iter().for_each(|lines| assert_eq!(lines, &["before", "after"]));
    }

    #[test]
    fn a_frame_taller_than_the_shrunken_screen_leaves_no_live_row_behind() {
        leftovers(40, 3).iter().for_each(|lines| assert_eq!(lines, &["before", "after"]));
    }
}
