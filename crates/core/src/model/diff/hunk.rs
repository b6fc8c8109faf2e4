//! The hunks of a unified diff: their one parser, and their one writer.

use std::{borrow::Cow, fmt};

use crate::text::lines::without_ends;

/// What a line of a diff stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// A line of both files.
    Same,
    /// A line of the old file.
    Removed,
    /// A line of the new file.
    Added,
    /// In a drawn diff, the unchanged lines between two hunks.
    Gap,
}

/// A line of a [`Hunk`]. It displays as it stands in a patch.
#[derive(Clone, Debug)]
pub struct HunkLine<'a> {
    /// Which of the files has it.
    pub sign: Sign,
    /// Without its newline.
    pub text: Cow<'a, str>,
    /// Whether it ends a file that has no final newline.
    pub lacks_newline: bool,
    /// Whether the indentation is that of the file. Some agents change it for display.
    pub(crate) is_exact: bool,
}

/// Changed lines with their context. It displays as Git writes it, and with `{:#}` it spells out a
/// count of one too.
#[derive(Clone, Debug, Default)]
pub struct Hunk<'a> {
    /// How many lines of the old and of the new file come before it, if that is known.
    pub starts: Option<[usize; 2]>,
    /// Its lines.
    pub lines: Vec<HunkLine<'a>>,
}

/// What can be read of one file's unified diff.
#[derive(Debug, Default)]
pub struct Patch<'a> {
    /// Its hunks.
    pub hunks: Vec<Hunk<'a>>,
    /// Whether a hunk is not as long as its header says, or holds a line that is no part of one.
    pub is_damaged: bool,
    /// Whether it says that the file is not text.
    pub is_binary: bool,
}

impl<'a> Patch<'a> {
    /// A header may leave out its counts, or be a bare `@@`.
    pub fn parse(text: &'a str) -> Self {
        let (mut patch, mut counts, mut is_in_hunk) = (Self::default(), Vec::new(), false);
        for line in without_ends(text) {
            let sign = match line.bytes().next() {
                Some(b'+') => Some(Sign::Added),
                Some(b'-') => Some(Sign::Removed),
                Some(b' ') | None => Some(Sign::Same),
                Some(_) => None,
            };
            match (sign, patch.hunks.last_mut()) {
                (None, _) if line.starts_with("@@") => {
                    let sides = parse_header(line);
                    let starts = sides.map(|sides| sides.map(|(start, _)| start));
                    counts.push(sides.map_or([None; 2], |sides| sides.map(|(_, count)| count)));
                    patch.hunks.push(Hunk { starts, lines: Vec::new() });
                    is_in_hunk = true;
                }
                (Some(sign), Some(hunk)) if is_in_hunk => {
                    hunk.lines.push(HunkLine::new(sign, line.get(1..).unwrap_or_default()));
                }
                (None, Some(hunk)) if is_in_hunk && line.starts_with('\\') => {
                    match hunk.lines.last_mut() {
                        Some(last) => last.lacks_newline = true,
                        None => patch.is_damaged = true,
                    }
                }
                (_, hunk) => {
                    patch.is_damaged |= hunk.is_some();
                    patch.is_binary |=
                        line.starts_with("Binary files ") || line == "GIT binary patch";
                    is_in_hunk &= !line.starts_with("diff ") && !line.starts_with("Index: ");
                }
            }
        }
        patch.is_damaged |= patch.hunks.iter().zip(counts).any(|(hunk, stated)| {
            (0..2).any(|side| stated[side].is_some_and(|count| count != hunk.counts()[side]))
        });
        patch.hunks.retain(|hunk| hunk.starts.is_some() || !hunk.lines.is_empty());
        patch
    }
}

/// For each side of `@@ -3,7 +3 @@`, the lines before the hunk, and its own if they are counted.
fn parse_header(header: &str) -> Option<[(usize, Option<usize>); 2]> {
    let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
    let mut words = header.split(' ').skip(1);
    let mut side = |sign| {
        let mut numbers = words.next()?.strip_prefix(sign)?.split(',');
        let (first, count) = (number(numbers.next()?)?, numbers.next().and_then(number));
        // An empty side names the line before it, where any other names its own first line.
        Some((first.saturating_sub(usize::from(count != Some(0))), count))
    };
    Some([side('-')?, side('+')?])
}

impl<'a> Hunk<'a> {
    /// The lines of the old file.
    pub fn old_side(&self) -> impl Iterator<Item = &HunkLine<'a>> {
        self.lines.iter().filter(|line| line.sign != Sign::Added)
    }

    /// The lines of the new file.
    pub fn new_side(&self) -> impl Iterator<Item = &HunkLine<'a>> {
        self.lines.iter().filter(|line| line.sign != Sign::Removed)
    }

    /// How many lines the two sides have.
    pub fn counts(&self) -> [usize; 2] {
        [self.old_side().count(), self.new_side().count()]
    }

    /// The line that begins with `@@`, with every count.
    pub(crate) fn header(&self) -> String {
        format!("{:#}", fmt::from_fn(|f| self.write_header(f)))
    }

    fn write_header(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(starts) = self.starts else { return f.write_str("@@") };
        for ((lead, start), count) in ["@@ -", " +"].into_iter().zip(starts).zip(self.counts()) {
            write!(f, "{lead}{}", start.saturating_add(usize::from(count > 0)))?;
            if count != 1 || f.alternate() {
                write!(f, ",{count}")?;
            }
        }
        f.write_str(" @@")
    }
}

impl fmt::Display for Hunk<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_header(f)?;
        f.write_str("\n")?;
        self.lines.iter().try_for_each(|line| line.fmt(f))
    }
}

impl<'a> HunkLine<'a> {
    /// A line that ends in a newline, which `text` is without.
    pub fn new(sign: Sign, text: impl Into<Cow<'a, str>>) -> Self {
        Self { sign, text: text.into(), lacks_newline: false, is_exact: true }
    }

    /// A line as it stands in its file, with its newline if it has one.
    pub fn of_file(sign: Sign, line: &'a str) -> Self {
        let text = line.strip_suffix('\n');
        Self { lacks_newline: text.is_none(), ..Self::new(sign, text.unwrap_or(line)) }
    }

    /// The line as it stands in its file.
    pub(crate) fn with_newline(&self) -> String {
        [&*self.text, if self.lacks_newline { "" } else { "\n" }].concat()
    }
}

impl fmt::Display for HunkLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.sign {
            Sign::Same => " ",
            Sign::Removed => "-",
            Sign::Added => "+",
            Sign::Gap => "@@",
        })?;
        f.write_str(&self.text)?;
        f.write_str(if self.lacks_newline { "\n\\ No newline at end of file\n" } else { "\n" })
    }
}
