//! Turns Copilot CLI's diffs, which only look like Git's, into true ones.
//!
//! They count the nothing after a final newline as one more line, and never say
//! `\ No newline at end of file`: the lack of that empty line is the only sign.

use toolfold_core::{
    Diff,
    internal::{Hunk, HunkLine, Patch, Sign},
};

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
    let Some(start) = section.find("\n@@ ") else { return String::new() };
    // A line always has its sign, so an empty one is the gap before the next file.
    let text = format!("{}\n", section[start + 1..].trim_end_matches('\n'));
    let mut patch = Patch::parse(&text);
    // A cut patch keeps the counts that give it away.
    if patch.is_damaged {
        return text;
    }
    if let Some(last) = patch.hunks.last_mut() {
        mend_end(last);
    }
    patch.hunks.iter().map(|hunk| format!("{hunk:#}")).collect()
}

fn mend_end(hunk: &mut Hunk) {
    // Only an empty file has an empty side, whichever line the header names.
    let counts = hunk.counts();
    hunk.starts =
        hunk.starts.map(|at| [0, 1].map(|side| if counts[side] == 0 { 0 } else { at[side] }));
    if hunk.lines.iter().rev().take_while(|line| line.sign == Sign::Same).count() >= CONTEXT {
        // The file may or may not end with this line, and a patch does without it.
        hunk.lines.pop();
        return;
    }
    let lines = std::mem::take(&mut hunk.lines);
    let sides = [Sign::Added, Sign::Removed]
        .map(|other| (other, lines.iter().rposition(|line| line.sign != other)));
    for (at, line) in lines.into_iter().enumerate() {
        // On each side where it is a line, whether it lacks its newline.
        let [old, new] = sides.map(|(other, last)| {
            let is_last = last == Some(at);
            (line.sign != other && !(is_last && line.text.is_empty())).then_some(is_last)
        });
        let signed = if old == new {
            [(Sign::Same, old), (Sign::Same, None)]
        } else {
            [(Sign::Removed, old), (Sign::Added, new)]
        };
        for (sign, lacks_newline) in signed {
            let Some(lacks_newline) = lacks_newline else { continue };
            let mut mended = HunkLine::new(sign, line.text.clone());
            mended.lacks_newline = lacks_newline;
            hunk.lines.push(mended);
        }
    }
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
