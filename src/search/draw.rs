//! A hit as a row.

use toolfold_core::{Color, Row, Style};

use super::{hit::Hit, passage::PassageKind};
use crate::output::look::Look;

const KIND_CELLS: usize = 7;
/// A narrower row has no room to say which call a hit is in.
const LEAST_WIDTH_FOR_CALL: usize = 70;

/// What the hit is, and its line, cut so that the match is in view.
pub fn row(hit: &Hit, look: &Look, width: usize) -> Row {
    let fit = |row: Row, width: usize| look.layout.clone().width(width).fit(row);
    let (kind, style) = if hit.is_failure {
        ("failure", Style::PLAIN.fg(Color::RED))
    } else {
        (hit.kind.word(), Style::DIM)
    };
    let mut row = Row::styled(&format!("  {kind:<KIND_CELLS$}  "), style);
    let is_result = matches!(hit.kind, PassageKind::Output | PassageKind::Edit | PassageKind::Read);
    let call = hit.subject.as_ref().filter(|call| is_result && !call.contains(hit.line.trim()));
    if width >= LEAST_WIDTH_FOR_CALL
        && let Some(call) = call
    {
        row.append(&fit(Row::styled(call, Style::DIM), width / 4));
        row.push(": ", Style::DIM);
    }

    let cells = |text: &str| Row::styled(text, Style::PLAIN).width();
    let (before, after) = (hit.line[..hit.range.start].trim_start(), &hit.line[hit.range.end..]);
    let room = width.saturating_sub(row.width() + cells(hit.matched()));
    let room_before = room.saturating_sub(cells(after)).max(room / 3);
    let ellipsis = if look.ascii { "..." } else { "…" };
    let mut shown = before;
    if hit.is_cut[0] || cells(before) > room_before {
        let mut starts = before.char_indices().map(|(at, _)| &before[at..]);
        shown = starts.find(|rest| cells(rest) + cells(ellipsis) <= room_before).unwrap_or("");
        row.push(ellipsis, Style::DIM);
    }
    row.push(shown, Style::PLAIN);
    row.push(hit.matched(), Style::BOLD.fg(Color::YELLOW));
    row.push(after.trim_end(), Style::PLAIN);
    if hit.is_cut[1] {
        row.push(ellipsis, Style::DIM);
    }
    fit(row, width)
}
