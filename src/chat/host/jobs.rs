//! Shows the commands that run in the background, with the end of their output so far.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use toolfold_core::{Call, Layout, Row, Status, Style, internal::CallDetails};

use crate::chat::context::ChatContext;

const TAIL_BYTES: u64 = 16 * 1024;
const TAIL_LINES: usize = 15;

pub fn rows(context: &ChatContext, layout: &Layout) -> Vec<Row> {
    let mut rows = vec![Row::new()];
    for (command, call) in context.background_commands() {
        let output = match &command.output_file {
            Some(file) => end_of(Path::new(file))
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

fn end_of(path: &Path) -> io::Result<String> {
    // Opening a pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is no file"));
    }
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(metadata.len().saturating_sub(TAIL_BYTES)))?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
