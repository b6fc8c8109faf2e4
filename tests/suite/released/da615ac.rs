//! What the release at commit da615ac promised, from the files in `tests/released/da615ac`.
//!
//! The stored JSON is what that release printed, less the values that were its own choice, such as
//! made-up ids. A later release may add fields and lines.

use std::{
    fs,
    time::{Duration, UNIX_EPOCH},
};

use serde_json::{Value, json};

use super::{SETTINGS, released};
use crate::{
    agent::{self, Agent},
    program::{BINARY, Home, finish},
    terminal::Terminal,
};

const INPUTS: [&str; 5] = ["acp", "claude", "codex", "codex-stream", "gemini-stream"];

fn stored(name: &str) -> String {
    released(&format!("da615ac/{name}"))
}

/// A HOME that holds the inputs, two of them also where their agents save them.
fn home() -> Home {
    let home = Home::new();
    for name in INPUTS.map(|input| format!("{input}.jsonl")) {
        home.write(&name, stored(&name));
    }
    for (conversation, seconds) in objects(&stored("list.jsonl")).iter().zip([60, 0]) {
        let [path, agent] = ["path", "agent"].map(|field| conversation[field].as_str().unwrap());
        let path = home.write(&path["HOME/".len()..], stored(&format!("{agent}.jsonl")));
        let modified = UNIX_EPOCH + Duration::from_secs(1_777_890_000 + seconds);
        fs::File::open(path).unwrap().set_modified(modified).unwrap();
    }
    home
}

fn objects(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Whether `now` has every field of `then`, with the same value.
fn includes(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().all(|(field, then)| {
            // A reason is in toolfold's own words, which may improve.
            let is_kept = |now: &Value| match &**field {
                "reason" => now.is_string(),
                _ => includes(now, then),
            };
            now.get(field).is_some_and(is_kept)
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| includes(now, then))
        }
        _ => now == then,
    }
}

/// The command prints each line of the stored file, in the same order.
#[track_caller]
fn still_prints(home: &Home, arguments: &[&str], file: &str) {
    let output = home.run(arguments, "");
    assert_eq!(output.code, 0, "{arguments:?}: {}", output.stderr);
    let printed = output.stdout.replace(home.path().to_str().unwrap(), "HOME");
    let mut lines = objects(&printed).into_iter();
    for then in objects(&stored(file)) {
        assert!(lines.any(|now| includes(&now, &then)), "{file}: no\n{then}\nin\n{printed}");
    }
}

#[test]
fn summary_keeps_every_field() {
    let home = home();
    for input in INPUTS {
        let arguments = ["summary", "--json", &format!("{input}.jsonl")];
        still_prints(&home, &arguments, &format!("{input}.summary.jsonl"));
    }
}

#[test]
fn export_keeps_every_field() {
    let home = home();
    for input in INPUTS {
        let arguments = ["export", "--format", "json", &format!("{input}.jsonl")];
        still_prints(&home, &arguments, &format!("{input}.export.jsonl"));
    }
}

#[test]
fn list_keeps_every_field() {
    still_prints(&home(), &["list", "--all", "--json"], "list.jsonl");
}

#[test]
fn search_keeps_every_field() {
    still_prints(&home(), &["search", "--all", "--json", "levy"], "search.jsonl");
}

#[test]
fn every_command_and_flag_is_accepted_and_gives_its_exit_status() {
    let (home, input) = (home(), stored("claude.jsonl"));
    home.write("config.toml", stored("config.toml"));
    for line in stored("commands.txt").lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (code, arguments) = line.split_once(' ').unwrap();
        let mut command = home.command(BINARY);
        // With this PATH, `chat` cannot find a real agent.
        command.env("PATH", home.path()).args(arguments.split(' '));
        let output = finish(&mut command, input.as_bytes());
        assert_eq!(output.code.to_string(), code, "{arguments}: {}", output.stderr);
    }
}

#[test]
fn every_setting_takes_effect() {
    let home = Home::new();
    agent::install(&home);
    home.write(SETTINGS, stored("config.toml"));
    assert!(!super::of_recording(&home, "print").contains("check 10"));

    let _terminal = Terminal::toolfold(&home, &["chat"]);
    let mut agent = Agent::connect(&home);
    agent.greet();
    let modes = json!({"availableModes": [{"id": "ask"}, {"id": "plan"}]});
    let models = json!({"availableModels": [{"modelId": "large"}]});
    agent.answer("session/new", json!({"sessionId": "s", "modes": modes, "models": models}));
    assert_eq!(agent.answer("session/set_model", json!({}))["modelId"], "large");
    assert_eq!(agent.answer("session/set_mode", json!({}))["modeId"], "plan");
}
