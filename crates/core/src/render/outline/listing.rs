//! The lines of a prompt, of output or of a diff, and which of them R10 leaves in view.

use std::ops::Range;

use crate::{
    Layout, Row, Style,
    model::diff::{DiffLine, DiffLines, Sign},
    render::{cut, diff::DiffPage, marker, output},
    rules::{
        budget::{self, Claim, Need},
        cause::Certainty,
    },
    text::terminal,
};

/// A longer line of output is broken into parts, so that a cut can fall within it.
const MOST_PART_BYTES: usize = 1000;

/// Lines that are shown in a fixed font.
#[derive(Debug, Default)]
pub struct Listing {
    lines: Vec<ListingLine>,
    cuts: Vec<(Range<usize>, String)>,
    /// In a diff, the header of the first hunk.
    header: Option<String>,
    pub(super) failure: Option<Certainty>,
}

/// A line of a [`Listing`]. If its row [runs on](Row::runs_on), the next one continues it.
#[derive(Debug)]
pub struct ListingLine {
    /// In a diff, the words that changed are reversed.
    pub row: Row,
    /// In a diff: `+`, `-`, a space, or `@` for the header of a further hunk.
    pub sign: char,
    /// Its number in the file.
    pub number: Option<usize>,
}

/// Consecutive lines of a [`Listing`].
#[derive(Debug)]
pub struct Stretch<'a> {
    /// The lines.
    pub lines: &'a [ListingLine],
    /// If they are cut, the words that stand for them.
    pub marker: Option<&'a str>,
}

impl Listing {
    /// All lines, whether they are cut or not.
    pub fn lines(&self) -> &[ListingLine] {
        &self.lines
    }

    /// The same lines, as stretches that are in view and stretches that are cut.
    pub fn stretches(&self) -> Vec<Stretch<'_>> {
        let (mut stretches, mut at) = (Vec::new(), 0);
        for (cut, marker) in &self.cuts {
            stretches.push(Stretch { lines: &self.lines[at..cut.start], marker: None });
            stretches.push(Stretch { lines: &self.lines[cut.clone()], marker: Some(marker) });
            at = cut.end;
        }
        stretches.push(Stretch { lines: &self.lines[at..], marker: None });
        stretches.retain(|stretch| !stretch.lines.is_empty());
        stretches
    }

    /// Whether it is a diff.
    pub fn is_diff(&self) -> bool {
        self.header.is_some()
    }

    fn is_failure(&self) -> bool {
        self.failure == Some(Certainty::Certain)
    }

    /// In a diff, the header of the first hunk.
    pub fn header(&self) -> Option<&str> {
        self.header.as_deref()
    }

    pub(super) fn of_rows(rows: Vec<Row>) -> Self {
        let mut lines = Vec::with_capacity(rows.len());
        let mut push = |row| lines.push(ListingLine { row, sign: ' ', number: None });
        for row in rows {
            let (length, mut at) = (row.text().len(), 0);
            if length <= MOST_PART_BYTES {
                push(row);
                continue;
            }
            while at < length {
                let (mut part, end) =
                    (Row::new(), row.text().floor_char_boundary(at + MOST_PART_BYTES / 4));
                part.append_part(&row, at..end);
                (part.runs_on, at) = (end < length, end);
                push(part);
            }
        }
        Self { lines, ..Self::default() }
    }

    pub(super) fn of_diff(layout: &Layout, lines: &DiffLines, path: &str) -> Self {
        let rows = DiffPage { lines, path, range: 0..lines.lines.len() }.code_rows(layout);
        let mut headers = lines.hunks().map(|hunk| hunk.header());
        let header = headers.next();
        let line = |(line, row): (&DiffLine, Row)| {
            let (sign, row) = match line.sign {
                Sign::Same => (' ', row),
                Sign::Removed => ('-', row),
                Sign::Added => ('+', row),
                Sign::Gap => ('@', Row::styled(&headers.next().unwrap_or_default(), Style::DIM)),
            };
            ListingLine { row, sign, number: line.number }
        };
        Self { lines: lines.lines.iter().zip(rows).map(line).collect(), header, ..Self::default() }
    }

    pub(super) fn need(&self, layout: &Layout) -> Need {
        let rows = self.lines.iter().map(|line| rows(layout, line)).sum();
        let claim = if self.is_failure() { Claim::Failure } else { Claim::AtLeast(budget::LEAST) };
        Need { rows, claim }
    }

    /// Cuts what does not fit `share` rows.
    pub(super) fn fit(&mut self, layout: &Layout, share: usize) {
        if self.is_diff() {
            self.keep_start(layout, share);
        } else if self.need(layout).rows > share {
            let texts: Vec<&str> = self.lines.iter().map(|line| line.row.text()).collect();
            self.keep(layout, cut::lines_in_view(layout, &texts.join("\n"), self.failure, share));
        }
    }

    /// The same, but only from its end.
    pub(super) fn keep_start(&mut self, layout: &Layout, share: usize) {
        if self.need(layout).rows > share {
            let mut used = 0;
            let fits = |at: &usize| {
                used += rows(layout, &self.lines[*at]);
                used < share
            };
            self.keep(layout, (0..self.lines.len()).take_while(fits).collect());
        }
    }

    fn keep(&mut self, layout: &Layout, shown: Vec<usize>) {
        let cuts = gaps(shown, self.lines.len()).into_iter();
        // A marker for one short line would take the same room as the line.
        let cuts = cuts.filter(|cut| cut.len() > 1 || rows(layout, &self.lines[cut.start]) > 1);
        self.cuts = cuts.map(|cut| (cut.clone(), self.marker(layout, cut))).collect();
    }

    fn marker(&self, layout: &Layout, cut: Range<usize>) -> String {
        let begins_within = cut.start > 0 && self.lines[cut.start - 1].row.runs_on;
        let ends_within = self.lines[cut.end - 1].row.runs_on;
        let ends = self.lines[cut].iter().filter(|line| line.sign != '@' && !line.row.runs_on);
        let lines = ends.count() + usize::from(ends_within);
        let in_part = lines.min(usize::from(begins_within) + usize::from(ends_within));
        marker::hidden(layout, 0, lines, in_part).text().to_owned()
    }
}

/// The lines of output as a terminal would leave them.
pub(super) fn output_rows(text: &str) -> Vec<Row> {
    let mut style = Style::PLAIN;
    let lines = crate::text::lines::split(output::trimmed(text));
    let mut rows: Vec<Row> = lines.map(|line| terminal::interpret(line, &mut style)).collect();
    rows.truncate(rows.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1));
    rows.drain(..rows.iter().take_while(|row| row.is_empty()).count());
    rows
}

/// About how many rows a line takes.
fn rows(layout: &Layout, line: &ListingLine) -> usize {
    match line.row.text().len() {
        bytes if bytes <= layout.width => 1,
        _ => line.row.width().div_ceil(layout.width),
    }
}

/// The ranges of `0..count` that the ascending indexes leave out.
pub(super) fn gaps(shown: Vec<usize>, count: usize) -> Vec<Range<usize>> {
    let mut next = 0;
    let gap = |at: usize| std::mem::replace(&mut next, at + 1)..at;
    shown.into_iter().chain([count]).map(gap).filter(|gap| !gap.is_empty()).collect()
}
