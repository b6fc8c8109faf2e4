//! Finds what changed between two texts, in time that grows about as fast as they do.
//!
//! A deadline would bound the time too, but the drawing would then depend on the machine's load.

use std::ops::Range;

use foldhash::HashSet;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The most lines of each text that are compared at once. `similar` takes 20 s for a million
/// shuffled lines. Window by window the time is linear, and the diff is always true, though not
/// always the shortest.
const WINDOW: usize = 30_000;
/// Up to this many lines that differ, sorting out those that only one side has does not pay.
const FEW_LINES: usize = 60;
/// Longer lines get no word marks.
const MOST_LINE_BYTES: usize = 600;

/// Old lines that were replaced by new ones. Either may be empty.
pub(crate) struct LineChange {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(crate) fn lines(old: &[&str], new: &[&str]) -> Vec<LineChange> {
    let gap = trim(old, new, LineChange { old: 0..old.len(), new: 0..new.len() });
    if gap.old.len().min(gap.new.len()) <= FEW_LINES {
        return in_windows(old, new, WINDOW);
    }
    // A line that only one side has cannot match, so it is left out of the search. `similar` does
    // that too, but not below 512 lines or after a short insertion at either end. It is then up to
    // 50 times slower, and can show unchanged lines as changed.
    let shared = |own: &[&str], lines: &Range<usize>, other: &[&str]| -> Vec<usize> {
        let other: HashSet<&str> = other.iter().copied().collect();
        lines.clone().filter(|&at| other.contains(own[at])).collect()
    };
    let old_places = shared(old, &gap.old, &new[gap.new.clone()]);
    let new_places = shared(new, &gap.new, &old[gap.old.clone()]);
    let [old_shared, new_shared] = [(old, &old_places), (new, &new_places)]
        .map(|(text, places)| places.iter().map(|&at| text[at]).collect::<Vec<_>>());
    // An empty change at the end, so that the lines after the last one are seen too.
    let [old_end, new_end] = [old_shared.len(), new_shared.len()];
    let end = LineChange { old: old_end..old_end, new: new_end..new_end };
    let (mut changes, mut rest, mut next) = (Vec::new(), gap, (0, 0));
    for change in in_windows(&old_shared, &new_shared, WINDOW).into_iter().chain([end]) {
        let same = old_places[next.0..change.old.start].iter().zip(&new_places[next.1..]);
        for (&old, &new) in same {
            add(LineChange { old: rest.old.start..old, new: rest.new.start..new }, &mut changes);
            (rest.old.start, rest.new.start) = (old + 1, new + 1);
        }
        next = (change.old.end, change.new.end);
    }
    add(rest, &mut changes);
    changes
}

fn in_windows(old: &[&str], new: &[&str], size: usize) -> Vec<LineChange> {
    let mut changes = Vec::new();
    let mut rest = trim(old, new, LineChange { old: 0..old.len(), new: 0..new.len() });
    while !rest.old.is_empty() && !rest.new.is_empty() {
        let window = |range: &Range<usize>| range.start..range.end.min(range.start + size);
        let mut ops =
            capture_diff_slices(Algorithm::Myers, &old[window(&rest.old)], &new[window(&rest.new)]);
        // Lines that differ at the end of a window may match in the next one, so they are compared
        // again, as long as that advances by half a window.
        if rest.old.len().max(rest.new.len()) > size
            && let Some(last) = ops.iter().rposition(|op| matches!(op, DiffOp::Equal { .. }))
            && ops[last].old_range().end.max(ops[last].new_range().end) >= size / 2
        {
            ops.truncate(last + 1);
        }
        for op in ops {
            let old = rest.old.start..rest.old.start + op.old_range().len();
            let new = rest.new.start..rest.new.start + op.new_range().len();
            (rest.old.start, rest.new.start) = (old.end, new.end);
            if !matches!(op, DiffOp::Equal { .. }) {
                add(LineChange { old, new }, &mut changes);
            }
        }
        rest = trim(old, new, rest);
    }
    add(rest, &mut changes);
    changes
}

/// Makes the last lines a change, unless one of them is part of a change already. Returns whether
/// it did. Neither text may be empty.
pub(crate) fn change_last_line(old: &[&str], new: &[&str], changes: &mut Vec<LineChange>) -> bool {
    let must_add = changes.last().is_none_or(|last| last.old.end < old.len());
    if must_add {
        add(LineChange { old: old.len() - 1..old.len(), new: new.len() - 1..new.len() }, changes);
    }
    must_add
}

/// Where the text without a final newline only lacks lines at its end, its last line changes too.
pub(crate) fn change_line_before_end(is_old_open: bool, changes: &mut Vec<LineChange>) {
    let is_one_sided = |last: &mut LineChange| {
        let open = if is_old_open { &last.old } else { &last.new };
        open.is_empty() && last.old.start.min(last.new.start) > 0
    };
    if let Some(LineChange { old, new }) = changes.pop_if(is_one_sided) {
        add(LineChange { old: old.start - 1..old.end, new: new.start - 1..new.end }, changes);
    }
}

/// Leaves out the lines that are the same at both ends, so that no window is spent on them.
fn trim(old: &[&str], new: &[&str], mut gap: LineChange) -> LineChange {
    let open = |gap: &LineChange| !gap.old.is_empty() && !gap.new.is_empty();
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

fn add(change: LineChange, changes: &mut Vec<LineChange>) {
    match changes.last_mut() {
        _ if change.old.is_empty() && change.new.is_empty() => {}
        Some(last) if last.old.end == change.old.start && last.new.end == change.new.start => {
            (last.old.end, last.new.end) = (change.old.end, change.new.end);
        }
        _ => changes.push(change),
    }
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
    let (mut tokens, mut rest) = (Vec::with_capacity(line.len() / 2), line);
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

    fn patched<'a>(old: &[&'a str], new: &[&'a str], changes: &[LineChange]) -> Vec<&'a str> {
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
            for changes in [lines(&old, &new), in_windows(&old, &new, 200)] {
                assert_eq!(patched(&old, &new, &changes), new);
                assert_eq!(changes.iter().map(|c| c.old.len() + c.new.len()).sum::<usize>(), 4);
            }
        }
    }

    #[test]
    fn long_insertions_under_a_new_first_line_are_only_insertions() {
        let text: Vec<String> = (0..5400).map(|n| n.to_string()).collect();
        let all: Vec<&str> = text.iter().map(String::as_str).collect();
        let old: Vec<&str> =
            all.chunks(900).flat_map(|part| [&part[..8], &part[408..]].concat()).collect();
        let changes = lines(&old, &[&["first"], &all[..]].concat());
        assert_eq!(changes.iter().map(|c| c.old.len() + c.new.len()).sum::<usize>(), 2401);
    }

    #[test]
    fn a_long_deletion_among_repeated_lines_is_only_a_deletion() {
        let text: Vec<String> = (0..8000).map(|n| (n % 2000).to_string()).collect();
        let old: Vec<&str> = text.iter().map(String::as_str).collect();
        let new = [&old[..1000], &old[1500..6000], &old[6500..]].concat();
        let changes = lines(&old, &new);
        assert_eq!(changes.iter().map(|c| c.old.len() + c.new.len()).sum::<usize>(), 1000);
    }
}
