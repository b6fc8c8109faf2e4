//! The terminal's modes, and their restoration however the program ends.

pub mod debug;
pub mod events;
pub mod inline;
mod keys;
pub mod rows;
mod window;

use std::{
    io::{self, Write},
    sync::{Mutex, Once, PoisonError},
};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use toolfold_core::{Row, Style};

use crate::{output::github_actions, platform};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// As the shell left it.
    Normal,
    /// A live area, while the input comes from elsewhere. Typed keys would shift it.
    Watching,
    /// A live area, and keys.
    Inline,
    /// The alternate screen, keys and the mouse wheel.
    FullScreen,
}

static MODE: Mutex<Mode> = Mutex::new(Mode::Normal);

impl Mode {
    fn takes_keys(self) -> bool {
        matches!(self, Self::Inline | Self::FullScreen)
    }

    /// The sequences that enter and leave the mode.
    fn sequences(self) -> (&'static str, &'static str) {
        match self {
            Self::Normal => ("", ""),
            Self::Watching => ("", "\x1b[0m\x1b[?7h\x1b[?25h"),
            // Both kitty's and xterm's way are asked for, to tell Shift+Enter from Enter.
            Self::Inline => (
                "\x1b[?2004h\x1b[>4;1m\x1b[>5u",
                "\x1b[<u\x1b[>4m\x1b[0m\x1b[?7h\x1b[?2004l\x1b[?25h",
            ),
            Self::FullScreen => (
                "\x1b[?1049h\x1b[?25l\x1b[?2004h\x1b[?1000h\x1b[?1006h",
                "\x1b[0m\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?1049l\x1b[?25h",
            ),
        }
    }
}

/// Switches modes, and returns the one before.
pub fn set_mode(new: Mode) -> io::Result<Mode> {
    let old = std::mem::replace(&mut *MODE.lock().unwrap_or_else(PoisonError::into_inner), new);
    if old == new {
        return Ok(old);
    }
    match (old.takes_keys(), new.takes_keys()) {
        (false, true) => enable_raw_mode()?,
        (true, false) => disable_raw_mode()?,
        _ => {}
    }
    if old == Mode::Watching || new == Mode::Watching {
        platform::set_echo(new != Mode::Watching);
    }
    let title = if new == Mode::Normal { window::restored_title() } else { "" };
    write(&[old.sequences().1, title, new.sequences().0].concat())?;
    log::logger().flush();
    Ok(old)
}

/// Sets the window's title, until the terminal is next in its normal mode.
pub fn set_title(text: &str) -> io::Result<()> {
    write(&window::title(text))
}

/// Rings the bell, and asks the terminal for a notification on the desktop.
pub fn alert(text: &str) -> io::Result<()> {
    write(&(window::notification(text, |name| std::env::var(name).ok()) + "\x07"))
}

/// Keeps the terminal in a mode, and restores it when dropped or on a panic.
pub struct Guard(());

impl Guard {
    pub fn enter(mode: Mode) -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |info| {
                let _ = set_mode(Mode::Normal);
                report(info);
                // A thread that has died would leave the others waiting for it.
                std::process::exit(101);
            }));
        });
        let guard = Self(());
        set_mode(mode)?;
        Ok(guard)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let _ = set_mode(Mode::Normal);
    }
}

/// Hands the terminal to something else for a while: an editor, or the shell after Ctrl+Z.
pub fn lend<T>(borrower: impl FnOnce() -> T) -> io::Result<T> {
    let mode = set_mode(Mode::Normal)?;
    let result = borrower();
    set_mode(mode)?;
    Ok(result)
}

pub fn write(text: &str) -> io::Result<()> {
    let mut out = platform::unbuffered(io::stdout().lock());
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Columns and rows.
pub fn size() -> (usize, usize) {
    match crossterm::terminal::size() {
        Ok((columns @ 1.., rows @ 1..)) => (columns.into(), rows.into()),
        _ => (80, 24),
    }
}

/// Writes to stderr. Messages quote the input, so they too pass the boundary for foreign text.
pub fn warn(message: &str) {
    let lines: Vec<String> = message
        .lines()
        .map(|line| github_actions::defused(&Row::styled(line, Style::PLAIN)).to_string())
        .collect();
    let _ = writeln!(io::stderr(), "toolfold: {}", lines.join("\n"));
}
