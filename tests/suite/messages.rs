//! What goes with a message, and how it reaches an agent that is at work.

use std::{fs, os::unix::fs::PermissionsExt, thread::sleep};

use serde_json::{Value, json};

use crate::{
    agent::{self, Agent},
    chat::{READING, prompt},
    program::{BINARY, Home},
    terminal::Terminal,
};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

fn greeting(name: &str) -> Value {
    json!({
        "agentInfo": {"name": name},
        "agentCapabilities": {
            "promptCapabilities": {"image": true, "embeddedContext": true},
            "_meta": {"imageCapability": {"maxBytes": 100, "maxImagesPerTurn": 2}},
        },
        "_meta": {"steering": {"supported": true}},
    })
}

fn image() -> Value {
    json!({"type": "image", "data": "iVBORw0KGgo=", "mimeType": "image/png"})
}

fn start(home: &Home, greeting: Value, flags: &[&str]) -> (Terminal, Agent) {
    agent::install(home);
    let path = format!("PATH={}/bin:/usr/bin:/bin", home.path().display());
    let terminal =
        Terminal::start(home, &[&["env", "DISPLAY=:none", &path, BINARY, "chat"], flags].concat());
    let agent = Agent::ready_as(home, greeting);
    terminal.shows("for help");
    terminal.stops_showing("Starting");
    (terminal, agent)
}

/// The blocks that follow the text, in the prompt that these keys send.
fn attached(terminal: &mut Terminal, agent: &mut Agent, keys: &str) -> Vec<Value> {
    terminal.press(keys);
    let params = agent.answer("session/prompt", json!({"stopReason": "end_turn"}));
    assert!(!params["prompt"][0]["text"].as_str().unwrap().starts_with('/'));
    params["prompt"].as_array().unwrap()[1..].to_vec()
}

fn unsteerable(name: &str) -> Value {
    let mut greeting = greeting(name);
    greeting["_meta"].take();
    greeting
}

#[test]
fn an_image_is_sent_when_it_is_mentioned_pasted_or_dropped() {
    for flags in [&[][..], &["--plain"]] {
        let home = Home::new();
        let path = home.write("my shot.png", PNG).display().to_string();
        let (mut terminal, mut agent) = start(&home, unsteerable("mock"), flags);
        let mut ways = vec![
            "@\"my shot.png\" this\r".to_owned(),
            format!("{} this\r", path.replace(' ', "\\ ")),
        ];
        if flags.is_empty() {
            ways.extend(
                [&path, "my shot.png"].map(|text| format!("\x1b[200~{text}\x1b[201~ this\r")),
            );
        }
        for keys in ways {
            assert_eq!(attached(&mut terminal, &mut agent, &keys), [image()], "{keys}");
        }
        terminal.shows("[image]");
    }
}

#[test]
fn ctrl_v_sends_the_clipboards_image_and_leaves_no_file() {
    let home = Home::new();
    let tool = home.write("bin/xclip", "#!/bin/sh\ncat clipboard");
    fs::set_permissions(tool, fs::Permissions::from_mode(0o755)).unwrap();
    let (mut terminal, agent) = start(&home, greeting("mock"), &[]);
    terminal.press("\x16");
    terminal.shows("The clipboard holds no image");
    home.write("clipboard", PNG);
    terminal.press("\x16");
    terminal.shows(".png");
    terminal.press("\r");
    let blocks = agent.expect("session/prompt")["params"]["prompt"].clone();
    assert_eq!(blocks[1], image());
    terminal.press("\x04");
    assert_eq!(terminal.exit_code(), 0);
    assert!(!fs::exists(&blocks[0]["text"].as_str().unwrap()[1..]).unwrap());
}

#[test]
fn an_image_beyond_the_agents_limits_goes_as_a_link_and_the_user_is_told() {
    let home = Home::new();
    for name in ["a.png", "b.png", "c.png"] {
        home.write(name, PNG);
    }
    home.write("big.png", PNG.repeat(20));
    let (mut terminal, mut agent) = start(&home, greeting("qwen-code"), &[]);
    let blocks = attached(&mut terminal, &mut agent, "@big.png @a.png @b.png @c.png ok\r");
    let kinds: Vec<&Value> = blocks.iter().map(|block| &block["type"]).collect();
    assert_eq!(kinds, ["resource_link", "resource_link", "image", "image"]);
    terminal.shows("big.png goes only as a link: an image may have at most");
    terminal.shows("c.png goes only as a link: the agent takes at most 2");
}

#[test]
fn an_agent_that_drops_an_image_beside_a_file_gets_it_embedded() {
    let home = Home::new();
    home.write("a.png", PNG);
    let (mut terminal, mut agent) = start(&home, greeting("gemini-cli"), &[]);
    let blocks = attached(&mut terminal, &mut agent, "@a.png @agent.sh ok\r");
    assert_eq!(blocks[1]["resource"]["blob"], image()["data"]);
}

