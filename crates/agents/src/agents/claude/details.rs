//! Claude Code's structured result, which knows more than the text that the model got.

use std::{collections::HashSet, fmt::Write, path::Path};

use toolfold_core::{
    Body, Diff, Status,
    internal::{Basis, Fidelity, Replacement, SubagentWork},
};

use super::wording;
use crate::{
    decode::{
        context::Context,
        markup,
        tool::{
            outcome::{Outcome, Reply},
            questions,
            shape::Shape,
        },
    },
    json::{Json, Object, wire},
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
        #[serde(alias = "originalFileContents")]
        original_file: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        replace_all: Json<'a>,
        structured_patch: Json<'a>,
        stdout: Json<'a>,
        stderr: Json<'a>,
        interrupted: Json<'a>,
        exit_code: Json<'a>,
        background_task_id: Json<'a>,
        persisted_output_path: Json<'a>,
        status: Json<'a>,
        pub agent_id: Json<'a>,
        pub run_id: Json<'a>,
        task_id: Json<'a>,
        task: Object<PolledTask<'a>>,
        file: Json<'a>,
        answers: Json<'a>,
        bash_edit_diff: Json<'a>,
        timed_out_after_ms: Json<'a>,
        tool_stats: Json<'a>,
    }

    /// What a subagent has done.
    #[serde(rename_all = "camelCase")]
    struct ToolStats {
        edit_file_count: Json<'a>,
        lines_added: Json<'a>,
        lines_removed: Json<'a>,
    }

    struct PolledTask {
        task_type: Json<'a>,
        status: Json<'a>,
        result: Json<'a>,
    }

    /// What a command has changed in the working tree.
    #[serde(rename_all = "camelCase")]
    struct ShellEdits {
        files: Json<'a>,
        changed_files: Json<'a>,
        created_files: Json<'a>,
        deleted_files: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct EditedFile {
        file_path: Json<'a>,
        hunks: Json<'a>,
        created: Json<'a>,
        deleted: Json<'a>,
    }

    /// The result of a tool that runs on the API's servers.
    struct ServerResult {
        #[serde(rename = "type")]
        kind: Json<'a>,
        error_code: Json<'a>,
        return_code: Json<'a>,
        stdout: Json<'a>,
        stderr: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct StructuredHunk {
        old_start: Json<'a>,
        new_start: Json<'a>,
        lines: Vec<Json<'a>>,
    }
}

impl Details<'_> {
    /// The id of the background task that the call has started.
    pub fn task_id(&self) -> Option<String> {
        self.background_task_id.or(self.task_id).or(self.agent_id).string().map(String::from)
    }

    /// A log lacks the original of a large file. An empty one can stand for one that was left out.
    fn basis(&self, cx: &Context) -> Basis {
        let was_empty = self.old_string.is_empty() && self.structured_patch.is_empty();
        let original = Some(self.original_file).filter(|text| !text.is_empty() || was_empty);
        let replaced = cx.whole_text(self.old_string).zip(cx.whole_text(self.new_string));
        let everywhere = self.replace_all.is_true();
        Basis {
            before: original.and_then(|text| cx.whole_text(text)),
            after: cx.whole_text(self.content),
            replacement: replaced.map(|(old, new)| Replacement { old, new, everywhere }),
            fidelity: Fidelity::TabsAsSpaces,
        }
    }

    fn subagent_work(&self) -> Option<SubagentWork> {
        let stats: ToolStats = self.tool_stats.parse();
        let count = |count: Json| usize::try_from(count.int()?).ok();
        let lines = [stats.lines_added, stats.lines_removed].map(|lines| count(lines).unwrap_or(0));
        Some(SubagentWork::Counted { edits: count(stats.edit_file_count)?, lines })
    }

    /// The tool that gives such a result, for when its call is not in the input.
    pub fn tool_name(&self) -> &'static str {
        let signs = [
            (self.stdout, "Bash"),
            (self.structured_patch, "Edit"),
            (self.file, "Read"),
            (self.agent_id, "Agent"),
        ];
        signs.iter().find(|sign| sign.0.exists()).map_or("", |sign| sign.1)
    }
}

