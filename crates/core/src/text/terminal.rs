//! Makes a command's output safe by interpreting it: colours are kept, and progress bars resolved.

use vte::{Params, Parser, Perform};

use super::{
    Color, Row, Style,
    escape::{expand_tabs, is_clean, push_visible},
    wrap,
};

const OUTPUT_TAB: usize = 8;

/// One line of output as a terminal would leave it. `style` carries over from line to line.
pub(crate) fn interpret(line: &str, style: &mut Style) -> Row {
    let line = line.trim_end_matches('\r');
    let mut row = Row::new();
    if is_clean(line) {
        row.push_clean(line.trim_end_matches(' '), *style);
        return row;
    }
    if line.split('\t').all(is_clean) {
        row.push_clean(expand_tabs(line, OUTPUT_TAB).trim_end_matches(' '), *style);
        return row;
    }
    let mut screen = LineEmulator {
        cells: Vec::with_capacity(line.len()),
        start: 0,
        cursor: 0,
        styles: vec![*style],
    };
    Parser::new().advance(&mut screen, line.as_bytes());
    *style = screen.style();

    let (mut column, mut text) = (0, String::new());
    for run in
        screen.cells[screen.start..].chunk_by(|a, b| a.1 == b.1 && a.0 != '\t' && b.0 != '\t')
    {
        text.clear();
        match run[0].0 {
            '\t' => text.extend(std::iter::repeat_n(' ', OUTPUT_TAB - column % OUTPUT_TAB)),
            _ => run.iter().for_each(|cell| push_visible(cell.0, &mut text)),
        }
        column += wrap::width(&text);
        row.push_clean(&text, screen.styles[run[0].1 as usize]);
    }
    row.trim_end();
    row
}

/// The style in force after `text`, for output that is drawn from the middle.
pub(crate) fn style_after(text: &str, mut style: Style) -> Style {
    if memchr::memchr(0x1b, text.as_bytes()).is_some() {
        for line in text.split('\n').filter(|line| line.contains('\x1b')) {
            interpret(line, &mut style);
        }
    }
    style
}

/// A terminal that is one line high and has no right edge.
struct LineEmulator {
    /// A character and the index of its style.
    cells: Vec<(char, u32)>,
    /// The cells before this one are erased. Removing them would move all the others each time.
    start: usize,
    cursor: usize,
    /// Never empty. The last is in force.
    styles: Vec<Style>,
}

impl LineEmulator {
    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn put(&mut self, c: char) {
        let cell = (c, (self.styles.len() - 1) as u32);
        match self.cells.get_mut(self.cursor) {
            Some(old) => *old = cell,
            None => self.cells.push(cell),
        }
        self.cursor += 1;
    }

    fn select_graphics(&mut self, params: &Params) {
        let mut style = self.style();
        let mut params = params.iter();
        while let Some(param) = params.next() {
            let (code, color) = match *param {
                [code @ (38 | 48 | 58)] => {
                    (code, extended(params.by_ref().filter_map(|p| p.first().copied())))
                }
                [code @ (38 | 48 | 58), 2, _, r, g, b] => {
                    (code, extended([2, r, g, b].into_iter()))
                }
                [code @ (38 | 48 | 58), ref rest @ ..] => (code, extended(rest.iter().copied())),
                [4, 0] => (24, None),
                [code, ..] => (code, None),
                [] => (0, None),
            };
            match code {
                38 => style.fg = color,
                48 => style.bg = color,
                _ => style.apply_sgr(code),
            }
        }
        if style != self.style() {
            self.styles.push(style);
        }
    }
}

fn extended(arguments: impl Iterator<Item = u16>) -> Option<Color> {
    let mut arguments = arguments.map(|n| n.min(255) as u8);
    match arguments.next()? {
        5 => Some(Color::Indexed(arguments.next()?)),
        2 => Some(Color::Rgb(arguments.next()?, arguments.next()?, arguments.next()?)),
        _ => None,
    }
}

impl Perform for LineEmulator {
    fn print(&mut self, c: char) {
        if !c.is_control() {
            self.put(c);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.cursor = self.start,
            b'\x08' => self.cursor = self.cursor.saturating_sub(1).max(self.start),
            b'\t' => self.put('\t'),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        if ignore || !intermediates.is_empty() {
            return;
        }
        let first = params.iter().next().and_then(|p| p.first().copied()).unwrap_or(0);
        match (action, first) {
            ('m', _) => self.select_graphics(params),
            ('K', 0) => self.cells.truncate(self.cursor),
            ('K', 1) => self.start = self.cursor,
            ('K', 2) => {
                self.cells.clear();
                (self.start, self.cursor) = (0, 0);
            }
            // "Go to column 1" is how Node's progress bars spell a carriage return.
            ('G', 0 | 1) => self.cursor = self.start,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::escape::{spell_out, strip};

    fn shown(line: &str) -> String {
        interpret(line, &mut Style::default()).to_string()
    }

    #[test]
    fn output_is_left_as_a_terminal_would_leave_it() {
        assert_eq!(shown("10%\r50%\r100%\r"), "100%");
        assert_eq!(shown("working\rok"), "okrking");
        assert_eq!(shown("working\r\x1b[Kok"), "ok");
        assert_eq!(shown("working\x1b[2K\x1b[1Gok"), "ok");
        assert_eq!(shown("working\rab\x1b[1K\x08\rX"), "Xking");
        assert_eq!(shown("abc\x08\x08X"), "aXc");
        assert_eq!(shown("日本\tx"), "日本    x");
    }

    #[test]
    fn sequences_that_drive_a_terminal_are_dropped() {
        assert_eq!(shown("a\x1b[2J\x1b[H\x1b]52;c;eA==\x07\x1b[6n\x1bP+q\x1b\\\x07\u{9b}b"), "ab");
        assert_eq!(strip("a\x1b]0;never ends\nb"), "a\nb");
    }

    #[test]
    fn colours_are_kept_and_carry_to_the_next_line() {
        let mut style = Style::PLAIN;
        interpret("\x1b[1;38;5;200;48:2::1:2:3mx", &mut style);
        let mut ansi = String::new();
        interpret("y", &mut style).write_ansi(&mut ansi);
        assert_eq!(ansi, "\x1b[0;1;38;5;200;48;2;1;2;3my\x1b[0m");
    }

    #[test]
    fn nothing_hides_in_source_text() {
        assert_eq!(spell_out("rm x\recho\t\u{202e}"), "rm x\\u{d}echo   \\u{202e}");
        assert_eq!(shown("a\u{202e}b"), "a\\u{202e}b");
    }
}
