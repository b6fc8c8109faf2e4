//! The words for what needs attention, what was checked and delivered, and what else went wrong.

use super::{
    LinkTarget,
    sections::{LinkedLine, Section, first_words, heading, plural, signed},
};
use crate::{
    Layout, Role, Row, Style,
    digest::report::{
        Attention, AttentionKind, Check, CheckResult, Delivered, LaterRun, Report, UnseenKind,
    },
    model::{state::State, summary::SummaryLine},
};

fn dim(notes: impl IntoIterator<Item = Option<String>>) -> impl Iterator<Item = Row> {
    notes.into_iter().flatten().map(|note| Row::styled(&note, Style::DIM))
}

fn times(count: usize) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}

fn changed_since(files: usize) -> Option<String> {
    (files > 0).then(|| format!("{} changed since", plural(files, "file")))
}

impl Report {
    pub(super) fn attention_section(&self, layout: &Layout) -> Section {
        let entries = self.attention.iter().map(|attention| {
            (attention.line(layout), attention.link.clone().map(LinkTarget::Conversation))
        });
        Section { pace: usize::MAX, ..Section::new(heading("Needs attention"), entries) }
    }

    pub(super) fn open_calls_section(&self, layout: &Layout) -> Section {
        // The state does not tell which of several calls waits.
        let (sign, style) = match (self.state, self.open_calls.len()) {
            (Some(State::Waiting), 1) => ("?", layout.style(Role::Attention)),
            _ => (layout.glyphs.overdue, Style::PLAIN),
        };
        let entries = self.open_calls.iter().map(|(words, link)| {
            (signed(sign, style, words), Some(LinkTarget::Conversation(link.clone())))
        });
        Section::new(heading("Open calls"), entries)
    }

    pub(super) fn checks_section(&self, layout: &Layout) -> Section {
        let entries = self
            .checks
            .iter()
            .map(|check| (check.line(layout), Some(LinkTarget::Conversation(check.link.clone()))));
        let mut section = Section::new(heading("Checks"), entries);
        if self.lacks_a_current_check() {
            let words = "No check ran after the last change";
            section.footers.push((signed("!", layout.style(Role::Attention), words), None));
        }
        section
    }

    /// A command after a check may have changed nothing, so it is no ground for this claim.
    pub(super) fn lacks_a_current_check(&self) -> bool {
        let has_changes = self.net_files().next().is_some()
            || self.unseen.iter().any(|unseen| unseen.kind != UnseenKind::Skipped);
        has_changes && !self.checks.iter().any(|check| check.files_changed_since == 0)
    }

    /// The count of the failures and stopped calls that need no attention.
    pub(crate) fn other_mishaps(&self) -> Option<String> {
        let is_failed_call = |attention: &&Attention| {
            !matches!(attention.kind, AttentionKind::Error | AttentionKind::Unfinished)
        };
        let mut shown: Vec<_> = self.attention.iter().filter(is_failed_call).collect();
        shown.dedup_by_key(|attention| &attention.link);
        let repeats = |attention: &&Attention| {
            attention.failure.as_ref().map_or(1, |failure| failure.failures)
        };
        let failed = self.recap?.failed.saturating_sub(shown.iter().map(repeats).sum());
        let open = self.attention.iter().filter(|attention| {
            attention.kind == AttentionKind::Unfinished && attention.link.is_some()
        });
        let stopped = self.recap?.stopped.saturating_sub(open.count());
        let noun = if self.attention.is_empty() { "call" } else { "other call" };
        let word = match &self.stopped[..] {
            [first, rest @ ..] if rest.iter().all(|call| call.status == first.status) => {
                first.word()
            }
            _ => "stopped",
        };
        let were = if stopped == 1 { "was" } else { "were" };
        Some(match (failed, stopped) {
            (0, 0) => return None,
            (0, _) => format!("{} {were} {word}", plural(stopped, noun)),
            (_, 0) => format!("{} failed on the way", plural(failed, noun)),
            _ => format!("{} failed on the way, and {stopped} {were} {word}", plural(failed, noun)),
        })
    }
}

