//! Turns a terminal's bytes into keys, however they were cut into reads.
//!
//! crossterm's own reader takes an escape byte at the end of a read for the Esc key, although over a
//! slow link it is often the start of an arrow. So the bytes are gathered here, and only parsed by
//! a library.

use std::mem;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

const ESCAPE: u8 = 0x1b;
const PASTE: &[u8] = b"\x1b[200~";
/// No key's sequence is longer. One that is will never end, and must not swallow what follows.
const LONGEST_SEQUENCE: usize = 48;
/// What continues an escape byte from an earlier read: the two kinds of sequence, and the keys that
/// mean something with Alt. Any other key was pressed after Esc.
const CONTINUATIONS: &[u8] = b"[Obfd\r\x7f";

#[derive(Default)]
pub struct KeyDecoder {
    pending: Vec<u8>,
    /// Another escape byte came just before. That is Esc, or Alt if a sequence follows.
    is_prefixed: bool,
}

impl KeyDecoder {
    /// Whether the last byte is an escape byte, which is the Esc key if nothing follows in time.
    pub fn may_hold_escape(&self) -> bool {
        self.pending == [ESCAPE]
    }

    /// Nothing has followed the escape byte, so it was the key.
    pub fn release_escape(&mut self, events: &mut Vec<Event>) {
        let count = usize::from(mem::take(&mut self.is_prefixed)) + 1;
        self.pending.clear();
        events.extend(std::iter::repeat_n(Event::Key(KeyCode::Esc.into()), count));
    }

    /// Takes the bytes of one read.
    pub fn push(&mut self, bytes: &[u8], events: &mut Vec<Event>) {
        for (at, &byte) in bytes.iter().enumerate() {
            if self.may_hold_escape() {
                if byte == ESCAPE && at > 0 && !self.is_prefixed {
                    self.is_prefixed = true;
                    continue;
                }
                let continues = if self.is_prefixed {
                    matches!(byte, b'[' | b'O')
                } else {
                    at > 0 || CONTINUATIONS.contains(&byte)
                };
                if !continues {
                    self.release_escape(events);
                }
            } else if byte.is_ascii_control() && !self.pending.starts_with(PASTE) {
                // No sequence holds one, so whatever had begun was broken off.
                *self = Self::default();
            }
            self.pending.push(byte);
            if !self.may_hold_escape() {
                events.extend(self.parse());
            }
        }
    }

    /// The event that the pending bytes make, if they are complete and mean something.
    fn parse(&mut self) -> Option<Event> {
        let plain = simplified(&self.pending);
        let parsed = terminput::Event::parse_from(plain.as_deref().unwrap_or(&self.pending));
        let may_go_on = self.pending.len() < LONGEST_SEQUENCE || self.pending.starts_with(PASTE);
        if matches!(parsed, Ok(None)) && may_go_on {
            return None;
        }
        let has_alt = mem::take(self).is_prefixed;
        let parsed = parsed.ok()??;
        if is_desktop_shortcut(&parsed) {
            return None;
        }
        match terminput_crossterm::to_crossterm(parsed).ok()? {
            Event::Key(key) if key.kind == KeyEventKind::Release => None,
            Event::Key(mut key) => {
                key.modifiers
                    .set(KeyModifiers::ALT, has_alt || key.modifiers.contains(KeyModifiers::ALT));
                Some(Event::Key(traditional(key)))
            }
            event => Some(event),
        }
    }
}

/// Such as Super+C, which a text field would take for the bare letter.
fn is_desktop_shortcut(event: &terminput::Event) -> bool {
    use terminput::{Event, KeyCode, KeyModifiers};
    let desktop = KeyModifiers::SUPER | KeyModifiers::HYPER | KeyModifiers::META;
    let Event::Key(key) = event else { return false };
    matches!(key.code, KeyCode::Char(_)) && key.modifiers.intersects(desktop)
}

