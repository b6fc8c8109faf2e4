//! Private keys, of which an output or a diff may show any part.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{pattern::compile, values::count};

static MARK: LazyLock<Regex> =
    LazyLock::new(|| compile(r"-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"));
static BASE64: LazyLock<Regex> = LazyLock::new(|| compile(r"[A-Za-z0-9+/]{16,}=*"));

/// The length of a full line in PEM, in OpenSSH's format and in MIME.
const WIDTHS: [usize; 3] = [64, 70, 76];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    if text.contains("PRIVATE KEY") {
        find_marked(text, found);
    }
    find_unmarked(text, found);
}

/// What lies between a key's marks. Output and diffs may hold only one of the two.
fn find_marked(text: &str, found: &mut Vec<Range<usize>>) {
    let mut marks = MARK.find_iter(text.as_bytes()).peekable();
    let mut free = 0;
    while let Some(mark) = marks.next() {
        let body = if mark.as_bytes().starts_with(b"-----BEGIN") {
            let next = marks.peek().map_or(text.len(), |next| next.start());
            let end = marks.next_if(|next| next.as_bytes().starts_with(b"-----END"));
            free = end.map_or(mark.end(), |end| end.end());
            key_after(text, mark.end()..next, end.is_some())
        } else {
            key_before(text, std::mem::replace(&mut free, mark.end())..mark.start())
        };
        found.extend(body);
    }
}

/// The most bytes between two lines of a key, for quotes, indents, line numbers or a file's name,
/// and the most before the first, for headers.
const MOST_BETWEEN: usize = 100;
const MOST_HEADERS: usize = 200;

fn runs(text: &str, within: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let offset = within.start;
    let runs = BASE64.find_iter(text[within.clone()].as_bytes());
    runs.map(move |run| offset + run.start()..offset + run.end())
}

fn key_after(text: &str, within: Range<usize>, is_closed: bool) -> Option<Range<usize>> {
    let mut runs = runs(text, &within);
    let mut key = runs.next().filter(|first| first.start - within.start <= MOST_HEADERS)?;
    // Code that only names the marks has long words too.
    let start = &text[key.clone()];
    if start.len() < 40 && !start.starts_with("MI") && !start.contains(|c: char| c.is_ascii_digit())
    {
        return None;
    }
    for run in runs {
        if run.start - key.end > MOST_BETWEEN {
            break;
        }
        key.end = run.end;
    }
    // The last line can be of any length.
    if is_closed && within.end - key.end <= MOST_BETWEEN {
        key.end = within.end;
    }
    Some(key)
}

fn key_before(text: &str, within: Range<usize>) -> Option<Range<usize>> {
    let mut start = within.end;
    let runs: Vec<_> = runs(text, &within).filter(|run| run.len() >= 40).collect();
    for run in runs.into_iter().rev() {
        if start - run.end > MOST_BETWEEN {
            break;
        }
        start = run.start;
    }
    (start < within.end).then_some(start..within.end)
}

/// Lines that look like the middle of a key, unless a mark beside them says what else they are.
fn find_unmarked(text: &str, found: &mut Vec<Range<usize>>) {
    if !has_full_line(text) {
        return;
    }
    let whole = 0..text.len();
    let lines: Vec<_> = runs(text, &whole).filter(|run| is_noise(&text[run.clone()])).collect();
    let are_neighbours = |above: &Range<usize>, below: &Range<usize>| {
        let between = &text[above.end..below.start];
        between.len() <= MOST_BETWEEN
            && between.contains(['\n', '\\'])
            && !between.contains("-----")
    };
    for block in lines.chunk_by(are_neighbours) {
        let bytes = block[0].start..block[block.len() - 1].end;
        let before =
            &text[text.floor_char_boundary(bytes.start.saturating_sub(MOST_BETWEEN))..bytes.start];
        let after = &text[bytes.end..text.floor_char_boundary(bytes.end + MOST_BETWEEN)];
        let is_public = [before, after].iter().any(|beside| {
            ["CERTIFICATE-", "REQUEST-", "PUBLIC KEY", "SIGNATURE-"]
                .iter()
                .any(|mark| beside.contains(mark))
        });
        let is_key = match block.iter().filter(|line| is_full(&text[(*line).clone()])).count() {
            0 => false,
            1 => {
                let lead = before.rsplit('\n').next().unwrap_or(before);
                !lead.contains(|c: char| {
                    c.is_alphabetic() || c.is_ascii_punctuation() && !"+-:".contains(c)
                })
            }
            _ => true,
        };
        if is_key && !is_public {
            found.push(bytes);
        }
    }
}

/// Each full line covers one of the few places that this looks at.
fn has_full_line(text: &str) -> bool {
    let is_base64 = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    (0..text.len()).step_by(WIDTHS[0]).any(|at| {
        let (before, after) = text.as_bytes().split_at(at);
        let start = at - before.iter().rev().take(100).take_while(is_base64).count();
        let end = at + after.iter().take(100).take_while(is_base64).count();
        (WIDTHS[0]..100).contains(&(end - start)) && is_noise(&text[start..end])
    })
}

/// A diff's `+` and the `n` of an escaped line break look like a part of the line.
fn is_full(line: &str) -> bool {
    WIDTHS.contains(&line.len())
        || line.starts_with(['+', 'n']) && WIDTHS.contains(&(line.len() - 1))
}

/// Unlike a hash in hexadecimal, a path or a long name, it has about as many capitals as not.
fn is_noise(run: &str) -> bool {
    count(run, u8::is_ascii_uppercase) * 4 >= run.len()
        && count(run, u8::is_ascii_lowercase) * 8 >= run.len()
}
