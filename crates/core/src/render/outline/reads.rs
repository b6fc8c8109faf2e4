//! Keeps out of an outline what a call only read, also where the call went wrong and a drawing
//! shows it.

use super::listing;
use crate::{Call, Category, Layout, Row, Status, Style, script::complaints};

/// Whether the call was to read and nothing else, however it ended. One that turned out to hide a
/// failure no longer folds, but is the only kind of command that has targets.
fn was_to_read(call: &Call) -> bool {
    let has_folded = call.kind() == Category::Command && !call.request.targets.is_empty();
    !call.request.by_user && (call.folds() || has_folded)
}

/// A read that was stopped has nothing to show but a part of what it read.
pub(super) fn is_withheld(call: &Call) -> bool {
    was_to_read(call) && call.state().is_stopped() && call.outcome.reply.is_some()
}

/// Whether the output of a call that has a row may mix complaints with what was read before them.
pub(super) fn has_mixed_output(call: &Call) -> bool {
    let is_shell = call.request.name.as_deref().map(Category::of) == Some(Category::Command);
    was_to_read(call) && (is_shell || call.kind() == Category::Command)
}

/// Whether the shell, or one of the call's programs, says something in this line.
pub(super) fn is_complaint(call: &Call, line: &str) -> bool {
    let stages = call.request.subject.iter().flat_map(|text| text.split(['|', '&', ';', '\n']));
    let programs = stages.filter_map(|stage| stage.split_whitespace().next());
    complaints::is_message(line, &programs.map(str::to_owned).collect::<Vec<_>>())
}

/// The complaints in such an output. Of the other lines only their number is left.
pub(super) fn complaints(layout: &Layout, call: &Call, rows: Vec<Row>) -> Vec<Row> {
    // A command that was blocked has read nothing, and its one line says why.
    if call.state() == Status::Failed && call.outcome.exit_code.is_none() && rows.len() == 1 {
        return rows;
    }
    let shown = (0..rows.len()).filter(|at| is_complaint(call, rows[*at].text())).collect();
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
