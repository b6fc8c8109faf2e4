//! Draws output that has too few rows. Only lines that show are interpreted; the rest are counted.

use std::collections::BTreeMap;

use super::{
    marker::hidden,
    output::{trimmed, wrap},
};
use crate::{
    Layout, Row, Style,
    rules::{
        budget,
        cause::{self, Certainty},
    },
    text::terminal,
};

/// How far back a colour that is still in force is looked for.
const COLOUR_REACH: usize = 8 * 1024;
/// A cause that is longer shows only its beginning.
const CAUSE_ROWS: usize = 3;
/// The lines after a cause that are kept with it: they hold its message and its place.
const AFTER_CAUSE: usize = 4;

/// R10: the first and the last rows, the causes of a failure, and exactly how many lines are hidden.
pub(super) fn ends(
    layout: &Layout,
    text: &str,
    failure: Option<Certainty>,
    indent: usize,
    share: usize,
) -> Vec<Row> {
    let (text, margin) = (trimmed(text), layout.indent(indent));
    let (head_rows, tail_rows) = budget::ends(share);
    let (head, tail) =
        (head(layout, text, &margin, head_rows), tail(layout, text, &margin, tail_rows));
    let total = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;

    let causes = failure.map_or_else(Vec::new, |failure| cause::find(text, failure));
    let unseen = head.whole_lines + usize::from(head.cuts_a_line)..total - tail.whole_lines;
    if causes.iter().any(|at| unseen.contains(at)) {
        return LineSelection::around(layout, text, &causes, &margin, share).draw();
    }
    let lost = total.saturating_sub(head.whole_lines + tail.whole_lines);
    let in_part = lost.min(usize::from(head.cuts_a_line) + usize::from(tail.cuts_a_line));
    let mut rows = head.rows;
    rows.push(hidden(layout, indent, lost, in_part));
    rows.extend(tail.rows);
    rows
}

/// The indexes of the lines that [`ends`] draws in full, and of the causes. `text` is trimmed.
pub(super) fn lines_in_view(
    layout: &Layout,
    text: &str,
    failure: Option<Certainty>,
    share: usize,
) -> Vec<usize> {
    let (margin, (head_rows, tail_rows)) = (Row::new(), budget::ends(share));
    let total = lines(text).count();
    let first = head(layout, text, &margin, head_rows).whole_lines;
    let unseen = first..first.max(total - tail(layout, text, &margin, tail_rows).whole_lines);
    let causes = failure.map_or_else(Vec::new, |failure| cause::find(text, failure));
    if causes.iter().any(|at| unseen.contains(at)) {
        return LineSelection::around(layout, text, &causes, &margin, share)
            .kept
            .into_keys()
            .collect();
    }
    (0..unseen.start).chain(unseen.end..total).collect()
}

/// The last rows of output that is still growing. It is drawn many times a second, so even a
/// progress bar that never ends its line costs a bounded time.
pub(super) fn latest(layout: &Layout, text: &str, indent: usize, most: usize) -> Vec<Row> {
    let reach = most.saturating_mul(layout.width).saturating_mul(32);
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(reach))..];
    tail(layout, trimmed(text), &layout.indent(indent), most).rows
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split('\n').filter(move |_| !text.is_empty())
}

/// Rows from one end of a text.
struct EndRows {
    rows: Vec<Row>,
    /// The lines that the rows hold in full.
    whole_lines: usize,
    /// Whether they also hold a part of one more.
    cuts_a_line: bool,
}

fn head(layout: &Layout, text: &str, margin: &Row, most: usize) -> EndRows {
    let (mut rows, mut whole_lines, mut style) = (Vec::new(), 0, Style::PLAIN);
    for line in lines(text) {
        if rows.len() >= most {
            break;
        }
        let line = terminal::interpret(line, &mut style);
        rows.extend(line.wrap_indented(margin, layout.width).take(most + 1));
        whole_lines += usize::from(rows.len() <= most);
    }
    let cuts_a_line = rows.len() > most;
    rows.truncate(most);
    EndRows { rows, whole_lines, cuts_a_line }
}

fn tail(layout: &Layout, text: &str, margin: &Row, most: usize) -> EndRows {
    let bytes: usize = lines(text).rev().take(most).map(|line| line.len() + 1).sum();
    let (before, last) = text.split_at(text.len() - bytes.saturating_sub(1));
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(COLOUR_REACH))..];
    let mut style = terminal::style_after(before, Style::PLAIN);

    let (mut rows, mut starts) = (Vec::new(), Vec::new());
    for line in lines(last) {
        starts.push(rows.len());
        let mut line = terminal::interpret(line, &mut style);
        // Of a huge line only the end can show. Few graphemes take more than 32 bytes a cell.
        let enough = most.saturating_add(1).saturating_mul(layout.width).saturating_mul(32);
        if let Some(excess) = line.text().len().checked_sub(enough) {
            let mut end = Row::new();
            end.append_part(&line, line.text().ceil_char_boundary(excess)..line.text().len());
            line = end;
        }
        wrap(layout, &line, margin, &mut rows);
    }
    let first = rows.len().saturating_sub(most);
    let whole_lines = starts.iter().filter(|&&start| start >= first).count();
    let cuts_a_line = !rows.is_empty() && !starts.contains(&first);
    EndRows { rows: rows.split_off(first), whole_lines, cuts_a_line }
}

