use std::fmt;

use crate::{agents, input::DATABASE};

/// Why an input cannot be read as a conversation.
#[derive(Clone, Debug)]
pub struct Error(Cause);

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Empty,
    /// With the words that say what kind of file it is.
    Binary(&'static str),
    /// With the warning about the first line.
    NoRecord(String),
    NoConversation,
    NothingToDraw,
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}

/// What is wrong with the input of this name, and what the user could do about it.
pub fn explain(error: &Error, name: &str) -> (String, String) {
    (format!("{name} {}", error.predicate()), error.hint())
}

impl Error {
    /// What is wrong, as words that follow the input's name.
    fn predicate(&self) -> String {
        match &self.0 {
            Cause::Empty => "is empty".to_owned(),
            Cause::Binary(kind) => (*kind).to_owned(),
            Cause::NoRecord(warning) => format!("holds no JSON record ({warning})"),
            Cause::NothingToDraw => "holds only bookkeeping: no message, call or error".to_owned(),
            Cause::NoConversation => "is JSON, but not an agent's conversation".to_owned(),
        }
    }

    fn hint(&self) -> String {
        let known = format!(
            "toolfold reads recorded ACP, and the streams and saved logs of {}",
            agents::titles()
        );
        match self.0 {
            Cause::NoRecord(_) => format!(
                "{known}; an agent writes its stream only when asked, as with `-o stream-json`"
            ),
            Cause::Binary(DATABASE) => {
                let profiles = agents::ALL.iter().map(|agent| agent.profile());
                let exports = profiles.filter_map(|agent| {
                    Some(format!("; for {}, try `{} | toolfold`", agent.title, agent.export?))
                });
                known + &exports.collect::<String>()
            }
            _ => known,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the input {}", self.predicate())
    }
}

impl std::error::Error for Error {}
