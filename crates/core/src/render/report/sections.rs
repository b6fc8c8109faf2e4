//! The words of a summary. Nothing is cut or left out here.

use super::LinkTarget;
use crate::{
    Color, Layout, Row, Style,
    digest::report::{
        AfterFailure, ChangeKind, ChangedFile, FailedCommand, Link, PatchObstacle, Report,
    },
    model::{diff::LineCounts, plan::Plan, summary::SummaryLine},
    render::diff,
    rules::summary::{Phrases, Tense},
};

const RED: Style = Style::PLAIN.fg(Color::RED);
const GREEN: Style = Style::PLAIN.fg(Color::GREEN);
const YELLOW: Style = Style::PLAIN.fg(Color::YELLOW);

/// A line, and where it leads.
pub(crate) type LinkedLine = (SummaryLine, Option<LinkTarget>);

pub(crate) struct Section {
    pub heading: SummaryLine,
    pub entries: Vec<LinkedLine>,
    /// How many rows each entry takes at most, and how many entries it gets in each round.
    pub entry_rows: usize,
    pub pace: usize,
}

impl Section {
    fn new(heading: SummaryLine, entries: impl Iterator<Item = LinkedLine>) -> Self {
        Self { heading, entries: entries.collect(), entry_rows: 1, pace: 1 }
    }
}

impl Report {
    pub(crate) fn answer_heading(&self) -> SummaryLine {
        heading(if self.went_on { "Last message, before the end" } else { "Last answer" })
    }

    /// The runs of phrases under the title.
    pub(crate) fn header(&self, layout: &Layout) -> impl Iterator<Item = Vec<String>> {
        let turns = match self.turn {
            Some(turn) => Some(format!("turn {turn} of {}", self.turns)),
            None => (self.turns > 1).then(|| format!("{} turns", self.turns)),
        };
        let models = Some(self.models.join(", ")).filter(|models| !models.is_empty());
        let branch = self.branch.as_ref().map(|branch| format!("on {branch}"));
        let short = |text: String| layout.fit(Row::styled(&text, Style::PLAIN)).text().to_owned();
        let about = [self.agent.clone(), models, branch, turns].into_iter().flatten().map(short);
        let mut about: Vec<String> = about.chain(self.spent.phrases()).collect();
        if self.is_cost_behind
            && let Some(cost) = about.last_mut()
        {
            cost.insert_str(0, "at least ");
        }
        let mut count = self
            .recap
            .map(|recap| recap.phrases(&Phrases::ENGLISH, Tense::Past))
            .unwrap_or_default();
        count.extend(self.lacks_exit_codes.then(|| "no exit codes in this input".to_owned()));
        [about, count].into_iter().filter(|phrases| !phrases.is_empty())
    }

    pub(crate) fn sections(&self, layout: &Layout) -> Vec<Section> {
        let glyphs = layout.glyphs;
        let leading = |line, link: &Link| (line, Some(LinkTarget::Conversation(link.clone())));
        let failing =
            self.failing.iter().map(|command| leading(failing(layout, command), &command.link));
        let recovered = self.recovered.iter().map(|command| {
            let notes =
                vec![Row::styled(&format!("failed {}", times(command.failures)), Style::DIM)];
            leading(
                SummaryLine { notes, ..signed(glyphs.succeeded, GREEN, &command.brief) },
                &command.link,
            )
        });
        let subagents = (self.failed_subagents.iter())
            .map(|(task, link)| leading(signed(glyphs.failed, RED, &first_words(task)), link));
        let stopped = self.stopped.iter().map(|call| {
            let mut line = signed(glyphs.stopped, YELLOW, &call.subject);
            line.lead.push(&call.name, Style::BOLD);
            line.lead.push(" ", Style::PLAIN);
            leading(
                SummaryLine { notes: vec![Row::styled(call.word(), YELLOW)], ..line },
                &call.link,
            )
        });
        let steps = self.plan.iter().filter(|step| step.is_open());
        let steps =
            steps.map(|step| (signed(step.checkbox().trim_end(), Style::PLAIN, &step.text), None));
        let progress = Plan { steps: self.plan.clone(), before: Vec::new() }.progress();
        let plan =
            SummaryLine { notes: vec![Row::styled(&progress, Style::DIM)], ..heading("Plan") };

        // Where not all files fit, those that changed most say most.
        let mut files: Vec<(usize, &ChangedFile)> = self.files.iter().enumerate().collect();
        let size = |file: &ChangedFile| file.lines.map_or(0, |lines| lines.added + lines.removed);
        files.sort_by_key(|(_, file)| (file.is_outside, std::cmp::Reverse(size(file))));
        let files =
            files.into_iter().map(|(at, file)| (file.line(layout), Some(LinkTarget::File(at))));

        let counted = |words: &str, count, noun| heading(&words.replace('#', &plural(count, noun)));
        let sections = [
            Section { pace: 3, ..Section::new(self.files_heading(layout), files) },
            Section {
                entry_rows: 2,
                ..Section::new(
                    counted("# failed when last run", self.failing.len(), "command"),
                    failing,
                )
            },
            Section::new(
                counted("# failed, then passed", self.recovered.len(), "command"),
                recovered,
            ),
            Section::new(counted("# failed", self.failed_subagents.len(), "subagent"), subagents),
            Section::new(counted("# stopped", self.stopped.len(), "call"), stopped),
            Section::new(plan, steps),
        ];
        sections.into_iter().filter(|section| !section.entries.is_empty()).collect()
    }

