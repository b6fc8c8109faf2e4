//! The saved conversations that fit what is typed, live, with the selected one's hits, latest rows or summary.

mod draw;
mod finder;
mod listing;
mod preview;
mod results;
pub mod resuming;
pub mod typed;

use std::{ops::Range, path::PathBuf, time::Instant};

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};

use self::{results::Results, typed::Typed};
use crate::{
    conversations::{self, Area, Filter, Saved, Unread},
    output::look::Look,
    report::job::Wake,
    search::hit::Hit,
    watch::reports::Reports,
};

pub enum Picked {
    View {
        saved: Saved,
        hit: Option<Box<Hit>>,
        follow: bool,
    },
    /// In `chat`.
    Resume(Saved),
    /// In the agent's own interface.
    HandOver(Saved),
    Pane(Saved),
    Suspend,
    Quit,
}

pub struct Picker {
    look: Look,
    /// What Tab comes back to.
    area: Area,
    filter: Filter,
    typed: Typed,
    results: Results,
    selected: usize,
    /// The conversation that the user has moved to. It stays selected while results come in.
    chosen: Option<PathBuf>,
    /// Among the selected conversation's hits.
    hit: usize,
    size: (usize, usize),
    reports: Option<Reports>,
    /// Whether Enter follows also a conversation that does not run.
    follows_all: bool,
    /// Spinners turn by the time since then.
    opened: Instant,
    problem: Option<String>,
}

impl Picker {
    /// On this repository's conversations or, if it has none, on all. `None` if there are none at all.
    pub fn browsing(directory: PathBuf, look: Look, unread: &Unread) -> Option<Self> {
        let filters = [Filter::of(Area::around(directory.clone())), Filter::default()];
        let filter = filters.into_iter().find(|filter| conversations::has_any(filter, unread))?;
        Some(Self { follows_all: false, ..Self::watching(directory, filter, look) })
    }

    pub fn watching(directory: PathBuf, filter: Filter, look: Look) -> Self {
        let typed =
            Typed { text: String::new(), is_regex: false, parts: Vec::new(), is_browsing: true };
        Self { follows_all: true, ..Self::searching(directory, filter, typed, look) }
    }

    pub fn searching(directory: PathBuf, mut filter: Filter, typed: Typed, look: Look) -> Self {
        let area = Area::around(directory);
        filter.area = filter.area.map(|_| area.clone());
        let (results, selected, chosen, hit, size, reports, problem) = Default::default();
        let (follows_all, opened) = (false, Instant::now());
        Self {
            look,
            area,
            filter,
            typed,
            results,
            selected,
            chosen,
            hit,
            size,
            reports,
            follows_all,
            opened,
            problem,
        }
    }

    fn current(&self) -> Option<(&Saved, &[Hit])> {
        self.results.iter().nth(self.selected)
    }

    fn is_everywhere(&self) -> bool {
        self.filter.area.is_none()
    }

