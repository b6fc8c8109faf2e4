//! A result that is loaded, and can be measured and then drawn at any height.

use std::sync::Arc;

use super::{cut, diff, marker::hidden, output};
use crate::{
    Layout, Row,
    model::diff::DiffLines,
    rules::{budget::Claim, cause::Certainty},
};

pub(super) struct Drawable {
    pub shape: ResultShape,
    pub indent: usize,
    pub claim: Claim,
}

pub(super) enum ResultShape {
    /// Cut in the middle, around the cause if it may be that of a failure.
    Output(Arc<String>, Option<Certainty>),
    /// Output that is still growing, of which at most so many last rows show.
    Latest(Arc<String>, usize),
    /// Cut at the end.
    Diff { lines: Arc<DiffLines>, path: String },
    /// Cut at the end.
    Rows(Vec<Row>),
}

impl Drawable {
    /// The rows that the whole would take, or any number above `most` if it is more.
    pub fn need(&self, layout: &Layout, most: usize) -> usize {
        match &self.shape {
            ResultShape::Output(text, _) => output::need(layout, text, self.indent, most),
            ResultShape::Latest(text, rows) => {
                cut::latest(layout, text, self.indent, most.saturating_add(1).min(*rows)).len()
            }
            ResultShape::Diff { lines, .. } => diff::need(layout, lines, self.indent, most),
            ResultShape::Rows(rows) => rows.len(),
        }
    }

    /// Draws the whole, or only what fits `share`.
    pub fn draw(self, layout: &Layout, share: Option<usize>, out: &mut Vec<Row>) {
        let indent = self.indent;
        match (self.shape, share) {
            (ResultShape::Output(text, _), None) => output::whole(layout, &text, indent, out),
            (ResultShape::Output(text, failure), Some(share)) => {
                out.extend(cut::ends(layout, &text, failure, indent, share));
            }
            (ResultShape::Latest(text, rows), share) => {
                out.extend(cut::latest(layout, &text, indent, share.unwrap_or(rows)));
            }
            (ResultShape::Diff { lines, path }, share) => {
                let page =
                    diff::DiffPage { lines: &lines, path: &path, range: 0..lines.lines.len() };
                page.draw(layout, indent, share, out);
            }
            (ResultShape::Rows(rows), None) => out.extend(rows),
            (ResultShape::Rows(rows), Some(share)) => {
                let shown = share.saturating_sub(1);
                let marker = hidden(layout, indent, rows.len() - shown, 0);
                out.extend(rows.into_iter().take(shown).chain([marker]));
            }
        }
    }
}
