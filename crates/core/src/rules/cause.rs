//! R10: which lines of a failure's output name its cause, and so survive a cut.
//!
//! This chooses among lines that would be hidden, and never makes a call a failure.

use std::{ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use crate::{
    Call, Category, Status, Style,
    model::call::{FirstOutput, Reply},
    text::{escape, terminal},
};

/// Later errors mostly follow from the first ones.
const MOST_CAUSES: usize = 3;
/// A program names an error early in its line, after at most a place, a time or a task's name.
const MOST_WORDS: usize = 8;
const MOST_BYTES: usize = 400;

/// Every line that [`names_error`] accepts holds one of these. Searching for them first is about
/// twenty times as fast as reading each line.
const ERROR_MARKS: [&[u8]; 10] = [
    b"rror",
    b"ERR",
    b"FA",
    b"fatal",
    b"panic",
    b"xception",
    b"CONFLICT",
    b"not ok",
    b"Segm",
    // How `✗`, `✘` and `✕` begin.
    b"\xe2\x9c",
];
/// With those, the same for [`hints_at_error`].
const HINT_MARKS: [&[u8]; 6] =
    [b": ", "×".as_bytes(), b"No such", b"not found", b"denied", b"refused"];

static FINDERS: LazyLock<Vec<Finder>> =
    LazyLock::new(|| ERROR_MARKS.into_iter().chain(HINT_MARKS).map(Finder::new).collect());

/// What is known of a call whose output may hold a cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    Certain,
    /// The exit code is only that of the last program, as in `make 2>&1 | tail -99`, or is missing.
    Possible,
}

impl Certainty {
    pub fn of(call: &Call) -> Option<Self> {
        let is_compound =
            || call.request.subject.as_ref().is_some_and(|text| text.contains(['|', ';', '\n']));
        match call.state() {
            Status::Failed => Some(Self::Certain),
            _ if call.kind() != Category::Command => None,
            Status::Background => Some(Self::Possible),
            status => (status.is_stopped() || is_compound()).then_some(Self::Possible),
        }
    }
}

/// The output so far, if `call` is a command in the background that has some.
pub(crate) fn first_output(call: &Call) -> Option<FirstOutput> {
    let (Status::Background, Category::Command, Some(Reply::Output(body))) =
        (call.state(), call.kind(), &call.outcome.reply)
    else {
        return None;
    };
    Some(if find(&body.text(), Certainty::Possible).is_empty() {
        FirstOutput::Harmless(body.clone())
    } else {
        FirstOutput::NamesError
    })
}

/// The indexes of the first different lines of `output` that name an error.
pub(crate) fn find(output: &str, failure: Certainty) -> Vec<usize> {
    let (mut errors, mut hints) = (Vec::new(), Vec::new());
    let mut has_verdict = false;
    let finders =
        if failure == Certainty::Certain { &FINDERS[..] } else { &FINDERS[..ERROR_MARKS.len()] };
    for bytes in lines_with_any(finders, output.as_bytes()) {
        let (at, line) = (bytes.start, &output[bytes]);
        // A progress bar may have stood in the line before.
        let line = line.trim_end();
        let line = &line[memchr::memrchr(b'\r', line.as_bytes()).map_or(0, |at| at + 1)..];
        let start = escape::strip(&line[..line.floor_char_boundary(MOST_BYTES)]);
        let found = if names_error(&start) {
            // Tests print errors that they expect, so the first verdict always gets a place.
            if !has_verdict && is_verdict(&start) {
                has_verdict = true;
                errors.truncate(MOST_CAUSES - 1);
            }
            &mut errors
        } else if failure == Certainty::Certain && errors.is_empty() && hints_at_error(&start) {
            &mut hints
        } else {
            continue;
        };
        if found.len() < MOST_CAUSES && found.iter().all(|&(_, known)| known != line) {
            found.push((at, line));
        }
        if has_verdict && errors.len() == MOST_CAUSES {
            break;
        }
    }
    // Hints must not crowd out a line that is clear.
    hints.truncate(if errors.is_empty() { MOST_CAUSES } else { 1 });
    let index = |(start, _)| memchr::memchr_iter(b'\n', &output.as_bytes()[..start]).count();
    hints.into_iter().chain(errors).map(index).collect()
}

fn lines_with_any(finders: &[Finder], text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut hits: Vec<Option<usize>> = finders.iter().map(|finder| finder.find(text)).collect();
    std::iter::from_fn(move || {
        let first = *hits.iter().flatten().min()?;
        let start = memchr::memrchr(b'\n', &text[..first]).map_or(0, |newline| newline + 1);
        let end = memchr::memchr(b'\n', &text[first..]).map_or(text.len(), |length| first + length);
        for (hit, finder) in hits.iter_mut().zip(finders) {
            if hit.is_some_and(|at| at < end) {
                *hit = finder.find(&text[end..]).map(|at| end + at);
            }
        }
        Some(start..end)
    })
}

