//! A call's arguments as the model meant them.

use std::borrow::Cow;

use crate::{
    decode::tool::arguments,
    json::{self, Json},
};

/// Captions for the agent's own screen, which every call has.
const CAPTIONS: [&str; 2] = ["toolAction", "toolSummary"];

/// The arguments as JSON. `transcript.jsonl` encodes each a second time, and cuts the long ones.
pub fn meant(json: Json) -> String {
    let members = json.entries();
    let inner = |value: Json<'_>| {
        let text = value.string()?;
        json::parse::<Json>(&text).is_ok().then(|| text.into_owned())
    };
    let is_cut = |value: Json| value.raw().contains("<truncated ");
    let is_doubled = members.iter().any(|(_, value)| value.head().starts_with(['"', '[']))
        && members.iter().all(|(_, value)| inner(*value).is_some() || is_cut(*value));
    let meant = members.iter().filter(|(key, _)| !CAPTIONS.contains(&&**key));
    arguments::object(meant.map(|(key, value)| {
        let decoded = if is_doubled { inner(*value) } else { None };
        (&**key, decoded.map_or(Cow::Borrowed(value.raw()), Cow::Owned))
    }))
}
