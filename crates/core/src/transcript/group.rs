//! A group while it is being formed: a run of responses that only gathered, then the newest
//! response, which joins the run only if it turns out the same.

use std::sync::Arc;

use crate::{Call, rules::fold};

#[derive(Clone, Debug, Default)]
pub(super) struct OpenGroup {
    pub calls: Vec<Arc<Call>>,
    /// Where the newest response begins.
    newest: usize,
    /// How many calls have no result yet.
    pub open: usize,
    /// How many calls wait for approval, or hold one that does.
    pub waiting: usize,
    /// Whether something has come after it, so that it takes no more calls.
    pub closed: bool,
}

impl OpenGroup {
    /// Decides whether a new call belongs here. If it begins a new response, the one before has
    /// joined the run for good, and `joined` is called for each of its calls.
    pub fn admits(&mut self, call: &Call, joined: impl FnMut(&mut Arc<Call>)) -> bool {
        let Some(last) = self.calls.last() else { return true };
        if self.closed || call.request.by_user || last.request.by_user {
            return false;
        }
        let same_response = match (last.response, call.response) {
            (Some(old), Some(new)) => old == new,
            _ => self.open > 0,
        };
        if same_response {
            return true;
        }
        let joins = self.open == 0 && fold::only_gathers(&self.calls[self.newest..]);
        if joins {
            self.calls[self.newest..].iter_mut().for_each(joined);
            self.newest = self.calls.len();
        }
        joins
    }

    pub fn push(&mut self, call: Call) -> usize {
        self.open += usize::from(call.state().is_open());
        self.waiting += usize::from(call.holds_waiting());
        self.calls.push(Arc::new(call));
        self.calls.len() - 1
    }

    pub fn change(&mut self, at: usize, change: impl FnOnce(&mut Call)) {
        let call = Arc::make_mut(&mut self.calls[at]);
        self.open -= usize::from(call.state().is_open());
        self.waiting -= usize::from(call.holds_waiting());
        change(call);
        self.waiting += usize::from(call.holds_waiting());
        self.open += usize::from(call.state().is_open());
    }

    /// The one or two groups that these calls make as things stand.
    pub fn into_groups(mut self) -> impl Iterator<Item = Vec<Arc<Call>>> {
        let apart = self.newest > 0 && !fold::only_gathers(&self.calls[self.newest..]);
        let newest = apart.then(|| self.calls.split_off(self.newest));
        std::iter::once(self.calls).chain(newest)
    }
}
