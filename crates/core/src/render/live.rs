//! R10 while a group is live: the screen wins over every other rule.

use std::{cmp::Reverse, sync::Arc};

use super::{group, markdown, marker::more_calls, piece};
use crate::{Block, Call, Layout, Row, Status, model::block::Content, rules::fold};

/// Of prose that has not settled, such as a long code block, only the end is laid out.
const MOST_PROSE_BYTES: usize = 32 * 1024;

/// Decides which calls keep their rows when the screen has too few. Higher wins.
fn urgency(call: &Call) -> u8 {
    match call.state() {
        _ if call.holds_waiting() => 4,
        _ if call.is_focused() => 3,
        Status::Pending | Status::Running => 2,
        Status::Failed => 1,
        _ => 0,
    }
}

pub(super) fn rows(layout: &Layout, blocks: &[Block], height: usize) -> Vec<Row> {
    let urgency = |block: &Block| match &block.content {
        Content::Group(calls) => calls.iter().map(|call| urgency(call)).max().unwrap_or(0),
        _ => 0,
    };
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    order.sort_by_cached_key(|&at| Reverse((urgency(&blocks[at]), at)));

    let (mut drawn, mut left) = (vec![Vec::new(); blocks.len()], height);
    for (served, &at) in order.iter().enumerate() {
        // Each block that is still to come keeps a row, as long as that leaves half.
        let room = left - (order.len() - served - 1).min(left / 2);
        drawn[at] = block(layout, &blocks[at], room);
        left -= drawn[at].len();
    }
    drawn.concat()
}

fn block(layout: &Layout, block: &Block, height: usize) -> Vec<Row> {
    let gap = usize::from(block.gap && height > 1);
    let room = height - gap;
    let mut rows = match &block.content {
        _ if room == 0 => return Vec::new(),
        Content::Group(calls) => calls_within(layout, calls, room),
        Content::Prose(text) => {
            let start = text.ceil_char_boundary(text.len().saturating_sub(MOST_PROSE_BYTES));
            // Code is coloured once, when it settles, and not again at every chunk.
            markdown::rows(&layout.clone().syntax(false), &text[start..], 0)
        }
        _ => piece::rows(super::block::pieces(layout, &Block { gap: false, ..block.clone() })),
    };
    rows.splice(..rows.len().saturating_sub(room), vec![Row::new(); gap]);
    rows
}

fn calls_within(layout: &Layout, calls: &[Arc<Call>], height: usize) -> Vec<Row> {
    let layout = &layout.clone().max_rows(height);
    let fold::Arrangement { folded, badge, mut single } = fold::arrange(calls);
    single.retain(|call| !call.context.is_drawn_apart);
    let mut rows = piece::rows(group::top(layout, calls, folded, badge));
    // Calls need a row for the most urgent of them, and one to count the others.
    let reserved = single.len().min(2);
    rows.drain(..(rows.len() + reserved).saturating_sub(height).min(rows.len()));
    let room = height - rows.len();

    let mut order: Vec<usize> = (0..single.len()).collect();
    order.sort_by_cached_key(|&at| Reverse((urgency(&single[at]), at)));
    let mut shown = single.len().min(room);
    while shown > 0 {
        let mut chosen = order[..shown].to_vec();
        chosen.sort_unstable();
        let chosen: Vec<_> = chosen.into_iter().map(|at| Arc::clone(&single[at])).collect();
        let counter = usize::from(shown < single.len() && room > 1);
        let mut drawn = piece::rows(group::singles(layout, &chosen, room - counter));
        if drawn.len() + counter <= room || shown == 1 {
            drawn.truncate(room - counter);
            rows.extend(drawn);
            rows.extend((counter > 0).then(|| more_calls(layout, 2, single.len() - shown)));
            break;
        }
        shown = (shown * room / (drawn.len() + counter)).clamp(1, shown - 1);
    }
    rows
}
