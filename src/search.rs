//! Finds text in saved conversations: it scans their bytes, and decodes only those that may match.

#[cfg(test)]
mod agreement;
mod blocks;
pub mod changed;
pub mod collector;
pub mod draw;
mod echo;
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

use toolfold_agents::internal::saved::{Filter, Located, Saved, Unread, locate};

use self::{
    blocks::decode,
    collector::{Collector, Selection},
    hit::Hit,
    query::Query,
    scan::Scan,
};

const MOST_THREADS: usize = 16;

/// A conversation, with its first hits.
pub struct Found {
    pub saved: Saved,
    pub hits: Vec<Hit>,
    pub has_more: bool,
}

/// Gives `take` each conversation with a hit, newest first, until it breaks or `is_wanted` says no.
pub fn run(
    filter: &Filter,
    query: &Query,
    selection: Selection,
    unread: &Unread,
    is_wanted: &(dyn Fn() -> bool + Sync),
    take: impl FnMut(Found) -> ControlFlow<()>,
) {
    let scan = Scan::new(query);
    let search = |log: &Located| {
        if !scan.may_match(log, unread, is_wanted) {
            return None;
        }
        let mut saved = log.describe(filter, unread)?;
        let bytes = unread.check(&log.path, log.open())?;
        let collector = collect(bytes, &log.path, query, selection, is_wanted);
        if collector.lacks_a_text() {
            saved = log.describe_whole(filter, unread)?;
        }
        let (hits, has_more) = collector.finish(&saved.title)?;
        Some(Found { saved, hits, has_more })
    };
    in_order(&locate(filter, unread), |log| is_wanted().then(|| search(log))?, take);
}

fn collect<'a>(
    bytes: impl Read,
    path: &Path,
    query: &'a Query,
    selection: Selection,
    is_wanted: &dyn Fn() -> bool,
) -> Collector<'a> {
    let mut collector = Collector::new(query, selection);
    decode(bytes, path, |place, block| {
        collector.add_block(block, place);
        !collector.is_full() && is_wanted()
    });
    collector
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
