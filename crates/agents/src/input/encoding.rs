//! Bytes to text.

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::Compression;

/// Turns the pieces of a stream into text, wherever they cut a character. It is UTF-8 unless a
/// byte order mark says otherwise, and what is not valid becomes U+FFFD.
pub struct TextStream {
    decoder: Decoder,
    /// The first raw bytes: enough for a byte order mark or a magic number.
    pub(super) start: Vec<u8>,
    had_faults: bool,
}

impl Default for TextStream {
    fn default() -> Self {
        Self { decoder: UTF_8.new_decoder(), start: Vec::new(), had_faults: false }
    }
}

impl TextStream {
    pub fn push(&mut self, bytes: &[u8]) -> String {
        let mut text = String::new();
        self.push_to(bytes, &mut text);
        text
    }

    pub(super) fn push_to(&mut self, bytes: &[u8], text: &mut String) {
        self.start.extend(bytes.iter().take(Compression::MAGIC_BYTES - self.start.len()));
        let most = self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        // The decoder touches all of a string's spare capacity, so it gets no more than it needs.
        let mut piece = String::with_capacity(most);
        self.had_faults |= self.decoder.decode_to_string(bytes, &mut piece, false).2;
        text.push_str(&piece);
    }

    /// Whether the text so far is the same bytes as the input, at the same positions.
    pub(super) fn is_verbatim(&self) -> bool {
        !self.had_faults && Encoding::for_bom(&self.start).is_none()
    }

    /// The warning for input that was not valid.
    pub(super) fn fault(&self) -> Option<String> {
        let encoding = self.decoder.encoding().name();
        self.had_faults.then(|| {
            format!(
                "some bytes are not valid {encoding} and are drawn as \u{fffd}; \
                 the input is damaged, or was saved in another encoding"
            )
        })
    }
}
