//! A format that is not read is refused by name, and no work is lost in one that is.

use serde_json::{Value, json};

use crate::program::{Home, claude_call, jsonl, run};

#[test]
fn formats_that_are_not_read_are_refused_with_their_name() {
    let init = |key: &str, value: Value| json!({"type": "system", "subtype": "init", "session_id": "s", key: value});
    let said =
        json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}});
    let inputs = [
        ("Droid's stream", vec![init("tools", json!(["Read", "Execute"])), said.clone()]),
        ("imitation of Claude Code", vec![init("other_version", json!("1")), said.clone()]),
        ("imitation of Claude Code", vec![init("tools", json!(["frobnicate"])), said]),
        (
            "a format that toolfold knows",
            vec![init("cwd", json!("/p")), json!({"type": "utterance"})],
        ),
    ];
    for (name, records) in inputs {
        let summary = run(&["summary"], jsonl(&records));
        assert!(summary.code == 1 && summary.stderr.contains(name), "{name}: {}", summary.stderr);
        assert_eq!(summary.stdout, "");
    }
}

#[test]
fn a_subagents_compressed_log_is_unpacked() {
    let home = Home::new();
    home.write("s.jsonl", claude_call("task", "Agent", json!({"description": "Look"}), "seen"));
    home.write("s/subagents/agent-a.meta.json", r#"{"toolUseId":"task"}"#);
    let own = claude_call("1", "Bash", json!({"command": "make"}), "a thimble");
    let own = home.write("s/subagents/agent-a.jsonl", own);
    assert!(home.command("gzip").args(["-S", ".zst"]).arg(own).status().unwrap().success());
    let output = home.run(&["s.jsonl"], "");
    assert!(output.stdout.contains("a thimble"), "{output:?}");
}

#[test]
fn zstd_may_begin_with_a_skippable_frame() {
    let log = jsonl(&[json!({"type": "user", "sessionId": "s", "message": {"content": "Hello"}})]);
    // One block that is stored as it is.
    let size = u32::try_from(log.len()).unwrap();
    let block = (size << 3 | 1).to_le_bytes();
    let frame = [&b"\x28\xb5\x2f\xfd\xa0"[..], &size.to_le_bytes(), &block[..3], log.as_bytes()];
    let drawn = run(&["print"], [&b"\x5a\x2a\x4d\x18\x01\0\0\0?"[..], &frame.concat()].concat());
    assert_eq!((&*drawn.stdout, &*drawn.stderr), ("> Hello\n", ""));
}

#[test]
fn agents_of_a_workflow_count_fail_and_are_searched() {
    let home = Home::new();
    let record = |kind: &str, content: Value| {
        let message = json!({"content": content, "usage": {"input_tokens": 10}});
        json!({"type": kind, "sessionId": "s", "cwd": home.path(), "message": message})
    };
    let launch = "Workflow launched in background. Task ID: w1\nRun ID: wf_1";
    let main = [
        record("user", json!("Run it")),
        record(
            "assistant",
            json!([{"type": "tool_use", "id": "w", "name": "Workflow", "input": {"name": "sweep"}}]),
        ),
        record("user", json!([{"type": "tool_result", "tool_use_id": "w", "content": launch}])),
    ];
    let mut failed = record("assistant", json!([{"type": "text", "text": "API Error: 500"}]));
    failed["isApiErrorMessage"] = true.into();
    let log = home.write(".claude/projects/-p/s.jsonl", jsonl(&main));
    for (id, last) in [("a", record("assistant", json!("A zebra."))), ("b", failed)] {
        let path = format!(".claude/projects/-p/s/subagents/workflows/wf_1/agent-{id}.jsonl");
        home.write(&path, jsonl(&[record("user", json!(format!("Sweep {id}"))), last]));
    }
    let summary = home.run(&["summary", "--json", log.to_str().unwrap()], "").stdout;
    let summary: Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(summary["tokens"]["input"], 30);
    assert_eq!(summary["failed_subagents"], json!(["Sweep b"]));
    assert_eq!(home.run(&["search", "--all", "zebra"], "").code, 0);
}
