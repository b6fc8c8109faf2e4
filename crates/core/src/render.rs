//! Draws blocks. What is drawn is decided in `fold` and `budget`; how it looks is decided here.

pub(crate) mod call;
pub(crate) mod diff;
pub(crate) mod glyphs;
pub(crate) mod group;
mod heading;
pub(crate) mod live;
pub(crate) mod markdown;
pub(crate) mod output;
pub(crate) mod plan;
mod result;
mod syntax;

use std::sync::Arc;

use crate::{
    Block, Call, Color, Layout, Row, Style,
    block::Content,
    summary::{Counts, Tense},
    text::{escape, wrap::Breaks},
};

/// How far a result stands in from its call.
pub(crate) const RESULT_INDENT: usize = 4;

/// Rows that stand for one thing.
pub(crate) struct Piece {
    pub part: Part,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// Rows with nothing behind them.
    Plain,
    /// The whole of a block that is not a group.
    Block,
    Thought(String),
    /// A row that counts these calls.
    Count(Vec<Arc<Call>>),
    Call(Arc<Call>),
}

pub(crate) fn rows(pieces: Vec<Piece>) -> Vec<Row> {
    let mut rows = Vec::with_capacity(pieces.iter().map(|piece| piece.rows.len()).sum());
    pieces.into_iter().for_each(|piece| rows.extend(piece.rows));
    rows
}

pub(crate) fn pieces(layout: &Layout, block: &Block) -> Vec<Piece> {
    let whole = |rows| vec![Piece { part: Part::Block, rows }];
    let mut pieces = match &block.content {
        Content::Group(calls) => group::pieces(layout, calls),
        Content::Thought(text) => vec![thought(layout, text.clone())],
        Content::Prompt(text) => whole(prompt(layout, text)),
        Content::Prose(text) => whole(markdown::rows(layout, text, 0)),
        Content::Plan(steps) => whole(plan::block(layout, steps)),
        Content::Label(text, counts) => whole(label(layout, text, *counts)),
        Content::Notice(text) => {
            whole(signed(layout, layout.glyphs.dot, Style::DIM, text, Style::DIM))
        }
        Content::Error(text) => {
            let red = Style::PLAIN.fg(Color::RED);
            whole(signed(layout, layout.glyphs.failed, red, text, Style::PLAIN))
        }
        Content::Recap { counts, failed } => whole(vec![recap(layout, *counts, *failed)]),
    };
    if block.gap {
        pieces.insert(0, Piece { part: Part::Plain, rows: vec![Row::new()] });
    }
    pieces
}

fn prompt(layout: &Layout, text: &str) -> Vec<Row> {
    signed(layout, ">", Style::BOLD.fg(Color::CYAN), text, Style::BOLD)
}

/// Wrapped text with a sign before its first row.
fn signed(layout: &Layout, sign: &str, sign_style: Style, text: &str, style: Style) -> Vec<Row> {
    let mut first = Row::styled(sign, sign_style);
    first.push(" ", Style::PLAIN);
    let (rest, mut rows) = (Row::blank(2), Vec::new());
    for line in escape::strip(text).trim_matches('\n').trim_end().split('\n') {
        let prefix = if rows.is_empty() { &first } else { &rest };
        // An indent would break a link that is longer than a row.
        let is_link = line.contains("://") && !line.trim().contains(' ');
        let (line, none) = (Row::styled(&escape::spell_out(line), style), Row::new());
        line.wrap_into(
            [prefix, if is_link { &none } else { &rest }],
            layout.width,
            Breaks::Words,
            &mut rows,
        );
    }
    rows
}

fn thought(layout: &Layout, text: String) -> Piece {
    let mut row = Row::styled(layout.glyphs.thought, Style::DIM);
    let first = text.trim().lines().next().unwrap_or_default().trim_end();
    let mut in_title = first.starts_with("**") && first.ends_with("**");
    for word in text.split_whitespace().take(layout.width) {
        row.push(" ", Style::DIM);
        let word = &word[..word.floor_char_boundary(layout.width.saturating_mul(4))];
        row.push(word.trim_matches('*'), Style::DIM.and(Style::ITALIC));
        // A bold title would otherwise run into the sentence under it.
        if in_title && word.ends_with("**") {
            in_title = false;
            row.push(if text.trim_end().ends_with(word) { "" } else { ":" }, Style::DIM);
        }
    }
    Piece { rows: vec![layout.fit(row)], part: Part::Thought(text) }
}

/// R9. `counts` is empty for a label that stands in its own group.
fn label(layout: &Layout, text: &str, counts: Counts) -> Vec<Row> {
    let mut row = Row::styled(text.trim(), Style::DIM.and(Style::ITALIC));
    if !counts.is_empty() {
        row.push(&format!(" {} {}", layout.glyphs.dot, counts.phrase(Tense::Past)), Style::DIM);
    }
    let mut rows = Vec::new();
    row.wrap_into([&layout.indent(2); 2], layout.width, Breaks::Words, &mut rows);
    rows
}

/// One row, in which the count gives way before the number of failures does.
fn recap(layout: &Layout, counts: Counts, failed: usize) -> Row {
    let failures = match failed {
        0 => Row::new(),
        _ => Row::styled(&format!(" {} {failed} failed", layout.glyphs.dot), Style::DIM),
    };
    let mut row = Row::styled(&counts.phrase(Tense::Past), Style::DIM);
    row.truncate(layout.width.saturating_sub(failures.width()), layout.glyphs.ellipsis);
    row.append(&failures);
    layout.fit(row)
}

/// The row that stands for `lines` lines that are not shown, `in_part` of them only in part.
fn hidden(layout: &Layout, indent: usize, lines: usize, in_part: usize) -> Row {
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
fn more_calls(layout: &Layout, indent: usize, calls: usize) -> Row {
    let mut row = layout.indent(indent);
    row.push(&format!("+{calls} more call{}", if calls == 1 { "" } else { "s" }), Style::DIM);
    layout.fit(row)
}