impl Attention {
    pub(super) fn sign(&self, layout: &Layout) -> (&'static str, Style) {
        match self.kind {
            AttentionKind::Unfinished => (layout.glyphs.stopped, layout.style(Role::Attention)),
            _ => (layout.glyphs.failed, layout.style(Role::Failure)),
        }
    }

    fn line(&self, layout: &Layout) -> SummaryLine {
        let (sign, style) = self.sign(layout);
        let mut line = signed(sign, style, &self.subject);
        line.below = self.cause.as_ref().map(|cause| Row::styled(cause, Style::PLAIN));
        let note = match (self.kind, &self.failure) {
            (_, Some(failure)) if !failure.has_run => Some("did not run".to_owned()),
            (_, Some(failure)) => failure.exit_code.map(|code| format!("exit {code}")),
            (AttentionKind::Subagent, _) => Some("subagent failed".to_owned()),
            (AttentionKind::Unfinished, _) if self.link.is_some() => Some("unfinished".to_owned()),
            _ => None,
        };
        line.notes.extend(note.map(|note| Row::styled(&note, style)));
        if let Some(failure) = &self.failure {
            let later = failure.later.map(|later| match later {
                LaterRun::NarrowerPassed => "a narrower run passed later".to_owned(),
                LaterRun::Unclear => "a later run hid its result".to_owned(),
            });
            line.notes.extend(dim([
                (!failure.skipped.is_empty())
                    .then(|| format!("{} did not run", failure.skipped.join(", "))),
                later,
                changed_since(failure.files_changed_since),
                (failure.failures > 1).then(|| format!("failed {}", times(failure.failures))),
            ]));
        }
        line
    }
}

impl Check {
    fn line(&self, layout: &Layout) -> SummaryLine {
        let (sign, role) = match self.result {
            CheckResult::Passed => (layout.glyphs.succeeded, Role::Success),
            CheckResult::Failed => (layout.glyphs.failed, Role::Failure),
            CheckResult::Unknown => ("?", Role::Attention),
        };
        let mut line = signed(sign, layout.style(role), &self.command);
        let by_command = || {
            (self.changing_commands_since > 0)
                .then(|| "a command may have changed files since".to_owned())
        };
        line.notes.extend(dim([
            (self.result == CheckResult::Unknown).then(|| "result hidden".to_owned()),
            changed_since(self.files_changed_since).or_else(by_command),
            self.is_in_hook.then(|| "in a Git hook".to_owned()),
            (self.earlier_failures > 0)
                .then(|| format!("failed {} before", times(self.earlier_failures))),
        ]));
        line
    }
}

impl Delivered {
    /// What reaches furthest comes first, and the latest of each kind.
    pub(super) fn section(&self) -> Section {
        let entry =
            |text: &str| -> LinkedLine { (signed(" ", Style::PLAIN, &first_words(text)), None) };
        let commit = |commit: &crate::digest::report::Commit| {
            entry(&format!("{} {}", commit.hash.as_deref().unwrap_or_default(), commit.subject))
        };
        let pushed = (!self.pushes.is_empty())
            .then(|| entry(&format!("Pushed to {}", self.pushes.join(", "))));
        let furthest = self
            .releases
            .iter()
            .rev()
            .chain(self.pull_requests.iter().rev())
            .map(|text| entry(text));
        let mut title = heading("Delivered");
        let counts = [(self.commits.len(), "commit"), (self.pull_requests.len(), "pull request")];
        let counts: Vec<_> = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| plural(count, noun))
            .collect();
        title
            .notes
            .extend((!counts.is_empty()).then(|| Row::styled(&counts.join(", "), Style::PLAIN)));
        Section::new(title, furthest.chain(pushed).chain(self.commits.iter().rev().map(commit)))
    }
}
