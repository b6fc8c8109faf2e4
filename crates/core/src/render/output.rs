//! Draws a command's output. Only lines that show are interpreted; the rest are just counted.

use super::marker::hidden;
use crate::{
    Layout, Row, Style, budget,
    text::{escape, terminal},
};

/// How far back a colour that is still in force is looked for.
const COLOUR_REACH: usize = 8 * 1024;

/// Drops the empty lines at both ends.
pub(crate) fn trimmed(text: &str) -> &str {
    let text = text.trim_end();
    let first = text.len() - text.trim_start().len();
    &text[text[..first].rfind('\n').map_or(0, |newline| newline + 1)..]
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split('\n').filter(move |_| !text.is_empty())
}

fn wrap(layout: &Layout, line: &Row, margin: &Row, out: &mut Vec<Row>) {
    out.extend(line.wrap_indented(margin, layout.width));
}

pub(super) fn need(layout: &Layout, text: &str, indent: usize, most: usize) -> usize {
    let margin = layout.indent(indent);
    let room = layout.width - margin.text().len();
    let mut rows = 0;
    for line in lines(trimmed(text)) {
        if rows > most {
            break;
        }
        if line.len() <= room && escape::is_clean(line) {
            rows += 1;
        } else {
            let line = terminal::interpret(line, &mut Style::default());
            rows += line.wrap_indented(&margin, layout.width).take(most.saturating_add(1)).count();
        }
    }
    rows
}

pub(super) fn whole(layout: &Layout, text: &str, indent: usize, out: &mut Vec<Row>) {
    let text = trimmed(text);
    if !text.is_empty() {
        page(layout, text, Style::PLAIN, indent, out);
    }
}

/// Every line of `text`, which begins in `style`.
pub(crate) fn page(
    layout: &Layout,
    text: &str,
    mut style: Style,
    indent: usize,
    out: &mut Vec<Row>,
) {
    let margin = layout.indent(indent);
    for line in text.split('\n') {
        wrap(layout, &terminal::interpret(line, &mut style), &margin, out);
    }
}

/// Text in which nothing is interpreted, such as arguments.
pub(crate) fn source(layout: &Layout, text: &str, style: Style, indent: usize) -> Vec<Row> {
    let (margin, mut rows) = (layout.indent(indent), Vec::new());
    for line in text.lines() {
        wrap(layout, &Row::styled(&escape::spell_out(line), style), &margin, &mut rows);
    }
    rows
}

/// Rows from one end of a text.
struct End {
    rows: Vec<Row>,
    /// The lines that the rows hold in full.
    whole_lines: usize,
    /// Whether they also hold a part of one more.
    cuts_a_line: bool,
}

fn head(layout: &Layout, text: &str, margin: &Row, most: usize) -> End {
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
    End { rows, whole_lines, cuts_a_line }
}

fn tail(layout: &Layout, text: &str, margin: &Row, most: usize) -> End {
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
    End { rows: rows.split_off(first), whole_lines, cuts_a_line }
}

/// R10: the first and the last rows, and exactly how many lines lie between.
pub(super) fn ends(layout: &Layout, text: &str, indent: usize, share: usize, out: &mut Vec<Row>) {
    let (text, margin) = (trimmed(text), layout.indent(indent));
    let (head_rows, tail_rows) = budget::ends(share);
    let (head, tail) =
        (head(layout, text, &margin, head_rows), tail(layout, text, &margin, tail_rows));
    let total = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    let lost = total.saturating_sub(head.whole_lines + tail.whole_lines);
    let in_part = lost.min(usize::from(head.cuts_a_line) + usize::from(tail.cuts_a_line));
    out.extend(head.rows);
    out.push(hidden(layout, indent, lost, in_part));
    out.extend(tail.rows);
}

/// The last rows of output that is still growing. It is drawn many times a second, so even a
/// progress bar that never ends its line costs a bounded time.
pub(super) fn latest(layout: &Layout, text: &str, indent: usize, most: usize) -> Vec<Row> {
    let reach = most.saturating_mul(layout.width).saturating_mul(32);
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(reach))..];
    tail(layout, trimmed(text), &layout.indent(indent), most).rows
}
