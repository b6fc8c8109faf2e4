//! `toolfold list` and the picker.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use crate::{
    agent::{self, Agent},
    program::{BINARY, Home, finish, recording},
    terminal::Terminal,
};

/// Saves a recording as if it had been made in `home`, some hours ago.
fn save(home: &Home, name: &str, place: &str, hours: u64) {
    let here = home.path().display().to_string();
    let text = fs::read_to_string(recording(name))
        .unwrap()
        .replace("/home/dev/shop", &here)
        .replace("/home/dev/ledger", &here);
    let path = home.write(
        &place.replace("HERE", &here.replace(|c: char| !c.is_ascii_alphanumeric(), "-")),
        text,
    );
    fs::File::open(path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(3600 * hours))
        .unwrap();
}

fn saved() -> Home {
    let home = Home::new();
    save(&home, "claude/fix-bug.log.jsonl", ".claude/projects/HERE/one.jsonl", 3);
    save(&home, "claude/extras.log-subagent.jsonl", ".claude/projects/HERE/sidechain.jsonl", 3);
    save(
        &home,
        "codex/trouble.log-headless.jsonl",
        ".codex/sessions/2026/01/02/rollout-two.jsonl",
        1,
    );
    save(
        &home,
        "codex/extras.log-subagent.jsonl",
        ".codex/sessions/2026/01/02/rollout-child.jsonl",
        1,
    );
    save(&home, "qwen/trouble.log.jsonl", ".qwen/projects/HERE/chats/three.jsonl", 2);
    save(&home, "gemini/fix-bug.log.jsonl", ".gemini/tmp/shop/chats/session-four.jsonl", 50);
    home.write(".gemini/tmp/shop/.project_root", home.path().to_str().unwrap());
    home.write(".codex/sessions/2026/01/02/rollout-empty.jsonl", "");
    home.write(
        ".claude/projects/-home-dev-ledger/elsewhere.jsonl",
        fs::read(recording("claude/trouble.log.jsonl")).unwrap(),
    );
    home
}

fn files(listing: &str) -> Vec<&str> {
    listing.lines().filter_map(|row| row.rsplit('/').next()).collect()
}

#[test]
fn it_lists_this_directorys_conversations_newest_first_without_subagents_or_empty_ones() {
    let home = saved();
    let listing = home.run(&["list"], "").stdout;
    assert_eq!(
        files(&listing),
        ["rollout-two.jsonl", "three.jsonl", "one.jsonl", "session-four.jsonl"]
    );
    assert!(
        listing.starts_with("  1h ago  codex   Check the project and clean it up."),
        "{listing}"
    );
    assert!(listing.contains("  2d ago  gemini  The discount in the cart is wrong."), "{listing}");
    assert_eq!(
        files(&home.run(&["list", "--all"], "").stdout)[..2],
        ["elsewhere.jsonl", "rollout-two.jsonl"]
    );
}

#[test]
fn the_agents_column_is_as_wide_as_the_longest_name_in_it() {
    let home = Home::new();
    save(&home, "qwen/trouble.log.jsonl", ".qwen/projects/HERE/chats/three.jsonl", 2);
    let listing = home.run(&["list"], "").stdout;
    assert!(listing.starts_with("  2h ago  qwen  Check the shop"), "{listing}");
}

#[test]
fn it_honours_the_agents_own_variables() {
    let (home, other) = (saved(), Home::new());
    let places = [
        ("CLAUDE_CONFIG_DIR", ".claude"),
        ("CODEX_HOME", ".codex"),
        ("QWEN_HOME", ".qwen"),
        ("GEMINI_CLI_HOME", ""),
    ];
    for (variable, folder) in places {
        let mut command = home.command(BINARY);
        command.env("HOME", other.path()).env(variable, home.path().join(folder));
        assert_eq!(finish(command.arg("list"), b"").stdout.lines().count(), 1, "{variable}");
    }
}

#[test]
fn with_nothing_to_list_it_says_how_to_start() {
    let home = Home::new();
    let terminal = Terminal::toolfold(&home, &[]);
    ["no saved conversations", "toolfold demo", "toolfold chat", "| toolfold"]
        .iter()
        .for_each(|text| terminal.shows(text));
}

#[test]
fn the_picker_filters_previews_views_and_resumes() {
    let home = saved();
    agent::install(&home);
    home.write(".config/toolfold/config.toml", "[agents.claude]\ncommand = ['sh', 'agent.sh']");
    let mut terminal = Terminal::toolfold(&home, &[]);
    terminal.shows("4 of 4");
    terminal.press("'claude");
    terminal.shows("1 of 4");
    terminal.shows("src/money.py  +1 -1");
    terminal.press("\r");
    terminal.shows("> The total is one cent short");
    terminal.press("q");
    terminal.shows("Ctrl+R resumes");
    terminal.press("\x12");
    let mut agent = Agent::connect(&home);
    agent.greet();
    assert_eq!(agent.answer("session/load", serde_json::json!({}))["sessionId"], "one");
    terminal.shows("for help");
    terminal.press("typed");
    terminal.shows("> typed");
}
