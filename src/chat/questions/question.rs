//! Something that the user is asked: an approval, a field of a form, a decision or a menu.

use toolfold_core::Call;

use super::{
    choice::{Choice, OnPick},
    form::Form,
    subject::Subject,
};
use crate::{
    chat::{
        composer::draft::Draft,
        connection::{Approval, PermissionOption, RequestId, RpcReply},
        selection,
    },
    fuzzy,
};

#[derive(Debug)]
pub(super) enum QuestionPurpose {
    Approval {
        request: RequestId,
        subject: Option<Box<Subject>>,
    },
    Form {
        request: RequestId,
        form: Box<Form>,
    },
    /// toolfold's own, about the connection. It appears by itself, as the agent's questions do.
    Decision,
    /// One that the user has opened. It takes the keys at once, and typing narrows it.
    Menu,
}

#[derive(Debug)]
pub struct Question {
    purpose: QuestionPurpose,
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
    fn new(purpose: QuestionPurpose, text: &str, choices: Vec<Choice>) -> Self {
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
        Self::new(QuestionPurpose::Decision, text, choices)
    }

    pub(super) fn menu(text: &str, choices: Vec<Choice>, picked: usize) -> Self {
        Self {
            typed: Some(Draft::default()),
            picked: Some(picked),
            ..Self::new(QuestionPurpose::Menu, text, choices)
        }
    }

    /// `y` and `n` pick an option by its kind, and never an "always" option. Such an option is
    /// never listed first either, where one stray key would pick it.
    pub fn approval(approval: Approval, directory: &str) -> Self {
        let Approval { request, title, path, call, options } = approval;
        let choice = |option: &PermissionOption| {
            let action =
                if option.kind.starts_with("reject") { OnPick::Reject } else { OnPick::Allow };
            Choice::new(&option.name, action(option.id.clone()))
        };
        let mut choices: Vec<Choice> = options.iter().map(choice).collect();
        choices.push(Choice::new("No, do this instead", OnPick::Redirect).note("type what"));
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
            ..Self::new(QuestionPurpose::Approval { request, subject }, &title, choices)
        }
    }

    /// Asks for the form's current field. `path` is where a call waits for the form, if one does.
    pub fn form(request: RequestId, form: Form, path: Option<Vec<String>>) -> Self {
        let step = form.step();
        let purpose = QuestionPurpose::Form { request, form: Box::new(form) };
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
        matches!(self.purpose, QuestionPurpose::Menu)
    }

    pub fn is_form(&self) -> bool {
        matches!(self.purpose, QuestionPurpose::Form { .. })
    }

    pub fn is_decision(&self) -> bool {
        matches!(self.purpose, QuestionPurpose::Decision)
    }

    /// The agent's request that it answers.
    pub fn request(&self) -> Option<&RequestId> {
        match &self.purpose {
            QuestionPurpose::Approval { request, .. } | QuestionPurpose::Form { request, .. } => {
                Some(request)
            }
            QuestionPurpose::Decision | QuestionPurpose::Menu => None,
        }
    }

    /// Where the call that waits for it is in the transcript.
    pub fn call_path(&self) -> Option<&[String]> {
        self.path.as_deref()
    }

    pub(super) fn subject(&self) -> Option<&Subject> {
        if let QuestionPurpose::Approval { subject, .. } = &self.purpose {
            subject.as_deref()
        } else {
            None
        }
    }

    pub(super) fn subject_mut(&mut self) -> Option<&mut Subject> {
        if let QuestionPurpose::Approval { subject, .. } = &mut self.purpose {
            subject.as_deref_mut()
        } else {
            None
        }
    }

    /// A command can do its harm in its last line. An edit's heading already tells what is at stake.
    pub(super) fn must_be_read_whole(&self) -> bool {
        matches!(self.purpose, QuestionPurpose::Approval { .. })
            && !self.subject().is_some_and(Subject::is_edit)
    }

    /// Takes the call as the agent has now described it. Returns whether that looks any different.
    pub(super) fn update_call(&mut self, call: &Call, directory: &str) -> bool {
        let QuestionPurpose::Approval { subject: Some(subject), .. } = &mut self.purpose else {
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
        if self.is_menu() { None } else { self.typed() }
    }

    /// Whether any choice is an answer, as opposed to skipping or declining.
    pub fn offers_values(&self) -> bool {
        self.choices.iter().any(|choice| matches!(choice.action, OnPick::Value(_)))
    }

    pub fn has_boxes(&self) -> bool {
        matches!(&self.purpose, QuestionPurpose::Form { form, .. } if form.takes_many())
    }

    /// What Space does: it ticks the box that is picked.
    pub fn by_space(&self) -> Option<OnPick> {
        let action = self.by_index(self.picked?)?;
        (self.has_boxes() && matches!(action, OnPick::Value(_))).then_some(action)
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

    pub fn by_key(&self, key: char) -> Option<OnPick> {
        let choice =
            self.choices.iter().find(|choice| choice.key == Some(key.to_ascii_lowercase()));
        choice.map(|choice| choice.action.clone())
    }

    pub fn by_index(&self, index: usize) -> Option<OnPick> {
        self.choices().get(index).map(|choice| choice.action.clone())
    }

    /// What Enter does: the picked choice, or else the text that has been typed.
    pub fn by_enter(&self) -> Option<OnPick> {
        match self.picked {
            Some(index) => self.by_index(index),
            None => self.typed_answer().map(|typed| OnPick::Value(typed.text())),
        }
    }

    pub(super) fn pick(&mut self, index: Option<usize>) {
        self.picked = index;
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
    pub(super) fn turn_page(&mut self, down: bool, paging: QuestionPages) {
        let (from, rows) =
            (self.scroll.min(paging.last_scroll), paging.rows.saturating_sub(1).max(1));
        self.scroll =
            if down { (from + rows).min(paging.last_scroll) } else { from.saturating_sub(rows) };
    }

    pub(super) fn into_purpose(self) -> QuestionPurpose {
        self.purpose
    }

    /// What tells the agent that its request gets no answer, if the question is the agent's.
    pub fn into_cancellation(self) -> Option<(RequestId, RpcReply)> {
        match self.purpose {
            QuestionPurpose::Approval { request, .. } => {
                Some((request, RpcReply::PermissionCancelled))
            }
            QuestionPurpose::Form { request, .. } => Some((request, RpcReply::FormCancelled)),
            QuestionPurpose::Decision | QuestionPurpose::Menu => None,
        }
    }
}

/// How much of a question a frame shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Visibility {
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
pub struct QuestionPages {
    pub visibility: Visibility,
    /// The rows that show at once.
    pub rows: usize,
    /// The furthest that it scrolls.
    pub last_scroll: usize,
}
