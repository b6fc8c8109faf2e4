//! Finds text in saved conversations: it scans their bytes, and decodes only those that may match.

#[cfg(test)]
mod agreement;
pub mod changed;
pub mod draw;
pub mod hit;
pub mod passage;
pub mod query;
mod scan;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    io::Read,
    ops::ControlFlow,
    path::Path,
    sync::{
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
};

use toolfold_agents::internal::{
    input::Backing,
    saved::{Filter, Located, Saved, Unread, locate},
};
use toolfold_core::{Block, Transcript};

use self::{hit::Hit, query::Query, scan::Scan};
use crate::input::Feed;

const MOST_THREADS: usize = 16;

/// A conversation, with its first hits.
pub struct Found {
    pub saved: Saved,
    pub hits: Vec<Hit>,
}

/// Gives `take` each conversation with a hit, newest first, until it breaks or `is_wanted` says no.
pub fn run(
    filter: &Filter,
    query: &Query,
    most_hits: usize,
    unread: &Unread,
    is_wanted: &(dyn Fn() -> bool + Sync),
    take: impl FnMut(Found) -> ControlFlow<()>,
) {
    let scan = Scan::new(query.pattern());
    let search = |log: &Located| {
        if !scan.may_match(log, unread, is_wanted) {
            return None;
        }
        let saved = log.describe(filter, unread)?;
        let bytes = unread.check(&log.path, log.open())?;
        let mut hits = hits(bytes, &log.path, query, most_hits, is_wanted);
        if hits.is_empty() {
            hit::collect_title(&saved.title, query, &mut hits);
        }
        (!hits.is_empty()).then_some(Found { saved, hits })
    };
    in_order(&locate(filter, unread), |log| is_wanted().then(|| search(log))?, take);
}

fn hits(
    bytes: impl Read,
    path: &Path,
    query: &Query,
    most: usize,
    is_wanted: &dyn Fn() -> bool,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    decode(bytes, path, |index, block| {
        hit::collect(block, index, query, most, &mut hits);
        hits.len() < most && is_wanted()
    });
    hits
}

/// Gives `visit` each block and its index for as long as it returns true. Of a damaged log, it
/// gives what can be read.
fn decode(bytes: impl Read, path: &Path, mut visit: impl FnMut(usize, &Block) -> bool) {
    let mut indices = 0..;
    let _ = Feed::new("", Some(path), Backing::Memory, Transcript::new()).read(bytes, |feed| {
        let mut blocks = feed.sink.take_settled().into_iter().zip(&mut indices);
        let goes_on = blocks.all(|(block, index)| visit(index, &block));
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
}

/// Works on all cores, and passes each result on as soon as those before it are there.
fn in_order<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Option<U> + Sync,
    mut take: impl FnMut(U) -> ControlFlow<()>,
) {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let (next, work) = (&AtomicUsize::new(0), &work);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::sync_channel(threads);
        for sender in std::iter::repeat_n(sender, threads) {
            scope.spawn(move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut own = indices.map_while(|at| Some((at, items.get(at)?)));
                let _ = own.try_for_each(|(at, item)| sender.send((at, work(item))));
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (at, result) in results {
            early.insert(at, result);
            while let Some(result) = early.remove(&due) {
                due += 1;
                if result.is_some_and(|result| take(result).is_break()) {
                    return;
                }
            }
        }
    });
}
