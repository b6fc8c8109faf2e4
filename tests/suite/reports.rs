//! `toolfold summary` and `toolfold diff` as commands.

use std::fs;

use serde_json::{Value, json};

use crate::{
    program::{Home, finish, recording, run},
    terminal::Terminal,
};

/// A call that Claude Code logged with a structured result.
fn logged(name: &str, input: Value, details: Value) -> String {
    let id = format!("{name} {input}");
    let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": "Done"});
    let asked = json!({"type": "assistant", "sessionId": "s", "cwd": "/p", "message": {"id": id, "content": [call]}});
    let answered = json!({"type": "user", "sessionId": "s", "message": {"content": [result]}, "toolUseResult": details});
    format!("{asked}\n{answered}\n")
}

fn write(path: &str, old: Option<&str>, new: &str) -> String {
    let kind = if old.is_some() { "update" } else { "create" };
    let details = json!({"type": kind, "filePath": path, "content": new, "originalFile": old, "structuredPatch": []});
    logged("Write", json!({"file_path": path, "content": new}), details)
}

#[test]
fn git_applies_a_patch_with_odd_names_line_endings_and_empty_files() {
    let files = [
        ("a b.txt", Some("one\r\ntwo\r\n"), "one\r\n2\r\n"),
        ("größe\t\"1\".txt", Some("\tx"), "\tx\n"),
        ("new dir/empty file", None, ""),
        ("was empty", Some(""), "\x1b[31m"),
    ];
    let home = Home::new();
    files.iter().for_each(|(name, old, _)| drop(old.map(|old| home.write(name, old))));
    let log: String =
        files.iter().map(|(name, old, new)| write(&format!("/p/{name}"), *old, new)).collect();
    let diff = home.run(&["diff"], log);
    assert_eq!((diff.code, &*diff.stderr), (0, ""));
    assert_eq!(finish(home.command("git").arg("apply"), diff.stdout.as_bytes()).code, 0);
    for (name, _, new) in files {
        assert_eq!(fs::read_to_string(home.path().join(name)).unwrap(), new);
    }
}

#[test]
fn a_file_outside_the_directory_is_named_on_one_line_and_not_patched() {
    let paths = ["/p/../q/a\x1b[2J\nb", "/p/.git/hooks/pre-commit"];
    let diff = run(&["diff"], paths.map(|path| write(path, None, "x\n")).concat());
    assert_eq!((diff.code, &*diff.stdout), (3, ""));
    insta::assert_snapshot!(diff.stderr, @r"
    toolfold: left out .git/hooks/pre-commit: it is outside the conversation's directory, or in .git
    toolfold: left out /q/a b: it is outside the conversation's directory, or in .git
    ");
}

#[test]
fn a_large_files_tabs_come_from_the_read_before_its_edit() {
    let file = json!({"file": {"filePath": "/p/a.go", "content": "\tone()\n\ttwo(1)\n\tthree()"}});
    let read = logged("Read", json!({"file_path": "/p/a.go"}), file);
    let lines = ["   one()", "-  two(1)", "+  two(2)", "   three()"];
    let patch = json!([{"oldStart": 70, "newStart": 70, "lines": lines}]);
    let details = json!({"filePath": "/p/a.go", "oldString": "(1)", "newString": "(2)", "originalFile": null, "structuredPatch": patch});
    let edit = logged("Edit", json!({"file_path": "/p/a.go"}), details);
    let patch = run(&["diff"], read + &edit).stdout;
    assert!(
        patch.ends_with("@@ -70,3 +70,3 @@\n \tone()\n-\ttwo(1)\n+\ttwo(2)\n \tthree()\n"),
        "{patch}"
    );

    let unread = run(&["diff"], &edit);
    assert_eq!((unread.code, &*unread.stdout), (3, ""));
    let drawn = run(&["diff", "--color", "always"], &edit);
    assert!(
        drawn.code == 3
            && drawn.stdout.contains("exact indentation")
            && drawn.stdout.contains("1 of 1")
    );
}

#[test]
fn json_leaves_out_what_is_not_known_and_holds_no_control_character() {
    let summary = run(&["summary", "--json"], write("/p/\u{9b}2J", None, "x\n")).stdout;
    insta::assert_snapshot!(summary, @r#"{"version":1,"directory":"/p","agent":"claude","turns":1,"attention":[],"checks":[],"files":[{"path":"\u009b2J","added":1,"removed":0,"status":"created","exact":true}],"unseen":[],"commits":[],"pull_requests":[],"failing":[],"recovered":[],"lacks_exit_codes":false,"failed_subagents":[],"stopped":[],"open_steps":[],"interrupted":false}"#);
}

#[test]
fn without_input_the_latest_conversation_here_is_taken_and_named() {
    let home = Home::new();
    assert_eq!(home.run(&["summary"], "").code, 1);
    let here = home.path().display().to_string();
    let folder = here.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let log = fs::read_to_string(recording("claude/fix-bug.log.jsonl")).unwrap();
    home.write(
        &format!(".claude/projects/{folder}/one.jsonl"),
        log.replace("/home/dev/ledger", &here),
    );
    let stat = home.run(&["diff", "--stat"], "");
    assert!(
        stat.stderr.ends_with("/one.jsonl\n") && stat.stdout.contains("2 files changed  +4 -1")
    );
}

#[test]
fn a_turn_that_is_not_there_is_an_error_and_turn_zero_is_wrong_usage() {
    let log = recording("claude/fix-bug.log.jsonl");
    let code = |turn| run(&["summary", "--turn", turn, &log], "").code;
    assert_eq!(["1", "-1", "2", "-2", "0"].map(code), [0, 0, 1, 1, 2]);
}

#[test]
fn the_viewer_leads_from_the_summary_to_a_files_net_change_and_to_its_edit() {
    let home = Home::new();
    let mut terminal = Terminal::toolfold(&home, &["view", &recording("claude/fix-bug.log.jsonl")]);
    terminal.shows("> The total");
    terminal.press("s");
    terminal.shows("2 files changed");
    terminal.press("/money.py\r\r");
    terminal.shows("src/money.py  +1 -1 ─");
    terminal.press("q");
    terminal.shows("2 files changed");
    terminal.press("\r\r");
    terminal.shows("▌ ✓ Edit src/money.py  +1 -1");
    terminal.press("C");
    terminal.shows("Net change of turn 1");
}

#[test]
fn a_response_counts_once_and_its_output_is_a_lower_bound_until_it_has_stopped() {
    let line = |output: u32, stop: Option<&str>| {
        let usage =
            json!({"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": output});
        let message = json!({"id": "m", "content": "Hi.", "usage": usage, "stop_reason": stop});
        format!("{}\n", json!({"type": "assistant", "sessionId": "s", "message": message}))
    };
    let summary = |log: String| run(&["summary"], log).stdout;
    assert!(summary(line(1, None).repeat(2)).contains("100 tokens in, at least 1 out"));
    assert!(summary(line(1, None) + &line(80, Some("end_turn"))).contains("100 tokens in, 80 out"));
}
