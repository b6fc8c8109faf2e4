//! Finds the edits that wrote or removed the lines of one file's hunks.
//!
//! Lines are compared without their whitespace. A hunk comes from edits only if they account for
//! every line that it adds or, if it adds none, for every line that it removes. Lines without a
//! word, and lines that the diff only moves, do not count against that, because two ways of
//! comparing the same files disagree on them.

use std::{collections::BTreeMap, ops::Range};

use foldhash::{HashMap, HashSet};

use super::{FileEdit, Origin, TracedHunk, side};
use crate::{
    full_path::FullPath,
    model::{
        diff::{DiffSource, LineCounts, Sign},
        sheet::Sheet,
    },
    recent::hash,
};

const REMOVED: usize = 0;
const ADDED: usize = 1;

/// A line as it is compared.
struct BareLine {
    sign: Sign,
    /// Without whitespace.
    text: String,
    key: u64,
    /// The keys of the nearest lines of its own file that are not empty, before and after it.
    neighbours: [Option<u64>; 2],
}

impl BareLine {
    fn is_changed(&self) -> bool {
        matches!(self.sign, Sign::Added | Sign::Removed)
    }

    fn has_word(&self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }

    fn shares_neighbour(&self, other: &Self) -> bool {
        (0..2)
            .any(|at| self.neighbours[at].is_some() && self.neighbours[at] == other.neighbours[at])
    }
}

fn bare_lines<'a>(lines: impl Iterator<Item = (Sign, &'a str)>) -> Vec<BareLine> {
    fn link<'a>(lines: impl Iterator<Item = &'a mut BareLine>, direction: usize) {
        let mut last = [None; 2];
        for line in lines {
            line.neighbours[direction] = last[side(line.sign)];
            match line.sign {
                Sign::Gap => last = [None; 2],
                _ if line.text.is_empty() => {}
                Sign::Same => last = [Some(line.key); 2],
                sign => last[side(sign)] = Some(line.key),
            }
        }
    }
    let bare = |(sign, text): (Sign, &str)| {
        let mut text = text.to_owned();
        text.retain(|c| !c.is_whitespace());
        BareLine { sign, key: hash(&text), text, neighbours: [None; 2] }
    };
    let mut lines: Vec<BareLine> = lines.map(bare).collect();
    link(lines.iter_mut(), 0);
    link(lines.iter_mut().rev(), 1);
    lines
}

/// An edit that accounts for a line, and whether it has the line in the same surroundings.
#[derive(Clone, Copy)]
struct Match {
    edit: usize,
    is_in_place: bool,
}

pub(super) struct Tracer<'a> {
    sheet: &'a Sheet,
    lines: Vec<BareLine>,
    /// How much more often the diff adds each line than it removes it.
    balance: HashMap<u64, isize>,
    edits: &'a [&'a FileEdit],
    edit_lines: Vec<Vec<BareLine>>,
    /// For each side and key, the edits that change such a line, with its index in them.
    changed: HashMap<(usize, u64), Vec<(usize, usize)>>,
    /// The last edit that replaced or took away the whole file without telling what it held.
    last_wipe: Option<usize>,
    /// The lines at the ends of excerpts, which can be parts of lines: the edit, and the index in it.
    fragments: Vec<(usize, usize)>,
}

