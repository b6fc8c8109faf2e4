//! The diff in the details of an edit's result.

use toolfold_core::{
    Diff,
    internal::{Hunk, HunkLine, Sign},
};

use crate::{
    decode::context::Context,
    json::{Json, wire},
};

wire! {
    struct EditDetails {
        patch: Json<'a>,
        /// Numbered rows for display, which is all that older versions have.
        diff: Json<'a>,
    }
}

/// `file` is the path in the call's arguments. A replay has none.
pub fn of_edit(details: Json, file: &str, cx: &Context) -> Option<Diff> {
    let EditDetails { patch, diff } = details.parse();
    if patch.is_string() {
        let head = patch.head();
        let named = head.lines().next().and_then(|line| line.strip_prefix("--- "));
        let path = Some(file).filter(|file| !file.is_empty()).or(named)?;
        return Some(Diff::patch(path, cx.text_body(patch)));
    }
    let has_rows = !file.is_empty() && diff.head().lines().any(|line| row(line).is_some());
    has_rows.then(|| Diff::patch(file, cx.body(diff, |rows| unified(&rows.text()))))
}

#[derive(Clone, Copy)]
struct NumberedLine<'a> {
    sign: Sign,
    number: i64,
    text: &'a str,
}

/// `- 87 text`. `None` for the dots that stand for a gap.
fn row(line: &str) -> Option<NumberedLine<'_>> {
    let sign = match line.chars().next()? {
        '+' => Sign::Added,
        '-' => Sign::Removed,
        ' ' => Sign::Same,
        _ => return None,
    };
    let rest = line[1..].trim_start_matches(' ');
    let (number, text) = rest.split_once(' ').unwrap_or((rest, ""));
    Some(NumberedLine { sign, number: number.parse::<u32>().ok()?.into(), text })
}

/// Early versions number the rows before a change from 1, so only changed rows tell the place.
fn unified(rows: &str) -> String {
    let rows: Vec<Option<NumberedLine>> = rows.split('\n').map(row).collect();
    let (mut patch, mut growth) = (String::new(), 0);
    for hunk in rows.split(Option::is_none) {
        let hunk: Vec<NumberedLine> = hunk.iter().flatten().copied().collect();
        let Some(leading) = hunk.iter().position(|row| row.sign != Sign::Same) else { continue };
        let first = hunk[leading];
        let start =
            first.number - leading as i64 - if first.sign == Sign::Added { growth } else { 0 };
        let hunk = Hunk {
            starts: Some(
                [start, start + growth].map(|first| usize::try_from(first - 1).unwrap_or(0)),
            ),
            lines: hunk.iter().map(|row| HunkLine::new(row.sign, row.text)).collect(),
        };
        let [old, new] = hunk.counts();
        growth += new as i64 - old as i64;
        patch += &hunk.to_string();
    }
    patch
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_rows_become_hunks_placed_by_their_changes() {
        let rows =
            "    ...\n  1 a\n  2 \n-20 b\n+20 c\n+21 7 d\n 21 e\n    ...\n 40 f\n+42 g\n 41 ...";
        assert_eq!(
            unified(rows),
            "@@ -18,4 +18,5 @@\n a\n \n-b\n+c\n+7 d\n e\n@@ -40,2 +41,3 @@\n f\n+g\n ...\n"
        );
    }
}
