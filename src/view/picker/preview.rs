//! The end of a saved conversation, as rows.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use toolfold_agents::internal::input::{Backing, Store};
use toolfold_core::{Layout, Row, Transcript};

use crate::feed::Feed;

/// How much of a log's end is read for its preview.
const PREVIEW_BYTES: u64 = 512 * 1024;
const PREVIEW_GROUP_ROWS: usize = 8;

#[derive(Default)]
pub struct Preview {
    rows: Vec<Row>,
    /// The log and the screen size that the rows were made for.
    path: PathBuf,
    size: (usize, usize),
}

impl Preview {
    /// Reads the log, unless that has been done for this size. One that cannot be read has no rows.
    pub fn show(&mut self, path: PathBuf, layout: &Layout, size: (usize, usize)) {
        if (&path, size) != (&self.path, self.size) {
            let layout = layout.clone().width(size.0).max_rows(PREVIEW_GROUP_ROWS);
            *self = Self { rows: read(&path, &layout, size.1).unwrap_or_default(), path, size };
        }
    }

    pub fn last_rows(&self, height: usize) -> &[Row] {
        &self.rows[self.rows.len().saturating_sub(height)..]
    }
}

/// The last `height` rows of a log.
fn read(path: &Path, layout: &Layout, height: usize) -> Option<Vec<Row>> {
    let store = Store::new(File::open(path).ok()?);
    let start = store.metadata().ok()?.len().saturating_sub(PREVIEW_BYTES);
    let mut feed = Feed::new("", None, Backing::Memory, Transcript::without_hidden_results());
    feed.push(&store.read(start, PREVIEW_BYTES as usize).ok()?).ok()?;
    feed.finish().ok()?;
    let blocks = feed.transcript.take_settled();
    let mut rows: Vec<Row> = blocks
        .iter()
        .rev()
        .flat_map(|block| layout.block(block).into_iter().rev())
        .take(height)
        .collect();
    rows.reverse();
    Some(rows)
}
