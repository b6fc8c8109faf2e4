//! The conversations that the picker has, kept up to date: those that wait first, and then those that work.

use std::{cmp::Reverse, path::Path, sync::Arc};

use toolfold_core::internal::State;

use crate::{
    conversations::{self, Filter, Standing},
    report::job::Wake,
    watch::{
        monitor::{Monitor, MonitorPhase, News},
        shared_edits::SharedEdits,
    },
};

#[derive(Default)]
pub struct LiveListing {
    monitor: Option<Monitor>,
    phase: MonitorPhase,
    pub all: Vec<Arc<Standing>>,
    pub edits: SharedEdits,
    /// What could not be read.
    pub warnings: Vec<String>,
    /// Of each that has begun to wait or has ended, since this was last emptied.
    pub alerts: Vec<String>,
}

impl LiveListing {
    pub fn start(filter: Filter, wake: &Wake) -> Self {
        Self { monitor: Some(Monitor::start(filter, Wake::clone(wake))), ..Self::default() }
    }

    pub fn is_complete(&self) -> bool {
        self.phase == MonitorPhase::Live
    }

    pub fn at(&self, log: &Path) -> Option<&Arc<Standing>> {
        self.all.iter().find(|it| it.saved.path.as_os_str() == log.as_os_str())
    }

    /// Returns whether `all` has changed.
    pub fn update(&mut self) -> bool {
        let news: Vec<News> = self.monitor.iter().flat_map(|it| it.news.try_iter()).collect();
        let has_changed = news.iter().any(|news| news.standings.len() + news.gone.len() > 0);
        news.into_iter().for_each(|news| self.take_in(news));
        if has_changed {
            // Those that run keep their places, and do not overtake each other with every record.
            self.all.sort_by_key(|it| {
                let time = (!it.state.is_running()).then_some(Reverse(it.saved.modified));
                (it.state.min(State::Done), time)
            });
        }
        has_changed
    }

    fn take_in(&mut self, news: News) {
        self.phase = news.phase;
        for warning in news.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        for log in &news.gone {
            self.edits.forget(log);
            self.all.retain(|it| it.saved.path.as_os_str() != log.as_os_str());
        }
        for now in news.standings {
            self.edits.follow(&now);
            if news.phase == MonitorPhase::Listing {
                self.all.push(now);
                continue;
            }
            let path = now.saved.path.as_os_str();
            let at = self.all.iter().position(|it| it.saved.path.as_os_str() == path);
            let before = at.map(|at| self.all[at].state);
            let has_ended = before.is_some_and(State::is_running) && !now.state.is_running();
            if has_ended || (now.state == State::Waiting && before != Some(State::Waiting)) {
                let (saved, word) = (&now.saved, now.state.word());
                let project = conversations::project(saved);
                self.alerts.push(format!("{} {word} in {project}: {}", saved.agent, saved.title));
            }
            match at {
                Some(at) => self.all[at] = now,
                None => self.all.insert(0, now),
            }
        }
    }

    /// How many wait and how many work, for the window's title.
    pub fn headline(&self) -> String {
        let counts = [State::Waiting, State::Working].into_iter().filter_map(|state| {
            let count = self.edits.running().filter(|it| it.state == state).count();
            (count > 0).then(|| format!("{count} {}, ", state.word()))
        });
        let counts: String = counts.collect();
        counts.strip_suffix(", ").map_or("toolfold".to_owned(), |it| format!("toolfold: {it}"))
    }
}
