//! What `toolfold chat` reads from files, beside the wire.

use serde_json::{Value, json};

use crate::{
    agent::{self, Agent},
    chat,
    program::{Home, claude_call},
    terminal::Terminal,
};

const ID: &str = "0a1b2c3d-0000-4000-8000-000000000001";

fn claude() -> Value {
    json!({"agentInfo": {"name": "claude-agent-acp"}, "agentCapabilities": {"loadSession": true}})
}

fn save_log(home: &Home, id: &str) {
    let prompt = json!({"type": "user", "sessionId": id, "cwd": home.path(), "uuid": "u", "message": {"role": "user", "content": "Write it"}});
    let input = json!({"file_path": home.path().join("tax.py"), "content": "RATE = 19\n"});
    let call = claude_call("1", "Write", input, "File created successfully at: tax.py");
    home.write(&format!(".claude/projects/shop/{id}.jsonl"), format!("{prompt}\n{call}"));
}

#[test]
fn a_short_id_resumes_and_the_replay_and_the_reports_come_from_the_log() {
    let home = Home::new();
    agent::install(&home);
    save_log(&home, ID);
    let mut terminal = Terminal::toolfold(&home, &["chat", "--resume", &ID[..8]]);
    let mut agent = Agent::connect(&home);
    agent.answer("initialize", claude());
    let load = agent.expect("session/load");
    assert_eq!(load["params"]["sessionId"], ID);
    let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "From the wire"}});
    agent.send(json!({"method": "session/update", "params": {"sessionId": ID, "update": update}}));
    agent.send(json!({"id": load["id"], "result": {}}));
    terminal.shows("✓ WriteFile tax.py");

    terminal.press("/summary\r");
    terminal.shows("1 file changed");
    terminal.press("/diff\r");
    terminal.shows("✓ Created tax.py");
    assert!(!terminal.history().contains("From the wire"), "{}", terminal.history());

    terminal.press("Go on\r");
    agent.expect("session/prompt");
    agent.send(json!({"method": "session/update", "params": {"sessionId": ID, "update": update}}));
    terminal.shows("From the wire");
}

#[test]
fn the_viewer_and_the_review_read_the_log_unless_the_wire_is_ahead() {
    let home = Home::new();
    agent::install(&home);
    save_log(&home, "s");
    assert!(home.command("git").args(["init", "-q"]).status().unwrap().success());
    home.write(".git/info/exclude", "*\n!tax.py\n");
    home.write("tax.py", "RATE = 19\n");
    let mut terminal = Terminal::toolfold(&home, &["chat", "mock", "Go"]);
    let mut agent = Agent::ready_as(&home, claude());
    let prompt = agent.expect("session/prompt");
    let view = |terminal: &mut Terminal, keys: &str, text: &str| {
        terminal.press(keys);
        terminal.shows(text);
    };
    agent.say("From the wire");
    terminal.press("\x0f");
    terminal.shows("following");
    terminal.shows("From the wire");
    terminal.press("q");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("for help · Ctrl+O");

    view(&mut terminal, "\x0f", "> Write it");
    view(&mut terminal, "c", "Net change 1/1 tax.py");
    terminal.press("qq");
    terminal.shows("for help · Ctrl+O");
    view(&mut terminal, "/review\r", "RATE = 19");
    assert!(!terminal.screen().contains("not in this conversation"), "{}", terminal.screen());
}

#[test]
fn pis_recap_has_the_tokens_and_cost_of_the_last_turn_in_its_log() {
    let home = Home::new();
    agent::install(&home);
    let turn = |tokens: u64, dollars: f64| {
        let usage = json!({"input": tokens, "output": 7, "cost": {"total": dollars}});
        let prompt = json!({"type": "message", "message": {"role": "user", "content": "Go"}});
        let answer = json!({"type": "message", "message": {"role": "assistant", "content": [], "usage": usage}});
        format!("{prompt}\n{answer}\n{answer}\n")
    };
    let mut log =
        format!("{}\n", json!({"type": "session", "version": 3, "id": "s", "cwd": home.path()}));
    log += &turn(9000, 5.0);
    let mut terminal = Terminal::toolfold(&home, &["chat"]);
    let mut agent = Agent::ready_as(&home, json!({"agentInfo": {"name": "pi-acp"}}));
    for (tokens, dollars, recap) in
        [(100, 0.25, "200 tokens in, 14 out · $0.50"), (30, 0.1, "60 tokens in, 14 out · $0.20")]
    {
        let prompt = chat::prompt(&mut terminal, &agent, "Go");
        agent.command(&format!("make {tokens}"), "completed", "");
        log += &turn(tokens, dollars);
        home.write(".pi/agent/sessions/shop/1_s.jsonl", &log);
        agent.end_turn(&prompt, "end_turn");
        terminal.shows(recap);
    }
}

