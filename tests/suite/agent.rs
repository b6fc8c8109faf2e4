//! An agent that the test itself plays, through two named pipes.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::{program::Home, terminal::PATIENCE};

/// It leaves a child behind, as launchers do. When the test hangs up, it crashes.
const SCRIPT: &str = "sleep 600 </dev/null >/dev/null 2>&1 & echo $! >child
exec 3<&0; cat <&3 >heard 2>/dev/null & cat said; echo 'fatal: out of tea' >&2; exit 3";

pub struct Agent {
    heard: Receiver<Value>,
    said: File,
}

/// Makes `toolfold chat` start the agent.
pub fn install(home: &Home) {
    assert!(home.command("mkfifo").args(["heard", "said"]).status().unwrap().success());
    home.write("agent.sh", SCRIPT);
    home.write(
        ".config/toolfold/config.toml",
        "default_agent = 'mock'\n[agents.mock]\ncommand = ['sh', 'agent.sh']\n",
    );
}

pub fn child_is_alive(home: &Home) -> bool {
    is_alive(home, "child")
}

/// Whether the process whose id is in this file still runs.
pub fn is_alive(home: &Home, file: &str) -> bool {
    let id = fs::read_to_string(home.path().join(file)).unwrap();
    let state = home.command("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

impl Agent {
    pub fn connect(home: &Home) -> Self {
        let ((sender, heard), path) = (mpsc::channel(), home.path().join("heard"));
        thread::spawn(move || {
            let mut lines = BufReader::new(File::open(path).unwrap()).lines();
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self { heard, said: File::options().write(true).open(home.path().join("said")).unwrap() }
    }

    /// Connects, and answers the handshake.
    pub fn ready(home: &Home) -> Self {
        Self::ready_as(
            home,
            json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}),
        )
    }

    /// Connects, and answers `initialize` with `greeting`.
    pub fn ready_as(home: &Home, greeting: Value) -> Self {
        let mut agent = Self::connect(home);
        agent.answer("initialize", greeting);
        agent.answer("session/new", json!({"sessionId": "s"}));
        agent
    }

    pub fn greet(&mut self) {
        self.answer(
            "initialize",
            json!({"protocolVersion": 1, "agentCapabilities": {"loadSession": true}}),
        );
    }

    #[track_caller]
    pub fn next(&self) -> Value {
        self.heard.recv_timeout(PATIENCE).unwrap()
    }

    #[track_caller]
    pub fn expect(&self, method: &str) -> Value {
        let message = self.next();
        assert_eq!(message["method"], method, "{message}");
        message
    }

    #[track_caller]
    pub fn answer(&mut self, method: &str, result: Value) -> Value {
        let request = self.expect(method);
        self.send(json!({"id": request["id"], "result": result}));
        request["params"].clone()
    }

    pub fn end_turn(&mut self, prompt: &Value, reason: &str) {
        self.send(json!({"id": prompt["id"], "result": {"stopReason": reason}}));
    }

    pub fn write(&mut self, bytes: &str) {
        self.said.write_all(bytes.as_bytes()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.write(&format!("{message}\n"));
    }

    pub fn update(&mut self, update: Value) {
        self.send(
            json!({"method": "session/update", "params": {"sessionId": "s", "update": update}}),
        );
    }

    pub fn say(&mut self, text: &str) {
        self.update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}));
    }

    pub fn command(&mut self, line: &str, status: &str, output: &str) {
        let content = json!([{"type": "content", "content": {"type": "text", "text": output}}]);
        self.update(json!({
            "sessionUpdate": "tool_call_update", "toolCallId": line, "kind": "execute",
            "rawInput": {"command": line}, "status": status, "content": content,
        }));
    }

    /// Asks whether it may run a command, as request 7.
    pub fn ask(&mut self, line: &str) {
        let options = json!([
            {"optionId": "always", "name": "Always", "kind": "allow_always"},
            {"optionId": "once", "name": "Allow", "kind": "allow_once"},
            {"optionId": "no", "name": "Reject", "kind": "reject_once"},
        ]);
        let call = json!({"toolCallId": line, "kind": "execute", "rawInput": {"command": line}});
        self.send(json!({"id": 7, "method": "session/request_permission", "params": {"sessionId": "s", "toolCall": call, "options": options}}));
    }
}
