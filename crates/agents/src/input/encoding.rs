//! Brings input to UTF-8, and tells text from other files.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16 { little_endian: bool },
}

#[derive(Default)]
pub(super) struct Transcoder {
    encoding: Option<Encoding>,
    /// Bytes that cannot be decoded until more come.
    held: Vec<u8>,
}

impl Transcoder {
    pub fn changes_offsets(&self) -> bool {
        matches!(self.encoding, Some(Encoding::Utf16 { .. }))
    }

    pub fn push<'a>(&mut self, bytes: &'a [u8], is_last: bool) -> Cow<'a, [u8]> {
        if self.encoding == Some(Encoding::Utf8) {
            return Cow::Borrowed(bytes);
        }
        self.held.extend_from_slice(bytes);
        if self.encoding.is_none() && self.held.len() < 4 && !is_last {
            return Cow::Borrowed(&[]);
        }
        match *self.encoding.get_or_insert_with(|| sniff(&self.held)) {
            Encoding::Utf8 => Cow::Owned(std::mem::take(&mut self.held)),
            Encoding::Utf16 { little_endian } => {
                Cow::Owned(self.take_utf16(little_endian).into_bytes())
            }
        }
    }

    fn take_utf16(&mut self, little_endian: bool) -> String {
        let read = if little_endian { u16::from_le_bytes } else { u16::from_be_bytes };
        let mut units: Vec<u16> = self.held.as_chunks().0.iter().map(|pair| read(*pair)).collect();
        units.pop_if(|first_half| (0xd800..0xdc00).contains(first_half));
        self.held.drain(..units.len() * 2);
        String::from_utf16_lossy(&units)
    }
}

fn sniff(start: &[u8]) -> Encoding {
    match start {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => Encoding::Utf16 { little_endian: true },
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => Encoding::Utf16 { little_endian: false },
        _ => Encoding::Utf8,
    }
}

/// What a file that begins like this is, if it is not text.
pub(super) fn binary_kind(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x1f, 0x8b, ..] => "is compressed with gzip; try `gzip -dc FILE | toolfold`",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "is compressed with zstd; try `zstd -dc FILE | toolfold`",
        _ if start.starts_with(b"SQLite format 3") => {
            "is an SQLite database; for opencode, try `opencode export ID | toolfold`"
        }
        _ if start.contains(&0) => "is a binary file",
        _ => return None,
    })
}

/// Text that is not valid UTF-8. An editor that saves as "ANSI" leaves single high bytes and no
/// valid sequence; anything else is damage.
pub(super) fn repair(bytes: &[u8]) -> String {
    const WINDOWS_1252: &str =
        "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";
    let single_bytes =
        bytes.utf8_chunks().all(|part| part.valid().is_ascii() && part.invalid().len() <= 1);
    if !single_bytes {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let decode = |&byte: &u8| match byte {
        0x80..0xa0 => WINDOWS_1252.chars().nth(usize::from(byte - 0x80)).unwrap_or('\u{fffd}'),
        _ => char::from(byte),
    };
    bytes.iter().map(decode).collect()
}

/// Turns the pieces of a stream into text, wherever they cut a character.
pub struct TextStream(encoding_rs::Decoder);

impl Default for TextStream {
    fn default() -> Self {
        Self(encoding_rs::UTF_8.new_decoder())
    }
}

impl TextStream {
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let most = self.0.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut text = String::with_capacity(most);
        let _ = self.0.decode_to_string(bytes, &mut text, false);
        text
    }
}
