//! Numbers, texts and lists as bytes, with bodies in a list beside them. They never leave memory.

use crate::{Body, recent::hash};

/// Set in each byte of a number but its last.
const MORE: u8 = 0x80;
/// How many texts are remembered, so that a name, a path or a command is seldom written twice.
const REMEMBERED: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(super) struct Packer {
    pub bytes: Vec<u8>,
    pub bodies: Vec<Body>,
    /// The offsets of earlier texts, indexed by their hash.
    places: Vec<usize>,
}

impl Packer {
    /// Seven bits a byte, the lowest first.
    pub fn number(&mut self, mut number: u64) -> &mut Self {
        while number >= u64::from(MORE) {
            self.bytes.push(number as u8 | MORE);
            number >>= 7;
        }
        self.bytes.push(number as u8);
        self
    }

    pub fn flags<const N: usize>(&mut self, flags: [bool; N]) -> &mut Self {
        self.number(flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u64::from(flag)))
    }

    /// Writes the length, and the distance back to an earlier copy, or else 0 and the text. A
    /// distance stays valid when these bytes are appended to others.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).places.resize(REMEMBERED, 0);
        let slot = hash(text) as usize % REMEMBERED;
        let earlier = self.bytes.get(self.places[slot]..).unwrap_or_default();
        if !text.is_empty() && earlier.starts_with(text.as_bytes()) {
            return self.number(earlier.len() as u64);
        }
        self.places[slot] = self.number(0).bytes.len();
        self.bytes.extend_from_slice(text.as_bytes());
        self
    }

    pub fn body(&mut self, body: &Body) -> &mut Self {
        self.bodies.push(body.clone());
        self
    }

    pub fn list<T>(
        &mut self,
        items: &[T],
        write: impl Fn(&T, &mut Self) -> Option<()>,
    ) -> Option<&mut Self> {
        self.number(items.len() as u64);
        items.iter().try_for_each(|item| write(item, self))?;
        Some(self)
    }
}

/// Reads in the order in which a [`Packer`] wrote.
pub(super) struct Unpacker<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
    pub bodies: &'a [Body],
}

impl Unpacker<'_> {
    pub fn number(&mut self) -> Option<u64> {
        let rest = self.bytes.get(self.at..)?;
        let digits = &rest[..=rest.iter().position(|byte| byte & MORE == 0)?];
        self.at += digits.len();
        Some(digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & !MORE)))
    }

    pub fn flags<const N: usize>(&mut self) -> Option<[bool; N]> {
        let bits = self.number()?;
        Some(std::array::from_fn(|at| bits >> at & 1 == 1))
    }

    pub fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        let start = match (self.at, self.number()? as usize) {
            (_, 0) => {
                self.at += length;
                self.at - length
            }
            (here, back) => here.checked_sub(back)?,
        };
        String::from_utf8(self.bytes.get(start..start + length)?.to_vec()).ok()
    }

    pub fn body(&mut self) -> Option<Body> {
        self.bodies.split_off_first().cloned()
    }

    pub fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }
}
