//! Reads from a command's output how it fared, where a pipe has hidden its exit code, and why.

use super::script::Output;
use crate::{
    Style,
    rules::cause::{self, Failure},
    text::terminal,
};

/// Test runners and linters sum up within this many lines of the end.
const CLOSING_LINES: usize = 12;
const MOST_LINE_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Passed,
    Failed,
    Unclear,
}

/// A line as a terminal would show it.
fn shown(line: &str) -> String {
    let line = line.trim_end();
    let line = line.rsplit('\r').next().unwrap_or(line);
    let row = terminal::interpret(
        &line[..line.floor_char_boundary(MOST_LINE_BYTES)],
        &mut Style::default(),
    );
    row.text().trim().to_owned()
}

fn closing_lines(output: &str) -> impl Iterator<Item = String> {
    output.lines().rev().map(shown).filter(|line| !line.is_empty()).take(CLOSING_LINES)
}

/// What a line such as `3 passed, 1 failed` or `Found 2 errors` says.
fn tally(line: &str) -> Option<Verdict> {
    let words: Vec<&str> =
        line.split([' ', ',', ';', '.', '(', ')']).filter(|word| !word.is_empty()).collect();
    let verdicts = words.windows(2).filter_map(|pair| {
        let count = pair[0].parse::<u32>().ok()?;
        match pair[1].trim_end_matches(':') {
            "failed" | "failing" | "failure" | "failures" | "error" | "errors" | "issues" => {
                Some(if count > 0 { Verdict::Failed } else { Verdict::Passed })
            }
            "passed" | "passing" if count > 0 => Some(Verdict::Passed),
            _ => None,
        }
    });
    verdicts.max_by_key(|verdict| *verdict == Verdict::Failed)
}

/// How a program fared whose exit code is lost. Tests log errors that they expect, so a closing
/// count outweighs a line that names one.
pub(super) fn of_output(output: &str, passed_through: Output) -> Verdict {
    let (mut counts_passes, mut says_ok) = (false, false);
    for line in closing_lines(output) {
        match tally(&line) {
            Some(Verdict::Failed) => return Verdict::Failed,
            Some(_) => counts_passes = true,
            // An error after the count is that of a later step.
            None if !counts_passes && !cause::find(&line, Failure::Possible).is_empty() => {
                return Verdict::Failed;
            }
            None => says_ok |= matches!(line.split(' ').next(), Some("ok" | "OK" | "PASS")),
        }
    }
    match passed_through {
        _ if counts_passes => Verdict::Passed,
        _ if !cause::find(output, Failure::Possible).is_empty() => Verdict::Failed,
        _ if says_ok || output.trim().is_empty() && passed_through == Output::Start => {
            Verdict::Passed
        }
        // Such lines may be complaints, or may not.
        Output::End if cause::find(output, Failure::Certain).is_empty() => Verdict::Passed,
        _ => Verdict::Unclear,
    }
}

/// The line that says why a command failed: the first that names an error, or else one near the end.
/// Unless the output `ends_with_it`, its last line may be that of another program, which went well.
pub(super) fn cause(output: &str, ends_with_it: bool) -> Option<String> {
    let first = |failure| {
        let at = cause::find(output, failure).into_iter().min()?;
        output.split('\n').nth(at).map(shown)
    };
    // `FAIL cart [build failed]` only points at the compiler's words above it.
    let named = first(Failure::Possible).filter(|line| !line.ends_with("failed]"));
    let closing = |is_it: fn(&str) -> bool| closing_lines(output).find(|line| is_it(line));
    let is_own = ends_with_it || closing_lines(output).count() <= 3;
    named
        .or_else(|| first(Failure::Certain))
        .or_else(|| closing(|line| tally(line) == Some(Verdict::Failed)))
        .or_else(|| {
            closing(|line| line.split_once(' ').is_some_and(|(word, _)| word.ends_with(':')))
        })
        .or_else(|| closing(|line| line.contains(char::is_alphabetic)).filter(|_| is_own))
}
