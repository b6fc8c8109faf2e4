//! Commands that take long, with Claude Code and Codex.

use std::fs::File;

use serde_json::json;

use super::{IDLE, Run, calling, running};
use crate::{program::Home, terminal::eventually};

/// It holds a lock on itself for as long as it runs.
const SCRIPT: &str =
    "exec 9<wait.sh; flock 9; until [ -e go ]; do echo listening; sleep 0.5; done; exit 3";

fn with_a_job(home: &Home, agent: &str) -> Run {
    home.write("dev/ledger/wait.sh", SCRIPT);
    let input = json!({"command": "sh wait.sh", "run_in_background": true});
    let call = match agent {
        "claude" => calling("call_1", "Bash", input),
        _ => {
            let input = json!({"cmd": "sh wait.sh", "yield_time_ms": 1500});
            calling("call_1", "exec", json!(format!("text(await tools.exec_command({input}));")))
        }
    };
    let threads = [
        ("Start it", json!([call, {"text": "Started."}])),
        ("Carry on", json!([{"text": "Done."}])),
    ];
    let mut run = Run::scripted(home, agent, &threads, &["--mode", mode(agent)]);
    run.turn(0, |screen| screen.contains("Started.") && screen.contains(IDLE));
    run.terminal.shows("» Shell sh wait.sh  running in the background");
    run.terminal.shows("1 job");
    run
}

/// One that is not the agent's default.
fn mode(agent: &str) -> &'static str {
    if agent == "claude" { "acceptEdits" } else { "workspace-write" }
}

pub fn ends(agent: &str) {
    let home = Home::new();
    let mut run = with_a_job(&home, agent);
    let has_output = eventually(|| {
        let listings = |run: &Run| run.terminal.history().matches("To stop one").count();
        let earlier = listings(&run);
        run.terminal.press("/jobs\r");
        run.until(|_| listings(&run) > earlier);
        run.terminal.screen().contains("listening\nTo stop one")
    });
    assert!(has_output, "{}", run.terminal.history());
    home.write("dev/ledger/go", "");
    run.terminal.shows("✗ Shell sh wait.sh  exit 3");
    run.terminal.stops_showing("1 job");
    if agent == "claude" {
        run.terminal.shows("goes on without a prompt");
    }
}

pub fn is_stopped(agent: &str) {
    let home = Home::new();
    let mut run = with_a_job(&home, agent);
    let runs = || File::open(home.path().join("dev/ledger/wait.sh")).unwrap().try_lock().is_err();
    assert!(eventually(runs));
    run.terminal.press("/stop\r");
    run.terminal.shows("⊘ Shell sh wait.sh  cancelled");
    assert!(eventually(|| !runs()));
    run.terminal.shows("in the same conversation");
    run.turn(1, |screen| screen.contains("Done.") && screen.contains(IDLE));
    run.is_in_mode(&mode(agent).to_lowercase());
}

pub fn streams() {
    let home = Home::new();
    home.write("dev/ledger/wait.sh", "echo early; until [ -e go ]; do sleep 0.1; done; echo late");
    let turns = json!([running("claude", "call_1", "sh wait.sh"), {"text": "Done."}]);
    let mut run = Run::scripted(&home, "claude", &[("Run it", turns)], &[]);
    run.turn(0, |screen| screen.contains("    early"));
    home.write("dev/ledger/go", "");
    run.terminal.shows("✓ Shell sh wait.sh\n    early\n    late\n\nDone.");
}
