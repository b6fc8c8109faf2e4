//! What makes two runs the same command.
//!
//! Agents rarely repeat a command to the letter: they put `cd` before it, `2>&1 | tail` after it,
//! and chain it with others. So a script is cut into the programs that it runs, and these are
//! compared. This only pairs runs. It never decides what is safe or what is drawn.

use std::{iter::Peekable, mem, str::Chars};

/// One program of a script, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Program {
    /// Where it runs, if the call or an earlier `cd` of the script says.
    pub directory: Option<String>,
    /// Without redirections, wrappers and flags that only change how much is printed.
    pub words: Vec<String>,
    pub output: Output,
    /// Whether the script goes on, or ends well, even if this pipeline fails.
    pub is_ignored: bool,
}

/// What the pipe after a program lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Output {
    /// There is no pipe, so the exit code is the program's own.
    Direct,
    /// At least the end, where programs say how they fared.
    End,
    Start,
    Filtered,
}

/// Words that mark a test, a build or a linter, in a program's name or its first arguments.
#[rustfmt::skip]
const CHECKS: [&str; 42] = [
    "test", "tests", "spec", "e2e", "check", "build", "lint", "vet", "clippy", "typecheck",
    "compile", "verify", "ci", "make", "cmake", "ninja", "ctest", "tsc", "pytest", "unittest",
    "jest", "vitest", "mocha", "rspec", "phpunit", "nextest", "tox", "mypy", "pyright", "ruff",
    "eslint", "rubocop", "shellcheck", "gradle", "gradlew", "mvn", "bazel", "xcodebuild", "gcc",
    "clang", "rustc", "javac",
];
/// Programs whose arguments are files or text, whatever words those hold.
#[rustfmt::skip]
const NEVER_CHECKS: [&str; 30] = [
    "git", "gh", "ls", "cat", "grep", "rg", "find", "sed", "awk", "head", "tail", "wc", "rm", "cp",
    "mv", "mkdir", "touch", "chmod", "which", "test", "[", "curl", "diff", "stat", "nl", "for",
    "pkill", "pgrep", "gofmt", "command",
];
/// Programs that only set the scene.
const SCENERY: [&str; 10] =
    ["echo", "printf", "sleep", "export", "set", "source", ".", "pwd", "true", "popd"];
const VERBOSITY: [&str; 8] =
    ["-v", "-vv", "--verbose", "-q", "--quiet", "--nocapture", "-count=1", "--"];
/// Flags whose value is prose, which is reworded from one attempt to the next.
const PROSE_FLAGS: [&str; 4] = ["-m", "--message", "--title", "--body"];

impl Program {
    /// A shell may stay where an earlier script left it, so no `cd` goes with any directory.
    pub fn is_same(&self, other: &Self) -> bool {
        let directories = self.directory.as_ref().zip(other.directory.as_ref());
        self.words == other.words && directories.is_none_or(|(own, other)| own == other)
    }

    /// The words up to the one that makes it a test, a build or a linter, such as `go test`.
    pub fn check(&self) -> Option<&[String]> {
        let words = &self.words[self.words.iter().take_while(|word| is_assignment(word)).count()..];
        let asks = words.iter().any(|word| word == "--help" || word == "--version");
        if asks || NEVER_CHECKS.contains(&file_name(words.first()?)) {
            return None;
        }
        let is_name = |word: &str| !word.starts_with('-') && !word.contains([' ', '\n']);
        let marks = |word: &str| {
            file_name(word).split(['.', ':', '-', '_']).any(|part| CHECKS.contains(&part))
        };
        let names = words.iter().enumerate().filter(|(_, word)| is_name(word)).take(5);
        let mut marked = names.filter(|(_, word)| marks(word)).map(|(at, _)| at);
        // `make lint` is another check than `make test`.
        let end = marked.next().map(|at| if at == 0 { marked.next().unwrap_or(0) } else { at })?;
        Some(&words[..=end])
    }

