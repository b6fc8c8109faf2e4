//! Restores the indentation of a patch whose maker changed it for display.
//!
//! A line is restored only from the same line elsewhere in the log: in a read of the file, in an
//! earlier edit, or in the text that the call replaced. The file's habits prove nothing.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::{
    model::diff::{Fidelity, Hunk, HunkLine, Sign},
    text::lines::{with_ends, without_ends},
};

/// `known` holds exact lines of the file before the edit, and `replaced` the call's old and new
/// text. Context that cannot be restored is marked. Fails if a changed line cannot be.
pub(super) fn restore(
    hunks: &mut [Hunk],
    fidelity: Fidelity,
    known: &[&str],
    replaced: [&str; 2],
) -> Option<()> {
    match fidelity {
        Fidelity::TabsAsSpaces => restore_tabs(hunks, known, replaced)?,
        Fidelity::Unindented => restore_margin(hunks, known, replaced)?,
        Fidelity::Exact | Fidelity::WholeFile | Fidelity::Unusable => {}
    }
    let mut lines = hunks.iter().flat_map(|hunk| &hunk.lines);
    lines.all(|line| line.is_exact || line.sign == Sign::Same).then_some(())
}

fn lines_of<'a>(texts: &[&'a str]) -> impl Iterator<Item = &'a str> {
    texts.iter().flat_map(|text| without_ends(text))
}

fn restore_tabs(hunks: &mut [Hunk], known: &[&str], [old, new]: [&str; 2]) -> Option<()> {
    for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        line.is_exact = !line.text.starts_with("  ");
    }
    look_up(hunks, |sign| sign != Sign::Added, &[known, &[old]].concat());
    // A replacement within a line takes its indentation from the old line.
    let old_side = hunks.iter().flat_map(Hunk::old_side);
    let old_side: String = old_side
        .map(|line| if line.is_exact { line.with_newline() } else { "\0\n".into() })
        .collect();
    let new_side = if old.is_empty() { old_side.clone() } else { old_side.replace(old, new) };
    if may_hide_change(if old.is_empty() { known } else { std::slice::from_ref(&old) }, new) {
        return match hunks {
            [hunk] if !old.is_empty() && old_side.contains(old) => rewrite(hunk, &new_side),
            _ => None,
        };
    }
    look_up(hunks, |sign| sign == Sign::Added, &[new, &new_side]);
    Some(())
}

/// A line as such a patch shows it.
fn with_spaces(line: &str) -> Cow<'_, str> {
    let rest = line.trim_start_matches('\t');
    match line.len() - rest.len() {
        0 => Cow::Borrowed(line),
        tabs => Cow::Owned("  ".repeat(tabs) + rest),
    }
}

/// Whether an old and a new line differ, and yet look the same. The patch has that as context.
fn may_hide_change(old: &[&str], new: &str) -> bool {
    let is_indented = |line: &&str| line.starts_with([' ', '\t']);
    let mut spellings: HashMap<Cow<str>, Option<&str>> = HashMap::default();
    for line in without_ends(new).filter(is_indented) {
        spellings.entry(with_spaces(line)).or_insert(Some(line)).take_if(|other| *other != line);
    }
    let differs = |line| spellings.get(&with_spaces(line)).is_some_and(|new| *new != Some(line));
    lines_of(old).filter(is_indented).any(differs)
}

