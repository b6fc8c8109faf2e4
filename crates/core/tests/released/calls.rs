//! Short ways to make calls and to read their rows.

use toolfold_core::{Call, Diff, Event, Layout, Row, Status, Transcript};

pub const WIDTH: usize = 80;

pub fn tool(name: &str, target: &str) -> Call {
    Call::new(format!("{name} {target}")).name(name).target(target).status(Status::Succeeded)
}

pub fn read(path: &str) -> Call {
    tool("ReadFile", path).output(format!("contents of {path}"))
}

pub fn grep(pattern: &str) -> Call {
    tool("Grep", pattern).output(format!("hits for {pattern}"))
}

pub fn shell(command: &str, output: &str) -> Call {
    Call::new(command).name("Shell").subject(command).status(Status::Succeeded).output(output)
}

pub fn edit(path: &str) -> Call {
    tool("Edit", path).diff(Diff::between(path, "old\n", "new\n"))
}

/// `line 1` to `line {count}`.
pub fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

pub fn texts(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| row.text().to_owned()).collect()
}

pub fn draw(calls: impl IntoIterator<Item = Call>) -> Vec<String> {
    texts(&Layout::new(WIDTH).group(calls))
}

/// The rows that have settled since the last call, without the empty ones.
pub fn settled(transcript: &mut Transcript) -> Vec<String> {
    let blocks = transcript.take_settled();
    let rows = blocks.iter().flat_map(|block| texts(&Layout::new(WIDTH).block(block)));
    rows.filter(|row| !row.is_empty()).collect()
}

pub fn live(transcript: &Transcript, height: usize) -> Vec<String> {
    texts(&Layout::new(WIDTH).live(transcript, height))
}

pub fn fed(events: impl IntoIterator<Item = impl Into<Event>>) -> Transcript {
    let mut transcript = Transcript::new();
    events.into_iter().for_each(|event| transcript.apply(event));
    transcript
}

/// A whole conversation.
pub fn play(events: impl IntoIterator<Item = impl Into<Event>>) -> Vec<String> {
    let mut transcript = fed(events);
    transcript.finish();
    settled(&mut transcript)
}

pub fn text(words: &str) -> Event {
    Event::Text(words.to_owned())
}
