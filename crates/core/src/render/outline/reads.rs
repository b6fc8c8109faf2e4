//! Keeps out of an outline what a call only read, also where the call went wrong and a drawing
//! shows it.

use super::listing;
use crate::{
    Call, Category, Layout, Row, Status, Style,
    rules::fold,
    script::{complaints, flow},
};

/// A read that was stopped has nothing to show but a part of what it read.
pub(super) fn is_withheld(call: &Call) -> bool {
    fold::was_to_read(call) && call.state().is_stopped() && call.outcome.reply.is_some()
}

/// Whether the output of a call that has a row may mix complaints with what was read before them.
pub(super) fn has_mixed_output(call: &Call) -> bool {
    let is_shell = call.request.name.as_deref().map(Category::of) == Some(Category::Command);
    fold::was_to_read(call) && (is_shell || call.kind() == Category::Command)
}

/// The complaints in such an output. Of the other lines only their number is left.
pub(super) fn complaints(layout: &Layout, call: &Call, rows: Vec<Row>) -> Vec<Row> {
    // A command that was blocked has read nothing, and its one line says why.
    if call.state() == Status::Failed && call.outcome.exit_code.is_none() && rows.len() == 1 {
        return rows;
    }
    let programs = flow::programs(call.request.subject.as_deref().unwrap_or_default(), None);
    let programs: Vec<String> =
        programs.into_iter().map(|program| program.invocation.program).collect();
    let shown =
        (0..rows.len()).filter(|at| complaints::is_message(rows[*at].text(), &programs)).collect();
    let (mut kept, mut at) = (Vec::new(), 0);
    for gap in listing::gaps(shown, rows.len()) {
        let (dots, lines) = (layout.glyphs.ellipsis, if gap.len() == 1 { "line" } else { "lines" });
        kept.extend_from_slice(&rows[at..gap.start]);
        kept.push(Row::styled(&format!("{dots} {} {lines} left out", gap.len()), Style::DIM));
        at = gap.end;
    }
    kept.extend_from_slice(&rows[at..]);
    kept
}
