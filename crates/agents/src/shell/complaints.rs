//! Finds a program's complaint in output. A pipeline exits with the status of its last program, so
//! this can be the only sign that an earlier one failed.

use memchr::memmem;

/// A complaint is short, and its start tells all.
const LINE_BYTES: usize = 300;
const PATH_BYTES: usize = 40;
const SHELLS: [&str; 5] = ["bash", "zsh", "sh", "dash", "(eval)"];
const FAULTS: [&str; 12] = [
    "No such file",
    "no such file",
    "not found",
    "no matches found",
    "denied",
    "cannot",
    "can't",
    "error",
    "invalid",
    "illegal",
    "unknown",
    "unrecognized",
];
/// What the programs also say when nothing has gone wrong. `head` closes its pipe on purpose.
const REMARKS: [&str; 4] = ["inary file", "Broken pipe", "write error", "warning"];

/// Whether one of `programs`, or the shell, begins a line with a complaint. `output` can be text,
/// or JSON as it is written, so that a result that folds need not be unescaped.
pub(super) fn has_complaint(output: &str, programs: &[String]) -> bool {
    let names_fault = |line: &str| FAULTS.iter().any(|fault| line.contains(fault));
    let is_about_us = |line: &str| {
        line.contains("no matches found")
            || programs.iter().any(|name| line.contains(name.as_str()))
    };
    let of_program = |name: &String| match name.as_str() {
        "git" => lines_after(output, "fatal: ")
            .chain(lines_after(output, "usage: git "))
            .next()
            .is_some(),
        // In another language, the fault still follows a file's name and a colon.
        _ => lines_after(output, &format!("{name}: ")).any(|line| {
            (line.contains(": ") || names_fault(line))
                && !REMARKS.iter().any(|remark| line.contains(remark))
        }),
    };
    // A shell names itself with or without its path, so its lines are found by the name's end.
    let of_shell = |mark: &str| {
        memmem::find_iter(output.as_bytes(), mark).any(|at| {
            let colon = at + mark.len() - 1;
            let before =
                &output[output.floor_char_boundary(colon.saturating_sub(PATH_BYTES))..colon];
            let line = first_line(&output[colon + 1..]);
            let begins_here = |(offset, _): (usize, char)| {
                let path = &before[offset..];
                let name = path
                    .rsplit('/')
                    .next()
                    .filter(|_| path.starts_with('/') && !path.contains(' '));
                SHELLS.contains(&name.unwrap_or(path)) && begins_line(output, colon - path.len())
            };
            names_fault(line) && is_about_us(line) && before.char_indices().any(begins_here)
        })
    };
    // PowerShell goes on after an error, and prints it with this field.
    programs.iter().any(of_program)
        || of_shell("sh:")
        || of_shell("(eval):")
        || lines_after(output, "    + FullyQualifiedErrorId").next().is_some()
}

/// The rest of each line that begins with `start`.
fn lines_after<'a>(output: &'a str, start: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let length = start.len();
    let starts = memmem::find_iter(output.as_bytes(), start)
        .into_owned()
        .filter(|at| begins_line(output, *at));
    starts.map(move |at| first_line(&output[at + length..]))
}

fn begins_line(output: &str, at: usize) -> bool {
    let before = &output[..at];
    let opens_string =
        output.starts_with(['"', '[', '{']) && before.ends_with('"') && !before.ends_with("\\\"");
    before.is_empty() || before.ends_with('\n') || before.ends_with("\\n") || opens_string
}

fn first_line(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(LINE_BYTES)];
    text.split('\n').next().and_then(|line| line.split("\\n").next()).unwrap_or(text)
}
