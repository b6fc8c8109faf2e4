//! Turns Copilot CLI's diffs, which only look like Git's, into true ones.
//!
//! They count the nothing after a final newline as one more line, and never say
//! `\ No newline at end of file`: the lack of that empty line is the only sign.

use std::fmt::Write;

use toolfold_core::Diff;

use crate::{decode::context::Context, json::Json};

/// The unchanged lines after a change. With fewer, the file ends there.
const CONTEXT: usize = 3;
const START: &str = "\ndiff --git ";
const NO_FILE: &str = "/dev/null";

/// One for each file in the string `json`. `file` is the path in the call's arguments, if any.
pub fn all(json: Json, file: &str, cx: &Context) -> Vec<Diff> {
    let text = json.text();
    let sections: Vec<&str> = text.split(START).skip(1).collect();
    let convert = |section: &&str| {
        let [old, new] = ["--- a", "+++ b"].map(|mark| path(section, mark));
        let (old, new) = (old?, new?);
        let body = match sections.len() {
            1 => cx.body(json, |json| hunks(&json.text())),
            _ => hunks(section).into(),
        };
        Some(match (old, new) {
            (NO_FILE, path) => Diff::patch(path, body).created(),
            (path, NO_FILE) => Diff::patch(path, body).deleted(),
            _ if old != new => Diff::patch(old, body).renamed(new),
            _ if sections.len() == 1 && !file.is_empty() => Diff::patch(file, body),
            _ => Diff::patch(old, body),
        })
    };
    sections.iter().map(convert).collect::<Option<_>>().unwrap_or_default()
}

/// An absolute path, whose first slash is also that of Git's prefix.
fn path<'a>(section: &'a str, mark: &str) -> Option<&'a str> {
    let mut header = section.lines().take_while(|line| !line.starts_with("@@"));
    let path = header.find_map(|line| line.strip_prefix(mark))?;
    Some(if path.get(2..3) == Some(":") { path.get(1..)? } else { path })
}

fn hunks(section: &str) -> String {
    let is_new = path(section, "--- a") == Some(NO_FILE);
    let hunks: Vec<&str> = section.split("\n@@ ").skip(1).collect();
    let mut patch = String::new();
    for (at, hunk) in hunks.iter().enumerate() {
        let (header, rows) = hunk.split_once('\n').unwrap_or((hunk, ""));
        // A row always has its sign, so an empty line is the gap before the next file.
        let rows = rows.split('\n').filter(|row| !row.is_empty()).collect::<Vec<_>>();
        let is_whole = extents(header).filter(|[old, new]| {
            let count = |other| rows.iter().filter(|row| !row.starts_with(other)).count();
            (old.1, new.1) == (count('+'), count('-'))
        });
        match is_whole {
            Some(_) if is_new => last_hunk([1, 1], &rows, &mut patch),
            Some([old, new]) if at + 1 == hunks.len() => {
                last_hunk([old.0, new.0], &rows, &mut patch)
            }
            _ => drop(writeln!(patch, "@@ {header}\n{}", rows.join("\n"))),
        }
    }
    patch
}

/// The first line and the count of each side in `-3,7 +3,8 @@`.
fn extents(header: &str) -> Option<[(usize, usize); 2]> {
    let mut sides = header.split(' ').map(|side| {
        let (first, count) = side.get(1..)?.split_once(',')?;
        Some((first.parse().ok()?, count.parse().ok()?))
    });
    Some([sides.next()??, sides.next()??])
}

fn last_hunk(starts: [usize; 2], mut rows: &[&str], patch: &mut String) {
    let trailing = rows.iter().rev().take_while(|row| row.starts_with(' ')).count();
    let ends_file = trailing < CONTEXT;
    // The file may or may not end with this row, and a patch does without it.
    if !ends_file {
        rows = &rows[..rows.len() - 1];
    }
    let lasts = ['+', '-'].map(|other| rows.iter().rposition(|row| !row.starts_with(other)));
    let (mut body, mut counts) = (String::new(), [0, 0]);
    for (at, row) in rows.iter().enumerate() {
        let text = row.get(1..).unwrap_or_default();
        // How the line ends on each side, if it is a line there.
        let [old, new] = [('+', lasts[0]), ('-', lasts[1])].map(|(other, last)| {
            let is_last = ends_file && last == Some(at);
            let ending = if is_last { "\n\\ No newline at end of file\n" } else { "\n" };
            Some(ending).filter(|_| !(row.starts_with(other) || (is_last && text.is_empty())))
        });
        let signed = if old == new { [(' ', old), (' ', None)] } else { [('-', old), ('+', new)] };
        for (sign, ending) in signed {
            body.extend(ending.map(|ending| format!("{sign}{text}{ending}")));
        }
        counts = [counts[0] + usize::from(old.is_some()), counts[1] + usize::from(new.is_some())];
    }
    // An empty side names the line before it.
    let [old, new] = [0, 1].map(|side| starts[side].saturating_sub(usize::from(counts[side] == 0)));
    let _ = write!(patch, "@@ -{old},{} +{new},{} @@\n{body}", counts[0], counts[1]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_empty_row_at_the_end_of_a_file_becomes_its_final_newline() {
        let cases = [
            ("-1,3 +1,3 @@\n a\n-b\n+c\n \n", "-1,2 +1,2 @@\n a\n-b\n+c\n"),
            ("-1,2 +1,2 @@\n a\n-b\n+c\n", "-1,2 +1,2 @@\n a\n-b\n\\\n+c\n\\\n"),
            ("-1,2 +1,2 @@\n-a\n+c\n b\n", "-1,2 +1,2 @@\n-a\n+c\n b\n\\\n"),
            ("-1,1 +1,2 @@\n a\n+\n", "-1,1 +1,1 @@\n-a\n\\\n+a\n"),
            ("-1,2 +1,3 @@\n a\n \n+b\n", "-1,1 +1,3 @@\n a\n+\n+b\n\\\n"),
            ("-1,2 +0,0 @@\n-a\n-\n\n", "-1,1 +0,0 @@\n-a\n"),
            ("-1,4 +1,4 @@\n-a\n+b\n c\n d\n e\n", "-1,3 +1,3 @@\n-a\n+b\n c\n d\n"),
        ];
        for (given, true_hunk) in cases {
            let true_hunk = true_hunk.replace('\\', "\\ No newline at end of file");
            assert_eq!(hunks(&format!("\n@@ {given}")), format!("@@ {true_hunk}"), "{given}");
        }
    }

    #[test]
    fn a_new_file_has_no_line_after_its_final_newline() {
        assert_eq!(hunks("--- a/dev/null\n@@ -1,0 +1,2 @@\n+a\n+\n"), "@@ -0,0 +1,1 @@\n+a\n");
    }

    #[test]
    fn a_hunk_that_was_cut_keeps_the_counts_that_give_it_away() {
        assert_eq!(hunks("\n@@ -1,9 +1,9 @@\n-a\n"), "@@ -1,9 +1,9 @@\n-a\n");
    }
}