#[test]
fn a_mention_takes_the_form_that_the_agent_can_read() {
    for name in ["qwen-code", "gemini-cli", "other"] {
        let home = Home::new();
        home.write("ü [id]/a.txt", "hello");
        let (mut terminal, mut agent) = start(&home, unsteerable(name), &[]);
        let keys = "@\"ü [id]/a.txt\" @\"ü [id]/\" @\"ü [id]/a.txt\" @heard @nobody ok\r";
        let blocks = attached(&mut terminal, &mut agent, keys);
        let uri = |rest: &str| format!("file://{}/{rest}", home.path().display());
        assert_eq!(blocks.len(), 3);
        match name {
            "qwen-code" => assert_eq!(blocks[0]["resource"]["text"], "hello"),
            "gemini-cli" => assert_eq!(blocks[0]["uri"], uri("ü [id]/a.txt")),
            _ => assert_eq!(blocks[0]["uri"], uri("%C3%BC%20[id]/a.txt")),
        }
        assert_eq!(blocks[1]["uri"] == uri("ü [id]/"), name != "other");
    }
}

#[test]
fn an_agent_that_polls_gets_an_image_during_the_turn_and_a_link_after_it() {
    let home = Home::new();
    home.write("a.png", PNG);
    let (mut terminal, mut agent) = start(&home, greeting("qwen-code"), &[]);
    prompt(&mut terminal, &agent, "Go");
    terminal.press("@a.png this\r");
    terminal.shows("this  steering");
    terminal.press("@.config/ that\r");
    terminal.shows("that  queued");
    agent.send(json!({"id": 1, "method": "craft/drainMidTurnQueue", "params": {"sessionId": "s"}}));
    let content = json!([{"type": "text", "text": "@a.png this"}, image()]);
    assert_eq!(
        agent.next()["result"]["items"],
        json!([{"content": content, "displayText": "@a.png this"}])
    );
}

#[test]
fn in_plain_mode_a_typed_line_steers_and_instead_redirects() {
    let home = Home::new();
    let (mut terminal, mut agent) = start(&home, greeting("mock"), &["--plain"]);
    let turn = prompt(&mut terminal, &agent, "Go");
    terminal.press("Left\r");
    terminal.shows("Steering");
    agent.answer("_session/steering", json!({"outcome": "injected"}));
    agent.ask("make");
    terminal.shows("4: No, do this instead");
    sleep(READING);
    terminal.press("4\r");
    terminal.shows("Type what it should do instead");
    terminal.press("y\r");
    assert_eq!(agent.next()["result"]["outcome"]["optionId"], "no");
    agent.expect("session/cancel");
    agent.end_turn(&turn, "cancelled");
    assert_eq!(agent.expect("session/prompt")["params"]["prompt"][0]["text"], "y");
}

#[test]
fn piped_prompts_take_a_turn_each() {
    let home = Home::new();
    agent::install(&home);
    let script = format!("(echo one; read _ <go; echo two) | {BINARY} chat");
    assert!(home.command("mkfifo").arg("go").status().unwrap().success());
    let mut terminal = Terminal::start(&home, &["sh", "-c", &script]);
    let mut agent = Agent::ready_as(&home, greeting("mock"));
    let turn = agent.expect("session/prompt");
    home.write("go", "\n");
    terminal.shows("Queued.");
    agent.end_turn(&turn, "end_turn");
    assert_eq!(
        agent.answer("session/prompt", json!({"stopReason": "end_turn"}))["prompt"][0]["text"],
        "two"
    );
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn an_agent_that_signs_in_only_in_its_own_interface_is_started_without_acp() {
    let home = Home::new();
    agent::install(&home);
    home.write(
        "qwen.sh",
        "[ \"$1\" = --acp ] && exec sh agent.sh; echo \"dialog with $# flags\"; read _",
    );
    let mut terminal = Terminal::toolfold(&home, &["chat", "--", "sh", "qwen.sh", "--acp"]);
    let mut agent = Agent::connect(&home);
    let way =
        json!({"id": "openai", "_meta": {"type": "terminal", "args": ["--auth-type=openai"]}});
    agent.answer("initialize", json!({"agentInfo": {"name": "qwen-code"}, "authMethods": [way]}));
    let open = agent.expect("session/new");
    agent.send(json!({"id": open["id"], "error": {"code": -32000}}));
    terminal.shows("Sign in to qwen-code");
    sleep(READING);
    terminal.press("\x1b[B\r");
    terminal.shows("dialog with 0 flags");
    terminal.shows("then quit it to return here");
}
