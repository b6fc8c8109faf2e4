//! A fuzzy list of saved conversations, with the summary of the selected one under it.

mod draw;
mod preview;

use std::path::PathBuf;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};

use self::preview::Preview;
use crate::{
    fuzzy,
    look::Look,
    report::job::Wake,
    saved::{self, Saved},
};

pub enum Choice {
    View(Saved),
    Resume(Saved),
    Suspend,
    Quit,
}

pub struct Picker {
    look: Look,
    directory: PathBuf,
    is_everywhere: bool,
    saved: Vec<Saved>,
    query: String,
    /// Indices into `saved`, best match first.
    matches: Vec<usize>,
    selected: usize,
    size: (usize, usize),
    preview: Preview,
    problem: Option<String>,
}

impl Picker {
    pub fn new(directory: PathBuf, look: Look) -> Self {
        let saved = saved::find(Some(&directory));
        let matches = (0..saved.len()).collect();
        let (query, preview) = Default::default();
        Self {
            look,
            directory,
            is_everywhere: false,
            saved,
            query,
            matches,
            selected: 0,
            size: (0, 0),
            preview,
            problem: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.saved.is_empty()
    }

    fn current(&self) -> Option<&Saved> {
        self.saved.get(*self.matches.get(self.selected)?)
    }

    pub fn input(&mut self, event: &Event) -> Option<Choice> {
        let before = (self.query.clone(), self.is_everywhere);
        let mut selected = self.selected;
        match event {
            Event::Paste(text) => self.query.push_str(text.lines().next().unwrap_or_default()),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => selected += 1,
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => {
                selected = selected.saturating_sub(1)
            }
            Event::Key(key) => {
                self.problem = None;
                match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                    (KeyCode::Enter, _) => return self.current().cloned().map(Choice::View),
                    (KeyCode::Char('r'), true) => {
                        return self.current().cloned().map(Choice::Resume);
                    }
                    (KeyCode::Char('z'), true) => return Some(Choice::Suspend),
                    (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => {
                        return Some(Choice::Quit);
                    }
                    (KeyCode::Down, _) | (KeyCode::Char('n'), true) => selected += 1,
                    (KeyCode::Up, _) | (KeyCode::Char('p'), true) => {
                        selected = selected.saturating_sub(1)
                    }
                    (KeyCode::PageDown, _) => selected += self.list_height(),
                    (KeyCode::PageUp, _) => selected = selected.saturating_sub(self.list_height()),
                    (KeyCode::Tab, _) => {
                        self.is_everywhere = !self.is_everywhere;
                        self.saved = saved::find((!self.is_everywhere).then_some(&self.directory));
                    }
                    (KeyCode::Backspace, _) => drop(self.query.pop()),
                    (KeyCode::Char('u'), true) => self.query.clear(),
                    (KeyCode::Char(c), false) => self.query.push(c),
                    _ => {}
                }
            }
            _ => {}
        }
        if before != (self.query.clone(), self.is_everywhere) {
            let text =
                |saved: &Saved| format!("{} {} {}", saved.title, saved.agent, self.project(saved));
            self.matches = fuzzy::rank(&self.query, self.saved.iter().map(text));
            selected = 0;
        }
        self.selected = selected.min(self.matches.len().saturating_sub(1));
        None
    }

    /// The last part of a conversation's directory, where the list has more than one.
    fn project<'a>(&self, saved: &'a Saved) -> &'a str {
        let directory = saved.directory.as_deref().filter(|_| self.is_everywhere);
        directory.and_then(|directory| directory.file_name()?.to_str()).unwrap_or_default()
    }

    fn list_height(&self) -> usize {
        (self.size.1.saturating_sub(3) * 2 / 5).clamp(1, self.saved.len().max(1))
    }

    /// Starts to sum up the selected log, and calls `wake` when that is done.
    pub fn prepare(&mut self, size: (usize, usize), wake: &Wake) {
        self.size = size;
        let path = self.current().map(|saved| saved.path.clone());
        self.preview.show(path.as_deref(), wake);
    }

    /// Shows why a conversation could not be opened, until the next key.
    pub fn show_problem(&mut self, problem: String) {
        self.problem = Some(problem);
    }
}
