//! Claude Code's structured result, which knows more than the text that the model got.

use std::{fmt::Write, path::Path};

use toolfold_core::{Body, Diff, Status};

use super::wording;
use crate::{
    decode::{
        context::Context,
        markup,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

/// Of a saved output that is larger, the part that the log holds will do.
const MOST_SAVED_BYTES: u64 = 64 << 20;

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct Details {
        #[serde(rename = "type")]
        kind: Json<'a>,
        file_path: Json<'a>,
        content: Json<'a>,
        structured_patch: Json<'a>,
        stdout: Json<'a>,
        stderr: Json<'a>,
        interrupted: Json<'a>,
        exit_code: Json<'a>,
        background_task_id: Json<'a>,
        persisted_output_path: Json<'a>,
        status: Json<'a>,
        agent_id: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct Hunk {
        old_start: Json<'a>,
        new_start: Json<'a>,
        lines: Vec<Json<'a>>,
    }
}

/// Improves `outcome`, and returns the subagent's id if there is one. `file` is the path in the
/// call's arguments.
pub fn read(
    outcome: &mut Outcome,
    details: &Details,
    shape: Shape,
    file: &str,
    cx: &Context,
) -> Option<String> {
    let file = details.file_path.string().unwrap_or(file.into());
    match shape {
        Shape::Edit | Shape::Write if !details.structured_patch.is_empty() => {
            outcome.diffs = vec![Diff::patch(file, cx.body(details.structured_patch, unified))];
        }
        Shape::Write if details.kind.is("create") => {
            outcome.diffs = vec![Diff::between(file, "", cx.text_body(details.content)).created()];
        }
        Shape::Shell if details.background_task_id.exists() => {
            *outcome = Outcome::of(Status::Background)
        }
        Shape::Shell if details.persisted_output_path.exists() => {
            let saved =
                saved_output(&details.persisted_output_path.text(), cx.logs.map(|logs| logs.log()));
            outcome.show(Reply::Output(saved.unwrap_or_else(|| streams(details, cx))));
        }
        Shape::Shell if details.interrupted.is_true() => outcome.status = Some(Status::Cancelled),
        Shape::Poll if details.stdout.exists() => {
            outcome.exit_code = details.exit_code.int().filter(|_| !details.status.is("killed"));
            outcome.show(Reply::Output(streams(details, cx)));
        }
        Shape::Agent if details.status.is("async_launched") => {
            *outcome = Outcome::of(Status::Background)
        }
        Shape::Agent if details.content.exists() => {
            let answer = cx.body(details.content, move |json| {
                wording::clean_result(shape, &markup::plain(json)).into()
            });
            outcome.show(Reply::Answer(answer));
            if details.status.is("failed") || details.status.is("error") {
                outcome.status = Some(Status::Failed);
            }
        }
        _ => {}
    }
    details.agent_id.string().map(String::from)
}

fn unified(hunks: Json) -> String {
    let mut patch = String::with_capacity(hunks.raw().len());
    for hunk in hunks.list::<Hunk>() {
        let _ = writeln!(patch, "@@ -{} +{} @@", hunk.old_start.raw(), hunk.new_start.raw());
        for line in hunk.lines {
            patch.push_str(&line.text());
            patch.push('\n');
        }
    }
    patch
}

fn streams(details: &Details, cx: &Context) -> Body {
    let saved = details.persisted_output_path.string();
    let cut = saved.map(|path| format!("[cut here; the whole output was saved to {path}]"));
    let after = [details.stderr.string().map(String::from), cut];
    cx.body(details.stdout, move |stdout| {
        let parts = [stdout.string().map(String::from)].into_iter().chain(after.clone());
        parts.flatten().collect::<Vec<_>>().join("\n")
    })
}

/// The whole output, if it still lies in the log's own folder. Only the file's name is taken from
/// the log, which so cannot point anywhere else.
fn saved_output(path: &str, log: Option<&Path>) -> Option<Body> {
    let name = Path::new(path).file_name()?;
    let path = log?.with_extension("").join("tool-results").join(name);
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= MOST_SAVED_BYTES)?;
    Some(Body::lazy(move || {
        String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).into_owned()
    }))
}
