//! No conversation is lost: each is found from where its user stands, under one title.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::{
    list::save,
    program::{BINARY, Home, Output, finish, jsonl, recording},
    terminal::Terminal,
};

/// A record of Claude Code's log.
pub fn said(directory: &Path, role: &str, content: impl Into<Value>) -> Value {
    let message = json!({"role": role, "content": content.into()});
    let uuid = toolfold_core::internal::hash(message.to_string()).to_string();
    json!({"type": role, "message": message, "uuid": uuid, "sessionId": "s", "cwd": directory})
}

pub fn answer(directory: &Path, text: &str) -> Value {
    said(directory, "assistant", json!([{"type": "text", "text": text}]))
}

fn dashed(directory: &Path) -> String {
    directory.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

pub fn claude(home: &Home, directory: &Path, id: &str, records: &[Value]) -> PathBuf {
    home.write(&format!(".claude/projects/{}/{id}.jsonl", dashed(directory)), jsonl(records))
}

/// A conversation whose prompt is `work on ID`.
fn short(home: &Home, directory: &Path, id: &str) -> PathBuf {
    claude(home, directory, id, &[said(directory, "user", format!("work on {id}"))])
}

fn run_in(home: &Home, directory: &Path, arguments: &[&str]) -> Output {
    finish(home.command(BINARY).current_dir(directory).args(arguments), b"")
}

/// The values of a field in each line of JSON, sorted and without repeats.
pub fn each(field: &str, output: &Output) -> Vec<String> {
    let value = |line| serde_json::from_str::<Value>(line).unwrap()[field].as_str().map(Into::into);
    let mut values: Vec<String> = output.stdout.lines().filter_map(value).collect();
    values.sort();
    values.dedup();
    values
}

fn listed(home: &Home, field: &str) -> Vec<String> {
    each(field, &home.run(&["list", "--json"], ""))
}

/// A repository with a second work tree, and another repository inside it.
fn repository(home: &Home) -> [PathBuf; 4] {
    let git = |arguments: &str| {
        let mut git = home.command("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]);
        assert!(git.args(arguments.split(' ')).output().unwrap().status.success(), "{arguments}");
    };
    git("init shop");
    git("-C shop commit --allow-empty -m first");
    git("-C shop worktree add ../hotfix");
    git("init shop/vendor");
    home.write("shop/src/a.py", "");
    ["shop", "shop/src", "hotfix", "shop/vendor"].map(|name| home.path().join(name))
}

#[test]
fn a_directory_without_conversations_takes_its_repositorys_and_says_so() {
    let home = Home::new();
    let [top, inside, beside, nested] = repository(&home);
    short(&home, &top, "top");
    short(&home, &beside, "beside");
    short(&home, &nested, "nested");
    short(&home, &home.path().join("shop-two"), "stranger");
    for arguments in [&["list", "--json"][..], &["search", "--json", "work"]] {
        let output = run_in(&home, &inside, arguments);
        assert_eq!(each("id", &output), ["beside", "top"]);
        assert!(output.stderr.contains("repository"), "{}", output.stderr);
        let output = run_in(&home, &top, arguments);
        assert_eq!((each("id", &output), &*output.stderr), (vec!["top".to_owned()], ""));
    }
    assert_eq!(run_in(&home, &top, &["search", "beside"]).code, 1);
    assert_eq!(run_in(&home, &inside, &["summary"]).code, 0);
}

#[test]
fn a_work_tree_finds_the_conversations_and_the_edits_of_the_first() {
    let home = Home::new();
    let [top, _, beside, _] = repository(&home);
    let log = fs::read_to_string(recording("claude/fix-bug.log.jsonl")).unwrap();
    let place = format!(".claude/projects/{}/one.jsonl", dashed(&top));
    home.write(&place, log.replace("/home/dev/ledger", top.to_str().unwrap()));
    let output = run_in(&home, &beside, &["list", "--json", "--changed", "src/money.py"]);
    assert_eq!(each("id", &output), ["one"]);
}

#[test]
fn the_picker_covers_the_repository_and_names_what_it_cannot_read() {
    let home = Home::new();
    home.write(".git/HEAD", "ref: refs/heads/main\n");
    short(&home, &home.path(), "top");
    short(&home, &home.path().join("web"), "inside");
    home.write(".local/share/opencode/opencode.db", "no database, though it is named like one");
    let terminal = Terminal::toolfold(&home, &[]);
    terminal.shows("2 of 2 in this repository");
    terminal.shows("cannot read");
}

#[test]
fn the_latest_goes_by_the_last_message() {
    let home = Home::new();
    let here = &home.path();
    let at = |mut record: Value, day: &str| {
        record["timestamp"] = format!("2020-01-{day}T00:00:00Z").into();
        record
    };
    let newer = claude(&home, here, "newer", &[at(said(here, "user", "the newer work"), "09")]);
    let hour_ago = SystemTime::now() - Duration::from_secs(3600);
    fs::File::open(newer).unwrap().set_modified(hour_ago).unwrap();
    for length in [1, 1 << 20] {
        let older = [
            at(said(here, "user", "the older work"), "01"),
            at(answer(here, &"a".repeat(length)), "02"),
            at(said(here, "user", "<command-name>/exit</command-name>"), "20"),
            json!({"type": "ai-title", "aiTitle": "Older", "sessionId": "s"}),
        ];
        claude(&home, here, "older", &older);
        assert_eq!(each("title", &home.run(&["summary", "--json"], "")), ["the newer work"]);
    }
}

#[test]
fn bookkeeping_at_the_end_makes_no_agents_conversation_the_latest() {
    let later = "2099-01-01T00:00:00Z";
    let ends = [
        ("pi", ".pi/agent/sessions/HERE/a.jsonl", json!({"type": "session_info", "name": "N"})),
        (
            "copilot",
            ".copilot/session-state/a/events.jsonl",
            json!({"type": "session.shutdown", "data": {}}),
        ),
    ];
    for (agent, place, mut end) in ends {
        let home = Home::new();
        short(&home, &home.path(), "newer");
        let place = place.replace("HERE", &dashed(&home.path()));
        save(&home, &format!("{agent}/fix-bug.log.jsonl"), &place, 0);
        end["timestamp"] = later.into();
        let log = fs::read_to_string(home.path().join(&place)).unwrap();
        home.write(&place, log.replace("\"2026-", "\"2020-") + &jsonl(&[end]));
        assert_eq!(listed(&home, "agent").len(), 2);
        assert_eq!(each("title", &home.run(&["summary", "--json"], "")), ["work on newer"]);
    }
}

#[test]
fn a_large_picture_a_move_and_a_chosen_folder_hide_nothing() {
    let home = Home::new();
    let here = &home.path();
    let source = json!({"type": "base64", "media_type": "image/png", "data": "A".repeat(3 << 20)});
    let prompt =
        json!([{"type": "text", "text": "why so askew"}, {"type": "image", "source": source}]);
    claude(&home, here, "picture", &[said(here, "user", prompt)]);
    let moved = json!({"type": "relocated", "relocatedCwd": here});
    claude(&home, here, "moved", &[said(Path::new("/notes"), "user", "begin the billing"), moved]);
    home.write(".claude/projects/shop/chosen.jsonl", jsonl(&[said(here, "user", "in a folder")]));
    home.write(".claude/projects/shop/other.jsonl", jsonl(&[said(Path::new("/x"), "user", "no")]));
    assert_eq!(listed(&home, "id"), ["chosen", "moved", "picture"]);
    assert!(listed(&home, "title")[2].starts_with("why so askew"));
}

#[test]
fn a_log_without_its_header_is_found_by_its_place() {
    let home = Home::new();
    let headless = |agent: &str| {
        let log = fs::read_to_string(recording(&format!("{agent}/fix-bug.log.jsonl"))).unwrap();
        log.split_once('\n').unwrap().1.replace("/home/dev/shop", home.path().to_str().unwrap())
    };
    let folder = dashed(&home.path());
    home.write(&format!(".pi/agent/sessions/-{folder}--/2026_one.jsonl"), headless("pi"));
    home.write(".copilot/session-state/two/events.jsonl", headless("copilot"));
    home.write(
        ".copilot/session-state/two/workspace.yaml",
        format!("cwd: {}", home.path().display()),
    );
    home.write(".gemini/tmp/shop/chats/session-2026-three.jsonl", headless("gemini"));
    home.write(".gemini/tmp/shop/.project_root", home.path().to_str().unwrap());
    assert_eq!(listed(&home, "agent"), ["copilot", "gemini", "pi"]);
}

#[test]
fn geminis_sandbox_and_qwens_setting_are_followed_and_copies_count_once() {
    let home = Home::new();
    for ending in ["json", "jsonl", "jsonl.unreadable-1"] {
        let place = format!(".cache/.gemini/tmp/shop/chats/session-a.{ending}");
        save(&home, "gemini/fix-bug.log.jsonl", &place, 1);
    }
    home.write(".cache/.gemini/tmp/shop/.project_root", home.path().to_str().unwrap());
    home.write(".qwen/settings.json", r#"{"advanced": {"runtimeOutputDir": "~/runs"}}"#);
    save(&home, "qwen/trouble.log.jsonl", "runs/projects/HERE/chats/b.jsonl", 1);
    let paths = listed(&home, "path");
    let names: Vec<_> = paths.iter().filter_map(|path| path.rsplit('/').next()).collect();
    assert_eq!(names, ["session-a.jsonl", "b.jsonl"]);
}

#[test]
fn a_directory_is_the_same_composed_or_not() {
    let home = Home::new();
    let [composed, decomposed] = ["caf\u{e9}", "cafe\u{301}"].map(|name| home.path().join(name));
    short(&home, &composed, "one");
    short(&home, &decomposed, "two");
    for directory in [composed, decomposed] {
        fs::create_dir_all(&directory).unwrap();
        assert_eq!(each("id", &run_in(&home, &directory, &["list", "--json"])), ["one", "two"]);
    }
}

#[test]
fn what_cannot_be_read_is_named_and_what_is_merely_empty_is_not() {
    let home = Home::new();
    let here = &home.path();
    short(&home, here, "sound");
    claude(&home, here, "empty", &[]);
    claude(
        &home,
        here,
        "summaries",
        &[json!({"type": "summary", "summary": "S", "leafUuid": "x"})],
    );
    claude(&home, here, "snapshot", &[json!({"type": "file-history-snapshot", "messageId": "x"})]);
    assert_eq!(home.run(&["list"], "").stderr, "");

    home.write(".local/share/opencode/opencode.db", "no database, though it is named like one");
    home.write(".codex/sessions/rollout-cut.jsonl.zst", b"\x28\xb5\x2f\xfd the end");
    home.write(".copilot/session-state/zeros/events.jsonl", [0; 4096]);
    for arguments in [&["list"][..], &["search", "sound"], &["summary"], &["diff", "0199a3f2"]] {
        let said = home.run(arguments, "").stderr;
        for name in ["opencode.db", "rollout-cut", "zeros"] {
            assert!(said.contains(name), "{arguments:?}: {name} in {said}");
        }
    }
    claude(&home, here, "future", &[json!({"speaker": "human", "words": "hello"})]);
    assert!(home.run(&["list"], "").stderr.contains("future.jsonl"));
}

#[test]
#[cfg(unix)]
fn a_pipe_in_the_place_of_a_side_file_is_not_waited_for() {
    let home = Home::new();
    short(&home, &home.path(), "sound");
    for name in [
        ".codex/session_index.jsonl",
        ".copilot/session-state/a/workspace.yaml",
        ".gemini/tmp/a/.project_root",
        ".pi/agent/settings.json",
        ".qwen/settings.json",
    ] {
        let path = home.write(name, "");
        fs::remove_file(&path).unwrap();
        assert!(home.command("mkfifo").arg(path).status().unwrap().success());
    }
    assert_eq!(listed(&home, "id"), ["sound"]);
}

/// The only conversation has this title in every command, and `search` finds it by that.
#[track_caller]
fn is_titled(home: &Home, title: &str) {
    assert_eq!(listed(home, "title"), [title]);
    assert_eq!(each("title", &home.run(&["summary", "--json"], "")), [title]);
    assert_eq!(each("title", &home.run(&["search", "--json", title], "")), [title]);
    let export = home.run(&["export", "--format", "markdown"], "").stdout;
    assert_eq!(export.lines().next().unwrap(), format!("# {title}"));
}

#[test]
fn a_title_is_the_same_in_every_command() {
    let home = Home::new();
    let here = &home.path();
    let (prompt, long) = (|text| said(here, "user", text), answer(here, &"word ".repeat(60_000)));
    let custom = json!({"type": "custom-title", "customTitle": "Billing rewrite"});
    let generated = json!({"type": "ai-title", "aiTitle": "A look"});
    let summary = json!({"type": "summary", "summary": "Summed up", "leafUuid": prompt("look at it")["uuid"]});
    let plan = "Implement the following plan:\n\n# Round the tax\n\n## Context\nA cent off.";
    let done = answer(here, "Done.");
    for (title, records) in [
        ("Billing rewrite", vec![prompt("look at it"), long.clone(), custom, long, generated]),
        ("Summed up", vec![summary, prompt("look at it"), done.clone()]),
        ("Round the tax", vec![prompt(plan), done.clone()]),
        ("mend the cart", vec![prompt("go on"), done.clone(), prompt("mend the cart"), done]),
    ] {
        claude(&home, here, "one", &records);
        is_titled(&home, title);
    }
}

#[test]
fn a_title_beside_the_log_is_the_same_in_every_command() {
    let home = Home::new();
    save(&home, "codex/fix-bug.log.jsonl", ".codex/sessions/rollout-a.jsonl", 1);
    home.write(
        ".codex/session_index.jsonl",
        r#"{"id":"rollout-a","thread_name":"Parser rewrite"}"#,
    );
    is_titled(&home, "Parser rewrite");

    let home = Home::new();
    save(&home, "copilot/fix-bug.log.jsonl", ".copilot/session-state/a/events.jsonl", 1);
    home.write(".copilot/session-state/a/workspace.yaml", "name: Zebra\nuser_named: true\n");
    is_titled(&home, "Zebra");
}

#[test]
#[cfg(unix)]
fn a_log_that_is_a_link_has_one_title_too() {
    let home = Home::new();
    let prompt = said(&home.path(), "user", "look at it");
    let summary = json!({"type": "summary", "summary": "Summed up", "leafUuid": prompt["uuid"]});
    let (link, moved) =
        (claude(&home, &home.path(), "one", &[summary, prompt]), home.path().join("kept"));
    fs::rename(&link, &moved).unwrap();
    std::os::unix::fs::symlink(moved, link).unwrap();
    is_titled(&home, "Summed up");
}

#[test]
fn a_locked_database_is_named() {
    let home = Home::new();
    home.write(".git/HEAD", "ref: refs/heads/main\n");
    let path = home.write(".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(path).unwrap();
    database.execute_batch("CREATE TABLE session (id); BEGIN EXCLUSIVE").unwrap();
    let said = home.run(&["list", "--debug"], "").stderr;
    assert!(said.contains("opencode.db: database is locked"), "{said}");
    assert_eq!(said.matches("looked in the database").count(), 1);
}

#[test]
fn an_id_that_none_or_several_have_is_called_so() {
    let home = Home::new();
    let unknown = home.run(&["summary", "0199a3f2-5c1e"], "");
    assert!(unknown.code == 1 && unknown.stderr.contains("saved conversation"), "{unknown:?}");
    short(&home, Path::new("/pools"), "0199a3f2-5c1e");
    short(&home, Path::new("/caches"), "0199a3f2-5c1e");
    let said = home.run(&["summary", "0199a3f2"], "").stderr;
    assert!(said.contains("pools") && said.contains("caches"), "{said}");
}

#[test]
fn opencode_2s_tables_are_read_and_another_layout_is_named() {
    let home = Home::new();
    let database = home.write(".local/share/opencode/opencode.db", "");
    let database = rusqlite::Connection::open(database).unwrap();
    let schema = "CREATE TABLE session_v2 (id, parent_id, directory, title, time_updated);
        CREATE TABLE session_message (id, session_id, type, seq, time_updated, data);";
    database.execute_batch(schema).unwrap();
    let sessions = "INSERT INTO session_v2 VALUES
        ('ses_main', NULL, ?1, NULL, 0), ('ses_child', 'ses_main', ?1, 'Child', 0)";
    database.execute(sessions, [home.path().to_str()]).unwrap();
    let tool = |name: &str, input: Value, text: &str, metadata: Value| {
        let content = json!([{"type": "text", "text": text}]);
        let state = json!({"status": "completed", "input": input, "content": content, "metadata": metadata});
        json!({"type": "tool", "id": name, "name": name, "state": state})
    };
    let calls = [
        tool(
            "write",
            json!({"path": "a.txt", "content": "one\n"}),
            "Created file successfully: a.txt",
            json!({}),
        ),
        tool("shell", json!({"command": "make test"}), "no rule", json!({"exit": 2})),
        tool("subagent", json!({"description": "Look"}), "seen", json!({"sessionID": "ses_child"})),
    ];
    let own = tool("shell", json!({"command": "make"}), "a thimble", json!({"exit": 0}));
    let rows = [
        ("ses_main", "model-switched", json!({})),
        ("ses_main", "user", json!({"text": "size the pool"})),
        ("ses_main", "assistant", json!({"content": calls, "finish": "tool-calls"})),
        (
            "ses_main",
            "assistant",
            json!({"content": [{"type": "text", "text": "Done."}], "finish": "stop"}),
        ),
        ("ses_child", "assistant", json!({"content": [own]})),
    ];
    for (number, (session, kind, data)) in (1..).zip(rows) {
        let row = (format!("msg_{number}"), session, kind, number, data.to_string());
        database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, 0, ?)", row).unwrap();
    }
    is_titled(&home, "size the pool");
    let printed = home.run(&["print", "ses_main"], "");
    assert_eq!(printed.stderr, "");
    for part in ["✗ Shell make test", "exit 2", "no rule", "Done."] {
        assert!(printed.stdout.contains(part), "{part} in {}", printed.stdout);
    }
    assert!(home.run(&["diff", "ses_main"], "").stdout.contains("+one\n"));
    assert_eq!(each("id", &home.run(&["search", "--json", "thimble"], "")), ["ses_main"]);

    database.execute_batch("ALTER TABLE session_v2 RENAME TO session_v3").unwrap();
    assert!(home.run(&["list"], "").stderr.contains("opencode.db"));
}

#[test]
fn beyond_the_logs_that_are_read_whole_a_title_at_the_end_and_a_move_still_count() {
    let home = Home::new();
    let here = &home.path();
    let long = answer(here, &"word ".repeat(60_000));
    let title = json!({"type": "custom-title", "customTitle": "Billing rewrite"});
    claude(&home, here, "titled", &[said(here, "user", "look at it"), long.clone(), title]);
    let (first, moved) = (
        said(Path::new("/notes"), "user", "go on here"),
        json!({"type": "relocated", "relocatedCwd": here}),
    );
    claude(&home, here, "moved", &[first, long.clone(), moved, long]);
    let huge = fs::File::options().write(true).open(short(&home, here, "huge")).unwrap();
    huge.set_len(65 << 20).unwrap();
    huge.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    assert_eq!(listed(&home, "title"), ["Billing rewrite", "go on here", "work on huge"]);
}
