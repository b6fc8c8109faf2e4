//! `toolfold search`, and the conversations in opencode's database.

use serde_json::{Value, json};

use crate::{
    finding::{answer, claude, each, said},
    list::saved,
    program::{Home, claude_call, claude_text, recording},
    terminal::Terminal,
};

fn hits(home: &Home, arguments: &[&str]) -> Vec<Value> {
    let output = home.run(&[&["search", "--json"], arguments].concat(), "");
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn kinds(home: &Home, arguments: &[&str]) -> String {
    let hits = hits(home, arguments);
    hits.iter().map(|hit| hit["kind"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

/// A conversation with `needle` once in each part, and in a subagent's own log.
fn haystack() -> Home {
    let home = Home::new();
    let prompt = json!({"type": "user", "sessionId": "s", "cwd": home.path(), "needle": "a key",
        "message": {"role": "user", "content": "find the needle now"}});
    let long = format!("{}deep needle\n{}", "hay\n".repeat(200), "hay\n".repeat(200));
    let edit = json!({"file_path": "a.rs", "old_string": "old", "new_string": "new needle"});
    let log = [
        format!("{prompt}\n"),
        claude_call("1", "Bash", json!({"command": "make needle"}), "needle \u{1b}]0;x\u{7}made"),
        claude_call("2", "Edit", edit, "done"),
        claude_call("3", "Read", json!({"file_path": "b.rs"}), &long),
        claude_call("task", "Agent", json!({"description": "Look"}), "seen"),
        claude_text("The needle is found."),
    ];
    let folder = home.path().display().to_string().replace(['/', '.'], "-");
    let stem = format!(".claude/projects/{folder}/s");
    home.write(&format!("{stem}.jsonl"), log.concat());
    let own = claude_call("4", "Bash", json!({"command": "make"}), "a thimble");
    home.write(&format!("{stem}/subagents/agent-a.jsonl"), own);
    home.write(&format!("{stem}/subagents/agent-a.meta.json"), r#"{"toolUseId":"task"}"#);
    home
}

#[test]
fn it_finds_each_part_and_can_keep_to_some() {
    let home = haystack();
    assert_eq!(kinds(&home, &["needle"]), "prompt command output edit read answer");
    assert_eq!(kinds(&home, &["needle", "--in", "reads,prompts"]), "prompt read");
    assert_eq!(kinds(&home, &["needle", "--in", "failures"]), "");
    assert_eq!(kinds(&home, &["--regex", r"^(deep|make)\sneedle$"]), "command read");
    let hit = &hits(&home, &["thimble"])[0];
    assert_eq!((&hit["subagent"], &hit["subject"]), (&json!(true), &json!("make")));
    assert!(hit["path"].as_str().unwrap().ends_with("/s.jsonl"));
}

#[test]
fn redirected_it_prints_the_first_hits_and_without_any_it_fails() {
    let home = haystack();
    let printed = home.run(&["search", "needle"], "").stdout;
    let rows: Vec<&str> = printed.lines().skip(2).collect();
    let output = "  output   make needle: needle made";
    assert_eq!(
        rows,
        ["  prompt   find the needle now", "  command  make needle", output, "  and more"]
    );
    let none = home.run(&["search", "Needle"], "");
    assert_eq!((none.code, &*none.stdout), (1, ""));
    assert!(none.stderr.contains("--all"), "{}", none.stderr);
    assert!(home.run(&["search", "--regex", "("], "").stderr.contains("unclosed group"));
}

#[test]
fn conversations_come_newest_first_and_a_damaged_one_costs_only_itself() {
    let home = saved();
    home.write(".codex/sessions/rollout-bad.jsonl.zst", b"\x28\xb5\x2f\xfd the end");
    let mut agents: Vec<Value> =
        hits(&home, &["the"]).iter().map(|hit| hit["agent"].clone()).collect();
    agents.dedup();
    assert_eq!(agents, ["codex", "qwen", "claude", "gemini"]);
}

#[test]
fn enter_opens_the_viewer_at_the_hit_unfolded_and_q_goes_back() {
    let home = haystack();
    let mut terminal = Terminal::toolfold(&home, &["search", "deep"]);
    terminal.shows("read     b.rs: deep needle");
    terminal.press("\r");
    terminal.shows("? help");
    terminal.shows("deep needle");
    terminal.press("q");
    terminal.shows("1 of 1");
    terminal.press("er");
    terminal.shows("No hit here");
}

/// Saves a conversation with one prompt and one command, a second after the one before.
fn ran(home: &Home, id: &str, prompt: &str, command: &str, output: &str) {
    let path = claude(home, &home.path(), id, &[said(&home.path(), "user", prompt)]);
    let call = claude_call("call", "Bash", json!({"command": command}), output);
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + &call).unwrap();
    let earlier = std::fs::read_dir(path.parent().unwrap()).unwrap().count() as u64;
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(earlier);
    std::fs::File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn several_texts_must_all_occur_and_each_is_shown() {
    let home = Home::new();
    ran(&home, "both", "why the timeout", "make", &("timeout\n".repeat(9) + "the Pool is full"));
    ran(&home, "one", "raise the timeout", "make", "done");
    let ids = |texts: &[&str]| each("id", &home.run(&[&["search", "--json"], texts].concat(), ""));
    assert_eq!(ids(&["timeout"]), ["both", "one"]);
    assert_eq!(ids(&["pool", "timeout"]), ["both"]);
    assert!(ids(&["pool timeout"]).is_empty() && ids(&["Pool", "Timeout"]).is_empty());
    assert!(ids(&["pool", "timeout", "--in", "prompts"]).is_empty());
    assert_eq!(hits(&home, &["Pool", "timeout"]).len(), 11);
    assert!(home.run(&["search", "timeout", "pool"], "").stdout.contains("the Pool is full"));
}

#[test]
fn the_limit_bounds_the_hits_of_all_conversations() {
    let home = Home::new();
    ["a", "b", "c"].iter().for_each(|id| ran(&home, id, "run the job", "make", "retry 1\nretry 2"));
    assert_eq!(
        ["1", "3", "9"].map(|limit| hits(&home, &["retry", "--limit", limit]).len()),
        [1, 3, 6]
    );
    let printed = home.run(&["search", "retry", "--limit", "3"], "");
    assert_eq!(printed.stdout.matches("retry").count(), 3);
    assert!(printed.stderr.contains("--limit 3"));
}

#[test]
fn a_hit_tells_its_turn_time_and_call() {
    let home = Home::new();
    let here = &home.path();
    let call =
        json!([{"type": "tool_use", "id": "c1", "name": "Bash", "input": {"command": "make x"}}]);
    let mut records = [
        said(here, "user", "say x"),
        answer(here, "x"),
        said(here, "user", "run x"),
        said(here, "assistant", call),
    ];
    for (day, record) in (1..).zip(&mut records) {
        record["timestamp"] = format!("2020-01-0{day}T00:00:00Z").into();
        record["uuid"] = format!("u{day}").into();
    }
    claude(&home, here, "one", &records);
    let place = |hit: &Value| {
        format!("{} {} {}", hit["turn"], &hit["time"].as_str().unwrap()[8..10], hit["call"])
    };
    let places: Vec<_> = hits(&home, &["x"]).iter().map(place).collect();
    assert_eq!(places, ["1 01 null", "1 02 null", "2 03 null", "2 04 \"c1\""]);
}

#[test]
fn earlier_searches_are_no_hits_unless_their_part_is_asked_for() {
    let home = Home::new();
    ran(&home, "first", "run the job", "make", "quota exceeded");
    ran(
        &home,
        "second",
        "what went wrong",
        "toolfold search quota | head",
        "output quota exceeded",
    );
    assert_eq!(each("id", &home.run(&["search", "--json", "quota"], "")), ["first"]);
    assert_eq!(hits(&home, &["quota", "--in", "output"]).len(), 2);
}

#[test]
fn the_picker_wants_every_word_and_puts_what_was_said_first() {
    let home = Home::new();
    ran(&home, "said", "size the pool for the timeout", "make", "done");
    ran(&home, "printed", "run the job", "make", "pool timeout");
    ran(&home, "resembling", "put off our long time, try it out", "make", "done");
    let mut terminal = Terminal::toolfold(&home, &[]);
    terminal.press("pool timeout");
    terminal.shows("2 of 3");
    terminal.shows("prompt   size the pool");
    terminal.press("\x15\"pool timeout\"");
    terminal.shows("1 of 3");
    terminal.shows("make: pool timeout");
}

#[test]
fn since_takes_days_by_name_and_a_misspelt_command_is_named() {
    let home = saved();
    let count = |when| home.run(&["list", "--since", when], "").stdout.lines().count();
    assert_eq!(count("yesterday"), 3);
    assert_eq!(home.run(&["list", "--since", "today"], "").code, 0);
    for arguments in [&["serach"][..], &["serach", "foo"]] {
        assert!(home.run(arguments, "").stderr.contains("search"), "{arguments:?}");
    }
}

/// Saves an export as opencode would, and keeps the database open with it all in the write-ahead log.
fn database(home: &Home, export: &Value) -> rusqlite::Connection {
    let path = home.write(".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(path).unwrap();
    let schema = "PRAGMA journal_mode = WAL;
        CREATE TABLE session (id, parent_id, directory, title, time_updated);
        CREATE TABLE message (id, session_id, time_created, time_updated, data);
        CREATE TABLE part (id, message_id, data);
        CREATE TABLE credential (value); INSERT INTO credential VALUES ('hunter2');";
    database.execute_batch(schema).unwrap();
    insert(&database, "ses_main", None, export);
    database
}

fn insert(database: &rusqlite::Connection, id: &str, parent: Option<&str>, export: &Value) {
    let (directory, title) = (export["info"]["directory"].as_str(), "New session - 2026");
    database
        .execute("INSERT INTO session VALUES (?, ?, ?, ?, 0)", (id, parent, directory, title))
        .unwrap();
    let without_ids = |row: &Value| {
        let mut row = row.as_object().unwrap().clone();
        row.retain(|key, _| !["id", "sessionID", "messageID"].contains(&&**key));
        Value::from(row).to_string()
    };
    for message in export["messages"].as_array().unwrap() {
        let (info, own) = (&message["info"], message["info"]["id"].as_str());
        let row = (own, id, info["time"]["created"].as_i64().unwrap_or(0), without_ids(info));
        database.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", row).unwrap();
        for part in message["parts"].as_array().unwrap() {
            let row = (part["id"].as_str(), own, without_ids(part));
            database.execute("INSERT INTO part VALUES (?, ?, ?)", row).unwrap();
        }
    }
}

#[test]
fn a_conversation_in_the_database_is_drawn_like_its_export() {
    let (home, export) = (Home::new(), recording("opencode/fix-bug.log.json"));
    let _open = database(&home, &serde_json::from_slice(&std::fs::read(&export).unwrap()).unwrap());
    for command in ["print", "diff"] {
        let expected = home.run(&[command, &export], "").stdout;
        assert!(!expected.is_empty());
        assert_eq!(home.run(&[command, "ses_main"], "").stdout, expected);
    }
    let listing = home.run(&["list", "--all"], "").stdout;
    assert!(
        listing.ends_with("opencode.db/ses_main\n") && !listing.contains("New session"),
        "{listing}"
    );
    assert_eq!(kinds(&home, &["--all", "hunter2"]), "");
}

#[test]
fn a_task_in_the_database_has_its_subagents_work() {
    let home = Home::new();
    let session = |id: &str, time: i64, tool: &str, state: Value| {
        let user = json!({"info": {"id": format!("{id}1"), "role": "user", "time": {"created": time}},
            "parts": [{"id": "p", "type": "text", "text": "look for it"}]});
        let info =
            json!({"id": format!("{id}2"), "role": "assistant", "time": {"created": time + 1}});
        let part = json!({"id": "p", "type": "tool", "tool": tool, "callID": id, "state": state});
        json!({"info": {"directory": home.path()}, "messages": [user, {"info": info, "parts": [part]}]})
    };
    let task = json!({"status": "completed", "input": {"description": "Look"}, "output": "seen",
        "metadata": {"sessionId": "ses_child"}});
    let open = database(&home, &session("a", 10, "task", task));
    let bash = json!({"status": "completed", "input": {"command": "make"}, "output": "a thimble"});
    insert(&open, "ses_child", Some("ses_main"), &session("b", 20, "bash", bash));
    let hits = hits(&home, &["thimble"]);
    assert_eq!(
        (hits.len(), &hits[0]["id"], &hits[0]["subagent"]),
        (1, &json!("ses_main"), &json!(true))
    );
}
