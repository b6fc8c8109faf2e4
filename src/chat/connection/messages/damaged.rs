//! What can be told of a message that is not valid, or too large to read.

use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use toolfold_agents::internal::json::Json;

use super::ids::RequestId;

/// Ids and the names of members are far shorter than these.
const MOST_STRING_BYTES: usize = 1024;
const MOST_ENVELOPE_BYTES: usize = 16 * 1024;

/// A message for which one side waits.
#[derive(Debug, PartialEq, Eq)]
pub enum UnreadMessage {
    Request(RequestId),
    /// To our request with this id.
    Reply(i64),
}

/// A message's own members, without what is nested in them. The id can stand after any amount of that.
#[derive(Default)]
pub struct RpcEnvelope {
    kept: Vec<u8>,
    depth: usize,
    string: Option<OpenString>,
}

#[derive(Default)]
struct OpenString {
    length: usize,
    is_escaped: bool,
}

impl RpcEnvelope {
    pub fn of(line: &str) -> Self {
        let mut envelope = Self::default();
        envelope.push(line.as_bytes());
        envelope
    }

    pub fn push(&mut self, piece: &[u8]) {
        for &byte in piece {
            let was_outermost = self.depth <= 1;
            match (&mut self.string, byte) {
                (Some(OpenString { is_escaped: false, length }), b'"') => {
                    if was_outermost && *length > MOST_STRING_BYTES {
                        // It may have been cut within an escape, so none of it stays.
                        self.kept.truncate(self.kept.len().saturating_sub(MOST_STRING_BYTES));
                    }
                    self.string = None;
                }
                (Some(string), _) => {
                    string.is_escaped = byte == b'\\' && !string.is_escaped;
                    string.length += 1;
                    if string.length > MOST_STRING_BYTES {
                        continue;
                    }
                }
                (None, b'"') => self.string = Some(OpenString::default()),
                (None, b'{' | b'[') => self.depth += 1,
                (None, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                (None, _) if byte.is_ascii_whitespace() => continue,
                (None, _) => {}
            }
            if (was_outermost || self.depth <= 1) && self.kept.len() < MOST_ENVELOPE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    /// `None` for a notification, and where the damage comes before the id.
    pub fn read(&self) -> Option<UnreadMessage> {
        let (text, mut start) = (String::from_utf8_lossy(&self.kept), MessageStart::default());
        let _ = serde_json::Deserializer::from_str(&text).deserialize_map(&mut start);
        match start.id? {
            id if start.has_method => Some(UnreadMessage::Request(id)),
            id if start.has_outcome => id.to_string().parse().ok().map(UnreadMessage::Reply),
            _ => None,
        }
    }
}

#[derive(Default)]
struct MessageStart {
    id: Option<RequestId>,
    has_method: bool,
    has_outcome: bool,
}

impl<'de> Visitor<'de> for &mut MessageStart {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<Json>()? {
            self.has_method |= key.is("method");
            self.has_outcome |= key.is("result") || key.is("error");
            if key.is("id") {
                let id: Json = members.next_value()?;
                self.id = id.exists().then(|| RequestId::from_json(id.raw()));
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_found_wherever_it_stands_and_however_the_text_is_cut() {
        let request = |id| Some(UnreadMessage::Request(RequestId::from_json(id)));
        let long = r#"é\"}\\"#.repeat(5000);
        for (line, expected) in [
            (r#"{"id":7,"method":"m","params":{"a":"cut"#.to_owned(), request("7")),
            (r#"{"method":"m","params":{"id":1,"a":[nope]}, "id": "x"}"#.into(), request("\"x\"")),
            (format!(r#"{{"params":{{"a":"{long}"}},"method":"m","id":0}}"#), request("0")),
            (format!(r#"{{"result":"{long}","id":9}}"#), Some(UnreadMessage::Reply(9))),
            (format!(r#"{{"method":"m","params":{{"id":7,"a":"{long}"}}}}"#), None),
            (r#"{"id":7,"par"#.into(), None),
            ("Signing in }}".into(), None),
        ] {
            for size in [1, 7, line.len()] {
                let mut envelope = RpcEnvelope::default();
                line.as_bytes().chunks(size).for_each(|piece| envelope.push(piece));
                assert_eq!(envelope.read(), expected, "{line:.60}");
            }
        }
    }
}
