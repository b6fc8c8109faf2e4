//! What is remembered of calls that have settled: enough to tell a repeat from a late result.

use crate::{
    Call, Status,
    model::{call::Timing, counts::Counts},
    recent::Recent,
};

/// At least this many of the latest calls are remembered, and at most twice as many.
const REMEMBERED: usize = 1792;

#[derive(Clone, Debug)]
pub(super) struct Settled {
    pub response: Option<u64>,
    pub status: Status,
    /// The count of its group, for a label that comes late.
    pub group: Counts,
    /// For a stopped call, the continuation that a late result would fill.
    pub continuation: Option<Box<Call>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Past(Recent<Settled, REMEMBERED>);

impl Past {
    pub fn remember(&mut self, call: &Call, group: Counts) {
        let status = call.state();
        let mut continuation = status.is_stopped().then(|| Box::new(call.continuation()));
        // Nobody has stopped a command that outlived its turn, so its end is still open.
        if let Some(rest) = &mut continuation
            && call.context.timing == Timing::Late
            && call.context.first_output.is_some()
            && status == Status::Unfinished
        {
            rest.outcome.status = Some(Status::Background);
        }
        let settled = Settled { response: call.response, status, group, continuation };
        self.0.insert(&call.id, settled);
    }

    pub fn get(&mut self, id: &str) -> Option<&mut Settled> {
        self.0.get_mut(id)
    }

    /// Takes the continuations that have gathered output but never got a result.
    pub fn take_continuations(&mut self) -> Vec<Call> {
        let all = self.0.values_mut();
        let filled = all.filter_map(|settled| {
            settled.continuation.take_if(|call| call.outcome.reply.is_some())
        });
        let mut continuations: Vec<Call> = filled.map(|call| *call).collect();
        continuations.iter_mut().for_each(|call| call.set_status(Status::Unfinished));
        continuations.sort_by(|a, b| a.id.cmp(&b.id));
        continuations
    }
}
