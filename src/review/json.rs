//! `review --json`.

use serde::Serialize;
use toolfold_core::internal::{Origin, TracedFile, TracedHunk};

use crate::{error::Result, output::json, report};

#[derive(Serialize)]
struct ReviewJson<'a> {
    version: u32,
    against: Option<&'a str>,
    files: Vec<ReviewedFileJson<'a>>,
}

#[derive(Serialize)]
struct ReviewedFileJson<'a> {
    path: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<&'a str>,
    added: usize,
    removed: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(flatten)]
    whole: Option<OriginJson<'a>>,
    hunks: Vec<HunkJson<'a>>,
}

#[derive(Serialize)]
struct HunkJson<'a> {
    #[serde(flatten)]
    origin: OriginJson<'a>,
    start: usize,
    added: usize,
    removed: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    untraced: Option<usize>,
}

#[derive(Serialize)]
struct OriginJson<'a> {
    origin: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    call: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
}

pub fn line(against: Option<&str>, files: &[TracedFile]) -> Result<String> {
    let review =
        ReviewJson { version: json::VERSION, against, files: files.iter().map(file).collect() };
    Ok(json::inert_text(&serde_json::to_string(&review).map_err(std::io::Error::from)?))
}

fn file(file: &TracedFile) -> ReviewedFileJson<'_> {
    let (status, old_path) = report::json::status(&file.kind);
    ReviewedFileJson {
        path: &file.path,
        status,
        old_path,
        added: file.counts.added,
        removed: file.counts.removed,
        notes: &file.notes,
        whole: file.whole.as_ref().map(origin),
        hunks: file.hunks.iter().map(hunk).collect(),
    }
}

fn hunk(hunk: &TracedHunk) -> HunkJson<'_> {
    HunkJson {
        origin: origin(&hunk.origin),
        start: hunk.start,
        added: hunk.counts.added,
        removed: hunk.counts.removed,
        untraced: Some(hunk.untraced.len()).filter(|lines| *lines > 0),
    }
}

fn origin(origin: &Origin) -> OriginJson<'_> {
    let (name, command) = match origin {
        Origin::Edit(_) => ("edit", None),
        Origin::Command(_, command) => ("command", Some(&**command)),
        Origin::Unknown => ("unknown", None),
    };
    let maker = origin.maker();
    OriginJson {
        origin: name,
        turn: maker.map(|maker| maker.turn),
        call: maker.map(|maker| maker.call()),
        command,
    }
}
