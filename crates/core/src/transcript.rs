//! Turns events into blocks, and decides when a block is final.

mod calls;
mod group;
pub(crate) mod live;
mod meter;
mod paragraphs;
mod past;
mod spacing;
mod subagents;
pub(crate) mod turns;

use std::{collections::VecDeque, mem, sync::Arc, time::Duration};

use foldhash::HashMap;

use self::{
    group::OpenGroup,
    meter::Meter,
    paragraphs::Paragraphs,
    past::Past,
    spacing::Spacing,
    turns::{Scope, TurnCounter},
};
use crate::{
    Block, Call, Category, Event, Status, Step,
    model::{
        block::Content,
        call::{FirstOutput, Timing},
        counts::Counts,
        plan::Plan,
    },
    rules::{recap::Tally, summary::Tense},
};

/// A call that is still running when this many blocks wait behind it is drawn as still running,
/// so that a lost result cannot hold back a whole log.
const MOST_HELD_BACK: usize = 16;

/// Deeper subagents are counted with their parent, which bounds every recursion over them.
pub const MOST_SUBAGENT_DEPTH: usize = 6;

/// A conversation, built from [`Event`]s.
///
/// It holds only what can still change. Take the rest with [`take_settled`](Self::take_settled),
/// and its memory does not grow with the conversation.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    settled: Vec<Block>,
    spacing: Spacing,
    turns: TurnCounter,
    scope: Scope,
    /// What waits to settle, oldest first.
    queue: VecDeque<Queued>,
    /// How many entries have left the queue, which keeps `places` valid.
    dequeued: usize,
    /// For each call in the queue, the number of its entry and its index in that group.
    places: HashMap<String, (usize, usize)>,
    /// Calls that were drawn as started, and whose result is still to come.
    background: VecDeque<Arc<Call>>,
    past: Past,
    prose: Paragraphs,
    thought: String,
    plan: Vec<Step>,
    /// The settled calls of this turn or, in a subagent, of the whole conversation.
    tally: Tally,
    pub(crate) meter: Meter,
    directory: Arc<str>,
    pub(crate) now: Duration,
    drops_hidden_results: bool,
    /// How many subagents deep this conversation is.
    depth: usize,
}

#[derive(Clone, Debug)]
enum Queued {
    Group(OpenGroup),
    /// A plan that a newer one can still replace, since agents send several in a row.
    Plan(Plan),
    Ready(Content),
}

impl Transcript {
    /// An empty conversation.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty conversation that drops results once they are sure to stay hidden. Use it when
    /// nothing will be opened later, so that a long run of reads keeps no file in memory.
    pub fn without_hidden_results() -> Self {
        Self { drops_hidden_results: true, ..Self::default() }
    }

    /// Sets the time, counted from any fixed moment. It turns the spinners and times the calls.
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    /// Takes in one event.
    pub fn apply(&mut self, event: impl Into<Event>) {
        let event = event.into();
        self.turns.follow(&event);
        let is_activity = is_activity(&event);
        if is_activity && !matches!(event, Event::Prompt(_) | Event::Error(_)) {
            self.meter.outdate_cost();
        }
        match event {
            Event::Time(time) => {
                (self.meter.now, self.meter.subagent_now) = (Some(time), Some(time))
            }
            Event::Duration(duration) => self.meter.set_duration(duration),
            Event::Usage(usage) => self.meter.add_usage(usage),
            Event::TotalCostUsd(total) => self.meter.set_cost(total),
            Event::Agent(_)
            | Event::Title(_)
            | Event::Model(_)
            | Event::Branch(_)
            | Event::Commit(_)
            | Event::Snapshot(_)
            | Event::Skipped => {}
            Event::Directory(path) => self.directory = path.into(),
            Event::Prompt(text) | Event::Interjection(text) if text.trim().is_empty() => {}
            Event::Prompt(text) => {
                self.end_turn(Status::Unfinished);
                self.turns.prompt();
                self.push(Content::Prompt(text));
            }
            Event::Interjection(text) => self.push(Content::Interjection(text)),
            Event::Text(chunk) => self.add_text(&chunk),
            Event::EndOfText => self.end_prose(),
            Event::Thought(chunk) => self.add_thought(&chunk),
            Event::Call(call) => self.update(*call),
            Event::Label(text, ids) => self.label(text, &ids),
            Event::Plan(steps) => self.replace_plan(steps),
            Event::Notice(text) => self.push(Content::Notice(text)),
            Event::Error(text) => self.push(Content::Error(text)),
            Event::NonFatalError(text) => self.push(Content::NonFatalError(text)),
            Event::EndOfTurn => self.end_turn(Status::Unfinished),
            Event::Interrupted => self.end_turn(Status::Cancelled),
            Event::Within(id, event) => self.apply_to_subagent(id, *event),
        }
        if is_activity {
            self.meter.touch();
        }
        self.settle_ready();
    }

