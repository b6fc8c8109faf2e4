//! What each key, and the mouse, does in the pager.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use toolfold_core::{
    Action, Landmark,
    internal::Direction::{Back, Forward},
};

use super::{PageKind, Pager, PagerMode, Reaction, comments};

const WHEEL_ROWS: usize = 3;
/// tmux silently drops a sequence that does not fit in 1 MiB, and Base64 makes four bytes of three.
const MOST_COPIED: usize = 767 * 1024;

impl Pager {
    pub fn input(&mut self, event: &Event) -> Reaction {
        match (event, &mut self.mode) {
            (Event::Paste(text), PagerMode::Typing(typed)) => {
                typed.push_str(text.lines().next().unwrap_or_default())
            }
            (Event::Paste(text), PagerMode::Commenting { typed, .. }) => {
                typed.push_str(&text.replace(['\r', '\n'], " "))
            }
            (Event::Key(key), _) => {
                self.message = None;
                return self.key(*key);
            }
            (Event::Mouse(mouse), PagerMode::Reading) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll(Forward, WHEEL_ROWS),
                MouseEventKind::ScrollUp => self.scroll(Back, WHEEL_ROWS),
                MouseEventKind::Down(MouseButton::Left) => self.click(mouse.column, mouse.row),
                _ => {}
            },
            _ => {}
        }
        Reaction::None
    }

    fn click(&mut self, column: u16, row: u16) {
        if !self.click_sidebar((column.into(), row.into())) {
            self.act(Action::SelectRow(row));
        }
    }

    fn key(&mut self, key: KeyEvent) -> Reaction {
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let cancels = key.code == KeyCode::Esc || (is_control && key.code == KeyCode::Char('c'));
        match std::mem::replace(&mut self.mode, PagerMode::Reading) {
            PagerMode::Help => {}
            PagerMode::Commenting { at, .. } if cancels => self.end_comment(at, None),
            PagerMode::Commenting { at, typed } if key.code == KeyCode::Enter => {
                self.end_comment(at, Some(&typed))
            }
            PagerMode::Commenting { at, mut typed } => {
                type_into(&mut typed, key);
                self.mode = PagerMode::Commenting { at, typed };
            }
            mode if cancels && !matches!(mode, PagerMode::Reading) => {}
            PagerMode::Typing(mut typed) => {
                match key.code {
                    KeyCode::Enter => {
                        if !typed.is_empty() {
                            self.set_pattern(typed);
                        }
                        self.search(Forward);
                        return Reaction::None;
                    }
                    KeyCode::Backspace if typed.is_empty() => return Reaction::None,
                    _ => type_into(&mut typed, key),
                }
                self.mode = PagerMode::Typing(typed);
            }
            _ if is_control => return self.control_key(key.code),
            _ => return self.changes_key(key.code).unwrap_or_else(|| self.reading_key(key.code)),
        }
        Reaction::None
    }

    fn control_key(&mut self, code: KeyCode) -> Reaction {
        match code {
            KeyCode::Char('c' | 'o') => return Reaction::Quit,
            KeyCode::Char('z') => return Reaction::Suspend,
            KeyCode::Char('f') => self.act(Action::PageDown),
            KeyCode::Char('b') => self.act(Action::PageUp),
            KeyCode::Char('d') => self.scroll(Forward, self.height() / 2),
            KeyCode::Char('u') => self.scroll(Back, self.height() / 2),
            KeyCode::Char('e') => self.scroll(Forward, 1),
            KeyCode::Char('y') => self.scroll(Back, 1),
            _ => {}
        }
        Reaction::None
    }

    fn reading_key(&mut self, code: KeyCode) -> Reaction {
        match code {
            KeyCode::Char('q') => return self.go_back(),
            KeyCode::Esc if self.can_go_back() && self.pattern.is_empty() => return self.go_back(),
            KeyCode::Enter if self.shown.is_some() => self.follow_lead(),
            KeyCode::Char(key @ ('s' | 'S')) => return self.request(PageKind::Summary, key == 'S'),
            KeyCode::Char(key @ ('c' | 'C')) => return self.request(PageKind::Changes, key == 'C'),
            KeyCode::Char('t') => return self.request(PageKind::Turns, false),
            KeyCode::Char('y') => {
                let source = self.front().selected().map(|item| item.source());
                return self.copy(source.unwrap_or_default());
            }
            KeyCode::Char('Y') => match comments::prompt(&self.comments) {
                Some(prompt) => return self.copy(prompt),
                None => self.say("There are no comments yet"),
            },
            KeyCode::Char('j') | KeyCode::Down => self.act(Action::Down),
            KeyCode::Char('k') | KeyCode::Up => self.act(Action::Up),
            KeyCode::Char(' ') | KeyCode::PageDown => self.act(Action::PageDown),
            KeyCode::Char('b') | KeyCode::PageUp => self.act(Action::PageUp),
            KeyCode::Char('d') => self.scroll(Forward, self.height() / 2),
            KeyCode::Char('u') => self.scroll(Back, self.height() / 2),
            KeyCode::Char('g' | '<') | KeyCode::Home => self.act(Action::Start),
            KeyCode::Char('G' | '>') | KeyCode::End => self.act(Action::End),
            KeyCode::Enter => self.act(Action::Toggle),
            KeyCode::Tab => self.act(Action::NextFold),
            KeyCode::BackTab => self.act(Action::PreviousFold),
            KeyCode::Char('p') => self.act(Action::Next(Landmark::Prompt)),
            KeyCode::Char('P') => self.act(Action::Previous(Landmark::Prompt)),
            KeyCode::Char('e') => self.act(Action::Next(Landmark::Edit)),
            KeyCode::Char('E') => self.act(Action::Previous(Landmark::Edit)),
            KeyCode::Char('f') => self.act(Action::Next(Landmark::Failure)),
            KeyCode::Char('F') => self.act(Action::Previous(Landmark::Failure)),
            KeyCode::Char('/') => self.mode = PagerMode::Typing(String::new()),
            KeyCode::Char('n') => self.search(Forward),
            KeyCode::Char('N') => self.search(Back),
            KeyCode::Char('?' | 'h') => self.mode = PagerMode::Help,
            KeyCode::Esc => self.set_pattern(String::new()),
            _ => {}
        }
        Reaction::None
    }

    pub(super) fn copy(&mut self, text: String) -> Reaction {
        let (message, reaction) = match text.lines().count() {
            0 => ("Nothing to copy here".to_owned(), Reaction::None),
            _ if text.len() > MOST_COPIED => {
                ("Too large for the terminal's clipboard (over 767 KiB)".to_owned(), Reaction::None)
            }
            1 => ("Copied 1 line".to_owned(), Reaction::Copy(text)),
            lines => (format!("Copied {lines} lines"), Reaction::Copy(text)),
        };
        self.message = Some(message);
        reaction
    }
}

fn type_into(typed: &mut String, key: KeyEvent) {
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Backspace, _) => _ = typed.pop(),
        (KeyCode::Char('u'), true) => typed.clear(),
        (KeyCode::Char('w'), true) => {
            typed.truncate(typed.trim_end().rfind(' ').map_or(0, |space| space + 1))
        }
        (KeyCode::Char(c), false) => typed.push(c),
        _ => {}
    }
}
