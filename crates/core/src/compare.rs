//! Finds what changed between two texts, in time that grows about as fast as they do.
//!
//! A deadline would bound the time too, but the drawing would then depend on the machine's load.

use std::ops::Range;

use foldhash::HashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Myers' algorithm is quadratic at worst. Longer stretches are first cut at lines that occur once.
const MOST_FOR_MYERS: usize = 2000;
/// Longer lines get no word marks.
const MOST_LINE_BYTES: usize = 600;

/// Old lines that were replaced by new ones. Either may be empty.
pub(crate) struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(crate) fn lines(old: &[&str], new: &[&str]) -> Vec<Change> {
    let mut changes = Vec::new();
    let whole = trim(old, new, Change { old: 0..old.len(), new: 0..new.len() });
    let (mut old_at, mut new_at) = (whole.old.start, whole.new.start);
    if whole.old.len() + whole.new.len() > MOST_FOR_MYERS {
        for (old_anchor, new_anchor) in anchors(old, new, &whole) {
            let gap = Change { old: old_at..old_anchor, new: new_at..new_anchor };
            refine(old, new, gap, &mut changes);
            (old_at, new_at) = (old_anchor + 1, new_anchor + 1);
        }
    }
    let rest = Change { old: old_at..whole.old.end, new: new_at..whole.new.end };
    refine(old, new, rest, &mut changes);
    changes
}

fn trim(old: &[&str], new: &[&str], mut gap: Change) -> Change {
    let open = |gap: &Change| !gap.old.is_empty() && !gap.new.is_empty();
    while open(&gap) && old[gap.old.start] == new[gap.new.start] {
        gap.old.start += 1;
        gap.new.start += 1;
    }
    while open(&gap) && old[gap.old.end - 1] == new[gap.new.end - 1] {
        gap.old.end -= 1;
        gap.new.end -= 1;
    }
    gap
}

fn refine(old: &[&str], new: &[&str], gap: Change, changes: &mut Vec<Change>) {
    let gap = trim(old, new, gap);
    if gap.old.is_empty() || gap.new.is_empty() {
        return add(gap, changes);
    }
    // A long stretch without anchors is compared window by window: always a true diff, though not
    // always the shortest.
    let (mut old_at, mut new_at) = (gap.old.start, gap.new.start);
    while old_at < gap.old.end || new_at < gap.new.end {
        let rest = trim(old, new, Change { old: old_at..gap.old.end, new: new_at..gap.new.end });
        let side =
            if rest.old.len() + rest.new.len() > MOST_FOR_MYERS { 200 } else { MOST_FOR_MYERS };
        let window = |range: &Range<usize>| range.start..range.end.min(range.start + side);
        let (left, right) = (window(&rest.old), window(&rest.new));
        let is_last = left.end == rest.old.end && right.end == rest.new.end;
        let mut ops =
            capture_diff_slices(Algorithm::Myers, &old[left.clone()], &new[right.clone()]);
        // What differs at a window's end may match in the next, if that still makes headway.
        if !is_last
            && let Some(last) = ops.iter().rposition(|op| matches!(op, DiffOp::Equal { .. }))
        {
            ops.truncate(last + 1);
        }
        (old_at, new_at) = (left.start, right.start);
        for op in ops {
            let next = (old_at + op.old_range().len(), new_at + op.new_range().len());
            if !matches!(op, DiffOp::Equal { .. }) {
                add(Change { old: old_at..next.0, new: new_at..next.1 }, changes);
            }
            (old_at, new_at) = next;
        }
        if is_last {
            break;
        }
    }
}

fn add(change: Change, changes: &mut Vec<Change>) {
    match changes.last_mut() {
        _ if change.old.is_empty() && change.new.is_empty() => {}
        Some(last) if last.old.end == change.old.start && last.new.end == change.new.start => {
            (last.old.end, last.new.end) = (change.old.end, change.new.end);
        }
        _ => changes.push(change),
    }
}

