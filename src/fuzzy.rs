//! Fuzzy matching, for the picker and for completions.

use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};

/// The indices of the candidates that match, best first. Ties keep their order.
pub fn rank<S: AsRef<str>>(query: &str, candidates: impl Iterator<Item = S>) -> Vec<usize> {
    let pattern = Pattern::parse(query, CaseMatching::Smart, Normalization::Smart);
    let (mut matcher, mut scratch) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let mut score =
        |text: S| pattern.score(Utf32Str::new(text.as_ref(), &mut scratch), &mut matcher);
    let mut scored: Vec<(usize, u32)> =
        candidates.enumerate().filter_map(|(at, text)| Some((at, score(text)?))).collect();
    scored.sort_by_key(|(_, score)| std::cmp::Reverse(*score));
    scored.into_iter().map(|(at, _)| at).collect()
}
