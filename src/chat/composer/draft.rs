//! Text that is being typed: its editing keys, and its rows.
//!
//! The text area edits, but its wrapping is not used. It measures by character and not by grapheme,
//! so a row of emoji such as ❤️ runs off the screen, and it wraps the whole text again at every key.

use std::ops::Range;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui_textarea::{CursorMove, TextArea};
use toolfold_core::{Row, Style};
use unicode_segmentation::UnicodeSegmentation;

#[derive(Clone, Debug, Default)]
pub struct Draft(TextArea<'static>);

struct WrappedRow {
    line: usize,
    bytes: Range<usize>,
}

/// The rows around the caret.
pub struct Window {
    /// Each row's text. The caret's row is split into what is before it, under it and after it.
    pub rows: Vec<[String; 3]>,
    pub caret: usize,
    /// Whether the first of the rows is the text's first.
    pub is_at_top: bool,
}

/// The width of some text on the screen.
pub fn cells(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { Row::styled(text, Style::PLAIN).width() }
}

/// Text from anywhere, with plain line breaks and without other control characters than tabs.
pub fn cleaned(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.retain(|c| !c.is_control() || c == '\n' || c == '\t');
    text
}

impl Draft {
    pub fn of(text: &str) -> Self {
        let mut draft = Self::default();
        draft.insert(text);
        draft
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn line_count(&self) -> usize {
        self.0.lines().len()
    }

    pub fn first_line(&self) -> &str {
        self.0.lines().first().map_or("", String::as_str)
    }

    /// The caret's line up to the caret.
    pub fn before_caret(&self) -> &str {
        let (line, at) = self.caret();
        &self.0.lines()[line][..at]
    }

    /// The caret's line, and its offset in that line in bytes.
    fn caret(&self) -> (usize, usize) {
        let cursor = self.0.cursor();
        let line = &self.0.lines()[cursor.0];
        (cursor.0, line.char_indices().nth(cursor.1).map_or(line.len(), |(at, _)| at))
    }

    /// Inserts text from anywhere, without its control characters.
    pub fn insert(&mut self, text: &str) {
        self.0.insert_str(cleaned(text));
    }

    /// The caret's line, and the caret's offset in it.
    pub fn caret_line(&self) -> (&str, usize) {
        let (line, at) = self.caret();
        (&self.0.lines()[line], at)
    }

    /// Deletes this many characters of the caret's line on either side of it, as one step to undo.
    pub fn delete_around_caret(&mut self, before: usize, after: usize) {
        (0..before).for_each(|_| self.0.move_cursor(CursorMove::Back));
        self.0.delete_str(before + after);
    }

    /// Replaces the last `bytes` before the caret.
    pub fn replace_before_caret(&mut self, bytes: usize, text: &str) {
        let before = self.before_caret();
        for _ in 0..before[before.len() - bytes..].chars().count() {
            self.0.delete_char();
        }
        self.insert(text);
    }

    /// The usual keys of a shell's line editor.
    pub fn edit(&mut self, key: KeyEvent) {
        let (line, at) = self.caret();
        let (before, after) = self.0.lines()[line].split_at(at);
        let length = |grapheme: Option<&str>| grapheme.map_or(1, |text| text.chars().count());
        let (back, forth) =
            (length(before.graphemes(true).next_back()), length(after.graphemes(true).next()));
        // Shift would start a selection, which is not drawn.
        let modifiers = key.modifiers - KeyModifiers::SHIFT;
        let mut press = |code, modifiers, times| {
            for _ in 0..times {
                self.0.input(KeyEvent::new(code, modifiers));
            }
        };
        match (key.code, modifiers) {
            (KeyCode::Left | KeyCode::Backspace, KeyModifiers::NONE) => {
                press(key.code, modifiers, back)
            }
            (KeyCode::Right | KeyCode::Delete, KeyModifiers::NONE) => {
                press(key.code, modifiers, forth)
            }
            (KeyCode::Left | KeyCode::Right, KeyModifiers::ALT) => {
                press(key.code, KeyModifiers::CONTROL, 1)
            }
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => drop(self.0.delete_line_by_head()),
            (KeyCode::Char('7' | '_' | '-' | '/'), KeyModifiers::CONTROL) => drop(self.0.undo()),
            (KeyCode::Char('j'), KeyModifiers::CONTROL) => self.0.insert_newline(),
            (KeyCode::Char('v' | 'x' | 'r'), KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            (KeyCode::Tab | KeyCode::BackTab | KeyCode::PageUp | KeyCode::PageDown, _) => {}
            (code, _) => press(code, modifiers, 1),
        }
    }

    /// Moves the caret one drawn row up or down. Returns whether there was such a row.
    pub fn step(&mut self, down: bool, width: usize) -> bool {
        let (rows, at) = self.around_caret(width, 1);
        let target = if down { Some(at + 1) } else { at.checked_sub(1) };
        let Some(target) = target.and_then(|at| rows.get(at)) else { return false };
        let (line, caret) = self.caret();
        let column = cells(&self.0.lines()[line][rows[at].bytes.start..caret]);
        let text = &self.0.lines()[target.line];
        let (mut end, mut used) = (target.bytes.start, 0);
        for grapheme in text[target.bytes.clone()].graphemes(true) {
            used += cells(grapheme);
            // The end of a row that is wrapped is the start of the next.
            if used > column
                || (end + grapheme.len() == target.bytes.end && target.bytes.end < text.len())
            {
                break;
            }
            end += grapheme.len();
        }
        let small = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
        self.0
            .move_cursor(CursorMove::Jump(small(target.line), small(text[..end].chars().count())));
        true
    }

    /// At most `height` rows, of which none reaches the last of `width` cells: the caret may need it.
    pub fn window(&self, width: usize, height: usize) -> Window {
        let (rows, at) = self.around_caret(width, height);
        let first = (at + 1).saturating_sub(height.max(1));
        let caret = self.caret().1;
        let split = |(index, row): (usize, &WrappedRow)| {
            let text = &self.0.lines()[row.line][row.bytes.clone()];
            let (before, rest) =
                text.split_at(if index == at { caret - row.bytes.start } else { text.len() });
            let (under, after) = rest.split_at(rest.graphemes(true).next().map_or(0, str::len));
            [before, under, after].map(str::to_owned)
        };
        Window {
            rows: rows.iter().enumerate().skip(first).take(height.max(1)).map(split).collect(),
            caret: at - first,
            is_at_top: rows[first].line == 0 && rows[first].bytes.start == 0,
        }
    }

    /// The rows of the lines within `reach` of the caret's, and which of them it is on.
    fn around_caret(&self, width: usize, reach: usize) -> (Vec<WrappedRow>, usize) {
        let (caret_line, caret) = self.caret();
        let mut rows = Vec::new();
        let lines = self.0.lines().iter().enumerate();
        for (line, text) in
            lines.take(caret_line + reach + 1).skip(caret_line.saturating_sub(reach))
        {
            let (mut start, mut used, mut last_space) = (0, 0, None);
            for (at, grapheme) in text.grapheme_indices(true) {
                if used + cells(grapheme) >= width && at > start {
                    let end = last_space.take().unwrap_or(at);
                    rows.push(WrappedRow { line, bytes: start..end });
                    (start, used) = (end, cells(&text[end..at]));
                }
                used += cells(grapheme);
                last_space = if grapheme == " " { Some(at + 1) } else { last_space };
            }
            rows.push(WrappedRow { line, bytes: start..text.len() });
        }
        let holds = |row: &WrappedRow| row.line == caret_line && row.bytes.start <= caret;
        let at = rows.iter().rposition(holds).unwrap_or(0);
        (rows, at)
    }
}
