//! What a conversation amounts to: its net change, what still fails, and what it took.
//!
//! A digest runs the events through a [`Transcript`] and lets each block go once it is counted. So
//! it agrees with the drawing on every status, and its memory grows only with the files.

mod builder;
mod commands;
mod files;
pub(crate) mod numbered;
pub(crate) mod paths;
pub(crate) mod report;
pub(crate) mod title;

use std::{collections::VecDeque, mem};

use self::{
    builder::ReportBuilder,
    numbered::NumberedBlock,
    paths::{Paths, Surroundings},
    report::Report,
};
use crate::{Event, Transcript, model::block::Content};

/// The part of a conversation that is reported.
///
/// A turn begins at a prompt or, in a stream that holds none, after the end of the turn before. A
/// prompt that the agent never took up is no turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// All of it.
    #[default]
    Whole,
    /// The turn with this number, from 1.
    Turn(usize),
    /// The same, counted from the end.
    TurnFromEnd(usize),
    /// The turn of the block with this index.
    TurnOfBlock(usize),
}

/// Takes in [`Event`]s, and gives a [`Report`].
#[derive(Debug, Default)]
pub struct Digest {
    scope: Scope,
    keeps_edits: bool,
    keeps_blocks: bool,
    transcript: Transcript,
    paths: Paths,
    /// The turns that have ended, and may be the one that is asked for.
    earlier: VecDeque<ReportBuilder>,
    /// The present turn, or the whole conversation.
    builder: ReportBuilder,
    turn: TurnState,
    /// How many turns have begun, and how many blocks have settled.
    turns: usize,
    blocks: usize,
    /// The index of the present turn's first block.
    first_block: usize,
    has_prompts: bool,
    about: Metadata,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum TurnState {
    /// The agent has done nothing since the start, or since the last prompt.
    #[default]
    Waiting,
    Running,
    Ended,
}

/// What holds until the agent says otherwise.
#[derive(Debug, Default)]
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
    pub fn keeping_edits(self) -> Self {
        Self { keeps_edits: true, builder: ReportBuilder::new(true), ..self }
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
            Event::Snapshot(diffs) => {
                self.paths.note_edit_in(self.paths.current().clone());
                self.builder.files.add_snapshot(&diffs, &self.paths);
            }
            event if matches!(event.innermost(), Event::Skipped) => {
                self.builder.files.skip_record()
            }
            event => self.pass_on(event),
        }
    }

    fn pass_on(&mut self, event: Event) {
        match &event {
            Event::Directory(path) => self.paths.set_directory(path),
            Event::Text(text) | Event::Thought(text) if text.trim().is_empty() => {}
            Event::Call(call) if call.request.by_user => {}
            Event::Text(_) | Event::Thought(_) | Event::Error(_) | Event::Call(_) => {
                self.run_turn()
            }
            Event::EndOfTurn | Event::Interrupted if self.turn == TurnState::Running => {
                self.turn = TurnState::Ended;
            }
            _ => {}
        }
        match &event {
            Event::Text(text) => self.builder.add_text(text),
            // News of a call that has begun can come in the middle of a message.
            Event::Call(call) if call.request.name.is_none() => {}
            Event::Within(..)
            | Event::Label(..)
            | Event::Time(_)
            | Event::Usage(_)
            | Event::TotalCostUsd(_) => {}
            _ => self.builder.is_speaking = false,
        }
        let is_interrupted = matches!(event, Event::Interrupted);
        self.transcript.apply(event);
        self.take_settled();
        self.builder.report.was_interrupted |= is_interrupted;
    }

    /// The agent says or does something.
    fn run_turn(&mut self) {
        if self.turn == TurnState::Ended && !self.has_prompts {
            self.next_turn();
        }
        self.turns += usize::from(self.turn == TurnState::Waiting);
        (self.turn, self.builder.is_begun) = (TurnState::Running, true);
        if let Some(model) = &self.about.model {
            self.builder.add_model(model);
        }
    }

    fn take_settled(&mut self) {
        self.builder.report.spent.add(mem::take(&mut self.transcript.meter.ended));
        for block in self.transcript.take_settled() {
            if let Content::Prompt(_) = block.content {
                self.has_prompts = true;
                self.next_turn();
            }
            if let Content::Group(calls) = &block.content {
                calls.iter().for_each(|call| self.paths.follow(call));
            }
            if self.may_be_wanted() {
                self.builder.add(
                    &block.content,
                    self.blocks,
                    self.transcript.meter.now,
                    &self.paths,
                );
                if self.keeps_blocks {
                    let turn = self.turns + usize::from(self.turn == TurnState::Waiting);
                    let (index, time) = (self.blocks, self.transcript.meter.now);
                    NumberedBlock { block, index, turn, time }
                        .add_to(&mut self.builder.report.blocks);
                }
            }
            self.blocks += 1;
        }
    }

    fn may_be_wanted(&self) -> bool {
        match self.scope {
            Scope::Whole | Scope::TurnFromEnd(_) => true,
            Scope::Turn(number) => {
                number == self.turns + usize::from(self.turn == TurnState::Waiting)
            }
            Scope::TurnOfBlock(block) => self.first_block <= block || self.earlier.is_empty(),
        }
    }

    fn next_turn(&mut self) {
        if self.scope != Scope::Whole {
            let is_wanted = self.may_be_wanted();
            let mut builder = mem::replace(&mut self.builder, ReportBuilder::new(self.keeps_edits));
            if builder.is_begun && is_wanted {
                builder.report.turn = Some(self.turns);
                builder.report.branch.clone_from(&self.about.branch);
                self.earlier.push_back(builder);
            }
            let kept = if let Scope::TurnFromEnd(count) = self.scope { count } else { 1 };
            self.earlier.drain(..self.earlier.len().saturating_sub(kept));
        }
        (self.turn, self.first_block) = (TurnState::Waiting, self.blocks);
    }

    /// Ends the input. If there is no such turn, the error is how many there are.
    pub fn finish(mut self) -> Result<Report, usize> {
        self.transcript.finish();
        self.take_settled();
        self.next_turn();
        let mut report = match self.scope {
            Scope::Whole => {
                let (mut report, meter) =
                    (self.builder.finish(&self.paths), &self.transcript.meter);
                report.title = self.about.title.finish();
                report.branch = self.about.branch;
                report.spent.cost = meter.total_cost();
                report.is_cost_behind = report.spent.cost.is_some() && meter.is_cost_behind();
                report
            }
            Scope::TurnFromEnd(count) if self.earlier.len() < count => return Err(self.turns),
            _ => self.earlier.pop_front().ok_or(self.turns)?.finish(&self.paths),
        };
        if report.models.is_empty() {
            report.models.extend(self.about.model);
        }
        Ok(Report { agent: self.about.agent, turns: self.turns, ..report })
    }
}
