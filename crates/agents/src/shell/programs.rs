//! The allow-list: programs that only read, and the flags with which they still only read.

use toolfold_core::Category;

use super::git;

pub(super) enum ProgramRole {
    Gathers(Category, Vec<String>),
    /// Passes on or trims what others gathered, or prints a heading between their outputs.
    Assists,
}

/// The flags of a program. Those in `valued` and `long_valued` take a value.
struct Flags {
    plain: &'static str,
    valued: &'static str,
    long_plain: &'static str,
    long_valued: &'static str,
}

const DIGITS: &str = "0123456789";

fn flags(program: &str) -> Option<Flags> {
    let (plain, valued, long_plain, long_valued) = match program {
        "cat" => ("AbeEnstTv", "", "number number-nonblank squeeze-blank show-all", ""),
        "head" | "tail" => ("qv0123456789", "nc", "quiet verbose", "lines bytes"),
        "nl" => ("p", "binsvw", "", "body-numbering number-format number-width"),
        "wc" => ("clmwL", "", "bytes chars lines words", ""),
        "sed" => ("nEr", "e", "quiet silent", ""),
        "ls" => (
            "1aAdFghilLnopRrsStUX",
            "I",
            "all almost-all color classify recursive human-readable group-directories-first",
            "sort time-style ignore",
        ),
        "tree" => ("adfFi", "LIP", "dirsfirst gitignore noreport", ""),
        "sort" => ("bdfghMnruV", "kt", "numeric-sort reverse unique", "key"),
        "uniq" => ("cdiu", "", "count", ""),
        "cut" => ("s", "bcdf", "", ""),
        "grep" | "egrep" | "fgrep" => (
            "abcEFGhHiIlLnoPqrRsvwx0123456789",
            "ABCem",
            "color colour count extended-regexp files-with-matches files-without-match fixed-strings ignore-case \
             invert-match line-number no-filename only-matching recursive with-filename word-regexp",
            "after-context before-context context exclude exclude-dir include max-count regexp",
        ),
        "rg" => (
            "abcFhHiIlLnNoPqsSuUvwx.",
            "ABCdegmMtT",
            "case-sensitive column count count-matches files files-with-matches files-without-match fixed-strings \
             follow heading hidden ignore-case invert-match json line-number multiline multiline-dotall no-filename \
             no-heading no-ignore no-ignore-vcs no-line-number no-messages only-matching pcre2 smart-case stats text \
             trim vimgrep with-filename word-regexp",
            "after-context before-context color context glob iglob max-columns max-count max-depth max-filesize \
             regexp sort sortr type type-not",
        ),
        _ => return None,
    };
    Some(Flags { plain, valued, long_plain, long_valued })
}

#[derive(Default)]
struct Parsed {
    /// Each flag without its dashes, and its value if it takes one.
    flags: Vec<(String, String)>,
    operands: Vec<String>,
}

impl Parsed {
    fn values(&self, names: &[&str]) -> Vec<String> {
        let named = self.flags.iter().filter(|flag| names.contains(&flag.0.as_str()));
        named.map(|flag| flag.1.clone()).collect()
    }

    fn has(&self, names: &[&str]) -> bool {
        !self.values(names).is_empty()
    }

    /// The values of `-e`, or else the first operand, which it takes.
    fn expressions(&mut self) -> Option<Vec<String>> {
        match self.values(&["e", "regexp"]) {
            given if !given.is_empty() => Some(given),
            _ if self.operands.is_empty() => None,
            _ => Some(vec![self.operands.remove(0)]),
        }
    }
}

fn parse(arguments: &[String], allowed: &Flags) -> Option<Parsed> {
    let listed = |list: &str, name: &str| list.split_ascii_whitespace().any(|known| known == name);
    let (mut parsed, mut rest) = (Parsed::default(), arguments.iter());
    while let Some(argument) = rest.next() {
        if argument == "--" {
            parsed.operands.extend(rest.by_ref().cloned());
        } else if let Some(long) = argument.strip_prefix("--") {
            let (name, value) = match long.split_once('=') {
                Some(pair) => pair,
                None if listed(allowed.long_valued, long) => (long, rest.next()?.as_str()),
                None => (long, ""),
            };
            (listed(allowed.long_valued, name) || listed(allowed.long_plain, name)).then_some(())?;
            parsed.flags.push((name.to_owned(), value.to_owned()));
        } else if let Some(letters) =
            argument.strip_prefix('-').filter(|letters| !letters.is_empty())
        {
            for (at, letter) in letters.char_indices() {
                if allowed.valued.contains(letter) {
                    let value = Some(&letters[at + 1..]).filter(|value| !value.is_empty());
                    let value = value.or_else(|| rest.next().map(String::as_str))?;
                    parsed.flags.push((letter.to_string(), value.to_owned()));
                    break;
                }
                allowed.plain.contains(letter).then_some(())?;
                parsed.flags.push((letter.to_string(), String::new()));
            }
        } else {
            parsed.operands.push(argument.clone());
        }
    }
    Some(parsed)
}

