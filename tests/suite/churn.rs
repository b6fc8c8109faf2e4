//! `summary` and `diff` against the truth. In each of `tests/churn`, a real agent made overlapping
//! edits, took one back, overwrote a file and more. Git recorded what had changed in the end.

use std::{collections::BTreeMap, fs, path::Path};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::{
    homes::saved_log,
    program::{Home, finish, fixture, jsonl},
};

type Tree = BTreeMap<String, Vec<u8>>;

fn tree(root: &Path, folder: &Path, files: &mut Tree) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            tree(root, &path, files);
        } else {
            let name = path.strip_prefix(root).unwrap().display().to_string();
            files.insert(name, fs::read(&path).unwrap());
        }
    }
}

/// The start tree after `git apply`.
fn patched(project: &str, patch: &str) -> Tree {
    let (home, mut files) = (Home::new(), Tree::new());
    let project = fixture("rig/projects").join(project);
    tree(&project, &project, &mut files);
    tree(&fixture("churn"), &fixture("churn/stock"), &mut files);
    files.iter().for_each(|(name, bytes)| drop(home.write(name, bytes)));
    if !patch.is_empty() {
        let applied = finish(home.command("git").arg("apply"), patch.as_bytes());
        assert_eq!((applied.code, &*applied.stderr), (0, ""), "{patch}");
    }
    files.clear();
    tree(&home.path(), &home.path(), &mut files);
    files
}

fn read(agent: &str, name: &str) -> String {
    fs::read_to_string(fixture(&format!("churn/{agent}.{name}"))).unwrap()
}

fn project(agent: &str) -> String {
    let truth: Value = serde_json::from_str(&read(agent, "truth.json")).unwrap();
    truth["project"].as_str().unwrap().to_owned()
}

/// Some streams name no directory, and so are taken to come from the present one.
fn log(agent: &str, form: &str, home: &Home) -> String {
    let log = read(agent, &format!("{form}.jsonl"));
    let is_nowhere =
        matches!(agent, "codex" | "copilot" | "copilot-patch" | "gemini" | "grok" | "cline");
    if form == "stream" && is_nowhere {
        log.replace(&format!("/home/dev/{}", project(agent)), &home.path().display().to_string())
    } else {
        log
    }
}

enum Lacks {
    Nothing,
    Only(&'static [&'static str]),
    AllBut(&'static [&'static str]),
}

fn check(agent: &str, form: &str, lacks: Lacks) {
    let read = |name: &str| read(agent, name);
    let truth: Value = serde_json::from_str(&read("truth.json")).unwrap();
    let (home, project) = (Home::new(), truth["project"].as_str().unwrap());
    // A saved conversation is read in its place, among its other files.
    let (source, log) = match form {
        "saved" => (saved_log("churn", agent), String::new()),
        _ => ("-".to_owned(), log(agent, form, &home)),
    };
    let is_lacking = |path: &str| match lacks {
        Lacks::Nothing => false,
        Lacks::Only(lacking) => lacking.contains(&path),
        Lacks::AllBut(rebuilt) => !rebuilt.contains(&path),
    };

    let diff = home.run(&["diff", &source], &log);
    assert_eq!(diff.code, if matches!(lacks, Lacks::Nothing) { 0 } else { 3 }, "{}", diff.stderr);
    let [start, ours, true_tree] =
        ["", &diff.stdout, &read("truth.patch")].map(|patch| patched(project, patch));
    for path in start.keys().chain(ours.keys()).chain(true_tree.keys()) {
        let expected = if is_lacking(path) { &start } else { &true_tree };
        assert!(ours.get(path) == expected.get(path), "{path}\n{}{}", diff.stdout, diff.stderr);
        // Codex's stream does not even say where a file has moved to.
        if start.get(path) != true_tree.get(path) && path != "stock/names.py" {
            let is_named = diff.stderr.contains(&format!("left out {path}: "));
            assert_eq!(is_named, is_lacking(path), "{path}\n{}", diff.stderr);
        }
    }

    let summary: Value =
        serde_json::from_str(&home.run(&["summary", "--json", &source], &log).stdout).unwrap();
    let all = |list: &str| summary[list].as_array().unwrap().iter();
    // The truth has a move as one deleted and one new file.
    for file in all("files").filter(|file| file["exact"] == true && file["status"] != "moved") {
        let counts = &truth["files"][file["path"].as_str().unwrap()];
        assert_eq!(&json!([file["added"], file["removed"]]), counts, "{file}");
    }
    let commands = |list| all(list).map(|failed| failed["command"].clone()).collect::<Value>();
    // That stream has no exit codes, and the linter's words are not those of a failure.
    let hides_failure = (agent, form) == ("gemini", "stream");
    assert_eq!(
        commands("failing"),
        if hides_failure { json!([]) } else { truth["still_failing"].clone() }
    );
    assert_eq!(commands("recovered"), truth["recovered"]);
    let lacks_tokens = matches!(
        (agent, form),
        ("copilot" | "copilot-patch" | "kimi", "stream") | ("cline" | "pi", "acp")
    );
    let tokens = if lacks_tokens { &Value::Null } else { &truth["output_tokens"] };
    assert_eq!(&summary["tokens"]["output"], tokens);
    let cost = match (agent, form) {
        ("claude", _) => Some("0.165620"),
        ("pi", "log" | "stream") => Some("0.124215"),
        _ => None,
    };
    assert_eq!(summary["cost_usd"].as_f64().map(|cost| format!("{cost:.6}")).as_deref(), cost);
    assert_eq!(summary["turns"], 2);
}