/// Whether a line reports an error in the words of a compiler, a runtime or a test runner.
fn names_error(line: &str) -> bool {
    let is_quoted_code = line.trim_start().starts_with(['+', '>']);
    if is_quoted_code || (line.starts_with([' ', '\t']) && line.ends_with([';', ',', '{'])) {
        return false;
    }
    let mut words = line.split_ascii_whitespace().take(MOST_WORDS).peekable();
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        match word {
            // A comment, or a test that passed and has an error in its name.
            "//" | "#" | "✓" | "✔" | "ok" | "PASS" | "PASS:" | "RUN" => return false,
            _ if word.starts_with('`') || word.contains('"') => return false,
            "FAIL" | "FAIL:" | "FAILED" | "FAILED:" if next == "0" => return false,
            "FAIL" | "FAIL:" | "FAILED" | "FAILED:" | "[FAIL]" | "[FAILED]" | "✗" | "✘" | "✕"
            | "error:" | "ERROR:" | "ERR!" | "fatal:" | "FATAL:" | "panic:" | "CONFLICT" => {
                return true;
            }
            "error" if is_error_code(next) => return true,
            _ if is_error_label(word) => return true,
            _ => {}
        }
        if matches!(
            (word, next),
            ("panicked", "at") | ("not", "ok") | ("Exception", "in") | ("Segmentation", "fault")
        ) {
            return true;
        }
    }
    false
}

/// Whether a line that names an error says that a test has failed or the program has crashed.
fn is_verdict(line: &str) -> bool {
    ["FAIL", "panic", "not ok", "✗", "✘", "✕"].iter().any(|word| line.contains(word))
}

/// `TypeError:`, `java.io.IOException:`, `error[E0308]:`, or the like.
fn is_error_label(word: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | '_'));
    let class = word.strip_suffix("Error:").or_else(|| word.strip_suffix("Exception:"));
    // `onError:` is a field, where `socket.gaiError:` is a class.
    let is_class = |name: &str| name.contains('.') || !name.starts_with(char::is_lowercase);
    class.is_some_and(|name| is_name(name) && is_class(name))
        || word.starts_with("error[")
        || word.starts_with("##[error]")
}

/// `TS2345:` or `CS1002:`.
fn is_error_code(word: &str) -> bool {
    let digits = word.strip_suffix(':').unwrap_or_default().trim_start_matches(char::is_uppercase);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a line may be the cause, given that the call has failed.
fn hints_at_error(line: &str) -> bool {
    const COMPLAINTS: [&str; 6] = [
        "unknown flag: ",
        "unrecognized arguments: ",
        "No such file or directory",
        "command not found",
        "Permission denied",
        "Connection refused",
    ];
    let is_hint =
        |word: &str| matches!(word, "ERROR" | "[ERROR]" | "FATAL" | "×") || is_place(word);
    let is_mild = line.contains("warning:") || line.contains("note:");
    !is_mild
        && (line.split_ascii_whitespace().take(MOST_WORDS).any(is_hint)
            || COMPLAINTS.iter().any(|complaint| line.contains(complaint)))
}

/// `cart.go:12:5:`, which is all that some compilers and linters put before an error.
fn is_place(word: &str) -> bool {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let mut parts = word.strip_suffix(':').unwrap_or_default().rsplit(':');
    parts.by_ref().take(2).all(is_number) && parts.next().is_some_and(|file| file.contains('.'))
}

/// Test runners and linters sum up within this many lines of the end.
const CLOSING_LINES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
    Unclear,
}

/// A line as a terminal would show it.
fn shown(line: &str) -> String {
    let line = line.trim_end();
    let line = line.rsplit('\r').next().unwrap_or(line);
    let row = terminal::interpret(line, &mut Style::default());
    row.text().trim().to_owned()
}

pub(crate) fn closing_lines(output: &str) -> impl Iterator<Item = String> {
    output.lines().rev().map(shown).filter(|line| !line.is_empty()).take(CLOSING_LINES)
}

/// What a line such as `3 passed, 1 failed` or `Found 2 errors` says.
pub(crate) fn tally(line: &str) -> Option<Verdict> {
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

/// The line that says why a command failed: the first that names an error, or else one near the end.
/// Unless the output `ends_with_it`, its last line may be that of another program, which went well.
pub(crate) fn quote(output: &str, ends_with_it: bool) -> Option<String> {
    let first = |failure| {
        let at = find(output, failure).into_iter().min()?;
        output.split('\n').nth(at).map(shown)
    };
    // `FAIL cart [build failed]` only points at the compiler's words above it.
    let named = first(Certainty::Possible).filter(|line| !line.ends_with("failed]"));
    let closing = |is_it: fn(&str) -> bool| closing_lines(output).find(|line| is_it(line));
    let is_own = ends_with_it || closing_lines(output).count() <= 3;
    named
        .or_else(|| first(Certainty::Certain))
        .or_else(|| closing(|line| tally(line) == Some(Verdict::Failed)))
        .or_else(|| {
            closing(|line| line.split_once(' ').is_some_and(|(word, _)| word.ends_with(':')))
        })
        .or_else(|| is_own.then(|| closing(|line| line.contains(char::is_alphabetic)))?)
}
