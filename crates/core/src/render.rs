//! Draws blocks. What is drawn is decided in `fold` and `budget`; how it looks is decided here.

pub(crate) mod block;
pub(crate) mod call;
mod cut;
pub(crate) mod diff;
pub(crate) mod group;
mod heading;
mod live;
pub(crate) mod markdown;
mod marker;
pub(crate) mod message;
pub(crate) mod outline;
pub(crate) mod output;
pub(crate) mod piece;
pub(crate) mod plan;
pub(crate) mod report;
mod result;
mod syntax;

use std::sync::Arc;

use crate::{Block, Call, Layout, Row, Transcript, rules::outcome};

impl Layout {
    /// Draws these calls as one group.
    pub fn group(&self, calls: impl IntoIterator<Item = Call>) -> Vec<Row> {
        let mut calls: Vec<_> = calls.into_iter().collect();
        calls.iter_mut().for_each(outcome::uncover_failure);
        let calls: Vec<_> = calls.into_iter().map(Arc::new).collect();
        piece::rows(group::pieces(self, &calls))
    }

    /// Draws a block, with the empty row above it if it has one.
    pub fn block(&self, block: &Block) -> Vec<Row> {
        piece::rows(block::pieces(self, block))
    }

    /// Draws what can still change in at most `height` rows. A waiting call stays in view.
    pub fn live(&self, transcript: &Transcript, height: usize) -> Vec<Row> {
        self.live_without(transcript, &[], height)
    }

    /// Like [`live`](Self::live), without the call that [`Transcript::waiting`] finds at `path`,
    /// for when you draw its [`approval`](Self::approval) yourself.
    pub fn live_without(
        &self,
        transcript: &Transcript,
        path: &[String],
        height: usize,
    ) -> Vec<Row> {
        let layout = Self { now: transcript.now, ..self.clone() };
        live::rows(&layout, &transcript.live_without(path), height)
    }

    /// Draws all that a person needs to decide on a call, with nothing cut: its command, its diffs
    /// and its arguments.
    pub fn approval(&self, call: &Call) -> Vec<Row> {
        group::approval(&self.clone().max_rows(0), call)
    }

    /// Draws the steps of the current plan that are still to do, in at most `height` rows.
    pub fn plan(&self, transcript: &Transcript, height: usize) -> Vec<Row> {
        plan::remaining(self, transcript.plan(), height)
    }
}
