//! Agents that spread a conversation over several files. Each folder of `tests/homes` is laid out
//! as their HOME was.

use std::{
    fs,
    process::{Child, Stdio},
};

use serde_json::{Value, json};

use crate::program::{BINARY, Home, Output, drawing, finish, fixture, jsonl, run};

fn run_in(home: &str, arguments: &[&str]) -> Output {
    let scratch = Home::new();
    finish(scratch.command(BINARY).env("HOME", fixture("homes").join(home)).args(arguments), b"")
}

fn json_lines(output: &Output) -> Vec<Value> {
    assert_eq!((output.code, &*output.stderr), (0, ""));
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The path of the agent's one conversation there.
pub fn saved_log(home: &str, agent: &str) -> String {
    let listed = json_lines(&run_in(home, &["list", "--all", "--json", "--agent", agent]));
    let [only] = &listed[..] else { panic!("{listed:?}") };
    assert_eq!(only["directory"], "/home/dev/shop");
    only["path"].as_str().unwrap().to_owned()
}

#[test]
fn a_subagent_is_not_listed_and_its_edits_and_tokens_count_once() {
    for (agent, tokens) in [("cline", 1440), ("grok", 1360), ("kimi", 1520)] {
        let log = saved_log("trouble", agent);
        let diff = run(&["diff", &log], "");
        assert_eq!(diff.code, 0, "{agent}: {}", diff.stderr);
        assert!(diff.stdout.contains("-# Pricing\n+# Prices\n \n"), "{agent}: {}", diff.stdout);
        let summary = run(&["summary", "--json", &log], "").stdout;
        let summary: Value = serde_json::from_str(&summary).unwrap();
        assert_eq!(summary["tokens"]["output"], tokens, "{agent}");
    }
}

#[test]
fn search_finds_what_only_a_subagent_ran() {
    let hits = json_lines(&run_in("trouble", &["search", "--all", "--json", "some checks failed"]));
    let mut agents: Vec<_> = hits.iter().map(|hit| hit["agent"].as_str().unwrap()).collect();
    agents.sort_unstable();
    agents.dedup();
    assert_eq!(agents, ["cline", "grok", "kimi"]);
}

#[test]
fn appended_and_inserted_text_lands_in_its_place() {
    for (agent, end) in [
        ("kimi", "+\n+The tax is 20%.\n+Prices include it.\n"),
        ("cline", "+\n+Prices include it.\n+The tax is 20%.\n"),
    ] {
        let diff = run(&["diff", &saved_log("trouble", agent)], "").stdout;
        assert!(diff.contains(&format!("@@ -0,0 +1,4 @@\n+# Changes\n{end}")), "{agent}: {diff}");
    }
}

#[test]
fn kimi_codes_log_without_its_copies_gives_only_what_its_reads_place() {
    let log = fs::read(saved_log("churn", "kimi")).unwrap();
    let diff = run(&["diff", "-"], log);
    assert_eq!((diff.code, diff.stdout.matches("diff --git").count()), (3, 3), "{}", diff.stdout);
    assert!(diff.stderr.contains("left out stock/NOTES.md"), "{}", diff.stderr);
}

#[test]
fn kimi_codes_edit_over_acp_is_placed_in_what_it_has_read() {
    let drawn = drawing("kimi/trouble.acp.jsonl");
    assert!(drawn.contains("3 + VAT_PERCENT = 20"), "{drawn}");
}

#[test]
fn kilos_stream_is_named_as_its_own() {
    let summary = run(&["summary", fixture("churn/kilo.stream.jsonl").to_str().unwrap()], "");
    assert!(summary.stdout.contains("Kilo · "), "{}", summary.stdout);
}

/// A process with an agent's name, which ends with its input.
fn stand_in(home: &Home, agent: &str) -> Child {
    let program = home.path().join(agent);
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    home.command(program.to_str().unwrap()).stdin(Stdio::piped()).spawn().unwrap()
}

/// The state that `list` gives, of the one conversation in a home.
fn state(home: &Home) -> Value {
    json_lines(&home.run(&["list", "--all", "--json"], ""))[0]["state"].clone()
}

#[test]
fn clines_manifest_tells_its_state_while_its_process_runs() {
    let home = Home::new();
    let mut cline = stand_in(&home, "cline");
    let message =
        |role: &str, block: Value| json!({"id": role, "role": role, "ts": 1, "content": [block]});
    let call = json!({"type": "tool_use", "id": "1", "name": "run_commands", "input": {"commands": ["ls"]}});
    let messages =
        [message("user", json!({"type": "text", "text": "Go"})), message("assistant", call)];
    let log = json!({"agent": "lead", "sessionId": "c", "messages": messages});
    home.write(".cline/data/sessions/c/c.messages.json", log.to_string());
    for (status, expected) in [("running", "working"), ("idle", "stopped"), ("pending", "waiting")]
    {
        let manifest = json!({"cwd": home.path(), "status": status});
        home.write(".cline/data/sessions/c/c.json", manifest.to_string());
        assert_eq!(state(&home), expected, "{status}");
    }
    drop(cline.stdin.take());
    cline.wait().unwrap();
    assert_eq!(state(&home), "stopped");
}

#[test]
fn grok_builds_events_tell_that_it_waits_for_an_approval() {
    let home = Home::new();
    let mut grok = stand_in(&home, "grok");
    let update = |update: Value| {
        let params = json!({"update": update, "_meta": {"agentTimestampMs": 1}});
        json!({"timestamp": 1, "method": "session/update", "params": params})
    };
    let log = [
        json!({"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": "Go"}}),
        json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": "write"}),
    ];
    home.write(".grok/sessions/p/g/updates.jsonl", jsonl(&log.map(update)));
    home.write(
        ".grok/sessions/p/g/summary.json",
        json!({"info": {"cwd": home.path()}}).to_string(),
    );
    let events = ["permission_requested", "phase_changed", "permission_resolved"];
    let events = events.map(|kind| json!({"type": kind}));
    for (count, expected) in [(0, "working"), (3, "working"), (2, "waiting")] {
        home.write(".grok/sessions/p/g/events.jsonl", jsonl(&events[..count]));
        assert_eq!(state(&home), expected, "{count}");
    }
    drop(grok.stdin.take());
    grok.wait().unwrap();
    assert_eq!(state(&home), "stopped");
}

#[test]
fn a_large_log_of_cline_is_drawn_like_a_small_one() {
    let small = fs::read_to_string(saved_log("trouble", "cline")).unwrap();
    let mut large: Value = serde_json::from_str(&small).unwrap();
    large["messages"][0]["padding"] = json!("x".repeat(300_000));
    let large = format!(r#"{{"agent":"lead","sessionId":"s","messages":{:#}}}"#, large["messages"]);
    assert_eq!(run(&["print"], large), run(&["print"], small));
}
