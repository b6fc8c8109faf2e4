//! What a conversation amounts to: its net change, what still fails, and what it took.
//!
//! A digest runs the events through a [`Transcript`] and lets each block go once it is counted. So
//! it agrees with the drawing on every status, and its memory grows only with the files.

mod builder;
mod commands;
mod files;
mod mishaps;
pub(crate) mod numbered;
pub(crate) mod paths;
pub(crate) mod report;
pub(crate) mod title;
pub(crate) mod trail;
mod turns;

use std::mem;

use self::{
    builder::ReportBuilder,
    numbered::NumberedBlock,
    paths::{Paths, Surroundings},
    report::Report,
    trail::Trail,
};
use crate::{
    Event, Transcript,
    model::{block::Content, state::State, usage::Spent},
    transcript::turns::{Scope, is_agents_doing},
};

/// Takes in [`Event`]s, and gives a [`Report`].
#[derive(Clone, Debug, Default)]
pub struct Digest {
    scope: Scope,
    keeps_blocks: bool,
    transcript: Transcript,
    paths: Paths,
    builder: ReportBuilder,
    trail: Option<Trail>,
    /// How many blocks have settled, from the first of the turn `counted_from` on.
    blocks: usize,
    counted_from: usize,
    /// The branch when the scope's last turn ended.
    branch: Option<String>,
    about: Metadata,
    state: Option<State>,
}

/// What holds until the agent says otherwise.
#[derive(Clone, Debug, Default)]
struct Metadata {
    agent: Option<String>,
    title: title::TitleChoice,
    model: Option<String>,
    branch: Option<String>,
}