    /// Ends the input, and settles everything. Calls without a result become unfinished.
    pub fn finish(&mut self) {
        self.finish_as(Status::Unfinished);
    }

    /// Takes the blocks that have become final since the last call. They never change.
    pub fn take_settled(&mut self) -> Vec<Block> {
        mem::take(&mut self.settled)
    }

    /// The blocks that can still change, as they stand now.
    pub fn live(&self) -> Vec<Block> {
        if !self.scope.contains(self.turns.current()) {
            return Vec::new();
        }
        let mut contents = Vec::new();
        for entry in &self.queue {
            match entry.clone() {
                Queued::Group(group) => contents.extend(group.into_groups().map(Content::Group)),
                Queued::Plan(plan) => contents.push(Content::Plan(plan)),
                Queued::Ready(content) => contents.push(content),
            }
        }
        if !self.thought.trim().is_empty() {
            contents.push(Content::Thought(self.thought.clone()));
        }
        if self.prose.is_visible() {
            contents.push(Content::Prose(self.prose.open().to_owned()));
        }
        let working = |call: &&Arc<Call>| call.any(&|call| call.state().is_open());
        let background = self.background.iter().filter(working);
        contents.extend(background.map(|call| Content::Group(vec![Arc::clone(call)])));
        let mut spacing = self.spacing;
        contents.into_iter().map(|content| spacing.place(content, self.turns.current())).collect()
    }

    /// How many turns have begun. See [`Block::turn`].
    pub fn turns(&self) -> usize {
        self.turns.begun
    }

    pub(crate) fn current_turn(&self) -> usize {
        self.turns.current()
    }

    /// Whether a call is pending or running, so that the live rows change with time alone.
    pub fn is_running(&self) -> bool {
        let runs = |call: &Call| call.state().is_active();
        self.unsettled_calls().any(|call| call.any(&runs))
    }

    /// The id of the command that began last among those still running: the one to focus.
    pub fn running_command(&self) -> Option<&str> {
        let running = self.unsettled_calls().filter(|call| {
            call.kind() == Category::Command && !call.folds() && call.state().is_active()
        });
        running
            .max_by_key(|call| (call.request.by_user, call.times.started))
            .map(|call| call.id.as_str())
    }

    pub(crate) fn plan(&self) -> &[Step] {
        &self.plan
    }

    pub(crate) fn unsettled_calls(&self) -> impl Iterator<Item = &Arc<Call>> {
        let queued = self.queue.iter().flat_map(|entry| match entry {
            Queued::Group(group) => group.calls.as_slice(),
            _ => &[],
        });
        queued.chain(&self.background)
    }

    fn add_text(&mut self, chunk: &str) {
        if !self.prose.is_visible() && !chunk.trim().is_empty() {
            self.close_group();
            self.end_thought();
        }
        let pieces = self.prose.push(chunk);
        self.queue.extend(pieces.into_iter().map(Content::Prose).map(Queued::Ready));
    }

    fn add_thought(&mut self, chunk: &str) {
        if !chunk.trim().is_empty() {
            self.end_prose();
        }
        self.thought.push_str(chunk);
    }

    fn end_prose(&mut self) {
        let pieces = self.prose.finish();
        self.queue.extend(pieces.into_iter().map(Content::Prose).map(Queued::Ready));
    }

    fn take_thought(&mut self) -> Option<String> {
        Some(mem::take(&mut self.thought)).filter(|text| !text.trim().is_empty())
    }

    fn end_thought(&mut self) {
        if let Some(text) = self.take_thought() {
            self.queue.push_back(Queued::Ready(Content::Thought(text)));
        }
    }

    fn close_group(&mut self) {
        match self.queue.back_mut() {
            Some(Queued::Group(group)) => group.closed = true,
            Some(entry) => {
                if let Queued::Plan(plan) = entry {
                    *entry = Queued::Ready(Content::Plan(mem::take(plan)));
                }
            }
            None => {}
        }
    }

    fn end_everything(&mut self) {
        self.close_group();
        self.end_prose();
        self.end_thought();
    }

    fn push(&mut self, content: Content) {
        self.end_everything();
        self.queue.push_back(Queued::Ready(content));
    }

    fn replace_plan(&mut self, steps: Vec<Step>) {
        if steps == self.plan {
            return;
        }
        let before = mem::replace(&mut self.plan, steps.clone());
        if !self.prose.is_visible()
            && let Some(Queued::Plan(open)) = self.queue.back_mut()
        {
            open.steps = steps;
        } else if !steps.is_empty() {
            self.end_everything();
            self.queue.push_back(Queued::Plan(Plan { steps, before }));
        }
    }

    fn end_turn(&mut self, open_calls_become: Status) {
        self.end_calls_of_turn(open_calls_become);
        self.settle_recap();
    }

