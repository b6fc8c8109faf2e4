//! Restores the indentation of a patch whose maker changed it for display.
//!
//! A line is restored only from the same line elsewhere in the log: in a read of the file, in an
//! earlier edit, or in the text that the call replaced. The file's habits prove nothing.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::{
    model::diff::{Fidelity, Hunk, Sign},
    text::lines::without_ends,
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
        Fidelity::TabsAsSpaces => restore_tabs(hunks, known, replaced),
        Fidelity::Unindented => restore_margin(hunks, known, replaced)?,
        Fidelity::Exact | Fidelity::WholeFile | Fidelity::Unusable => {}
    }
    let mut lines = hunks.iter().flat_map(|hunk| &hunk.lines);
    lines.all(|line| line.is_exact || line.sign == Sign::Same).then_some(())
}

fn lines_of<'a>(texts: &[&'a str]) -> impl Iterator<Item = &'a str> {
    texts.iter().flat_map(|text| without_ends(text))
}

fn restore_tabs(hunks: &mut [Hunk], known: &[&str], [old, new]: [&str; 2]) {
    for line in hunks.iter_mut().flat_map(|hunk| &mut hunk.lines) {
        line.is_exact = !line.text.starts_with("  ");
    }
    look_up(hunks, |sign| sign != Sign::Added, &[known, &[old]].concat());
    // A replacement within a line takes its indentation from the old line.
    let old_side = hunks.iter().flat_map(Hunk::old_side);
    let old_side: String = old_side
        .map(|line| if line.is_exact { line.with_newline() } else { "\0\n".into() })
        .collect();
    let new_side = if old.is_empty() { old_side } else { old_side.replace(old, new) };
    look_up(hunks, |sign| sign == Sign::Added, &[new, &new_side]);
}

/// Restores the chosen lines that have exactly one spelling in `texts`.
fn look_up(hunks: &mut [Hunk], is_chosen: impl Fn(Sign) -> bool, texts: &[&str]) {
    let mut spellings: HashMap<Cow<str>, Option<&str>> = HashMap::default();
    for line in lines_of(texts).filter(|line| line.starts_with([' ', '\t'])) {
        let rest = line.trim_start_matches('\t');
        let shown = match line.len() - rest.len() {
            0 => Cow::Borrowed(line),
            tabs => Cow::Owned("  ".repeat(tabs) + rest),
        };
        spellings.entry(shown).or_insert(Some(line)).take_if(|other| *other != line);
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
fn restore_margin(hunks: &mut [Hunk], known: &[&str], [old, new]: [&str; 2]) -> Option<()> {
    // The first line of a replaced text may begin anywhere within the indentation.
    let [old, new] = [old, new].map(|text| text.split_once('\n').map_or("", |(_, rest)| rest));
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
    Some(())
}
