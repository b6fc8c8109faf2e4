//! The dim words beside a drawing: its notes, and the rows that stand for what there is no room for.

use crate::{Layout, Row, Style};

/// The row that stands for `lines` lines that are not shown, `in_part` of them only in part.
pub(super) fn hidden(layout: &Layout, indent: usize, lines: usize, in_part: usize) -> Row {
    let dots = layout.glyphs.ellipsis;
    let noun = if lines == 1 { "line" } else { "lines" };
    let wording = match in_part {
        0 => format!("{dots} {lines} {noun} hidden"),
        _ if in_part == lines => format!("{dots} {lines} {noun} partly hidden"),
        _ => format!("{dots} {lines} {noun} hidden, {in_part} of them partly"),
    };
    let mut row = layout.indent(indent);
    if row.width() + wording.chars().count() <= layout.width {
        row.push(&wording, Style::DIM);
    } else {
        row.push(&format!("{dots} {lines} hidden"), Style::DIM);
    }
    layout.fit(row)
}

/// The row that stands for calls that there is no room for.
pub(super) fn more_calls(layout: &Layout, indent: usize, calls: usize) -> Row {
    let mut row = layout.indent(indent);
    row.push(&format!("+{calls} more call{}", if calls == 1 { "" } else { "s" }), Style::DIM);
    layout.fit(row)
}

/// Notes as they stand on a row.
pub(super) fn joined(notes: &[Row]) -> Row {
    let mut row = Row::new();
    for note in notes {
        row.push(if row.is_empty() { "" } else { "  " }, Style::PLAIN);
        row.append(note);
    }
    row
}
