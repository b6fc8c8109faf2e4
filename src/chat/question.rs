//! Something that the user is asked: an approval, a field of a form, an offer or a menu.

use std::time::Duration;

use toolfold_agents::internal::{acp::wire, json::Json};
use toolfold_core::Call;

use super::{draft::Draft, form::Form, offer::SignIn, session::Goal};
use crate::fuzzy;

/// Keys that come this soon after a question were typed before it was seen.
const GUARD: Duration = Duration::from_millis(400);

/// What picking a choice does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Answers a permission request with this option.
    Option(String),
    /// Gives a form's field this value, or adds it to the field's values, or takes it out again.
    Value(String),
    /// Goes on to a form's next field, with what has been given.
    Next,
    Decline,
    Knob(String),
    Set {
        knob: String,
        value: String,
    },
    Open(Goal),
    SignIn(SignIn),
    Restart,
    Wait,
    Quit,
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub label: String,
    pub note: String,
    pub key: Option<char>,
    pub action: Action,
}

impl Choice {
    pub fn new(label: &str, action: Action) -> Self {
        Self { label: label.to_owned(), note: String::new(), key: None, action }
    }

    pub fn note(self, note: &str) -> Self {
        Self { note: note.to_owned(), ..self }
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }
}

/// Requests are named by their id as the agent wrote it.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// `path` is where the call is in the transcript. `asked` is the call as it was when the request
    /// came: a later update must not change what is being answered.
    Approval {
        request: String,
        path: Vec<String>,
        asked: Option<Box<Call>>,
    },
    Form(Box<Form>),
    /// Ours, and it comes unasked, like the agent's.
    Offer,
    /// One that the user has opened. It takes the keys at once, and typing narrows it.
    Menu,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub purpose: Purpose,
    /// Tells it from all other questions.
    pub number: u64,
    pub text: String,
    choices: Vec<Choice>,
    /// A menu's filter, or the answer to a field that takes text.
    pub typed: Option<Draft>,
    /// Counted among the choices that show.
    pub picked: Option<usize>,
    /// The first row of the text, or of the call, that shows.
    pub scroll: usize,
    /// When it came before the user's eyes.
    pub shown: Option<Duration>,
}

impl Question {
    pub fn new(purpose: Purpose, text: &str, choices: Vec<Choice>) -> Self {
        Self {
            purpose,
            number: 0,
            text: text.to_owned(),
            choices,
            typed: None,
            picked: None,
            scroll: 0,
            shown: None,
        }
    }

    pub fn menu(text: &str, choices: Vec<Choice>, picked: usize) -> Self {
        Self {
            typed: Some(Draft::default()),
            picked: Some(picked),
            ..Self::new(Purpose::Menu, text, choices)
        }
    }

    /// The keys go by an option's kind, never by its place, and never to one that lasts.
    pub fn approval(purpose: Purpose, title: &str, options: Json) -> Self {
        let options = options.list::<wire::Choice>();
        let first = |kind| options.iter().position(|option| option.kind.is(kind));
        let keys = [(first("allow_once"), 'y'), (first("reject_once"), 'n')];
        let choice = |(at, option): (usize, &wire::Choice)| Choice {
            key: keys.iter().find(|key| key.0 == Some(at)).map(|key| key.1),
            ..Choice::new(
                &option.name.or(option.option_id).text(),
                Action::Option(option.option_id.text().into()),
            )
        };
        let choices = options.iter().enumerate().map(choice).collect();
        Self::new(purpose, title, choices)
    }

    pub fn is_menu(&self) -> bool {
        matches!(self.purpose, Purpose::Menu)
    }

    /// What has been typed, if that is the answer and not a menu's filter.
    pub fn typed_answer(&self) -> Option<&Draft> {
        self.typed.as_ref().filter(|_| !self.is_menu())
    }

    pub fn guard_ends(&self) -> Option<Duration> {
        self.shown.map(|shown| shown + GUARD)
    }

    pub fn has_been_seen(&self, now: Duration) -> bool {
        self.guard_ends().is_some_and(|end| end <= now)
    }

    /// Changes what has been typed. Enter then takes the text, or a menu's best match.
    pub fn edit(&mut self, change: impl FnOnce(&mut Draft)) {
        self.typed.as_mut().map(change);
        self.picked = self.is_menu().then_some(0);
    }

    /// The agent's request that it answers.
    pub fn request(&self) -> Option<&str> {
        match &self.purpose {
            Purpose::Approval { request, .. } => Some(request),
            Purpose::Form(form) => Some(&form.request),
            Purpose::Offer | Purpose::Menu => None,
        }
    }

    /// The path of the call that waits for it.
    pub fn call(&self) -> Option<&[String]> {
        if let Purpose::Approval { path, .. } = &self.purpose { Some(path) } else { None }
    }

    /// The choices that show.
    pub fn choices(&self) -> Vec<&Choice> {
        match self.typed.as_ref().filter(|typed| self.is_menu() && !typed.is_empty()) {
            Some(filter) => {
                let ranked =
                    fuzzy::rank(&filter.text(), self.choices.iter().map(|choice| &choice.label));
                ranked.into_iter().map(|at| &self.choices[at]).collect()
            }
            None => self.choices.iter().collect(),
        }
    }

    pub fn by_key(&self, key: char) -> Option<Action> {
        let choice =
            self.choices.iter().find(|choice| choice.key == Some(key.to_ascii_lowercase()));
        choice.map(|choice| choice.action.clone())
    }

    pub fn by_place(&self, place: usize) -> Option<Action> {
        self.choices().get(place).map(|choice| choice.action.clone())
    }

    pub fn step(&mut self, down: bool) {
        self.picked = step(self.picked, down, self.choices().len());
    }
}

/// The next place in a list that wraps around.
pub fn step(from: Option<usize>, down: bool, length: usize) -> Option<usize> {
    let to = match (from, down) {
        (None, true) => 0,
        (Some(at), true) => at + 1,
        (from, false) => (from.unwrap_or(0) + length).saturating_sub(1),
    };
    to.checked_rem(length)
}
