//! Reads keys on a thread, without taking any that are meant for an editor or the shell.

use std::{sync::mpsc::Sender, time::Duration};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::threads::{self, Pause};

/// Sends the events that arrive together as one batch. An empty batch means that the terminal is gone.
pub fn spawn<M: Send + 'static>(sender: Sender<M>, wrap: fn(Vec<Event>, Pause) -> M) {
    threads::spawn_batch_reader(|| read_batch().unwrap_or_default(), sender, wrap);
}

fn read_batch() -> std::io::Result<Vec<Event>> {
    let mut batch = Vec::new();
    loop {
        // A paste without brackets may come in several reads, and end a read with a line break.
        let wait = Duration::from_millis(if batch.len() > 2 { 3 } else { 0 });
        if !batch.is_empty() && !event::poll(wait)? {
            return Ok(batch);
        }
        match event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            event => batch.push(event),
        }
    }
}

/// On a terminal without bracketed paste, a paste is a burst of keys. One with a line break or a
/// tab inside it cannot have been typed, and becomes the paste that it is.
pub fn recognise_paste(batch: Vec<Event>) -> Vec<Event> {
    let letter = |event: &Event| match *event {
        Event::Key(KeyEvent { code, modifiers, .. }) => {
            match (code, modifiers - KeyModifiers::SHIFT) {
                (KeyCode::Char(c), KeyModifiers::NONE) => Some(c),
                (KeyCode::Enter, KeyModifiers::NONE) => Some('\r'),
                (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
                (KeyCode::Tab, KeyModifiers::NONE) => Some('\t'),
                _ => None,
            }
        }
        _ => None,
    };
    match batch.iter().map(letter).collect::<Option<String>>() {
        Some(text)
            if text
                .trim_end_matches(['\r', '\n', '\t'])
                .trim_start_matches('\t')
                .contains(['\r', '\t']) =>
        {
            vec![Event::Paste(text)]
        }
        _ => batch,
    }
}

/// Ctrl and a letter, for a signal that means the same.
pub fn control(letter: char) -> Event {
    Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL))
}