impl<'a> Tracer<'a> {
    /// The file has one of these `paths`. `deleted` has the diff's deleted files, by their keys.
    pub fn new(
        sheet: &'a Sheet,
        edits: &'a [&'a FileEdit],
        paths: &[FullPath],
        deleted: &HashMap<String, &Sheet>,
    ) -> Self {
        let compared = if edits.is_empty() { &[] } else { &sheet.lines[..] };
        let lines = bare_lines(compared.iter().map(|line| (line.sign, &*line.text)));
        let mut balance = HashMap::default();
        for line in lines.iter().filter(|line| line.is_changed()) {
            *balance.entry(line.key).or_default() += if line.sign == Sign::Added { 1 } else { -1 };
        }
        let mut tracer = Self {
            sheet,
            lines,
            balance,
            edits,
            edit_lines: Vec::new(),
            changed: HashMap::default(),
            last_wipe: None,
            fragments: Vec::new(),
        };
        for edit in edits {
            // Git shows a move to a file that it does not track as a deletion and a new file.
            let [from, to] = &edit.paths;
            let moves_here = from != to && !paths.contains(from);
            let source = if moves_here { deleted.get(from.key()).copied() } else { None };
            tracer.add_edit(edit, source, from != to && !paths.contains(to));
        }
        tracer
    }

    /// `source` has the lines that the edit moved into the file.
    fn add_edit(&mut self, edit: &FileEdit, source: Option<&Sheet>, moves_away: bool) {
        let (at, diff) = (self.edit_lines.len(), edit.diff.lines());
        let own = diff.lines.iter().map(|line| (line.sign, diff.text(line)));
        let moved = source.into_iter().flat_map(|sheet| &sheet.lines);
        let moved = moved.map(|line| (Sign::Added, &*line.text));
        let lines = bare_lines(own.chain(moved));
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.is_changed()) {
            self.changed.entry((side(line.sign), line.key)).or_default().push((at, index));
        }
        let is_whole = edit.diff.is_created() || matches!(edit.diff.source, DiffSource::Files(..));
        let is_overwrite = is_whole && lines.iter().all(|line| line.sign == Sign::Added);
        if is_overwrite || moves_away || edit.diff.is_deleted() {
            self.last_wipe = Some(at);
        }
        if matches!(edit.diff.source, DiffSource::Excerpts(..)) {
            for other in [Sign::Added, Sign::Removed] {
                let mut own = (0..lines.len()).filter(|index| lines[*index].sign != other);
                let ends = [own.next(), own.next_back()].into_iter().flatten();
                let ends =
                    ends.filter(|end| lines[*end].is_changed() && !lines[*end].text.is_empty());
                self.fragments.extend(ends.map(|end| (at, end)));
            }
        }
        self.edit_lines.push(lines);
    }

    /// `otherwise` is the origin of a hunk that edits do not account for.
    pub fn hunks(&self, otherwise: &Origin) -> Vec<TracedHunk> {
        self.sheet.runs().into_iter().map(|run| self.hunk(run, otherwise)).collect()
    }

    fn hunk(&self, run: Range<usize>, otherwise: &Origin) -> TracedHunk {
        let lines = &self.sheet.lines[run.clone()];
        let added = lines.iter().filter(|line| line.sign == Sign::Added).count();
        let first = lines.iter().find(|line| line.sign == Sign::Added).unwrap_or(&lines[0]);
        let mut hunk = TracedHunk {
            lines: run.clone(),
            start: first.numbers.map_or(0, |[_, new]| new),
            counts: LineCounts { added, removed: lines.len() - added },
            origin: otherwise.clone(),
            main_edit: None,
            turns: Vec::new(),
            untraced: Vec::new(),
        };
        if self.edits.is_empty() {
            return hunk;
        }
        let (mut traced, mut untraced): ([Vec<Vec<Match>>; 2], [Vec<usize>; 2]) = <_>::default();
        for at in run.clone().filter(|at| self.lines[*at].has_word()) {
            let line = &self.lines[at];
            let matches = self.matches(line, &self.lines[run.clone()]);
            if !matches.is_empty() {
                traced[side(line.sign)].push(matches);
            } else if self.surplus(line) > 0 {
                untraced[side(line.sign)].push(at);
            }
        }
        let deciding =
            if traced[ADDED].len() + untraced[ADDED].len() > 0 { ADDED } else { REMOVED };
        let mut matches = std::mem::take(&mut traced[deciding]);
        if !untraced[deciding].is_empty() {
            if let Some(edit) = self.rewrapped(&self.lines[run], deciding) {
                untraced[deciding].clear();
                matches = vec![vec![Match { edit, is_in_place: true }]];
            }
        } else if matches.is_empty() {
            matches = self.matches_of_slight(&self.lines[run]);
        }
        // A few equal lines among many others are chance.
        if matches.len() >= untraced[deciding].len()
            && let Some(main) = main_edit(&matches)
        {
            let maker = &self.edits[main].maker;
            if untraced[deciding].is_empty() {
                hunk.origin = Origin::Edit(maker.clone());
            }
            let turn = |found: &Vec<Match>| {
                let is_main = found.iter().any(|found| found.edit == main);
                let edit = found.last().map_or(main, |last| if is_main { main } else { last.edit });
                self.edits[edit].maker.turn
            };
            hunk.turns = matches.iter().map(turn).collect();
            hunk.turns.sort_unstable();
            hunk.turns.dedup();
            (hunk.main_edit, hunk.untraced) = (Some(maker.clone()), untraced.concat());
            hunk.untraced.sort_unstable();
        }
        hunk
    }

    /// How much more often the diff has this change than the opposite one.
    fn surplus(&self, line: &BareLine) -> isize {
        let balance = self.balance.get(&line.key).copied().unwrap_or(0);
        if line.sign == Sign::Added { balance } else { -balance }
    }

    fn same_changes(&self, line: &BareLine) -> impl DoubleEndedIterator<Item = Match> {
        /// Of a line that is changed more often, the earlier changes are not looked at.
        const MOST: usize = 256;
        let all = self.changes(side(line.sign), line.key);
        all[all.len().saturating_sub(MOST)..].iter().map(|&(edit, index)| Match {
            edit,
            is_in_place: line.shares_neighbour(&self.edit_lines[edit][index]),
        })
    }

    fn changes(&self, side: usize, key: u64) -> &[(usize, usize)] {
        self.changed.get(&(side, key)).map_or(&[], Vec::as_slice)
    }

    /// The edits that account for a line of `hunk`, in their order.
    fn matches(&self, line: &BareLine, hunk: &[BareLine]) -> Vec<Match> {
        let mut matches: Vec<Match> = self.same_changes(line).collect();
        // If the diff has the change more often than the edits do, some are of another origin.
        if self.surplus(line) > self.changes(side(line.sign), line.key).len().cast_signed() {
            matches.retain(|found| found.is_in_place);
        }
        if matches.is_empty() {
            let edit = self.wiped(line).or_else(|| self.changed_in_part(line, hunk));
            matches.extend(edit.map(|edit| Match { edit, is_in_place: false }));
        }
        matches
    }

    /// The edit that took this line away with all the file, unless the line was written since.
    fn wiped(&self, line: &BareLine) -> Option<usize> {
        let wipe = self.last_wipe?;
        let keeps_file =
            !self.edits[wipe].diff.is_deleted() && self.edits[wipe].diff.new_path().is_none();
        let since = if keeps_file { wipe } else { wipe + 1 };
        let is_back = self.changes(ADDED, line.key).last().is_some_and(|(edit, _)| *edit >= since);
        (line.sign == Sign::Removed && !is_back).then_some(wipe)
    }

    /// An edit that replaced a part of this line, whose rest stands on the hunk's other side too.
    fn changed_in_part(&self, line: &BareLine, hunk: &[BareLine]) -> Option<usize> {
        let fits = |&&(edit, index): &&(usize, usize)| {
            let fragment = &self.edit_lines[edit][index];
            let Some((head, tail)) = line.text.split_once(&*fragment.text) else { return false };
            let others = || hunk.iter().filter(|other| other.sign != line.sign);
            let replaced = || self.edit_lines[edit].iter().filter(|own| own.sign != line.sign);
            let was_there =
                |other: &BareLine| replaced().any(|own| other.text.contains(&*own.text));
            fragment.sign == line.sign
                && others().any(|other| other.text.starts_with(head))
                && others().any(|other| other.text.ends_with(tail))
                && others().any(was_there)
        };
        self.fragments.iter().rfind(fits).map(|(edit, _)| *edit)
    }

    /// The last edit that has this side of the hunk with its line breaks elsewhere.
    fn rewrapped(&self, hunk: &[BareLine], wanted: usize) -> Option<usize> {
        let own = hunk.iter().filter(|line| side(line.sign) == wanted);
        // With the same line breaks, the edits have been found to make too few such changes.
        if own.clone().all(|line| !self.changes(wanted, line.key).is_empty()) {
            return None;
        }
        let text: String = own.map(|line| &*line.text).collect();
        let begins_with_text = |lines: &[BareLine]| {
            let (mut rest, mut has_change) = (&*text, false);
            for line in lines.iter().filter(|line| !line.is_changed() || side(line.sign) == wanted)
            {
                match rest.strip_prefix(&*line.text) {
                    Some(after) if line.sign != Sign::Gap => rest = after,
                    _ => return false,
                }
                has_change |= line.is_changed() && !line.text.is_empty();
                if rest.is_empty() {
                    return has_change;
                }
            }
            false
        };
        self.edit_lines.iter().rposition(|lines| {
            let can_begin =
                |line: &BareLine| !line.text.is_empty() && text.starts_with(&*line.text);
            (0..lines.len()).any(|at| can_begin(&lines[at]) && begins_with_text(&lines[at..]))
        })
    }

    /// For a hunk of nothing but brackets, empty lines and moved lines, which prove little: an
    /// edit must have one of them in the same surroundings.
    fn matches_of_slight(&self, hunk: &[BareLine]) -> Vec<Vec<Match>> {
        let in_place = |line| self.same_changes(line).filter(|found| found.is_in_place).collect();
        let mut matches: Vec<Vec<Match>> = hunk.iter().map(in_place).collect();
        matches.retain(|found| !found.is_empty());
        if matches.is_empty() {
            matches
                .extend(self.realigned(hunk).map(|edit| vec![Match { edit, is_in_place: true }]));
        }
        matches
    }

    /// The last edit that shows all these lines, if the diff and the edits agree on how many of
    /// each the file gains. They then differ only in which lines they take for unchanged.
    fn realigned(&self, hunk: &[BareLine]) -> Option<usize> {
        let agrees = |line: &BareLine| {
            let count = |side| self.changes(side, line.key).len().cast_signed();
            self.balance.get(&line.key) == Some(&(count(ADDED) - count(REMOVED)))
        };
        if !hunk.iter().all(agrees) {
            return None;
        }
        self.edit_lines.iter().rposition(|lines| {
            let keys: HashSet<u64> = lines.iter().map(|line| line.key).collect();
            let is_beside_change = |line: &BareLine| {
                let mut changed = lines.iter().filter(|own| own.is_changed());
                changed.any(|own| line.neighbours.contains(&Some(own.key)))
            };
            hunk.iter().all(|line| keys.contains(&line.key))
                && [hunk.first(), hunk.last()].into_iter().flatten().any(is_beside_change)
        })
    }
}

/// The edit with most of the lines, where one in the same surroundings counts twice. Of equals, the last.
fn main_edit(lines: &[Vec<Match>]) -> Option<usize> {
    let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
    for same_edit in lines.iter().flat_map(|matches| matches.chunk_by(|a, b| a.edit == b.edit)) {
        let is_in_place = same_edit.iter().any(|found| found.is_in_place);
        *votes.entry(same_edit[0].edit).or_default() += 1 + usize::from(is_in_place);
    }
    votes.into_iter().max_by_key(|(_, votes)| *votes).map(|(edit, _)| edit)
}
