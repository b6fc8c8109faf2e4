//! Writes the lines of `--debug` to stderr, but never into a screen that is being drawn.

use std::{
    io::{self, IsTerminal},
    sync::{Mutex, PoisonError},
};

use super::{MODE, Mode, warn};

/// The picker searches anew with each key, so the lines that wait need a limit.
const MOST_HELD: usize = 100_000;

struct Logger {
    held: Mutex<Vec<String>>,
}

pub fn enable() {
    static LOGGER: Logger = Logger { held: Mutex::new(Vec::new()) };
    if log::set_logger(&LOGGER).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

impl log::Log for Logger {
    /// Other crates may log what they read.
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("toolfold")
    }

    fn log(&self, record: &log::Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        match held.len() {
            ..MOST_HELD => held.push(format!("debug: {}", record.args())),
            MOST_HELD => held.push("debug: further lines were dropped".to_owned()),
            _ => {}
        }
        drop(held);
        self.flush();
    }

    fn flush(&self) {
        // While this is locked, no other thread can take the screen.
        let mode = MODE.lock().unwrap_or_else(PoisonError::into_inner);
        if *mode == Mode::Normal || !io::stderr().is_terminal() {
            let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
            held.drain(..).for_each(|line| warn(&line));
        }
    }
}
