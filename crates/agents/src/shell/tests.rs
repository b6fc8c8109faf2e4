use Category::{Command, List, Read, Search};

use super::*;

fn recognise(command: &str) -> Option<Reading> {
    super::recognise(command, Syntax::Posix)
}

fn unwrapped(line: &str) -> String {
    Script::of_line(line).text
}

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
        ("find . -type f \\( -name '*.py' -o -name '*.rs' \\) | sort", Search, &["*.py", "*.rs"]),
        ("find src -maxdepth 2", List, &["src"]),
        ("pwd && rg --files", List, &["."]),
        ("cd src\n\ngrep -n x a.rs &&\n  cat b", Search, &["x"]),
        ("rg x src/*.rs --glob=*.rs", Search, &["x"]),
        ("cat *.py", Read, &["*.py"]),
        (
            "git status -sb && git --no-pager diff --stat HEAD~2 -- a | head",
            Command,
            &["git status", "git diff"],
        ),
        ("cd a && git -C b log -n 5 --format='%h %s' -Sfoo", Command, &["git log"]),
        ("git branch -a --contains main", Command, &["git branch"]),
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
            "tail -f log", "tree -o out", "ls --unknown", "awk '{print}' a", "git", "git stash", "git -c a=b log", "git diff --output=x", "git diff --out=x",
"git diff --ext-diff", "git log -S -- --output=x", "git grep -Ovim x", "git branch x", "git branch -D x", "git branch -vm x",
"git branch --sort --list x", "git branch -- --list", "git diff *", "git status\ngit push", "find . -o ?delete", "rg x *",
"sed -n 1p *.py", "cat a\n| cat", "cd a && cd b && rm c",
            "cat a && cd b", "cat a | cd b", "python -c 'print(1)'", "cat a\rrm b", "cat a\\\nb", "printf -v PATH x; cat a",
        ];
    for command in commands {
        assert_eq!(recognise(command), None, "{command:?}");
    }
}

#[test]
fn only_a_search_at_the_end_may_find_nothing() {
    let may = |command| recognise(command).is_some_and(|reading| reading.may_find_nothing);
    assert!(may("rg x") && may("cat a | grep x") && may("git grep x") && may("rg x 2>/dev/null"));
    assert!(
        !may("cat a 2>/dev/null && rg x") && !may("cat a 2>/dev/null | rg x") && !may("git diff")
    );
    assert!(!may("cat a") && !may("rg x; cat a") && !may("find . -name x"));
}

#[test]
fn only_a_whole_wrapper_is_taken_off() {
    assert_eq!(unwrapped(r#"/bin/zsh -lc "rg 'a b'""#), "rg 'a b'");
    assert_eq!(unwrapped("bash -lc 'cat a'>b"), "bash -lc 'cat a'>b");
    assert_eq!(unwrapped("./tools/bash -lc ls"), "./tools/bash -lc ls");
    assert_eq!(unwrapped("python -c 'cat a'"), "python -c 'cat a'");
    assert_eq!(unwrapped(r#"bash -c "cat '$(rm a)'""#), r#"bash -c "cat '$(rm a)'""#);
    let script = Script::of_line("pwsh.exe -NoProfile -Command 'gc a'");
    assert_eq!((&*script.text, script.syntax), ("gc a", Some(Syntax::PowerShell)));
}

#[test]
fn each_shell_is_read_by_its_own_rules() {
    let powershell = |command| {
        super::recognise(command, Syntax::PowerShell).map(|found| (found.category, found.targets))
    };
    assert_eq!(
        powershell(r"get-content -Raw -Path 'src\a b.py' | select -First 9"),
        Some((Read, vec![r"src\a b.py".to_owned()]))
    );
    assert_eq!(
        powershell("Select-String -Path a -Pattern x"),
        Some((Search, vec!["x".to_owned()]))
    );
    assert_eq!(powershell("dir -Recurse"), Some((List, vec![".".to_owned()])));
    #[rustfmt::skip]
    let commands = [
        r"ls src\; rm -r build", r#"cat "a\"; rm b; \"""#, r"find . \( rm a \)", "gc (rm a)", "gc \"$(rm a)\"", "gc a > b",
        "gc a | Set-Content b", "gc 'a\u{2019}; rm b; \u{2018}'", "gc a -OutVariable x", "ls @a", "gc a`\nrm b", "gc a 2>/dev/null",
        "rg 'a\" --pre=sh \"b'",
    ];
    for command in commands {
        assert_eq!(powershell(command), None, "{command}");
    }
    assert_eq!(super::recognise("cat a", Syntax::of("/usr/bin/fish")), None);
}

#[test]
fn only_a_line_that_one_of_its_programs_or_the_shell_begins_is_a_complaint() {
    let complains = |command, output: &str| {
        let reading = recognise(command).unwrap();
        let found = reading.has_complaint(output);
        assert_eq!(
            reading.has_complaint(&serde_json::to_string(output).unwrap()),
            found,
            "{output}"
        );
        found
    };
    for (command, output) in [
        ("cat a b | head", "one\ncat: b: No such file or directory\n"),
        ("nl a | head", "nl: a: Datei oder Verzeichnis nicht gefunden"),
        ("rg x | head", "/bin/bash: line 1: rg: command not found"),
        ("ls a/*.x | head", "(eval):1: no matches found: a/*.x"),
        ("cd a; ls", "zsh:cd:1: no such file or directory: a\nb"),
        ("git log x | head", "fatal: ambiguous argument 'x'"),
        ("find a", "find: 'a': No such file or directory"),
    ] {
        assert!(complains(command, output), "{output}");
    }
    for (command, output) in [
        ("cat log", "cat: b: No such file or directory"),
        (
            "cat a | head",
            "it said \"cat: b: No such file\"\ncat: tabby\nhead: a: b\nrg: b: No such file",
        ),
        ("cat a | head", "bash: make: command not found\nrun.sh: cat: not found"),
        ("grep -r x . | head", "grep: a.png: binary file matches\ngrep: write error: Broken pipe"),
        ("git diff | head", "+fatal: no"),
    ] {
        assert!(!complains(command, output), "{output}");
    }
}
