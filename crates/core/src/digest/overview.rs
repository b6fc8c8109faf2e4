//! A report as one screen: a header, then sections that share the rows.

use super::report::{ChangedFile, FailedCommand, Fate, Lack, LineCounts, Link, Report, Since};
use crate::{
    Block, Color, Layout, Row, Style,
    model::{
        block::Content,
        plan::Plan,
        summary::{Entry, Line},
    },
    rules::summary::{Phrases, Tense},
};

const RED: Style = Style::PLAIN.fg(Color::RED);
const GREEN: Style = Style::PLAIN.fg(Color::GREEN);
const YELLOW: Style = Style::PLAIN.fg(Color::YELLOW);
const MOST_ANSWER_ROWS: usize = 8;

/// A piece of a drawn report.
#[derive(Clone, Debug)]
pub struct Part {
    /// What is drawn.
    pub block: Block,
    /// What it stands for.
    pub lead: Option<Lead>,
}

/// Where a part of a report leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lead {
    /// To the file with this index in the report.
    File(usize),
    /// Into the conversation.
    Conversation(Link),
}

impl Part {
    pub(super) fn new(entry: Entry, lead: Option<Lead>) -> Self {
        Self { block: Block { content: Content::Entry(Box::new(entry)), gap: false }, lead }
    }

    pub(super) fn line(line: Line, lead: Option<Lead>) -> Self {
        Self::new(Entry::Line(line), lead)
    }
}

struct Section {
    heading: Line,
    parts: Vec<Part>,
    /// How many rows each part takes at most, and how many parts it gets in each round.
    part_rows: usize,
    pace: usize,
    shown: usize,
}

impl Section {
    fn new(heading: Line, parts: impl Iterator<Item = Part>) -> Self {
        Self { heading, parts: parts.collect(), part_rows: 1, pace: 1, shown: 0 }
    }
}

impl Report {
    /// The summary, in `height` rows if that leaves one for each section. Without a height,
    /// nothing is left out.
    pub fn summary(&self, layout: &Layout, height: Option<usize>) -> Vec<Part> {
        let height = height.unwrap_or(usize::MAX);
        let (mut parts, mut ending) = (self.header(layout), self.ending(layout));
        let mut sections = self.sections(layout);
        let rows = |parts: &[Part]| {
            parts.iter().map(|part| layout.block(&part.block).len()).sum::<usize>()
        };
        let answers = usize::from(self.answer.is_some());
        let headings = rows(&ending) + sections.len() + answers;
        let least =
            headings + answers + sections.iter().map(|section| section.part_rows).sum::<usize>();
        // On a small screen the empty rows go first, and then the header from its end.
        let gaps = sections.len() + usize::from(!ending.is_empty()) + answers;
        let gap = rows(&parts) + least + 2 * gaps <= height;
        while parts.len() > 1 && rows(&parts) + least > height {
            parts.pop();
        }
        let fixed = rows(&parts) + headings + if gap { gaps } else { 0 };
        let answer_rows = self.answer.as_ref().map_or(0, |(text, _)| {
            rows(&[Part::new(Entry::Markdown(text.clone(), MOST_ANSWER_ROWS), None)])
        });
        let answer_rows = share(&mut sections, answer_rows, height.saturating_sub(fixed));

        let mut set_off = |mut more: Vec<Part>| {
            more.iter_mut().take(1).for_each(|first| first.block.gap = gap);
            parts.extend(more);
        };
        for Section { mut heading, mut parts, shown, .. } in sections {
            if shown > 0 && shown < parts.len() {
                heading
                    .notes
                    .push(Row::styled(&format!("{} not shown", parts.len() - shown), Style::DIM));
            }
            parts.truncate(shown);
            parts.insert(0, Part::line(heading, None));
            set_off(parts);
        }
        set_off(std::mem::take(&mut ending));
        if let Some((text, link)) = self.answer.as_ref().filter(|_| answer_rows > 0) {
            let lead = Some(Lead::Conversation(link.clone()));
            let title = if self.went_on { "Last message, before the end" } else { "Last answer" };
            let answer = Part::new(Entry::Markdown(text.clone(), answer_rows), lead.clone());
            set_off(vec![Part::line(heading(title), lead), answer]);
        }
        parts
    }

