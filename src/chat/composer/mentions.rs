//! The files that a message refers to: with `@path`, or by the path of an image that was dropped.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::pastes;
use crate::{chat::effect::FileMention, platform};

const IMAGE_ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".gif", ".webp"];
/// A message with more paths is a listing, so the rest are not attached.
const MOST_MENTIONS: usize = 100;
const PUNCTUATION: [char; 7] = ['.', ',', ';', ':', '?', '!', ')'];

/// A path as terminals drop it: in quotes, or with backslashes before its spaces.
static DROPPED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"(?:^|\s)((?:'[/~][^'\n]*'|"[/~][^"\n]*"|/|~/|file://)(?:\\.|'[^'\s][^'\n]*'|\S)*)"#,
    )
    .ok()
});

/// How a path is written in a prompt.
pub fn spell(path: &str) -> String {
    if !path.contains(char::is_whitespace) && !path.starts_with(['"', '\'']) {
        return format!("@{path}");
    }
    if path.contains('"') { format!("@'{path}'") } else { format!("@\"{path}\"") }
}

/// What `line` refers to, whether it exists or not. `pasted` has the short texts pasted into it.
pub fn find(line: &str, pasted: &[String]) -> Vec<FileMention> {
    let starts = line
        .match_indices('@')
        .map(|(at, _)| at)
        .filter(|at| line[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '('));
    let marked = starts.map(|at| {
        let rest = &line[at + 1..];
        let word = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
            _ => rest.split(char::is_whitespace).next(),
        };
        let word = word.unwrap_or_default();
        let readings = [word, word.trim_end_matches(PUNCTUATION)].map(str::to_owned).into();
        FileMention { readings, is_bare: false }
    });
    let pasted = pasted.iter().map(|text| text.trim()).filter(|text| line.contains(text));
    // A long text is a pasted log: its paths were not dragged into the terminal.
    let typed = if pastes::is_long(line) { "" } else { line };
    let dropped = (DROPPED.iter().flat_map(|pattern| pattern.captures_iter(typed)))
        .filter_map(|found| Some(found.get(1)?.as_str().trim_end_matches(PUNCTUATION)));
    marked.chain(pasted.chain(dropped).filter_map(image)).take(MOST_MENTIONS).collect()
}

fn image(word: &str) -> Option<FileMention> {
    let unquoted =
        platform::split_words(word).filter(|words| words.len() == 1).map(|words| words.concat());
    let of_uri = Url::parse(word)
        .ok()
        .filter(|uri| uri.scheme() == "file")
        .and_then(|uri| uri.to_file_path().ok()?.into_os_string().into_string().ok());
    let is_image =
        |path: &String| IMAGE_ENDINGS.iter().any(|end| path.to_lowercase().ends_with(end));
    let readings: Vec<String> =
        [of_uri, unquoted, Some(word.to_owned())].into_iter().flatten().filter(is_image).collect();
    (!readings.is_empty()).then_some(FileMention { readings, is_bare: true })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_readings(line: &str) -> Vec<String> {
        find(line, &[]).into_iter().map(|mention| mention.readings[0].clone()).collect()
    }

    #[test]
    fn any_name_is_found_as_it_was_spelt_and_an_address_is_no_mention() {
        for name in ["a b.txt", "ü/[id].tsx", "say \"hi\".md", "it's here", "'quoted'"] {
            assert_eq!(first_readings(&format!("me@c.rs, see {} now", spell(name))), [name]);
        }
    }

    #[test]
    fn an_image_is_found_however_the_terminal_drops_it() {
        for dropped in [r"/a/b\ c.PNG", "'/a/b c.PNG'", "\"/a/b c.PNG\"", "file:///a/b%20c.PNG"] {
            assert_eq!(first_readings(&format!("what's {dropped}? Isn't it")), ["/a/b c.PNG"]);
        }
        assert!(first_readings("delete logo.png, /a/b.txt and https://a.org/b.png").is_empty());
    }
}
