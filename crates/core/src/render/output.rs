//! Measures a command's output, and draws all of it.

use crate::{
    Layout, Row, Style,
    text::{escape, terminal},
};

/// Drops the empty lines at both ends.
pub(crate) fn trimmed(text: &str) -> &str {
    let text = text.trim_end();
    let first = text.len() - text.trim_start().len();
    &text[text[..first].rfind('\n').map_or(0, |newline| newline + 1)..]
}

pub(super) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split('\n').filter(move |_| !text.is_empty())
}

pub(super) fn wrap(layout: &Layout, line: &Row, margin: &Row, out: &mut Vec<Row>) {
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
