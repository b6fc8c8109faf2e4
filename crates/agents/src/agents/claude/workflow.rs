//! A workflow's script starts agents that no call names. Their logs lie in a folder for each run.

use std::path::PathBuf;

use toolfold_core::{Call, Event, Status};

use super::Claude;
use crate::decode::{context::Context, markup, subagents::SubagentQuery, tool::Tool};

/// Within the folder that is named like the main log.
pub const RUNS: &str = "subagents/workflows";
/// The tool with which an agent answers if its script expects data.
const STRUCTURED_ANSWER: &str = "StructuredOutput";

/// The run that the result of a launch names.
pub fn run_in(result: &str) -> Option<String> {
    result.lines().find_map(|line| line.strip_prefix("Run ID: ")).map(|run| run.trim().to_owned())
}

/// Emits each agent of the run as a subagent within `path`, in the order of their start.
pub fn attach(run: &str, path: &[String], cx: &mut Context) {
    let is_a_name = run.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let (true, Some(logs)) = (is_a_name, cx.logs) else { return };
    let folder = PathBuf::from(logs.log().file_stem().unwrap_or_default()).join(RUNS).join(run);
    let files = logs.log().with_file_name(&folder).read_dir().into_iter().flatten().flatten();
    let mut agents: Vec<(String, Vec<Event>)> = files
        .filter_map(|file| {
            let name = file.file_name().into_string().ok()?;
            let id = name.strip_suffix(".jsonl").filter(|id| id.starts_with("agent-"))?;
            let query =
                SubagentQuery { directories: vec![folder.clone()], id, ..SubagentQuery::default() };
            Some((id.to_owned(), logs.read(&query)?))
        })
        .collect();
    // A run that is resumed has logs that were read for its first call.
    agents.retain(|(_, events)| !events.is_empty());
    agents.sort_by_cached_key(|(id, events)| {
        let start = events
            .iter()
            .find_map(|event| if let Event::Time(time) = event { Some(*time) } else { None });
        (start, id.clone())
    });
    for (id, mut events) in agents {
        let mut call = Tool::of(&Claude, "Agent").named(Call::new(&id)).status(Status::Running);
        if let Some(Event::Prompt(task)) =
            events.iter().find(|event| matches!(event, Event::Prompt(_)))
        {
            call = call.subject(markup::one_line(task));
        }
        let ended = Call::new(&id).status(ending(&events));
        events.retain(|event| !matches!(event, Event::Directory(_)));
        cx.emit_in(path, call);
        cx.emit_all_in(&[path, &[id]].concat(), events);
        cx.emit_in(path, ended);
    }
}

/// How an agent has ended, by the last thing in its log.
fn ending(events: &[Event]) -> Status {
    let status = events.iter().rev().find_map(|event| match event {
        Event::Error(_) => Some(Status::Failed),
        Event::Interrupted => Some(Status::Cancelled),
        Event::Text(_) => Some(Status::Succeeded),
        Event::Call(call) => call.view().name().map(|name| {
            if name == STRUCTURED_ANSWER { Status::Succeeded } else { Status::Unfinished }
        }),
        _ => None,
    });
    status.unwrap_or(Status::Unfinished)
}
