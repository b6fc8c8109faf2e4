//! Measures text in cells, by grapheme, and finds where to break it.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Breaks {
    /// At spaces where possible, so that words, paths and links stay whole.
    Words,
    /// At the edge, for code, where spaces count.
    Anywhere,
}

/// Whether `c` is one cell wide and never joins a character of its like into a grapheme. Nearly
/// every row holds a sign, and this spares it the much slower search for graphemes.
fn is_simple(c: char) -> bool {
    c.is_ascii() || matches!(c, '✓' | '✗' | '⊘' | '·' | '…' | '•' | '→' | '—' | '’' | '─'..='╿')
}

pub(crate) fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else if text.chars().all(is_simple) {
        text.chars().count()
    } else {
        text.graphemes(true).map(str::width).sum()
    }
}

/// The length in bytes of the longest start of `text` that fits in `cells`.
pub(crate) fn fitting(text: &str, cells: usize) -> usize {
    // No grapheme has more cells than bytes.
    if text.len() <= cells {
        return text.len();
    }
    // The byte past the edge counts, since a combining mark there belongs to the last cell.
    if text.as_bytes()[..=cells].is_ascii() {
        return cells;
    }
    let mut simple = text.char_indices().take_while(|&(_, c)| is_simple(c));
    if let Some((edge, _)) = simple.nth(cells) {
        return edge;
    }
    if text.chars().all(is_simple) {
        return text.len();
    }
    let mut used = 0;
    for (at, grapheme) in text.grapheme_indices(true) {
        used += grapheme.width();
        if used > cells {
            return at;
        }
    }
    text.len()
}

pub(super) struct Cut {
    /// Where this row's text ends.
    pub end: usize,
    /// Where the next row's text begins.
    pub next: usize,
    /// The text in between is one grapheme that is wider than a whole row.
    pub too_wide: bool,
}

impl Cut {
    /// Moves a cut inside a word of `text` back to just after a `/` or the like, if one is near.
    pub fn prefer_separator(&mut self, text: &str) {
        if self.end != self.next || self.end == text.len() {
            return;
        }
        let kept = &text[..self.end];
        let word = kept.rfind(' ').map_or(0, |space| space + 1);
        // A slash that begins a path, or is followed by a combining mark, stays with what follows.
        let near =
            |&at: &usize| at > word && at >= self.end / 2 && text.as_bytes()[at + 1].is_ascii();
        if let Some(at) = kept.rfind(['/', '\\', '|', ',', '&']).filter(near) {
            (self.end, self.next) = (at + 1, at + 1);
        }
    }
}

/// How far the further rows of an indented line stand in, if each row has `cells`.
pub(super) fn hanging_indent(line: &str, cells: usize) -> usize {
    let text = line.trim_start_matches(' ');
    let indent = (line.len() - text.len()).min(cells / 3);
    let long_words =
        text.split_ascii_whitespace().skip(1).filter(|word| word.len() + indent > cells);
    long_words.filter_map(|word| cells.checked_sub(width(word))).fold(indent, usize::min)
}

/// Where to end a row of `cells`, if the next row has `next_cells`.
pub(super) fn next_cut(text: &str, cells: usize, next_cells: usize, breaks: Breaks) -> Cut {
    let edge = fitting(text, cells);
    if edge == 0 && !text.is_empty() {
        let next = text.graphemes(true).next().map_or(text.len(), str::len);
        return Cut { end: 0, next, too_wide: true };
    }
    if edge == text.len() || breaks == Breaks::Anywhere {
        return Cut { end: edge, next: edge, too_wide: false };
    }
    let at = word_break(text, edge, next_cells);
    let next = text.len() - text[at..].trim_start_matches(' ').len();
    Cut { end: text[..at].trim_end_matches(' ').len(), next, too_wide: false }
}

fn word_break(text: &str, edge: usize, next_cells: usize) -> usize {
    // Scripts of wide characters have no spaces, and break anywhere.
    let is_wide = |c: char| unicode_width::UnicodeWidthChar::width(c) == Some(2);
    if text[edge..].starts_with(|c| c == ' ' || is_wide(c)) {
        return edge;
    }
    let Some(space) = text[..edge].rfind(' ').filter(|&at| !text[..at].trim().is_empty()) else {
        return edge;
    };
    // A word longer than a row has to be cut anyway, so it may as well start here.
    let word = &text[space + 1..];
    let on_a_row = fitting(word, next_cells);
    let whole = on_a_row == word.len() || word.as_bytes()[..=on_a_row].contains(&b' ');
    if whole { space } else { edge }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_characters_are_one_cell_and_one_grapheme_each() {
        for c in (' '..='\u{2fff}').filter(|&c| is_simple(c) && !c.is_control()) {
            let text = format!("a{c}{c}a");
            assert!(text.graphemes(true).map(str::width).eq([1; 4]), "{c}");
            assert_eq!((width(&text), fitting(&text, 2)), (4, 1 + c.len_utf8()));
        }
    }
}
