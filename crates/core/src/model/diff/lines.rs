//! The lines of a diff, from comparing two texts or from parsing a patch.

mod shared;

use std::{ops::Range, sync::Arc};

use crate::{compare, text::lines::without_ends};

/// Unchanged lines shown around a change.
const CONTEXT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Same,
    Removed,
    Added,
    /// Unchanged lines that are left out.
    Gap,
}

#[derive(Debug)]
pub(crate) struct DiffLine {
    pub sign: Sign,
    pub number: Option<usize>,
    /// Whether this last line has no newline, while that of the other side has one.
    pub lacks_newline: bool,
    bytes: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct DiffLines {
    text: Arc<String>,
    pub lines: Vec<DiffLine>,
    pub binary: bool,
}

impl DiffLines {
    pub fn text(&self, line: &DiffLine) -> &str {
        let text = &self.text[line.bytes.clone()];
        text.strip_suffix('\r').unwrap_or(text)
    }

    pub fn count(&self, sign: Sign) -> usize {
        self.lines.iter().filter(|line| line.sign == sign).count()
    }

    /// The lines in `range` as a patch would have them, without numbers.
    pub fn write_source(&self, range: Range<usize>, out: &mut String) {
        for line in &self.lines[range] {
            out.push_str(match line.sign {
                Sign::Same => " ",
                Sign::Removed => "-",
                Sign::Added => "+",
                Sign::Gap => "@@",
            });
            out.push_str(self.text(line));
            out.push_str(if line.lacks_newline {
                "\n\\ No newline at end of file\n"
            } else {
                "\n"
            });
        }
    }

    pub(super) fn binary() -> Self {
        Self { binary: true, ..Self::default() }
    }

    pub(super) fn compare(old: &str, new: &str, numbered: bool) -> Self {
        let newline_differs =
            !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');
        let side_without_newline = if old.ends_with('\n') { Sign::Added } else { Sign::Removed };
        let [old, new] = [old, new].map(|text| without_ends(text).collect::<Vec<_>>());
        let mut changes = compare::lines(&old, &new);
        let only_newline_differs =
            newline_differs && compare::change_last_line(&old, &new, &mut changes);
        if newline_differs && numbered {
            compare::change_line_before_end(side_without_newline == Sign::Removed, &mut changes);
        }
        // Where an excerpt ends is arbitrary, so its newline is marked only if its last line is the same.
        let marks_newline = only_newline_differs || (newline_differs && numbered);
        let (mut text, mut lines) = (String::new(), Vec::new());
        let mut push = |sign, side: &[&str], range: Range<usize>| {
            for at in range {
                let start = text.len();
                text.push_str(side[at]);
                let number = (numbered && sign != Sign::Gap).then_some(at + 1);
                let lacks_newline =
                    marks_newline && sign == side_without_newline && at + 1 == side.len();
                lines.push(DiffLine { sign, number, lacks_newline, bytes: start..text.len() });
            }
        };
        let mut shown = 0;
        for (at, change) in changes.iter().enumerate() {
            let mut from = change.new.start.saturating_sub(CONTEXT).max(shown);
            // A gap of one line would take the same room as the line.
            if at > 0 && from == shown + 1 {
                from = shown;
            } else if at > 0 && from > shown {
                push(Sign::Gap, &[""], 0..1);
            }
            push(Sign::Same, &new, from..change.new.start);
            push(Sign::Removed, &old, change.old.clone());
            push(Sign::Added, &new, change.new.clone());
            let next = changes.get(at + 1).map_or(new.len(), |next| next.new.start);
            shown = next.min(change.new.end + CONTEXT);
            push(Sign::Same, &new, change.new.end..shown);
        }
        Self { text: Arc::new(text), lines, binary: false }
    }

    pub(super) fn parse(patch: Arc<String>) -> Self {
        let (mut lines, mut binary) = (Vec::new(), patch.contains('\0'));
        let mut without_newline = Vec::new();
        let (mut in_hunk, mut numbers, mut start) = (false, None, 0);
        for line in without_ends(&patch) {
            let end = start + line.len();
            let sign = match line.bytes().next() {
                Some(b'@') if line.starts_with("@@") => {
                    (in_hunk, numbers) = (true, hunk_start(line));
                    (!lines.is_empty()).then_some(Sign::Gap)
                }
                Some(b'+') if in_hunk => Some(Sign::Added),
                Some(b'-') if in_hunk => Some(Sign::Removed),
                Some(b' ') | None if in_hunk => Some(Sign::Same),
                Some(b'\\') if in_hunk => {
                    without_newline.extend(lines.len().checked_sub(1));
                    None
                }
                _ => {
                    binary |= line.starts_with("Binary files ") || line == "GIT binary patch";
                    in_hunk &= !line.starts_with("diff ") && !line.starts_with("Index: ");
                    None
                }
            };
            match sign {
                Some(Sign::Gap) => lines.push(DiffLine {
                    sign: Sign::Gap,
                    number: None,
                    lacks_newline: false,
                    bytes: end..end,
                }),
                Some(sign) => {
                    let number = numbers.as_mut().map(|(old, new): &mut (usize, usize)| {
                        let number = if sign == Sign::Removed { *old } else { *new };
                        *old += usize::from(sign != Sign::Added);
                        *new += usize::from(sign != Sign::Removed);
                        number
                    });
                    lines.push(DiffLine {
                        sign,
                        number,
                        lacks_newline: false,
                        bytes: end.min(start + 1)..end,
                    });
                }
                None => {}
            }
            start = end + 1;
        }
        // It is no change if both sides lack the newline, or if the file has only one side.
        if let [at] = without_newline[..]
            && let Some(DiffLine { sign: sign @ (Sign::Added | Sign::Removed), .. }) = lines.get(at)
            && lines.iter().any(|other| other.sign != *sign)
        {
            lines[at].lacks_newline = true;
        }
        if binary {
            lines.clear();
        }
        Self { text: patch, lines, binary }
    }
}

/// The first old and new line numbers in `@@ -3,7 +3,8 @@`.
fn hunk_start(header: &str) -> Option<(usize, usize)> {
    let mut words = header.split(' ').skip(1);
    let mut number =
        |sign| words.next()?.strip_prefix(sign)?.split(',').next()?.parse::<u32>().ok();
    Some((number('-')? as usize, number('+')? as usize))
}
