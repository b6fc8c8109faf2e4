use std::{sync::Arc, time::Duration};

use crate::{
    Block, Call, Item, Row, Transcript, item,
    render::{self, glyphs::Glyphs},
    text::wrap::Breaks,
};

/// R10: the rows of a finished group.
const DEFAULT_MAX_ROWS: usize = 100;

/// Turns calls and blocks into rows. No row is wider than the width.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layout {
    pub(crate) width: usize,
    /// `usize::MAX` for no limit.
    pub(crate) max_rows: usize,
    pub(crate) glyphs: &'static Glyphs,
    pub(crate) syntax: bool,
    pub(crate) changed_words: bool,
    pub(crate) now: Duration,
    pub(crate) output_breaks: Breaks,
    /// The address of a waiting call that the caller draws itself. Ids repeat among subagents.
    pub(crate) left_out: Option<usize>,
}

impl Layout {
    /// A layout for `width` cells. It reads well from 20.
    pub fn new(width: usize) -> Self {
        Self {
            width: width.max(1),
            max_rows: DEFAULT_MAX_ROWS,
            glyphs: &Glyphs::UNICODE,
            syntax: true,
            changed_words: true,
            now: Duration::ZERO,
            output_breaks: Breaks::Anywhere,
            left_out: None,
        }
    }

    /// The same layout for another width.
    pub fn width(self, width: usize) -> Self {
        Self { width: width.max(1), ..self }
    }

    /// The rows that a finished group may take: 100 unless set, and 0 for no limit.
    pub fn max_rows(self, rows: usize) -> Self {
        Self { max_rows: if rows == 0 { usize::MAX } else { rows }, ..self }
    }

    /// Whether signs, spinners and rules are drawn in ASCII. The agent's own text is not changed.
    pub fn ascii(self, ascii: bool) -> Self {
        Self { glyphs: if ascii { &Glyphs::ASCII } else { &Glyphs::UNICODE }, ..self }
    }

    /// Whether code gets syntax colours. On unless set; it is by far the slowest part of a layout.
    pub fn syntax(self, syntax: bool) -> Self {
        Self { syntax, ..self }
    }

    /// Whether diffs mark the words that changed. On unless set; turn it off if styles are unused.
    pub fn changed_words(self, changed_words: bool) -> Self {
        Self { changed_words, ..self }
    }

    /// Draws these calls as one group.
    pub fn group(&self, calls: impl IntoIterator<Item = Call>) -> Vec<Row> {
        let calls: Vec<_> = calls.into_iter().map(Arc::new).collect();
        render::rows(render::group::pieces(self, &calls))
    }

    /// Draws a block, with the empty row above it if it has one.
    pub fn block(&self, block: &Block) -> Vec<Row> {
        render::rows(render::pieces(self, block))
    }

    /// Draws a block as the items that a reader can select and open. Their number and order do not
    /// depend on the width.
    pub fn items(&self, block: &Block) -> Vec<Item> {
        item::of_block(self, block, 0)
    }

    /// Draws what can still change in at most `height` rows. A waiting call stays in view.
    pub fn live(&self, transcript: &Transcript, height: usize) -> Vec<Row> {
        render::live::rows(&Self { now: transcript.now, ..self.clone() }, transcript, height)
    }

    /// Like [`live`](Self::live), without the call that [`Transcript::waiting`] finds at `path`,
    /// for when you draw its [`approval`](Self::approval) yourself.
    pub fn live_without(
        &self,
        transcript: &Transcript,
        path: &[String],
        height: usize,
    ) -> Vec<Row> {
        let left_out = transcript.waiting(path).map(|call| std::ptr::from_ref(call).addr());
        Self { left_out, ..self.clone() }.live(transcript, height)
    }

    /// Draws all that a person needs to decide on a call, with nothing cut: its command, its diffs
    /// and its arguments.
    pub fn approval(&self, call: &Call) -> Vec<Row> {
        render::call::approval(&self.clone().max_rows(0), call)
    }

    /// Draws the steps of the current plan that are still to do, in at most `height` rows.
    pub fn plan(&self, transcript: &Transcript, height: usize) -> Vec<Row> {
        render::plan::remaining(self, transcript.plan(), height)
    }

    /// Wraps a row of your own at spaces.
    pub fn wrap(&self, row: &Row) -> Vec<Row> {
        let mut rows = Vec::new();
        row.wrap_into([&Row::new(); 2], self.width, Breaks::Words, &mut rows);
        rows
    }

    /// Shortens a row of your own to the width.
    pub fn fit(&self, mut row: Row) -> Row {
        row.truncate(self.width, self.glyphs.ellipsis);
        row
    }

    /// The spinner's frame at this time.
    pub fn spinner(&self, now: Duration) -> &'static str {
        let frames = self.glyphs.spinner;
        frames[(now.as_millis() / 100) as usize % frames.len()]
    }

    /// An indent of `cells`, or less where that would leave too little room for text.
    pub(crate) fn indent(&self, cells: usize) -> Row {
        Row::blank(cells.min(self.width / 3))
    }
}
