//! Finds a program's complaint in output. A pipeline exits with the status of its last program, so
//! this can be the only sign that an earlier one failed.

use memchr::memmem;

/// A complaint is short, and its start tells all.
const LINE_BYTES: usize = 300;
const PATH_BYTES: usize = 40;
const SHELLS: [&str; 6] = ["bash", "zsh", "sh", "dash", "fish", "(eval)"];
const FAULTS: &[&str] = &[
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
    "requires an argument",
    // What GNU's and BSD's programs say of a malformed pattern.
    "Unmatched ",
    "Invalid ",
    "railing backslash",
    "not balanced",
    "unbalanced",
    "empty (sub)expression",
    "character class syntax",
    "missing closing",
    "missing terminating",
    "unmatched closing",
    "does not follow a repeatable",
    "nothing to repeat",
    "not fixed length",
    "expression too big",
];
/// What the programs also say when nothing has gone wrong. `head` closes its pipe on purpose.
const REMARKS: [&str; 4] = ["inary file", "Broken pipe", "write error", "warning"];
/// How a program begins the lines in which it does not name itself, and whether such a line alone
/// proves a failure. A file that it prints may well hold `error: `.
const UNNAMED: [(&str, &str, bool); 4] = [
    ("git", "fatal: ", true),
    ("git", "usage: git ", true),
    ("git", "error: ", false),
    ("rg", "error: ", false),
];

/// Whether one of `programs`, or the shell, begins a line with a complaint. `output` can be text,
/// or JSON as it is written, so that a result that folds need not be unescaped.
pub fn has_complaint(output: &str, programs: &[String]) -> bool {
    messages(output, programs).any(|is_complaint| is_complaint)
}

/// Whether one of `programs`, or the shell, says this line itself, rather than having read it.
pub(crate) fn is_message(line: &str, programs: &[String]) -> bool {
    messages(line, programs).next().is_some()
}

/// For each line that one of `programs` or the shell says itself, whether it is a complaint.
fn messages<'a>(output: &'a str, programs: &'a [String]) -> impl Iterator<Item = bool> {
    let names_fault = |line: &str| FAULTS.iter().any(|fault| line.contains(fault));
    let of_programs = programs.iter().flat_map(move |name| {
        let named = lines_after(output, &format!("{name}: ")).map(move |line| {
            // In another language, the fault still follows a file's name and a colon.
            name != "git"
                && (line.contains(": ") || names_fault(line))
                && !REMARKS.iter().any(|remark| line.contains(remark))
        });
        let unnamed = UNNAMED.iter().filter(move |(program, ..)| program == name);
        named.chain(unnamed.flat_map(move |&(_, start, is_complaint)| {
            lines_after(output, start).map(move |_| is_complaint)
        }))
    });
    let of_shell = shell_lines(output).map(move |line| {
        let is_about_us = programs.iter().any(|name| line.contains(name.as_str()));
        names_fault(line) && (is_about_us || line.contains("no matches found"))
    });
    // PowerShell goes on after an error, and prints it with this field.
    let of_powershell = lines_after(output, "    + FullyQualifiedErrorId").map(|_| true);
    of_programs.chain(of_shell).chain(of_powershell)
}

/// The rest of each line that begins with a shell's name. That comes with or without its path, so
/// the lines are found by the name's end.
fn shell_lines(output: &str) -> impl Iterator<Item = &str> {
    let colons = ["sh:", "(eval):"]
        .into_iter()
        .flat_map(|mark| memmem::find_iter(output.as_bytes(), mark).map(|at| at + mark.len() - 1));
    let follows_shell = |&colon: &usize| {
        let before = &output[output.floor_char_boundary(colon.saturating_sub(PATH_BYTES))..colon];
        before.char_indices().map(|(offset, _)| &before[offset..]).any(|path| {
            let name = match path.rsplit_once('/') {
                Some((_, name)) if path.starts_with('/') && !path.contains(' ') => name,
                _ => path,
            };
            SHELLS.contains(&name) && begins_line(output, colon - path.len())
        })
    };
    colons.filter(follows_shell).map(|colon| first_line(&output[colon + 1..]))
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
