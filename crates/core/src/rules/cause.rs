//! R10: which lines of a failure's output name its cause, and so survive a cut.
//!
//! This chooses among lines that would be hidden, and never makes a call a failure.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use memchr::memmem::Finder;

use crate::{
    Call, Category, Status,
    model::call::{CallReply, FirstOutput},
    rules::{fold, outcome::ScriptOutcome},
    script::{
        complaints,
        invocation::Invocation,
        verdicts::{self, Meaning, Verdict},
    },
    text::escape,
};

/// Later errors mostly follow from the first ones.
const MOST_CAUSES: usize = 3;
/// A program names an error early in its line, after at most a place, a time or a task's name.
const MOST_WORDS: usize = 8;
const MOST_BYTES: usize = 400;
const MOST_LINES_UNDER_PLACE: usize = 20;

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
    let (Status::Background, Category::Command, Some(CallReply::Output(body))) =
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

/// The indexes of the lines of `output` that a cut must keep: the first errors, with their places.
pub(crate) fn find(output: &str, failure: Certainty) -> Vec<usize> {
    let mut found = named_errors(output, failure);
    if failure == Certainty::Certain {
        let verdicts = verdicts::find(output);
        let is_specific = |verdict: &Verdict| verdict.tools.is_specific();
        found.extend(
            best(&verdicts, is_specific)
                .map(|verdict| verdict.index)
                .filter(|at| !found.contains(at)),
        );
        let lines: Vec<&str> = output.split('\n').collect();
        let first = found.iter().min().and_then(|error| place_above(&lines, *error));
        found.extend(first.filter(|at| !found.contains(at)));
    }
    found
}

/// The indexes of the first different lines of `output` that name an error.
fn named_errors(output: &str, failure: Certainty) -> Vec<usize> {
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

/// The line that a person would quote of a failed command: the failed test, or the error with its
/// place. `culprit` is the program that is asked about.
pub(crate) fn quote(
    call: &Call,
    outcome: &ScriptOutcome,
    culprit: Option<&Invocation>,
) -> Option<String> {
    let output = &**outcome.output;
    let lines =
        || output.lines().map(verdicts::shown).filter(|line| line.contains(char::is_alphabetic));
    let programs: Vec<String> =
        outcome.programs.iter().map(|program| program.invocation.program.clone()).collect();
    // What a failed read printed before is a file's text, which can hold anything.
    if fold::was_to_read(call) {
        return lines().find(|line| complaints::is_message(line, &programs)).map(Cow::into_owned);
    }
    let is_own = |verdict: &Verdict| culprit.is_some_and(|culprit| verdict.fit(culprit).is_some());
    let in_table = best(&outcome.verdicts, is_own)
        .or_else(|| best(&outcome.verdicts, |verdict| verdict.meaning != Meaning::Finding));
    let is_cause = |line: &Cow<str>| !verdicts::is_no_cause(line);
    let named = |certainty| {
        let mut found = named_errors(output, certainty);
        found.sort_unstable();
        found
            .into_iter()
            .filter_map(|at| output.split('\n').nth(at).map(verdicts::shown))
            .find(is_cause)
    };
    let reason =
        if call.outcome.is_failed_by_output { None } else { call.outcome.reason.as_deref() };
    // A task that runs alone is named only in the echo of its command and in its failure.
    let is_only_echoed = |task: &str| {
        let named = || lines().filter(|line| line.starts_with(task));
        named().any(|line| line[task.len()..].starts_with("$ "))
            && !named().any(|line| is_cause(&line))
    };
    // Tasks that run side by side put their names before their lines, and before their failure.
    let summing_up = outcome.verdicts.iter().rfind(|verdict| verdict.meaning == Meaning::Failed);
    let task = summing_up
        .and_then(|verdict| verdict.line.split_inclusive("] ").next())
        .filter(|task| task.starts_with('[') && task.ends_with("] "))
        .filter(|task| !is_only_echoed(task));
    let last_words = || {
        let before_end =
            lines().take_while(|line| summing_up.is_none_or(|verdict| verdict.line != *line));
        before_end
            .filter(|line| line.starts_with(task.unwrap_or_default()) && is_cause(line))
            .last()
    };
    (in_table.map(|verdict| Cow::from(&verdict.line)))
        .or_else(|| named(Certainty::Possible))
        .or_else(|| named(Certainty::Certain))
        .or(reason.map(Cow::from))
        .or_else(|| lines().filter(|line| has_fault_word(line)).find(is_cause))
        .or_else(last_words)
        .or(summing_up.filter(|verdict| verdict.is_count()).map(|verdict| Cow::from(&verdict.line)))
        .map(Cow::into_owned)
}

/// Among the chosen verdicts, the first that says best why a run failed.
fn best(verdicts: &[Verdict], is_chosen: impl Fn(&Verdict) -> bool) -> Option<&Verdict> {
    let first =
        |meaning| verdicts.iter().find(|verdict| verdict.meaning == meaning && is_chosen(verdict));
    let first =
        [Meaning::Cause, Meaning::NeverStarted, Meaning::Finding].into_iter().find_map(first)?;
    let is_alike =
        |verdict: &&Verdict| (verdict.meaning, verdict.tools) == (first.meaning, first.tools);
    verdicts
        .iter()
        .filter(is_alike)
        .filter(|verdict| is_chosen(verdict))
        .min_by_key(|verdict| verdict.row)
}

fn has_fault_word(line: &str) -> bool {
    const WORDS: &str = "error, fail, unknown, invalid, cannot, can't, could not, couldn't, unable, not found, missing, denied, refused, timed out, no such";
    let start = line[..line.floor_char_boundary(MOST_BYTES)].to_ascii_lowercase();
    WORDS.split(", ").any(|word| start.contains(word))
}

/// The line that names the file of an indented error, as linters put it above their findings.
fn place_above(lines: &[&str], error: usize) -> Option<usize> {
    let is_indented = |at: &usize| {
        lines[*at].trim().is_empty() || escape::strip(lines[*at]).starts_with([' ', '\t'])
    };
    let above = (0..=error).rev().take(MOST_LINES_UNDER_PLACE).find(|at| !is_indented(at))?;
    let heading = verdicts::shown(lines[above]);
    let file = heading.split([' ', ':']).next()?.rsplit(['/', '\\']).next()?;
    (above < error && file.contains('.') && !file.ends_with('.')).then_some(above)
}
