//! What can be told of a message that is not valid.

use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use toolfold_agents::internal::json::Json;

use super::ids::RequestId;

#[derive(Default)]
struct MessageStart {
    id: Option<RequestId>,
    has_method: bool,
}

impl<'de> Visitor<'de> for &mut MessageStart {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<Json>()? {
            self.has_method |= key.is("method");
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

/// The id, if what comes before the damage shows the line to be a request.
pub fn request_id(line: &str) -> Option<RequestId> {
    let mut start = MessageStart::default();
    let _ = serde_json::Deserializer::from_str(line).deserialize_map(&mut start);
    if start.has_method { start.id } else { None }
}
