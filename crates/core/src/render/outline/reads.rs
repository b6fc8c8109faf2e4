//! Keeps out of an outline what may not be [shared](Sharing), and says so.

use super::listing;
use crate::{
    Call, Layout, Row, Style,
    rules::sharing::{self, Sharing},
};

/// The rows of a call's output that may be shared, and a note for its heading if those are not all.
pub(super) fn shared_rows(layout: &Layout, call: &Call, rows: Vec<Row>) -> (Vec<Row>, Option<Row>) {
    if rows.is_empty() || (rows.len() == 1 && sharing::was_blocked(call)) {
        return (rows, None);
    }
    let sharing = Sharing::of(call);
    let shown: Vec<_> = (0..rows.len()).filter(|at| sharing.allows(rows[*at].text())).collect();
    let note = |words| Some(Row::styled(words, Style::DIM));
    if shown.len() == rows.len() {
        return (rows, None);
    } else if shown.is_empty() {
        return (Vec::new(), note("output left out: it may hold a file"));
    }
    let (mut kept, mut at) = (Vec::new(), 0);
    for gap in listing::gaps(shown, rows.len()) {
        let (dots, lines) = (layout.glyphs.ellipsis, if gap.len() == 1 { "line" } else { "lines" });
        kept.extend_from_slice(&rows[at..gap.start]);
        kept.push(Row::styled(&format!("{dots} {} {lines} left out", gap.len()), Style::DIM));
        at = gap.end;
    }
    kept.extend_from_slice(&rows[at..]);
    (kept, note("output left out in part: it may hold a file"))
}
