//! States in every command, `watch`, `resume` and `skill`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::{Child, Stdio},
    sync::mpsc,
};

use serde_json::{Value, json};

use crate::{
    finding::{answer, claude, each, said},
    list::save,
    program::{BINARY, Home, finish, fixture, jsonl},
    terminal::{PATIENCE, Terminal, eventually},
};

/// A process that ends with the test.
struct Running(Child);

impl Running {
    /// One that only sleeps, under this name and in `home`.
    fn named(home: &Home, name: &str) -> Self {
        symlink("/bin/sleep", home.path().join(name)).unwrap();
        Self(home.command(&format!("./{name}")).arg("600").spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn calling(home: &Home, name: &str, input: Value) -> Value {
    said(
        &home.path(),
        "assistant",
        json!([{"type": "tool_use", "id": name, "name": name, "input": input}]),
    )
}

fn at_a_call(home: &Home, id: &str, prompt: &str) -> PathBuf {
    let call = calling(home, "Bash", json!({"command": "git push --force"}));
    claude(home, &home.path(), id, &[said(&home.path(), "user", prompt), call])
}

fn append(log: &Path, records: &[Value]) {
    fs::File::options()
        .append(true)
        .open(log)
        .unwrap()
        .write_all(jsonl(records).as_bytes())
        .unwrap();
}

fn ending(home: &Home) -> [Value; 2] {
    let result = json!([{"type": "tool_result", "tool_use_id": "Bash", "content": "pushed"}]);
    [said(&home.path(), "user", result), answer(&home.path(), "It is pushed.")]
}

fn says(home: &Home, agent: &Running, id: &str, status: &str) {
    let fields = json!({"pid": agent.0.id(), "sessionId": id, "status": status});
    home.write(&format!(".claude/sessions/{}.json", agent.0.id()), fields.to_string());
}

fn states(home: &Home) -> Vec<String> {
    each("state", &home.run(&["list", "--json"], ""))
}

/// Cuts a saved recording off after the first line that holds `mark`.
fn cut_after(home: &Home, place: &str, mark: &str) {
    let text = fs::read_to_string(home.path().join(place)).unwrap();
    let at = text.find(mark).unwrap();
    home.write(place, &text[..=at + text[at..].find('\n').unwrap()]);
}

#[test]
fn a_status_file_counts_only_while_its_process_lives() {
    let home = Home::new();
    at_a_call(&home, "one", "Push it to the remote");
    assert_eq!(states(&home), ["stopped"]);
    let agent = Running::named(&home, "agent");
    for (status, state) in [("busy", "working"), ("idle", "stopped"), ("waiting", "waiting")] {
        says(&home, &agent, "one", status);
        assert_eq!(states(&home), [state]);
    }
    let summary: Value =
        serde_json::from_str(&home.run(&["summary", "--json"], "").stdout).unwrap();
    assert_eq!(
        [&summary["state"], &summary["stopped"], &summary["attention"]],
        [&json!("waiting"), &json!([]), &json!([])]
    );
    let summary = home.run(&["summary"], "").stdout;
    assert!(summary.contains("still waiting"), "{summary}");
    assert!(summary.contains("Open calls\n? Shell git push --force\n"), "{summary}");
    says(&home, &agent, "one", "busy");
    assert!(home.run(&["summary"], "").stdout.contains("Open calls\n» Shell git push --force\n"));
    drop(agent);
    assert_eq!(states(&home), ["stopped"]);
    assert!(home.run(&["summary"], "").stdout.contains("git push --force  unfinished"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_pid_that_has_gone_to_another_process_proves_nothing() {
    let home = Home::new();
    at_a_call(&home, "one", "Push it to the remote");
    let fields = json!({"pid": std::process::id(), "procStart": "1", "sessionId": "one", "status": "waiting"});
    home.write(".claude/sessions/1.json", fields.to_string());
    assert_eq!(states(&home), ["stopped"]);
}

#[test]
fn an_agent_without_a_status_file_is_there_while_it_runs_in_the_directory() {
    let (home, elsewhere) = (Home::new(), Home::new());
    let (own, _other) = (Running::named(&home, "pi"), Running::named(&elsewhere, "pi"));
    let place = ".pi/agent/sessions/-here-/1_one.jsonl";
    save(&home, "pi/fix-bug.log.jsonl", place, 0);
    let states = || each("state", &home.run(&["list", "--all", "--json"], ""));
    assert_eq!(states(), ["done"]);
    cut_after(&home, place, "toolUse");
    assert_eq!(states(), ["working"]);
    drop(own);
    assert_eq!(states(), ["stopped"]);
}

#[test]
fn codex_works_while_its_lock_is_held_however_long_the_turn_has_been() {
    let home = Home::new();
    let place = ".codex/sessions/2026/01/02/rollout-two.jsonl";
    save(&home, "codex/fix-bug.log.jsonl", place, 5);
    cut_after(&home, place, "custom_tool_call_output");
    let remark = |number| {
        let content = [
            json!({"type": "output_text", "text": format!("Step {number}. {}", "word ".repeat(400))}),
        ];
        json!({"timestamp": "2026-01-02T00:00:00Z", "type": "response_item", "payload": {"type": "message", "role": "assistant", "content": content}})
    };
    append(&home.path().join(place), &(0..200).map(remark).collect::<Vec<_>>());
    let lock =
        fs::File::open(home.write(".codex/thread-writer-locks/rollout-two.lock", "")).unwrap();
    assert_eq!(states(&home), ["stopped"]);
    lock.lock().unwrap();
    assert_eq!(states(&home), ["working"]);
}

#[test]
fn redirected_it_prints_each_change_of_state_also_of_an_old_or_a_new_conversation() {
    let home = Home::new();
    save(&home, "claude/fix-bug.log.jsonl", ".claude/projects/-old/old.jsonl", 50);
    let (agent, log) =
        (Running::named(&home, "agent"), at_a_call(&home, "one", "Push it to the remote"));
    says(&home, &agent, "one", "busy");
    let mut watch = Running(
        home.command(BINARY).args(["watch", "--json"]).stdout(Stdio::piped()).spawn().unwrap(),
    );
    let (out, (sender, lines)) = (BufReader::new(watch.0.stdout.take().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        out.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    let next = || {
        let object: Value = serde_json::from_str(&lines.recv_timeout(PATIENCE).unwrap()).unwrap();
        ["id", "state"].map(|field| object[field].as_str().unwrap().to_owned())
    };
    assert_eq!(next(), ["one", "working"]);
    says(&home, &agent, "one", "waiting");
    assert_eq!(next(), ["one", "waiting"]);
    append(&log, &ending(&home));
    says(&home, &agent, "one", "idle");
    assert_eq!(next(), ["one", "done"]);
    append(&home.path().join(".claude/projects/-old/old.jsonl"), &[answer(&home.path(), "More.")]);
    assert_eq!(next(), ["old", "done"]);
    save(&home, "qwen/fix-bug.log.jsonl", ".qwen/projects/HERE/chats/new.jsonl", 0);
    assert_eq!(next(), ["new", "done"]);
}

#[test]
fn on_a_terminal_it_puts_who_waits_first_rings_and_follows() {
    let home = Home::new();
    let (agent, log) = (Running::named(&home, "agent"), at_a_call(&home, "one", "Push it all"));
    says(&home, &agent, "one", "busy");
    save(&home, "qwen/fix-bug.log.jsonl", ".qwen/projects/HERE/chats/two.jsonl", 0);
    let mut terminal = Terminal::toolfold(&home, &["watch"]);
    terminal.resize(140, 24);
    terminal.shows("Shell git push --force open for");
    terminal.shows("2 files · checks passed after");
    terminal.shows("> Push it all");
    assert!(!terminal.emulator().raw.contains('\x07'));

    says(&home, &agent, "one", "waiting");
    terminal.shows("needs approval");
    assert!(terminal.screen().lines().nth(1).unwrap().starts_with("? waiting"));
    for told in ["]2;toolfold: 1 waiting", "]9;toolfold: claude waiting in ", "\x07"] {
        assert!(terminal.emulator().raw.contains(told), "{told}");
    }
    terminal.press("\r");
    terminal.shows(" · claude · Push it all");
    terminal.shows("turn 1 · following");
    append(&log, &ending(&home));
    says(&home, &agent, "one", "idle");
    terminal.shows("It is pushed.");
    terminal.shows(" done ");
    assert!(eventually(|| terminal.emulator().raw.contains("claude done in ")));
}

#[test]
fn two_that_run_and_edit_one_file_are_pointed_out() {
    let home = Home::new();
    let agents = ["one", "two"].map(|id| {
        let input = json!({"file_path": home.path().join("tax.py"), "content": id});
        let records =
            [said(&home.path(), "user", "Round the tax now"), calling(&home, "Write", input)];
        claude(&home, &home.path(), id, &records);
        let agent = Running::named(&home, id);
        says(&home, &agent, id, "busy");
        agent
    });
    let terminal = Terminal::toolfold(&home, &["watch"]);
    terminal.shows("tax.py is edited by claude one and claude two");
    drop(agents);
    terminal.stops_showing("is edited by");
}

#[test]
fn a_followed_call_stops_when_its_agent_is_killed() {
    let home = Home::new();
    let agent = Running::named(&home, "agent");
    at_a_call(&home, "one", "Push it to the remote");
    says(&home, &agent, "one", "waiting");
    let terminal = Terminal::toolfold(&home, &["view", "--follow"]);
    terminal.shows("? Shell git push --force");
    drop(agent);
    terminal.shows("⊘ Shell git push --force");
    terminal.shows(" stopped ");
}

#[test]
fn on_a_terminal_list_fits_the_width_with_ids_that_differ_and_print_takes_the_latest() {
    let home = Home::new();
    for id in ["0199a3f2-1111-7000", "0199a3f2-2222-7000"] {
        at_a_call(&home, id, &"Push it all ".repeat(20));
    }
    let mut terminal = Terminal::toolfold(&home, &["list"]);
    assert_eq!(terminal.exit_code(), 0);
    ["⊘ stopped", "0199a3f2-1  Push", "0199a3f2-2  Push"].iter().for_each(|it| terminal.shows(it));
    assert_eq!(terminal.screen().trim_end().lines().count(), 2);
    Terminal::toolfold(&home, &["print"]).shows("Shell git push --force");
}

#[test]
fn a_narrow_watch_keeps_the_project_and_drops_the_id() {
    let home = Home::new();
    let project = home.path().join("ledger");
    let prompt = said(&project, "user", "Make the tests pass, then tidy up");
    claude(&home, &project, "0199a3f2-1111-7000", &[prompt]);
    Terminal::start_sized(&home, &[BINARY, "watch"], 40, 12).shows("ledger  Make the tests");
}

#[test]
fn a_failure_keeps_its_sign_in_a_watch_of_any_width() {
    let home = Home::new();
    let recording = fs::read_to_string(fixture("churn/claude.log.jsonl")).unwrap();
    home.write(".claude/projects/-home-dev-ledger/28fcc790.jsonl", recording);
    let ends = [(40, "… ✗"), (78, "…  ✗"), (80, "✗ sh stock/l…"), (100, "· ✗ sh stock/lint.sh")];
    for (width, end) in ends {
        let terminal = Terminal::start_sized(&home, &[BINARY, "watch"], width, 12);
        let row = || terminal.screen().lines().nth(1).unwrap_or_default().to_owned();
        assert!(eventually(|| row().trim_end().ends_with(end)), "{}", terminal.screen());
    }
}

fn install_claude(home: &Home) -> String {
    let program = home.write("bin/claude", "#!/bin/sh\nprintf '[%s]' \"$PWD\" \"$@\"\nexit 7\n");
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}/bin:/usr/bin:/bin", home.path().display())
}

#[test]
fn resume_starts_the_agent_in_its_directory_and_no_shell_reads_the_id() {
    let (home, id) = (Home::new(), "a $(b) c");
    let shop = home.write("shop/README", "").parent().unwrap().to_owned();
    let log = claude(&home, &shop, id, &[said(&shop, "user", "Hello")]);
    let log = log.to_str().unwrap();
    assert!(home.run(&["resume", log], "").stderr.contains("`claude` is not on the PATH"));
    let path = install_claude(&home);
    let resume = || finish(home.command(BINARY).env("PATH", &path).args(["resume", log]), b"");
    let output = resume();
    assert_eq!((output.code, output.stdout), (7, format!("[{}][--resume][{id}]", shop.display())));
    fs::remove_dir_all(&shop).unwrap();
    assert!(resume().stderr.contains("cannot resume in"));
}

#[test]
fn without_the_adapter_the_picker_offers_the_agents_own_interface() {
    let home = Home::new();
    at_a_call(&home, "one", "Push it to the remote");
    let path = format!("PATH={}", install_claude(&home));
    let mut terminal = Terminal::start(&home, &["env", &path, BINARY]);
    terminal.shows("1 of 1");
    terminal.press("\x12");
    terminal.shows("Ctrl+O resumes it in claude itself");
    terminal.press("\x0f");
    assert_eq!(terminal.exit_code(), 7);
    terminal.shows("[--resume][one]");
    terminal.is_restored();
}

#[test]
fn the_commands_that_the_skill_teaches_work() {
    let home = Home::new();
    at_a_call(&home, "one", "Push a phrase with WORD");
    let skill = home.run(&["skill"], "").stdout;
    assert!(skill.starts_with("---\nname: toolfold\ndescription: "));
    let commands: Vec<&str> = skill.lines().filter(|line| line.starts_with("toolfold ")).collect();
    assert_eq!(commands.len(), 3);
    for command in commands {
        let line = command.replace("toolfold", BINARY).replace(" ID", " one").replace("TURN", "1");
        let output = finish(home.command("sh").args(["-c", &line]), b"");
        assert!(output.stdout.contains("Push a phrase"), "{line}: {output:?}");
    }
}

/// `tests/rig/through_states.py` drives the agent's own interface, and fails at a wrong state.
fn goes_through_its_states(agent: &str) {
    let home = Home::new();
    fs::copy(BINARY, home.path().join("toolfold")).unwrap();
    let driver = fixture("rig/through_states.py");
    let script = finish(home.command("python3").arg(driver).args(["--script", agent]), b"");
    let mut rig = home.command(fixture("rig/with-agent").to_str().unwrap());
    rig.env("AGENTS_DIR", std::env::var("AGENTS_DIR").unwrap_or_default())
        .env("RUN_DIR", home.path());
    rig.arg(agent).arg(home.write("script.json", script.stdout));
    let output = finish(rig.args(["python3", "/home/dev/tools/through_states.py", agent]), b"");
    assert_eq!(output.code, 0, "{}{}", output.stdout, output.stderr);
}

#[test]
#[ignore = "needs root, tmux and the agents that tests/rig/install-agents installs"]
fn real_agents_own_interfaces_go_through_their_states() {
    ["claude", "codex", "copilot", "qwen"].into_iter().for_each(goes_through_its_states);
}
