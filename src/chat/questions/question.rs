//! Something that the user is asked: an approval, a field of a form, a decision or a menu.

use toolfold_core::Call;

use super::{
    choice::{Action, Choice},
    form::Form,
    subject::Subject,
};
use crate::{
    chat::{
        composer::draft::Draft,
        connection::{Approval, PermissionOption, RequestId, Response},
        selection,
    },
    fuzzy,
};

#[derive(Debug)]
pub(super) enum Purpose {
    Approval {
        request: RequestId,
        subject: Option<Box<Subject>>,
    },
    Form {
        request: RequestId,
        form: Box<Form>,
    },
    /// Our own, about the connection. Like the agent's questions, it comes unasked.
    Decision,
    /// One that the user has opened. It takes the keys at once, and typing narrows it.
    Menu,
}

#[derive(Debug)]
pub struct Question {
    purpose: Purpose,
    path: Option<Vec<String>>,
    text: String,
    choices: Vec<Choice>,
    /// A menu's filter, or the answer to a field that takes text.
    typed: Option<Draft>,
    /// Counted among the choices that show.
    picked: Option<usize>,
    /// The first row of the text, or of the call, that shows.
    scroll: usize,
}

impl Question {
    fn new(purpose: Purpose, text: &str, choices: Vec<Choice>) -> Self {
        Self {
            purpose,
            path: None,
            text: text.to_owned(),
            choices,
            typed: None,
            picked: None,
            scroll: 0,
        }
    }

    pub(super) fn decision(text: &str, choices: Vec<Choice>) -> Self {
        Self::new(Purpose::Decision, text, choices)
    }

    pub(super) fn menu(text: &str, choices: Vec<Choice>, picked: usize) -> Self {
        Self {
            typed: Some(Draft::default()),
            picked: Some(picked),
            ..Self::new(Purpose::Menu, text, choices)
        }
    }

    /// `y` and `n` go by an option's kind and not by its place, and never to one that lasts. Nor
    /// is such an option ever the first, where one key too many would pick it.
    pub fn approval(approval: Approval, directory: &str) -> Self {
        let Approval { request, title, path, call, options } = approval;
        let choice = |option: &PermissionOption| {
            let action =
                if option.kind.starts_with("reject") { Action::Reject } else { Action::Allow };
            Choice::new(&option.name, action(option.id.clone()))
        };
        let mut choices: Vec<Choice> = options.iter().map(choice).collect();
        choices.push(Choice::new("No, do this instead", Action::Redirect).note("type what"));
        let once = [("allow_once", 'y'), ("reject_once", 'n')].map(|(kind, key)| {
            let at = options.iter().position(|option| option.kind == kind)?;
            choices[at].key = Some(key);
            Some(at)
        });
        let first = once.into_iter().flatten().next().unwrap_or(options.len());
        choices[..=first].rotate_right(1);
        let subject = call.map(|call| Box::new(Subject::new(*call, directory)));
        Self {
            path: Some(path),
            ..Self::new(Purpose::Approval { request, subject }, &title, choices)
        }
    }