    pub(super) fn files_heading(&self, layout: &Layout) -> SummaryLine {
        let mut line = heading(&format!("{} changed", plural(self.files.len(), "file")));
        let known = self.files.iter().filter_map(|file| file.lines);
        let is_net = self.files.iter().all(|file| file.hunks.is_ok());
        line.notes
            .extend(known.reduce(LineCounts::plus).map(|lines| counts(layout, lines, is_net)));
        line
    }

    pub(crate) fn ending(&self, layout: &Layout) -> Vec<LinkedLine> {
        let error = self.error.as_ref().map(|(text, link)| {
            let mut line = signed(layout.glyphs.failed, RED, "");
            line.subject = Row::styled("Ended with an error", Style::BOLD);
            line.below = Some(Row::styled(text.trim(), Style::PLAIN));
            (line, Some(LinkTarget::Conversation(link.clone())))
        });
        let interruption = self.was_interrupted.then(|| {
            let subject = Row::styled("Interrupted", Style::BOLD);
            (SummaryLine { subject, ..signed(layout.glyphs.stopped, YELLOW, "") }, None)
        });
        error.into_iter().chain(interruption).collect()
    }
}

impl ChangedFile {
    pub(super) fn line(&self, layout: &Layout) -> SummaryLine {
        let mut line = SummaryLine { keeps_end: true, ..signed(" ", Style::PLAIN, &self.path) };
        if let ChangeKind::Moved(from) = &self.kind {
            let title = format!("{from} {} {}", layout.glyphs.arrow, self.path);
            line.subject = Row::styled(&title, Style::PLAIN);
        }
        line.notes.extend(self.lines.map(|lines| counts(layout, lines, self.hunks.is_ok())));
        let kind = match (&self.kind, &self.hunks) {
            (ChangeKind::Created, _) => Some("new file"),
            (ChangeKind::Deleted, _) => Some("deleted"),
            (_, Err(PatchObstacle::OldText)) => Some("old text unknown"),
            (_, Err(PatchObstacle::Binary)) => Some("binary file"),
            _ => None,
        };
        let notes =
            kind.into_iter().chain(self.changed_between.then_some("also changed otherwise"));
        line.notes.extend(notes.map(|note| Row::styled(note, Style::DIM)));
        line
    }
}

fn failing(layout: &Layout, command: &FailedCommand) -> SummaryLine {
    let mut line = signed(layout.glyphs.failed, RED, &command.brief);
    line.notes.extend(command.exit_code.map(|code| Row::styled(&format!("exit {code}"), RED)));
    let since = match command.since {
        AfterFailure::Edits => Some("before later edits".to_owned()),
        AfterFailure::SimilarPassed => Some("a similar run passed later".to_owned()),
        AfterFailure::UnclearRun => Some("a later run hid its result".to_owned()),
        AfterFailure::Nothing | AfterFailure::Passed => None,
    };
    let repeats = (command.failures > 1).then(|| format!("failed {}", times(command.failures)));
    line.notes.extend(since.into_iter().chain(repeats).map(|note| Row::styled(&note, Style::DIM)));
    line.below = command.cause.as_ref().map(|cause| Row::styled(cause, Style::PLAIN));
    line
}

fn counts(layout: &Layout, lines: LineCounts, is_net: bool) -> Row {
    let mut row = Row::styled(if is_net { "" } else { "about " }, Style::DIM);
    row.append(&diff::counts(layout, lines));
    row
}

fn heading(words: &str) -> SummaryLine {
    SummaryLine { subject: Row::styled(words, Style::BOLD), ..SummaryLine::default() }
}

fn signed(sign: &str, style: Style, subject: &str) -> SummaryLine {
    let mut lead = Row::styled(sign, style);
    lead.push(" ", Style::PLAIN);
    SummaryLine {
        lead,
        subject: Row::styled(subject.trim(), Style::PLAIN),
        ..SummaryLine::default()
    }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn times(count: usize) -> String {
    if count == 1 { "once".to_owned() } else { format!("{count} times") }
}

/// The beginning of a prompt or a task, on one line.
pub fn first_words(text: &str) -> String {
    const MOST_BYTES: usize = 300;
    let text = text.trim();
    text[..text.floor_char_boundary(MOST_BYTES)].split_whitespace().collect::<Vec<_>>().join(" ")
}
