use std::{borrow::Cow, fmt, ops::Range};

use super::{
    Style, escape,
    wrap::{self, Breaks},
};

/// One row of styled text that cannot hold a control sequence.
///
/// ```
/// use toolfold_core::{Row, Style};
///
/// let row = Row::styled("\x1b]0;new title\x07日本語", Style::BOLD);
/// assert_eq!((row.text(), row.width()), ("日本語", 6));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    text: String,
    /// Where each style begins. Text before the first is plain, so a plain row allocates nothing.
    runs: Vec<(usize, Style)>,
    pub(crate) runs_on: bool,
}

impl Row {
    /// An empty row.
    pub fn new() -> Self {
        Self::default()
    }

    /// A row of one style. See [`push`](Self::push) for what happens to the text.
    pub fn styled(text: &str, style: Style) -> Self {
        let mut row = Self::new();
        row.push(text, style);
        row
    }

    /// Appends text. Escape sequences and control characters are dropped, line breaks and tabs
    /// become spaces, and bidirectional controls are spelled out.
    pub fn push(&mut self, text: &str, style: Style) {
        if escape::is_clean(text) {
            self.push_clean(text, style);
        } else {
            self.push_clean(&escape::strip(text).replace(['\n', '\t'], " "), style);
        }
    }

    /// Appends another row.
    pub fn append(&mut self, other: &Self) {
        if other.runs.is_empty() {
            return self.push_clean(&other.text, Style::PLAIN);
        }
        self.append_part(other, 0..other.text.len());
    }

    /// The text without its styles.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The width in terminal cells.
    pub fn width(&self) -> usize {
        wrap::width(&self.text)
    }

