//! What the JSON of all commands has in common.

use std::fmt::Write;

use serde_json::Value;
use toolfold_agents::internal::agents;
use toolfold_core::internal::is_unsafe;

/// Raised only if a field is removed or changes its meaning.
pub const VERSION: u32 = 1;

/// The name that `--agent` and `chat` take, for the agent with this title.
pub fn agent_name(title: &str) -> &str {
    let mut profiles = agents::ALL.iter().map(|agent| agent.profile());
    profiles.find(|profile| profile.title == title).map_or(title, |profile| profile.name)
}

/// A field that is not known is left out.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// The value on a line of its own. The runner of GitHub Actions would take `##[` for a command.
pub fn inert(value: &Value) -> String {
    inert_text(&value.to_string())
}

/// The same for a value that is already written.
pub fn inert_text(json: &str) -> String {
    escape_controls(json).replace("##[", r"##\u005b") + "\n"
}

/// JSON allows these characters as they are, but a terminal may act on them.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unsafe(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
