//! The program's one error type: what failed, why, and what the user could do about it.

use std::{error::Error as StdError, fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn StdError + Send + Sync>;

/// It is displayed as `message: cause`, and then its hint.
#[derive(Debug)]
pub struct Error {
    /// `None` for an I/O error that speaks for itself.
    message: Option<String>,
    cause: Option<Cause>,
    hint: Option<Hint>,
}

#[derive(Debug)]
enum Hint {
    SameLine(String),
    Below(String),
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), cause: None, hint: None }
    }

    /// The input of this name is no conversation.
    pub fn unreadable(error: &toolfold_agents::Error, name: &str) -> Self {
        let (message, hint) = toolfold_agents::internal::explain(error, name);
        Self::new(message).hint_below(hint)
    }

    pub fn caused_by(self, cause: impl Into<Cause>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn no_such_turn(name: &str, turns: usize) -> Self {
        Self::new(format!("there is no such turn: {name} has {turns}"))
    }

    /// A few words of advice, which follow on the same line.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(Hint::SameLine(hint.into())), ..self }
    }

    /// A hint that needs a line of its own: a sentence, a command to run or a line to correct.
    pub fn hint_below(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(Hint::Below(hint.into())), ..self }
    }

    /// Whether the reader of our output has gone, as `head` does once it has enough.
    pub fn is_closed_pipe(&self) -> bool {
        std::iter::successors(self.source(), |&cause| cause.source())
            .filter_map(|cause| cause.downcast_ref::<io::Error>())
            .any(crate::platform::is_closed_pipe)
    }
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Self { message: None, cause: Some(cause.into()), hint: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.message, &self.cause) {
            (Some(message), Some(cause)) => write!(f, "{message}: {cause}")?,
            (Some(message), None) => f.write_str(message)?,
            (None, Some(cause)) => write!(f, "{cause}")?,
            (None, None) => {}
        }
        match &self.hint {
            Some(Hint::SameLine(hint)) => write!(f, "; {hint}"),
            Some(Hint::Below(hint)) => write!(f, "\n{hint}"),
            None => Ok(()),
        }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.cause.as_deref().map(|cause| cause as _)
    }
}

/// Says what was being done when an error occurred. That error becomes the cause.
pub trait ResultExt<T>: Sized {
    fn with_context(self, message: impl FnOnce() -> String) -> Result<T>;

    fn context(self, message: &str) -> Result<T> {
        self.with_context(|| message.to_owned())
    }
}

impl<T, E: Into<Cause>> ResultExt<T> for Result<T, E> {
    fn with_context(self, message: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::new(message()).caused_by(cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_comes_first_then_the_cause_then_the_hint() {
        let error = || Error::new("cannot read a").caused_by("it is locked");
        assert_eq!(error().hint("wait").to_string(), "cannot read a: it is locked; wait");
        assert_eq!(error().hint_below("Wait.").to_string(), "cannot read a: it is locked\nWait.");
    }

    #[test]
    fn a_closed_pipe_is_recognised_under_any_number_of_messages() {
        let wrapped = |kind: io::ErrorKind| {
            Err::<(), _>(Error::from(io::Error::from(kind))).context("outer").unwrap_err()
        };
        assert!(wrapped(io::ErrorKind::BrokenPipe).is_closed_pipe());
        assert!(!wrapped(io::ErrorKind::NotFound).is_closed_pipe());
    }
}
