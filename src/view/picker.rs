//! The saved conversations that fit what is typed, with the selected one's hits or summary.

mod draw;
mod finder;
mod preview;
mod results;
pub mod typed;

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};

use self::{preview::Preview, results::Results, typed::Typed};
use crate::{
    conversations::{self, Area, Filter, Saved, Unread},
    output::look::Look,
    report::job::Wake,
    search::hit::Hit,
};

pub enum Picked {
    View(Saved, Option<Box<Hit>>),
    Resume(Saved),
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
    preview: Preview,
    problem: Option<String>,
}

impl Picker {
    /// On this repository's conversations or, if it has none, on all. `None` if there are none at all.
    pub fn browsing(directory: PathBuf, look: Look, unread: &Unread) -> Option<Self> {
        let filters = [Filter::of(Area::around(directory.clone())), Filter::default()];
        let (filter, listed) = filters.into_iter().find_map(|filter| {
            let listed = conversations::find(&filter, unread);
            (!listed.is_empty()).then_some((filter, listed))
        })?;
        let typed =
            Typed { text: String::new(), is_regex: false, parts: Vec::new(), is_browsing: true };
        let results = Results::listed(filter.clone(), listed, conversations::warnings(unread));
        Some(Self { results, ..Self::searching(directory, filter, typed, look) })
    }

    pub fn searching(directory: PathBuf, mut filter: Filter, typed: Typed, look: Look) -> Self {
        let area = Area::around(directory);
        filter.area = filter.area.map(|_| area.clone());
        let (results, selected, chosen, hit, size, preview, problem) = Default::default();
        Self { look, area, filter, typed, results, selected, chosen, hit, size, preview, problem }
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
                        let choice =
                            Picked::View(saved.clone(), hits.get(self.hit).cloned().map(Box::new));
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
        let is_chosen = |(saved, _): (&Saved, _)| self.chosen.as_ref() == Some(&saved.path);
        self.selected = self.results.iter().position(is_chosen).unwrap_or(0);
        let without_hits = self.current().filter(|(_, hits)| hits.is_empty());
        let saved = without_hits.map(|(saved, _)| saved.clone());
        self.preview.show(saved.as_ref(), wake);
    }

    /// Shows why a conversation could not be opened, until the next key.
    pub fn show_problem(&mut self, problem: String) {
        self.problem = Some(problem);
    }
}
