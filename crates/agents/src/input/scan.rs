//! Follows JSON's brackets and strings, without parsing it.

use crate::json::MOST_DEPTH;

/// A value that may span lines, read a piece at a time.
#[derive(Clone, Copy, Default)]
pub(super) struct BracketScan {
    /// How many bytes have been looked at.
    pub at: usize,
    depth: usize,
    in_string: bool,
    too_deep: bool,
}

pub(super) enum ValueEnd {
    /// The value is whole, and this many bytes long.
    Whole(usize),
    /// The value breaks off at the newline here, and something else begins after it.
    Broken(usize),
}

impl BracketScan {
    pub fn inside_object() -> Self {
        Self { depth: 1, ..Self::default() }
    }

    /// Goes on through `bytes`, which begin where they did before. `None` asks for more.
    pub fn advance(&mut self, bytes: &[u8]) -> Option<ValueEnd> {
        while let Some(&byte) = bytes.get(self.at) {
            if self.in_string {
                let Some(skip) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[self.at..]) else {
                    self.at = bytes.len();
                    return None;
                };
                self.at += skip;
                match bytes[self.at] {
                    b'\n' => return Some(ValueEnd::Broken(self.at)),
                    b'"' => self.in_string = false,
                    _ => self.at += usize::from(*bytes.get(self.at + 1)? != b'\n'),
                }
            } else {
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => {
                        self.depth += 1;
                        self.too_deep |= self.depth > MOST_DEPTH;
                    }
                    b'}' | b']' if self.depth <= 1 => return Some(ValueEnd::Whole(self.at + 1)),
                    b'}' | b']' => self.depth -= 1,
                    // Indented JSON never opens an object in the first column.
                    b'\n' if *bytes.get(self.at + 1)? == b'{' => {
                        return Some(ValueEnd::Broken(self.at));
                    }
                    _ => {}
                }
            }
            self.at += 1;
        }
        None
    }
}

/// Whether that is why a record could not be parsed.
pub fn is_too_deep(record: &str) -> bool {
    let mut scan = BracketScan::default();
    scan.advance(record.as_bytes());
    scan.too_deep
}
