//! `toolfold review`, in real repositories.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::{
    program::{BINARY, Home, claude_call, finish},
    terminal::Terminal,
};

const COMMIT: &str = "git add -A && git -c user.name=a -c user.email=a@b commit -qm work";

fn shell(home: &Home, script: &str) -> String {
    let output = finish(home.command("sh").args(["-ec", script]), b"");
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stdout
}

/// A repository whose `tax.py` was edited as the ignored file `log` tells.
fn edited() -> Home {
    let home = Home::new();
    home.write("tax.py", "RATE = 5\n\ndef tax(cents):\n    return cents // RATE\n");
    shell(&home, &format!("git init -q; echo log > .gitignore; {COMMIT}; sed -i 's|//|%|' tax.py"));
    let edit =
        json!({"file_path": "tax.py", "old_string": "cents // RATE", "new_string": "cents % RATE"});
    home.write("log", claude_call("edit", "Edit", edit, "ok"));
    home
}

fn review(home: &Home, arguments: &[&str]) -> Value {
    let output = home.run(&[&["review", "--json", "log"], arguments].concat(), "");
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn each_hunk_has_its_place_and_its_origin() {
    let home = edited();
    shell(&home, "sed -i s/5/19/ tax.py");
    let review = review(&home, &[]);
    assert_eq!(review["against"], shell(&home, "git rev-parse HEAD").trim());
    let hunks = json!([
        {"origin": "unknown", "start": 1, "added": 1, "removed": 1},
        {"origin": "edit", "turn": 1, "call": "edit", "start": 4, "added": 1, "removed": 1},
    ]);
    assert_eq!(review["files"][0]["hunks"], hunks);
    let printed = home.run(&["review", "log"], "").stdout;
    assert!(
        printed.ends_with("? tax.py  +2 -2  1 hunk from turn 1; 1 not in this conversation\n"),
        "{printed}"
    );
    let narrow = home.run(&["review", "log", "--width", "52"], "").stdout;
    let rows = "? tax.py  +2 -2\n    1 hunk from turn 1; 1 not in this conversation\n";
    assert!(narrow.ends_with(rows), "{narrow}");
}

#[test]
fn a_conversation_of_another_project_is_said_to_be_one() {
    let (home, other) = (edited(), Home::new());
    let prompt = json!({"type": "user", "sessionId": "s", "cwd": other.path(), "message": {"content": "Go"}});
    home.write("log", prompt.to_string());
    let said = home.run(&["review", "--json", "log"], "").stderr;
    assert!(said.contains(&format!("ran in {}, not here", other.path().display())), "{said}");
}

#[test]
fn every_sort_of_file_gets_a_row() {
    let home = edited();
    let submodule =
        |digit: &str| format!("git update-index --add --cacheinfo 160000,{},sub", digit.repeat(40));
    let before = "seq 50 > 'old name'; printf '\\0a' > image; touch run link; echo x > 'tab\té\"'";
    let after = "git mv 'old name' 'new b'; printf '\\0b' > image; chmod +x run; ln -sf run link; \
        echo y > 'tab\té\"'; git init -q nested; touch empty; mkdir sub; seq 2000000 > huge";
    shell(&home, &format!("{before}; {COMMIT}; {after}; {}", submodule("1")));
    let row = |file: &Value| {
        let [path, status] = ["path", "status"].map(|field| file[field].as_str().unwrap());
        format!("{path} {status} +{} {}", file["added"], file["notes"][0].as_str().unwrap_or("-"))
    };
    let rows: Vec<String> =
        review(&home, &[])["files"].as_array().unwrap().iter().map(row).collect();
    let expected = [
        "empty created +0 -",
        "huge created +0 too large to trace or to count",
        "image changed +0 binary file",
        "link changed +1 symbolic link",
        "nested created +0 a repository of its own",
        "new b moved +0 -",
        "run changed +0 now executable",
        "sub created +1 submodule",
        "tab\té\" changed +1 -",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_repository_without_a_commit_is_compared_with_nothing() {
    let home = edited();
    shell(&home, "rm -rf .git; git init -q; git add .gitignore");
    let review = review(&home, &[]);
    assert_eq!((&review["against"], review["files"].as_array().unwrap().len()), (&Value::Null, 2));
}

#[test]
fn no_repository_and_no_such_revision_are_said_plainly() {
    let home = edited();
    for revision in ["nowhere", "--output=written", "HEAD:tax.py"] {
        let output = home.run(&["review", "log", &format!("--against={revision}")], "");
        assert!(
            output.code == 1 && output.stdout.is_empty() && !home.path().join("written").exists()
        );
    }
    fs::remove_dir_all(home.path().join(".git")).unwrap();
    assert!(home.run(&["review", "log"], "").stderr.contains("needs a Git repository"));
}

#[test]
fn a_commit_that_the_log_names_counts_only_if_it_is_an_id() {
    let home = edited();
    let first = shell(&home, "git rev-parse HEAD");
    let second = shell(&home, &format!("{COMMIT}; git branch abcdef0 HEAD^; git rev-parse HEAD"));
    for (named, taken) in [(first.trim(), &first), ("HEAD^", &second), ("abcdef0", &second)] {
        let meta = json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/p", "git": {"commit_hash": named}}});
        let prompt =
            json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Go"}});
        home.write("log", format!("{meta}\n{prompt}\n"));
        assert_eq!(review(&home, &[])["against"], taken.trim(), "{named}");
    }
}

#[test]
fn no_configured_program_runs_and_the_index_stays_as_it_is() {
    let home = edited();
    let program = home.write(".git/program", "#!/bin/sh\n: > \"$HOME/.git/ran\"\nexit 1\n");
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    home.write(".git/info/attributes", "*.py filter=a diff=a\n.gitignore filter=b\n");
    for key in [
        "filter.a.clean",
        "filter.b.process",
        "diff.a.textconv",
        "diff.a.command",
        "diff.external",
        "core.fsmonitor",
    ] {
        shell(&home, &format!("git config {key} {}", program.display()));
    }
    shell(&home, "git config filter.a.required true; touch -t 200101010000 .gitignore");
    let index = || fs::read(home.path().join(".git/index")).unwrap();
    let before = index();
    assert_eq!(review(&home, &[])["files"].as_array().unwrap().len(), 1);
    assert!(index() == before && !home.path().join(".git/ran").exists());
}

#[test]
fn the_page_opens_the_editor_and_prints_its_comments_however_it_ends() {
    let home = edited();
    let script =
        format!("EDITOR='sh -c \"echo $0 $1 > .git/edited\"' exec {BINARY} review - < log");
    let mut terminal = Terminal::start(&home, &["sh", "-c", &script]);
    terminal.shows("• turn 1");
    terminal.press("]jjo");
    terminal.shows("as it was");
    let edited = fs::read_to_string(home.path().join(".git/edited")).unwrap();
    assert_eq!(edited, format!("+4 {}/tax.py\n", home.path().display()));
    terminal.press("aWhy?\r");
    terminal.shows("1 comment");
    terminal.signal("TERM");
    terminal.exit_code();
    terminal.shows("1. tax.py:4");
    terminal.is_restored();
}

#[test]
fn diff_keeps_to_a_path_and_pages_only_what_is_long() {
    let home = Home::new();
    let write = |path: &str, lines: usize| {
        let input = json!({"file_path": path, "content": "line\n".repeat(lines)});
        claude_call(path, "Write", input, &format!("File created successfully at: {path}"))
    };
    home.write("log", write("src/long.txt", 50) + &write("src2/short.txt", 1));
    let output = home.run(&["diff", "log", "--stat", "--path", "./src/", "--path", "none"], "");
    assert!(output.stdout.contains("long.txt") && !output.stdout.contains("short.txt"));
    assert!(output.stderr.contains("no net change at none"));
    let nothing = home.run(&["diff", "log", "--path", "none"], "");
    assert_eq!(nothing.stderr, "toolfold: the log records no net change at none\n");

    let mut short = Terminal::toolfold(&home, &["diff", "log", "--path", "src2"]);
    assert_eq!(short.exit_code(), output.code as u32);
    short.shows("short.txt");
    let mut long = Terminal::toolfold(&home, &["diff", "log"]);
    long.shows("Net change 1/2 long.txt");
    long.press("q");
    assert_eq!(long.exit_code(), output.code as u32);
}
