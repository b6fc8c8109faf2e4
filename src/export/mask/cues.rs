//! Tells quickly which searches are worth their time, so that the others' patterns are not even
//! compiled. For this many strings, `regex` takes several times as long.

use std::collections::BTreeSet;

const SLOT_BITS: u32 = 14;

pub struct Cues {
    /// Each cue and its list's index, in the order of their slots.
    cues: Vec<(&'static [u8], usize)>,
    /// For each slot, where its cues begin, if it has any.
    firsts: Box<[Option<u8>; 1 << SLOT_BITS]>,
}

impl Cues {
    /// Each list has `|` between its cues. There are at most 256, each of three bytes or more.
    pub fn new(lists: impl Iterator<Item = &'static str>) -> Self {
        let numbered = |(index, list): (usize, &'static str)| {
            list.split('|').map(move |cue| (cue.as_bytes(), index))
        };
        let mut cues: Vec<_> = lists.enumerate().flat_map(numbered).collect();
        cues.sort_by_key(|(cue, _)| slot(cue));
        let mut firsts = Box::new([None; 1 << SLOT_BITS]);
        for (at, (cue, _)) in cues.iter().enumerate().rev() {
            firsts[slot(cue)] = Some(u8::try_from(at).expect("there are few cues"));
        }
        Self { cues, firsts }
    }

    /// The indexes of the lists that have a cue in the text, unless only in its last three bytes.
    pub fn found_in(&self, text: &str) -> BTreeSet<usize> {
        let (bytes, mut found) = (text.as_bytes(), BTreeSet::new());
        for (at, window) in bytes.array_windows::<4>().enumerate() {
            let wanted = slot_of_window(*window);
            if let Some(first) = self.firsts[wanted] {
                let cues =
                    self.cues[first.into()..].iter().take_while(|(cue, _)| slot(cue) == wanted);
                found.extend(
                    cues.filter(|(cue, _)| bytes[at..].starts_with(cue)).map(|(_, list)| *list),
                );
            }
        }
        found
    }
}

fn slot(cue: &[u8]) -> usize {
    slot_of_window([cue[0], cue[1], cue[2], 0])
}

/// A hash of the first three bytes. Four are faster to load.
fn slot_of_window(window: [u8; 4]) -> usize {
    (u32::from_le_bytes(window).wrapping_mul(0x9E37_79B1 << 8) >> (32 - SLOT_BITS)) as usize
}
