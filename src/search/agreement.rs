//! Over all cases and recordings, the commands agree on what failed and on which files changed.

use std::{collections::BTreeSet, io::Cursor, path::Path};

use serde_json::Value;
use toolfold_core::{
    Block, Color, Layout, Role,
    internal::{Digest, Report, Scope},
};

use super::{
    changed, decode,
    passage::{self, SearchScope},
};
use crate::{
    export::{self, ExportFormat, Masker},
    input::Rereadable,
    report,
};

const FOLDERS: [&str; 3] = ["tests/recordings", "tests/churn", "crates/agents/tests/cases"];

/// What each command is made from.
struct ReadInput {
    name: String,
    bytes: Vec<u8>,
    blocks: Vec<Block>,
    report: Report,
}

fn conversations() -> Vec<ReadInput> {
    let folders = FOLDERS.map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let read = |file: ignore::DirEntry| {
        let (name, bytes) = (file.path().display().to_string(), std::fs::read(file.path()).ok()?);
        let input = Rereadable::Pipe(Box::new(Cursor::new(bytes.clone())));
        let digest = Digest::new(Scope::Whole).keeping_blocks();
        let (report, _) = report::read(input, &name, digest, || true).ok()?;
        let mut blocks = Vec::new();
        decode(&*bytes, Path::new("/nowhere/log"), |_, block| {
            blocks.push(block.clone());
            true
        });
        Some(ReadInput { name, bytes, blocks, report })
    };
    let files = folders.into_iter().flat_map(ignore::Walk::new).map(Result::unwrap);
    let all: Vec<_> = files.filter_map(read).collect();
    assert!(all.len() > 200, "only {} inputs were read", all.len());
    all
}

impl ReadInput {
    fn exported(&self, format: ExportFormat) -> String {
        let mut text = Vec::new();
        export::write(format, &self.report, &mut Masker::off(), &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    fn exported_calls(&self) -> Vec<Value> {
        let json = self.exported(ExportFormat::Json);
        let lines = json.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line["type"] == "call").collect()
    }

    /// The rows of `print` that have a failure's sign before a tool's name.
    fn printed_failures(&self) -> usize {
        let marked = Color::Rgb(1, 2, 3);
        let layout = Layout::new(200).max_rows(0).syntax(false).color(Role::Failure, marked);
        let groups = self.blocks.iter().filter(|block| block.group().is_some());
        let rows = groups.flat_map(|block| layout.block(block));
        rows.filter(|row| {
            row.spans().any(|(text, style)| text == "✗" && style.foreground() == Some(marked))
        })
        .count()
    }

    /// The calls in which `search --in failures` looks.
    fn searched_failures(&self) -> usize {
        let mut calls = BTreeSet::new();
        for (index, block) in self.blocks.iter().enumerate() {
            passage::walk(block, false, &mut |passage, _| {
                if let Some(call) = passage.call
                    && passage.is_in(SearchScope::Failures)
                {
                    calls.insert((index, passage.is_in_subagent, call.id().to_owned()));
                }
            });
        }
        calls.len()
    }
}

#[test]
fn all_commands_agree_on_the_failures() {
    for conversation in conversations() {
        let ReadInput { name, report, .. } = &conversation;
        let mut failed = conversation.exported_calls();
        failed.retain(|call| call["status"] == "failed");
        assert_eq!(conversation.printed_failures(), failed.len(), "print of {name}");
        assert_eq!(conversation.searched_failures(), failed.len(), "search of {name}");
        let markdown = conversation.exported(ExportFormat::Markdown);
        let turns = markdown.split_once("\n## ").unwrap().1;
        assert_eq!(turns.matches("✗ **").count(), failed.len(), "Markdown of {name}");

        let commands = failed
            .iter()
            .filter(|call| call["category"] == "command" && call["subject"].is_string());
        let summed_up = report.failing.iter().chain(&report.recovered);
        let failures: usize = summed_up.map(|command| command.failures).sum();
        assert_eq!(failures, commands.count(), "summary of {name}");
    }
}

#[test]
fn all_commands_agree_on_the_changed_files() {
    let file_name = |path: &str| path.rsplit(['/', '\\']).next().unwrap().to_owned();
    for conversation in conversations() {
        let ReadInput { name, bytes, report, .. } = &conversation;
        let files = report.files.iter().flat_map(|file| [file.first_path(), &file.path]);
        let summed_up: BTreeSet<_> =
            files.chain(report.restored.iter().map(String::as_str)).map(file_name).collect();
        let mut listed = BTreeSet::new();
        changed::changes(&**bytes, Path::new("/nowhere/log"), Path::new("/"), |path| {
            listed.insert(file_name(&path.to_string_lossy()));
            false
        });
        assert_eq!(listed, summed_up, "list of {name}");

        let printed: String = conversation.blocks.iter().map(Block::text).collect();
        let calls = conversation.exported_calls();
        let ran = calls
            .iter()
            .filter(|call| call["status"] == "succeeded" || call["category"] == "command");
        for diff in ran.flat_map(|call| call["diffs"].as_array().unwrap()) {
            let file = file_name(diff["path"].as_str().unwrap());
            assert!(summed_up.contains(&file), "the summary of {name} lacks {file}");
            assert!(printed.contains(&file), "print of {name} lacks {file}");
        }
    }
}
