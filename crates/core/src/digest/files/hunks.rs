//! A patch as hunks that can be applied. Unlike the lines that are drawn, these keep their endings.

use crate::{
    model::diff::Sign,
    text::lines::{with_ends, without_ends},
};

#[derive(Clone, Debug)]
pub(super) struct Hunk {
    /// How many lines of the old file come before it, if the patch says.
    pub start: Option<usize>,
    pub lines: Vec<HunkLine>,
}

#[derive(Clone, Debug)]
pub(super) struct HunkLine {
    pub sign: Sign,
    /// With its newline, unless it ends a file that has none.
    pub text: String,
    /// Whether the indentation is that of the file.
    pub is_exact: bool,
}

impl HunkLine {
    pub fn matches(&self, line: &str) -> bool {
        if self.is_exact { self.text == line } else { self.text.trim() == line.trim() }
    }
}

impl Hunk {
    pub fn old(&self) -> impl Iterator<Item = &HunkLine> {
        self.lines.iter().filter(|line| line.sign != Sign::Added)
    }

    pub fn new_side(&self) -> impl Iterator<Item = &HunkLine> {
        self.lines.iter().filter(|line| line.sign != Sign::Removed)
    }

    /// Whether it reaches the end of the file. Only there does a patch leave out the context.
    pub fn ends_file(&self) -> bool {
        let has_context = self.lines.iter().any(|line| line.sign == Sign::Same);
        let lacks_trailing = self.lines.last().is_some_and(|line| line.sign != Sign::Same);
        (lacks_trailing && (has_context || self.start == Some(0)))
            || self.lines.iter().any(|line| !line.text.ends_with('\n'))
    }
}

/// One side of a hunk's header: `3,7` or `3`.
#[derive(Clone, Copy)]
struct Extent {
    first: usize,
    count: Option<usize>,
}

/// `None` if a hunk is not as long as its header says, as in a patch that was cut.
pub(super) fn parse(patch: &str) -> Option<Vec<Hunk>> {
    let mut hunks: Vec<(Option<[Extent; 2]>, Vec<HunkLine>)> = Vec::new();
    for line in without_ends(patch) {
        if line.starts_with("@@") {
            hunks.push((extents(line), Vec::new()));
            continue;
        }
        let Some((_, lines)) = hunks.last_mut() else { continue };
        let sign = match line.bytes().next() {
            Some(b'+') => Sign::Added,
            Some(b'-') => Sign::Removed,
            Some(b' ') | None => Sign::Same,
            Some(b'\\') => {
                let last = &mut lines.last_mut()?.text;
                last.truncate(last.strip_suffix('\n')?.len());
                continue;
            }
            Some(_) => return None,
        };
        let text = [line.get(1..).unwrap_or_default(), "\n"].concat();
        lines.push(HunkLine { sign, text, is_exact: true });
    }
    let filled =
        hunks.into_iter().filter(|(extents, lines)| extents.is_some() || !lines.is_empty());
    filled.map(|(extents, lines)| checked(extents, lines)).collect()
}

fn checked(extents: Option<[Extent; 2]>, lines: Vec<HunkLine>) -> Option<Hunk> {
    let mut hunk = Hunk { start: None, lines };
    let Some([old, new]) = extents else { return Some(hunk) };
    let (old_lines, new_lines) = (hunk.old().count(), hunk.new_side().count());
    // An empty side names the line before it, where any other names its own first line.
    hunk.start = Some(if old.count == Some(0) { old.first } else { old.first.saturating_sub(1) });
    let fits = |extent: Extent, lines| extent.count.is_none_or(|count| count == lines);
    (fits(old, old_lines) && fits(new, new_lines)).then_some(hunk)
}

fn extents(header: &str) -> Option<[Extent; 2]> {
    let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
    let mut words = header.split(' ').skip(1);
    let mut extent = |sign| {
        let mut numbers = words.next()?.strip_prefix(sign)?.split(',');
        Some(Extent { first: number(numbers.next()?)?, count: numbers.next().and_then(number) })
    };
    Some([extent('-')?, extent('+')?])
}

/// Gives hunks without line numbers their places in `text`. Fails unless each has exactly one.
pub(super) fn place(hunks: &mut [Hunk], text: &str) -> Option<()> {
    let lines: Vec<&str> = with_ends(text).collect();
    let mut from = 0;
    for hunk in hunks {
        let old: Vec<&HunkLine> = hunk.old().collect();
        let length = old.len();
        if hunk.start.is_none() {
            let windows = lines.get(from..).filter(|_| length > 0)?.windows(length).enumerate();
            let mut places =
                windows.filter(|(_, lines)| old.iter().zip(*lines).all(|(a, b)| a.matches(b)));
            let first = places.next()?.0;
            hunk.start = places.next().is_none().then_some(from + first);
        }
        from = hunk.start? + length;
    }
    Some(())
}

/// Whether `text` has the hunks' new lines in their places, whatever their indentation.
pub(super) fn lead_to(hunks: &[Hunk], text: &str) -> bool {
    let (mut lines, mut old_at) = (without_ends(text), 0);
    hunks.iter().all(|hunk| {
        let Some(start) = hunk.start else { return true };
        let Some(between) = start.checked_sub(old_at) else { return false };
        old_at = start + hunk.old().count();
        (between == 0 || lines.nth(between - 1).is_some())
            && hunk
                .new_side()
                .all(|new| lines.next().is_some_and(|line| line.trim() == new.text.trim()))
    })
}
