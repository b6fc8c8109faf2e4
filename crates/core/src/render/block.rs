//! Hands each kind of block to the module that draws it.

use super::{
    group, markdown, message,
    piece::{Piece, PieceKind},
    plan, report,
};
use crate::{Block, Layout, Role, Row, Style, model::block::Content, rules::summary::Tense};

pub(crate) fn pieces(layout: &Layout, block: &Block) -> Vec<Piece> {
    let whole = |rows| vec![Piece { part: PieceKind::Block, rows }];
    let mut pieces = match &block.content {
        Content::Group(calls) => group::pieces(layout, calls),
        Content::Thought(text) => vec![message::thought(layout, text.clone())],
        Content::Prompt(text) | Content::Interjection(text) => vec![message::prompt(layout, text)],
        Content::Prose(text) => whole(markdown::rows(layout, text, 0)),
        Content::Plan(steps) => whole(plan::block(layout, steps)),
        Content::Label(text, counts) => whole(message::label(layout, text, *counts)),
        Content::Notice(text) => {
            whole(message::signed(layout, layout.glyphs.dot, Style::DIM, text, Style::DIM))
        }
        Content::Error(text) | Content::NonFatalError(text) => {
            let style = layout.style(Role::Failure);
            whole(message::signed(layout, layout.glyphs.failed, style, text, Style::PLAIN))
        }
        Content::Recap(recap, spent) => {
            let phrases =
                recap.phrases(&layout.phrases, Tense::Past).into_iter().chain(spent.phrases());
            whole(message::phrases(layout, phrases))
        }
        Content::Summary(item) => whole(report::rows::of_item(layout, item)),
    };
    if block.gap {
        pieces.insert(0, Piece { part: PieceKind::Plain, rows: vec![Row::new()] });
    }
    pieces
}
