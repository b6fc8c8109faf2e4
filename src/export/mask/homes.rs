//! Home directories, which tell a user's name.

use std::{ops::Range, sync::LazyLock};

use regex::{Regex, bytes};

use super::pattern::{WordList, compile};

static AROUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(?:[A-Za-z]:|/mnt/[a-z])?/Users|(?:/var|/usr)?/home)/[^/\n]+|^/root\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Anyone's home on Windows, also as WSL and Git's shell spell it. A name may hold one space.
const ON_WINDOWS: &str = concat!(
    r"(?:\b[A-Za-z]:|(?:/mnt)?/[a-z])(?:\\\\|[\\/])Users(?:\\\\|[\\/])",
    r"(?:([\w.\x80-\xff-]+ [\w.\x80-\xff-]+)[\\/]|([\w\x80-\xff]+(?:[.~-][\w\x80-\xff]+)*))",
);
const ON_UNIX: &str = r"/(?:Users|home)/([\w]+(?:[.-]\w+)*)(?:[/\s]|$)";

/// These folders tell nobody's name.
static IMPERSONAL: WordList = WordList::new(
    "public default shared user username you me app node runner ubuntu linuxbrew vscode",
);

static MAY_BE_ON_WINDOWS: LazyLock<bytes::Regex> =
    LazyLock::new(|| compile(r"(?:\\|:/|/[a-z]/)Users"));
static ANY_ON_WINDOWS: LazyLock<bytes::Regex> = LazyLock::new(|| compile(ON_WINDOWS));
static ANY_ON_UNIX: LazyLock<bytes::Regex> = LazyLock::new(|| compile(ON_UNIX));

pub struct Homes {
    /// Each way to write a known one, and its user's name.
    spellings: Vec<(String, String)>,
    known: Option<Regex>,
    /// If the conversation's directory does not tell its user's home, any could be that one.
    is_user_known: bool,
}

impl Homes {
    pub fn new(own: &str, directory: &str) -> Self {
        let [own, directory] = [own, directory].map(|path| path.replace('\\', "/"));
        let other = AROUND.find(&directory).map_or("", |home| home.as_str());
        let mut spellings = Vec::new();
        for home in [own.trim_end_matches('/'), other] {
            if !home.contains('/') || home.contains('\n') {
                continue;
            }
            let user = || home.rsplit('/').next().unwrap_or(home).to_owned();
            spellings.push((home.to_owned(), user()));
            if !home.starts_with('/') {
                spellings.extend([r"\", r"\\"].map(|slash| (home.replace('/', slash), user())));
            }
            // Agents name a project's folder after its path.
            if home.matches('/').count() > 1 {
                spellings.push((home.replace(|c: char| !c.is_alphanumeric(), "-"), user()));
            }
        }
        spellings.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        let patterns: Vec<_> = spellings.iter().map(|(text, _)| regex::escape(text)).collect();
        let known = if patterns.is_empty() { None } else { Regex::new(&patterns.join("|")).ok() };
        Self { spellings, known, is_user_known: !other.is_empty() }
    }

    /// Where one stands, and whose it is. They are in order, and none overlaps another.
    pub fn find<'a>(&'a self, text: &'a str) -> Vec<(Range<usize>, &'a str)> {
        let mut found: Vec<_> = self.find_known(text).collect();
        if MAY_BE_ON_WINDOWS.is_match(text.as_bytes()) {
            found.extend(find_any(&ANY_ON_WINDOWS, text));
        }
        if !self.is_user_known && (text.contains("/Users/") || text.contains("/home/")) {
            found.extend(find_any(&ANY_ON_UNIX, text));
        }
        found.sort_by_key(|(bytes, _)| bytes.start);
        found.dedup_by(|next, first| next.0.start < first.0.end);
        found
    }

    fn find_known<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        self.known.iter().flat_map(|known| known.find_iter(text)).filter_map(|found| {
            let (spelling, user) = self.spellings.iter().find(|one| one.0 == found.as_str())?;
            let mut after = text[found.end()..].chars();
            let goes_on = match after.next() {
                Some('-') => spelling.contains(['/', '\\']),
                Some('.') => after.next().is_some_and(char::is_alphanumeric),
                next => next.is_some_and(|c| c.is_alphanumeric() || c == '_'),
            };
            // `/root` is also the end of many other paths.
            let is_inside = spelling.rfind('/') == Some(0) && ends_in_path(&text[..found.start()]);
            (!goes_on && !is_inside).then(|| (found.range(), user.as_str()))
        })
    }
}

fn find_any<'a>(
    pattern: &'a bytes::Regex,
    text: &'a str,
) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    pattern.captures_iter(text.as_bytes()).filter_map(|groups| {
        let (start, name) = (groups.get_match().start(), groups.get(1).or(groups.get(2))?);
        let user = text.get(name.range())?;
        (!IMPERSONAL.has(user) && !ends_in_path(&text[..start])).then(|| (start..name.end(), user))
    })
}

fn ends_in_path(before: &str) -> bool {
    !before.ends_with("\\n")
        && before.ends_with(|c: char| c.is_alphanumeric() || ".~<@})]".contains(c))
}
