//! Home directories, which tell a user's name.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

static AROUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(?:[A-Za-z]:|/mnt/[a-z])?/Users|(?:/var|/usr)?/home)/[^/\n]+|^/root\b";
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct Homes {
    /// Each way to write one, and which one it is.
    spellings: Vec<(String, usize)>,
    any: Option<Regex>,
}

impl Homes {
    pub fn new(own: &str, directory: &str) -> Self {
        let [own, directory] = [own, directory].map(|path| path.replace('\\', "/"));
        let other = AROUND.find(&directory).map_or("", |home| home.as_str());
        let mut spellings = Vec::new();
        for (number, home) in [own.trim_end_matches('/'), other].into_iter().enumerate() {
            if !home.contains('/') || home.contains('\n') {
                continue;
            }
            spellings.push((home.to_owned(), number));
            if !home.starts_with('/') {
                spellings.extend([r"\", r"\\"].map(|slash| (home.replace('/', slash), number)));
            }
            // Agents name a project's folder after its path.
            if home.matches('/').count() > 1 {
                spellings.push((home.replace(|c: char| !c.is_alphanumeric(), "-"), number));
            }
        }
        spellings.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        let patterns: Vec<_> = spellings.iter().map(|(text, _)| regex::escape(text)).collect();
        let any = Regex::new(&patterns.join("|")).ok().filter(|_| !spellings.is_empty());
        Self { spellings, any }
    }

    /// Where one stands, and which.
    pub fn find(&self, text: &str) -> impl Iterator<Item = (Range<usize>, usize)> {
        self.any.iter().flat_map(|any| any.find_iter(text)).filter_map(|found| {
            let (spelling, number) = self.spellings.iter().find(|one| one.0 == found.as_str())?;
            let mut after = text[found.end()..].chars();
            let goes_on = match after.next() {
                Some('-') => spelling.contains(['/', '\\']),
                Some('.') => after.next().is_some_and(char::is_alphanumeric),
                next => next.is_some_and(|c| c.is_alphanumeric() || c == '_'),
            };
            // `/root` is also the end of many other paths.
            let is_inside = spelling.rfind('/') == Some(0)
                && text[..found.start()]
                    .ends_with(|c: char| c.is_alphanumeric() || ".~<".contains(c));
            (!goes_on && !is_inside).then(|| (found.range(), *number))
        })
    }
}
