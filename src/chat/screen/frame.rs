//! The live area. From the top: the work, the plan, the queue, a question, the draft, its panel and
//! the status row. Lower parts get their rows first.

use toolfold_core::{Layout, Row};

use super::{cache::LiveRowCache, draft, painter::Painter};
use crate::{
    chat::{
        connection::Phase,
        questions::Visibility,
        state::{Chat, Geometry},
    },
    output::look::Look,
    terminal::inline::LiveArea,
};

const MOST_PLAN_ROWS: usize = 6;
const MOST_QUEUE_ROWS: usize = 3;

/// `layout` is for `width`. The frame is always shorter than the screen.
pub fn frame(
    chat: &Chat,
    look: &Look,
    layout: &Layout,
    (width, rows): (usize, usize),
    cache: &mut LiveRowCache,
) -> (LiveArea, Geometry) {
    let painter = Painter { chat, look, layout, width };
    let height = rows.saturating_sub(1).max(1);
    let mut geometry =
        Geometry { draft_width: width.saturating_sub(draft::SIGN), ..Geometry::default() };
    let question = chat.questions().first();

    let mut below =
        painter.panel(height.saturating_sub(3) / if question.is_some() { 3 } else { 1 });
    below.extend((height > 2).then(|| painter.status()));
    let window = chat
        .composer()
        .draft()
        .window(geometry.draft_width, height.saturating_sub(below.len() + 1).min(height / 3));
    let mut left = height.saturating_sub(below.len() + window.rows.len());

    let mut above = Vec::new();
    if let Some((id, question)) = chat.questions().first_id().zip(question) {
        let body = cache.body(&painter, id, question);
        above = painter.question(question, body, left, &mut geometry.question);
    }
    if left == 0 && geometry.question.visibility == Visibility::Nothing {
        return (LiveArea { rows: vec![painter.too_small()], cursor: None }, geometry);
    }
    left -= above.len();
    let mut middle = match chat.phase() {
        Phase::Working if question.is_none() => {
            layout.plan(chat.transcript(), MOST_PLAN_ROWS.min(left / 3))
        }
        _ => Vec::new(),
    };
    middle.extend(painter.queue(MOST_QUEUE_ROWS.min(left / 3)));
    left -= middle.len();

    // A waiting call stands with its group. All else is set apart from the work by an empty row.
    let gap = (left > 0).then(Row::new);
    left -= usize::from(gap.is_some());
    let waiting = question.and_then(|question| question.call_path());
    let work = cache.work(&painter, waiting, left);
    let mut rows = work[work.len().saturating_sub(left)..].to_vec();
    match waiting {
        Some(_) => rows.extend(above.into_iter().chain(gap).chain(middle)),
        None => rows.extend(gap.into_iter().chain(middle).chain(above)),
    }

    let has_keys = chat.draft_has_keys();
    // Input methods and screen readers need the real cursor, which is safe only under empty rows.
    let is_alone = has_keys && window.caret == 0 && rows.iter().all(|row| row.text().is_empty());
    let cursor =
        is_alone.then(|| (rows.len(), draft::caret_column(&window).min(width.saturating_sub(1))));
    rows.extend(painter.draft(&window, has_keys && !is_alone));
    rows.extend(below);
    (LiveArea { rows, cursor }, geometry)
}
