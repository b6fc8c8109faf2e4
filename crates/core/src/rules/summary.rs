//! R2: counting calls in words. R7 and R8: the memory badge.

use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use foldhash::HashSet;

use crate::{Call, Category, Status, model::counts::Counts};

/// Whether counted calls have ended. See [`Layout::phrases`](crate::Layout::phrases).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tense {
    /// All have ended: `Read 2 files`.
    Past,
    /// Some are pending or running: `Reading 2 files`.
    Present,
}

/// A phrase for one, and for many. `#` stands for the number.
type Phrase = [&'static str; 2];

/// Whole phrases, past and present, in the order of [`Category::ALL`].
const PHRASES: [[Phrase; 2]; 8] = [
    [["Ran # command", "Ran # commands"], ["Running # command", "Running # commands"]],
    [
        ["Searched # pattern", "Searched # patterns"],
        ["Searching # pattern", "Searching # patterns"],
    ],
    [["Read # file", "Read # files"], ["Reading # file", "Reading # files"]],
    [
        ["Listed # directory", "Listed # directories"],
        ["Listing # directory", "Listing # directories"],
    ],
    [["Edited # file", "Edited # files"], ["Editing # file", "Editing # files"]],
    [["Wrote # file", "Wrote # files"], ["Writing # file", "Writing # files"]],
    [["Ran # agent", "Ran # agents"], ["Running # agent", "Running # agents"]],
    [["Used # tool", "Used # tools"], ["Using # tool", "Using # tools"]],
];
const RECALLED: Phrase = ["Recalled # memory", "Recalled # memories"];
const REMEMBERED: Phrase = ["Wrote # memory", "Wrote # memories"];

type Wording = Box<dyn Fn(Category, Tense, usize) -> Option<String> + Send + Sync>;

/// An app's own phrases, over the table. A `Layout` is unwind safe, and has to stay so.
#[derive(Clone)]
pub(crate) struct Phrases(Option<Arc<AssertUnwindSafe<Wording>>>);

impl Phrases {
    pub const ENGLISH: Self = Self(None);

    pub fn new(wording: Wording) -> Self {
        Self(Some(Arc::new(AssertUnwindSafe(wording))))
    }

    fn get(&self, category: Category, tense: Tense, count: u32) -> String {
        let own = self.0.as_ref().and_then(|wording| wording.0(category, tense, count as usize));
        own.unwrap_or_else(|| filled(PHRASES[category as usize][tense as usize], count))
    }
}

impl fmt::Debug for Phrases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "<custom>" } else { "<English>" })
    }
}

fn filled(phrase: Phrase, count: u32) -> String {
    phrase[usize::from(count != 1)].replace('#', &count.to_string())
}

/// Joins phrases into one sentence.
fn sentence(phrases: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for phrase in phrases {
        if text.is_empty() {
            text = phrase;
        } else {
            let mut letters = phrase.chars();
            text.push_str(", ");
            text.extend(letters.next().into_iter().flat_map(char::to_lowercase));
            text.push_str(letters.as_str());
        }
    }
    text
}

impl Counts {
    /// A file read twice is one file, and a call without a known target counts once.
    pub fn of<'a>(calls: impl IntoIterator<Item = &'a Arc<Call>>) -> Self {
        let (mut counts, mut seen) = (Self::default(), HashSet::default());
        for call in calls {
            let category = call.kind();
            if category.counts_targets() && !call.request.targets.is_empty() {
                let new =
                    call.request.targets.iter().filter(|target| seen.insert((category, *target)));
                new.for_each(|_| counts.add_one(category));
            } else {
                counts.add_one(category);
            }
        }
        counts
    }

    pub fn phrase(self, phrases: &Phrases, tense: Tense) -> String {
        let counted = Category::ALL.into_iter().zip(self.0).filter(|part| part.1 > 0);
        sentence(counted.map(|(category, count)| phrases.get(category, tense, count)))
    }
}

/// The badge for the successful memory operations among `calls`, if there are any.
pub(crate) fn badge(calls: &[Arc<Call>]) -> Option<String> {
    let done = calls.iter().filter(|call| call.request.memory && call.state() == Status::Succeeded);
    let count = |reading| Counts::of(done.clone().filter(|call| call.folds() == reading));
    done.clone().next()?;
    let parts = [(RECALLED, count(true).total()), (REMEMBERED, count(false).total())];
    let counted = parts.into_iter().filter(|part| part.1 > 0);
    Some(sentence(counted.map(|(phrase, count)| filled(phrase, count))))
}

/// The targets of `calls` in the order of the summary, each once.
pub(crate) fn targets(calls: &[Arc<Call>]) -> Vec<&str> {
    let mut names = Vec::new();
    for category in Category::ALL {
        let of_category = calls.iter().filter(|call| call.kind() == category);
        let all = of_category.flat_map(|call| &call.request.targets).map(String::as_str);
        names.extend(if category == Category::Read { file_names(all) } else { each_once(all) });
    }
    names
}

/// Each file once. It goes by its last component unless another file shares that.
pub(crate) fn file_names<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    fn last(path: &str) -> &str {
        path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
    }
    let (mut files, mut seen) = (each_once(paths), HashSet::default());
    let shared: HashSet<_> =
        files.iter().map(|path| last(path)).filter(|name| !seen.insert(*name)).collect();
    for path in files.iter_mut().filter(|path| !shared.contains(last(path))) {
        *path = last(path);
    }
    files
}

fn each_once<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::default();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