/// Makes `hunk` lead to `new_side`, in which a zero byte stands for each line that is not exact.
fn rewrite(hunk: &mut Hunk, new_side: &str) -> Option<()> {
    let old: Vec<&HunkLine> = hunk.old_side().collect();
    let new: Vec<&str> = with_ends(new_side).collect();
    let is_shown =
        |(shown, line): (&HunkLine, &&str)| *line == "\0\n" || shown.text.trim() == line.trim();
    if hunk.new_side().count() != new.len() || !hunk.new_side().zip(&new).all(is_shown) {
        return None;
    }
    let is_kept = |(old, new): &(&&HunkLine, &&str)| {
        if old.is_exact { old.matches(new) } else { old.sign == Sign::Same && **new == "\0\n" }
    };
    let before = old.iter().zip(&new).take_while(is_kept).count();
    let after =
        old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(is_kept).count();
    let (removed, added) = (before..old.len() - after, &new[before..new.len() - after]);
    // Without context after it, the hunk would claim to end the file.
    if (after == 0 && !hunk.ends_file()) || added.contains(&"\0\n") {
        return None;
    }
    let signed = |sign, lines: &[&HunkLine]| -> Vec<HunkLine<'static>> {
        let own = |line: &&HunkLine| HunkLine {
            sign,
            text: line.text.to_string().into(),
            lacks_newline: line.lacks_newline,
            is_exact: line.is_exact,
        };
        lines.iter().map(own).collect()
    };
    let added: Vec<HunkLine> =
        added.iter().map(|line| HunkLine::of_file(Sign::Added, line)).collect();
    hunk.lines = [
        signed(Sign::Same, &old[..before]),
        signed(Sign::Removed, &old[removed.clone()]),
        signed(Sign::Added, &added.iter().collect::<Vec<_>>()),
        signed(Sign::Same, &old[removed.end..]),
    ]
    .concat();
    Some(())
}

/// Restores the chosen lines that have exactly one spelling in `texts`.
fn look_up(hunks: &mut [Hunk], is_chosen: impl Fn(Sign) -> bool, texts: &[&str]) {
    let mut spellings: HashMap<Cow<str>, Option<&str>> = HashMap::default();
    for line in lines_of(texts).filter(|line| line.starts_with([' ', '\t'])) {
        spellings.entry(with_spaces(line)).or_insert(Some(line)).take_if(|other| *other != line);
    }
    let lines = hunks.iter_mut().flat_map(|hunk| &mut hunk.lines);
    for line in lines.filter(|line| !line.is_exact && is_chosen(line.sign)) {
        if let Some(&Some(exact)) = spellings.get(&*line.text) {
            line.text = exact.to_owned().into();
            line.is_exact = true;
        }
    }
}

/// Finds the one margin that all lines can have had, and puts it back.
fn restore_margin(hunks: &mut [Hunk], known: &[&str], replaced: [&str; 2]) -> Option<()> {
    // The first line of a replaced text may begin anywhere within the indentation.
    let [old, new] = replaced.map(|text| text.split_once('\n').map_or("", |(_, rest)| rest));
    let texts = [known, &[old, new]].concat();
    let mut spellings: HashMap<&str, Vec<&str>> = HashMap::default();
    for line in lines_of(&texts) {
        let same = spellings.entry(line.trim_start()).or_default();
        if !same.contains(&line) {
            same.push(line);
        }
    }
    let mut margins: Option<Vec<&str>> = None;
    for line in hunks
        .iter()
        .flat_map(Hunk::old_side)
        .map(|line| &*line.text)
        .filter(|line| !line.trim().is_empty())
    {
        let Some(same) = spellings.get(line.trim_start()) else { continue };
        let possible: Vec<&str> =
            same.iter().filter_map(|exact| exact.strip_suffix(line)).collect();
        margins.get_or_insert_with(|| possible.clone()).retain(|margin| possible.contains(margin));
    }
    let [margin] = margins?[..] else { return None };
    let blanks_are_empty = spellings.get("").is_none_or(|same| same == &[""]);
    for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        if line.text.is_empty() {
            line.is_exact = margin.is_empty() || blanks_are_empty;
        } else {
            line.text.to_mut().insert_str(0, margin);
        }
    }
    correct_margins(hunks, replaced[1])
}

/// A margin is cut by its length, so that of a new line can have had tabs where the old had spaces.
fn correct_margins(hunks: &mut [Hunk], new: &str) -> Option<()> {
    let mut written: HashMap<&str, HashSet<&str>> = HashMap::default();
    for line in without_ends(new).filter(|line| !line.trim().is_empty()) {
        written.entry(line.trim_start()).or_default().insert(line);
    }
    let lines = hunks.iter_mut().flat_map(|hunk| &mut hunk.lines);
    for line in lines.filter(|line| line.sign == Sign::Added) {
        let Some(forms) = written.get(line.text.trim_start()) else { continue };
        if !forms.iter().any(|form| line.text.ends_with(form)) {
            let as_long: Vec<_> =
                forms.iter().filter(|form| form.len() == line.text.len()).collect();
            let [exact] = as_long[..] else { return None };
            line.text = (*exact).to_owned().into();
        }
    }
    Some(())
}
