//! What stands under the list: a running conversation's latest rows, or else its summary.

use std::time::Duration;

use toolfold_core::{Layout, Row, Style};

use crate::{conversations::Standing, report, watch::reports::Reports};

/// `now` turns the spinners.
pub fn rows(
    standing: &Standing,
    reports: &Reports,
    layout: &Layout,
    height: usize,
    now: Duration,
) -> Vec<Row> {
    if let Some(activity) = &standing.activity {
        let mut transcript = activity.transcript.clone();
        standing.mark(&mut transcript);
        transcript.set_time(now);
        // This is drawn several times a second, and syntax colours would be most of its cost.
        let layout = layout.clone().syntax(false);
        let mut rows = layout.live(&transcript, height);
        for block in activity.settled.iter().rev() {
            if rows.len() >= height {
                break;
            }
            rows.splice(..0, layout.block(block));
        }
        return rows.split_off(rows.len().saturating_sub(height));
    }
    match reports.current(standing) {
        Some(Ok(report)) => report::summary_rows(report, layout, Some(height)),
        Some(Err(error)) => {
            let rows = layout.wrap(&Row::styled(&error.to_string(), Style::DIM));
            rows.into_iter().take(height).collect()
        }
        None => Vec::new(),
    }
}