    pub fn is_check(&self) -> bool {
        self.check().is_some()
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map_or("", |(name, _)| name);
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The programs that do the script's work, which begins in `directory` if that is known. `resolve`
/// gives a directory its one spelling.
pub(super) fn programs(
    script: &str,
    directory: Option<&str>,
    resolve: impl Fn(&str) -> String,
) -> Vec<Program> {
    let pipelines = Lexer::default().run(script);
    let (mut programs, mut directory) = (Vec::new(), directory.map(&resolve));
    let last_break = pipelines.iter().rposition(|pipeline| !pipeline.follows_success);
    for (at, Pipeline { mut stages, .. }) in pipelines.into_iter().enumerate() {
        let mut output = Output::Direct;
        while let Some(filter) = stages[1..].last().and_then(|words| filter(words)) {
            output = output.max(filter);
            stages.pop();
        }
        let is_alone = stages.len() == 1;
        let words = essential(stages.join(&"|".to_owned()));
        match &words[..] {
            [cd, to] if cd == "cd" || cd == "pushd" => {
                let from = if to.starts_with(['/', '~']) { None } else { directory };
                directory = Some(resolve(&from.map_or(to.clone(), |from| format!("{from}/{to}"))));
            }
            [first, ..] if is_alone && SCENERY.contains(&&**first) => {}
            _ if words.iter().all(|word| is_assignment(word)) => {}
            _ => {
                let is_ignored = last_break.is_some_and(|last| at < last);
                programs.push(Program { directory: directory.clone(), words, output, is_ignored });
            }
        }
    }
    programs
}

fn filter(words: &[String]) -> Option<Output> {
    Some(match words.first()?.as_str() {
        "tail" | "tee" | "cat" => Output::End,
        "head" => Output::Start,
        "grep" | "egrep" | "rg" | "sed" | "awk" | "cut" | "sort" | "uniq" | "wc" | "jq" | "tr" => {
            Output::Filtered
        }
        _ => return None,
    })
}

fn essential(words: Vec<String>) -> Vec<String> {
    let wrapper = match &words[..] {
        [first, _, _, ..] if first == "timeout" => 2,
        [first, _, ..] if matches!(&**first, "time" | "env" | "sh" | "bash") => 1,
        _ => 0,
    };
    let takes_prose = words.first().is_some_and(|first| first == "git" || first == "gh");
    let (mut words, mut kept) = (words.into_iter().skip(wrapper), Vec::new());
    while let Some(word) = words.next() {
        if takes_prose && PROSE_FLAGS.contains(&&*word) {
            words.next();
        } else if !VERBOSITY.contains(&&*word) {
            let word = word.strip_prefix("./").unwrap_or(&word);
            kept.push(
                word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word).into(),
            );
        }
    }
    kept
}

#[derive(Default)]
struct Pipeline {
    /// Never empty.
    stages: Vec<Vec<String>>,
    /// Whether `&&` stands before it.
    follows_success: bool,
}

/// Cuts a script into words, about as a POSIX shell does. What it misreads only fails to pair.
#[derive(Default)]
struct Lexer {
    pipelines: Vec<Pipeline>,
    pipeline: Pipeline,
    words: Vec<String>,
    word: String,
    /// Whether the next word is where a redirection leads.
    is_redirected: bool,
}

type Input<'a> = Peekable<Chars<'a>>;

impl Lexer {
    fn run(mut self, script: &str) -> Vec<Pipeline> {
        let mut input = script.chars().peekable();
        while let Some(c) = input.next() {
            match c {
                '\\' => self.word.extend(input.next().filter(|c| *c != '\n')),
                '\'' => self.word.extend(input.by_ref().take_while(|c| *c != '\'')),
                '"' => self.double_quoted(&mut input),
                '$' if input.peek() == Some(&'(') => self.substitution(&mut input),
                '#' if self.word.is_empty() => while input.next_if(|c| *c != '\n').is_some() {},
                '<' if input.next_if_eq(&'<').is_some() => self.here_document(&mut input),
                '>' => self.redirection(&mut input),
                '&' if input.peek() == Some(&'>') => {}
                '&' if input.next_if_eq(&'&').is_some() => self.end_pipeline(true),
                '|' if input.next_if_eq(&'|').is_none() => {
                    input.next_if_eq(&'&');
                    self.end_stage();
                }
                '\n' if self.word.is_empty() && self.words.is_empty() => {}
                '\n' | ';' | '&' | '|' => self.end_pipeline(false),
                ' ' | '\t' | '\r' | '(' | ')' => self.end_word(),
                _ => self.word.push(c),
            }
        }
        self.end_pipeline(false);
        self.pipelines
    }