/// Improves `outcome`. `file` is the path in the call's arguments.
pub fn read(outcome: &mut Outcome, details: &Details, shape: Shape, file: &str, cx: &Context) {
    let file = details.file_path.string().unwrap_or(file.into());
    match shape {
        Shape::Edit | Shape::Write if !details.structured_patch.is_empty() => {
            let diff = Diff::patch(file, cx.body(details.structured_patch, unified));
            let is_new = details.kind.is("create");
            outcome.diffs =
                vec![details.basis(cx).under(if is_new { diff.created() } else { diff })];
        }
        // The patch is empty if only tabs and spaces have changed places.
        Shape::Edit if !details.original_file.is_empty() && details.new_string.is_string() => {
            let [old, new] =
                [details.old_string, details.new_string].map(|text| cx.text_body(text));
            outcome.diffs = vec![details.basis(cx).under(Diff::excerpt(file, old, new))];
        }
        Shape::Write if details.kind.is("create") => {
            outcome.diffs = vec![Diff::between(file, "", cx.text_body(details.content)).created()];
        }
        // The patch is empty for a file that is too large to compare.
        Shape::Write if details.kind.is("update") && details.original_file.is_string() => {
            let [old, new] =
                [details.original_file, details.content].map(|text| cx.text_body(text));
            outcome.diffs = vec![details.basis(cx).under(Diff::between(file, old, new))];
        }
        Shape::Read if details.file.exists() => {
            let content = |file: Json| file.parse::<Details>().content.text().into_owned();
            outcome.excerpt = Some(cx.body(details.file, content));
        }
        Shape::Write if details.kind.is("update") => outcome.overwrote = true,
        Shape::Shell if details.background_task_id.exists() => {
            *outcome = Outcome::of(Status::Background);
            outcome.reason =
                details.timed_out_after_ms.exists().then(|| "after its time limit".to_owned());
        }
        // The command has only printed what a launch says.
        Shape::Shell if outcome.is(Status::Background) && details.stdout.exists() => {
            *outcome = Outcome {
                reply: Reply::Output(streams(details, cx)),
                ..Outcome::of(Status::Succeeded)
            };
        }
        Shape::Question if !details.answers.is_empty() => {
            outcome.answers = questions::answers_in(details.answers)
        }
        Shape::Poll
            if details.task.task_type.is("local_agent") && details.task.result.is_string() =>
        {
            outcome.show(Reply::Answer(cx.text_body(details.task.result)));
        }
        Shape::Shell if details.persisted_output_path.exists() => {
            let saved =
                saved_output(&details.persisted_output_path.text(), cx.logs.map(|logs| logs.log()));
            outcome.show(Reply::Output(saved.unwrap_or_else(|| streams(details, cx))));
        }
        Shape::Shell if details.interrupted.is_true() => outcome.status = Some(Status::Cancelled),
        // The command itself has printed what Claude Code otherwise adds to stderr.
        Shape::Shell if ends_like_directory_reset(&details.stdout.tail()) => {
            outcome.show(Reply::Output(streams(details, cx)))
        }
        Shape::Poll if details.stdout.exists() => {
            outcome.exit_code =
                if details.status.is("killed") { None } else { details.exit_code.int() };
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
    if details.tool_stats.exists() {
        outcome.subagent_work = details.subagent_work();
    }
    if details.bash_edit_diff.exists() {
        outcome.diffs = shell_edits(details.bash_edit_diff, cx);
    }
}

/// The files that a command has changed. Of many, only the first have hunks.
pub fn shell_edits(json: Json, cx: &Context) -> Vec<Diff> {
    let edits: ShellEdits = json.parse();
    let paths =
        |list: Json| list.items().iter().map(|path| path.text().into_owned()).collect::<Vec<_>>();
    let [created, deleted] = [edits.created_files, edits.deleted_files]
        .map(|list| HashSet::<String>::from_iter(paths(list)));
    let files = edits.files.list::<EditedFile>();
    let shown: HashSet<_> = files.iter().map(|file| file.file_path.text()).collect();
    let others =
        edits.changed_files.items().into_iter().filter(|path| !shown.contains(&path.text()));
    let others: Vec<_> =
        others.map(|file_path| EditedFile { file_path, ..EditedFile::default() }).collect();
    let diff = |file: &EditedFile| {
        let path = file.file_path.text();
        let diff = Diff::patch(&*path, cx.body(file.hunks, unified));
        if file.created.is_true() || created.contains(&*path) {
            diff.created()
        } else if file.deleted.is_true() || deleted.contains(&*path) {
            diff.deleted()
        } else {
            diff
        }
    };
    files.iter().chain(&others).map(diff).collect()
}

/// A server's tool reports its failure in its content.
pub fn read_server_result(outcome: &mut Outcome, content: Json) {
    let result: ServerResult = content.parse();
    if result.kind.text().ends_with("_error") {
        outcome.reply = Reply::Nothing;
        outcome.fail(result.error_code.text());
    } else if result.return_code.exists() {
        outcome.exit_code = result.return_code.int();
        outcome.reply =
            Reply::Output(format!("{}\n{}", result.stdout.text(), result.stderr.text()).into());
    } else if result.kind.is("advisor_redacted_result") {
        outcome.reply = Reply::Nothing;
    }
}

/// The status with which a background task has ended, if this poll or stop of it tells so.
pub fn task_ending(
    outcome: &Outcome,
    shape: Shape,
    details: &Details,
    result: Json,
) -> Option<Status> {
    if shape == Shape::Stop {
        return outcome.is(Status::Succeeded).then_some(Status::Cancelled);
    }
    let head = result.head();
    let state = details.task.status.or(details.status).string();
    match state.as_deref().or(wording::polled_state(&head))? {
        "completed" if !outcome.is(Status::Failed) => Some(Status::Succeeded),
        "completed" | "failed" => Some(Status::Failed),
        "killed" | "stopped" => Some(Status::Cancelled),
        _ => None,
    }
}

fn unified(hunks: Json) -> String {
    let mut patch = String::with_capacity(hunks.raw().len());
    for hunk in hunks.list::<StructuredHunk>() {
        let _ = writeln!(patch, "@@ -{} +{} @@", hunk.old_start.raw(), hunk.new_start.raw());
        for line in hunk.lines {
            patch.push_str(&line.text());
            patch.push('\n');
        }
    }
    patch
}

fn ends_like_directory_reset(output: &str) -> bool {
    wording::without_directory_reset(output).len() < output.len()
}

fn streams(details: &Details, cx: &Context) -> Body {
    let saved = details.persisted_output_path.string();
    let cut = saved.map(|path| format!("[cut here; the whole output was saved to {path}]"));
    let stderr = details.stderr.string();
    let after = [stderr.map(|text| wording::without_directory_reset(&text).to_owned()), cut];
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
