//! Watches for the conversation that `view --follow` is to show.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    time::{Duration, Instant},
};

use crate::{
    conversations::{self, Area, Filter, Saved, Unread},
    report::job::Wake,
};

const TICK: Duration = Duration::from_secs(1);
/// Scans begin at least this many times a scan's duration apart, to use at most a tenth of a core.
const REST_PER_WORK: u32 = 10;

/// Dropping it stops the thread.
pub struct LatestWatcher {
    news: Receiver<Option<Saved>>,
    current: Option<Saved>,
}

impl LatestWatcher {
    pub fn watch(directory: PathBuf, wake: Wake) -> Self {
        let (sender, news) = mpsc::channel();
        std::thread::spawn(move || {
            let (own, unread) = (Filter::of(Area::only(directory)), Unread::default());
            let mut filter = conversations::widened(&own, &unread).unwrap_or(own);
            let existing = conversations::find(&filter, &unread).into_iter();
            let mut known: HashSet<PathBuf> = existing.map(|saved| saved.path).collect();
            let (mut current, mut due) = (conversations::latest(&filter, &unread), Instant::now());
            loop {
                let start = Instant::now();
                if start >= due {
                    filter.since = current.as_ref().map(|saved| saved.modified);
                    current = choose(conversations::find(&filter, &unread), current, &mut known);
                    due = start + start.elapsed() * REST_PER_WORK;
                }
                if sender.send(current.clone()).is_err() {
                    return;
                }
                wake();
                std::thread::sleep(TICK);
            }
        });
        Self { news, current: None }
    }

    pub fn current(&mut self) -> Option<&Saved> {
        self.current = self.news.try_iter().flatten().last().or(self.current.take());
        self.current.as_ref()
    }
}

/// Only a conversation that has just begun takes over, so that two running agents do not alternate.
fn choose(
    found: Vec<Saved>,
    current: Option<Saved>,
    known: &mut HashSet<PathBuf>,
) -> Option<Saved> {
    let begun = found.iter().find(|saved| !known.contains(&saved.path));
    let same =
        || found.iter().find(|saved| current.as_ref().is_some_and(|is| is.path == saved.path));
    let chosen = begun.or_else(same).cloned().or(current);
    known.extend(found.into_iter().map(|saved| saved.path));
    chosen
}
