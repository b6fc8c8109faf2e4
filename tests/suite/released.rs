//! The files in `tests/released` were written by release 0.1.0, in one chat that it ran with the
//! settings beside them. Users have such files, so they are never edited.

mod da615ac;

use std::fs;

use crate::{
    agent::{self, Agent},
    program::{Home, fixture},
    terminal::{Terminal, eventually},
};

const SETTINGS: &str = ".config/toolfold/config.toml";
const HISTORY: &str = ".local/state/toolfold/history.jsonl";

fn released(name: &str) -> String {
    fs::read_to_string(fixture("released").join(name)).unwrap()
}

/// The standard output of a command that is given the recording.
fn of_recording(home: &Home, command: &str) -> String {
    let output = home.run(&[command, "-"], released("recording.jsonl"));
    assert_eq!((output.code, &*output.stderr), (0, ""), "{command}");
    output.stdout
}

#[test]
fn its_recording_is_drawn_and_summed_up() {
    let home = Home::new();
    let drawing = of_recording(&home, "print");
    let mut rows = drawing.lines();
    for start in [
        "> Fix the tax",
        "✓ Read 1 file  tax.py",
        "The rate is wrong.",
        "✓ Edit tax.py  +1 -1",
        "✗ Shell sh test.sh",
        "    check 3",
        "    FAIL rounding",
        "⊘ Shell rm -r docs  rejected",
        "✓ Shell echo my own",
        "> Größe, \"quoted\"",
        "  and a second line",
        "Noted.",
        "> Wait",
        "⊘ Shell sleep 60  cancelled",
    ] {
        assert!(rows.any(|row| row.starts_with(start)), "no {start:?} in its place in\n{drawing}");
    }
    assert!(of_recording(&home, "summary").contains("tax.py  +1 -1"));
}

#[test]
fn its_settings_limit_the_rows_and_name_the_agents() {
    for arguments in [&["chat"][..], &["chat", "qwen"]] {
        let home = Home::new();
        agent::install(&home);
        home.write(SETTINGS, released("config.toml"));
        assert!(!of_recording(&home, "print").contains("check 10"));
        let terminal = Terminal::toolfold(&home, arguments);
        let _agent = Agent::ready(&home);
        terminal.shows("for help");
    }
    assert!(of_recording(&Home::new(), "print").contains("check 10"));
}

#[test]
fn its_history_is_recalled_and_added_to() {
    let home = Home::new();
    agent::install(&home);
    let path = home.write(HISTORY, released("history.jsonl"));
    let mut terminal = Terminal::toolfold(&home, &["chat"]);
    let agent = Agent::ready(&home);
    terminal.press("\x1b[A");
    terminal.shows("> Wait");
    terminal.press("\x1b[A");
    terminal.shows("and a second line");
    terminal.press("\r");
    let text = "Größe, \"quoted\"\nand a second line";
    assert_eq!(agent.expect("session/prompt")["params"]["prompt"][0]["text"], text);
    let added = format!("{}{}\n", released("history.jsonl"), serde_json::json!({"text": text}));
    assert!(eventually(|| fs::read_to_string(&path).unwrap() == added));
}