/// A sequence that the parser would misread, in a form that it reads right.
fn simplified(sequence: &[u8]) -> Option<Vec<u8>> {
    let (&end, parameters) = sequence.strip_prefix(b"\x1b[")?.split_last()?;
    if sequence.starts_with(PASTE) {
        return None;
    }
    let parameters: Vec<&str> = str::from_utf8(parameters).ok()?.split(';').collect();
    let (key, modifiers) = match (end, parameters.as_slice()) {
        // xterm's way to report a key with modifiers.
        (b'~', ["27", modifiers, key]) => (*key, *modifiers),
        // On a layout that is not Latin, Ctrl+C is known by its place on the keyboard.
        (b'u', [keys, modifiers]) => match keys.split(':').collect::<Vec<_>>()[..] {
            [key, _, place] if key.parse::<u32>().is_ok_and(|key| key > 127) => (place, *modifiers),
            _ => return None,
        },
        // The mouse's cells count from 1, and the parser subtracts that unchecked.
        (b'M' | b'm', [_, cells @ ..]) if cells.iter().any(|cell| cell.parse() == Ok(0_u16)) => {
            return Some(Vec::from(b"\x1b[!"));
        }
        _ => return None,
    };
    Some(format!("\x1b[{key};{modifiers}u").into_bytes())
}

/// Keeps synonyms such as Ctrl+M for Enter, also on a terminal that tells the two apart.
fn traditional(key: KeyEvent) -> KeyEvent {
    match (key.code, key.modifiers) {
        (KeyCode::Char('['), KeyModifiers::CONTROL) => KeyCode::Esc.into(),
        (KeyCode::Char('m'), KeyModifiers::CONTROL) => KeyCode::Enter.into(),
        (KeyCode::Char('i'), KeyModifiers::CONTROL) => KeyCode::Tab.into(),
        (KeyCode::Tab, KeyModifiers::SHIFT) => KeyEvent::new(KeyCode::BackTab, key.modifiers),
        _ => key,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn decode<'a>(reads: impl IntoIterator<Item = &'a [u8]>) -> Vec<Event> {
        let (mut decoder, mut events) = (KeyDecoder::default(), Vec::new());
        reads.into_iter().for_each(|bytes| decoder.push(bytes, &mut events));
        if decoder.may_hold_escape() {
            decoder.release_escape(&mut events);
        }
        events
    }

    fn key(code: KeyCode, modifiers: KeyModifiers) -> Event {
        Event::Key(KeyEvent::new(code, modifiers))
    }

    #[test]
    fn a_key_is_the_same_however_its_bytes_are_cut() {
        for (bytes, event) in [
            ("\x1b[D", key(KeyCode::Left, KeyModifiers::NONE)),
            ("\x1bOA", key(KeyCode::Up, KeyModifiers::NONE)),
            ("\x1bb", key(KeyCode::Char('b'), KeyModifiers::ALT)),
            ("\x1b[Z", key(KeyCode::BackTab, KeyModifiers::SHIFT)),
            ("\x1b[13;2u", key(KeyCode::Enter, KeyModifiers::SHIFT)),
            ("\x1b[27;2;13~", key(KeyCode::Enter, KeyModifiers::SHIFT)),
            ("\x1b[27u", key(KeyCode::Esc, KeyModifiers::NONE)),
            ("\x1b[1089::99;5u", key(KeyCode::Char('c'), KeyModifiers::CONTROL)),
            ("ü", key(KeyCode::Char('ü'), KeyModifiers::NONE)),
            ("\x1b[200~a\x1b\rb\x1b[201~", Event::Paste("a\x1b\rb".to_owned())),
        ] {
            for size in 1..=bytes.len() {
                assert_eq!(decode(bytes.as_bytes().chunks(size)), std::slice::from_ref(&event));
            }
        }
    }

    #[test]
    fn esc_is_itself_when_alone_doubled_or_followed_by_a_later_key() {
        let [escape, q] = [KeyCode::Esc, KeyCode::Char('q')].map(|code| Event::Key(code.into()));
        assert_eq!(decode([&b"\x1b\x1b"[..]]), [escape.clone(), escape.clone()]);
        assert_eq!(decode([&b"\x1b"[..], b"q"]), [escape, q]);
        assert_eq!(decode([&b"\x1b\x1b[D"[..]]), [key(KeyCode::Left, KeyModifiers::ALT)]);
    }

    #[test]
    fn a_letter_with_super_hyper_or_meta_is_no_key() {
        for bytes in ["\x1b[99;9u", "\x1b[99;10u", "\x1b[99;17u", "\x1b[99;33u", "\x1b[27;9;99~"] {
            assert_eq!(decode([bytes.as_bytes()]), []);
        }
    }

    proptest! {
        #[test]
        fn no_bytes_keep_ctrl_c_from_working(noise in "(\x1b|\x1b\\[|[01;:<?]|[Mmu~O\\[é]){0,12}") {
            let events = decode([noise.as_bytes(), b"\x03"]);
            prop_assert_eq!(events.last(), Some(&key(KeyCode::Char('c'), KeyModifiers::CONTROL)));
        }
    }
}