impl Digest {
    /// A digest of that part of a conversation.
    pub fn new(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Keeps each edit, so that a file without a net change can be drawn edit by edit.
    #[must_use]
    pub fn keeping_edits(mut self) -> Self {
        self.builder.files.keeps_edits = true;
        self
    }

    /// Keeps what each edit wrote and each command named, so that a diff can be traced to them.
    #[must_use]
    pub fn keeping_trail(self) -> Self {
        Self { trail: Some(Trail::default()), ..self }
    }

    /// Keeps a row for each turn and subagent.
    #[must_use]
    pub fn keeping_turns(mut self) -> Self {
        self.builder.turns = Some(Default::default());
        self
    }

    /// Numbers the blocks for a reader who sees only this part of the conversation.
    #[must_use]
    pub fn seen_within(self, shown: Scope) -> Self {
        let Scope::Turns(counted_from, _) = shown else { return self };
        Self { counted_from, ..self }
    }

    /// Says that the input has ended in the middle of a turn.
    pub fn cut_short(&mut self) {
        self.builder.is_cut_short = self.is_in_scope();
    }

    /// Keeps the blocks too. Their lazy results stay where they are.
    #[must_use]
    pub fn keeping_blocks(self) -> Self {
        Self { keeps_blocks: true, ..self }
    }

    /// Tells it what no event does. This comes before the first one.
    pub fn set_surroundings(&mut self, surroundings: Surroundings) {
        self.transcript.apply(Event::Directory(surroundings.directory.clone()));
        self.paths.set_surroundings(surroundings);
    }

    /// Gives the conversation a title that the agent keeps apart from its events.
    pub fn set_title(&mut self, title: String) {
        self.about.title.give(title);
    }

    /// Says how the conversation stands. The calls that a running one has open are then not unfinished.
    pub fn set_state(&mut self, state: State) {
        self.state = Some(state);
    }

    /// The state that it was told.
    pub fn state(&self) -> Option<State> {
        self.state
    }

    /// Takes in one event.
    pub fn apply(&mut self, event: Event) {
        let known = |text: String| Some(text).filter(|text| !text.trim().is_empty());
        let about = &mut self.about;
        about.title.follow(&event);
        match event {
            Event::Agent(name) => about.agent = known(name).or(about.agent.take()),
            Event::Title(_) => {}
            Event::Model(model) => about.model = known(model).or(about.model.take()),
            Event::Branch(branch) => about.branch = known(branch).or(about.branch.take()),
            Event::Commit(id) => _ = self.builder.report.first_commit.get_or_insert(id),
            Event::Snapshot(diffs) if self.scope.contains(self.transcript.current_turn()) => {
                self.paths.note_edit_in(self.paths.current().clone());
                self.builder.files.add_snapshot(&diffs, &self.paths);
            }
            event if matches!(event.innermost(), Event::Skipped) && self.is_in_scope() => {
                self.builder.files.skip_record()
            }
            event => self.pass_on(event),
        }
    }

    fn is_in_scope(&self) -> bool {
        self.scope.contains(self.transcript.current_turn())
    }

    fn pass_on(&mut self, event: Event) {
        let (turn, is_interrupted) =
            (self.transcript.current_turn(), matches!(event, Event::Interrupted));
        let (is_agents_doing, mut text) = (is_agents_doing(&event), None);
        match &event {
            Event::Directory(path) => self.paths.set_directory(path),
            Event::Text(more) => text = Some(more.clone()),
            // News of a call that has begun can come in the middle of a message.
            Event::Call(call) if call.request.name.is_none() => {}
            Event::Within(subagent, _) => {
                if let (Event::Usage(usage), Some(turns)) =
                    (event.innermost(), &mut self.builder.turns)
                {
                    turns.add_usage(subagent, *usage);
                }
            }
            Event::Label(..) | Event::Time(_) | Event::Usage(_) | Event::TotalCostUsd(_) => {}
            _ => self.builder.is_speaking = false,
        }
        self.transcript.apply(event);
        self.take_settled(turn);
        if !self.is_in_scope() {
            return;
        }
        if let Some(text) = text {
            self.builder.add_text(&text);
        }
        if is_agents_doing {
            self.builder.add_activity(self.about.model.as_deref());
            self.branch.clone_from(&self.about.branch);
        }
        self.builder.report.was_interrupted |= is_interrupted;
    }

    /// `turn` is the one that was under way before the last event, and may have ended with it.
    fn take_settled(&mut self, turn: usize) {
        let mut spent = Some(mem::take(&mut self.transcript.meter.ended));
        let time = self.transcript.meter.now;
        for block in self.transcript.take_settled() {
            match &block.content {
                Content::Group(calls) => calls.iter().for_each(|call| self.paths.follow(call)),
                Content::Prompt(_) => self.add_spent(turn, spent.take()),
                _ => {}
            }
            let index = self.blocks;
            self.blocks += usize::from(block.turn >= self.counted_from);
            if self.scope.contains(block.turn) {
                self.builder.add(&block, index, time, &self.paths);
                if let Some(trail) = &mut self.trail {
                    trail.add(&block, index, &self.paths);
                }
                if self.keeps_blocks {
                    NumberedBlock { block, index, time }.add_to(&mut self.builder.report.blocks);
                }
            }
        }
        self.add_spent(turn, spent);
    }

    fn add_spent(&mut self, turn: usize, spent: Option<Spent>) {
        if let Some(spent) = spent.filter(|spent| *spent != Spent::default())
            && self.scope.contains(turn)
        {
            self.builder.add_spent(turn, self.blocks, spent);
        }
    }

    /// Ends the input. If there is no such turn, the error is how many there are.
    pub fn finish(mut self) -> Result<Report, usize> {
        if let Some(state) = self.state
            && self.is_in_scope()
        {
            self.builder.report.state = Some(state);
            self.builder.is_cut_short = state == State::Stopped;
        }
        self.transcript.finish();
        self.take_settled(self.transcript.current_turn());
        let (turns, meter) = (self.transcript.turns(), &self.transcript.meter);
        if !self.scope.is_in(turns) {
            return Err(turns);
        }
        self.builder.report.turns = turns;
        let mut report = self.builder.finish(&self.paths);
        report.trail = self.trail.unwrap_or_default().finish(&self.paths);
        if let Scope::Turns(first, last) = self.scope {
            (report.scope, report.branch) = (Scope::Turns(first, last.min(turns)), self.branch);
        } else {
            (report.title, report.branch) = (self.about.title.finish(), self.about.branch);
            report.spent.cost = meter.total_cost();
            report.is_cost_behind = report.spent.cost.is_some() && meter.is_cost_behind();
        }
        if report.models.is_empty() {
            report.models.extend(self.about.model);
        }
        Ok(Report { agent: self.about.agent, ..report })
    }
}
