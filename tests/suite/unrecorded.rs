//! Cursor, Antigravity and oh-my-pi, which have no recordings. Their cases are put in their stores.

use std::fs;

use serde_json::{Value, json};

use crate::{
    finding::each,
    program::{BINARY, Home, Output, finish, jsonl, run},
};

fn case(name: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    fs::read_to_string(format!("{root}/crates/agents/tests/cases/{name}.jsonl")).unwrap()
}

fn in_home(home: &Home, arguments: &[&str]) -> Output {
    finish(home.command(BINARY).current_dir(home.path()).args(arguments), b"")
}

#[test]
fn edits_with_results_make_a_whole_patch() {
    let change = "--- a/tax.py\n+++ b/tax.py\n@@ -1 +1 @@\n-RATE = 7\n+RATE = 19\n";
    for name in ["cursor-stream-files", "antigravity-log-files", "omp-log"] {
        let home = Home::new();
        let log =
            home.write("log.jsonl", case(name).replace("/shop", home.path().to_str().unwrap()));
        let diff = in_home(&home, &["diff", log.to_str().unwrap()]);
        assert!(diff.code == 0 && diff.stdout.contains(change), "{}{}", diff.stdout, diff.stderr);
        assert_eq!(diff.stdout.contains("+++ b/NEWS\n@@ -0,0 +1 @@\n"), name != "omp-log");
    }
}

#[test]
fn a_transcript_without_results_claims_none() {
    let transcript = case("cursor-transcript");
    let diff = run(&["diff"], &transcript);
    assert_eq!((diff.code, &*diff.stdout), (3, ""));
    let summary: Value =
        serde_json::from_str(&run(&["summary", "--json"], &transcript).stdout).unwrap();
    assert_eq!(summary["checks"][0]["result"], "unknown");
    let export = run(&["export", "--format", "json"], &transcript).stdout.replace(' ', "");
    assert!(export.contains(r#""status":"unknown""#) && !export.contains("succeeded"), "{export}");
}

#[test]
fn each_store_is_listed_and_searched_from_its_directory() {
    let home = Home::new();
    let here = home.path().to_str().unwrap().to_owned();
    let local = |name| case(name).replace("/shop", &here);
    let slug = here[1..].replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.write(
        &format!(".cursor/projects/{slug}/agent-transcripts/c1/c1.jsonl"),
        local("cursor-transcript"),
    );
    home.write(
        ".cursor/projects/elsewhere/agent-transcripts/c2/c2.jsonl",
        case("cursor-transcript"),
    );
    let logs = ".gemini/antigravity-cli/brain/a1/.system_generated/logs";
    home.write(&format!("{logs}/transcript_full.jsonl"), local("antigravity-log-files"));
    home.write(&format!("{logs}/transcript.jsonl"), local("antigravity-log-files"));
    let history = jsonl(&[json!({"conversationId": "a1", "workspace": here})]);
    home.write(".gemini/antigravity-cli/history.jsonl", history);
    home.write(".omp/agent/sessions/-/2026_o1.jsonl", local("omp-log"));

    let listed = in_home(&home, &["list", "--json"]);
    assert_eq!(each("id", &listed), ["a1", "c1", "o1"]);
    assert_eq!(each("title", &listed), ["A new rate", "Raise the rate"]);
    let found = in_home(&home, &["search", "--json", "Raise the rate"]);
    assert_eq!(each("agent", &found), ["antigravity", "cursor", "omp"]);
    assert!(in_home(&home, &["print", "c1"]).stdout.contains("○ Edit tax.py"));
}

#[test]
fn a_subagents_own_log_is_attached_to_its_call() {
    let home = Home::new();
    let line = |role: &str, block: Value| json!({"role": role, "message": {"content": [block]}});
    let query = |text: &str| {
        line(
            "user",
            json!({"type": "text", "text": format!("<user_query>\n{text}\n</user_query>")}),
        )
    };
    let call = |name: &str, input: Value| {
        line("assistant", json!({"type": "tool_use", "name": name, "input": input}))
    };
    let cursor =
        home.write("c/c.jsonl", jsonl(&[query("Go"), call("Task", json!({"prompt": "Second"}))]));
    for (id, prompt) in [("a", "First"), ("b", "Second")] {
        let command = call("Shell", json!({"command": format!("echo {prompt}")}));
        home.write(&format!("c/subagents/{id}.jsonl"), jsonl(&[query(prompt), command]));
    }
    let log = |id: &str| format!("brain/{id}/.system_generated/logs/transcript_full.jsonl");
    let antigravity = home.write(&log("main"), case("antigravity-log-background"));
    home.write(&log("aa-1"), case("antigravity-log-files"));
    for (log, row) in [(cursor, "  ○ Shell echo Second"), (antigravity, "  ✓ Edit /shop/tax.py")]
    {
        let drawn = in_home(&home, &["print", log.to_str().unwrap()]).stdout;
        assert!(drawn.contains(row) && !drawn.contains("First"), "{drawn}");
    }
}

#[test]
fn antigravitys_subagent_is_found_through_its_parent_and_not_listed() {
    let home = Home::new();
    let log = |id: &str| {
        format!(".gemini/antigravity-cli/brain/{id}/.system_generated/logs/transcript_full.jsonl")
    };
    let parent = home.write(&log("main"), "");
    home.write(&log("aa-1"), case("antigravity-log-files"));
    // The subagent has sent no message yet.
    let steps = case("antigravity-log-background");
    let steps = steps.split_inclusive('\n').filter(|step| !step.contains("sender=aa-1"));
    fs::write(&parent, steps.collect::<String>()).unwrap();
    if parent.metadata().unwrap().created().is_ok() {
        assert_eq!(each("id", &in_home(&home, &["list", "--all", "--json"])), ["main"]);
        assert_eq!(
            each("id", &in_home(&home, &["search", "--all", "--json", "RATE = 19"])),
            ["main"]
        );
    }
}

#[test]
fn chat_says_what_an_agent_without_a_command_needs() {
    let chat = run(&["chat", "antigravity", "hello"], "");
    assert!(chat.code != 0 && chat.stderr.contains("[agents.antigravity]"), "{}", chat.stderr);
}
