//! The ids on the wire. Each has its own type, since all are text or numbers that look alike.

use std::fmt;

/// The agent's id for a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionId(String);

impl SessionId {
    pub fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The id of one of the agent's requests. It is kept as the JSON that the agent wrote, so that the
/// response repeats it exactly, whether it is a string or a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RequestId(String);

impl RequestId {
    pub(in crate::chat::connection) fn from_json(json: &str) -> Self {
        Self(json.to_owned())
    }
}

/// As JSON.
impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The id of one of a session's options, as opposed to the id of one of that option's values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionId(String);

impl OptionId {
    pub(in crate::chat::connection) fn new(id: impl Into<String>) -> Self {
        Self(id.into())
    }

    pub(in crate::chat::connection) fn as_str(&self) -> &str {
        &self.0
    }
}
