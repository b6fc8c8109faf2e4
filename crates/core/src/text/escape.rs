//! Makes foreign text safe: stripped, for prose and titles, or spelled out, for commands and
//! diffs, where nothing may hide.

use std::borrow::Cow;

use vte::{Parser, Perform};

use super::wrap;

const CODE_TAB: usize = 4;

/// Characters that reorder or break a line without being visible.
fn is_bidi(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a terminal may act on the character.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || is_bidi(c)
}

pub(crate) fn is_clean(text: &str) -> bool {
    is_printable_ascii(text.as_bytes()) || !text.contains(is_unsafe)
}

fn is_printable_ascii(bytes: &[u8]) -> bool {
    // Without an early exit the compiler checks all of a block at once.
    let all =
        |bytes: &[u8]| bytes.iter().fold(true, |all, byte| all & (b' '..=b'~').contains(byte));
    match bytes.last_chunk::<16>() {
        Some(last) => all(last) && bytes.as_chunks::<16>().0.iter().all(|block| all(block)),
        None => all(bytes),
    }
}

pub(super) fn push_visible(c: char, out: &mut String) {
    if is_unsafe(c) { out.extend(c.escape_unicode()) } else { out.push(c) }
}

/// Drops escape sequences and control characters, but for newlines and tabs.
pub(crate) fn strip(text: &str) -> Cow<'_, str> {
    struct Stripped(String);
    impl Perform for Stripped {
        fn print(&mut self, c: char) {
            if !c.is_control() {
                push_visible(c, &mut self.0);
            }
        }
        fn execute(&mut self, byte: u8) {
            if matches!(byte, b'\n' | b'\t') {
                self.0.push(char::from(byte));
            }
        }
    }
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\t');
    let plain_ascii = text.bytes().fold(true, |all, byte| all & is_plain(byte));
    if plain_ascii || !text.contains(|c| is_unsafe(c) && c != '\n' && c != '\t') {
        return Cow::Borrowed(text);
    }
    let mut stripped = Stripped(String::with_capacity(text.len()));
    // A parser per line, so that a sequence that never ends cannot swallow what follows.
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            stripped.0.push('\n');
        }
        Parser::new().advance(&mut stripped, line.as_bytes());
    }
    Cow::Owned(stripped.0)
}

/// One line of source text with its tabs expanded and every control character made visible.
pub(crate) fn spell_out(line: &str) -> Cow<'_, str> {
    if is_clean(line) {
        return Cow::Borrowed(line);
    }
    Cow::Owned(expand_tabs(line, CODE_TAB))
}

/// With a tab stop at every `tab` cells, and every other control character made visible.
pub(super) fn expand_tabs(line: &str, tab: usize) -> String {
    let (mut out, mut column) = (String::with_capacity(line.len() + 4 * tab), 0);
    for (number, part) in line.split('\t').enumerate() {
        if number > 0 {
            let spaces = tab - column % tab;
            out.extend(std::iter::repeat_n(' ', spaces));
            column += spaces;
        }
        let start = out.len();
        if is_clean(part) {
            out.push_str(part);
        } else {
            part.chars().for_each(|c| push_visible(c, &mut out));
        }
        column += wrap::width(&out[start..]);
    }
    out
}