    fn header(&self, layout: &Layout) -> Vec<Part> {
        let title = self.title.as_ref().map(|title| Line {
            lead: Row::styled("> ", Style::BOLD.fg(Color::CYAN)),
            subject: Row::styled(title, Style::BOLD),
            ..Line::default()
        });
        let turns = match self.turn {
            Some(turn) => Some(format!("turn {turn} of {}", self.turns)),
            None => (self.turns > 1).then(|| format!("{} turns", self.turns)),
        };
        let models = Some(self.models.join(", ")).filter(|models| !models.is_empty());
        let branch = self.branch.as_ref().map(|branch| format!("on {branch}"));
        let short = |text: String| layout.fit(Row::styled(&text, Style::PLAIN)).text().to_owned();
        let about = [self.agent.clone(), models, branch, turns].into_iter().flatten().map(short);
        let mut about: Vec<String> = about.chain(self.spent.phrases()).collect();
        if let Some(cost) = about.last_mut().filter(|_| self.is_cost_behind) {
            cost.insert_str(0, "at least ");
        }
        let mut count = self
            .recap
            .map(|recap| recap.phrases(&Phrases::ENGLISH, Tense::Past))
            .unwrap_or_default();
        count.extend(self.lacks_exit_codes.then(|| "no exit codes in this input".to_owned()));
        let phrases = [about, count].into_iter().filter(|phrases| !phrases.is_empty());
        let entries = title.map(Entry::Line).into_iter().chain(phrases.map(Entry::Phrases));
        entries.map(|entry| Part::new(entry, None)).collect()
    }