fn is_search(program: &str) -> bool {
    matches!(program, "rg" | "grep" | "egrep" | "fgrep")
}

pub(super) fn exits_1_on_no_match(words: &[String]) -> bool {
    words.split_first().is_some_and(|(program, arguments)| {
        is_search(program)
            || (program == "git" && git::reading_subcommand(arguments) == Some("grep"))
    })
}

/// Whether some flag, which is not on the list, makes the program write or run something.
pub(super) fn has_flags_that_act(program: &str) -> bool {
    matches!(program, "find" | "git" | "rg" | "sed" | "sort" | "tree" | "uniq")
}

pub(super) fn role(
    program: &str,
    arguments: &[String],
    is_piped_into: bool,
) -> Option<ProgramRole> {
    match program {
        "find" => return find(arguments),
        "git" => {
            let subcommand = git::reading_subcommand(arguments)?;
            return Some(ProgramRole::Gathers(
                Category::Command,
                vec![format!("git {subcommand}")],
            ));
        }
        "pwd" if arguments.is_empty() => return Some(ProgramRole::Assists),
        "echo" => return Some(ProgramRole::Assists),
        _ => {}
    }
    let mut parsed = parse(arguments, &flags(program)?)?;
    match program {
        "ls" | "tree" => Some(listing(parsed.operands)),
        "rg" if parsed.has(&["files"]) => Some(match parsed.values(&["g", "glob", "iglob"]) {
            globs if globs.iter().all(|glob| glob.starts_with('!')) => listing(parsed.operands),
            globs => ProgramRole::Gathers(Category::Search, globs),
        }),
        _ if is_search(program) => {
            let patterns = parsed.expressions()?;
            let filters = is_piped_into && parsed.operands.is_empty();
            Some(if filters {
                ProgramRole::Assists
            } else {
                ProgramRole::Gathers(Category::Search, patterns)
            })
        }
        // The second operand of uniq is a file to write.
        "sort" | "uniq" | "cut" => {
            (is_piped_into && parsed.operands.is_empty()).then_some(ProgramRole::Assists)
        }
        _ => {
            if program == "sed" {
                let prints = parsed.expressions()?.iter().all(|script| only_prints(script));
                (prints && parsed.has(&["n", "quiet", "silent"])).then_some(())?;
            }
            if parsed.operands.is_empty() {
                is_piped_into.then_some(ProgramRole::Assists)
            } else {
                Some(ProgramRole::Gathers(Category::Read, parsed.operands))
            }
        }
    }
}

pub(super) fn listing(directories: Vec<String>) -> ProgramRole {
    ProgramRole::Gathers(
        Category::List,
        if directories.is_empty() { vec![".".to_owned()] } else { directories },
    )
}

/// Whether a sed script is nothing but `ADDRESS[,ADDRESS]p` commands.
fn only_prints(mut script: &str) -> bool {
    /// What follows a line number, `$`, `+N` or a simple `/pattern/`.
    fn after_address(text: &str) -> Option<&str> {
        if let Some(pattern) = text.strip_prefix('/') {
            let (pattern, rest) = pattern.split_once('/')?;
            // After either of these, that slash might not be the pattern's end.
            let is_open = pattern.ends_with('\\')
                || pattern.rfind('[') > pattern.rfind(']')
                || pattern.contains("[]")
                || pattern.contains("[^]")
                || pattern.contains("[:");
            return (!is_open).then_some(rest);
        }
        let rest = text.trim_start_matches(|c| DIGITS.contains(c) || matches!(c, '$' | '+'));
        (rest.len() < text.len()).then_some(rest)
    }
    loop {
        let first = after_address(script.trim_start());
        let range = first.and_then(|rest| rest.strip_prefix(',').map_or(Some(rest), after_address));
        match range.and_then(|rest| rest.trim_start().strip_prefix('p')).map(str::trim) {
            Some("" | ";") => return true,
            Some(rest) if rest.starts_with(';') => script = &rest[1..],
            _ => return false,
        }
    }
}

fn find(arguments: &[String]) -> Option<ProgramRole> {
    const PLAIN: &str = "( ) ! -not -o -or -a -and -print -print0 -prune -empty -depth -xdev -L -H -P -ls -executable";
    const NAMING: &str = "-name -iname -regex -iregex";
    const VALUED: &str = "-type -maxdepth -mindepth -path -ipath -size -mtime -mmin -newer -newermt -perm -user -printf";
    let listed = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let (mut directories, mut patterns, mut rest) = (Vec::new(), Vec::new(), arguments.iter());
    let mut negated = false;
    while let Some(word) = rest.next() {
        if listed(NAMING, word) {
            let pattern = rest.next()?;
            if !negated {
                patterns.push(pattern.clone());
            }
        } else if listed(VALUED, word) {
            rest.next()?;
        } else if !listed(PLAIN, word) {
            (!word.starts_with('-')).then_some(())?;
            directories.push(word.clone());
        }
        negated = word == "!" || word == "-not";
    }
    Some(if patterns.is_empty() {
        listing(directories)
    } else {
        ProgramRole::Gathers(Category::Search, patterns)
    })
}
