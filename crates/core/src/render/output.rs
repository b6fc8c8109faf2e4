//! Measures a command's output, and draws all of it.

use crate::{
    Layout, Row, Style,
    text::{escape, lines, terminal},
};

/// Drops the empty lines at both ends.
pub(crate) fn trimmed(text: &str) -> &str {
    let text = text.trim_end();
    let first = text.len() - text.trim_start().len();
    &text[text[..first].rfind('\n').map_or(0, |newline| newline + 1)..]
}

pub(super) fn wrap(layout: &Layout, line: &Row, margin: &Row, out: &mut Vec<Row>) {
    out.extend(line.wrap_indented(margin, layout.width));
}

pub(super) fn need(layout: &Layout, text: &str, indent: usize, most: usize) -> usize {
    let margin = layout.indent(indent);
    let room = layout.width - margin.text().len();
    let mut rows = 0;
    let text = trimmed(text);
    // With too many lines, it does not matter how they wrap.
    if memchr::memchr_iter(b'\n', text.as_bytes()).take(most).count() == most {
        return most + usize::from(!text.is_empty());
    }
    for line in lines::without_ends(text) {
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
    for line in lines::split(text) {
        // Most lines need neither interpreting nor wrapping, and are copied only once.
        let (bytes, plain) = (margin.text().len() + line.len(), line.trim_end_matches(' '));
        if !plain.is_empty() && bytes <= layout.width && escape::is_clean(plain) {
            let mut row = Row::with_capacity(bytes);
            row.append(&margin);
            row.push(plain, style);
            out.push(row);
        } else {
            wrap(layout, &terminal::interpret(line, &mut style), &margin, out);
        }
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