    fn sections(&self, layout: &Layout) -> Vec<Section> {
        let glyphs = layout.glyphs;
        let leading = |line, link: &Link| Part::line(line, Some(Lead::Conversation(link.clone())));
        let failing =
            self.failing.iter().map(|command| leading(failing(layout, command), &command.link));
        let recovered = self.recovered.iter().map(|command| {
            let notes =
                vec![Row::styled(&format!("failed {}", times(command.failures)), Style::DIM)];
            leading(
                Line { notes, ..signed(glyphs.succeeded, GREEN, &command.brief) },
                &command.link,
            )
        });
        let subagents = (self.failed_subagents.iter())
            .map(|(task, link)| leading(signed(glyphs.failed, RED, task), link));
        let stopped = self.stopped.iter().map(|call| {
            let mut line = signed(glyphs.stopped, YELLOW, &call.subject);
            line.lead.push(&call.name, Style::BOLD);
            line.lead.push(" ", Style::PLAIN);
            leading(Line { notes: vec![Row::styled(call.word(), YELLOW)], ..line }, &call.link)
        });
        let steps = self.plan.iter().filter(|step| step.is_open());
        let steps = steps.map(|step| {
            Part::line(signed(step.checkbox().trim_end(), Style::PLAIN, &step.text), None)
        });
        let progress = Plan { steps: self.plan.clone(), before: Vec::new() }.progress();
        let plan = Line { notes: vec![Row::styled(&progress, Style::DIM)], ..heading("Plan") };

        // Where not all files fit, those that changed most say most.
        let mut files: Vec<(usize, &ChangedFile)> = self.files.iter().enumerate().collect();
        let size = |file: &ChangedFile| file.lines.map_or(0, |lines| lines.added + lines.removed);
        files.sort_by_key(|(_, file)| (file.is_outside, std::cmp::Reverse(size(file))));
        let files =
            files.into_iter().map(|(at, file)| Part::line(file.line(layout), Some(Lead::File(at))));

        let counted = |words: &str, count, noun| heading(&words.replace('#', &plural(count, noun)));
        let sections = [
            Section { pace: 3, ..Section::new(self.files_heading(), files) },
            Section {
                part_rows: 2,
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
        sections.into_iter().filter(|section| !section.parts.is_empty()).collect()
    }

    pub(super) fn files_heading(&self) -> Line {
        let mut line = heading(&format!("{} changed", plural(self.files.len(), "file")));
        let known = self.files.iter().filter_map(|file| file.lines);
        let is_net = self.files.iter().all(|file| file.hunks.is_ok());
        line.notes.extend(known.reduce(LineCounts::plus).map(|lines| counts(lines, is_net)));
        line
    }

    fn ending(&self, layout: &Layout) -> Vec<Part> {
        let error = self.error.as_ref().map(|(text, link)| {
            let mut line = signed(layout.glyphs.failed, RED, "");
            line.subject = Row::styled("Ended with an error", Style::BOLD);
            line.below = Some(Row::styled(&format!("    {}", text.trim()), Style::PLAIN));
            Part::line(line, Some(Lead::Conversation(link.clone())))
        });
        let interruption = self.was_interrupted.then(|| {
            let subject = Row::styled("Interrupted", Style::BOLD);
            Part::line(Line { subject, ..signed(layout.glyphs.stopped, YELLOW, "") }, None)
        });
        error.into_iter().chain(interruption).collect()
    }
}

/// Hands out `rows` in rounds, so that no section starves another. Returns the answer's rows.
fn share(sections: &mut [Section], answer_needs: usize, mut rows: usize) -> usize {
    let mut answer = 0;
    loop {
        let before = rows;
        for section in sections.iter_mut() {
            // The first round gives each section one part.
            let pace = if section.shown == 0 { 1 } else { section.pace };
            let more = pace.min(section.parts.len() - section.shown).min(rows / section.part_rows);
            section.shown += more;
            rows -= more * section.part_rows;
        }
        if answer < answer_needs && rows > 0 {
            (answer, rows) = (answer + 1, rows - 1);
        }
        if rows == before {
            return answer;
        }
    }
}

impl ChangedFile {
    pub(super) fn line(&self, layout: &Layout) -> Line {
        let mut line = Line { keeps_end: true, ..signed(" ", Style::PLAIN, &self.path) };
        if let Fate::Moved(from) = &self.fate {
            let title = format!("{from} {} {}", layout.glyphs.arrow, self.path);
            line.subject = Row::styled(&title, Style::PLAIN);
        }
        line.notes.extend(self.lines.map(|lines| counts(lines, self.hunks.is_ok())));
        let fate = match (&self.fate, &self.hunks) {
            (Fate::Created, _) => Some("new file"),
            (Fate::Deleted, _) => Some("deleted"),
            (_, Err(Lack::OldText)) => Some("old text unknown"),
            (_, Err(Lack::Binary)) => Some("binary file"),
            _ => None,
        };
        let notes =
            fate.into_iter().chain(self.changed_between.then_some("also changed otherwise"));
        line.notes.extend(notes.map(|note| Row::styled(note, Style::DIM)));
        line
    }
}

fn failing(layout: &Layout, command: &FailedCommand) -> Line {
    let mut line = signed(layout.glyphs.failed, RED, &command.brief);
    line.notes.extend(command.exit_code.map(|code| Row::styled(&format!("exit {code}"), RED)));
    let since = match command.since {
        Since::Edits => Some("before later edits".to_owned()),
        Since::SimilarPassed => Some("a similar run passed later".to_owned()),
        Since::UnclearRun => Some("a later run hid its result".to_owned()),
        Since::Nothing | Since::Passed => None,
    };
    let repeats = (command.failures > 1).then(|| format!("failed {}", times(command.failures)));
    line.notes.extend(since.into_iter().chain(repeats).map(|note| Row::styled(&note, Style::DIM)));
    line.below =
        command.cause.as_ref().map(|cause| Row::styled(&format!("    {cause}"), Style::PLAIN));
    line
}

fn counts(lines: LineCounts, is_net: bool) -> Row {
    let mut row = Row::styled(if is_net { "" } else { "about " }, Style::DIM);
    row.push(&format!("+{}", lines.added), GREEN);
    row.push(" ", Style::PLAIN);
    row.push(&format!("-{}", lines.removed), RED);
    row
}

fn heading(words: &str) -> Line {
    Line { subject: Row::styled(words, Style::BOLD), ..Line::default() }
}

fn signed(sign: &str, style: Style, subject: &str) -> Line {
    let mut lead = Row::styled(sign, style);
    lead.push(" ", Style::PLAIN);
    Line { lead, subject: Row::styled(subject.trim(), Style::PLAIN), ..Line::default() }
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn times(count: usize) -> String {
    if count == 1 { "once".to_owned() } else { format!("{count} times") }
}
