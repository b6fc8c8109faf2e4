//! For agents whose edits hold only fragments: the files' texts, as far as the conversation has
//! shown them. With those an edit gets its context and line numbers, and can be part of a patch.

use toolfold_core::{
    Diff,
    internal::{Basis, Hunk, HunkLine, Recent, Sign},
};

const CONTEXT: usize = 3;

/// A file's text, from its start.
pub struct KnownText {
    pub text: String,
    /// If not, it comes from numbered lines. Those look the same whether or not the last one ends
    /// in a newline, so no patch may change that line.
    pub is_whole: bool,
}

impl KnownText {
    pub fn whole(text: String) -> Self {
        Self { text, is_whole: true }
    }

    /// From rows that hold a line's number, `separator` and the line. `None` if any row does not.
    pub fn numbered(rows: &str, separator: &str) -> Option<Self> {
        let mut text = String::with_capacity(rows.len());
        for (at, row) in rows.split('\n').enumerate() {
            let (number, line) = row.split_once(separator)?;
            if number.trim_start().parse() != Ok(at + 1) {
                return None;
            }
            text.extend([line, "\n"]);
        }
        Some(Self { text, is_whole: false })
    }
}

/// Paths are spelled as [`file_key`] does.
#[derive(Default)]
pub struct KnownFiles {
    /// As they were last read or left.
    seen: Recent<KnownText, 64>,
    /// As the agent has saved them before their next edit.
    copies: Recent<String>,
}

/// One spelling for a path that may be relative to `directory`.
pub fn file_key<'a>(path: &'a str, directory: &str) -> &'a str {
    let inside = path.strip_prefix(directory).and_then(|rest| rest.strip_prefix(['/', '\\']));
    inside.unwrap_or(path).trim_start_matches("./")
}

impl KnownFiles {
    pub fn see(&mut self, key: &str, shown: KnownText) {
        // A read that shows nothing new does not take away how a file and its lines end.
        let confirms = |known: &KnownText| {
            let mut lines = known.text.lines();
            !shown.is_whole && shown.text.lines().all(|line| lines.next() == Some(line))
        };
        if !self.seen.get(key).is_some_and(confirms) {
            self.seen.insert(key, shown);
        }
    }

    pub fn keep_copy(&mut self, key: &str, text: String) {
        self.copies.insert(key, text);
    }

    /// The file as an edit finds it. It is then unknown until it is seen again.
    pub fn take(&mut self, key: &str) -> Option<KnownText> {
        let seen = self.seen.remove(key);
        self.copies.remove(key).map(KnownText::whole).or(seen)
    }

    /// Something has run that may have changed any file.
    pub fn forget_seen(&mut self) {
        self.seen = Recent::default();
    }

    /// The diff of an edit, whose result is remembered. `None` if that needs an end which is not known.
    pub fn change(
        &mut self,
        key: &str,
        path: &str,
        before: KnownText,
        after: String,
    ) -> Option<Diff> {
        self.seen.insert(key, KnownText { text: after.clone(), is_whole: before.is_whole });
        if before.is_whole {
            Some(Diff::between(path, before.text, after))
        } else {
            let hunk = hunk_above_last_line(&before.text, &after)?;
            // With a basis it keeps the call's own texts, which also fit a file that has CRLF.
            Some(Basis::default().under(Diff::patch(path, hunk.to_string())))
        }
    }
}

/// The hunk for one run of changed lines. Git needs a line after it. That is the file's last only
/// if there is no other, since Git refuses the patch should that line lack its newline.
fn hunk_above_last_line<'a>(before: &'a str, after: &'a str) -> Option<Hunk<'a>> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_terminator('\n')));
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let above = old.iter().zip(&new).take_while(is_same).count();
    let below =
        old[above..].iter().rev().zip(new[above..].iter().rev()).take_while(is_same).count();
    if below == 0 {
        return None;
    }
    let (start, end) = (above.saturating_sub(CONTEXT), old.len() - below);
    let runs = [
        (Sign::Same, &old[start..above]),
        (Sign::Removed, &old[above..end]),
        (Sign::Added, &new[above..new.len() - below]),
        (Sign::Same, &old[end..end + (below - 1).clamp(1, CONTEXT)]),
    ];
    let lines =
        runs.iter().flat_map(|(sign, run)| run.iter().map(|line| HunkLine::new(*sign, *line)));
    Some(Hunk { starts: Some([start; 2]), lines: lines.collect() })
}

/// `text` with `new` for `old`, if that stands in it exactly so many times.
pub fn replaced(text: &str, old: &str, new: &str, times: usize) -> Option<String> {
    (!old.is_empty() && text.matches(old).count() == times).then(|| text.replace(old, new))
}
