//! Recognises shell commands that provably only read, so that they can fold.
//!
//! Whatever is not understood stays a command. This decides drawing only, never approval.

mod programs;
mod words;

use toolfold_core::Category;

use self::programs::Role;

#[derive(Debug, PartialEq, Eq)]
pub struct Reading {
    /// That of the first program that reads, searches or lists.
    pub category: Category,
    pub targets: Vec<String>,
    /// Whether exit code 1 without output means that nothing was found.
    pub may_find_nothing: bool,
}

pub fn recognise(command: &str) -> Option<Reading> {
    let mut found: Option<Reading> = None;
    let mut directory = String::new();
    for (number, simple) in words::split(command)?.iter().enumerate() {
        let (program, arguments) = simple.words.split_first()?;
        if let ("cd", [path], 0) = (program.as_str(), arguments, number) {
            directory = format!("{}/", path.trim_end_matches('/'));
            continue;
        }
        let role = programs::role(program, arguments, simple.is_piped_into)?;
        if let Role::Gathers(category, targets) = role {
            let fresh = || Reading { category, targets: Vec::new(), may_find_nothing: false };
            let reading = found.get_or_insert_with(fresh);
            if reading.category == category {
                let place = |target: String| match target.as_str() {
                    _ if category == Category::Search || target.starts_with(['/', '~']) => target,
                    "." if !directory.is_empty() => directory.trim_end_matches('/').to_owned(),
                    _ => format!("{directory}{target}"),
                };
                reading.targets.extend(targets.into_iter().map(place));
            }
        }
        if let Some(reading) = &mut found {
            reading.may_find_nothing = programs::exits_1_on_no_match(program);
        }
    }
    found
}

/// The script in `bash -lc SCRIPT`, or else the words as one command line.
pub fn script_of(words: &[String]) -> String {
    // A program in the project can have any name.
    const SYSTEM: [&str; 6] = [
        "/bin",
        "/usr/bin",
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/opt/local/bin",
        "/run/current-system/sw/bin",
    ];
    let is_shell = |path: &str| {
        let (folder, name) = path.rsplit_once('/').unwrap_or((SYSTEM[0], path));
        SYSTEM.contains(&folder) && matches!(name, "sh" | "bash" | "zsh" | "dash")
    };
    match words {
        [shell, flag, script] if is_shell(shell) && matches!(flag.as_str(), "-c" | "-lc") => {
            script.clone()
        }
        _ => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" ")),
    }
}

/// `line` without the `bash -lc` that an agent has put around it.
pub fn unwrapped(line: &str) -> String {
    let is_wrapped = matches!(line.split(' ').nth(1), Some("-c" | "-lc"));
    match is_wrapped.then(|| shlex::split(line)).flatten() {
        // Joining again gives the same words only if there was nothing else on the line.
        Some(words) if words.len() == 3 && script_of(&words) == words[2] && is_one_word(line) => {
            words[2].clone()
        }
        _ => line.to_owned(),
    }
}

/// Whether no operator stands outside quotes, as in `sh -c ls;rm`.
fn is_one_word(line: &str) -> bool {
    let (mut quote, mut escaped) = (None, false);
    line.chars().all(|c| {
        match (quote, c) {
            _ if std::mem::take(&mut escaped) => {}
            (None | Some('"'), '\\') => escaped = true,
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ';' | '|' | '&' | '<' | '>') => return false,
            _ => {}
        }
        true
    })
}

#[cfg(test)]
mod tests {
    use Category::{List, Read, Search};

    use super::*;

    #[test]
    fn commands_that_only_read_take_a_category_and_targets() {
        let cases: &[(&str, Category, &[&str])] = &[
            ("cat a.py 'b c.py'", Read, &["a.py", "b c.py"]),
            ("sed -n '1,200p' src/a.rs", Read, &["src/a.rs"]),
            ("sed -n '/^fn main/,/^}/p;5,$p' a.rs", Read, &["a.rs"]),
            ("nl -ba a.rs | sed -n '10,20p'", Read, &["a.rs"]),
            ("head -n 5 a; tail -20 b 2>/dev/null", Read, &["a", "b"]),
            ("wc -l a 2>&1", Read, &["a"]),
            ("cd src && cat a.rs", Read, &["src/a.rs"]),
            ("cat README.md && rg -n cents src | head -3 && ls docs", Read, &["README.md"]),
            ("rg -n -g '*.rs' \"a|b$\" src", Search, &["a|b$"]),
            ("rg --files -g '*.py'", Search, &["*.py"]),
            ("grep -rn -A3 --include=*.py -e one -e two .", Search, &["one", "two"]),
            (
                "find . -type f \\( -name '*.py' -o -name '*.rs' \\) | sort",
                Search,
                &["*.py", "*.rs"],
            ),
            ("find src -maxdepth 2", List, &["src"]),
            ("pwd && rg --files", List, &["."]),
            ("ls -la", List, &["."]),
            ("ls src | grep test | wc -l", List, &["src"]),
        ];
        for (command, category, targets) in cases {
            let reading = recognise(command).unwrap_or_else(|| panic!("{command} should fold"));
            assert_eq!(reading.category, *category, "{command}");
            assert_eq!(reading.targets, *targets, "{command}");
        }
    }

