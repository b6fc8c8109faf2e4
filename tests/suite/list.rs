//! `toolfold list` and the picker.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use serde_json::json;

use crate::{
    agent::{self, Agent},
    program::{BINARY, Home, finish, recording},
    terminal::Terminal,
};

/// Saves a recording as if it had been made in `home`, some hours ago.
pub fn save(home: &Home, name: &str, place: &str, hours: u64) {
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

pub fn saved() -> Home {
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
fn pi_and_copilot_are_found_in_their_places_and_where_variables_move_them() {
    let (home, other) = (Home::new(), Home::new());
    let folder =
        format!(".pi/agent/sessions/-{}--", home.path().to_str().unwrap().replace('/', "-"));
    save(&home, "pi/fix-bug.log.jsonl", &format!("{folder}/one.jsonl"), 2);
    save(&home, "copilot/trouble.log.jsonl", ".copilot/session-state/two/events.jsonl", 1);
    home.write(".copilot/session-state/two/workspace.yaml", "name: 'Tidy: it''s due'\n");
    let listing = home.run(&["list"], "").stdout;
    assert!(listing.starts_with("  1h ago  copilot  Tidy: it's due"), "{listing}");
    assert!(listing.contains("  2h ago  pi       The discount in the cart"), "{listing}");
    for (word, file) in [("no supplier answers", "events.jsonl"), ("VAT_PERCENT", "one.jsonl")] {
        assert!(home.run(&["search", "--json", word], "").stdout.contains(file), "{word}");
    }

    let places = [
        ("COPILOT_HOME", ".copilot"),
        ("PI_CODING_AGENT_DIR", ".pi/agent"),
        ("PI_CODING_AGENT_SESSION_DIR", &folder),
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
    terminal.press("claude");
    terminal.shows("1 of 4");
    terminal.shows("src/money.py  +1 -1");
    terminal.press("\r");
    terminal.shows("? help");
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

const THREAD: &str = "0199aaaa-0000-7000-8000-000000000001";

fn rollout(home: &Home, extra: serde_json::Value, prompts: &[&str]) -> String {
    let mut header = json!({"id": THREAD, "cwd": home.path(), "originator": "codex_cli_rs"});
    header.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    let record = |kind: &str, payload| {
        format!(
            "{}\n",
            json!({"timestamp": "2026-01-02T03:04:05Z", "type": kind, "payload": payload})
        )
    };
    let said = |text| record("event_msg", json!({"type": "user_message", "message": text}));
    record("session_meta", header) + &prompts.iter().map(said).collect::<String>()
}

#[test]
fn a_reverted_thread_is_one_conversation_also_from_a_compressed_archive() {
    let home = Home::new();
    let kept = rollout(&home, json!({}), &["ls", "keep this first turn"]);
    let whole = rollout(&home, json!({}), &["ls", "keep this first turn", "taken back"]);
    let name = format!(".codex/archived_sessions/rollout-2026-01-02T03-04-05-{THREAD}.jsonl");
    let old = home.write(&name, whole);
    assert!(home.command("gzip").args(["-S", ".zst"]).arg(old).status().unwrap().success());
    assert!(home.run(&["list"], "").stdout.contains("codex  keep this first turn"));

    let base = json!({"history_base": {"thread_id": THREAD, "end_byte_offset": kept.len()}});
    let later = THREAD.replace("aaaa", "bbbb");
    let name =
        format!(".codex/sessions/2026/01/03/rollout-2026-01-03T03-04-05-{THREAD}_{later}.jsonl");
    home.write(&name, rollout(&home, base, &["the new turn"]));
    home.write(
        ".codex/session_index.jsonl",
        json!({"id": THREAD, "thread_name": "Named"}).to_string(),
    );
    let listed: serde_json::Value =
        serde_json::from_str(&home.run(&["list", "--json"], "").stdout).unwrap();
    assert_eq!([&listed["id"], &listed["title"]], [THREAD, "Named"]);
    let drawing = home.run(&["print", &THREAD[..8]], "").stdout;
    let prompts: Vec<&str> = drawing.lines().filter_map(|row| row.strip_prefix("> ")).collect();
    assert_eq!(prompts, ["ls", "keep this first turn", "the new turn"]);
    assert_eq!(home.run(&["search", "taken back"], "").code, 1);
    assert_eq!(home.run(&["search", "first turn"], "").code, 0);
}

#[test]
fn worktrees_and_archives_belong_to_their_project_and_a_foreign_summary_is_no_title() {
    let home = Home::new();
    let record = json!({"type": "user", "sessionId": "s", "uuid": "u", "cwd": home.path().join(".claude/worktrees/w"),
        "message": {"role": "user", "content": "mend the rounding here"}});
    let summary = |leaf| json!({"type": "summary", "summary": "Summed up", "leafUuid": leaf});
    let folder = home.path().display().to_string().replace(['/', '.'], "-");
    for (name, leaf) in [("own", "u"), ("foreign", "other")] {
        let path = format!(".claude/projects/{folder}--claude-worktrees-w/{name}.jsonl");
        home.write(&path, format!("{}\n{record}\n", summary(leaf)));
    }
    save(&home, "qwen/trouble.log.jsonl", ".qwen/projects/HERE/chats/archive/three.jsonl", 2);
    let listing = home.run(&["list"], "").stdout;
    let row = |file| listing.lines().find(|row| row.ends_with(file)).unwrap();
    assert!(row("own.jsonl").contains("Summed up"), "{listing}");
    assert!(row("foreign.jsonl").contains("mend the rounding here"), "{listing}");
    assert!(row("three.jsonl").contains("qwen"), "{listing}");
}

#[test]
fn filters_narrow_the_list() {
    let home = saved();
    let listed =
        |flags: &[&str]| files(&home.run(&[&["list"], flags].concat(), "").stdout).join(" ");
    assert_eq!(listed(&["--agent", "qwen"]), "three.jsonl");
    assert_eq!(listed(&["--since", "150m"]), "rollout-two.jsonl three.jsonl");
    assert_eq!(listed(&["--since", "2001-02-03"]), listed(&[]));
    assert_eq!(listed(&["--changed", "./src/money.py"]), "one.jsonl");
    assert_eq!(listed(&["--changed", "money.py"]), "");
    assert_eq!(home.run(&["list", "--since", "soon"], "").code, 2);
}

#[test]
fn it_says_what_each_conversation_did_to_the_file() {
    let home = saved();
    let listing = home.run(&["list", "--changed", "src/money.py"], "").stdout;
    assert!(listing.contains("  changed +1 -1  /"), "{listing}");
    let line = home.run(&["list", "--json", "--changed", "src/money.py"], "").stdout;
    let files = &serde_json::from_str::<serde_json::Value>(&line).unwrap()["files"];
    assert_eq!((&files[0]["path"], &files[1]), (&json!("src/money.py"), &json!(null)));
}

#[test]
fn a_directory_without_conversations_offers_all() {
    let home = Home::new();
    let log = fs::read(recording("claude/trouble.log.jsonl")).unwrap();
    home.write(".claude/projects/-home-dev-ledger/elsewhere.jsonl", log);
    Terminal::toolfold(&home, &[]).shows("1 of 1 everywhere");
}

#[test]
fn following_waits_for_a_conversation_and_moves_on_to_the_next() {
    let home = Home::new();
    let mut terminal = Terminal::toolfold(&home, &["view", "--follow"]);
    terminal.shows("Waiting for a conversation");
    save(&home, "claude/fix-bug.log.jsonl", ".claude/projects/HERE/one.jsonl", 3);
    terminal.shows(" claude · ");
    terminal.shows("done 3h");
    save(&home, "qwen/trouble.log.jsonl", ".qwen/projects/HERE/chats/three.jsonl", 0);
    terminal.shows(" qwen · ");
    terminal.press("q");
    assert_eq!(terminal.exit_code(), 0);
}
