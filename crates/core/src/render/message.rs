//! Text that is neither Markdown nor a call: prompts, thoughts, notices, labels and the recap.

use super::{
    marker::hidden,
    piece::{Piece, PieceKind},
};
use crate::{
    Layout, Role, Row, Style,
    model::counts::Counts,
    rules::{budget, summary::Tense},
    text::{
        escape,
        wrap::{self, Breaks},
    },
};

/// A prompt that does not fit a group's rows is cut to its ends, like output.
pub(crate) fn prompt(layout: &Layout, text: &str) -> Piece {
    let sign_style = Style::BOLD.and(layout.style(Role::Prompt));
    let lines = signed_lines(layout, ">", sign_style, text, Style::BOLD);
    let (total, share) =
        (lines.iter().map(Vec::len).sum::<usize>(), layout.max_rows.max(budget::LEAST));
    if total <= share {
        return Piece { part: PieceKind::Block, rows: lines.into_iter().flatten().collect() };
    }
    let (head, tail) = budget::ends(share);
    let left_out = head..total - tail;
    let (mut start, mut lost, mut in_part) = (0, 0, 0);
    for line in &lines {
        let end = start + line.len();
        if start < left_out.end && end > left_out.start {
            lost += 1;
            in_part += usize::from(start < left_out.start || end > left_out.end);
        }
        start = end;
    }
    let mut rows: Vec<Row> = lines.into_iter().flatten().collect();
    // A link that is cut must not run on into the marker.
    if let Some(last) = rows[..head].last_mut() {
        last.runs_on = false;
    }
    rows.splice(left_out, [hidden(layout, 2, lost, in_part)]);
    Piece { part: PieceKind::CutPrompt, rows }
}

/// Wrapped text with a sign before its first row.
pub(super) fn signed(
    layout: &Layout,
    sign: &str,
    sign_style: Style,
    text: &str,
    style: Style,
) -> Vec<Row> {
    signed_lines(layout, sign, sign_style, text, style).into_iter().flatten().collect()
}

/// The rows of each line.
fn signed_lines(
    layout: &Layout,
    sign: &str,
    sign_style: Style,
    text: &str,
    style: Style,
) -> Vec<Vec<Row>> {
    let mut first = Row::styled(sign, sign_style);
    first.push(" ", Style::PLAIN);
    let (indent, no_indent) = (Row::blank(2), Row::new());
    let wrap = |(at, line): (usize, &str)| {
        // An indent would break a link that is longer than a row.
        let is_link = line.contains("://") && !line.trim().contains(' ');
        let prefixes =
            [if at == 0 { &first } else { &indent }, if is_link { &no_indent } else { &indent }];
        let mut rows = Vec::with_capacity(1);
        Row::styled(&escape::spell_out(line), style).wrap_into(
            prefixes,
            layout.width,
            Breaks::Words,
            &mut rows,
        );
        rows
    };
    escape::strip(text).trim_matches('\n').trim_end().split('\n').enumerate().map(wrap).collect()
}

pub(super) fn thought(layout: &Layout, text: String) -> Piece {
    let mut row = Row::styled(layout.glyphs.thought, Style::DIM);
    let first = text.trim().lines().next().unwrap_or_default().trim_end();
    let mut in_title = first.starts_with("**") && first.ends_with("**");
    for word in text.split_whitespace().take(layout.width) {
        if row.text().len() > layout.width && row.width() > layout.width {
            break;
        }
        row.push(" ", Style::DIM);
        let word = &word[..word.floor_char_boundary(layout.width.saturating_mul(4))];
        row.push(word.trim_matches('*'), Style::DIM.and(Style::ITALIC));
        // A bold title would otherwise run into the sentence under it.
        if in_title && word.ends_with("**") {
            in_title = false;
            row.push(if text.trim_end().ends_with(word) { "" } else { ":" }, Style::DIM);
        }
    }
    Piece { rows: vec![layout.fit(row)], part: PieceKind::Thought(text) }
}

/// R9. `counts` is empty for a label that stands in its own group.
pub(super) fn label(layout: &Layout, text: &str, counts: Counts) -> Vec<Row> {
    let mut row = Row::styled(text.trim(), Style::DIM.and(Style::ITALIC));
    if !counts.is_empty() {
        let count = counts.phrase(&layout.phrases, Tense::Past);
        row.push(&format!(" {} {count}", layout.glyphs.dot), Style::DIM);
    }
    let mut rows = Vec::new();
    row.wrap_into([&layout.indent(2); 2], layout.width, Breaks::Words, &mut rows);
    rows
}

/// Dim phrases with dots between them. Wraps at dots and commas, so that a number stays with its noun.
pub(super) fn phrases(layout: &Layout, phrases: impl IntoIterator<Item = String>) -> Vec<Row> {
    let mut lines: Vec<String> = Vec::new();
    for phrase in phrases {
        let dot = if lines.is_empty() { String::new() } else { format!("{} ", layout.glyphs.dot) };
        let phrase = format!("{dot}{phrase} ");
        let fits = !dot.is_empty() && wrap::width(phrase.trim_end()) <= layout.width;
        let parts = if fits { vec![&*phrase] } else { phrase.split_inclusive(", ").collect() };
        for part in parts {
            match lines.last_mut() {
                Some(line) if wrap::width(line) + wrap::width(part.trim_end()) <= layout.width => {
                    line.push_str(part);
                }
                _ => lines.push(part.to_owned()),
            }
        }
    }
    lines.iter().flat_map(|line| layout.wrap(&Row::styled(line.trim_end(), Style::DIM))).collect()
}
