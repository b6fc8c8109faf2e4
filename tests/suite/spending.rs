//! What was spent counts once, and for the conversation that spent it.

use serde_json::{Value, json};

use crate::program::{Home, jsonl, run, summary_of};

fn stamp(second: u32) -> String {
    format!("2026-03-01T10:00:{second:02}.000Z")
}

/// Codex's ids sort by their time.
fn id(number: u32) -> String {
    format!("{number:08}-0000-7000-8000-000000000000")
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn count(total: u32, latest: u32) -> Value {
    let info = json!({"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": latest}});
    codex("event_msg", json!({"type": "token_count", "info": info}))
}

fn record(total: u32, latest: u32) -> Value {
    let payload =
        json!({"thread_token_usage": {"input_tokens": total}, "usage": {"input_tokens": latest}});
    codex("token_usage_record", payload)
}

fn turn(number: u32, records: &[Value]) -> Vec<Value> {
    let start = codex("event_msg", json!({"type": "task_started", "turn_id": id(number)}));
    let answer = codex("event_msg", json!({"type": "agent_message", "message": "Done."}));
    [&[start], records, &[answer, codex("event_msg", json!({"type": "task_complete"}))]].concat()
}

fn header(payload: Value) -> Vec<Value> {
    vec![codex("session_meta", payload)]
}

#[test]
fn codexs_two_running_totals_count_once_in_either_order_or_alone() {
    let log = [
        header(json!({"id": id(1)})),
        turn(2, &[count(100, 100)]),
        turn(
            3,
            &[record(110, 10), record(110, 10), count(110, 10), record(5110, 5000), count(110, 0)],
        ),
        turn(4, &[count(130, 20), record(5130, 20)]),
        turn(5, &[count(131, 1)]),
    ];
    assert_eq!(summary_of(&log.concat())["tokens"]["input"], 5131);
}

#[test]
fn codexs_joined_logs_each_count_from_zero() {
    let thread = |number, tokens| {
        [header(json!({"id": id(number)})), turn(number + 1, &[count(tokens, tokens)])].concat()
    };
    assert_eq!(summary_of(&[thread(1, 100), thread(3, 101)].concat())["tokens"]["input"], 201);
}

#[test]
fn codexs_fork_leaves_out_the_copy_with_or_without_its_parents_header() {
    for source in [json!("cli"), json!({"subagent": {}})] {
        for parent in [header(json!({"id": id(1)})), Vec::new()] {
            let own = header(json!({"id": id(3), "forked_from_id": id(1), "source": source}));
            let log = [own, parent, turn(2, &[count(900, 900)]), turn(4, &[count(907, 7)])];
            assert_eq!(summary_of(&log.concat())["tokens"]["input"], 7);
        }
    }
}

#[test]
fn codexs_subagent_counts_from_another_year_and_from_the_archive() {
    let (day, archive) = ("sessions/2026/12/31", "archived_sessions");
    for (parents, childs) in [(day, "sessions/2027/01/01"), (day, archive), (archive, day)] {
        let home = Home::new();
        let child = [header(json!({"id": id(3)})), turn(4, &[count(50, 50)])];
        home.write(&format!("{childs}/rollout-{}.jsonl", id(3)), jsonl(&child.concat()));
        let spawn = json!({"type": "function_call", "name": "spawn_agent", "call_id": "c", "arguments": "{}"});
        let output = json!({"agent_id": id(3)}).to_string();
        let spawned = json!({"type": "function_call_output", "call_id": "c", "output": output});
        let work = [codex("response_item", spawn), codex("response_item", spawned), count(1, 1)];
        let name = format!("{parents}/rollout-{}.jsonl", id(1));
        home.write(&name, jsonl(&[header(json!({"id": id(1)})), turn(2, &work)].concat()));
        let summary = home.run(&["summary", "--json", &name], "").stdout;
        assert_eq!(serde_json::from_str::<Value>(&summary).unwrap()["tokens"]["input"], 51);
    }
}

fn claude(second: u32, usage: Value) -> Value {
    let message = json!({"id": stamp(second), "content": [{"type": "text", "text": "Done."}], "usage": usage});
    json!({"type": "assistant", "sessionId": "s", "timestamp": stamp(second), "message": message})
}

#[test]
fn advisors_count_and_a_responses_own_steps_do_not() {
    let steps = json!([{"type": "message", "input_tokens": 10}, {"type": "advisor_message", "input_tokens": 500}]);
    let log = [claude(1, json!({"input_tokens": 10, "iterations": steps}))];
    assert_eq!(summary_of(&log)["tokens"]["input"], 510);
}

#[test]
fn every_agents_fork_counts_only_its_own_tokens_and_cost() {
    let marked = |mut record: Value| {
        record["forkedFrom"] = json!({"sessionId": "parent"});
        record
    };
    let [copied, own] =
        [(1, 900), (9, 7)].map(|(at, input)| claude(at, json!({"input_tokens": input})));
    let queued = json!({"type": "queue-operation", "sessionId": "s", "timestamp": stamp(5)});
    let cost = json!({"type": "cost-state", "sessionId": "s", "totalCostUSD": 6.5});
    let qwen = |input: u32| json!({"type": "assistant", "message": {"parts": [{"text": "Done."}]}, "usageMetadata": {"promptTokenCount": input}});
    let pi = |at: u32, input: u32, cost: f64| {
        let message = json!({"role": "assistant", "content": "Done.", "usage": {"input": input, "cost": {"total": cost}}});
        json!({"type": "message", "timestamp": stamp(at), "message": message})
    };
    let session = json!({"type": "session", "id": "s", "cwd": "/p", "timestamp": stamp(5), "parentSession": "/a"});
    let opencode = |at: u32, input: u32, cost: f64| {
        let parts = json!([{"type": "text", "text": "Done."}, {"type": "step-finish", "tokens": {"input": input}, "cost": cost}]);
        json!({"info": {"role": "assistant", "time": {"created": at}}, "parts": parts})
    };
    let messages = [opencode(1, 900, 6.0), opencode(9, 7, 0.5)];
    let forks = [
        (vec![marked(copied.clone()), own.clone(), cost.clone()], None),
        (vec![queued, copied, own, cost], None),
        (vec![marked(qwen(900)), qwen(7)], None),
        (vec![session, pi(1, 900, 6.0), pi(9, 7, 0.5)], Some(0.5)),
        (vec![json!({"info": {"time": {"created": 5}}, "messages": messages})], Some(0.5)),
    ];
    for (log, cost) in forks {
        let summary = summary_of(&log);
        assert_eq!((&summary["tokens"]["input"], summary["cost_usd"].as_f64()), (&json!(7), cost));
        assert_eq!(run(&["print"], jsonl(&log)).stdout.matches("Forked from").count(), 1);
    }
}
