//! A fuzzy list of saved conversations, with the end of the selected one under it.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};
use ratatui::buffer::Buffer;
use toolfold_agents::internal::input::{Backing, Store};
use toolfold_core::{Color, Layout, Row, Style, Transcript};

use super::draw::{put, reverse};
use crate::{
    feed::Feed,
    fuzzy,
    look::Look,
    saved::{self, Columns, Saved},
};

/// How much of a log's end is read for its preview.
const PREVIEW_BYTES: u64 = 512 * 1024;
const PREVIEW_GROUP_ROWS: usize = 8;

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
    /// The preview, and the log and screen size that it was made for.
    preview: (Vec<Row>, PathBuf, (usize, usize)),
    pub problem: Option<String>,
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

    /// Reads the selected log's end, if that has not been done for this size of screen.
    pub fn prepare(&mut self, size: (usize, usize)) {
        self.size = size;
        let path = self.current().map(|saved| saved.path.clone()).unwrap_or_default();
        if (&path, size) != (&self.preview.1, self.preview.2) {
            let layout = self.look.layout.clone().width(size.0).max_rows(PREVIEW_GROUP_ROWS);
            self.preview = (preview(&path, &layout, size.1).unwrap_or_default(), path, size);
        }
    }

    pub fn draw(&self, buffer: &mut Buffer) {
        let (look, (width, height), list) = (&self.look, self.size, self.list_height());
        let mut prompt = Row::styled("> ", Style::BOLD.fg(Color::CYAN));
        prompt.push(&self.query, Style::PLAIN);
        let caret = prompt.width();
        let scope = if self.is_everywhere { "everywhere" } else { "in this directory" };
        prompt.push(
            &format!("   {} of {} {scope}", self.matches.len(), self.saved.len()),
            Style::DIM,
        );
        put(look, &prompt, (0, 0), buffer);
        reverse(caret..caret + 1, 0, buffer);

        let columns = Columns::fitting(self.matches.iter().map(|at| &self.saved[*at]), 0);
        let first = (self.selected + 1).saturating_sub(list);
        for (at, index) in self.matches.iter().enumerate().skip(first).take(list) {
            let (saved, y) = (&self.saved[*index], 1 + at - first);
            let project = if width >= 60 { self.project(saved) } else { "" };
            let room = width.saturating_sub(1 + project.chars().count().min(24));
            let mut row = columns.filling(room).row(saved, &look.layout);
            row.push(&format!(" {project}"), Style::DIM);
            put(look, &row, (0, y), buffer);
            if at == self.selected {
                reverse(0..width, y, buffer);
            }
        }
        put(
            look,
            &Row::styled(&if look.ascii { "-" } else { "─" }.repeat(width), Style::DIM),
            (0, list + 1),
            buffer,
        );
        let rows = &self.preview.0;
        for (at, row) in
            rows[rows.len().saturating_sub(height.saturating_sub(list + 3))..].iter().enumerate()
        {
            put(look, row, (0, list + 2 + at), buffer);
        }
        let tab = if self.is_everywhere { "Tab this directory" } else { "Tab all directories" };
        let hints = look
            .phrases(
                vec!["Enter views", "Esc quits", "Ctrl+R resumes", tab],
                width.saturating_sub(1),
            )
            .to_string();
        let last = height.saturating_sub(1);
        put(
            look,
            &Row::styled(&format!(" {}", self.problem.as_ref().unwrap_or(&hints)), Style::PLAIN),
            (0, last),
            buffer,
        );
        reverse(0..width, last, buffer);
    }
}

/// The last `height` rows of a log.
fn preview(path: &Path, layout: &Layout, height: usize) -> Option<Vec<Row>> {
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
