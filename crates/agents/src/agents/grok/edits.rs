//! Places Grok Build's edits in their files. The context that comes with an edit is not enough:
//! it lacks the rest of the last line, and sometimes a whole one.

use std::{collections::HashMap, path::Path};

use toolfold_core::Diff;

use crate::{
    decode::{
        known_files::{KnownFiles, KnownText, file_key, replaced},
        tool::shape::Shape,
    },
    json::{Json, Object, wire},
    saved::logs::side_file,
};

wire! {
    struct FileOutput {
        #[serde(rename = "FileContent")]
        read: Object<GrokRead<'a>>,
        #[serde(rename = "EditsApplied")]
        edit: Object<AppliedEdit<'a>>,
    }

    struct GrokRead {
        absolute_path: Json<'a>,
        raw_output: Json<'a>,
        offset: Json<'a>,
        total_lines: Json<'a>,
    }

    struct AppliedEdit {
        absolute_path: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        edits: Object<EditPlaces<'a>>,
    }

    struct EditPlaces {
        details: Json<'a>,
    }

    struct EditPlace {
        old_line: Json<'a>,
        context_before: Json<'a>,
        line_prefix: Json<'a>,
    }

    struct RewindRecord {
        prompt_index: Json<'a>,
        file_snapshots: Json<'a>,
    }

    struct SavedFile {
        content: Json<'a>,
    }
}

#[derive(Default)]
pub struct GrokEdits {
    files: KnownFiles,
    directory: String,
    /// For each prompt's index, the files as they were before its first edit of each, as JSON.
    rewind_points: HashMap<i64, String>,
}

impl GrokEdits {
    pub fn beside(log: &Path, directory: &str) -> Self {
        let points = side_file(&log.with_file_name("rewind_points.jsonl"));
        let points = points.lines().filter_map(|line| {
            let point: RewindRecord = Json::new(line).parse();
            Some((point.prompt_index.int()?, point.file_snapshots.raw().to_owned()))
        });
        Self { rewind_points: points.collect(), directory: directory.to_owned(), ..Self::default() }
    }

    pub fn begin_prompt(&mut self, index: i64) {
        let Some(files) = self.rewind_points.remove(&index) else { return };
        self.files = KnownFiles::default();
        for (path, file) in Json::new(&files).entries() {
            if let Some(text) = file.parse::<SavedFile>().content.string() {
                self.files.keep_copy(file_key(&path, &self.directory), text.into_owned());
            }
        }
    }

    /// Takes in the `rawOutput` of a call that has succeeded.
    pub fn follow(&mut self, shape: Shape, output: Json) -> Option<Diff> {
        match shape {
            Shape::Read => self.read(&output.parse::<FileOutput>().read),
            Shape::Edit | Shape::Write => {
                return self.edit(shape, &output.parse::<FileOutput>().edit);
            }
            Shape::Agent => self.files.forget_seen(),
            _ => {}
        }
        None
    }

    fn read(&mut self, read: &GrokRead) {
        let text = read.raw_output.text();
        let is_whole = read.total_lines.int() == i64::try_from(text.split('\n').count()).ok();
        if is_whole && !read.offset.exists() {
            let path = read.absolute_path.text();
            self.files.see(file_key(&path, &self.directory), KnownText::whole(text.into_owned()));
        }
    }

    fn edit(&mut self, shape: Shape, edit: &AppliedEdit) -> Option<Diff> {
        let path = edit.absolute_path.string()?;
        let key = file_key(&path, &self.directory);
        let (old, new) = (edit.old_string.text(), edit.new_string.text());
        let before = self.files.take(key);
        if shape == Shape::Write {
            let is_new = old.is_empty();
            let diff = self.files.change(key, &path, KnownText::whole(old.into()), new.into())?;
            return Some(if is_new { diff.created() } else { diff });
        }
        let (before, places) = (before?, edit.edits.details.list::<EditPlace>());
        let (first, above) = (places.first()?, &before.text[..before.text.find(&*old)?]);
        // A command may have changed the file since it was seen.
        let is_in_place = above
            .ends_with(&*(first.context_before.text() + first.line_prefix.text()))
            && first.old_line.int() == i64::try_from(above.split('\n').count()).ok();
        if !is_in_place {
            return None;
        }
        let after = replaced(&before.text, &old, &new, places.len())?;
        self.files.change(key, &path, before, after)
    }
}
