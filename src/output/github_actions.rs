//! Keeps an agent's text from acting as a workflow command of GitHub Actions.
//!
//! The runner reads a step's stdout and stderr. It obeys a line that begins with `::` after any
//! blanks, and also the older form `##[name]`, anywhere in a line.

use std::{
    borrow::Cow,
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    sync::LazyLock,
};

use toolfold_core::Row;

static IS_RUNNER: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true"));

/// Whether the runner may be reading standard output. It does not read a file.
fn may_read_stdout() -> bool {
    let is_file = |out: same_file::Handle| out.as_file().metadata().is_ok_and(|out| out.is_file());
    *IS_RUNNER && !same_file::Handle::stdout().is_ok_and(is_file)
}

/// The place of one character in each of a line's commands, without which it is none.
fn triggers(line: &str) -> impl Iterator<Item = usize> {
    let words = line.trim_start();
    let first = words.starts_with("::").then_some(line.len() - words.len());
    first.into_iter().chain(line.match_indices("##[").map(|(at, _)| at + 2))
}

/// Under the runner, the row with a backslash in each command: `\::error::`, `##\[error]`.
pub fn defused(row: &Row) -> Cow<'_, Row> {
    if !*IS_RUNNER || triggers(row.text()).next().is_none() {
        return Cow::Borrowed(row);
    }
    let (mut triggers, mut safe, mut start) = (triggers(row.text()).peekable(), Row::new(), 0);
    for (text, style) in row.spans() {
        let mut done = 0;
        while let Some(at) = triggers.next_if(|at| *at < start + text.len()) {
            safe.push(&text[done..at - start], style);
            safe.push("\\", style);
            done = at - start;
        }
        safe.push(&text[done..], style);
        start += text.len();
    }
    Cow::Owned(safe)
}

/// Standard output for a document, which must be written in whole lines.
pub struct GuardedStdout {
    /// How it spells `:` and `[`, if the runner may be reading.
    escapes: Option<[&'static str; 2]>,
}

impl GuardedStdout {
    pub fn new(escapes: [&'static str; 2]) -> Self {
        Self { escapes: may_read_stdout().then_some(escapes) }
    }
}

impl Write for GuardedStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some([colon, bracket]) = self.escapes else {
            return io::stdout().write_all(bytes).map(|()| bytes.len());
        };
        let mut safe = String::with_capacity(bytes.len());
        for line in String::from_utf8_lossy(bytes).split_inclusive('\n') {
            let mut done = 0;
            for at in triggers(line) {
                safe.extend([
                    &line[done..at],
                    if line[at..].starts_with(':') { colon } else { bracket },
                ]);
                done = at + 1;
            }
            safe.push_str(&line[done..]);
        }
        io::stdout().write_all(safe.as_bytes()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// A patch must stay exact, so the runner is told to obey nothing until its end. Git skips the two
/// lines that say so.
pub fn shielded(patch: String) -> String {
    let has_command = || patch.split(['\n', '\r']).any(|line| triggers(line).next().is_some());
    if !may_read_stdout() || !has_command() {
        return patch;
    }
    let [high, low] = [0, 1].map(|half| RandomState::new().hash_one(half));
    let token = format!("{high:016x}{low:016x}");
    format!("::stop-commands::{token}\n{patch}::{token}::\n")
}
