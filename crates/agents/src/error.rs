use std::fmt;

use crate::{agents, input::Binary};

/// Why an input cannot be read as a conversation.
#[derive(Clone, Debug)]
pub struct Error(Unreadable);

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input has nothing in it.
    Empty,
    /// It is compressed with gzip or zstd, and must be unpacked first.
    Compressed,
    /// It is a database, or other data that is not text.
    Binary,
    /// It is text without a JSON record.
    NotJson,
    /// It is JSON, but in no agent's format that is known.
    UnknownFormat,
    /// It is in a known format, but holds no message, call or error.
    NothingToDraw,
}

#[derive(Clone, Debug)]
pub(crate) enum Unreadable {
    Empty,
    Binary(Binary),
    /// With the warning about the first line.
    NoRecord(String),
    NoConversation,
    /// With the name of a format that is not read.
    OtherFormat(&'static str),
    NothingToDraw,
}

impl From<Unreadable> for Error {
    fn from(cause: Unreadable) -> Self {
        Self(cause)
    }
}

/// What is wrong with the input of this name, and what the user could do about it.
pub fn explain(error: &Error, name: &str) -> (String, String) {
    (format!("{name} {}", error.predicate()), error.hint())
}

impl Error {
    /// What is wrong with the input.
    ///
    /// ```
    /// use toolfold_agents::{ErrorKind, Parser};
    ///
    /// let kind = |input: &[u8]| {
    ///     let mut parser = Parser::new();
    ///     assert!(input.chunks(1).all(|byte| parser.push(byte).is_empty()));
    ///     parser.finish().unwrap_err().kind()
    /// };
    /// assert_eq!(kind(b""), ErrorKind::Empty);
    /// assert_eq!(kind(b"\x28\xb5\x2f\xfd\0"), ErrorKind::Compressed);
    /// assert_eq!(kind(b"hello"), ErrorKind::NotJson);
    /// assert_eq!(kind(br#"{"a": 1}"#), ErrorKind::UnknownFormat);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        match self.0 {
            Unreadable::Empty => ErrorKind::Empty,
            Unreadable::Binary(Binary::Compressed(_)) => ErrorKind::Compressed,
            Unreadable::Binary(_) => ErrorKind::Binary,
            Unreadable::NoRecord(_) => ErrorKind::NotJson,
            Unreadable::NoConversation | Unreadable::OtherFormat(_) => ErrorKind::UnknownFormat,
            Unreadable::NothingToDraw => ErrorKind::NothingToDraw,
        }
    }

    /// What is wrong, as words that follow the input's name.
    fn predicate(&self) -> String {
        match &self.0 {
            Unreadable::Empty => "is empty".to_owned(),
            Unreadable::Binary(Binary::Compressed(method)) => {
                format!("is compressed with {}", method.name())
            }
            Unreadable::Binary(Binary::Database) => "is an SQLite database".to_owned(),
            Unreadable::Binary(Binary::Other) => {
                "is a binary file, or UTF-16 without a byte order mark".to_owned()
            }
            Unreadable::NoRecord(warning) => format!("holds no JSON record ({warning})"),
            Unreadable::NothingToDraw => {
                "holds only bookkeeping: no message, call or error".to_owned()
            }
            Unreadable::NoConversation => {
                "is JSON, but not an agent's conversation in a format that toolfold knows"
                    .to_owned()
            }
            Unreadable::OtherFormat(name) => {
                format!("looks like {name}, which toolfold cannot read")
            }
        }
    }

    fn hint(&self) -> String {
        let known = format!(
            "toolfold reads recorded ACP, and the streams and saved logs of {}",
            agents::titles()
        );
        match self.0 {
            Unreadable::NoRecord(_) => {
                let run = agents::ALL.iter().find_map(|agent| agent.profile().headless);
                let example = run.map(|run| format!(", as in `{run}`")).unwrap_or_default();
                format!("{known}; an agent writes its stream only when asked{example}")
            }
            Unreadable::Binary(Binary::Database) => {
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
