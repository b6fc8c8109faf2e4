//! Counts of calls. `rules` says what counts, and in which words.

use crate::Category;

/// A count for each category, in the order of [`Category::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts(pub [u32; 8]);

/// What a turn or a subagent has done, and how many of its calls went wrong.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Recap {
    pub counts: Counts,
    pub failed: usize,
    pub stopped: usize,
}

impl Counts {
    pub fn add_one(&mut self, category: Category) {
        let count = &mut self.0[category as usize];
        *count = count.saturating_add(1);
    }

    pub fn add(&mut self, other: Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count = count.saturating_add(more);
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn total(self) -> u32 {
        self.0.iter().sum()
    }
}
