//! The ids of the page's elements. They come from what a thing is, not from where it stands, so a
//! link keeps its meaning in a later export of the same conversation.

use std::fmt::Write;

use foldhash::HashMap;
use toolfold_core::{
    Row, Style,
    internal::{
        Report,
        export::{Anchor, NumberedBlock, Outliner, call_ids},
    },
};

/// Agents' ids for calls begin alike, and differ at their ends.
const ID_CHARACTERS: usize = 8;

#[derive(Default)]
pub struct Ids {
    by_anchor: HashMap<Anchor, String>,
    uses: HashMap<String, usize>,
}

impl Ids {
    pub fn of(report: &Report, outliner: &mut Outliner) -> Self {
        let mut ids = Self::default();
        for (at, file) in report.net_files() {
            let path = outliner.masked(Row::styled(file.first_path(), Style::PLAIN));
            ids.add(Anchor::File(at), format!("file-{}", escaped(path.text())));
        }
        for kept in &report.blocks {
            for (at, id) in call_ids(&kept.block).enumerate() {
                let mut end: Vec<_> = id
                    .chars()
                    .rev()
                    .filter(char::is_ascii_alphanumeric)
                    .take(ID_CHARACTERS)
                    .collect();
                end.reverse();
                let name = format!("call-{}-{}", kept.block.turn(), String::from_iter(end));
                ids.add(Anchor::Call(kept.index, at), name);
            }
        }
        ids
    }

    pub fn get(&self, anchor: Anchor) -> String {
        match anchor {
            Anchor::Block(index) => format!("block-{index}"),
            _ => self.by_anchor.get(&anchor).cloned().unwrap_or_default(),
        }
    }

    /// The first to ask for a name keeps it.
    fn add(&mut self, anchor: Anchor, name: String) {
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        self.by_anchor.insert(anchor, if *uses == 1 { name } else { format!("{name}:{uses}") });
    }
}

/// `blocks` are those of one turn.
pub fn of_turn(blocks: &[NumberedBlock]) -> String {
    format!("turn-{}", blocks.first().map_or(0, |kept| kept.block.turn()))
}

/// Only what an address can hold as it is. A browser would decode `%`.
fn escaped(path: &str) -> String {
    let mut id = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"./_-".contains(&byte) {
            id.push(byte.into());
        } else {
            let _ = write!(id, "~{byte:02x}");
        }
    }
    id
}
