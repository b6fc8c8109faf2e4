//! The questions that wait for the user, and the rules that keep a stray key from answering one.
//!
//! Only the first question shows and takes keys. It takes none until it has been on the screen for
//! a moment, and a `y` or `n` counts only if it stays alone, and only for the question it was meant for.

mod body;
mod choice;
mod form;
mod format;
pub mod menus;
mod question;
mod queue;
mod subject;

use std::{collections::HashMap, time::Duration};

use toolfold_core::Call;

pub use self::{
    body::body,
    choice::{Choice, OnPick},
    form::Form,
    question::{Question, QuestionPages, Visibility},
    queue::QuestionId,
};
use self::{question::QuestionPurpose, queue::QuestionQueue};
use super::{
    composer::draft::Draft,
    connection::{RequestId, RpcReply},
};

/// Keys that come this soon after a question were typed before it was seen.
const QUIET_TIME: Duration = Duration::from_millis(400);
/// `y` and `n` answer only if no key follows within this time: they may begin "yes, but" or "now".
const LONE_KEY: Duration = Duration::from_millis(350);

/// A `y` or `n` that answers when it is due, unless another key comes first.
struct HeldKey {
    key: char,
    question: QuestionId,
    due: Duration,
}

/// The question that is on the screen.
struct ShownQuestion {
    question: QuestionId,
    since: Duration,
    has_shown_end: bool,
}

/// What is left to do after an answer.
pub enum Answered {
    /// The agent is to get this response.
    Respond(RequestId, RpcReply),
    /// A form goes on, with its next field or, after this problem, with the same one.
    FormGoesOn { problem: Option<String> },
    /// One of our own questions was answered with this.
    Act(OnPick),
}

#[derive(Default)]
pub struct Questions {
    queue: QuestionQueue,
    shown: Option<ShownQuestion>,
    /// How often the agent has changed a call that was being asked about.
    revision: u64,
    held: Option<HeldKey>,
}

