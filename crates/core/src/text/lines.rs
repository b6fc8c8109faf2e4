//! Splits text into lines. The standard library's ways are much slower on short ones.

/// Like `split('\n')`.
pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

/// Like `split_inclusive('\n')`.
pub(crate) fn with_ends(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
        .filter(|line| !line.is_empty())
}

/// Like `split_terminator('\n')`.
pub(crate) fn without_ends(text: &str) -> impl Iterator<Item = &str> {
    with_ends(text).map(|line| line.strip_suffix('\n').unwrap_or(line))
}
