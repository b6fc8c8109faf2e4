//! Shows the commands that run in the background, with the end of their output so far.

use std::path::Path;

use toolfold_agents::internal::input::file_end;
use toolfold_core::{Call, Layout, Row, Status, Style, internal::CallDetails};

use crate::chat::context::ChatContext;

const TAIL_BYTES: u64 = 16 * 1024;
const TAIL_LINES: usize = 15;

pub fn rows(context: &ChatContext, layout: &Layout) -> Vec<Row> {
    let mut rows = vec![Row::new()];
    for (command, call) in context.background_commands() {
        let output = match &command.output_file {
            Some(file) => file_end(Path::new(file), TAIL_BYTES)
                .unwrap_or_else(|error| format!("(its output cannot be read: {error})")),
            None => call.view().result_text(),
        };
        let job = Call::new("").name("Shell").subject(call.view().subject().unwrap_or_default());
        rows.extend(
            layout.group([job.awaits_end().status(Status::Background).output(tail(&output))]),
        );
    }
    rows.extend(
        layout.wrap(&Row::styled("To stop one, ask the agent. /stop ends all.", Style::DIM)),
    );
    rows
}

fn tail(output: &str) -> String {
    let lines: Vec<&str> = output.lines().collect();
    match lines.len().saturating_sub(TAIL_LINES) {
        0 => output.to_owned(),
        first => format!("(earlier lines are left out)\n{}", lines[first..].join("\n")),
    }
}
