//! What only some of the real agents offer.

use std::fs::File;

use serde_json::{Value, json};

use super::{IDLE, Run, calling, times_heard};
use crate::{program::Home, terminal::eventually};

fn three_prompts() -> [(&'static str, Value); 3] {
    [("Begin here", "Begun."), ("Go astray", "Lost."), ("Try anew", "Found.")]
        .map(|(prompt, text)| (prompt, json!([{"text": text}])))
}

fn answered(text: &str) -> impl Fn(&str) -> bool {
    move |screen| screen.contains(text) && screen.contains(IDLE)
}

/// After resuming, and then again within the copy.
pub fn goes_back(agent: &str) {
    let (home, threads) = (Home::new(), three_prompts());
    let mut run = Run::scripted(&home, agent, &threads, &[]);
    run.turn(0, answered("Begun."));
    run.turn(1, answered("Lost."));
    run.quit();

    let mut run = Run::scripted(&home, agent, &threads, &["--continue"]);
    run.terminal.shows("Lost.");
    run.terminal.press("/rewind\r");
    run.terminal.shows("Go back to before which prompt?");
    run.terminal.press("\r");
    run.terminal.shows("forgotten all from \"Go astray\"");
    run.terminal.press("\x03");
    run.turn(2, answered("Found."));
    run.terminal.press("/rewind\r");
    run.terminal.shows("Go back to before which prompt?");
    run.terminal.press("\r");
    run.terminal.shows("forgotten all from \"Try anew\"");
    run.terminal.press("\r");
    let has_answered_twice = || run.terminal.history().matches("Found.").count() == 2;
    assert!(eventually(has_answered_twice), "{}", run.terminal.history());
    run.terminal.shows(IDLE);
    assert_eq!(times_heard(&home, "Lost."), 0);
    let printed = run.quit();

    let run = Run::scripted(&home, agent, &threads, &[&printed[0], &printed[1]]);
    run.terminal.shows("Found.");
    let history = run.terminal.history();
    assert!(history.contains("Begun.") && !history.contains("Lost."), "{history}");
}

pub fn forks(agent: &str) {
    let home = Home::new();
    let mut run = Run::scripted(&home, agent, &three_prompts(), &["--model", "scripted"]);
    run.turn(0, answered("Begun."));
    run.terminal.press("/fork\r");
    run.terminal.shows("Both conversations");
    run.turn(2, answered("Found."));
    assert_eq!(run.terminal.history().matches("Begun.").count(), 1);
    assert_eq!(times_heard(&home, "Begun."), 1);
}

pub fn places_an_edit() {
    let (home, path) = (Home::new(), "/home/dev/ledger/src/money.py");
    let edit = json!({"file_path": path, "old_string": "int(float", "new_string": "round(float"});
    let turns = json!([
        calling("call_1", "Read", json!({"file_path": path})),
        calling("call_2", "Edit", edit)
    ]);
    let mut run = Run::scripted(&home, "claude", &[("Round it", turns)], &[]);
    run.terminal.press("Round it\r");
    run.terminal.shows("needs approval");
    run.terminal.shows("6 +     return round(float(text) * 100)");
}

pub fn shows_retries() {
    let home = Home::new();
    let mut run = Run::scripted(&home, "claude", &[("Try it", json!([{"status": 500}]))], &[]);
    run.terminal.press("Try it\r");
    run.terminal.shows("Retrying after an API error (2 of 10): 500");
}

/// A delay that is no number makes the scripted model drop the connection.
pub fn shows_logged_retries() {
    let home = Home::new();
    let mut run = Run::scripted(&home, "qwen", &[("Try it", json!([{"delay": "never"}]))], &[]);
    run.terminal.press("Try it\r");
    run.terminal.shows("qwen's log: API error: Connection error");
}

pub fn plans() {
    let home = Home::new();
    let threads = [
        ("Plan it", json!([{"text": "<proposed_plan>\nRound **late**\n</proposed_plan>"}])),
        ("Implement the", json!([{"text": "Implemented."}])),
    ];
    let mut run = Run::scripted(&home, "codex", &threads, &["--mode", "plan"]);
    run.terminal.shows("Plan, Auto review");
    run.terminal.press("Plan it\r");
    run.terminal.shows("needs approval");
    run.answer("y");
    run.terminal.shows("Implemented.");
    run.terminal.shows(IDLE);
    run.terminal.stops_showing("Plan, Auto review");
    let history = run.terminal.history();
    assert!(history.matches("Round late").count() == 1 && !history.contains("**"), "{history}");
    let id = &run.quit()[1];

    let mut run = Run::scripted(&home, "codex", &threads, &["--from", id]);
    run.terminal.press("/briefing\r");
    run.terminal.shows("## The plan that I approved\n\nRound **late**");
}

pub fn hands_over_geminis_plan() {
    let home = Home::new();
    let write = json!({"file_path": "steps.md", "content": "Round early\n"});
    let edit = json!({"file_path": "steps.md", "instruction": "Later", "old_string": "early", "new_string": "late"});
    let turns = json!([
        calling("call_1", "write_file", write),
        calling("call_2", "replace", edit),
        calling("call_3", "exit_plan_mode", json!({"plan_filename": "steps.md"})),
        {"text": "Implemented."}
    ]);
    let threads = [("Plan it", turns)];
    let mut run = Run::scripted(&home, "gemini", &threads, &["--mode", "plan"]);
    run.turn(0, answered("Implemented."));
    let id = &run.quit()[1];

    let mut run = Run::scripted(&home, "gemini", &threads, &["--from", id]);
    run.terminal.press("/briefing\r");
    run.until(|_| run.terminal.history().contains("## The plan that I approved\n\nRound late"));
}

/// The test holds the lock, as the daemon of Codex's own interface does.
pub fn waits_for_the_lock() {
    let (home, threads) = (Home::new(), three_prompts());
    let mut run = Run::scripted(&home, "codex", &threads, &[]);
    run.turn(0, answered("Begun."));
    let id = &run.quit()[1];
    let path = home.write(&format!("dev/codex-home/.codex/thread-writer-locks/{id}.lock"), "");
    let lock = File::open(path).unwrap();
    lock.lock().unwrap();

    let run = Run::scripted(&home, "codex", &threads, &["--continue"]);
    run.terminal.shows("Esc gives up");
    lock.unlock().unwrap();
    run.terminal.shows("Begun.");
}