    pub fn input(&mut self, event: &Event) -> Option<Picked> {
        let before = (self.typed.text.clone(), self.is_everywhere());
        let mut selected = self.selected;
        match event {
            Event::Paste(text) => self.typed.text.push_str(text.lines().next().unwrap_or_default()),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => selected += 1,
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => {
                selected = selected.saturating_sub(1)
            }
            Event::Key(key) => {
                self.problem = None;
                match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                    (KeyCode::Enter, _) => {
                        let (saved, hits) = self.current()?;
                        let hit = hits.get(self.hit).cloned().map(Box::new);
                        let standing = self.results.standing(self.selected);
                        let runs = standing.is_some_and(|it| it.state.is_running());
                        let follow = hit.is_none() && (runs || self.follows_all);
                        let choice = Picked::View { saved: saved.clone(), hit, follow };
                        self.chosen = Some(saved.path.clone());
                        return Some(choice);
                    }
                    (KeyCode::Right, _) => {
                        self.hit = (self.hit + 1).min(self.current()?.1.len().saturating_sub(1));
                    }
                    (KeyCode::Left, _) => self.hit = self.hit.saturating_sub(1),
                    (KeyCode::Char('r'), true) => {
                        return Some(Picked::Resume(self.current()?.0.clone()));
                    }
                    (KeyCode::Char('o'), true) => {
                        return Some(Picked::HandOver(self.current()?.0.clone()));
                    }
                    (KeyCode::Char('t'), true) => {
                        return Some(Picked::Pane(self.current()?.0.clone()));
                    }
                    (KeyCode::Char('z'), true) => return Some(Picked::Suspend),
                    (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => {
                        return Some(Picked::Quit);
                    }
                    (KeyCode::Down, _) | (KeyCode::Char('n'), true) => selected += 1,
                    (KeyCode::Up, _) | (KeyCode::Char('p'), true) => {
                        selected = selected.saturating_sub(1)
                    }
                    (KeyCode::PageDown, _) => selected += self.list_height(),
                    (KeyCode::PageUp, _) => selected = selected.saturating_sub(self.list_height()),
                    (KeyCode::Tab, _) => {
                        self.filter.area = self.is_everywhere().then(|| self.area.clone());
                    }
                    (KeyCode::Backspace, _) => drop(self.typed.text.pop()),
                    (KeyCode::Char('u'), true) => self.typed.text.clear(),
                    (KeyCode::Char(c), false) => self.typed.text.push(c),
                    _ => {}
                }
            }
            _ => {}
        }
        if before != (self.typed.text.clone(), self.is_everywhere()) {
            (self.selected, self.chosen, self.hit) = (0, None, 0);
        } else if selected != self.selected {
            (self.selected, self.hit) =
                (selected.min(self.results.iter().len().saturating_sub(1)), 0);
            self.chosen = self.current().map(|(saved, _)| saved.path.clone());
        }
        None
    }

    fn list_height(&self) -> usize {
        let most = self.results.total().unwrap_or(usize::MAX).max(self.results.iter().len());
        (self.size.1.saturating_sub(3) * 2 / 5).clamp(1, most.max(1))
    }

    /// Starts what the screen needs in the background, which calls `wake` when there is more to show.
    pub fn prepare(&mut self, size: (usize, usize), wake: &Wake) {
        self.size = size;
        if let Err(error) = self.results.update(&self.filter, &self.typed, wake) {
            self.problem = Some(error.to_string());
        }
        let chosen = self.chosen.as_ref().map(|path| path.as_os_str());
        let place = |chosen| self.results.iter().position(|it| it.0.path.as_os_str() == chosen);
        self.selected = chosen.and_then(place).unwrap_or(0);

        let others = self.visible().filter(|at| *at != self.selected);
        let shown = [self.selected].into_iter().chain(others);
        let is_without_hits =
            |at: &usize| self.results.iter().nth(*at).is_some_and(|it| it.1.is_empty());
        let shown = shown.filter(is_without_hits).filter_map(|at| self.results.standing(at));
        let mut wanted: Vec<_> = shown.filter(|it| !it.state.is_running()).collect();
        wanted.extend(self.results.listing.edits.running());
        self.reports.get_or_insert_with(|| Reports::start(Wake::clone(wake))).want(&wanted);
    }

    /// The places of the conversations that the list has room for.
    fn visible(&self) -> Range<usize> {
        let first = (self.selected + 1).saturating_sub(self.list_height());
        first..(first + self.list_height()).min(self.results.iter().len())
    }

    /// For the window's title.
    pub fn headline(&self) -> String {
        self.results.listing.headline()
    }

    /// A sentence for each conversation that has begun to wait or has ended since the last call.
    pub fn take_alerts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.results.listing.alerts)
    }

    /// Shows why a conversation could not be opened, until the next key.
    pub fn show_problem(&mut self, problem: String) {
        self.problem = Some(problem);
    }
}
