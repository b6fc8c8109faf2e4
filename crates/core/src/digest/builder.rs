//! Gathers a report from the blocks of a conversation, or of some of its turns.

use std::time::SystemTime;

use super::{
    commands::Commands,
    files::FileTracker,
    mishaps::{Mishaps, name_and_subject},
    paths::Paths,
    report::{Link, Report},
    turns::TurnLedger,
};
use crate::{
    Block, Call, Category, Status,
    model::{
        block::Content,
        call::{CallReply, Timing},
        event::is_slash_command,
        state::State,
        usage::Spent,
    },
    rules::{recap::Tally, summary::Tense},
};

const MOST_MODELS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct ReportBuilder {
    pub report: Report,
    pub files: FileTracker,
    commands: Commands,
    tally: Tally,
    mishaps: Mishaps,
    pub turns: Option<TurnLedger>,
    pub is_cut_short: bool,
    /// The first turn with a prompt. Its last prompt names a report of some turns.
    title_turn: Option<usize>,
    /// The last message. Blocks do not tell where a message begins, so it is taken
    /// from the events.
    answer: String,
    /// Whether more text would continue that message.
    pub is_speaking: bool,
    /// Where the last run of prose begins, and whether the last block was part of it.
    answer_link: Link,
    follows_prose: bool,
}

impl ReportBuilder {
    /// The agent says or does something, with this model.
    pub fn add_activity(&mut self, model: Option<&str>) {
        let models = &mut self.report.models;
        if let Some(model) = model
            && models.len() < MOST_MODELS
            && !models.iter().any(|known| known == model)
        {
            models.push(model.to_owned());
        }
    }

    pub fn add_spent(&mut self, turn: usize, block: usize, spent: Spent) {
        self.report.spent.add(spent);
        if let Some(turns) = &mut self.turns {
            turns.turn(turn, block, self.files.edits).spent.add(spent);
        }
    }

    pub fn add_text(&mut self, text: &str) {
        if !self.is_speaking && !text.trim().is_empty() {
            self.answer.clear();
            self.is_speaking = true;
        }
        if self.is_speaking {
            self.answer.push_str(text);
        }
    }

    /// `block` is its index.
    pub fn add(
        &mut self,
        Block { content, turn, .. }: &Block,
        block: usize,
        now: Option<SystemTime>,
        paths: &Paths,
    ) {
        if let Some(turns) = &mut self.turns {
            let row = turns.turn(*turn, block, self.files.edits);
            if let Content::Prompt(text) = content {
                row.prompt = Some(text.clone());
            }
        }
        let (report, link) = (&mut self.report, Link { block, call: String::new() });
        report.started = report.started.or(now);
        match content {
            Content::Prompt(text) => {
                if self.title_turn.is_none_or(|first| first == *turn) {
                    (report.title, self.title_turn) =
                        (Some(super::title::of_prompt(text).to_owned()), Some(*turn));
                }
                report.went_on |= !is_slash_command(text);
                self.files.end_turn();
            }
            Content::Prose(_) => {
                if !self.follows_prose {
                    self.answer_link = link;
                }
                (report.error, report.went_on, report.was_interrupted) = (None, false, false);
                self.mishaps.go_on();
            }
            Content::Error(text) => report.error = Some((text.clone(), link)),
            Content::Plan(plan) => report.plan.clone_from(&plan.steps),
            Content::Group(calls) => {
                calls.iter().for_each(|call| self.add_to_ending(call));
                for call in calls {
                    let edits = self.files.edits;
                    self.add_call(call, block, false, paths);
                    if let Some(turns) = &mut self.turns {
                        turns.add_call(call, block, self.files.changed_since(edits));
                    }
                }
            }
            _ => {}
        }
        if let (Some(turns), Content::Recap(..)) = (&mut self.turns, content) {
            turns.count_files(|edits| self.files.changed_since(edits));
        }
        self.follows_prose = matches!(content, Content::Prose(_));
    }

    /// What a call of the main agent tells of how the conversation stands.
    fn add_to_ending(&mut self, call: &Call) {
        let report = &mut self.report;
        if let (Some(CallReply::Plan(plan)), Status::Succeeded) =
            (&call.outcome.reply, call.state())
        {
            report.plan.clone_from(&plan.steps);
        }
        if !call.request.by_user && call.context.timing != Timing::Late {
            (report.error, report.went_on, report.was_interrupted) = (None, true, false);
            self.mishaps.go_on();
        }
    }

    fn add_call(&mut self, call: &Call, block: usize, is_of_subagent: bool, paths: &Paths) {
        call.children().for_each(|child| self.add_call(child, block, true, paths));
        let link = Link { block, call: call.id.clone() };
        // The state is set just before the calls that are still open settle.
        if call.state() == Status::Unfinished && self.report.state.is_some_and(State::is_running) {
            let (name, subject) = name_and_subject(call);
            self.report.open_calls.push((format!("{name} {subject}"), link));
            return;
        }
        self.mishaps.add(call, &link, is_of_subagent);
        if !call.request.by_user {
            self.tally.add(call, Tense::Past);
        }
        self.files.add(call, block, paths);
        if call.kind() == Category::Command {
            self.report.ran_commands |= !call.folds() && call.state() != Status::Rejected;
            self.report.lacks_exit_codes |= call.outcome.lacks_exit_code;
            self.commands.add(call, link, self.files.edits, paths);
        }
    }

    pub fn finish(self, paths: &Paths) -> Report {
        let mut report = Report { recap: self.tally.recap(), ..self.report };
        self.commands.finish(&mut report, &self.files);
        self.mishaps.finish(&mut report, self.is_cut_short);
        self.files.finish(&mut report, paths);
        report.by_turn = self.turns.map(|turns| turns.finish(&report)).unwrap_or_default();
        report.answer = (!self.answer.is_empty()).then_some((self.answer, self.answer_link));
        report
    }
}
