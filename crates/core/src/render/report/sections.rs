//! The words of a summary. Nothing is cut or left out here.

use super::LinkTarget;
use crate::{
    Layout, Row, Style,
    digest::report::{ChangeKind, ChangedFile, PatchObstacle, Report, Unseen, UnseenKind},
    model::{diff::LineCounts, plan::Plan, summary::SummaryLine},
    render::diff,
    rules::summary::{Phrases, Tense},
    transcript::turns::Scope,
};

/// A line, and where it leads.
pub(crate) type LinkedLine = (SummaryLine, Option<LinkTarget>);

pub(crate) struct Section {
    pub heading: SummaryLine,
    pub entries: Vec<LinkedLine>,
    /// What follows the entries, and is never left out.
    pub footers: Vec<LinkedLine>,
    /// How many entries it gets in each round of sharing a screen.
    pub pace: usize,
}

impl Section {
    pub(super) fn new(heading: SummaryLine, entries: impl Iterator<Item = LinkedLine>) -> Self {
        Self { heading, entries: entries.collect(), footers: Vec::new(), pace: 1 }
    }
}

impl Report {
    pub(crate) fn answer_heading(&self) -> SummaryLine {
        heading(match self.state {
            _ if !self.went_on => "Last answer",
            Some(state) if state.is_running() => "Last message so far",
            _ => "Last message, before the end",
        })
    }

    /// The runs of phrases under the title.
    pub(crate) fn header(&self, layout: &Layout) -> impl Iterator<Item = Vec<String>> {
        let turns = match self.scope {
            Scope::Turns(first, last) if first == last => {
                Some(format!("turn {first} of {}", self.turns))
            }
            Scope::Turns(first, last) => Some(format!("turns {first} to {last} of {}", self.turns)),
            Scope::Whole => (self.turns > 1).then(|| format!("{} turns", self.turns)),
        };
        let models = Some(self.models.join(", ")).filter(|models| !models.is_empty());
        let branch = self.branch.as_ref().map(|branch| format!("on {branch}"));
        let short = |text: String| layout.fit(Row::styled(&text, Style::PLAIN)).text().to_owned();
        let state = self
            .state
            .filter(|state| state.is_running())
            .map(|state| format!("still {}", state.word()));
        let about =
            [state, self.agent.clone(), models, branch, turns].into_iter().flatten().map(short);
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
        let steps = self.plan.iter().filter(|step| step.is_open());
        let steps =
            steps.map(|step| (signed(step.checkbox().trim_end(), Style::PLAIN, &step.text), None));
        let progress = Plan { steps: self.plan.clone(), before: Vec::new() }.progress();
        let plan =
            SummaryLine { notes: vec![Row::styled(&progress, Style::DIM)], ..heading("Plan") };

        let sections = [
            self.attention_section(layout),
            self.open_calls_section(layout),
            self.checks_section(layout),
            self.files_section(layout),
            self.delivered.section(),
            Section::new(plan, steps),
        ];
        sections
            .into_iter()
            .filter(|section| section.entries.len() + section.footers.len() > 0)
            .collect()
    }

    fn files_section(&self, layout: &Layout) -> Section {
        // Where not all files fit, those that changed most say most.
        let mut files: Vec<(usize, &ChangedFile)> = self.net_files().collect();
        let size = |file: &ChangedFile| file.lines.map_or(0, |lines| lines.added + lines.removed);
        files.sort_by_key(|(_, file)| (file.is_outside, std::cmp::Reverse(size(file))));
        let aside = self.files.len() - files.len();
        let entries =
            files.iter().map(|(at, file)| (file.line(layout), Some(LinkTarget::File(*at))));

        let remark = |text: &str| signed(" ", Style::PLAIN, text);
        let unseen = |kind| {
            let all: Vec<&Unseen> =
                self.unseen.iter().filter(|unseen| unseen.kind == kind).collect();
            let (first, more) = all.split_first()?;
            let mut line = remark(&first.text);
            if kind == UnseenKind::Command {
                let mut commands: Vec<_> =
                    all.iter().map(|unseen| shortened(layout, &unseen.text)).collect();
                // Once they are shortened, several can read the same.
                commands.dedup();
                let lead = if files.is_empty() { "By" } else { "Also by" };
                line = remark(&format!(
                    "{lead} {}: {}",
                    plural(all.len(), "command"),
                    commands.join(", ")
                ));
            } else if !more.is_empty() {
                line.notes.push(Row::styled(&format!("+{} more", more.len()), Style::DIM));
            }
            Some((line, first.link.clone().map(LinkTarget::Conversation)))
        };
        let kinds = [UnseenKind::Command, UnseenKind::Subagent, UnseenKind::Skipped];
        let mut footers: Vec<_> = kinds.into_iter().filter_map(unseen).collect();
        if aside > 0 {
            let words =
                format!("{} set aside: plans, memory or temporary files", plural(aside, "file"));
            footers.push((
                SummaryLine { subject: Row::styled(&words, Style::DIM), ..remark("") },
                None,
            ));
        }
        Section { footers, pace: 3, ..Section::new(self.files_heading(layout), entries) }
    }

    pub(super) fn files_heading(&self, layout: &Layout) -> SummaryLine {
        let files = || self.net_files().map(|(_, file)| file);
        let mut line = match files().count() {
            0 => heading("No edits in the log"),
            count => heading(&format!("{} changed", plural(count, "file"))),
        };
        let is_net = files().all(|file| file.hunks.is_ok());
        let sum = files().filter_map(|file| file.lines).reduce(LineCounts::plus);
        line.notes.extend(sum.map(|lines| counts(layout, lines, is_net)));
        line
    }
}

/// So that several commands fit a row, each keeps its first words and its last.
pub(super) fn shortened(layout: &Layout, command: &str) -> String {
    const MOST_BYTES: usize = 40;
    let words: Vec<&str> = command.split_whitespace().collect();
    match words[..] {
        [program, second, _, .., last] if command.len() > MOST_BYTES => {
            let second =
                if second.len() > MOST_BYTES / 2 { String::new() } else { format!(" {second}") };
            format!("{program}{second} {} {last}", layout.glyphs.ellipsis)
        }
        _ => command.to_owned(),
    }
}

impl ChangedFile {
    pub(crate) fn line(&self, layout: &Layout) -> SummaryLine {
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
            kind.into_iter().chain(self.changed_between.then_some("something else changed it too"));
        line.notes.extend(notes.map(|note| Row::styled(note, Style::DIM)));
        line
    }
}

fn counts(layout: &Layout, lines: LineCounts, is_net: bool) -> Row {
    let mut row = Row::styled(if is_net { "" } else { "about " }, Style::DIM);
    row.append(&diff::counts(layout, lines));
    row
}

pub(super) fn heading(words: &str) -> SummaryLine {
    SummaryLine { subject: Row::styled(words, Style::BOLD), ..SummaryLine::default() }
}

pub(super) fn signed(sign: &str, style: Style, subject: &str) -> SummaryLine {
    let mut lead = Row::styled(sign, style);
    lead.push(" ", Style::PLAIN);
    SummaryLine {
        lead,
        subject: Row::styled(subject.trim(), Style::PLAIN),
        ..SummaryLine::default()
    }
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The beginning of a prompt or a task, on one line.
pub fn first_words(text: &str) -> String {
    const MOST_BYTES: usize = 300;
    let text = text.trim();
    text[..text.floor_char_boundary(MOST_BYTES)].split_whitespace().collect::<Vec<_>>().join(" ")
}
