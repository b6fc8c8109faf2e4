//! What went wrong apart from commands: subagents that failed, calls that were stopped, a bad end.

use super::report::{Attention, AttentionKind, Link, Report, StoppedCall};
use crate::{Call, Category, Status, model::call::Timing, script::verdicts::shown};

/// Older stopped calls and failed subagents are only counted.
const MOST_KEPT: usize = 100;

/// Each list has the latest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Mishaps {
    stopped: Vec<StoppedCall>,
    /// How many calls were counted as stopped, and then again with their end.
    ended_later: usize,
    subagents: Vec<FailedSubagent>,
    /// The main agent's calls that got no result, and after which it did nothing more.
    left_open: Vec<Attention>,
}

#[derive(Clone, Debug)]
struct FailedSubagent {
    attention: Attention,
    /// Whether it was refused at once, as one of an unknown type is. Any later one makes up for that.
    never_started: bool,
    is_redone: bool,
}

impl Mishaps {
    /// The main agent says or does something new.
    pub fn go_on(&mut self) {
        self.left_open.clear();
    }

    pub fn add(&mut self, call: &Call, link: &Link, is_of_subagent: bool) {
        // The end of a command can come after it was given up.
        if call.context.timing == Timing::Late {
            self.ended_later += self.stopped.extract_if(.., |old| old.link.call == call.id).count();
        }
        let is_subagent = call.kind() == Category::Agent;
        if !is_subagent && !call.state().is_stopped() {
            return;
        }
        let (name, subject) = name_and_subject(call);
        let attention =
            |kind, subject| Attention { link: Some(link.clone()), ..Attention::new(kind, subject) };
        match call.state() {
            Status::Failed => {
                let task = if subject.is_empty() { name } else { subject };
                let cause = last_words(call);
                let attention = Attention { cause, ..attention(AttentionKind::Subagent, task) };
                let is_brief = call.view().duration().is_some_and(|time| time.as_secs() == 0);
                let never_started = is_brief && call.conversation.is_none();
                add_first(
                    &mut self.subagents,
                    FailedSubagent { attention, never_started, is_redone: false },
                );
            }
            Status::Succeeded => {
                for failed in &mut self.subagents {
                    let is_later =
                        failed.attention.link.as_ref().is_some_and(|own| own.block < link.block);
                    failed.is_redone |=
                        is_later && (failed.never_started || failed.attention.subject == subject);
                }
            }
            status if status.is_stopped() => {
                if status == Status::Unfinished
                    && !is_of_subagent
                    && call.context.timing != Timing::Late
                {
                    let command = (call.kind() == Category::Command).then(|| subject.clone());
                    let open = attention(AttentionKind::Unfinished, format!("{name} {subject}"));
                    add_first(&mut self.left_open, Attention { command, ..open });
                }
                self.stopped.retain(|old| (&old.name, &old.subject) != (&name, &subject));
                add_first(
                    &mut self.stopped,
                    StoppedCall { name, subject, status, link: link.clone() },
                );
            }
            _ => {}
        }
    }

    /// `is_cut_short` says that the input ends in the middle of its last turn.
    pub fn finish(self, report: &mut Report, is_cut_short: bool) {
        report.stopped = self.stopped;
        if let Some(recap) = &mut report.recap {
            recap.stopped = recap.stopped.saturating_sub(self.ended_later);
        }
        for FailedSubagent { attention: failed, is_redone, .. } in self.subagents {
            report.failed_subagents.push(failed.subject.clone());
            report.attention.extend((!is_redone).then_some(failed));
        }
        let mut end = Vec::from_iter(report.error.as_ref().map(|(text, link)| Attention {
            cause: Some(text.trim().to_owned()),
            link: Some(link.clone()),
            ..Attention::new(AttentionKind::Error, "Ended with an error".to_owned())
        }));
        let unfinished = |words: &str| Attention::new(AttentionKind::Unfinished, words.to_owned());
        end.extend(report.was_interrupted.then(|| unfinished("The last turn was interrupted")));
        end.extend(self.left_open.into_iter().rev());
        if end.is_empty() && is_cut_short {
            end.push(unfinished("The last turn never ended"));
        }
        // Whatever else stands, a bad end says that the work was not over.
        report.attention.splice(..0, end);
    }
}

pub(super) fn name_and_subject(Call { request, .. }: &Call) -> (String, String) {
    let name = request.name.clone().unwrap_or_else(|| "Tool".to_owned());
    (name, request.subject.clone().unwrap_or_else(|| request.targets.join(", ")))
}

fn add_first<T>(list: &mut Vec<T>, item: T) {
    list.truncate(MOST_KEPT - 1);
    list.insert(0, item);
}

/// The first line of a failed subagent's result, or else the reason that its agent gave.
fn last_words(call: &Call) -> Option<String> {
    let text = call.view().result_text();
    let first = text.lines().map(shown).find(|line| !line.is_empty());
    first.map(|line| line.into_owned()).or(call.outcome.reason.clone())
}