    fn double_quoted(&mut self, input: &mut Input) {
        while let Some(c) = input.next() {
            match c {
                '"' => return,
                '\\' => self.word.extend(input.next()),
                '$' if input.peek() == Some(&'(') => self.substitution(input),
                _ => self.word.push(c),
            }
        }
    }

    fn substitution(&mut self, input: &mut Input) {
        self.word.push('$');
        let mut depth = 0_usize;
        for c in input {
            self.word.push(c);
            depth = depth + usize::from(c == '(') - usize::from(c == ')');
            if depth == 0 {
                return;
            }
        }
    }

    /// The rest of the script becomes one word, since only the whole of it says what is run.
    fn here_document(&mut self, input: &mut Input) {
        self.end_word();
        self.word.push_str("<<");
        self.word.extend(input);
    }

    fn redirection(&mut self, input: &mut Input) {
        if self.word.bytes().all(|byte| byte.is_ascii_digit()) {
            self.word.clear();
        }
        self.end_word();
        input.next_if(|c| matches!(c, '>' | '&'));
        self.is_redirected = true;
    }

    fn end_word(&mut self) {
        let word = mem::take(&mut self.word);
        if !word.is_empty() && !mem::take(&mut self.is_redirected) {
            self.words.push(word);
        }
    }

    fn end_stage(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.pipeline.stages.push(mem::take(&mut self.words));
        }
    }

    fn end_pipeline(&mut self, next_follows_success: bool) {
        self.end_stage();
        let next = Pipeline { stages: Vec::new(), follows_success: next_follows_success };
        let pipeline = mem::replace(&mut self.pipeline, next);
        if !pipeline.stages.is_empty() {
            self.pipelines.push(pipeline);
        }
    }
}

/// The script on one line, without the comments and the `cd` that lead up to its work. If that is
/// long, it begins at `check`, which would otherwise be cut off.
pub(super) fn brief(
    script: &str,
    check: Option<&[String]>,
    resolve: impl Fn(&str) -> String,
) -> String {
    const MOST_BEFORE_CHECK: usize = 40;
    let mut line = String::new();
    let lines =
        script.lines().map(str::trim).filter(|text| !text.is_empty() && !text.starts_with('#'));
    for text in lines.take(200) {
        let goes_on = line.is_empty() || line.ends_with(['&', '|', '\\']);
        line.truncate(line.trim_end_matches(['\\', ' ']).len());
        line.extend([
            if line.is_empty() {
                ""
            } else if goes_on {
                " "
            } else {
                "; "
            },
            text,
        ]);
    }
    let moved = line.strip_prefix("cd ").and_then(|rest| {
        let (to, rest) = rest.split_at(rest.find([';', '&'])?);
        Some((resolve(to.trim_matches(['"', '\'', ' '])), rest))
    });
    let line = match moved {
        Some((to, rest)) if to == "." => rest.trim_start_matches([';', '&', ' ']).to_owned(),
        Some((to, rest)) => {
            format!("cd {to}{}{rest}", if rest.starts_with('&') { " " } else { "" })
        }
        None => line,
    };
    match check.and_then(|check| line.find(&check.join(" "))) {
        Some(at) if at > MOST_BEFORE_CHECK && line[..at].trim_end().ends_with([';', '&']) => {
            format!("... {}", &line[at..])
        }
        _ => line,
    }
}
