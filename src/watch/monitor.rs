//! Finds conversations in the background, the newest first, and then tells of each change.

use std::{
    cmp::Reverse,
    collections::HashMap,
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use toolfold_agents::internal::saved::{
    self, Catalog, Machine, RECENT_BYTES, TouchedLog, in_parallel,
};

use super::files::FileWatcher;
use crate::{
    conversations::{self, Filter, Standing, Unread},
    report::job::Wake,
};

/// How often the logs, the status files and the processes are looked at.
const TICK: Duration = Duration::from_millis(350);
/// A log and a status file are not written at the same moment, so the end of a turn is looked at
/// again after this time before it is told.
const SECOND_LOOK: Duration = Duration::from_millis(150);
/// A survey of all an agent's logs finds what the system did not tell. It rests this long for each log.
const REST_PER_LOG: Duration = Duration::from_millis(4);
/// And this long besides, if the system does tell of that agent's files.
const REST_IF_WATCHED: Duration = Duration::from_secs(5);
/// The first batch fills a screen. The others are larger.
const BATCHES: [usize; 2] = [32, 1024];
/// Of those whose agent is gone, this many of the newest are still asked whether it is back.
const MOST_UNATTENDED: usize = 100;
/// While nothing runs, ages move on only once in this many ticks.
const TICKS_WHEN_QUIET: u32 = 6;

#[derive(Default)]
pub struct News {
    pub standings: Vec<Arc<Standing>>,
    /// The logs that are no longer there.
    pub gone: Vec<PathBuf>,
    /// A line for each store or log that could not be read.
    pub warnings: Vec<String>,
    pub phase: MonitorPhase,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum MonitorPhase {
    /// These were there at the start, and more may follow.
    #[default]
    Listing,
    /// These have begun or changed since.
    Live,
}

/// Dropping it stops the thread.
pub struct Monitor {
    pub news: Receiver<News>,
}

impl Monitor {
    /// `wake` is also called while nothing changes, since ages and spinners move on.
    pub fn start(filter: Filter, wake: Wake) -> Self {
        Self::spawn(move || Some((filter, None)), wake)
    }

    /// Of one log. There is no news if it does not lie where its agent saves them.
    pub fn of_log(log: PathBuf, wake: Wake) -> Self {
        let choose = move || {
            let saved = saved::at(&log)?;
            Some((Filter { agent: Some(saved.agent), ..Filter::default() }, Some(saved.path)))
        };
        Self::spawn(choose, wake)
    }

    fn spawn(
        choose: impl FnOnce() -> Option<(Filter, Option<PathBuf>)> + Send + 'static,
        wake: Wake,
    ) -> Self {
        let (sender, news) = mpsc::channel();
        thread::spawn(move || {
            let (filter, only) = choose()?;
            let (machine, unread, tracked) = Default::default();
            Lookout { filter, only, machine, unread, tracked, sender, wake }.run()
        });
        Self { news }
    }
}

struct Lookout {
    filter: Filter,
    only: Option<PathBuf>,
    machine: Machine,
    unread: Unread,
    /// Those whose state can change although their log does not.
    tracked: HashMap<PathBuf, Arc<Standing>>,
    sender: Sender<News>,
    wake: Wake,
}

impl Lookout {
    /// Returns once nobody listens.
    fn run(mut self) -> Option<()> {
        let mut catalogs: Vec<_> =
            Catalog::all(&self.filter).into_iter().map(|it| (it, Instant::now())).collect();
        let logs = catalogs.iter_mut().flat_map(|(it, _)| it.survey(&self.filter, &self.unread));
        let logs = logs.collect();
        self.list(logs)?;
        let mut files = FileWatcher::new();
        for tick in 0_u32.. {
            let logs = self.touched_logs(&mut catalogs, &mut files);
            let news = self.look(logs);
            let is_running = self.tracked.values().any(|it| it.state.is_running());
            let has_news = news.standings.len() + news.gone.len() + news.warnings.len() > 0;
            if has_news || is_running || tick % TICKS_WHEN_QUIET == 0 {
                self.tell(news)?;
            }
            thread::sleep(TICK);
        }
        None
    }

    fn tell(&mut self, news: News) -> Option<()> {
        self.track(&news);
        self.sender.send(news).ok()?;
        (self.wake)();
        Some(())
    }

    fn is_wanted(&self, log: &TouchedLog) -> bool {
        self.only.as_ref().is_none_or(|only| only == log.path())
    }

    fn list(&mut self, mut logs: Vec<TouchedLog>) -> Option<()> {
        let is_recent = |time| self.filter.since.is_none_or(|since| time >= since);
        logs.retain(|log| self.is_wanted(log) && log.written.is_some_and(|it| is_recent(it.0)));
        // The newest come last, to be taken off.
        logs.sort_unstable_by_key(|log| log.written);
        let (mut newer_bytes, mut size) = (0_u64, BATCHES[0]);
        while !logs.is_empty() {
            let newest = logs.drain(logs.len().saturating_sub(size)..).rev().map(|log| {
                let is_read_whole = newer_bytes < RECENT_BYTES;
                newer_bytes = newer_bytes.saturating_add(log.written.map_or(0, |it| it.1));
                (log, is_read_whole)
            });
            let batch: Vec<_> = newest.collect();
            let (filter, unread) = (&self.filter, &self.unread);
            let found = in_parallel(&batch, |(log, whole)| log.describe(*whole, filter, unread));
            self.machine.look_again();
            let standings = Standing::read_all(&found, &mut self.machine, unread);
            self.tell(News {
                standings: standings.into_iter().map(Arc::new).collect(),
                ..News::default()
            })?;
            size = BATCHES[1];
        }
        self.tell(News {
            warnings: conversations::warnings(&self.unread),
            phase: MonitorPhase::Live,
            ..News::default()
        })
    }

    /// Each catalog comes with the time of its last survey.
    fn touched_logs(
        &self,
        catalogs: &mut [(Catalog, Instant)],
        files: &mut FileWatcher,
    ) -> Vec<TouchedLog> {
        let (written, mut logs) = (files.take(), Vec::new());
        for (catalog, surveyed) in catalogs {
            let roots = catalog.roots();
            let newly_watched = roots.iter().filter(|root| files.watch(root)).count();
            let is_watched = !roots.is_empty() && roots.iter().all(|root| files.watches(root));
            let rest = REST_PER_LOG * catalog.count().try_into().unwrap_or(u32::MAX)
                + if is_watched { REST_IF_WATCHED } else { Duration::ZERO };
            if newly_watched > 0 || written.has_gaps || surveyed.elapsed() >= rest {
                logs.extend(catalog.survey(&self.filter, &self.unread));
                *surveyed = Instant::now();
            } else {
                logs.extend(catalog.check(
                    &written.paths,
                    written.has_new,
                    &self.filter,
                    &self.unread,
                ));
            }
        }
        logs.retain(|log| self.is_wanted(log));
        logs
    }

    fn look(&mut self, logs: Vec<TouchedLog>) -> News {
        self.machine.look_again();
        let (mut standings, mut gone) = (Vec::new(), Vec::new());
        for log in &logs {
            let before = self.tracked.get(log.path());
            if log.written.is_none() {
                gone.push(log.path().to_owned());
            } else if let Some(saved) = log.describe(false, &self.filter, &self.unread) {
                if before.is_none_or(|before| !before.state.is_running()) {
                    self.machine.expect_new_process();
                }
                standings.extend(Standing::read(saved, &mut self.machine, &self.unread));
            }
        }
        let is_untouched = |path: &PathBuf| logs.iter().all(|log| log.path() != path);
        let untouched = self.tracked.iter().filter(|(path, _)| is_untouched(path));
        standings.extend(untouched.filter_map(|(_, before)| before.changed(&mut self.machine)));

        let has_ended = |now: &Standing| {
            let before = self.tracked.get(&now.saved.path);
            !now.state.is_running() && before.is_none_or(|before| before.state != now.state)
        };
        let ended: Vec<_> =
            standings.extract_if(.., |now| has_ended(now)).map(|it| it.saved).collect();
        if !ended.is_empty() {
            thread::sleep(SECOND_LOOK);
            self.machine.look_again();
            standings.extend(Standing::read_all(&ended, &mut self.machine, &self.unread));
        }
        News {
            standings: standings.into_iter().map(Arc::new).collect(),
            gone,
            warnings: conversations::warnings(&self.unread),
            phase: MonitorPhase::Live,
        }
    }

    fn track(&mut self, news: &News) {
        news.gone.iter().for_each(|path| drop(self.tracked.remove(path)));
        self.tracked
            .extend(news.standings.iter().map(|it| (it.saved.path.clone(), Arc::clone(it))));
        let unattended = self.tracked.values().filter(|it| !it.is_attended);
        let mut by_age: Vec<_> = unattended.cloned().collect();
        if by_age.len() > MOST_UNATTENDED {
            by_age.sort_unstable_by_key(|it| Reverse(it.saved.modified));
            by_age[MOST_UNATTENDED..]
                .iter()
                .for_each(|it| drop(self.tracked.remove(&it.saved.path)));
            self.tracked.shrink_to_fit();
        }
    }
}
