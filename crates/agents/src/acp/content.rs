//! The diffs and the raw output in a call's update.

use toolfold_core::Diff;

use super::call_update::CallUpdate;
use crate::{
    agent::Agent,
    decode::{
        context::Context,
        tool::{
            arguments::{Argument, Arguments},
            patch::ChangedPath,
        },
    },
    json::{Json, Object, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct ContentItem {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub terminal_id: Json<'a>,
        path: Json<'a>,
        pub old_text: Json<'a>,
        new_text: Json<'a>,
        changes: Json<'a>,
        patch: Object<Note<'a>>,
        #[serde(rename = "_meta")]
        meta: Object<Note<'a>>,
    }

    struct Note {
        kind: Json<'a>,
        text: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct AcpFileChange {
        operation: Json<'a>,
        path: Json<'a>,
        old_path: Json<'a>,
        file_type: Json<'a>,
    }

    pub struct RawOutput {
        pub output: Json<'a>,
        stdout: Json<'a>,
        pub stderr: Json<'a>,
        pub signal: Json<'a>,
        content: Json<'a>,
        result: Json<'a>,
        error: Json<'a>,
        message: Json<'a>,
        #[serde(alias = "exitCode")]
        pub exit_code: Json<'a>,
    }
}

/// How much a diff tells. A later update replaces a diff only with one that is as good.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quality {
    #[default]
    None,
    Excerpt,
    Numbered,
}

/// The text in `rawOutput`, for when `content` has none, and what stands apart from it in `stderr`.
pub fn raw_text(json: Json<'_>) -> (Json<'_>, Json<'_>) {
    if !json.is_object() {
        return (json, Json::default());
    }
    let raw: RawOutput = json.parse();
    let error = raw.error.parse::<RawOutput>().message.or(raw.error);
    let result = raw.result.parse::<RawOutput>().content.or(raw.content).or(raw.message);
    (error.or(raw.output).or(raw.stdout).or(result), raw.stderr)
}

pub fn changes(
    agent: &'static dyn Agent,
    update: &CallUpdate,
    cx: &Context,
) -> (Vec<ChangedPath>, Quality) {
    let (mut changes, mut quality) = (Vec::new(), Quality::Numbered);
    for diff in update.items.iter().filter(|item| item.kind.is("diff")) {
        if diff.changes.exists() {
            changes.extend(git_changes(diff));
            continue;
        }
        let (path, action) =
            (agent.meant_path(diff.path.text()).into_owned(), diff.meta.kind.text());
        let (old, new) = (cx.text_body(diff.old_text), cx.text_body(diff.new_text));
        // The protocol means whole files, but many agents send only the part that changed.
        let is_excerpt = !diff.old_text.is_empty()
            && action != "delete"
            && (update.has_excerpts
                || Arguments::of(agent, update.sent.raw_input).get(Argument::OldText)
                    == diff.old_text);
        let made = if is_excerpt {
            Diff::excerpt(&path, old, new)
        } else {
            Diff::between(&path, old, new)
        };
        quality = quality.min(if is_excerpt { Quality::Excerpt } else { Quality::Numbered });
        let is_new = action == "add" || !diff.old_text.exists();
        let diff = match &*action {
            "delete" => made.deleted(),
            _ if is_new => made.created(),
            _ => made,
        };
        changes.push(ChangedPath { path, is_new, diff });
    }
    (changes, quality)
}

/// Version 2 has a list of files, and one Git patch for all of them.
fn git_changes(diff: &ContentItem) -> Vec<ChangedPath> {
    let patch = diff.patch.text.text();
    let sections: Vec<&str> = patch.split("\ndiff --git ").collect();
    let files = diff.changes.list::<AcpFileChange>();
    let convert = |(at, file): (usize, &AcpFileChange)| {
        let path = file.path.text().into_owned();
        let names_it = |section: &&&str| {
            section.lines().next().is_some_and(|line| line.ends_with(path.trim_start_matches('/')))
        };
        let section = if sections.len() == files.len() {
            sections.get(at)
        } else {
            sections.iter().find(names_it)
        };
        let from = file.old_path.string().map_or_else(|| path.clone(), String::from);
        let made = if file.file_type.is("binary") {
            Diff::binary(from)
        } else {
            Diff::patch(from, section.copied().unwrap_or_default())
        };
        let diff = match &*file.operation.text() {
            "add" => made.created(),
            "delete" => made.deleted(),
            _ if file.old_path.exists() => made.renamed(&path),
            _ => made,
        };
        ChangedPath { path, is_new: file.operation.is("add"), diff }
    };
    files.iter().enumerate().map(convert).collect()
}