/// The lines of a failure's output that are drawn, chosen in the order of their worth.
struct LineSelection<'a> {
    layout: &'a Layout,
    margin: &'a Row,
    lines: Vec<&'a str>,
    kept: BTreeMap<usize, KeptLine>,
    most_rows: usize,
}

#[derive(Clone, Copy)]
struct KeptLine {
    rows: usize,
    is_whole: bool,
}

impl<'a> LineSelection<'a> {
    fn around(
        layout: &'a Layout,
        text: &'a str,
        causes: &[usize],
        margin: &'a Row,
        share: usize,
    ) -> Self {
        let (lines, most_rows) = (lines(text).collect(), share.min(budget::AROUND_CAUSE));
        let mut selection = Self { layout, margin, lines, kept: BTreeMap::new(), most_rows };
        let count = selection.lines.len();

        // The causes stay even where the share is too small for them.
        for &at in causes {
            let kept = selection.measure(at, CAUSE_ROWS);
            selection.kept.insert(at, kept);
        }
        causes.iter().for_each(|&at| selection.keep_message(at, 1));
        selection.keep_run((0..count).rev(), budget::LEAST);
        causes.iter().for_each(|&at| selection.keep_message(at, AFTER_CAUSE));
        let (head_rows, _) =
            budget::ends(most_rows.saturating_sub(selection.height()) + budget::LEAST);
        selection.keep_run(0..count, head_rows);
        selection.keep_run((0..count).rev(), budget::ends(most_rows).1);

        // A marker for one short line would take the same room as the line.
        let after_kept: Vec<usize> = selection.kept.keys().map(|at| at + 1).collect();
        for at in [0].into_iter().chain(after_kept).filter(|&at| at < count) {
            if at + 1 == count || selection.kept.contains_key(&(at + 1)) {
                selection.keep_run(at..at + 1, 1);
            }
        }
        selection
    }

    /// Keeps up to `after` lines of what follows a cause. The line before it is kept too if it is
    /// indented further, as Python's last frame and the message of a Go test are.
    fn keep_message(&mut self, cause: usize, after: usize) {
        let indent = |at: usize| self.lines[at].len() - self.lines[at].trim_start().len();
        let before = cause.checked_sub(1).filter(|&at| indent(at) > indent(cause));
        let following = self.lines[cause + 1..].iter().take(after);
        let count = following.take_while(|line| !line.trim().is_empty()).count();
        self.keep_run(cause + 1..cause + 1 + count, after + CAUSE_ROWS);
        self.keep_run(before.into_iter(), CAUSE_ROWS);
    }

    /// Keeps whole lines in this order, until they would take more than `rows` or than is left.
    fn keep_run(&mut self, run: impl Iterator<Item = usize>, mut rows: usize) {
        for at in run {
            let known = self.kept.get(&at).copied();
            let line = known.unwrap_or_else(|| self.measure(at, rows));
            if line.rows > rows || !line.is_whole {
                return;
            }
            let most = self.most_rows.max(self.height());
            self.kept.insert(at, line);
            if self.height() > most {
                self.kept.remove(&at);
                return;
            }
            rows -= line.rows;
        }
    }

    fn measure(&self, at: usize, most: usize) -> KeptLine {
        let line = terminal::interpret(self.lines[at], &mut Style::default());
        let rows = line.wrap_indented(self.margin, self.layout.width).take(most + 1).count();
        KeptLine { rows: rows.min(most), is_whole: rows <= most }
    }

    /// The rows of the kept lines, and of a marker for each gap.
    fn height(&self) -> usize {
        let (mut rows, mut next) = (0, 0);
        for (&at, line) in &self.kept {
            rows += usize::from(at > next) + line.rows;
            next = at + usize::from(line.is_whole);
        }
        rows + usize::from(next < self.lines.len())
    }

    fn draw(&self) -> Vec<Row> {
        let marker = |lines, in_part| hidden(self.layout, self.margin.width(), lines, in_part);
        let (mut rows, mut style) = (Vec::new(), Style::PLAIN);
        // The first line that is not yet drawn in full, and whether a part of it is.
        let (mut next, mut in_part) = (0, 0);
        for (&at, kept) in &self.kept {
            if at > next {
                rows.push(marker(at - next, in_part));
                style = self.style_at(at);
            }
            let line = terminal::interpret(self.lines[at], &mut style);
            rows.extend(line.wrap_indented(self.margin, self.layout.width).take(kept.rows));
            (next, in_part) = (at + usize::from(kept.is_whole), usize::from(!kept.is_whole));
        }
        if next < self.lines.len() {
            rows.push(marker(self.lines.len() - next, in_part));
        }
        rows
    }

    fn style_at(&self, at: usize) -> Style {
        let mut bytes = 0;
        let out_of_reach = |line: &&str| {
            bytes += line.len() + 1;
            bytes > COLOUR_REACH
        };
        let first = self.lines[..at].iter().rposition(out_of_reach).map_or(0, |far| far + 1);
        terminal::style_after(&self.lines[first..at].join("\n"), Style::PLAIN)
    }
}
