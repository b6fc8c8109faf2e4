//! The questions in the order in which they are asked.
//!
//! An agent may ask thousands and withdraw them one by one, so a withdrawal does not search.

use std::collections::{BTreeMap, HashMap};

use super::question::Question;
use crate::chat::connection::RequestId;

/// Tells a question from all others of the chat, and gives its place: the lowest is first.
/// Each field of a form has its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct QuestionId(i64);

#[derive(Default)]
pub struct QuestionQueue {
    questions: BTreeMap<QuestionId, Question>,
    /// A list, since nothing stops an agent from using one id for several requests.
    by_request: HashMap<RequestId, Vec<QuestionId>>,
    /// The lowest and the highest id that have been given out.
    lowest: QuestionId,
    highest: QuestionId,
}

impl QuestionQueue {
    pub fn len(&self) -> usize {
        self.questions.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Question> {
        self.questions.values()
    }

    pub fn first(&self) -> Option<(QuestionId, &Question)> {
        self.questions.first_key_value().map(|(id, question)| (*id, question))
    }

    pub fn first_mut(&mut self) -> Option<&mut Question> {
        self.questions.values_mut().next()
    }

    /// Returns the ids of the questions that `change` says it has changed.
    pub fn change_all(&mut self, mut change: impl FnMut(&mut Question) -> bool) -> Vec<QuestionId> {
        let changed =
            self.questions.iter_mut().filter_map(|(id, question)| change(question).then_some(*id));
        changed.collect()
    }

    pub fn push_front(&mut self, question: Question) {
        self.lowest.0 -= 1;
        self.insert(self.lowest, question);
    }

    pub fn push_back(&mut self, question: Question) {
        self.highest.0 += 1;
        self.insert(self.highest, question);
    }

    fn insert(&mut self, id: QuestionId, question: Question) {
        if let Some(request) = question.request() {
            self.by_request.entry(request.clone()).or_default().push(id);
        }
        self.questions.insert(id, question);
    }

    pub fn pop_front(&mut self) -> Option<Question> {
        let (_, question) = self.questions.pop_first()?;
        if let Some(request) = question.request()
            && let Some(ids) = self.by_request.get_mut(request)
        {
            ids.retain(|id| self.questions.contains_key(id));
            if ids.is_empty() {
                self.by_request.remove(request);
            }
        }
        Some(question)
    }

    pub fn remove_request(&mut self, request: &RequestId) -> Vec<Question> {
        let ids = self.by_request.remove(request).unwrap_or_default();
        ids.iter().filter_map(|id| self.questions.remove(id)).collect()
    }

    /// Looks at every question.
    pub fn remove_if(&mut self, is_gone: impl Fn(&Question) -> bool) -> Vec<Question> {
        let gone = self.questions.extract_if(.., |_, question| is_gone(question));
        let gone = gone.map(|(_, question)| question).collect();
        self.by_request.retain(|_, ids| {
            ids.retain(|id| self.questions.contains_key(id));
            !ids.is_empty()
        });
        // Walking a map costs its capacity, which it would keep after a flood.
        self.by_request.shrink_to_fit();
        gone
    }
}
