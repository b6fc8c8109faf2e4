//! Reads from a command's output how it fared, where a pipe has hidden its exit code.

use super::script::Output;
use crate::rules::cause::{self, Certainty, Verdict, closing_lines, tally};

/// How a program fared whose exit code is lost. Tests log errors that they expect, so a closing
/// count outweighs a line that names one.
pub(super) fn of_output(output: &str, passed_through: Output) -> Verdict {
    let (mut counts_passes, mut says_ok) = (false, false);
    for line in closing_lines(output) {
        match tally(&line) {
            Some(Verdict::Failed) => return Verdict::Failed,
            Some(_) => counts_passes = true,
            // An error after the count is that of a later step.
            None if !counts_passes && !cause::find(&line, Certainty::Possible).is_empty() => {
                return Verdict::Failed;
            }
            None => says_ok |= matches!(line.split(' ').next(), Some("ok" | "OK" | "PASS")),
        }
    }
    match passed_through {
        _ if counts_passes => Verdict::Passed,
        _ if !cause::find(output, Certainty::Possible).is_empty() => Verdict::Failed,
        _ if says_ok || output.trim().is_empty() && passed_through == Output::Start => {
            Verdict::Passed
        }
        // Such lines may be complaints, or may not.
        Output::End if cause::find(output, Certainty::Certain).is_empty() => Verdict::Passed,
        _ => Verdict::Unclear,
    }
}
