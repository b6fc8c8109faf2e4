//! Places Cline's edits in the files that it has read.

use toolfold_core::{
    Diff, Status,
    internal::{Basis, Hunk, HunkLine, Patch, Sign},
};

use super::{Cline, results::ResultEntry};
use crate::{
    decode::{
        known_files::{KnownFiles, KnownText, file_key, replaced},
        tool::{
            Tool,
            patch::{self, PatchedFile},
            shape::Shape,
        },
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
        let rows = entry.result.text();
        if !asked.start_line.or(asked.end_line).exists()
            && !rows.contains(" [line truncated]")
            && let Some(text) = KnownText::numbered(&rows, " | ")
        {
            self.files.see(file_key(&entry.query.text(), &self.directory), text);
        }
    }

    fn edit(&mut self, given: &ClineArguments, result: &str) -> Option<Diff> {
        let (path, old, new) = (given.path.string()?, given.old_text.text(), given.new_text.text());
        let key = file_key(&path, &self.directory);
        let before = self.files.take(key);
        if result.starts_with("File created ") {
            let nothing = KnownText::whole(String::new());
            return self.files.change(key, &path, nothing, new.into_owned()).map(Diff::created);
        }
        let mut hunk = match given.insert_line.int() {
            Some(line) => Hunk {
                starts: Some([usize::try_from(line).ok()?.checked_sub(1)?; 2]),
                lines: new.split('\n').map(|line| HunkLine::new(Sign::Added, line)).collect(),
            },
            None => numbered_hunk(result)?,
        };
        let placed = before.and_then(|mut before| {
            let after = if given.insert_line.exists() {
                inserted(&before.text, hunk.starts?[0], &new)
            } else {
                // The text that it found has shown the final newline.
                before.is_whole |= before.text.ends_with(&*old);
                replaced_at(&before.text, &hunk, &old, &new)
            };
            self.files.change(key, &path, before, after?)
        });
        // Without context, a hunk at the first line would pass for the whole file.
        hunk.starts.take_if(|starts| starts[0] == 0);
        placed.or_else(|| Some(Diff::patch(&*path, hunk.to_string())))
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
        patch::files(&marked).into_iter().flat_map(|file| self.patch_file(file)).collect()
    }

    fn patch_file(&mut self, file: PatchedFile) -> Vec<Diff> {
        let key = file_key(file.path, &self.directory).to_owned();
        let placed = match self.files.take(&key) {
            Some(KnownText { text, is_whole: true }) => {
                let basis = Basis { before: Some(text.into()), ..Basis::default() };
                return vec![basis.under(file.diff())];
            }
            lines => lines.and_then(|lines| self.place_hunks(&key, &file, lines)),
        };
        if placed.is_none() || file.moved_to.is_some() {
            self.files.take(&key);
        }
        placed.unwrap_or_else(|| vec![file.diff()])
    }

    /// A diff for each hunk, if the old lines of each stand in the file just once.
    fn place_hunks(
        &mut self,
        key: &str,
        file: &PatchedFile,
        lines: KnownText,
    ) -> Option<Vec<Diff>> {
        self.files.see(key, lines);
        let mut diffs = Vec::new();
        for hunk in Patch::parse(&file.hunks).hunks {
            let line = |line: &HunkLine| format!("{}\n", line.text);
            let old: String = hunk.old_side().map(line).collect();
            let new: String = hunk.new_side().map(line).collect();
            let before = self.files.take(key)?;
            let above = before.text.split_once(&old)?.0;
            let after = replaced(&before.text, &old, &new, 1)
                .filter(|_| above.is_empty() || above.ends_with('\n'))?;
            diffs.push(self.files.change(key, file.path, before, after)?);
        }
        let last = diffs.pop()?;
        diffs.push(file.moved_to.into_iter().fold(last, Diff::renamed));
        Some(diffs)
    }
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
    if above > lines.len() {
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
    (stands_in(text, Sign::Removed) && stands_in(&after, Sign::Added)).then_some(after)
}
