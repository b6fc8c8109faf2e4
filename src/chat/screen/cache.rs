//! The rows of the live area that are slow to lay out, kept for as long as they stay the same.

use std::time::Duration;

use toolfold_core::Row;

use super::painter::Painter;
use crate::chat::questions::{self, Question, QuestionId};

/// All that the rows of the agent's work depend on.
#[derive(PartialEq, Eq)]
struct WorkKey {
    revision: u64,
    /// Only while a call runs, since nothing else has a spinner or a timer.
    time: Option<Duration>,
    width: usize,
    height: usize,
    left_out: Option<Vec<String>>,
}

#[derive(Default)]
pub struct LiveRowCache {
    work: Option<(WorkKey, Vec<Row>)>,
    is_work_to_be_checked: bool,
    /// With the question, its revision and the width that it is for.
    body: Option<((QuestionId, u64, usize), Vec<Row>)>,
}

impl LiveRowCache {
    /// Lets the next frame lay the work out again, if it has changed. Without this the rows are
    /// used as they are, so that the echo of a key never waits for a layout.
    pub fn refresh_work(&mut self) {
        self.is_work_to_be_checked = true;
    }

    /// The transcript's live rows, without the waiting call at `left_out`.
    pub(super) fn work(
        &mut self,
        painter: &Painter,
        left_out: Option<&[String]>,
        height: usize,
    ) -> &[Row] {
        let (context, transcript) = (painter.chat.context(), painter.chat.transcript());
        let key = || WorkKey {
            revision: context.revision(),
            time: transcript.is_running().then(|| context.now()),
            width: painter.width,
            height,
            left_out: left_out.map(<[String]>::to_vec),
        };
        if std::mem::take(&mut self.is_work_to_be_checked) {
            self.work.take_if(|(old, _)| *old != key());
        }
        let lay_out = || match left_out {
            Some(path) => painter.layout.live_without(transcript, path, height),
            None => painter.layout.live(transcript, height),
        };
        &self.work.get_or_insert_with(|| (key(), lay_out())).1
    }

    /// All that a question asks.
    pub(super) fn body(
        &mut self,
        painter: &Painter,
        id: QuestionId,
        question: &Question,
    ) -> &[Row] {
        let key = (id, painter.chat.questions().revision(), painter.width);
        self.body.take_if(|(old, _)| *old != key);
        let lay_out = || questions::body(question, painter.layout, painter.width);
        &self.body.get_or_insert_with(|| (key, lay_out())).1
    }
}
