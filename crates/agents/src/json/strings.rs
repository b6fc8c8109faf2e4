//! The insides of JSON's strings: where one ends, and what its escapes stand for.

use std::borrow::Cow;

use wide::u8x16;

/// A bit for each place in `block` that holds `byte`. Quotes and escapes come so close together
/// that a call of `memchr` for each would cost more than the search.
#[inline]
fn places<const N: usize>(block: &[u8; N], byte: u8) -> u64 {
    let parts = block.as_chunks::<16>().0.iter().enumerate();
    parts.fold(0, |bits, (number, part)| {
        let found = u8x16::from(*part).simd_eq(u8x16::splat(byte)).to_bitmask();
        bits | u64::from(found) << (16 * number)
    })
}

/// The place after the quote that closes the string whose contents begin at `start`.
#[inline(always)]
pub fn end(bytes: &[u8], start: usize) -> Option<usize> {
    // Keys and most values end within the first block.
    if let Some(block) = bytes.get(start..).and_then(<[u8]>::first_chunk::<32>) {
        let first = places(block, b'"').trailing_zeros() as usize;
        if first < 32 && bytes[start + first - 1] != b'\\' {
            return Some(start + first + 1);
        }
    }
    distant_end(bytes, start)
}

fn distant_end(bytes: &[u8], start: usize) -> Option<usize> {
    let is_closing = |quote: usize| {
        bytes[start..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0
    };
    let mut at = start;
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk::<64>) {
        // A quote after exactly one backslash is escaped. The first two may follow one unseen.
        let backslashes = places(block, b'\\');
        let mut quotes = places(block, b'"') & (!(backslashes << 1) | backslashes << 2 | 0b11);
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if is_closing(quote) {
                return Some(quote + 1);
            }
            quotes &= quotes - 1;
        }
        at += 64;
    }
    (at..bytes.len()).find(|&quote| bytes[quote] == b'"' && is_closing(quote)).map(|at| at + 1)
}

#[inline]
pub fn first_escape(text: &str) -> Option<usize> {
    let (blocks, rest) = text.as_bytes().as_chunks::<16>();
    for (number, block) in blocks.iter().enumerate() {
        if let bits @ 1.. = places(block, b'\\') {
            return Some(16 * number + bits.trailing_zeros() as usize);
        }
    }
    rest.iter().position(|byte| *byte == b'\\').map(|at| 16 * blocks.len() + at)
}

/// Unlike serde_json's, this turns half a surrogate pair into U+FFFD, and accepts a cut-off escape.
#[inline]
pub fn unescape(text: &str) -> Cow<'_, str> {
    if first_escape(text).is_some() { Cow::Owned(unescaped(text)) } else { Cow::Borrowed(text) }
}

fn unescaped(mut text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    while let Some(at) = first_escape(text) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let (c, length) = match text[1..].chars().next() {
            None => return out,
            Some('n') => ('\n', 2),
            Some('t') => ('\t', 2),
            Some('r') => ('\r', 2),
            Some('b') => ('\x08', 2),
            Some('f') => ('\x0c', 2),
            Some('u') => code_point(text)
                .map_or(('\u{fffd}', 2), |(c, length)| (c.unwrap_or('\u{fffd}'), length)),
            Some(other) => (other, 1 + other.len_utf8()),
        };
        out.push(c);
        text = &text[length..];
    }
    out.push_str(text);
    out
}

/// What the `\u` escape at the start of `text` stands for, and its length. No character means that
/// it is half a surrogate pair.
fn code_point(text: &str) -> Option<(Option<char>, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok();
    Some((decoded, 6 * decoded.map_or(1, char::len_utf16)))
}

/// The record with U+FFFD for each half of a surrogate pair, if it has any.
pub fn without_lone_surrogates(record: &str) -> Option<String> {
    let (mut repaired, mut at) = (None::<String>, 0);
    while let Some(skip) = memchr::memchr(b'\\', record.as_bytes().get(at..).unwrap_or_default()) {
        at += skip;
        let escape = code_point(&record[at..]);
        if let Some((None, _)) = escape {
            repaired.get_or_insert_with(|| record.to_owned()).replace_range(at..at + 6, "\\ufffd");
        }
        at += escape.map_or(2, |escape| escape.1);
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_becomes_the_replacement_character() {
        assert_eq!(
            unescape(r"a\ud83d b \ud83d\ude00 \udc00\u00e9\n"),
            "a\u{fffd} b 😀 \u{fffd}é\n"
        );
        assert_eq!(without_lone_surrogates(r#""\\ud83d \ud83d\ude00""#), None);
        assert_eq!(without_lone_surrogates(r#""\ud83d!""#).as_deref(), Some(r#""\ufffd!""#));
    }
}
