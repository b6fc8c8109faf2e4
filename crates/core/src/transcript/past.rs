//! What is remembered of calls that have settled: enough to tell a repeat from news.

use foldhash::HashMap;

use crate::{Call, Status, call::hash, summary::Counts};

/// At least this many of the latest calls are remembered, and at most twice as many.
const REMEMBERED: usize = 1792;

#[derive(Clone, Debug)]
pub(super) struct Settled {
    pub response: Option<u64>,
    pub status: Status,
    /// The count of its group, for a label that comes late.
    pub group: Counts,
    /// For a stopped call, the continuation that a late result would fill.
    pub sequel: Option<Box<Call>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    newer: HashMap<u64, Settled>,
    older: HashMap<u64, Settled>,
}

impl Past {
    pub fn remember(&mut self, call: &Call, group: Counts) {
        if self.newer.len() >= REMEMBERED {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let status = call.state();
        let sequel = status.is_stopped().then(|| Box::new(call.stub()));
        let settled = Settled { response: call.response, status, group, sequel };
        self.newer.insert(hash(&call.id), settled);
    }

    pub fn get(&mut self, id: &str) -> Option<&mut Settled> {
        let key = hash(id);
        self.newer.get_mut(&key).or_else(|| self.older.get_mut(&key))
    }

    /// Takes the continuations that have gathered output but never got a result.
    pub fn take_sequels(&mut self) -> Vec<Call> {
        let all = self.older.values_mut().chain(self.newer.values_mut());
        let filled = all.filter_map(|settled| settled.sequel.take_if(|call| call.reply.is_some()));
        let mut sequels: Vec<Call> = filled.map(|call| *call).collect();
        sequels.sort_by(|a, b| a.id.cmp(&b.id));
        sequels
    }
}
