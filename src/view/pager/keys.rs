//! What each key, and the mouse, does in the pager.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use toolfold_core::{Item, Landmark};

use super::{
    Mode, Pager, Reaction,
    document::{
        Direction::{Back, Forward},
        Place,
    },
    search::Pattern,
};
use crate::report::Page;

const WHEEL_ROWS: usize = 3;
/// tmux silently drops a sequence that does not fit in 1 MiB, and Base64 makes four bytes of three.
const MOST_COPIED: usize = 767 * 1024;

impl Pager {
    pub fn input(&mut self, event: &Event) -> Reaction {
        match (event, &mut self.mode) {
            (Event::Paste(text), Mode::Typing(typed)) => {
                typed.push_str(text.lines().next().unwrap_or_default())
            }
            (Event::Key(key), _) => {
                self.message = None;
                return self.key(*key);
            }
            (Event::Mouse(mouse), Mode::Reading) => match mouse.kind {
                MouseEventKind::ScrollDown => self.scroll(Forward, WHEEL_ROWS),
                MouseEventKind::ScrollUp => self.scroll(Back, WHEEL_ROWS),
                MouseEventKind::Down(MouseButton::Left) => {
                    self.at_end = false;
                    self.cursor =
                        self.visible().get(usize::from(mouse.row)).copied().unwrap_or(self.cursor);
                }
                _ => {}
            },
            _ => {}
        }
        Reaction::None
    }

    fn key(&mut self, key: KeyEvent) -> Reaction {
        let is_control = key.modifiers.contains(KeyModifiers::CONTROL);
        let cancels = key.code == KeyCode::Esc || (is_control && key.code == KeyCode::Char('c'));
        match std::mem::replace(&mut self.mode, Mode::Reading) {
            Mode::Help => {}
            Mode::Searching(_) | Mode::Seeking(_) | Mode::Typing(_) | Mode::Awaiting(_)
                if cancels => {}
            Mode::Reading | Mode::Searching(_) | Mode::Seeking(_) | Mode::Awaiting(_)
                if is_control =>
            {
                return self.control_key(key.code);
            }
            Mode::Reading | Mode::Searching(_) | Mode::Seeking(_) | Mode::Awaiting(_) => {
                return self.reading_key(key.code);
            }
            Mode::Typing(mut typed) => {
                match key.code {
                    KeyCode::Enter => {
                        self.pattern = Some(typed)
                            .filter(|typed| !typed.is_empty())
                            .map(Pattern::new)
                            .or(self.pattern.take());
                        self.search(Forward);
                        return Reaction::None;
                    }
                    KeyCode::Backspace if typed.pop().is_none() => return Reaction::None,
                    KeyCode::Char('u') if is_control => typed.clear(),
                    KeyCode::Char(c) if !is_control => typed.push(c),
                    _ => {}
                }
                self.mode = Mode::Typing(typed);
            }
        }
        Reaction::None
    }

    fn control_key(&mut self, code: KeyCode) -> Reaction {
        match code {
            KeyCode::Char('c' | 'o') => return Reaction::Quit,
            KeyCode::Char('z') => return Reaction::Suspend,
            KeyCode::Char('f') => self.scroll(Forward, self.height()),
            KeyCode::Char('b') => self.scroll(Back, self.height()),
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
            KeyCode::Char('q') if self.shown.is_some() => self.leave_report(),
            KeyCode::Esc if self.shown.is_some() && self.pattern.is_none() => self.leave_report(),
            KeyCode::Enter if self.shown.is_some() => self.follow_lead(),
            KeyCode::Char(key @ ('s' | 'S')) => return self.request(Page::Summary, key == 'S'),
            KeyCode::Char(key @ ('c' | 'C')) => return self.request(Page::Changes, key == 'C'),
            KeyCode::Char('q') => return Reaction::Quit,
            KeyCode::Char('y') => return self.copy(),
            KeyCode::Char('j') | KeyCode::Down => self.move_cursor(Forward),
            KeyCode::Char('k') | KeyCode::Up => self.move_cursor(Back),
            KeyCode::Char(' ') | KeyCode::PageDown => self.scroll(Forward, self.height()),
            KeyCode::Char('b') | KeyCode::PageUp => self.scroll(Back, self.height()),
            KeyCode::Char('d') => self.scroll(Forward, self.height() / 2),
            KeyCode::Char('u') => self.scroll(Back, self.height() / 2),
            KeyCode::Char('g' | '<') | KeyCode::Home => {
                (self.top, self.cursor, self.at_end) = (Place::default(), Place::default(), false);
            }
            KeyCode::Char('G' | '>') | KeyCode::End => {
                self.at_end = true;
                self.fit_to_document();
            }
            KeyCode::Enter => self.toggle(),
            KeyCode::Tab => self.next_openable(Forward),
            KeyCode::BackTab => self.next_openable(Back),
            KeyCode::Char('p') => self.jump(Landmark::Prompt, Forward),
            KeyCode::Char('P') => self.jump(Landmark::Prompt, Back),
            KeyCode::Char('e') => self.jump(Landmark::Edit, Forward),
            KeyCode::Char('E') => self.jump(Landmark::Edit, Back),
            KeyCode::Char('f') => self.jump(Landmark::Failure, Forward),
            KeyCode::Char('F') => self.jump(Landmark::Failure, Back),
            KeyCode::Char('/') => self.mode = Mode::Typing(String::new()),
            KeyCode::Char('n') => self.search(Forward),
            KeyCode::Char('N') => self.search(Back),
            KeyCode::Char('?' | 'h') => self.mode = Mode::Help,
            KeyCode::Esc => self.pattern = None,
            _ => {}
        }
        Reaction::None
    }

    fn copy(&mut self) -> Reaction {
        let text = self.document.item(self.cursor, Item::source).unwrap_or_default();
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
