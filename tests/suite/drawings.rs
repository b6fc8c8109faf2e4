//! Whole drawings of real recordings, each read against its script.

use crate::program::{drawing, recording, run};

#[test]
fn whole_conversations() {
    let names = [
        "claude/background.log.jsonl",
        "claude/extras.log.jsonl",
        "claude/extras.stream.jsonl",
        "claude/trouble.acp-terminal.jsonl",
        "codex/extras.log.jsonl",
        "gemini/subagent-failed.log-headless.jsonl",
        "opencode/fix-bug.log.json",
        "qwen/background.acp-load.jsonl",
        "qwen/extras.acp.jsonl",
    ];
    for name in names {
        insta::assert_snapshot!(name.replace(['/', '.'], "-"), drawing(name));
    }
}

#[test]
fn narrow_and_in_ascii() {
    let output = run(&["--width", "30", "--ascii", &recording("claude/fix-bug.log.jsonl")], "");
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn partial_messages_draw_nothing_twice() {
    // The recap holds the time, which is each run's own.
    let before_recap = |name| drawing(name).rsplit_once("\n\n").unwrap().0.to_owned();
    assert_eq!(
        drawing("claude/fix-bug.stream-partial.jsonl").matches("Rounding fixes it.").count(),
        1
    );
    assert!(before_recap("qwen/fix-bug.log.jsonl").ends_with(
        before_recap("qwen/fix-bug.stream-partial.jsonl").split_once("✓ Shell").unwrap().1
    ));
}

#[test]
fn qwens_memory_and_subagent_come_through_in_every_form() {
    for name in ["qwen/extras.stream.jsonl", "qwen/extras.log.jsonl"] {
        let drawn = drawing(name);
        let expected = [
            "✓ Wrote 2 memories",
            "✓ Recalled 1 memory",
            "Ran 1 command, searched 1 pattern, read 1 file",
            "✗ warehouse.stock_level",
        ];
        expected
            .iter()
            .for_each(|text| assert!(drawn.contains(text), "{name}: no {text} in\n{drawn}"));
    }
}

#[test]
fn geminis_older_single_document_names_its_directory_by_a_hash() {
    let call =
        serde_json::json!({"id": "1", "name": "run", "status": "error", "resultDisplay": "gone"});
    let read = serde_json::json!({"id": "2", "name": "read_file", "args": {"absolute_path": "/shop/src/a.py"}, "status": "success"});
    let messages = serde_json::json!([{"id": "a", "type": "user", "content": "Look"}, {"id": "b", "type": "gemini", "content": "", "toolCalls": [read, call]}]);
    let hash = "26315ce1e9356d671a112ad44afb5efc7678f0a2e1333a26fbe5a8e8fe6e5483";
    let log = serde_json::json!({"sessionId": "s", "projectHash": hash, "messages": messages});
    assert!(
        run(&[], format!("{log:#}"))
            .stdout
            .starts_with("> Look\n\n✓ ReadFile src/a.py\n✗ run\n    gone\n")
    );
}

#[test]
fn codexs_first_log_format_has_no_envelope_and_hides_its_context() {
    let log = r#"{"id":"s","timestamp":"2025-09-01T10:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"message","role":"user","content":[{"type":"input_text","text":"<environment_context><cwd>/shop</cwd></environment_context>"}]}
{"type":"message","role":"user","content":[{"type":"input_text","text":"Test it"}]}
{"type":"function_call","name":"shell","call_id":"1","arguments":"{\"command\":[\"bash\",\"-lc\",\"cat a.py\"]}"}
{"type":"function_call_output","call_id":"1","output":"{\"output\":\"code\",\"metadata\":{\"exit_code\":0}}"}
{"type":"function_call","name":"shell","call_id":"2","arguments":"{\"command\":[\"make\"]}"}
{"type":"function_call_output","call_id":"2","output":"{\"output\":\"no rule\",\"metadata\":{\"exit_code\":2}}"}"#;
    let expected = "> Test it\n\n✓ Read 1 file  a.py\n✗ Shell make  exit 2\n    no rule\n\nRan 1 command, read 1 file · 1 failed\n";
    assert_eq!(run(&[], log).stdout, expected);
}
