//! Drawn rows, with what they stand for, so that a viewer can open it.

use std::sync::Arc;

use crate::{Call, Row};

/// How far a result stands in from its call.
pub(crate) const RESULT_INDENT: usize = 4;

/// Rows that stand for one thing.
pub(crate) struct Piece {
    pub part: PieceKind,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) enum PieceKind {
    /// Rows with nothing behind them.
    Plain,
    /// The whole of a block that is not a group.
    Block,
    /// The ends of a prompt that is too long to draw whole.
    CutPrompt,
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
