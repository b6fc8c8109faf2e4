//! Gathers a report from the blocks of a conversation, or of one turn.

use std::{collections::VecDeque, time::SystemTime};

use super::{
    commands::Commands,
    files::FileTracker,
    paths::Paths,
    report::{Link, Report, StoppedCall},
};
use crate::{
    Call, Category, Status,
    model::{
        block::Content,
        call::{Reply, Timing},
    },
    rules::{recap::Tally, summary::Tense},
};

/// Older stopped calls and failed subagents are only counted.
const MOST_STOPPED: usize = 100;
const MOST_MODELS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct ReportBuilder {
    pub report: Report,
    pub files: FileTracker,
    commands: Commands,
    tally: Tally,
    stopped: VecDeque<StoppedCall>,
    /// The last message. Blocks do not tell where a message begins, so it is taken
    /// from the events.
    answer: String,
    /// Whether more text would continue that message.
    pub is_speaking: bool,
    /// Where the last run of prose begins, and whether the last block was part of it.
    answer_link: Link,
    follows_prose: bool,
    /// Whether the agent has said or done anything.
    pub is_begun: bool,
}

impl ReportBuilder {
    pub fn new(keeps_edits: bool) -> Self {
        Self { files: FileTracker::new(keeps_edits), ..Self::default() }
    }

    pub fn add_model(&mut self, model: &str) {
        let models = &mut self.report.models;
        if models.len() < MOST_MODELS && !models.iter().any(|known| known == model) {
            models.push(model.to_owned());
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

    pub fn add(&mut self, content: &Content, block: usize, now: Option<SystemTime>, paths: &Paths) {
        let (report, link) = (&mut self.report, Link { block, call: String::new() });
        report.started = report.started.or(now);
        match content {
            Content::Prompt(text) => {
                report.title = Some(super::title::of_prompt(text).to_owned());
                report.went_on |= !text.starts_with('/');
                self.files.end_turn();
            }
            Content::Prose(_) => {
                if !self.follows_prose {
                    self.answer_link = link;
                }
                (report.error, report.went_on, report.was_interrupted) = (None, false, false);
            }
            Content::Error(text) => report.error = Some((text.clone(), link)),
            Content::Plan(plan) => report.plan.clone_from(&plan.steps),
            Content::Group(calls) => {
                for call in calls {
                    self.add_to_ending(call);
                    self.add_call(call, block, paths);
                }
            }
            _ => {}
        }
        self.follows_prose = matches!(content, Content::Prose(_));
    }

    /// What a call of the main agent tells of how the conversation stands.
    fn add_to_ending(&mut self, call: &Call) {
        let report = &mut self.report;
        if let (Some(Reply::Plan(plan)), Status::Succeeded) = (&call.outcome.reply, call.state()) {
            report.plan.clone_from(&plan.steps);
        }
        if !call.request.by_user && call.context.timing != Timing::Late {
            (report.error, report.went_on, report.was_interrupted) = (None, true, false);
        }
    }

    fn add_call(&mut self, call: &Call, block: usize, paths: &Paths) {
        call.children().for_each(|child| self.add_call(child, block, paths));
        if !call.request.by_user {
            self.tally.add(call, Tense::Past);
        }
        self.files.add(call, block, paths);
        if call.kind() == Category::Command {
            self.report.ran_commands |= !call.folds() && call.state() != Status::Rejected;
            self.report.lacks_exit_codes |= call.outcome.lacks_exit_code;
            self.commands.add(call, block, self.files.edits, paths);
        }
        if call.kind() == Category::Agent && call.state() == Status::Failed {
            let task =
                call.request.subject.clone().or(call.request.name.clone()).unwrap_or_default();
            self.report.failed_subagents.truncate(MOST_STOPPED - 1);
            self.report.failed_subagents.insert(0, (task, Link { block, call: call.id.clone() }));
        }
        if call.state().is_stopped() {
            let subject =
                call.request.subject.clone().unwrap_or_else(|| call.request.targets.join(", "));
            let name = call.request.name.clone().unwrap_or_else(|| "Tool".to_owned());
            self.stopped.retain(|old| (&old.name, &old.subject) != (&name, &subject));
            self.stopped.truncate(MOST_STOPPED - 1);
            let link = Link { block, call: call.id.clone() };
            self.stopped.push_front(StoppedCall { name, subject, status: call.state(), link });
        }
    }

    pub fn finish(mut self, paths: &Paths) -> Report {
        let (failing, recovered) = self.commands.finish(self.files.edits);
        self.files.finish(&mut self.report, paths);
        Report {
            answer: (!self.answer.is_empty()).then_some((self.answer, self.answer_link)),
            failing,
            recovered,
            stopped: self.stopped.into(),
            recap: self.tally.recap(),
            ..self.report
        }
    }
}