#[test]
fn claude_code() {
    check("claude", "log", Lacks::Nothing);
    check("claude", "stream", Lacks::Nothing);
}

/// No read shows whether a file ends in a newline, and this one is edited in its last line.
#[test]
fn cline() {
    for form in ["saved", "stream", "acp"] {
        check("cline", form, Lacks::Only(&["stock/banner.txt"]));
    }
}

#[test]
fn codex() {
    check("codex", "log", Lacks::Only(&["stock/NOTES.md"]));
    check("codex", "stream", Lacks::AllBut(&[]));
}

#[test]
fn copilot_cli() {
    check("copilot", "log", Lacks::Nothing);
    check("copilot", "stream", Lacks::Nothing);
    check("copilot", "acp", Lacks::Nothing);
    check("copilot-patch", "log", Lacks::Nothing);
    check("copilot-patch", "stream", Lacks::Nothing);
}

#[test]
fn gemini_cli() {
    check("gemini", "log", Lacks::Nothing);
    check("gemini", "stream", Lacks::AllBut(&[]));
}

#[test]
fn grok_build() {
    check("grok", "saved", Lacks::Nothing);
    check("grok", "stream", Lacks::Nothing);
}

#[test]
fn kilo() {
    check("kilo", "saved", Lacks::Nothing);
    check("kilo", "stream", Lacks::Nothing);
}

#[test]
fn kimi_code() {
    check("kimi", "saved", Lacks::Nothing);
    check(
        "kimi",
        "stream",
        Lacks::AllBut(&["src/pricing.py", "stock/export.go", "stock/reorder.py"]),
    );
}

#[test]
fn opencode() {
    check("opencode", "log", Lacks::Nothing);
    check("opencode", "stream", Lacks::Only(&["stock/NOTES.md"]));
}

#[test]
fn pi() {
    ["log", "stream", "acp"].into_iter().for_each(|form| check("pi", form, Lacks::Nothing));
}

#[test]
fn qwen_code() {
    check("qwen", "log", Lacks::Nothing);
    check("qwen", "stream", Lacks::AllBut(&["stock/reorder.py"]));
}

