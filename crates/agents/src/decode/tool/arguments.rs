//! A tool's arguments, and how they read as text.

use std::borrow::Cow;

use super::shape::Shape;
use crate::{
    decode::markup::one_line,
    json::{Json, wire},
};

wire! {
    /// The arguments of every known tool, in each agent's spelling.
    pub struct Arguments {
        file_path: Json<'a>,
        #[serde(rename = "filePath")]
        file_path_camel: Json<'a>,
        filepath: Json<'a>,
        absolute_path: Json<'a>,
        notebook_path: Json<'a>,
        dir_path: Json<'a>,
        path: Json<'a>,
        pub paths: Json<'a>,
        pub files: Json<'a>,
        pub queries: Json<'a>,
        pub commands: Json<'a>,
        pub include: Json<'a>,
        pub pattern: Json<'a>,
        pub command: Json<'a>,
        pub cmd: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        #[serde(rename = "oldString", alias = "oldText", alias = "old_str")]
        old_string_camel: Json<'a>,
        #[serde(rename = "newString", alias = "newText", alias = "new_str")]
        new_string_camel: Json<'a>,
        new_source: Json<'a>,
        #[serde(alias = "replaceAll", alias = "allow_multiple")]
        pub replace_all: Json<'a>,
        workdir: Json<'a>,
        directory: Json<'a>,
        pub edits: Json<'a>,
        #[serde(alias = "file_text")]
        pub content: Json<'a>,
        pub input: Json<'a>,
        #[serde(rename = "patchText")]
        pub patch_text: Json<'a>,
        pub todos: Json<'a>,
        pub plan: Json<'a>,
        pub description: Json<'a>,
        pub task_name: Json<'a>,
        pub subagent_type: Json<'a>,
        pub prompt: Json<'a>,
        pub message: Json<'a>,
        pub url: Json<'a>,
        pub query: Json<'a>,
        pub questions: Json<'a>,
        pub shell: Json<'a>,
        pub skill: Json<'a>,
        pub fact: Json<'a>,
        pub name: Json<'a>,
        pub arguments: Json<'a>,
    }
}

impl<'a> Arguments<'a> {
    pub fn path(&self) -> Option<Cow<'a, str>> {
        let file = self.file_path.or(self.file_path_camel).or(self.filepath).or(self.absolute_path);
        file.or(self.notebook_path).or(self.dir_path).or(self.path).string()
    }

    /// Where a command is to run.
    pub fn working_directory(&self) -> Option<Cow<'a, str>> {
        self.workdir.or(self.dir_path).or(self.directory).string()
    }

    pub fn has_command(&self) -> bool {
        self.command.or(self.cmd).or(self.commands).exists()
    }

    pub fn replaced(&self) -> (Json<'a>, Json<'a>) {
        (
            self.old_string.or(self.old_string_camel),
            self.new_string.or(self.new_string_camel).or(self.new_source),
        )
    }
}

/// Unknown arguments in a few words. The viewer and approvals show them whole.
pub fn brief(json: Json) -> String {
    let short = |value: Json| match value.items().len() {
        count @ 1.. if value.raw().len() > 40 => format!("[{count} items]"),
        _ if value.is_object() => "{...}".to_owned(),
        _ if value.is_string() => one_line(&value.head()),
        _ if value.is_array() => {
            value.items().iter().map(|item| item.scalar()).collect::<Vec<_>>().join(" ")
        }
        _ => value.raw().to_owned(),
    };
    let entries = json.entries().into_iter().filter(|entry| entry.1.exists());
    let parts: Vec<String> =
        entries.take(8).map(|(key, value)| format!("{key}: {}", short(value))).collect();
    one_line(&if json.is_string() { json.head().into_owned() } else { parts.join(", ") })
}

#[rustfmt::skip]
const REPLACEMENTS: [&str; 10] = [
    "old_string", "new_string", "oldString", "newString", "oldText", "newText", "old_str", "new_str",
    "edits", "diff",
];

/// One argument a line, but for those that the heading or the diff already shows whole.
pub fn listed(json: Json, shape: Shape) -> String {
    let shown: &[&str] = match shape {
        Shape::Question => &["answers"],
        Shape::Shell => &["command", "cmd", "commands"],
        Shape::Edit => &REPLACEMENTS,
        Shape::Write => &["content", "file_text", "diff"],
        _ => &[],
    };
    // Beside a command, a list of commands is not what the heading shows.
    let is_unseen = |key: &str, value: Json| {
        let command = || json.parse::<Arguments>().command;
        key == "commands" && command().exists() && value.items() != [command()]
    };
    if !json.is_object() {
        return json.scalar().into_owned();
    }
    let entries = json
        .entries()
        .into_iter()
        .filter(|(key, value)| {
            value.exists() && (!shown.contains(&&**key) || is_unseen(key, *value))
        })
        // The switches of these tools are all off unless they are set.
        .filter(|(_, value)| shown.is_empty() || value.raw() != "false");
    entries.map(|(key, value)| format!("{key}: {}\n", value.scalar())).collect()
}

/// A list of replacements as a patch without line numbers.
pub fn several_edits(edits: Json) -> String {
    let hunk = |edit: Arguments| {
        let signed = |sign, text: Json| {
            text.text().lines().map(|line| format!("{sign}{line}\n")).collect::<String>()
        };
        let (old, new) = edit.replaced();
        format!("@@\n{}{}", signed('-', old), signed('+', new))
    };
    edits.list().into_iter().map(hunk).collect()
}

/// A file's new text as a patch that neither adds nor removes: for when its old text is not known.
pub fn as_unchanged(content: Json) -> String {
    let lines = content.text().lines().map(|line| format!(" {line}\n")).collect::<String>();
    format!("@@ -1 +1 @@\n{lines}")
}
