//! Draws a group from top to bottom, and hands out its rows (R10).

use std::sync::Arc;

use super::{
    call::Slot,
    heading, message, output,
    piece::{self, Piece, PieceKind, RESULT_INDENT},
};
use crate::{
    Call, Category, Layout, Row, Status, Style,
    model::counts::Counts,
    rules::{
        budget::{self, Need},
        fold,
    },
};

pub(crate) fn pieces(layout: &Layout, calls: &[Arc<Call>]) -> Vec<Piece> {
    let arrangement = fold::arrange(calls);
    let mut pieces = top(layout, calls, arrangement.folded, arrangement.badge);
    let rows = layout.max_rows.saturating_sub(pieces.iter().map(|piece| piece.rows.len()).sum());
    pieces.extend(singles(layout, &arrangement.single, rows));
    pieces
}

/// What stands above the single calls: the thought, the summary, the badge and the labels.
pub(super) fn top(
    layout: &Layout,
    calls: &[Arc<Call>],
    folded: Vec<Arc<Call>>,
    badge: Option<String>,
) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let thoughts: Vec<&str> =
        calls.iter().filter_map(|call| call.context.thought.as_deref()).collect();
    if !thoughts.is_empty() {
        pieces.push(message::thought(layout, thoughts.join("\n\n")));
    }
    if !folded.is_empty() {
        pieces.push(Piece {
            rows: vec![heading::summary(layout, &folded)],
            part: PieceKind::Count(folded),
        });
    }
    if let Some(badge) = badge {
        let memories = calls.iter().filter(|call| call.request.memory).cloned().collect();
        let row = layout.fit(heading::start(layout, Status::Succeeded, &badge));
        pieces.push(Piece { rows: vec![row], part: PieceKind::Count(memories) });
    }
    for label in calls.iter().flat_map(|call| &call.context.labels) {
        let rows = message::label(layout, label, Counts::default());
        pieces.push(Piece { rows, part: PieceKind::Plain });
    }
    pieces
}

/// Calls on their own. Their headings come off `rows` first, and their results share the rest.
pub(crate) fn singles(layout: &Layout, calls: &[Arc<Call>], rows: usize) -> Vec<Piece> {
    let subagents = calls.iter().filter(|call| call.conversation.is_some()).count();
    let rows_each = rows / subagents.max(1);
    let drawn: Vec<Vec<Slot>> =
        calls.iter().map(|call| super::call::slots(layout, call, 0, rows_each)).collect();

    let slots = || drawn.iter().flatten();
    let left = rows.saturating_sub(slots().map(Slot::fixed_rows).sum());
    let needs: Vec<Need> = slots().filter_map(|slot| slot.need(layout, left)).collect();
    let mut shares =
        budget::serve(&needs, left).into_iter().zip(needs.iter().map(|need| need.rows));

    let mut pieces = Vec::with_capacity(calls.len());
    for (call, slots) in calls.iter().zip(drawn) {
        let mut rows = Vec::new();
        for slot in slots {
            match slot {
                Slot::Rows(fixed) => rows.extend(fixed),
                Slot::Result(result) => {
                    let (share, need) = shares.next().unwrap_or_default();
                    result.draw(layout, (share < need).then_some(share), &mut rows);
                }
            }
        }
        pieces.push(Piece { part: PieceKind::Call(Arc::clone(call)), rows });
    }
    pieces
}

/// All that a person needs to decide on a call.
pub(super) fn approval(layout: &Layout, call: &Call) -> Vec<Row> {
    let mut rows = piece::rows(singles(layout, &[Arc::new(call.clone())], usize::MAX));
    if let Some(arguments) = &call.request.arguments {
        // Beside a command or a diff the arguments matter less, but can still change what it does.
        let is_aside = !call.outcome.diffs.is_empty() || call.kind() == Category::Command;
        let style = if is_aside { Style::DIM } else { Style::PLAIN };
        rows.extend(output::source(layout, &arguments.load(), style, RESULT_INDENT));
    }
    rows
}