    #[test]
    fn near_misses_stay_commands() {
        #[rustfmt::skip]
        let commands = [
            "", "cd src", "pwd", "echo hi", "cat", "cat a > b", "cat a >> b", "cat a>b", "cat < a", "cat a 2>b",
            "cat a 2>/dev/null/../b", "cat a 2>&1x", "cat a2>/dev/null", "cat a &>b", "cat <<E\nx\nE", "cat a &", "cat a |& cat",
            "cat a || rm a", "cat a\nrm a", "cat a; rm a", "cat a && rm a", "cat a | sh", "cat a | tee b",
            "cat a | xargs rm", "cat a |", "cat a &&", "; cat a", "cat $(rm a)", "cat `rm a`", "cat \"$(rm a)\"",
            "cat \"`rm a`\"", "cat $FILE", "cat \"${x:=y}\"", "cat $'a'", "cat <(rm a)", "cat =(rm a)", "(cat a)", "{ cat a; }",
            "cat 'a", "cat \"a", "cat a\\", "cat a # x", "A=1 cat a", "./cat a", "/tmp/cat a", "env cat a",
            "sudo cat a", "ls *(e:'rm a':)", "sed 's/a/b/' f", "sed -i 's/a/b/' f", "sed -ni 1p f", "sed -n -i 1p f",
            "sed -n 1p -i f", "sed -n --in-place 1p f", "sed -n '1w out' f", "sed -n '1p;w out' f", "sed -n '1e rm a' f",
            "sed -n 's/a/b/w out' f", "sed -n '/a/w out/p' f", "sed -n '/[/]/w x/p' f", "sed -n -f script f", "sed -n -e 1p -e 'w x' f", "sed 1p f",
            "find . -delete", "find . -name x -exec rm {} ;", "find . -exec rm '{}' +", "find . -execdir rm '{}' +",
            "find . -ok rm '{}' ';'", "find . -fprint out", "find . -fls out", "find . -fprintf out x",
            "find . {-delete,}", "find . -de\\lete", "find . '-delete'", "find . -del*", "rg --pre sh x", "rg --pre=sh x",
            "rg x --hostname-bin=sh", "rg -z x", "rg --search-zip x", "rg", "sort -o out a", "cat a | sort -o a",
            "cat a | sort -ro a", "cat a | sort --output=a", "cat a | sort --compress-program=sh", "uniq a b", "cat a | uniq - b",
            "tail -f log", "tree -o out", "ls --unknown", "awk '{print}' a", "git status", "cd a && cd b && rm c",
            "cat a && cd b", "cat a | cd b", "python -c 'print(1)'", "cat a\rrm b", "cat a\\\nb", "printf -v PATH x; cat a",
        ];
        for command in commands {
            assert_eq!(recognise(command), None, "{command:?}");
        }
    }

    #[test]
    fn only_a_search_at_the_end_may_find_nothing() {
        let may = |command| recognise(command).is_some_and(|reading| reading.may_find_nothing);
        assert!(may("rg x") && may("cat a | grep x"));
        assert!(!may("cat a") && !may("rg x; cat a") && !may("find . -name x"));
    }

    #[test]
    fn only_a_whole_wrapper_is_taken_off() {
        assert_eq!(unwrapped(r#"/bin/zsh -lc "rg 'a b'""#), "rg 'a b'");
        assert_eq!(unwrapped("bash -lc 'cat a'>b"), "bash -lc 'cat a'>b");
        assert_eq!(unwrapped("./tools/bash -lc ls"), "./tools/bash -lc ls");
        assert_eq!(unwrapped("python -c 'cat a'"), "python -c 'cat a'");
    }
}
