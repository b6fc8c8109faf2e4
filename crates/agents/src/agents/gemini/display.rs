//! The result that Gemini CLI and its forks keep for display, beside the model's copy.

use std::{borrow::Cow, fmt::Write};

use toolfold_core::{
    Call, Diff, Status,
    internal::{Basis, Fidelity},
};

use crate::{
    agent::Agent,
    decode::{
        context::Context,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

wire! {
    #[serde(rename_all = "camelCase")]
    struct ResultDisplay {
        #[serde(rename = "type")]
        kind: Json<'a>,
        output: Json<'a>,
        exit_code: Json<'a>,
        outcome: Json<'a>,
        signal: Json<'a>,
        truncated_for_session: Json<'a>,
        file_diff_truncated: Json<'a>,
        original_content_length: Json<'a>,
        error: Json<'a>,
        ansi_output: Json<'a>,
        file_diff: Json<'a>,
        original_content: Json<'a>,
        new_content: Json<'a>,
        file_path: Json<'a>,
        file_name: Json<'a>,
        is_new_file: Json<'a>,
        status: Json<'a>,
        result: Json<'a>,
        terminate_reason: Json<'a>,
        tool_calls: Json<'a>,
        recent_activity: Json<'a>,
        response: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct SubagentActivity {
        id: Json<'a>,
        call_id: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
        name: Json<'a>,
        content: Json<'a>,
        args: Json<'a>,
        status: Json<'a>,
        error: Json<'a>,
        result_display: Json<'a>,
    }

    struct Cell {
        text: Json<'a>,
        bold: Json<'a>,
        dim: Json<'a>,
        italic: Json<'a>,
        underline: Json<'a>,
        inverse: Json<'a>,
        fg: Json<'a>,
    }
}

pub fn status(word: &str) -> Option<Status> {
    match word {
        "success" | "completed" => Some(Status::Succeeded),
        "error" | "failed" => Some(Status::Failed),
        "cancelled" => Some(Status::Cancelled),
        _ => None,
    }
}

/// Improves `outcome`. `file` is the path in the call's arguments.
pub fn read(outcome: &mut Outcome, json: Json, shape: Shape, file: &str, cx: &Context) {
    if json.is_string() {
        // For an unknown tool, the model's copy can be pages of schema where a line will do.
        let is_brief = shape == Shape::Other && json.head().starts_with("Reviewed ");
        let is_all_there_is =
            matches!(outcome.reply, Reply::Nothing) && outcome.status == Some(Status::Failed);
        if (is_brief || is_all_there_is) && !json.is_empty() {
            outcome.show(Reply::Output(cx.text_body(json)));
        }
        return;
    }
    if !matches!(shape, Shape::Shell | Shape::Edit | Shape::Write | Shape::Agent) {
        return;
    }
    let display: ResultDisplay = json.parse();
    if display.kind.is("shell_result") {
        outcome.exit_code = display.exit_code.int();
        outcome.show(Reply::Output(cx.body(json, shell_output)));
        match &*display.outcome.text() {
            "cancelled" => outcome.status = Some(Status::Cancelled),
            "timed_out" | "timeout" => outcome.fail("timed out"),
            _ => outcome.killed_by(&display.signal.scalar()),
        }
    } else if let cells = display.ansi_output.or(json)
        && cells.is_array()
        && shape == Shape::Shell
    {
        // A screen holds only the last rows of long output. Then the model's copy has more.
        if matches!(outcome.reply, Reply::Nothing) || cells.raw().len() < 64 * 1024 {
            outcome.show(Reply::Output(cx.body(cells, screen)));
        }
    } else if is_stand_in(&display) {
        // The arguments are whole, and have been drawn.
        outcome.overwrote |= display.original_content_length.int().is_some_and(|length| length > 0);
    } else if display.file_diff.is_string() {
        let path = display.file_path.string().or_else(|| (!file.is_empty()).then(|| file.into()));
        let diff =
            Diff::patch(path.unwrap_or(display.file_name.text()), cx.text_body(display.file_diff));
        let is_new =
            display.is_new_file.is_true() || display.file_diff.head().contains("\n@@ -0,0 ");
        // The patch may leave out changes of white space, and a log may cut the contents.
        let whole =
            |text| if display.truncated_for_session.is_true() { None } else { cx.whole_text(text) };
        let (before, after) = (whole(display.original_content), whole(display.new_content));
        let basis = Basis { before, after, replacement: None, fidelity: Fidelity::Unusable };
        outcome.diffs = vec![basis.under(if is_new { diff.created() } else { diff })];
    } else if shape == Shape::Agent {
        subagent(outcome, &display);
    }
}

/// The absolute path of the file that was changed.
pub fn file_path(json: Json<'_>) -> Option<Cow<'_, str>> {
    json.parse::<ResultDisplay>().file_path.string()
}

/// In place of a large diff, a log can hold a made-up one that says so.
fn is_stand_in(display: &ResultDisplay) -> bool {
    let says_so = || display.file_diff.head().contains("\n-Full diff omitted from saved session");
    display.file_diff_truncated.is_true() || (display.truncated_for_session.is_true() && says_so())
}

fn shell_output(json: Json) -> String {
    let display: ResultDisplay = json.parse();
    [display.output.string(), display.error.string()]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}

fn subagent(outcome: &mut Outcome, display: &ResultDisplay) {
    if display.status.is("background") {
        *outcome = Outcome::of(Status::Background);
    }
    match (&*display.terminate_reason.text(), status(&display.status.text())) {
        ("CANCELLED" | "ABORTED", _) | (_, Some(Status::Cancelled)) => {
            outcome.status = Some(Status::Cancelled)
        }
        ("" | "GOAL", None | Some(Status::Succeeded)) => {}
        _ => outcome.status = Some(Status::Failed),
    }
    if let Some(result) = display.result.string() {
        let answer = Json::new(&result).parse::<ResultDisplay>().response.string();
        outcome.show(Reply::Answer(answer.as_deref().unwrap_or(&result).into()));
    }
}

/// The calls that a subagent's display lists, for when its own log is not at hand.
pub fn activity(json: Json, agent: &'static dyn Agent, cx: &Context) -> Vec<Call> {
    let display: ResultDisplay = json.parse();
    let listed = display.tool_calls.or(display.recent_activity).list::<SubagentActivity>();
    let call = |entry: &SubagentActivity| {
        let mut tool = Tool::of(agent, &entry.name.or(entry.content).text());
        let arguments = entry.args.scalar();
        let id = entry.call_id.or(entry.id).text();
        let call = tool.describe(Call::new(&*id), Json::new(&arguments), cx);
        let status = status(&entry.status.text()).unwrap_or(Status::Unfinished);
        let mut outcome = tool.read_result(entry.error.or(entry.result_display), status, cx);
        read(&mut outcome, entry.result_display, tool.shape, &tool.file, cx);
        [call, tool.end(Call::new(id), outcome)]
    };
    listed.iter().filter(|entry| !entry.kind.is("thought")).flat_map(call).collect()
}

/// A grid of styled cells as text with colours.
fn screen(rows: Json) -> String {
    let mut text = String::new();
    for row in rows.items() {
        for cell in row.list::<Cell>() {
            let flags = [
                (cell.bold, ";1"),
                (cell.dim, ";2"),
                (cell.italic, ";3"),
                (cell.underline, ";4"),
                (cell.inverse, ";7"),
            ];
            text.push_str("\x1b[0");
            text.extend(flags.iter().filter(|flag| flag.0.is_true()).map(|flag| flag.1));
            if let Some(rgb) =
                cell.fg.text().strip_prefix('#').and_then(|hex| u32::from_str_radix(hex, 16).ok())
            {
                let [_, r, g, b] = rgb.to_be_bytes();
                let _ = write!(text, ";38;2;{r};{g};{b}");
            }
            text.push('m');
            text.push_str(&cell.text.text());
        }
        // Rows are padded, and an empty one must be empty to be trimmed.
        text.truncate(text.trim_end_matches(' ').trim_end_matches("\x1b[0m").len());
        text.push('\n');
    }
    text
}