    /// The stretches of the row, each with its style.
    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        self.spans_in(0..self.text.len())
    }

    /// Whether the next row is the rest of this line of code, or of this long word. A writer that
    /// leaves out the newline here lets the terminal wrap, so that code or a link copies whole.
    pub fn runs_on(&self) -> bool {
        self.runs_on
    }

    /// Appends the row to `out` with ANSI styles, which are reset at its end. Adds no newline.
    pub fn write_ansi(&self, out: &mut String) {
        let mut current = Style::PLAIN;
        for (text, style) in self.spans() {
            if style != current {
                style.write_sgr(out);
                current = style;
            }
            out.push_str(text);
        }
        if current != Style::PLAIN {
            Style::PLAIN.write_sgr(out);
        }
    }

    pub(crate) fn blank(cells: usize) -> Self {
        Self { text: " ".repeat(cells), ..Self::default() }
    }

    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// Appends plain spaces.
    pub(crate) fn pad(&mut self, cells: usize) {
        const SPACES: &str = "                ";
        for start in (0..cells).step_by(SPACES.len()) {
            self.push_clean(&SPACES[..SPACES.len().min(cells - start)], Style::PLAIN);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// Appends text that is known to hold no control character. Only `text` may call this, so
    /// that nothing else can put unchecked text into a row.
    #[inline]
    pub(super) fn push_clean(&mut self, text: &str, style: Style) {
        if text.is_empty() {
            return;
        }
        if self.runs.last().map_or(Style::PLAIN, |run| run.1) != style {
            self.runs.push((self.text.len(), style));
        }
        self.text.push_str(text);
    }

    pub(crate) fn append_part(&mut self, other: &Self, bytes: Range<usize>) {
        for (text, style) in other.spans_in(bytes) {
            self.push_clean(text, style);
        }
    }

    fn spans_in(&self, bytes: Range<usize>) -> impl Iterator<Item = (&str, Style)> {
        let mut next = self.runs.partition_point(|run| run.0 <= bytes.start);
        let mut start = bytes.start;
        std::iter::from_fn(move || {
            if start >= bytes.end {
                return None;
            }
            let style = next.checked_sub(1).map_or(Style::PLAIN, |run| self.runs[run].1);
            let end = self.runs.get(next).map_or(bytes.end, |run| run.0.min(bytes.end));
            let text = &self.text[start..end];
            (start, next) = (end, next + 1);
            Some((text, style))
        })
    }

    /// The row with each span's style changed. `change` also learns whether the span lies in one
    /// of the `marked` byte ranges, which are in order.
    pub(crate) fn restyled(
        &self,
        marked: &[Range<usize>],
        change: impl Fn(Style, bool) -> Style,
    ) -> Self {
        let mut row = Self::with_capacity(self.text.len());
        let mut copy = |bytes, is_marked| {
            for (text, style) in self.spans_in(bytes) {
                row.push_clean(text, change(style, is_marked));
            }
        };
        let mut at = 0;
        for bytes in marked {
            copy(at..bytes.start, false);
            copy(bytes.clone(), true);
            at = bytes.end;
        }
        copy(at..self.text.len(), false);
        row
    }

    pub(crate) fn trim_end(&mut self) {
        self.cut(self.text.trim_end_matches(' ').len());
    }

    fn cut(&mut self, bytes: usize) {
        self.text.truncate(bytes);
        self.runs.truncate(self.runs.partition_point(|run| run.0 < bytes));
    }

    /// Shortens the row to `width` cells, ending it in `ellipsis` if anything is lost.
    pub(crate) fn truncate(&mut self, width: usize, ellipsis: &str) {
        if wrap::fitting(&self.text, width) == self.text.len() {
            return;
        }
        let ellipsis = if wrap::width(ellipsis) <= width { ellipsis } else { "" };
        self.cut(wrap::fitting(&self.text, width - wrap::width(ellipsis)));
        self.push_clean(ellipsis, self.runs.last().map_or(Style::PLAIN, |run| run.1));
    }

    /// Wraps the row into `out`, with `first` before its first part and `rest` before the others.
    pub(crate) fn wrap_into(
        &self,
        [first, rest]: [&Self; 2],
        width: usize,
        breaks: Breaks,
        out: &mut Vec<Self>,
    ) {
        out.extend(self.parts(first, Cow::Borrowed(rest), width, breaks));
    }

    /// Wraps a line of output or of a script between words. Its further parts keep its indentation,
    /// as far as that leaves its words whole.
    pub(crate) fn wrap_indented<'a>(
        &'a self,
        margin: &'a Self,
        width: usize,
    ) -> impl Iterator<Item = Self> {
        let room = width.saturating_sub(margin.width());
        let mut rest = Cow::Borrowed(margin);
        if self.text.starts_with(' ') && self.text.len() > room {
            rest.to_mut().pad(wrap::hanging_indent(&self.text, room));
        }
        self.parts(margin, rest, width, Breaks::Words)
    }

    fn parts<'a>(
        &'a self,
        first: &'a Self,
        rest: Cow<'a, Self>,
        width: usize,
        breaks: Breaks,
    ) -> impl Iterator<Item = Self> {
        let [first_room, rest_room] = [first, &rest].map(|row| width.saturating_sub(row.width()));
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let start = next?;
            let (prefix, room) = if start == 0 { (first, first_room) } else { (&*rest, rest_room) };
            let mut cut = wrap::next_cut(&self.text[start..], room, rest_room, breaks);
            // Without an indent the terminal can wrap a long word itself, if it fills the row.
            if breaks == Breaks::Words && !rest.is_empty() {
                cut.prefer_separator(&self.text[start..]);
            }
            let mut row = Self::with_capacity(prefix.text.len() + cut.end);
            row.append(prefix);
            row.append_part(self, start..start + cut.end);
            if cut.too_wide {
                row.push_clean("?", Style::DIM);
            }
            if self.is_empty() {
                row.trim_end();
            }
            if room == 0 {
                row.truncate(width, "");
            }
            let cuts_a_word = cut.end == cut.next && start + cut.end < self.text.len();
            row.runs_on = cuts_a_word && rest.is_empty() && row.width() == width;
            next = Some(start + cut.next).filter(|&next| next < self.text.len());
            Some(row)
        })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
