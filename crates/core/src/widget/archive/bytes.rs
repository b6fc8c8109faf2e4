//! Numbers, texts and lists as bytes, with bodies in a list beside them. They never leave memory.

use crate::Body;

/// Set in each byte of a number but its last.
const MORE: u8 = 0x80;

pub(super) struct Writer<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub bodies: &'a mut Vec<Body>,
}

impl Writer<'_> {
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

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).bytes.extend_from_slice(text.as_bytes());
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

/// Reads in the order in which a [`Writer`] wrote.
pub(super) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub bodies: &'a [Body],
}

impl Reader<'_> {
    pub fn number(&mut self) -> Option<u64> {
        let last = self.bytes.iter().position(|byte| byte & MORE == 0)?;
        let digits = self.bytes.split_off(..=last)?;
        Some(digits.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & !MORE)))
    }

    pub fn flags<const N: usize>(&mut self) -> Option<[bool; N]> {
        let bits = self.number()?;
        Some(std::array::from_fn(|at| bits >> at & 1 == 1))
    }

    pub fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        String::from_utf8(self.bytes.split_off(..length)?.to_vec()).ok()
    }

    pub fn body(&mut self) -> Option<Body> {
        self.bodies.split_off_first().cloned()
    }

    pub fn list<T>(&mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }
}
