//! Places Cline's edits in the files that it has read.
//!
//! A read does not show whether its file ends in a newline. It is taken to, unless that decides
//! what an edit has changed.

use toolfold_core::{
    Diff, Status,
    internal::{Basis, Hunk, HunkLine, Sign},
};

use super::{Cline, results::ResultEntry};
use crate::{
    decode::{
        known_files::{KnownFiles, file_key, replaced},
        tool::{Tool, patch, shape::Shape},
    },
    json::{Json, wire},
};

wire! {
    struct ClineArguments {
        path: Json<'a>,
        old_text: Json<'a>,
        new_text: Json<'a>,
        insert_line: Json<'a>,
        input: Json<'a>,
        files: Json<'a>,
        start_line: Json<'a>,
        end_line: Json<'a>,
    }
}

/// For a call of `editor` that makes a file, the tool and the arguments of a write.
pub fn as_write(name: &str, arguments: Json) -> Option<(Tool, String)> {
    let ClineArguments { path, old_text, new_text, insert_line, .. } = arguments.parse();
    let creates = name == "editor" && !old_text.or(insert_line).exists();
    (creates && path.exists() && new_text.exists()).then(|| {
        let arguments = format!(r#"{{"path":{},"content":{}}}"#, path.raw(), new_text.raw());
        (Tool::new(&Cline, "WriteFile", Shape::Write), arguments)
    })
}

#[derive(Default)]
pub struct ClineEdits {
    files: KnownFiles,
    pub directory: String,
}

impl ClineEdits {
    /// Takes in a call that has ended, and returns its diffs if they improve on its arguments.
    pub fn follow(&mut self, name: &str, arguments: Json, entries: &[ResultEntry]) -> Vec<Diff> {
        let given: ClineArguments = arguments.parse();
        match (name, entries) {
            ("spawn_agent", _) => self.files.forget_seen(),
            ("read_files", _) => {
                let files = given.files.items();
                files.iter().zip(entries).for_each(|(file, entry)| self.read(&file.parse(), entry));
            }
            (_, [entry]) if entry.status() != Status::Succeeded => {}
            ("editor", [entry]) => return Vec::from_iter(self.edit(&given, &entry.result.text())),
            ("apply_patch", _) => return self.patch(&given.input.or(arguments).text()),
            _ => {}
        }
        Vec::new()
    }

    fn read(&mut self, asked: &ClineArguments, entry: &ResultEntry) {
        let path = entry.query.text();
        if !asked.start_line.or(asked.end_line).exists()
            && let Some(text) = unnumbered(&entry.result.text())
        {
            let key = file_key(&path, &self.directory);
            // A text from its own edits knows how it ends.
            let is_same = |known: &String| text.strip_suffix('\n') == Some(known);
            let known = self.files.take(key).filter(is_same);
            self.files.see(key, known.unwrap_or(text));
        }
    }

    fn edit(&mut self, given: &ClineArguments, result: &str) -> Option<Diff> {
        let (path, old, new) = (given.path.string()?, given.old_text.text(), given.new_text.text());
        let key = file_key(&path, &self.directory);
        let before = self.files.take(key);
        if result.starts_with("File created ") {
            return Some(self.files.change(key, &path, String::new(), new.into_owned()).created());
        }
        let hunk = match given.insert_line.int() {
            Some(line) => Hunk {
                starts: Some([usize::try_from(line).ok()?.checked_sub(1)?; 2]),
                lines: new.split('\n').map(|line| HunkLine::new(Sign::Added, line)).collect(),
            },
            None => numbered_hunk(result)?,
        };
        let whole = before.and_then(|before| {
            let after = if given.insert_line.exists() {
                inserted(&before, hunk.starts?[0], &new)
            } else {
                replaced_at(&before, &hunk, &old, &new)
            };
            Some((before, after?))
        });
        Some(match whole {
            Some((before, after)) => self.files.change(key, &path, before, after),
            None => Diff::patch(&*path, hunk.to_string()),
        })
    }

    fn patch(&mut self, text: &str) -> Vec<Diff> {
        // A file that it adds has no final newline.
        let (mut marked, mut is_adding) = (String::new(), false);
        for line in text.lines() {
            if line.starts_with("*** ") {
                if is_adding {
                    marked += "\\ No newline at end of file\n";
                }
                is_adding = line.starts_with("*** Add File: ");
            }
            marked.extend([line, "\n"]);
        }
        let with_old_text = |change: patch::ChangedPath| {
            let before = self.files.take(file_key(&change.path, &self.directory));
            Basis { before: before.map(Into::into), ..Basis::default() }.under(change.diff)
        };
        patch::changes(&marked).into_iter().map(with_old_text).collect()
    }
}

/// The file whose lines these are, each as `N | text`. `None` if anything is left out or added.
fn unnumbered(read: &str) -> Option<String> {
    let mut text = String::with_capacity(read.len());
    for (at, row) in read.split('\n').enumerate() {
        let (number, line) = row.split_once(" | ")?;
        if number.trim_start().parse() != Ok(at + 1) || line.ends_with("truncated]") {
            return None;
        }
        text.extend([line, "\n"]);
    }
    Some(text)
}

/// From the rows `-3: old` and `+3: new`, which are one run of changed lines.
fn numbered_hunk(result: &str) -> Option<Hunk<'_>> {
    let rows = result.split_once("\n```diff\n")?.1.strip_suffix("\n```")?;
    let mut hunk = Hunk::default();
    let mut counts = [0; 2];
    for row in rows.split('\n') {
        let (side, sign, rest) = match row.strip_prefix('-') {
            Some(rest) => (0, Sign::Removed, rest),
            None => (1, Sign::Added, row.strip_prefix('+')?),
        };
        let (number, line) = rest.split_once(": ")?;
        let above = number.parse::<usize>().ok()?.checked_sub(1 + counts[side])?;
        if *hunk.starts.get_or_insert([above; 2]) != [above; 2] {
            return None;
        }
        counts[side] += 1;
        hunk.lines.push(HunkLine::new(sign, line));
    }
    Some(hunk)
}

fn inserted(text: &str, above: usize, new: &str) -> Option<String> {
    let mut lines: Vec<&str> = text.split('\n').collect();
    // After the last line, the result depends on the final newline.
    if above + 1 >= lines.len() {
        return None;
    }
    lines.insert(above, new);
    Some(lines.join("\n"))
}

/// `None` if the file is not as the hunk found it, for a command may have changed it.
fn replaced_at(text: &str, hunk: &Hunk, old: &str, new: &str) -> Option<String> {
    let after = replaced(text, old, new, 1)?;
    let start = hunk.starts?[0];
    let stands_in = |text: &str, sign| {
        let mut lines = text.split('\n').skip(start);
        let mut side = hunk.lines.iter().filter(|line| line.sign == sign);
        side.all(|line| lines.next() == Some(&line.text))
    };
    let rest = text.split_once(old)?.1;
    let ends_in_last_line =
        rest.strip_suffix('\n').is_some_and(|rest| !rest.contains('\n') && !old.ends_with('\n'));
    let is_certain = stands_in(text, Sign::Removed) && stands_in(&after, Sign::Added);
    (is_certain && !ends_in_last_line).then_some(after)
}
