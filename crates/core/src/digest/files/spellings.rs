//! The indentations with which each line occurs in a file.

use std::sync::Arc;

use foldhash::HashMap;

use crate::recent::hash;

/// By the hash of a line's words: its exact forms, and how often the file has each.
#[derive(Clone, Debug, Default)]
pub(super) struct Spellings(HashMap<u64, Vec<(Arc<str>, usize)>>);

impl Spellings {
    pub fn add(&mut self, line: &Arc<str>) {
        let forms = self.0.entry(hash(line.trim())).or_insert_with(|| Vec::with_capacity(1));
        match forms.iter_mut().find(|(form, _)| form == line) {
            Some((_, count)) => *count += 1,
            None => forms.push((Arc::clone(line), 1)),
        }
    }

    pub fn remove(&mut self, line: &Arc<str>) {
        let key = hash(line.trim());
        let Some(forms) = self.0.get_mut(&key) else { return };
        forms.retain_mut(|(form, count)| {
            *count -= usize::from(form == line);
            *count > 0
        });
        if forms.is_empty() {
            self.0.remove(&key);
        }
    }

    /// The file's lines that differ from this one in no more than the white space around it.
    pub fn of(&self, line: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.0.get(&hash(line.trim())).into_iter().flatten().map(|(form, _)| &**form)
    }
}
