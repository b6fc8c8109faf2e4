//! Searches conversations in the background, so that no key waits for a disk.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, TryRecvError},
    },
    time::Duration,
};

use crate::{
    conversations::{Filter, Unread},
    report::job::Wake,
    search::{
        self, Found,
        collector::{HitOrder, Selection},
        query::Query,
    },
};

/// As many as the preview can show on a tall screen.
const HITS: Selection = Selection { most: 30, order: HitOrder::SaidFirst };
/// A search starts only if no further key comes in this time.
const PATIENCE: Duration = Duration::from_millis(30);

/// Dropping it stops the thread.
pub struct Finder<T> {
    results: Receiver<T>,
    is_wanted: Arc<AtomicBool>,
}

type Callbacks<'a, T> = (&'a (dyn Fn() -> bool + Sync), &'a dyn Fn(T));

impl<T: Send + 'static> Finder<T> {
    fn spawn(wake: &Wake, work: impl FnOnce(Callbacks<T>) + Send + 'static) -> Self {
        let (sender, results) = mpsc::channel();
        let is_wanted = Arc::new(AtomicBool::new(true));
        let (flag, wake) = (Arc::clone(&is_wanted), Wake::clone(wake));
        std::thread::spawn(move || {
            let send = |result| {
                let _ = sender.send(result);
                wake();
            };
            work((&|| flag.load(Ordering::Relaxed), &send));
            drop(sender);
            wake();
        });
        Self { results, is_wanted }
    }

    /// The results since the last call. Sets `finder` to `None` once its thread has ended.
    pub fn take(finder: &mut Option<Self>) -> Vec<T> {
        let mut results = Vec::new();
        while let Some(next) = finder.as_ref().map(|finder| finder.results.try_recv()) {
            match next {
                Ok(result) => results.push(result),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => *finder = None,
            }
        }
        results
    }
}

impl Finder<Found> {
    pub fn search(filter: Filter, query: Query, wake: &Wake) -> Self {
        Self::spawn(wake, move |(is_wanted, send)| {
            std::thread::sleep(PATIENCE);
            if is_wanted() {
                search::run(&filter, &query, HITS, &Unread::default(), is_wanted, |found| {
                    send(found);
                    ControlFlow::Continue(())
                });
            }
        })
    }
}

impl<T> Drop for Finder<T> {
    fn drop(&mut self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}
