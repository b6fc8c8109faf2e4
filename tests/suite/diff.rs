//! `diff` holds every edit that a log shows, or its exit status says that one is missing.

use std::fs;

use serde_json::{Value, json};

use crate::program::{BINARY, Home, Output, finish, jsonl, run};

const SHOP: &str = "/home/dev/shop";

/// The files in the patch, and the exit status.
fn outcome(diff: &Output) -> (Vec<&str>, i32) {
    (diff.stdout.lines().filter_map(|line| line.strip_prefix("+++ b/")).collect(), diff.code)
}

fn diff(log: &str) -> Output {
    run(&["diff", "-"], log)
}

/// A call and its result, in Claude Code's log.
fn claude(directory: &str, tool: &str, input: Value, details: Value) -> String {
    let id = input.to_string();
    let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": "Done."});
    let record = |kind: &str, block: Value, details: Value| {
        json!({
            "type": kind, "uuid": format!("{kind}{id}"), "parentUuid": null, "sessionId": "s", "cwd": directory,
            "message": {"id": id, "role": kind, "content": [block]}, "toolUseResult": details,
        })
    };
    jsonl(&[record("assistant", call, Value::Null), record("user", result, details)])
}

fn write(directory: &str, path: &str) -> String {
    let details = json!({"type": "create", "filePath": path, "content": "one\n"});
    claude(directory, "Write", json!({"file_path": path, "content": "one\n"}), details)
}

#[test]
fn an_edit_in_another_project_is_named_and_makes_the_status_3() {
    let diff = diff(&(write(SHOP, "a") + &write(SHOP, "/home/dev/billing/b")));
    assert_eq!(outcome(&diff), (vec!["a"], 3));
    assert!(diff.stderr.contains("left out /home/dev/billing/b"), "{}", diff.stderr);
}

#[test]
fn every_agents_plans_and_memory_are_set_aside() {
    let notes = [
        "/home/dev/.claude/plans/a.md",
        "~/.claude/projects/-home-dev-shop/memory/a.md",
        "/home/dev/.codex/memories/a.md",
        "/home/dev/.copilot/session-state/1/plan.md",
        "/home/dev/.gemini/tmp/shop/1/plans/a.md",
        "/home/dev/.local/share/opencode/plans/a.md",
        r"C:\Users\dev\.qwen\plans\a.md",
    ];
    let log = write(SHOP, ".claude/plans/own.md") + &notes.map(|path| write(SHOP, path)).concat();
    assert_eq!(outcome(&diff(&log)), (vec![".claude/plans/own.md"], 0));
    let summary: Value = serde_json::from_str(&run(&["summary", "--json"], &log).stdout).unwrap();
    let aside = summary["files"].as_array().unwrap().iter().filter(|file| file["aside"] == true);
    assert_eq!(aside.count(), notes.len());
}

#[test]
fn a_conversation_that_moves_takes_its_patch_along() {
    let look = claude("/home/dev/notes", "Bash", json!({"command": "ls"}), json!({"stdout": ""}));
    let moves = [
        json!({"type": "relocated", "sessionId": "s", "relocatedCwd": SHOP}),
        json!({"type": "worktree-state", "sessionId": "s", "worktreeSession": {"worktreePath": SHOP}}),
    ];
    for record in moves {
        let diff = diff(&format!("{look}{record}\n{}", write(SHOP, "/home/dev/shop/a")));
        assert_eq!(outcome(&diff), (vec!["a"], 0));
        assert!(diff.stderr.contains("went on in /home/dev/shop"), "{}", diff.stderr);
    }
}

#[test]
fn a_subagent_without_its_log_makes_the_status_3_unless_it_made_no_edit() {
    let status = |kind: &str, counts: Value| {
        let details =
            json!({"status": "completed", "agentId": "a1", "content": [], "toolStats": counts});
        diff(&claude(SHOP, "Agent", json!({"subagent_type": kind}), details)).code
    };
    assert_eq!(status("dev", json!({"editFileCount": 2})), 3);
    assert_eq!(status("dev", json!({"editFileCount": 0})), 0);
    assert_eq!([status("dev", Value::Null), status("Explore", Value::Null)], [3, 0]);
}

