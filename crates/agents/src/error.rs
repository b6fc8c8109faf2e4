use std::fmt;

use crate::{agents, input::Binary};

/// Why an input cannot be read as a conversation.
#[derive(Clone, Debug)]
pub struct Error(Cause);

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Empty,
    Binary(Binary),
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
            Cause::Binary(Binary::Compressed(method)) => {
                format!("is compressed with {}", method.name())
            }
            Cause::Binary(Binary::Database) => "is an SQLite database".to_owned(),
            Cause::Binary(Binary::Other) => {
                "is a binary file, or UTF-16 without a byte order mark".to_owned()
            }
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
            Cause::NoRecord(_) => {
                let run = agents::ALL.iter().find_map(|agent| agent.profile().headless);
                let example = run.map(|run| format!(", as in `{run}`")).unwrap_or_default();
                format!("{known}; an agent writes its stream only when asked{example}")
            }
            Cause::Binary(Binary::Database) => {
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
