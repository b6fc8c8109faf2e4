//! A conversation that is one JSON document: some members, and an array of `messages`.

use serde::de::IgnoredAny;

use crate::json::Json;

/// A larger document is cut into its messages, so that its size does not matter. A smaller one
/// stays whole, so that the order of its members does not.
pub(super) const MOST_WHOLE: usize = 256 * 1024;

/// Where the first message begins, if `text` is the start of such a document.
pub(super) fn messages_start(text: &str) -> Option<usize> {
    let text = &text[..text.floor_char_boundary(MOST_WHOLE)];
    let mut rest = text.strip_prefix('{')?;
    loop {
        let (key, after) = value::<Json>(rest)?;
        rest = after.trim_start().strip_prefix(':')?.trim_start();
        match &*key.text() {
            "messages" => return Some(text.len() - rest.strip_prefix('[')?.len()),
            // A record among others, whatever it holds.
            "type" | "method" => return None,
            _ => rest = value::<IgnoredAny>(rest)?.1.trim_start().strip_prefix(',')?,
        }
    }
}

/// The value at the start of `text`, and what follows it.
fn value<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Option<(T, &'a str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}