#[test]
fn plain_mode_counts_the_jobs_when_it_is_ready() {
    let home = Home::new();
    agent::install(&home);
    let terminal = Terminal::toolfold(&home, &["chat", "--plain", "mock", "Go"]);
    let mut agent = Agent::ready_as(&home, claude());
    let prompt = agent.expect("session/prompt");
    let meta = json!({"claudeCode": {"toolResponse": {"backgroundTaskId": "b1"}}});
    agent.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "name": "Bash", "status": "completed", "_meta": meta}));
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("mock is ready, with 1 job in the background.");
}

#[test]
fn a_short_id_of_several_conversations_opens_none() {
    let home = Home::new();
    agent::install(&home);
    save_log(&home, ID);
    save_log(&home, &ID.replace("01", "02"));
    let terminal = Terminal::toolfold(&home, &["chat", "--resume", &ID[..8]]);
    let mut agent = Agent::connect(&home);
    agent.answer("initialize", claude());
    terminal.shows("2 conversations have an id that begins with");
}

#[test]
fn an_edit_is_placed_in_the_file_on_disk() {
    let home = Home::new();
    agent::install(&home);
    let path = home.write("tax.py", "# Rates\nRATE = 19\n");
    let terminal = Terminal::toolfold(&home, &["chat", "mock", "Go"]);
    let mut agent = Agent::ready_as(&home, claude());
    agent.expect("session/prompt");
    let input = json!({"file_path": path, "old_string": "19", "new_string": "7"});
    let call = json!({"toolCallId": "1", "name": "Edit", "rawInput": input});
    let params = json!({"sessionId": "s", "toolCall": call, "options": [{"optionId": "yes"}]});
    agent.send(json!({"id": 7, "method": "session/request_permission", "params": params}));
    terminal.shows("1   # Rates\n    2 - RATE = 19\n    2 + RATE = 7");
}

#[test]
fn jobs_shows_the_end_of_a_background_commands_output() {
    let home = Home::new();
    agent::install(&home);
    let path = home.write("b1.output", format!("first\n{}\x1b[2Jlistening", "more\n".repeat(30)));
    let mut terminal = Terminal::toolfold(&home, &["chat", "mock", "Go"]);
    let mut agent = Agent::ready_as(&home, claude());
    let prompt = agent.expect("session/prompt");
    let response = json!({"backgroundTaskId": "b1", "backgroundOutputPath": path});
    agent.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "name": "Bash", "status": "completed", "rawInput": {"command": "serve"}, "_meta": {"claudeCode": {"toolResponse": response}}}));
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("1 job");
    terminal.press("/jobs\r");
    terminal.shows("    more\n    listening\nTo stop one");
    assert!(!terminal.history().contains("first") && terminal.history().contains("> Go"));
}

#[test]
fn a_fork_of_codexs_is_resumed_with_the_turns_that_it_inherited() {
    let home = Home::new();
    agent::install(&home);
    let record = |kind, payload| {
        format!(
            "{}\n",
            json!({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload})
        )
    };
    let said = |text| record("event_msg", json!({"type": "user_message", "message": text}));
    let path = |id| format!(".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-{id}.jsonl");
    let fork = ID.replace("01", "02");
    let kept = record("session_meta", json!({"id": ID, "cwd": home.path()})) + &said("Kept");
    let base = json!({"thread_id": ID, "end_byte_offset": kept.len()});
    let header =
        json!({"id": fork, "cwd": home.path(), "forked_from_id": ID, "history_base": base});
    home.write(&path(ID), kept + &said("Abandoned"));
    home.write(&path(&fork), record("session_meta", header) + &said("Anew"));

    let terminal = Terminal::toolfold(&home, &["chat", "--resume", &fork]);
    let mut agent = Agent::connect(&home);
    let can = json!({"loadSession": true});
    agent.answer(
        "initialize",
        json!({"agentInfo": {"name": "codex-acp"}, "agentCapabilities": can}),
    );
    agent.answer("session/load", json!({}));
    terminal.shows("> Kept\n\n> Anew");
}