    fn end_calls_of_turn(&mut self, open_calls_become: Status) {
        self.end_everything();
        let stop = |call: &mut Call| {
            // The user's own command is no part of the agent's turn, and goes on running.
            if call.request.by_user {
                call.context.timing = Timing::Overdue;
            } else {
                call.set_status(open_calls_become);
            }
        };
        while !self.queue.is_empty() {
            self.settle_first(stop);
        }
        self.end_background(open_calls_become, |call| {
            let has_complained = matches!(call.context.first_output, Some(FirstOutput::NamesError));
            (call.state().is_open() || has_complained) && !call.request.by_user
        });
    }

    fn settle_recap(&mut self) {
        let spent = self.meter.end_turn();
        if self.depth == 0
            && let Some(recap) = mem::take(&mut self.tally).recap()
        {
            self.settle(Content::Recap(recap, spent));
        }
    }

    fn finish_as(&mut self, open_calls_become: Status) {
        let running: Vec<String> =
            (self.places.keys().filter(|id| self.is_users_and_open(id))).cloned().collect();
        for id in running {
            self.change(&id, |call| call.set_status(open_calls_become));
        }
        self.end_calls_of_turn(open_calls_become);
        // A background call with no update since it was drawn as started needs no second block.
        let has_more = |call: &Call| {
            let has_result = call.outcome.reply.is_some() || !call.outcome.diffs.is_empty();
            call.state().is_open() || has_result || call.children().next().is_some()
        };
        self.end_background(open_calls_become, has_more);
        for continuation in self.past.take_continuations() {
            self.tally.add_side_effects(&continuation);
            self.settle(Content::Group(vec![Arc::new(continuation)]));
        }
        self.settle_recap();
    }

    fn end_background(&mut self, status: Status, ends: impl Fn(&Call) -> bool) {
        for mut call in mem::take(&mut self.background) {
            if ends(&call) {
                let ended = Arc::make_mut(&mut call);
                if status == Status::Unfinished && ended.context.first_output.is_some() {
                    ended.outcome.reason = Some("no end reported".to_owned());
                }
                ended.set_status(status);
                self.settle_group(vec![call]);
            } else {
                self.background.push_back(call);
            }
        }
    }

    fn settle_ready(&mut self) {
        while let Some(first) = self.queue.front() {
            let ready = match first {
                Queued::Group(group) if group.open > 0 => {
                    self.queue.len() > MOST_HELD_BACK && group.waiting == 0
                }
                Queued::Group(group) => group.closed || group.calls[0].request.by_user,
                Queued::Plan(_) => false,
                Queued::Ready(_) => true,
            };
            if !ready {
                return;
            }
            self.settle_first(|call| call.context.timing = Timing::Overdue);
        }
    }

    /// Settles the oldest entry, after `stop` has dealt with each call that is still open.
    fn settle_first(&mut self, stop: impl Fn(&mut Call)) {
        let Some(entry) = self.queue.pop_front() else { return };
        self.dequeued += 1;
        match entry {
            Queued::Ready(content) => self.settle(content),
            Queued::Plan(plan) => self.settle(Content::Plan(plan)),
            Queued::Group(mut group) => {
                for (at, call) in group.calls.iter_mut().enumerate() {
                    // The id may since have been reused by a later call.
                    if self.places.get(&call.id) == Some(&(self.dequeued - 1, at)) {
                        self.places.remove(&call.id);
                    }
                    if call.state().is_open() {
                        stop(Arc::make_mut(call));
                    }
                }
                group.into_groups().for_each(|calls| self.settle_group(calls));
            }
        }
    }

    fn settle_group(&mut self, mut calls: Vec<Arc<Call>>) {
        let counts = Counts::of(&calls);
        for call in &mut calls {
            if !call.state().is_final() {
                self.send_to_background(Arc::make_mut(call));
            } else if call.conversation.is_some() {
                let open_calls_become = match call.state() {
                    Status::Cancelled => Status::Cancelled,
                    _ => Status::Unfinished,
                };
                if let Some(conversation) = &mut Arc::make_mut(call).conversation {
                    conversation.finish_as(open_calls_become);
                }
            }
            subagents::count(call, &mut self.tally, Tense::Past);
            self.past.remember(call, counts);
        }
        self.settle(Content::Group(calls));
    }

    fn settle(&mut self, content: Content) {
        // What has settled inside a subagent is still drawn at every frame, until the subagent has.
        if self.depth == 0
            && let Content::Group(calls) = &content
        {
            calls.iter().for_each(|call| call.stop_caching());
        }
        if self.scope.contains(self.turns.current()) {
            self.settled.push(self.spacing.place(content, self.turns.current()));
        }
    }
}

/// Whether the turn is under way at the time of this event.
fn is_activity(event: &Event) -> bool {
    match event {
        Event::Call(call) => !call.request.by_user,
        Event::Within(_, inner) => is_activity(inner),
        Event::Text(text) | Event::Thought(text) => !text.is_empty(),
        Event::Prompt(_) | Event::Error(_) => true,
        _ => false,
    }
}