    /// Asks for the form's current field. `path` is where a call waits for the form, if one does.
    pub fn form(request: RequestId, form: Form, path: Option<Vec<String>>) -> Self {
        let step = form.step();
        let purpose = Purpose::Form { request, form: Box::new(form) };
        Self {
            path,
            typed: step.typed.as_deref().map(Draft::of),
            ..Self::new(purpose, &step.text, step.choices)
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_menu(&self) -> bool {
        matches!(self.purpose, Purpose::Menu)
    }

    pub fn is_decision(&self) -> bool {
        matches!(self.purpose, Purpose::Decision)
    }

    /// The agent's request that it answers.
    pub fn request(&self) -> Option<&RequestId> {
        match &self.purpose {
            Purpose::Approval { request, .. } | Purpose::Form { request, .. } => Some(request),
            Purpose::Decision | Purpose::Menu => None,
        }
    }

    /// Where the call that waits for it is in the transcript.
    pub fn call_path(&self) -> Option<&[String]> {
        self.path.as_deref()
    }

    pub(super) fn subject(&self) -> Option<&Subject> {
        if let Purpose::Approval { subject, .. } = &self.purpose {
            subject.as_deref()
        } else {
            None
        }
    }

    /// A command can do its harm in its last line. An edit's heading already tells what is at stake.
    pub(super) fn must_be_read_whole(&self) -> bool {
        matches!(self.purpose, Purpose::Approval { .. })
            && !self.subject().is_some_and(Subject::is_edit)
    }

    /// Takes the call as the agent has now described it. Returns whether that looks any different.
    pub(super) fn update_call(&mut self, call: &Call, directory: &str) -> bool {
        let Purpose::Approval { subject: Some(subject), .. } = &mut self.purpose else {
            return false;
        };
        let Some(new) = subject.updated(call.clone(), directory) else { return false };
        (**subject, self.picked, self.scroll) = (new, None, 0);
        true
    }

    /// What has been typed, if the question takes text: its answer, or a menu's filter.
    pub fn typed(&self) -> Option<&Draft> {
        self.typed.as_ref()
    }

    /// What has been typed, if that is the answer and not a menu's filter.
    pub fn typed_answer(&self) -> Option<&Draft> {
        self.typed().filter(|_| !self.is_menu())
    }

    /// Whether it offers answers to pick, and not only ways to give none.
    pub fn offers_values(&self) -> bool {
        self.choices.iter().any(|choice| matches!(choice.action, Action::Value(_)))
    }

    pub fn picked(&self) -> Option<usize> {
        self.picked
    }

    pub fn scroll(&self) -> usize {
        self.scroll
    }

    /// The choices that show, best match first if a menu is filtered.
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

    /// What Enter does: the picked choice, or else the text that has been typed.
    pub fn by_enter(&self) -> Option<Action> {
        match self.picked {
            Some(place) => self.by_place(place),
            None => self.typed_answer().map(|typed| Action::Value(typed.text())),
        }
    }

    pub(super) fn pick(&mut self, place: Option<usize>) {
        self.picked = place;
    }

    pub(super) fn step(&mut self, down: bool) {
        self.picked = selection::step(self.picked, down, self.choices().len());
    }

    /// Changes what has been typed. Enter then takes the text, or a menu's best match.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Draft)) {
        if let Some(typed) = &mut self.typed {
            change(typed);
        }
        self.picked = self.is_menu().then_some(0);
    }

    /// Scrolls by a page, less one row that stays in view.
    pub(super) fn turn_page(&mut self, down: bool, paging: Paging) {
        let (from, rows) =
            (self.scroll.min(paging.last_scroll), paging.rows.saturating_sub(1).max(1));
        self.scroll =
            if down { (from + rows).min(paging.last_scroll) } else { from.saturating_sub(rows) };
    }

    pub(super) fn into_purpose(self) -> Purpose {
        self.purpose
    }

    /// What tells the agent that its request gets no answer, if the question is the agent's.
    pub fn into_cancellation(self) -> Option<(RequestId, Response)> {
        match self.purpose {
            Purpose::Approval { request, .. } => Some((request, Response::PermissionCancelled)),
            Purpose::Form { request, .. } => Some((request, Response::FormCancelled)),
            Purpose::Decision | Purpose::Menu => None,
        }
    }
}

/// How much of a question a frame shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Sight {
    /// The screen is too small for it.
    Nothing,
    /// More of it follows below.
    Part,
    /// All of it, or its last page.
    #[default]
    End,
}

/// How a question was last drawn.
#[derive(Clone, Copy, Default)]
pub struct Paging {
    pub sight: Sight,
    /// The rows that show at once.
    pub rows: usize,
    /// The furthest that it scrolls.
    pub last_scroll: usize,
}
