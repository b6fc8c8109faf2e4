//! What is told to the terminal's window and the desktop: a title, and notifications.

use std::sync::{Mutex, PoisonError};

use toolfold_core::{Row, Style};

/// The title that is ours. The one before it lies on the terminal's stack.
static TITLE: Mutex<Option<String>> = Mutex::new(None);

/// No control character is left to end the sequence, and no semicolon to begin another field.
fn harmless(text: &str) -> String {
    Row::styled(text, Style::PLAIN).text().replace(';', ",")
}

/// The sequence that sets the title, which is empty if it stays the same.
pub(super) fn title(text: &str) -> String {
    let text = harmless(text);
    match TITLE.lock().unwrap_or_else(PoisonError::into_inner).replace(text.clone()) {
        Some(old) if old == text => String::new(),
        Some(_) => format!("\x1b]2;{text}\x1b\\"),
        None => format!("\x1b[22;2t\x1b]2;{text}\x1b\\"),
    }
}

/// The sequence that brings the earlier title back. A terminal without a stack is left with none.
pub(super) fn restored_title() -> &'static str {
    let ours = TITLE.lock().unwrap_or_else(PoisonError::into_inner).take();
    ours.map_or("", |_| "\x1b]2;\x1b\\\x1b[23;2t")
}

/// There are three sequences for this. Only one is sent, since some terminals would show two.
pub(super) fn notification(text: &str, variable: impl Fn(&str) -> Option<String>) -> String {
    let (text, term) = (harmless(text), variable("TERM").unwrap_or_default());
    let sequence = if term.contains("kitty") || variable("KITTY_WINDOW_ID").is_some() {
        format!("\x1b]99;;{text}\x1b\\")
    } else if term.starts_with("foot")
        || term.starts_with("rxvt")
        || variable("VTE_VERSION").is_some()
    {
        format!("\x1b]777;notify;toolfold;{text}\x1b\\")
    } else {
        // Some terminals take a number at the start for a command.
        format!("\x1b]9;toolfold: {text}\x1b\\")
    };
    match variable("TMUX") {
        Some(_) => format!("\x1bPtmux;{}\x1b\\", sequence.replace('\x1b', "\x1b\x1b")),
        None => sequence,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_notification_suits_the_terminal_and_its_text_stays_text() {
        for (name, value, sequence) in [
            ("TERM", "xterm", "\x1b]9;toolfold: 4,1 a\x1b\\"),
            ("TERM", "xterm-kitty", "\x1b]99;;4,1 a\x1b\\"),
            ("TERM", "foot", "\x1b]777;notify;toolfold;4,1 a\x1b\\"),
            ("TMUX", "on", "\x1bPtmux;\x1b\x1b]9;toolfold: 4,1 a\x1b\x1b\\\x1b\\"),
        ] {
            let variable = |asked: &str| (asked == name).then(|| value.to_owned());
            assert_eq!(notification("4;1\x07\x1b\\\u{9c}\na\x1b]52;c;x\x07", variable), sequence);
        }
    }
}