#[test]
fn only_a_skipped_line_that_can_have_been_an_edit_makes_the_status_3() {
    let log = write(SHOP, "a");
    assert_eq!(diff(&format!("Starting the agent\n{log}")).code, 0);
    assert_eq!(diff(&format!("{log}{}\n", json!({"type": "novel", "count": 1}))).code, 0);
    assert_eq!(diff(&format!("{log}{}\n", json!({"type": "novel", "filePath": "b"}))).code, 3);
    assert_eq!(diff(&format!("{}\n{log}", &log[..40])).code, 3);
}

#[test]
fn gemini_cli_tells_its_directory_by_its_hash() {
    // The SHA-256 of each directory.
    let projects = [
        (
            "/home/dev/shop/src/a",
            "e828acfc792e3bbcd2a6c6c35323cb44b7b438741c168c8ec59aefe347f193bb",
        ),
        (r"C:\Work\shop\src\a", "e7f4f13a79f6aaa16df42d78a7d82abf1ff281e4602653ea4b1c728e11022c10"),
    ];
    for (file, hash) in projects {
        let shown = json!({"fileDiff": "@@ -1 +1 @@\n-1\n+2\n", "filePath": file, "originalContent": "1\n", "newContent": "2\n"});
        let call = json!({"id": "c", "name": "replace", "args": {"file_path": "src/a"}, "status": "success", "resultDisplay": shown});
        let message = json!({"id": "m", "type": "gemini", "content": "", "toolCalls": [call]});
        let log =
            jsonl(&[json!({"sessionId": "s", "projectHash": hash}), message.clone(), message]);
        assert_eq!(outcome(&diff(&log)), (vec!["src/a"], 0));
    }
}

#[test]
fn what_opencode_has_undone_is_not_in_the_patch() {
    let turn = |name: &str| {
        let input = json!({"filePath": format!("{SHOP}/{name}"), "content": "one\n"});
        let state = json!({"status": "completed", "input": input, "metadata": {"exists": false}});
        let part =
            json!({"type": "tool", "tool": "write", "id": format!("part-{name}"), "state": state});
        [
            json!({"info": {"role": "user", "id": name}, "parts": [{"type": "text", "text": name}]}),
            json!({"info": {"role": "assistant", "id": format!("answer-{name}")}, "parts": [part]}),
        ]
    };
    let messages = [turn("a"), turn("b"), turn("c")].concat();
    for revert in [
        json!({"messageID": "b", "snapshot": "1"}),
        json!({"messageID": "answer-b", "partID": "part-b", "snapshot": "1"}),
    ] {
        let export = json!({"info": {"directory": SHOP, "revert": revert}, "messages": messages});
        assert_eq!(outcome(&diff(&export.to_string())), (vec!["a"], 0));
    }
}

#[test]
fn pi_drops_an_at_sign_before_a_path() {
    let call = json!({"type": "toolCall", "id": "c", "name": "write", "arguments": {"path": "@a", "content": "one\n"}});
    let log = jsonl(&[
        json!({"type": "session", "version": 3, "id": "s", "cwd": SHOP}),
        json!({"type": "message", "id": "1", "parentId": null, "message": {"role": "assistant", "content": [call]}}),
        json!({"type": "message", "id": "2", "parentId": "1", "message": {"role": "toolResult", "toolCallId": "c", "toolName": "write"}}),
    ]);
    assert_eq!(outcome(&diff(&log)), (vec!["a"], 0));
}

#[test]
fn in_a_subfolder_it_says_how_git_applies_the_patch() {
    let home = Home::new();
    let web = home.path().join("web");
    fs::create_dir(&web).unwrap();
    assert_eq!(finish(home.command("git").args(["init", "-q"]), b"").code, 0);
    let log = write(&web.display().to_string(), "a");
    let diff = finish(home.command(BINARY).args(["diff", "-"]).current_dir(&web), log.as_bytes());
    assert!(diff.stderr.contains("`git apply --directory=web`"), "{}", diff.stderr);
    finish(
        home.command("git").args(["apply", "--directory=web"]).current_dir(&web),
        diff.stdout.as_bytes(),
    );
    assert_eq!(fs::read_to_string(web.join("a")).unwrap(), "one\n");
}
