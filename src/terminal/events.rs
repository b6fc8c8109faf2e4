//! Reads keys on a thread, without taking any that are meant for an editor or the shell.

use std::{io, sync::mpsc::Sender, time::Duration};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::keys::KeyDecoder;
use crate::{
    platform::Keyboard,
    threads::{self, Pause},
};

/// An escape byte is the Esc key if nothing follows for this long. Esc cancels a turn, so a delay
/// costs less than mistaking a slow arrow key for it.
const ESCAPE_TIME: Duration = Duration::from_millis(350);

/// Sends the events that arrive together as one batch. An empty batch means that the terminal is gone.
pub fn spawn<M: Send + 'static>(sender: Sender<M>, wrap: fn(Vec<Event>, Pause) -> M) {
    let (mut keyboard, mut decoder) = (Keyboard::open(), KeyDecoder::default());
    let read = move || match &mut keyboard {
        Some(keyboard) => decode_batch(keyboard, &mut decoder).unwrap_or_default(),
        None => read_batch().unwrap_or_default(),
    };
    threads::spawn_batch_reader(read, sender, wrap);
}

/// A paste without brackets may come in several reads, and end a read with a line break.
fn burst_time(batch: &[Event]) -> Duration {
    Duration::from_millis(if batch.len() > 2 { 3 } else { 0 })
}

fn decode_batch(keyboard: &mut Keyboard, decoder: &mut KeyDecoder) -> io::Result<Vec<Event>> {
    let (mut batch, mut buffer) = (Vec::new(), [0; 4096]);
    while batch.is_empty() || keyboard.is_ready(burst_time(&batch)) {
        if decoder.may_hold_escape() && !keyboard.is_ready(ESCAPE_TIME) {
            decoder.release_escape(&mut batch);
            continue;
        }
        match keyboard.read(&mut buffer)? {
            0 => break,
            length => decoder.push(&buffer[..length], &mut batch),
        }
    }
    Ok(batch)
}

/// For a system whose console gives keys, and not bytes.
fn read_batch() -> io::Result<Vec<Event>> {
    let mut batch = Vec::new();
    while batch.is_empty() || event::poll(burst_time(&batch))? {
        match event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            // A resize also arrives as a signal. As an event it would count as a key press.
            Event::Resize(..) => {}
            event => batch.push(event),
        }
    }
    Ok(batch)
}

/// On a terminal without bracketed paste, a paste is a burst of keys. One with a line break or a
/// tab inside it cannot have been typed, and becomes the paste that it is.
pub fn recognise_paste(batch: Vec<Event>) -> Vec<Event> {
    let letter = |event: &Event| match *event {
        Event::Key(KeyEvent { code, modifiers, .. }) => {
            match (code, modifiers - KeyModifiers::SHIFT) {
                (KeyCode::Char(c), KeyModifiers::NONE) => Some(c),
                (KeyCode::Enter, _) if modifiers.is_empty() => Some('\r'),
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
