//! Keys as the bytes that the user's command reads.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// What a terminal sends for a key.
pub fn key_bytes(key: KeyEvent) -> Vec<u8> {
    let text = match key.code {
        // This is how crossterm reports Ctrl with `\`, `]`, `^` and `_`.
        KeyCode::Char(c @ '4'..='7') if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return vec![c as u8 - b'4' + 0x1c];
        }
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return vec![c as u8 & 0x1f];
        }
        KeyCode::Char(c) => &c.to_string(),
        KeyCode::Enter => "\r",
        KeyCode::Tab => "\t",
        KeyCode::Backspace => "\x7f",
        KeyCode::Esc => "\x1b",
        KeyCode::Up => "\x1b[A",
        KeyCode::Down => "\x1b[B",
        KeyCode::Right => "\x1b[C",
        KeyCode::Left => "\x1b[D",
        KeyCode::Home => "\x1b[H",
        KeyCode::End => "\x1b[F",
        KeyCode::Delete => "\x1b[3~",
        _ => "",
    };
    let escape = if key.modifiers.contains(KeyModifiers::ALT) { "\x1b" } else { "" };
    [escape, text].concat().into_bytes()
}