impl Questions {
    pub fn is_empty(&self) -> bool {
        self.queue.first().is_none()
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Question> {
        self.queue.iter()
    }

    pub fn first(&self) -> Option<&Question> {
        self.queue.first().map(|(_, question)| question)
    }

    pub fn first_id(&self) -> Option<QuestionId> {
        self.queue.first().map(|(id, _)| id)
    }

    pub fn has_menu(&self) -> bool {
        self.first().is_some_and(Question::is_menu)
    }

    /// A menu comes first, since the user has just opened it, and replaces any other menu. All else
    /// waits for its turn.
    pub fn ask(&mut self, question: Question) {
        if question.is_menu() {
            self.withdraw(Question::is_menu);
            self.push_front(question);
        } else {
            self.queue.push_back(question);
        }
    }

    /// Takes questions away without an answer.
    pub fn withdraw(&mut self, is_gone: impl Fn(&Question) -> bool) -> Vec<Question> {
        self.queue.remove_if(is_gone)
    }

    /// Takes away what the agent has asked with this request.
    pub fn withdraw_request(&mut self, request: &RequestId) -> Vec<Question> {
        self.queue.remove_request(request)
    }

    /// Answers the first question.
    pub fn answer(&mut self, action: OnPick) -> Option<Answered> {
        let question = self.queue.pop_front()?;
        let (picked, path) = (question.picked(), question.call_path().map(<[String]>::to_vec));
        Some(match (question.into_purpose(), action) {
            (
                QuestionPurpose::Approval { request, .. },
                OnPick::Allow(option) | OnPick::Reject(option),
            ) => Answered::Respond(request, RpcReply::Permission(option)),
            (QuestionPurpose::Approval { request, .. }, _) => {
                Answered::Respond(request, RpcReply::PermissionCancelled)
            }
            (QuestionPurpose::Form { request, form }, action) => {
                self.fill_in(request, *form, action, picked, path)
            }
            (_, action) => Answered::Act(action),
        })
    }

    fn fill_in(
        &mut self,
        request: RequestId,
        mut form: Form,
        action: OnPick,
        picked: Option<usize>,
        path: Option<Vec<String>>,
    ) -> Answered {
        let is_field_done = match action {
            OnPick::Value(value) => form.give(value),
            OnPick::Next => true,
            _ => return Answered::Respond(request, RpcReply::FormDeclined),
        };
        let problem = if is_field_done { form.advance().err() } else { None };
        if form.is_complete() {
            return Answered::Respond(request, RpcReply::FormAccepted(form.into_values()));
        }
        let mut question = Question::form(request, form, path);
        // While several values are being ticked, the pick stays where it was.
        question.pick(if is_field_done { None } else { picked });
        self.push_front(question);
        Answered::FormGoesOn { problem }
    }

    fn push_front(&mut self, question: Question) {
        // The question that it covers must be seen anew when it returns.
        self.shown = None;

        self.queue.push_front(question);
    }

    /// The first question is on the screen from now on, if it was not already.
    pub fn show(&mut self, now: Duration, visibility: Visibility) {
        if !self.is_shown() {
            self.shown = self.first_id().map(|question| ShownQuestion {
                question,
                since: now,
                has_shown_end: false,
            });
        }
        if let Some(shown) = &mut self.shown {
            shown.has_shown_end |= visibility == Visibility::End;
        }
    }

    /// Whether the first question has more that must be on the screen before it may be allowed.
    pub fn has_unread_part(&self) -> bool {
        self.first().is_some_and(Question::must_be_read_whole)
            && self.shown.as_ref().is_none_or(|shown| !shown.has_shown_end)
    }

    /// The agent has updated the call at `path`. Returns whether the first question now differs.
    pub fn update_call(&mut self, path: &[String], call: &Call, directory: &str) -> bool {
        let changed = self.queue.change_all(|question| {
            question.call_path() == Some(path) && question.update_call(call, directory)
        });
        self.revision += u64::from(!changed.is_empty());
        self.first_id().is_some_and(|first| changed.contains(&first))
    }

    /// The files that would show where the first question's edit lies. It says so once, and only
    /// now, since an edit that was approved before may have changed them.
    pub fn files_to_read(&mut self) -> Option<Vec<String>> {
        self.queue.first_mut()?.subject_mut()?.take_unread_files()
    }

    pub fn place_edit(&mut self, files: &HashMap<String, String>) {
        if let Some(subject) = self.queue.first_mut().and_then(Question::subject_mut) {
            subject.place(files);
            self.revision += 1;
        }
    }

    /// A number that changes whenever what a question asks does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The first question is out of sight. Its quiet time begins again when it is next shown.
    pub fn hide(&mut self) {
        self.shown = None;
    }

    pub fn is_shown(&self) -> bool {
        self.quiet_time_ends().is_some()
    }

    /// Whether the first question has been on the screen for long enough to be answered.
    pub fn has_been_seen(&self, now: Duration) -> bool {
        self.quiet_time_ends().is_some_and(|end| end <= now)
    }

    fn quiet_time_ends(&self) -> Option<Duration> {
        let shown = self.shown.as_ref()?;
        (self.first_id() == Some(shown.question)).then(|| shown.since + QUIET_TIME)
    }

    /// When a held key is due, or the first question begins to take keys.
    pub fn deadline(&self, now: Duration) -> Option<Duration> {
        let quiet_time = self.quiet_time_ends().filter(|end| *end > now);
        self.held.as_ref().map(|held| held.due).into_iter().chain(quiet_time).min()
    }

    /// Holds a letter back if it picks one of the first question's choices. Returns whether it does.
    pub fn hold_key(&mut self, key: char, now: Duration) -> bool {
        let is_answer = self.first().is_some_and(|first| first.by_key(key).is_some());
        let question = if is_answer { self.first_id() } else { None };
        self.held = question.map(|question| HeldKey { key, question, due: now + LONE_KEY });
        self.held.is_some()
    }

    pub fn held_key(&self) -> Option<char> {
        self.held.as_ref().map(|held| held.key)
    }

    /// Gives up the held key, which then answers nothing.
    pub fn release_key(&mut self) -> Option<char> {
        self.held.take().map(|held| held.key)
    }

    /// What the held key has picked, once it has stayed alone for long enough.
    pub fn take_due_answer(&mut self, now: Duration) -> Option<OnPick> {
        let held = self.held.take_if(|held| held.due <= now)?;
        if self.first_id()? == held.question { self.first()?.by_key(held.key) } else { None }
    }

    /// Moves the first question's pick up or down.
    pub fn step(&mut self, down: bool) {
        self.change_first(|question| question.step(down));
    }

    pub fn unpick(&mut self) {
        self.change_first(|question| question.pick(None));
    }

    /// Changes the text that has been typed into the first question.
    pub fn edit(&mut self, change: impl FnOnce(&mut Draft)) {
        self.change_first(|question| question.edit(change));
    }

    pub fn turn_page(&mut self, down: bool, paging: QuestionPages) {
        self.change_first(|question| question.turn_page(down, paging));
    }

    fn change_first(&mut self, change: impl FnOnce(&mut Question)) {
        if let Some(question) = self.queue.first_mut() {
            change(question);
        }
    }
}
