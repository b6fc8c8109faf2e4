//! `toolfold export` as a command. What its formats hold is tested beside them.

use std::{fs, io::Read, os::unix::fs::symlink, process::Stdio};

use serde_json::{Value, json};

use crate::program::{BINARY, Home, claude_call, claude_text, finish, fixture, recording, run};

fn names(home: &Home) -> Vec<String> {
    let entries = fs::read_dir(home.path()).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn markdown_begins_with_the_summary_and_folds_as_the_drawing_does() {
    insta::assert_snapshot!(run(&["export", &recording("claude/fix-bug.log.jsonl")], "").stdout);
}

#[test]
fn json_gives_true_statuses_and_a_subagents_calls() {
    let json = run(&["export", "--format", "json", &recording("claude/extras.stream.jsonl")], "");
    insta::assert_snapshot!(json.stdout);
}

#[test]
fn every_recording_gives_json_of_one_shape() {
    const FIELDS: &str = "version type turn parent title agent models time text id tool category \
        status subject targets exit_code reason duration_seconds by_user continues result diffs";
    let agents = fs::read_dir(fixture("recordings")).unwrap();
    let files = agents.flat_map(|agent| fs::read_dir(agent.unwrap().path()).into_iter().flatten());
    let files = files.map(|file| file.unwrap().path().display().to_string());
    let mut edits = 0;
    for file in files.filter(|file| file.contains("/fix-bug.") && !file.contains("script")) {
        let json = run(&["export", "--format", "json", &file], "").stdout;
        let lines: Vec<Value> =
            json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for key in lines.iter().flat_map(|line| line.as_object().unwrap().keys()) {
            assert!(FIELDS.split(' ').any(|field| field == key), "{key} in {file}");
        }
        let edit = lines.iter().find(|line| line["category"] == "edit").expect(&file);
        assert_eq!((&edit["version"], &edit["status"]), (&json!(1), &json!("succeeded")), "{file}");
        edits += usize::from(edit["diffs"][0]["added"] == 1);
    }
    assert!(edits >= 15, "{edits}");
}

#[test]
fn the_format_follows_the_extension_unless_it_is_given() {
    let (home, log) = (Home::new(), recording("claude/trouble.log.jsonl"));
    let start = |name: &str, flags: &[&str]| {
        let output = home.run(&[&["export", &log, "-o", name], flags].concat(), "");
        assert_eq!((output.code, &*output.stdout), (0, ""));
        fs::read_to_string(home.path().join(name)).unwrap()[..2].to_owned()
    };
    let names = ["a.html", "a.HTM", "a.json", "a.jsonl", "a.md", "a.txt", "a"];
    assert_eq!(names.map(|name| start(name, &[])), ["<!", "<!", "{\"", "{\"", "# ", "# ", "# "]);
    assert_eq!(start("a.html", &["--format", "json"]), "{\"");
}

#[test]
fn one_turn_is_exported_without_the_others() {
    let turn = run(&["export", "--turn", "2", &recording("claude/trouble.log.jsonl")], "").stdout;
    assert_eq!(Vec::from_iter(turn.lines().filter(|line| line.starts_with("## "))), ["## Turn 2"]);
    assert!(turn.contains("soak.sh") && !turn.contains("test.sh") && !turn.contains("Never mind"));
}

#[test]
fn masking_is_counted_on_stderr_and_can_be_turned_off() {
    let home = Home::new();
    let output = format!("API_TOKEN=abc123\nHOME={}", home.path().display());
    let log = claude_call("1", "Bash", json!({"command": "env"}), &output);
    let masked = home.run(&["export"], &log);
    assert!(masked.stdout.contains("API_TOKEN=[redacted]\nHOME=~\n"), "{masked:?}");
    assert_eq!(masked.stderr, "toolfold: masked 1 secret and 1 home directory\n");
    let whole = home.run(&["export", "--no-redact"], &log);
    assert!(whole.stdout.contains(&output) && whole.stderr.is_empty());
}

#[test]
fn the_input_is_never_written_over_under_any_of_its_names() {
    let (home, log) = (Home::new(), fs::read(recording("claude/fix-bug.log.jsonl")).unwrap());
    let path = home.write("log.jsonl", &log);
    symlink(&path, home.path().join("soft")).unwrap();
    fs::hard_link(&path, home.path().join("hard")).unwrap();
    for arguments in
        ["log.jsonl -o ./log.jsonl", "log.jsonl -o soft", "soft -o hard", "-o hard <soft"]
    {
        let script = format!("\"$0\" export {arguments}");
        let output = finish(home.command("sh").args(["-c", &script, BINARY]), b"");
        assert!(output.code == 1 && output.stderr.contains("is the input"), "{output:?}");
    }
    assert_eq!(fs::read(path).unwrap(), log);
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let (home, log) = (Home::new(), recording("claude/trouble.log.jsonl"));
    let old = home.write("old.html", "old");
    assert_eq!(home.run(&["export", "-o", "old.html"], "no conversation").code, 1);
    // The limit on a file's size stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" export \"$1\" -o old.html";
    let full = finish(home.command("sh").args(["-c", script, BINARY, &log]), b"");
    assert!(full.code == 1 && full.stderr.contains("cannot write old.html"), "{full:?}");
    assert_eq!(home.run(&["export", &log, "-o", "missing/a.md"], "").code, 1);
    assert_eq!(fs::read_to_string(old).unwrap(), "old");
    assert_eq!(names(&home), ["old.html"]);
}

#[test]
fn a_link_stays_a_link_and_a_pipe_is_written_to() {
    let (home, log) = (Home::new(), recording("claude/fix-bug.log.jsonl"));
    let (real, link) = (home.write("real.md", "old"), home.path().join("link.md"));
    symlink(&real, &link).unwrap();
    home.run(&["export", &log, "-o", "link.md"], "");
    assert!(link.is_symlink());
    let piped = home.run(&["export", &log, "-o", "/dev/fd/1"], "").stdout;
    assert_eq!(fs::read_to_string(real).unwrap(), piped);
}

#[test]
fn a_log_that_is_rewritten_meanwhile_fails_the_export() {
    let home = Home::new();
    let log = home.path().join("log.jsonl");
    let record = |role: &str, block: Value| {
        let message = json!({"role": role, "content": [block]});
        format!("{}\n", json!({"type": role, "session_id": "s", "message": message}))
    };
    let step = |number: usize| {
        let (id, output) = (format!("c{number}"), format!("step {number} ").repeat(500));
        let input = json!({"command": "./step.sh"});
        record("assistant", json!({"type": "tool_use", "id": id, "name": "Bash", "input": input}))
            + &record("user", json!({"type": "tool_result", "tool_use_id": id, "content": output}))
    };
    fs::write(&log, (100..300).map(step).collect::<String>()).unwrap();
    let mut export = home.command(BINARY);
    export.arg("export").arg(&log).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut export = export.spawn().unwrap();
    // The export is far longer than a pipe holds, so it now waits.
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    fs::write(&log, (300..500).map(step).collect::<String>()).unwrap();
    let end = export.wait_with_output().unwrap();
    assert_eq!(end.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&end.stderr).contains("the log was rewritten"));
    assert!(!String::from_utf8_lossy(&end.stdout).contains("step 499"));
}

#[test]
fn a_brief_export_collapses_many_later_prompts() {
    let turn = |number| {
        let prompt = json!({"type": "user", "sessionId": "s", "message": {"content": format!("Task {number}")}});
        format!("{prompt}\n{}", claude_text("Done."))
    };
    let brief = |turns| run(&["export", "--brief", "-"], String::from_iter((0..turns).map(turn)));
    assert!(!brief(6).stdout.contains("<details>"));
    assert!(brief(7).stdout.contains("> Task 0\n\n<details><summary>6 more prompts</summary>"));
}

#[test]
fn a_brief_export_is_the_summary_the_prompts_and_the_last_answer_in_markdown() {
    let log = recording("claude/fix-bug.log.jsonl");
    insta::assert_snapshot!(run(&["export", "--brief", &log], "").stdout);
    let html = run(&["export", "--brief", "--format", "html", &log], "");
    assert!(html.code == 1 && html.stderr.contains("always Markdown"), "{html:?}");
}
