//! One of the answers that a question offers.

use crate::chat::connection::{Goal, OptionCategory, OptionId, RewindPoint, SignIn};

/// What picking a choice does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OnPick {
    /// Answers a permission request with the option of this id, which may let the call run.
    Allow(String),
    Reject(String),
    /// Lets the user say what to do instead of the call.
    Redirect,
    /// Gives a form's field this value, or adds it to the field's values, or takes it out again.
    Value(String),
    /// Goes on to a form's next field, with what has been given.
    Next,
    Decline,
    /// Opens the menu of an option's values.
    ShowOption(OptionId),
    SetOption {
        option: OptionId,
        value: String,
    },
    /// Goes on with this mode or model in place of one that cannot be had, or with the agent's own.
    Prefer(OptionCategory, Option<String>),
    /// Puts an entry of the history into the draft.
    Recall(String),
    /// Closes a menu, and does nothing else.
    Close,
    Open(Goal),
    Rewind(RewindPoint),
    SignIn(SignIn),
    Restart,
    /// Goes on as things are.
    Dismiss,
    Quit,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub label: String,
    pub note: String,
    /// The letter that picks it.
    pub key: Option<char>,
    pub action: OnPick,
}

impl Choice {
    pub fn new(label: &str, action: OnPick) -> Self {
        Self { label: label.to_owned(), note: String::new(), key: None, action }
    }

    pub fn note(self, note: &str) -> Self {
        Self { note: note.to_owned(), ..self }
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }
}
