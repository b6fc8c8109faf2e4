//! `toolfold chat --from`.

use serde_json::{Value, json};

use crate::{
    agent::{self, Agent},
    program::{Home, claude_call, jsonl, recording},
    terminal::Terminal,
};

const ATTACHED: &str = "+ Briefing from Claude Code, 1 KB  attached";

fn start(flags: &[&str]) -> (Home, Terminal, Agent) {
    let (home, log) = (Home::new(), recording("claude/trouble.log.jsonl"));
    agent::install(&home);
    let terminal = Terminal::toolfold(&home, &[&["chat", "--from", &log], flags].concat());
    let agent = Agent::ready(&home);
    (home, terminal, agent)
}

fn texts(prompt: &Value) -> Vec<&str> {
    let blocks = prompt["params"]["prompt"].as_array().unwrap();
    blocks.iter().map(|block| block["text"].as_str().unwrap()).collect()
}

#[test]
fn the_briefing_can_be_read_and_goes_once_with_the_first_prompt() {
    let (home, mut terminal, mut agent) = start(&["--record", "wire"]);
    terminal.shows(ATTACHED);
    terminal.press("/briefing\r");
    terminal.shows("FAIL parse 19.99");

    // This is the first that the agent hears after the handshake.
    terminal.press("/compact\r");
    let command = agent.expect("session/prompt");
    assert_eq!(texts(&command), ["/compact"]);
    agent.end_turn(&command, "end_turn");

    terminal.press("Go on\r");
    let first = agent.expect("session/prompt");
    insta::assert_snapshot!(texts(&first).join("\n"));
    terminal.shows("Sent with a briefing");
    terminal.stops_showing(ATTACHED);
    agent.end_turn(&first, "end_turn");

    terminal.press("And more\r");
    assert_eq!(texts(&agent.expect("session/prompt")), ["And more"]);
    let drawn = home.run(&["wire"], "").stdout;
    assert!(
        drawn.contains("> Go on\n\n· Sent with a briefing") && !drawn.contains("FAIL"),
        "{drawn}"
    );
}

#[test]
fn the_briefing_goes_again_after_a_prompt_that_failed() {
    let (_home, mut terminal, mut agent) = start(&["mock", "Go on"]);
    let first = agent.expect("session/prompt");
    agent.send(json!({"id": first["id"], "error": {"code": -32603, "message": "No quota"}}));
    terminal.shows("No quota");
    terminal.shows(ATTACHED);
    terminal.press("Again\r");
    assert_eq!(texts(&agent.expect("session/prompt")), ["Again", texts(&first)[1]]);
}

#[test]
fn plain_mode_names_and_shows_the_briefing() {
    let (_home, mut terminal, _agent) = start(&["--plain"]);
    terminal.shows("it goes with your first prompt");
    terminal.press("/briefing\r");
    terminal.shows("FAIL parse 19.99");
}

#[test]
fn no_agent_starts_if_the_conversation_cannot_be_read() {
    let home = Home::new();
    agent::install(&home);
    let output = home.run(&["chat", "--from", "missing.jsonl"], "");
    assert!(output.code == 1 && output.stderr.contains("cannot open missing.jsonl"), "{output:?}");
    assert!(!home.path().join("child").exists());
}

/// The briefing that is made of these records.
fn briefing_of(records: &str) -> String {
    let home = Home::new();
    agent::install(&home);
    home.write("earlier.jsonl", records);
    let _terminal = Terminal::toolfold(&home, &["chat", "--from", "earlier.jsonl", "Go on"]);
    texts(&Agent::ready(&home).expect("session/prompt"))[1].to_owned()
}

#[test]
fn the_briefing_keeps_the_users_answers_and_only_the_plan_that_was_approved() {
    let questions = json!({"questions": [{"question": "Which rounding?"}]});
    let plan = |id, plan| claude_call(id, "ExitPlanMode", json!({"plan": plan}), "Approved");
    let text = briefing_of(
        &[
            claude_call("1", "AskUserQuestion", questions, r#""Which rounding?"="Half even"."#),
            plan("2", "An older plan"),
            plan("3", "1. Round **late**"),
            plan("4", "A refused plan")
                .replace("\"tool_result\"", "\"tool_result\",\"is_error\":true"),
        ]
        .concat(),
    );
    assert!(text.contains("questions\n\nWhich rounding?\nHalf even\n"), "{text}");
    assert!(text.contains("## The plan that I approved\n\n1. Round **late**\n"), "{text}");
}

#[test]
fn codexs_plan_is_the_message_that_its_approval_follows() {
    let said = |kind, text| json!({"timestamp": "2026-01-01T00:00:00Z", "type": "event_msg", "payload": {"type": kind, "message": text}});
    let records = [
        said("user_message", "Plan it"),
        said("agent_message", "1. Round late"),
        said("user_message", "Implement the plan."),
        said("agent_message", "Done."),
    ];
    let text = briefing_of(&jsonl(&records));
    assert!(text.contains("## The plan that I approved\n\n1. Round late\n"), "{text}");
}

#[test]
fn geminis_plan_is_its_file_as_it_stood_at_the_approval() {
    let path = "/h/.gemini/tmp/shop/1/plans/steps.md";
    let called = |id, name, args, display| {
        let call = json!({"id": id, "name": name, "args": args, "status": "success", "resultDisplay": display});
        json!({"id": id, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let wrote = |id, text| {
        let display = json!({"fileDiff": "", "filePath": path, "newContent": text});
        called(id, "write_file", json!({"file_path": path, "content": text}), display)
    };
    let proposed = |id, answer| {
        called(id, "exit_plan_mode", json!({"plan_filename": "steps.md"}), json!(answer))
    };
    let text = briefing_of(&jsonl(&[
        json!({"sessionId": "1", "projectHash": "1"}),
        json!({"id": "0", "type": "user", "content": "Plan it"}),
        wrote("1", "Round early"),
        wrote("2", "Round late"),
        proposed("3", "Plan approved: steps.md"),
        wrote("4", "Never round"),
        proposed("5", "Feedback: No"),
    ]));
    assert!(text.contains("## The plan that I approved\n\nRound late\n"), "{text}");
}

#[test]
fn copilots_plan_is_the_one_that_its_approval_records() {
    let proposed = |id, plan, result| {
        let arguments = json!({"summary": "In short"});
        jsonl(&[
            json!({"type": "tool.execution_start", "data": {"toolCallId": id, "toolName": "exit_plan_mode", "arguments": arguments}}),
            json!({"type": "human_response.recorded", "data": {"toolCallId": id, "response": {"planContent": plan}}}),
            json!({"type": "tool.execution_complete", "data": {"toolCallId": id, "success": true, "result": {"content": result}}}),
        ])
    };
    let text = briefing_of(
        &[
            jsonl(&[json!({"type": "session.start", "data": {}})]),
            proposed("1", "Round late", "Plan approved! Exited plan mode."),
            proposed("2", "Never round", "Plan not approved. User feedback:\nNo"),
        ]
        .concat(),
    );
    assert!(text.contains("## The plan that I approved\n\nRound late\n"), "{text}");
}
