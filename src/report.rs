//! Reads a conversation through a digest, for `summary`, `diff`, the viewer and `chat`.

pub mod job;
pub mod json;

use std::{
    io::{self, Read},
    ops::ControlFlow,
};

use toolfold_agents::internal::{
    Reader,
    input::{Backing, CHUNK, Store},
};
use toolfold_core::{
    Event, Layout, Row,
    internal::{Digest, Part, Report, Scope},
};

use crate::{
    error::{Error, Result, ResultExt},
    look::{BlockRenderer, Look},
    origin::Origin,
    threads,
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

pub struct Reading {
    pub report: Report,
    /// About lines that were skipped, and the like.
    pub warnings: Vec<String>,
}

/// Reads all of `origin`, unless `is_wanted` says at some point that nobody waits for it any more.
pub fn read(
    origin: Origin,
    name: &str,
    mut digest: Digest,
    is_wanted: impl Fn() -> bool,
) -> Result<Reading> {
    let (mut reader, bytes): (_, Box<dyn Read + Send>) = match origin {
        Origin::File(store, path) => {
            let reader = Reader::new(Backing::File(store.clone()));
            let reader = if let Some(path) = path { reader.at(&path) } else { reader };
            (reader, Box::new(FromStart { store, offset: 0 }))
        }
        Origin::Pipe(pipe) => {
            let spool = Store::spool().context("cannot make a temporary file")?;
            (Reader::new(Backing::Spool(spool)), pipe)
        }
    };
    // Some streams never name their directory. They most likely come from this one.
    if let Ok(directory) = std::env::current_dir() {
        digest.apply(Event::Directory(directory.to_string_lossy().into_owned()));
    }
    let mut events = Vec::new();
    let read = threads::read_chunks(bytes, CHUNK, |bytes| {
        reader.push(bytes, &mut events);
        events.drain(..).for_each(|event| digest.apply(event));
        if reader.check().is_ok() && is_wanted() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    read.with_context(|| format!("cannot read {name}"))?;
    let unreadable = |error: toolfold_agents::Error| Error::unreadable(&error, name);
    reader.finish(&mut events).map_err(unreadable)?;
    events.into_iter().for_each(|event| digest.apply(event));
    let report = digest
        .finish()
        .map_err(|turns| Error::new(format!("there is no such turn: {name} has {turns}")))?;
    Ok(Reading { report, warnings: reader.take_warnings() })
}

/// Reads a store by position, so that others can read and write it meanwhile.
struct FromStart {
    store: Store,
    offset: u64,
}

impl Read for FromStart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.store.read_into(self.offset, buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// The rows of a report's parts. A net diff is never cut.
pub fn rows(parts: &[Part], layout: &Layout) -> impl Iterator<Item = Vec<Row>> {
    let (layout, mut renderer) = (layout.clone().max_rows(0), BlockRenderer::default());
    parts.iter().map(move |part| renderer.rows(&layout, &part.block))
}

/// The summary in at most `height` rows, or whole.
pub fn summary_rows(report: &Report, layout: &Layout, height: Option<usize>) -> Vec<Row> {
    let parts = report.summary(layout, height);
    rows(&parts, layout).flatten().take(height.unwrap_or(usize::MAX)).collect()
}

/// The summary or the net diff of the conversation in `spool`, for a screen of this size.
pub fn of_spool(
    spool: &Store,
    page: Page,
    look: &Look,
    (width, height): (usize, usize),
) -> Result<Vec<Row>> {
    let digest = Digest::new(Scope::Whole).keeping_edits();
    let report =
        read(Origin::File(spool.clone(), None), "the conversation", digest, || true)?.report;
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
            let rows = of_spool(&spool, page, &look, (60, 20)).unwrap();
            assert!(rows.iter().all(|row| row.width() <= 60));
            rows.iter().map(|row| format!("{row}\n")).collect::<String>()
        };
        assert!(text(Page::Summary).contains("  src/pricing.py  +1 -1\n"));
        assert!(text(Page::Changes).contains("✓ Changed src/pricing.py  +1 -1\n"));
    }
}
