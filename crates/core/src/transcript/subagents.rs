//! A subagent's call holds a transcript of its own. This leads events into it, and reads it back.

use std::sync::Arc;

use super::{Queued, Transcript};
use crate::{
    Block, Call, Event, Status,
    model::{block::Content, counts::Recap},
    rules::{recap::Tally, summary::Tense},
};

impl Transcript {
    pub(super) fn apply_to_subagent(&mut self, id: String, mut event: Event) {
        // These are not drawn, and so neither start a subagent nor wake one.
        match event.innermost() {
            Event::Time(time) => return self.meter.subagent_now = Some(*time),
            Event::Usage(usage) => return self.meter.add_usage(*usage),
            Event::Duration(_) | Event::TotalCostUsd(_) | Event::Snapshot(_) | Event::Skipped => {
                return;
            }
            Event::Agent(_)
            | Event::Title(_)
            | Event::Model(_)
            | Event::Branch(_)
            | Event::Commit(_) => return,
            _ => {}
        }
        if self.depth >= super::MOST_SUBAGENT_DEPTH {
            while let Event::Within(_, inner) = event {
                event = *inner;
            }
            return self.apply(event);
        }
        if self.unsettled(&id).is_none() {
            let agent = Call::new(&id).name("Agent");
            match self.past.get(&id) {
                // A subagent that has ended can be woken again.
                Some(_) => self.keep_in_background(agent.status(Status::Background).continuation()),
                None => self.create(agent.status(Status::Running)),
            }
        }
        let (directory, now) = (self.directory.clone(), self.now);
        let (drops_hidden_results, depth) = (self.drops_hidden_results, self.depth + 1);
        let stamp = self.meter.subagent_now;
        self.change(&id, |call| {
            let fresh =
                || Box::new(Self { directory, drops_hidden_results, depth, ..Self::default() });
            let conversation = call.conversation.get_or_insert_with(fresh);
            conversation.now = now;
            (conversation.meter.now, conversation.meter.subagent_now) = (stamp, stamp);
            conversation.apply(event);
        });
    }

    /// The call that waits for approval at `path`: the ids of the subagents that it lies within,
    /// outermost first, and then its own.
    pub fn waiting(&self, path: &[String]) -> Option<&Call> {
        let (id, inside) = path.split_first()?;
        let call = self.unsettled(id)?;
        match inside {
            [] => Some(call).filter(|call| call.state() == Status::Waiting),
            _ => call.conversation.as_ref()?.waiting(inside),
        }
    }

    /// The [`live`](Self::live) blocks, in which the call that waits at `path` is marked as drawn apart.
    pub(crate) fn live_without(&self, path: &[String]) -> Vec<Block> {
        fn mark(call: &mut Call, inside: &[String]) {
            match (inside.split_first(), &mut call.conversation) {
                (Some((id, inside)), Some(subagent)) => {
                    subagent.change(id, |call| mark(call, inside))
                }
                _ => call.context.is_drawn_apart = true,
            }
        }
        let mut blocks = self.live();
        if let (Some(_), Some((id, inside))) = (self.waiting(path), path.split_first()) {
            let calls = blocks.iter_mut().flat_map(|block| match &mut block.content {
                Content::Group(calls) => calls.as_mut_slice(),
                _ => &mut [],
            });
            let waiting = calls.filter(|call| call.id == *id && call.holds_waiting());
            waiting.for_each(|call| mark(Arc::make_mut(call), inside));
        }
        blocks
    }

    /// This is asked at every event, so it visits no more than a bounded number of entries: the
    /// queue is long only if its first group waits.
    pub(crate) fn holds_waiting(&self) -> bool {
        let waits = |entry: &Queued| matches!(entry, Queued::Group(group) if group.waiting > 0);
        self.queue.iter().any(waits) || self.background.iter().any(|call| call.holds_waiting())
    }

    /// Every block of a subagent's conversation. Nobody takes its settled blocks, so all are here.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        [self.settled.clone(), self.live()].concat()
    }

    /// Every call of a subagent's conversation.
    pub(crate) fn calls(&self) -> impl Iterator<Item = &Arc<Call>> {
        let settled = self.settled.iter().flat_map(|block| match &block.content {
            Content::Group(calls) => calls.as_slice(),
            _ => &[],
        });
        settled.chain(self.unsettled_calls())
    }

    /// What a subagent has done so far, with its own subagents.
    pub(crate) fn recap(&self, tense: Tense) -> Option<Recap> {
        let mut tally = Tally::default();
        self.add_to(&mut tally, tense);
        tally.recap()
    }

    fn add_to(&self, tally: &mut Tally, tense: Tense) {
        tally.merge(&self.tally);
        self.unsettled_calls().for_each(|call| count(call, tally, tense));
    }

    /// What a subagent said after its last call.
    pub(crate) fn closing_prose(&self) -> String {
        let is_aside = |block: &&Block| matches!(block.content, Content::NonFatalError(_));
        let prose = self.settled.iter().rev().skip_while(is_aside).map_while(|block| match &block
            .content
        {
            Content::Prose(text) | Content::Error(text) => Some(text.as_str()),
            _ => None,
        });
        prose.collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("\n")
    }
}

/// Counts a call with those that it made. What the user ran is no part of the agent's work.
pub(super) fn count(call: &Call, tally: &mut Tally, tense: Tense) {
    if call.request.by_user {
        return;
    }
    tally.add(call, tense);
    if let Some(subagent) = &call.conversation {
        subagent.add_to(tally, tense);
    }
}