/// Cline and Kimi Code read a file as numbered lines, the same with and without a final newline.
#[test]
fn a_patch_from_numbered_lines_never_spoils_a_file_however_that_ends() {
    const LINES: [&str; 6] = ["a1", "b2", "c3", "d4", "e5", "f6"];
    let rows = |separator: &str| {
        let row = |(at, line): (usize, &&str)| format!("{}{separator}{line}", at + 1);
        Vec::from_iter(LINES.iter().enumerate().map(row)).join("\n")
    };
    let cline = |name: &str, input: Value, result: String| {
        let content = json!([{"query": "f", "result": result, "success": true}]);
        let result =
            json!({"type": "tool_result", "tool_use_id": name, "name": name, "content": content});
        let call = json!({"type": "tool_use", "id": name, "name": name, "input": input});
        [("assistant", call), ("user", result)]
            .map(|(role, block)| json!({"id": name, "role": role, "ts": 1, "content": [block]}))
    };
    let kimi = |name: &str, input: Value, result: String| {
        let call = json!({"id": name, "function": {"name": name, "arguments": input.to_string()}});
        let result = json!({"role": "tool", "tool_call_id": name, "content": result});
        [json!({"role": "assistant", "tool_calls": [call]}), result]
    };
    for (at, old) in LINES.iter().enumerate() {
        let read = cline("read_files", json!({"files": [{"path": "f"}]}), rows(" | "));
        let edited = format!("Edited f\n```diff\n-{0}: {old}\n+{0}: new\n```", at + 1);
        let edit =
            cline("editor", json!({"path": "f", "old_text": old, "new_text": "new"}), edited);
        let patch = format!("*** Begin Patch\n*** Update File: f\n@@\n-{old}\n+new\n*** End Patch");
        let replacement = json!({"path": "f", "old_string": old, "new_string": "new"});
        let logs = [
            [read.clone(), edit.clone()].concat(),
            [read, cline("apply_patch", json!({"input": patch}), String::new())].concat(),
            [
                kimi("Read", json!({"path": "f"}), rows("\t")),
                kimi("Edit", replacement, "Replaced 1 occurrence in f".into()),
            ]
            .concat(),
        ];
        let home = Home::new();
        assert_eq!(home.run(&["diff", "-"], jsonl(&edit)).code, 3, "{old} was not read");
        for log in logs.iter().map(|log| jsonl(log)) {
            let diff = home.run(&["diff", "-"], &log);
            assert_eq!(diff.code, if at < 5 { 0 } else { 3 }, "{log}{}", diff.stderr);
            for end in ["", "\n"].iter().filter(|_| diff.code == 0) {
                let text = LINES.join("\n") + end;
                let file = home.write("f", &text);
                finish(home.command("git").arg("apply"), diff.stdout.as_bytes());
                let is_refused = at == 4 && end.is_empty();
                let wanted = if is_refused { text.clone() } else { text.replace(old, "new") };
                assert_eq!(fs::read_to_string(file).unwrap(), wanted, "{log}");
            }
        }
    }
}

/// What a crash, a full disk or a bad copy does to a record, at the byte `at`.
fn damaged(record: &[u8], way: u32, at: usize) -> Vec<u8> {
    match way % 7 {
        0 => [&record[..at], b"\n"].concat(),
        1 => [&record[at..], b"\n"].concat(),
        // The next record is glued to it.
        2 => record[..at].to_vec(),
        3 => [&vec![0; record.len()][..], b"\n"].concat(),
        4 => [&record[..at], &vec![0; record.len() - at], b"\n"].concat(),
        5 => [&record[..at], b"\xff", &record[at + 1..], b"\n"].concat(),
        _ => b"garbage\n".to_vec(),
    }
}

/// Damages one record at a time, in a seeded way: about one in `step`, and each if that is 1.
fn damage_records(agent: &str, form: &str, step: u32) {
    let (home, mut random) = (Home::new(), TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let log = log(agent, form, &home);
    let records: Vec<&str> = log.lines().collect();
    let whole = home.run(&["diff", "-"], &log);
    for (line, record) in records.iter().enumerate() {
        if line > 0 && random.next_u32() % step != 0 {
            continue;
        }
        let (way, at) = (random.next_u32(), 1 + random.next_u32() as usize % (record.len() - 1));
        let mut bytes: Vec<Vec<u8>> =
            records.iter().map(|record| format!("{record}\n").into()).collect();
        bytes[line] = damaged(record.as_bytes(), way, at);
        let diff = home.run(&["diff", "-"], bytes.concat());
        // Where one record is the whole log, nothing is left to read.
        let is_refused = records.len() == 1 && diff.code == 1;
        let is_right = (diff.code, &diff.stdout) == (whole.code, &whole.stdout);
        assert!(
            diff.code == 3 || is_right || is_refused,
            "{agent}.{form}, line {}, way {} at {at}: {}\n{}",
            line + 1,
            way % 7,
            diff.code,
            diff.stderr
        );
    }
}

fn damage_all_recordings(step: u32) {
    for agent in ["claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen"] {
        damage_records(agent, "log", step);
    }
    for (agent, form) in [("claude", "stream"), ("copilot-patch", "stream"), ("pi", "acp")] {
        damage_records(agent, form, step);
    }
}

#[test]
fn a_damaged_record_leaves_the_patch_right_or_makes_the_status_3() {
    damage_all_recordings(8);
}

#[test]
#[ignore = "runs the program a thousand times"]
fn every_damaged_record_leaves_the_patch_right_or_makes_the_status_3() {
    damage_all_recordings(1);
}
