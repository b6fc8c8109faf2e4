//! Chooses the hits of one conversation.

use std::collections::BTreeMap;

use regex::{Match, Regex};
use toolfold_core::Block;

use super::{
    blocks::BlockPlace,
    hit::{Hit, line_around},
    passage::{self, Passage, PassageKind},
    query::{Query, composed},
};

/// Which of a conversation's hits are wanted.
#[derive(Clone, Copy)]
pub struct Selection {
    pub most: usize,
    pub order: HitOrder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HitOrder {
    AsWritten,
    /// Those in the title, prompts and answers come before the others.
    SaidFirst,
}

pub struct Collector<'a> {
    query: &'a Query,
    selection: Selection,
    /// The texts that have not occurred yet.
    missing: Vec<&'a Regex>,
    candidates: Vec<HitCandidate>,
    /// How many candidates each rank has.
    counts: [usize; 2],
}

struct HitCandidate {
    hit: Hit,
    rank: usize,
    /// The first hit of each text is kept before any other, to show why the conversation was found.
    is_first: bool,
}

impl<'a> Collector<'a> {
    pub fn new(query: &'a Query, selection: Selection) -> Self {
        let missing = query.each().iter().collect();
        Self { query, selection, missing, candidates: Vec::new(), counts: [0; 2] }
    }

    pub fn add_block(&mut self, block: &Block, place: BlockPlace) {
        passage::walk(block, false, &mut |passage, text| self.add(passage, text, place));
    }

    pub fn lacks_a_text(&self) -> bool {
        !self.missing.is_empty()
    }

    /// Whether no later block can change the result.
    pub fn is_full(&self) -> bool {
        self.has_enough(0)
    }

    /// One more than is wanted tells that there are more.
    fn has_enough(&self, rank: usize) -> bool {
        self.missing.is_empty() && self.counts[rank] > self.selection.most
    }

    fn add(&mut self, passage: Passage, written: &str, place: BlockPlace) {
        let rank = usize::from(self.selection.order == HitOrder::SaidFirst && !passage.is_said());
        if self.has_enough(rank) || !self.query.covers(&passage) {
            return;
        }
        let text = &*composed(written);
        let find = |pattern: &Regex, from| -> Option<Match> {
            pattern.find_at(text, from).filter(|found| found.start() < text.len())
        };
        let mut by_line = BTreeMap::new();
        self.missing.retain(|pattern| {
            let Some(found) = find(pattern, 0) else { return true };
            by_line.entry(line_around(text, found.start()).start).or_insert((found, true));
            false
        });
        // While all texts are missing, this passage has none of them.
        let mut from = if self.missing.len() == self.query.each().len() { text.len() } else { 0 };
        while from < text.len()
            && self.counts[rank] <= self.selection.most
            && let Some(found) = find(self.query.any(), from)
        {
            let line = line_around(text, found.start());
            by_line.entry(line.start).or_insert((found, false));
            self.counts[rank] += 1;
            from = line.end + 1;
        }
        for (found, is_first) in by_line.into_values() {
            let hit = Hit::new(passage, (text, written), found.range(), place);
            self.candidates.push(HitCandidate { hit, rank, is_first });
        }
    }

    /// The hits, and whether there are more. `None` unless each text has occurred.
    pub fn finish(mut self, title: &str) -> Option<(Vec<Hit>, bool)> {
        // A title is most often a prompt, which is not to be a hit twice.
        if self.lacks_a_text() {
            let passage = Passage { kind: PassageKind::Title, call: None, is_in_subagent: false };
            self.add(passage, title, BlockPlace::default());
        }
        if self.lacks_a_text() {
            return None;
        }
        let has_more = self.candidates.len() > self.selection.most;
        let mut kept: Vec<_> = self.candidates.into_iter().enumerate().collect();
        kept.sort_by_key(|(_, candidate)| (!candidate.is_first, candidate.rank));
        kept.truncate(self.selection.most);
        kept.sort_by_key(|(at, candidate)| (candidate.rank, *at));
        Some((kept.into_iter().map(|(_, candidate)| candidate.hit).collect(), has_more))
    }
}
