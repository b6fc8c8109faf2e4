//! Antigravity's own words in the result of a step.

use std::borrow::Cow;

use toolfold_core::{
    Status,
    internal::{Patch, Sign},
};

use crate::{
    decode::{
        markup,
        tool::{
            outcome::{Outcome, Rest},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

const STAMPS: [&str; 2] = ["Created At: ", "Completed At: "];
const IN_BACKGROUND: &str = "Tool is running as a background task with task id: ";
/// How a command's result begins, in three generations of the agent.
const EXITS: [&str; 3] = [
    "The command failed with exit code: ",
    "The command exited with code ",
    "Command exited with code ",
];

wire! {
    /// A line of a search or of a listing.
    struct FoundEntry {
        #[serde(rename = "File", alias = "name")]
        file: Json<'a>,
        #[serde(rename = "LineNumber")]
        line_number: Json<'a>,
        #[serde(rename = "LineContent")]
        line_content: Json<'a>,
        #[serde(rename = "isDir")]
        is_directory: Json<'a>,
    }
}

/// A result without the times that it begins with.
pub fn unstamped(text: &str) -> &str {
    let without = |text, stamp| match str::strip_prefix(text, stamp) {
        Some(rest) => rest.split_once('\n').map_or("", |(_, rest)| rest),
        None => text,
    };
    STAMPS.into_iter().fold(text, without).trim_start_matches('\n')
}

/// The task that a step has become, if its result says so.
pub fn task_id(text: &str) -> Option<&str> {
    let id = unstamped(text).strip_prefix(IN_BACKGROUND)?.split_whitespace().next()?;
    Some(id.trim_end_matches('.'))
}

fn exit_code(text: &str) -> Option<i64> {
    let text = text.trim_start();
    if text.starts_with("The command completed successfully.") {
        return Some(0);
    }
    EXITS.iter().find_map(|start| markup::number(text.strip_prefix(start)?))
}

/// Whether this error is the user's or a policy's refusal.
pub fn is_refusal(error: &str) -> bool {
    error.lines().next().is_some_and(|line| line.to_lowercase().contains("user denied permission"))
}

pub fn read_result(outcome: &mut Outcome, shape: Shape, head: &str) -> Rest {
    let text = unstamped(head);
    if task_id(head).is_some() {
        outcome.status = Some(Status::Background);
        return Rest::Nothing;
    }
    if text.starts_with("Encountered error in ") && outcome.is(Status::Succeeded) {
        outcome.status = Some(Status::Failed);
    }
    if outcome.is(Status::Failed) && is_refusal(text) {
        outcome.status = Some(Status::Rejected);
        return Rest::Nothing;
    }
    if shape == Shape::Shell {
        outcome.exit_code = exit_code(text);
        outcome.lacks_exit_code = outcome.is(Status::Succeeded);
    }
    Rest::Output
}

pub fn clean_result(shape: Shape, text: &str) -> Cow<'_, str> {
    let text = unstamped(text);
    match shape {
        Shape::Shell if exit_code(text).is_some() => command_output(text),
        Shape::Search | Shape::List => text.lines().map(found_line).collect::<String>().into(),
        Shape::Read if text.starts_with("File Path: ") => {
            let is_numbered = |line: &&str| {
                line.split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok())
            };
            text.split_inclusive('\n').filter(is_numbered).collect::<String>().into()
        }
        _ => text.into(),
    }
}

/// Each stream has a label. That and the stream's first line are indented alike, and no other line is.
fn command_output(text: &str) -> Cow<'_, str> {
    let rest = text.trim_start().split_once('\n').map_or("", |it| it.1).trim_start_matches('\n');
    let (label, output) = rest.split_once('\n').unwrap_or((rest, ""));
    let name = label.trim_start_matches('\t');
    let indent = &label[..label.len() - name.len()];
    let output = output.strip_prefix(indent).unwrap_or(output);
    match name {
        "Output:" | "Command output:" => output.into(),
        "Stdout:" => {
            let label = format!("\n{indent}Stderr:\n");
            let (output, errors) = output.rsplit_once(&label).unwrap_or((output, ""));
            let streams = [output, errors.strip_prefix(indent).unwrap_or(errors)];
            let said = streams.into_iter().map(str::trim_end).filter(|text| !text.is_empty());
            said.collect::<Vec<_>>().join("\n").into()
        }
        _ => rest.trim_start().into(),
    }
}

fn found_line(line: &str) -> String {
    let entry: FoundEntry = Json::new(line).parse();
    match entry.file.string() {
        Some(file) if entry.line_number.exists() => {
            format!("{file}:{}:{}\n", entry.line_number.scalar(), entry.line_content.text())
        }
        Some(file) if entry.is_directory.is_true() => format!("{file}/\n"),
        Some(file) => format!("{file}\n"),
        None => format!("{line}\n"),
    }
}

/// The file that an edit's result names.
pub fn changed_file(text: &str) -> Option<&str> {
    let line =
        unstamped(text).lines().next()?.strip_prefix("The following changes were made by")?;
    let (_, rest) = line.split_once(" to: ")?;
    Some(rest.split_once(". If relevant, ").map_or(rest.trim_end_matches('.'), |(file, _)| file))
}

/// The hunks in an edit's result. They count what follows a file's last newline as an empty line.
pub fn hunks(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("[diff_block_start]\n")?;
    let block = &rest[..=rest.rfind("\n[diff_block_end]")?];
    let mut patch = Patch::parse(block);
    if patch.is_damaged {
        return Some(block.to_owned());
    }
    patch.hunks.last_mut()?.lines.pop_if(|line| line.sign == Sign::Same && line.text.is_empty());
    Some(patch.hunks.iter().map(ToString::to_string).collect())
}

/// The model that a prompt's metadata says was chosen.
pub fn chosen_model(prompt: &str) -> Option<&str> {
    let (_, metadata) = prompt.rsplit_once("</USER_REQUEST>")?;
    let (_, change) = metadata.split_once("`Model Selection` from ")?;
    Some(change.split_once(" to ")?.1.split_once(". No need")?.0)
}

/// Prose from which the log has cut the middle, with words in place of its tag.
pub fn with_cut_told(prose: &str) -> String {
    let told = prose.split_once("\n<truncated ").and_then(|(start, rest)| {
        let (amount, end) = rest.split_once(">\n")?;
        Some(format!("{start}\n\n(The log leaves out {amount} here.)\n\n{end}"))
    });
    told.unwrap_or_else(|| prose.to_owned())
}
