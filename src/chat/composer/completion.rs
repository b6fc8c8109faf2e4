//! The list under the draft while a `/command` or an `@file` is being typed.

use super::mentions;
use crate::{
    chat::{connection::Named, selection},
    fuzzy,
};

const MOST_FILES: usize = 100;

pub struct Candidate {
    /// What replaces the word.
    pub text: String,
    pub description: String,
}

/// It is never empty.
pub struct Completion {
    /// The word before the caret, with its `/` or `@`.
    word: String,
    candidates: Vec<Candidate>,
    picked: usize,
}

impl Completion {
    pub(super) fn of_commands(query: &str, commands: &[Named]) -> Option<Self> {
        let ranked = fuzzy::rank(query, commands.iter().map(|command| &command.name));
        let candidate = |at: usize| Candidate {
            text: format!("/{}", commands[at].name),
            description: commands[at].description.clone(),
        };
        Self::new(format!("/{query}"), ranked.into_iter().map(candidate).collect())
    }

    pub(super) fn of_files(query: &str, paths: &[String]) -> Option<Self> {
        let ranked = fuzzy::rank(query, paths.iter()).into_iter().take(MOST_FILES);
        let candidate =
            |at: usize| Candidate { text: mentions::spell(&paths[at]), description: String::new() };
        Self::new(format!("@{query}"), ranked.map(candidate).collect())
    }

    fn new(word: String, mut candidates: Vec<Candidate>) -> Option<Self> {
        // What has been typed in full comes first, so that Enter sends it.
        candidates.sort_by_key(|candidate| candidate.text != word);
        (!candidates.is_empty()).then_some(Self { word, candidates, picked: 0 })
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    pub fn picked(&self) -> usize {
        self.picked
    }

    /// Whether there is nothing left to complete, so that Enter sends.
    pub fn is_done(&self) -> bool {
        self.replacement().is_none_or(|(word, text)| word == text)
    }

    /// The word before the caret, and the picked text that would replace it.
    pub(super) fn replacement(&self) -> Option<(&str, &str)> {
        Some((&self.word, &self.candidates.get(self.picked)?.text))
    }

    pub(super) fn step(&mut self, down: bool) {
        self.picked = selection::step(Some(self.picked), down, self.candidates.len()).unwrap_or(0);
    }
}
