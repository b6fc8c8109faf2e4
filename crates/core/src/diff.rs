//! A change to one file, in whichever form the agent gave it, and its lines.

use std::{ops::Range, sync::Arc};

use crate::{Body, compare};

/// Unchanged lines shown around a change.
const CONTEXT: usize = 3;

/// A change to one file. Nothing is compared or parsed until it is drawn.
///
/// ```
/// use toolfold_core::{Call, Diff, Layout, Status};
///
/// let diff = Diff::between("a.txt", "one\ntwo\n", "one\n2\n");
/// let edit = Call::new("1").name("Edit").target("a.txt").status(Status::Succeeded).diff(diff);
/// let rows: Vec<_> = Layout::new(80).group([edit]).iter().map(|row| row.to_string()).collect();
/// assert_eq!(rows, ["✓ Edit a.txt  +1 -1", "    1   one", "    2 - two", "    2 + 2"]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Diff {
    pub(crate) path: String,
    pub(crate) status: FileStatus,
    source: Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileStatus {
    Changed,
    Created,
    Deleted,
    Renamed(String),
}

#[derive(Clone, Debug)]
enum Source {
    Files(Body, Body),
    Excerpts(Body, Body),
    Patch(Body),
    Binary,
}

impl Diff {
    /// The whole file before and after, which gives line numbers.
    pub fn between(path: impl Into<String>, old: impl Into<Body>, new: impl Into<Body>) -> Self {
        Self::of(path, Source::Files(old.into(), new.into()))
    }

    /// A part of the file and its replacement. Drawn without line numbers, which are unknown.
    pub fn excerpt(path: impl Into<String>, old: impl Into<Body>, new: impl Into<Body>) -> Self {
        Self::of(path, Source::Excerpts(old.into(), new.into()))
    }

    /// A unified diff of the file. Hunks that begin with a bare `@@` have no line numbers, and an
    /// empty patch only names the file.
    pub fn patch(path: impl Into<String>, patch: impl Into<Body>) -> Self {
        Self::of(path, Source::Patch(patch.into()))
    }

    /// A file that is not text.
    pub fn binary(path: impl Into<String>) -> Self {
        Self::of(path, Source::Binary)
    }

    /// Says that the file is new.
    pub fn created(self) -> Self {
        Self { status: FileStatus::Created, ..self }
    }

    /// Says that the file is gone.
    pub fn deleted(self) -> Self {
        Self { status: FileStatus::Deleted, ..self }
    }

    /// Says that the file has moved.
    pub fn renamed(self, to: impl Into<String>) -> Self {
        Self { status: FileStatus::Renamed(to.into()), ..self }
    }

    /// The file's path, before any move.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Where the file has moved to.
    pub fn new_path(&self) -> Option<&str> {
        match &self.status {
            FileStatus::Renamed(to) => Some(to),
            _ => None,
        }
    }

    /// Whether the file is new.
    pub fn is_created(&self) -> bool {
        self.status == FileStatus::Created
    }

    /// Whether the file is gone.
    pub fn is_deleted(&self) -> bool {
        self.status == FileStatus::Deleted
    }

    /// The lines that are drawn, each after a `+`, a `-` or a space, with `@@` where unchanged
    /// lines are left out. It is for reading, not for applying. `None` for a binary file.
    ///
    /// ```
    /// let diff = toolfold_core::Diff::between("a.txt", "one\ntwo\n", "one\n2\n");
    /// assert_eq!(diff.text().as_deref(), Some(" one\n-two\n+2\n"));
    /// ```
    pub fn text(&self) -> Option<String> {
        let (lines, mut text) = (self.lines(), String::new());
        lines.write_source(0..lines.lines.len(), &mut text);
        (!lines.binary).then_some(text)
    }

    fn of(path: impl Into<String>, source: Source) -> Self {
        Self { path: path.into(), status: FileStatus::Changed, source }
    }

    pub(crate) fn lines(&self) -> DiffLines {
        self.lines_unless(|text| text.contains('\0'))
    }

    /// Even if the file looks binary.
    pub(crate) fn lines_as_text(&self) -> DiffLines {
        self.lines_unless(|_| false)
    }

    fn lines_unless(&self, is_binary: fn(&str) -> bool) -> DiffLines {
        let binary = || DiffLines { binary: true, ..DiffLines::default() };
        let compare = |old: &Body, new: &Body, numbered| match (old.load(), new.load()) {
            (old, new) if is_binary(&old) || is_binary(&new) => binary(),
            (old, new) => DiffLines::compare(&old, &new, numbered),
        };
        match &self.source {
            Source::Files(old, new) => compare(old, new, true),
            Source::Excerpts(old, new) => compare(old, new, false),
            Source::Patch(patch) => DiffLines::parse(patch.load()),
            Source::Binary => binary(),
        }
    }
}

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

    fn compare(old: &str, new: &str, numbered: bool) -> Self {
        let newline_differs =
            !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');
        let side_without_newline = if old.ends_with('\n') { Sign::Added } else { Sign::Removed };
        let [old, new] = [old, new].map(|text| text.split_terminator('\n').collect::<Vec<_>>());
        let mut changes = compare::lines(&old, &new);
        let only_newline_differs =
            newline_differs && compare::change_last_line(&old, &new, &mut changes);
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

    fn parse(patch: Arc<String>) -> Self {
        let (mut lines, mut binary) = (Vec::new(), patch.contains('\0'));
        let mut without_newline = Vec::new();
        let (mut in_hunk, mut numbers, mut start) = (false, None, 0);
        for line in patch.split_terminator('\n') {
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
