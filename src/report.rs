//! Reads a conversation through a digest, for `summary`, `diff`, the viewer and `chat`.

pub mod job;
pub mod json;

use std::{io::Read, ops::ControlFlow, path::Path};

use toolfold_agents::internal::{
    input::{Backing, Store},
    saved::{self, Machine, Standing, Unread},
};
use toolfold_core::{
    Layout, Row,
    internal::{Digest, Report, ReportPart, Scope},
};

use crate::{
    error::{Error, Result, ResultExt},
    input::{Feed, FromStart, Rereadable},
    output::look::{BlockRenderer, Look},
};

/// A summary's rows in output that has no terminal to ask.
pub const DEFAULT_HEIGHT: usize = 40;
/// A lower terminal would not get a row for each section, and so has to scroll.
pub const LEAST_HEIGHT: usize = 18;

/// The ways to draw a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Summary,
    Changes,
}

/// Reads all of `input`, unless `is_wanted` says at some point that nobody waits for it any more.
/// The report comes with the warnings about lines that were skipped, and the like.
pub fn read(
    input: Rereadable,
    name: &str,
    mut digest: Digest,
    is_wanted: impl Fn() -> bool,
) -> Result<(Report, Vec<String>)> {
    let (backing, path, bytes): (_, _, Box<dyn Read + Send>) = match input {
        Rereadable::File(store, path) => {
            (Backing::File(store.clone()), path, Box::new(FromStart::new(store)))
        }
        Rereadable::Pipe(pipe) => {
            (Backing::Spool(Store::spool().context("cannot make a temporary file")?), None, pipe)
        }
    };
    if let Some(path) = &path {
        add_title(&mut digest, path);
        add_state(&mut digest, path);
    }
    let mut feed = Feed::new(name, path.as_deref(), backing, digest);
    feed.read(bytes, |_| {
        Ok(if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    let warnings = feed.take_warnings();
    if feed.is_cut_short() {
        feed.sink.cut_short();
    }
    Ok((feed.sink.finish().map_err(|turns| Error::no_such_turn(name, turns))?, warnings))
}

/// Gives the digest the title that the agent keeps beside the log.
pub fn add_title(digest: &mut Digest, log: &Path) {
    if let Some(title) = saved::title_apart(log) {
        digest.set_title(title);
    }
}

/// Tells the digest how the conversation stands, if this is the log that its agent writes to.
pub fn add_state(digest: &mut Digest, log: &Path) {
    if digest.state().is_none()
        && let Some(saved) = saved::at(log)
        && let Some(standing) = Standing::read(saved, &mut Machine::default(), &Unread::default())
    {
        digest.set_state(standing.state);
    }
}

/// The rows of a report's parts. A net diff is never cut.
pub fn rows(parts: &[ReportPart], layout: &Layout) -> impl Iterator<Item = Vec<Row>> {
    let (layout, mut renderer) = (layout.clone().max_rows(0), BlockRenderer::default());
    parts.iter().map(move |part| renderer.rows(&layout, &part.block))
}

/// The summary in at most `height` rows, or whole.
pub fn summary_rows(report: &Report, layout: &Layout, height: Option<usize>) -> Vec<Row> {
    let parts = report.summary(layout, height);
    rows(&parts, layout).flatten().take(height.unwrap_or(usize::MAX)).collect()
}

/// The summary or the net diff of a conversation, for a screen of this size.
pub fn page(
    input: Rereadable,
    page: Page,
    look: &Look,
    (width, height): (usize, usize),
) -> Result<Vec<Row>> {
    let digest = Digest::new(Scope::Whole).keeping_edits();
    let (report, _) = read(input, "the conversation", digest, || true)?;
    let layout = look.layout.clone().width(width);
    Ok(match page {
        Page::Summary => summary_rows(&report, &layout, Some(height.max(LEAST_HEIGHT))),
        Page::Changes => rows(&report.changes(), &layout).flatten().collect(),
    })
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn a_recorded_chat_gives_its_summary_and_its_net_diff() {
        let path =
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/recordings/gemini/fix-bug.acp.jsonl");
        let spool = Store::new(File::open(path).unwrap());
        let look = Look { layout: Layout::new(80).syntax(false), color: false, ascii: false };
        let text = |page| {
            let rows =
                super::page(Rereadable::File(spool.clone(), None), page, &look, (60, 20)).unwrap();
            assert!(rows.iter().all(|row| row.width() <= 60));
            rows.iter().map(|row| format!("{row}\n")).collect::<String>()
        };
        assert!(text(Page::Summary).contains("  src/pricing.py  +1 -1\n"));
        assert!(text(Page::Changes).contains("✓ Changed src/pricing.py  +1 -1\n"));
    }
}
