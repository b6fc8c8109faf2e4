//! `summary` and `print --check` agree on how a run, or a subagent, has ended.

use serde_json::{Value, json};

use crate::program::{jsonl, run, summary_of};

fn claude(kind: &str, content: Value) -> Value {
    json!({"type": kind, "sessionId": "s", "message": {"content": content}})
}

fn copilot(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

#[test]
fn a_last_prompt_needs_an_answer_unless_it_is_a_slash_command() {
    let status = |prompt: &str| {
        let log = [claude("assistant", json!("Done.")), claude("user", json!(prompt))];
        run(&["print", "--check"], jsonl(&log)).code
    };
    assert_eq!([status("/add-dir /work/q"), status("/work/p/a.py is broken")], [0, 3]);
}

#[test]
fn error_that_blocks_nothing_is_drawn_but_is_not_the_end() {
    let hook = |kind: &str| json!({"type": "attachment", "sessionId": "s", "attachment": {"type": kind, "stderr": "chime", "message": "chime"}});
    let answer = claude("assistant", json!("Done."));
    let pi = json!({"role": "assistant", "content": "Done.", "stopReason": "stop", "timestamp": 1});
    let logs = [
        vec![answer.clone(), hook("hook_non_blocking_error")],
        vec![
            answer.clone(),
            json!({"type": "system", "subtype": "stop_hook_summary", "hookErrors": ["chime"]}),
        ],
        vec![
            answer.clone(),
            json!({"type": "system", "subtype": "init", "mcp_servers": [{"name": "chime", "status": "failed"}]}),
        ],
        vec![
            json!({"type": "message", "message": pi}),
            json!({"type": "extension_error", "error": "chime"}),
        ],
        vec![
            copilot("assistant.message", json!({"content": "Done."})),
            copilot("assistant.turn_end", json!({})),
            copilot("hook.end", json!({"success": false, "error": {"message": "chime"}})),
        ],
    ];
    for log in logs {
        let (drawn, summary) = (run(&["print", "--check"], jsonl(&log)), summary_of(&log));
        assert!(drawn.code == 0 && drawn.stdout.contains("chime"), "{}", drawn.stdout);
        assert_eq!((&summary["answer"], &summary["error"]), (&json!("Done."), &Value::Null));
    }
    let blocked = [answer, hook("hook_stopped_continuation")];
    assert_eq!(run(&["print", "--check"], jsonl(&blocked)).code, 3);
    assert!(summary_of(&blocked)["error"].is_string());
}

#[test]
fn subagent_that_answers_only_with_an_api_error_has_failed() {
    let call = |id: &str, name: &str, input: Value| {
        claude("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
    };
    let result = |id: &str, text: &str| {
        claude("user", json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
    };
    let start = call("a", "Agent", json!({"description": "Survey"}));
    let launched = result("a", "Async agent launched successfully.\nagentId: t1");
    for (answer, sign) in [
        ("API Error: 500 Overloaded", "✗"),
        ("API Error: 500 is what it prints.\nSee main.rs.", "✓"),
    ] {
        let notified = format!(
            "<task-notification><task-id>t1</task-id><status>completed</status><result>{answer}</result></task-notification>"
        );
        let polled = format!(
            "<retrieval_status>success</retrieval_status><task_type>local_agent</task_type><status>completed</status><output>{answer}</output>"
        );
        let logs = [
            vec![start.clone(), result("a", &format!("{answer}\nagentId: t1 (for resuming)"))],
            vec![start.clone(), launched.clone(), claude("user", json!(notified))],
            vec![
                start.clone(),
                launched.clone(),
                call("p", "TaskOutput", json!({"task_id": "t1"})),
                result("p", &polled),
            ],
        ];
        for log in logs {
            let drawn = run(&["print"], jsonl(&log)).stdout;
            assert!(drawn.contains(&format!("{sign} Agent")), "{drawn}");
        }
    }
}

#[test]
fn log_that_stops_after_words_within_a_turn_fails_the_check() {
    let codex = |payload: Value| json!({"type": "event_msg", "payload": payload});
    let started = codex(json!({"type": "task_started", "turn_id": "1"}));
    let said = codex(json!({"type": "agent_message", "message": "First the parser."}));
    let mut announces = claude("assistant", json!("First the parser."));
    announces["message"]["stop_reason"] = "tool_use".into();
    let logs = [
        (vec![started.clone(), said.clone()], 3),
        (vec![started, said.clone(), codex(json!({"type": "task_complete"}))], 0),
        (vec![said], 0),
        (vec![announces], 3),
    ];
    for (log, code) in logs {
        assert_eq!(run(&["print", "--check"], jsonl(&log)).code, code, "{log:?}");
    }
}