/// The longest ordered run of lines that occur once on each side, as in a patience diff.
fn anchors(old: &[&str], new: &[&str], within: &Change) -> Vec<(usize, usize)> {
    #[derive(Default)]
    struct Seen {
        in_old: usize,
        in_new: usize,
        new_at: usize,
    }
    let mut seen: HashMap<&str, Seen> = HashMap::default();
    for at in within.old.clone() {
        seen.entry(old[at]).or_default().in_old += 1;
    }
    for at in within.new.clone() {
        if let Some(line) = seen.get_mut(new[at]) {
            (line.in_new, line.new_at) = (line.in_new + 1, at);
        }
    }
    let once = |at| seen.get(old[at]).filter(|line: &&Seen| line.in_old == 1 && line.in_new == 1);
    let pairs: Vec<_> = within.old.clone().filter_map(|at| Some((at, once(at)?.new_at))).collect();

    let (mut piles, mut before) = (Vec::<usize>::new(), Vec::with_capacity(pairs.len()));
    for (at, pair) in pairs.iter().enumerate() {
        let pile = piles.partition_point(|&top| pairs[top].1 < pair.1);
        before.push(pile.checked_sub(1).map(|left| piles[left]));
        match piles.get_mut(pile) {
            Some(top) => *top = at,
            None => piles.push(at),
        }
    }
    let chain = std::iter::successors(piles.last().copied(), |&at| before[at]);
    let mut run: Vec<_> = chain.map(|at| pairs[at]).collect();
    run.reverse();
    run
}

/// The byte ranges that differ in a removed line and in the added one that took its place.
/// Lines that have too little in common get none: marking all of a line says nothing.
pub(crate) fn words(old: &str, new: &str) -> Option<[Vec<Range<usize>>; 2]> {
    if old.len().max(new.len()) > MOST_LINE_BYTES {
        return None;
    }
    let (left, right) = (tokens(old), tokens(new));
    let bytes = |tokens: &[&str]| tokens.iter().map(|token| token.len()).sum::<usize>();
    let longer = old.trim().len().max(new.trim().len());
    let shared = left.iter().filter(|token| !token.starts_with(' ') && right.contains(token));
    if shared.map(|token| token.len()).sum::<usize>() * 3 < longer {
        return None;
    }
    let mut marks = [Vec::new(), Vec::new()];
    for change in lines(&left, &right) {
        for (side, (tokens, range)) in
            [(&left, change.old), (&right, change.new)].into_iter().enumerate()
        {
            if !range.is_empty() {
                let start = bytes(&tokens[..range.start]);
                marks[side].push(start..start + bytes(&tokens[range]));
            }
        }
    }
    let marked = |side: usize| marks[side].iter().map(Range::len).sum::<usize>();
    (marked(0).max(marked(1)) * 3 <= longer * 2).then_some(marks)
}

fn tokens(line: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let (mut tokens, mut rest) = (Vec::new(), line);
    while let Some(first) = rest.chars().next() {
        let end = match first {
            ' ' => rest.find(|c| c != ' '),
            _ if is_word(first) => rest.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        tokens.push(token);
        rest = after;
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched<'a>(old: &[&'a str], new: &[&'a str], changes: &[Change]) -> Vec<&'a str> {
        let (mut out, mut at) = (Vec::new(), 0);
        for change in changes {
            out.extend(&old[at..change.old.start]);
            out.extend(&new[change.new.clone()]);
            at = change.old.end;
        }
        [&out, &old[at..]].concat()
    }

    #[test]
    fn long_texts_give_a_short_and_true_diff_with_or_without_unique_lines() {
        for distinct in [usize::MAX, 7] {
            let text: Vec<String> = (0..9000).map(|n| (n % distinct).to_string()).collect();
            let old: Vec<&str> = text.iter().map(String::as_str).collect();
            let mut new = old.clone();
            new[10] = "changed";
            new.remove(4000);
            new.insert(8900, "added");
            let changes = lines(&old, &new);
            assert_eq!(patched(&old, &new, &changes), new);
            assert_eq!(changes.iter().map(|c| c.old.len() + c.new.len()).sum::<usize>(), 4);
        }
    }
}
