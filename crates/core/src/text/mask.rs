//! Takes stretches out of a text before it is shared. Which ones is the caller's business.

use std::{borrow::Cow, ops::Range};

use super::{Row, escape};

/// A stretch of a text, and what stands in its place.
pub type Redaction = (Range<usize>, &'static str);

/// Decides what must not be shared.
pub trait Mask {
    /// The stretches to replace, in order. None overlaps another or holds a line break.
    fn find(&mut self, text: &str) -> Vec<Redaction>;

    /// The text with those stretches replaced.
    fn apply<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let found = self.find(text);
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        let (mut masked, mut at) = (String::with_capacity(text.len()), 0);
        for (bytes, replacement) in found {
            masked.extend([&text[at..bytes.start], replacement]);
            at = bytes.end;
        }
        Cow::Owned(masked + &text[at..])
    }
}

/// The text without escape sequences and control characters, but for line breaks and tabs.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    escape::strip(text)
}

/// Masks rows as one text, so that neither a change of colour nor a line break hides a secret.
pub(crate) fn rows(mask: &mut dyn Mask, rows: &mut [Row]) {
    let found = match &*rows {
        [only] => mask.find(only.text()),
        rows => mask.find(&rows.iter().map(Row::text).collect::<Vec<_>>().join("\n")),
    };
    let (mut found, mut start) = (found.into_iter().peekable(), 0);
    for row in rows {
        let (length, mut masked, mut at) = (row.text().len(), Row::new(), 0);
        while let Some((bytes, replacement)) = found.next_if(|next| next.0.end <= start + length) {
            let mut hidden = Row::new();
            hidden.append_part(row, bytes.start - start..bytes.end - start);
            masked.append_part(row, at..bytes.start - start);
            masked.push(replacement, hidden.spans().next().unwrap_or_default().1);
            at = bytes.end - start;
        }
        if at > 0 {
            masked.append_part(row, at..length);
            *row = masked;
        }
        start += length + 1;
    }
}
