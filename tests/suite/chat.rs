//! `toolfold chat` in a terminal. What each key decides is tested without one, in `src/chat/tests`.

use std::{fs, os::unix::fs::PermissionsExt, thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::{
    agent::{self, Agent},
    program::{BINARY, Home},
    terminal::{Terminal, eventually},
};

/// Longer than the time in which a new question takes no keys.
pub const READING: Duration = Duration::from_millis(700);

pub fn start(arguments: &[&str]) -> (Home, Terminal, Agent) {
    let home = Home::new();
    agent::install(&home);
    let terminal = Terminal::toolfold(&home, &[&["chat"], arguments].concat());
    let agent = Agent::ready(&home);
    terminal.shows("for help");
    (home, terminal, agent)
}

pub fn prompt(terminal: &mut Terminal, agent: &Agent, text: &str) -> Value {
    terminal.press(&format!("{text}\r"));
    let prompt = agent.expect("session/prompt");
    assert_eq!(prompt["params"]["prompt"][0]["text"], text);
    prompt
}

#[test]
fn a_prompt_typed_during_the_start_is_sent_and_the_recording_draws_the_same() {
    let home = Home::new();
    agent::install(&home);
    let script = format!("echo earlier output; {BINARY} chat --record wire.jsonl");
    let mut terminal = Terminal::start(&home, &["sh", "-c", &script]);
    terminal.shows("Starting");
    terminal.press("Fix it\r");
    terminal.shows("> Fix it  queued");

    let mut agent = Agent::ready(&home);
    let prompt = agent.expect("session/prompt");
    agent.say("Half a sen");
    terminal.shows("Half a sen");
    agent.say("tence.");
    agent.command("make", "failed", "no rule");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("1 failed");
    terminal.press("\x04");
    assert_eq!(terminal.exit_code(), 0);
    terminal.is_restored();
    terminal.shows("To resume: toolfold chat mock --resume s");

    let drawn =
        "> Fix it\n\nHalf a sentence.\n✗ Shell make\n    no rule\n\nRan 1 command · 1 failed\n";
    assert!(
        terminal.history().starts_with(&format!("earlier output\n{drawn}")),
        "{}",
        terminal.history()
    );
    assert_eq!(home.run(&["wire.jsonl"], "").stdout, drawn);
    assert_eq!(
        fs::metadata(home.path().join("wire.jsonl")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    assert!(eventually(|| !agent::child_is_alive(&home)));
}

#[test]
fn idle_it_writes_nothing_and_shows_the_real_cursor() {
    let (_home, mut terminal, _agent) = start(&[]);
    terminal.press("ab");
    terminal.shows("> ab");
    terminal.stops_showing("Starting");
    sleep(Duration::from_millis(200));
    let written = terminal.emulator().raw.len();
    sleep(Duration::from_millis(500));
    let emulator = terminal.emulator();
    assert_eq!(
        (emulator.raw.len(), emulator.terminal.cursor().position()),
        (written, Some((4, 1)))
    );
}

#[test]
fn a_tall_command_scrolls_above_its_pinned_options_and_y_allows_it_once() {
    let (_home, mut terminal, mut agent) = start(&[]);
    prompt(&mut terminal, &agent, "Go");
    agent.ask(&(1..=30).map(|number| format!("echo step-{number:02}\n")).collect::<String>());
    terminal.shows("below (PgDn)");
    assert!(terminal.screen().contains("step-01") && !terminal.screen().contains("step-30"));
    terminal.press("\x1b[6~");
    terminal.shows("above (PgUp)");
    terminal.press("\x1b[6~");
    terminal.shows("step-30");
    terminal.shows("y  Allow");
    sleep(READING);
    terminal.press("y");
    assert_eq!(
        agent.next()["result"]["outcome"],
        json!({"outcome": "selected", "optionId": "once"})
    );
}

#[test]
fn resizing_in_the_middle_of_a_turn_loses_and_repeats_nothing() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    for (round, size) in [(40, 24), (100, 30), (30, 12), (80, 24)].into_iter().enumerate() {
        for number in round * 10..round * 10 + 10 {
            agent.command(&format!("job-{number:02}"), "completed", "");
        }
        let slow = format!("slow-{round}");
        agent.command(&slow, "in_progress", &"wide output ".repeat(12));
        terminal.shows(&slow);
        terminal.resize(size.0, size.1);
        agent.command(&slow, "completed", "fine");
    }
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("Ran 44 commands");
    let history = terminal.history();
    let names = (0..40)
        .map(|number| format!("job-{number:02}"))
        .chain((0..4).map(|round| format!("slow-{round}")));
    names.for_each(|name| assert_eq!(history.matches(&name).count(), 1, "{name} in\n{history}"));
}

#[test]
fn when_the_agent_dies_the_draft_stays_and_a_restart_resumes_without_repeating() {
    let (home, mut terminal, mut agent) = start(&[]);
    prompt(&mut terminal, &agent, "Build");
    agent.command("make", "in_progress", "");
    terminal.press("my draft");
    terminal.shows("> my draft");
    agent.write(r#"{"jsonrpc":"2.0","method":"session/up"#);
    drop(agent);
    for text in [
        "mock exited with status 3",
        "fatal: out of tea",
        "⊘ Shell make  unfinished",
        "Restart it and resume",
        "> my draft",
    ] {
        terminal.shows(text);
    }
    assert!(eventually(|| !agent::child_is_alive(&home)));

    terminal.press("\r");
    let mut agent = Agent::connect(&home);
    agent.greet();
    let load = agent.expect("session/load");
    agent.update(json!({"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": "Build"}}));
    agent.send(json!({"id": load["id"], "result": {}}));
    assert_eq!(
        agent.expect("session/prompt")["params"],
        json!({"sessionId": "s", "prompt": [{"type": "text", "text": "my draft"}]})
    );
    terminal.shows("Restarted");
    assert_eq!(terminal.history().matches("> Build").count(), 1);
}

#[test]
fn odd_output_of_the_agent_costs_nothing_else_and_drives_nothing() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    agent.write("warning: not JSON\n\u{feff}");
    agent.write(concat!(
        r#"{"method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"1","kind":"execute","#,
        r#""title":"odd","status":"failed","content":[{"type":"text","text":"half \ud83d \u001b]0;TITLE\u0007\u001b[2Jend"}]}}}"#,
        "\r\n"
    ));
    agent.command("huge", "failed", &"0123456789 abcdefgh\n".repeat(1_000_000));
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("Ran 2 commands · 2 failed");
    let history = terminal.history();
    for text in [
        "warning: not JSON",
        "✗ Shell odd\n    half \u{fffd} end",
        "✗ Shell huge",
        "999975 lines hidden",
    ] {
        assert!(history.contains(text), "{text} in\n{history}");
    }
    assert!(!terminal.emulator().raw.contains("TITLE") && !terminal.emulator().raw.contains("[2J"));
}

#[test]
fn a_focused_shell_command_takes_keys_and_its_output_goes_with_the_next_prompt() {
    let (_home, mut terminal, agent) = start(&[]);
    terminal.press("!test -t 0 && read x; echo got-$x\r");
    terminal.shows("Ctrl+F types into");
    terminal.press("\x06");
    terminal.shows("Keys go to the command");
    terminal.press("tea\r");
    terminal.shows("✓ Shell test");
    terminal.shows("    got-tea");
    let report = prompt(&mut terminal, &agent, "See?")["params"]["prompt"][1]["text"].to_string();
    assert!(report.contains("got-tea") && report.contains("status 0"), "{report}");
}

#[test]
fn the_viewer_opens_hidden_lines_while_the_agent_goes_on_and_leaves_the_scrollback_intact() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    agent.command(
        "seq",
        "completed",
        &(1..=500).map(|number| format!("number {number}\n")).collect::<String>(),
    );
    agent.say("Counted.");
    terminal.shows("Counted.");
    terminal.press("\x0f");
    terminal.shows("? help");
    agent.say("\n\nMeanwhile.");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("Meanwhile.");
    terminal.press("g/number 250\r");
    terminal.shows("number 251");
    terminal.press("q");
    terminal.shows("? for help");
    terminal.shows("Meanwhile.");
    let history = terminal.history();
    assert_eq!(
        ["> Go", "475 lines hidden", "Meanwhile.", "number 251"]
            .map(|text| history.matches(text).count()),
        [1, 1, 1, 0]
    );
}

#[test]
fn the_summary_and_the_net_change_are_added_to_the_scrollback() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    agent.command("make test", "failed", "error: no rule");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("1 failed");
    terminal.press("/summary");
    terminal.shows("> /summary");
    terminal.press("\r");
    terminal.shows("Needs attention");
    terminal.press("/diff");
    terminal.shows("> /diff");
    terminal.press("\r");
    terminal.shows("no net change");
}

#[test]
fn the_comments_of_a_review_go_into_the_draft() {
    let (home, mut terminal, mut agent) = start(&[]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    agent.say("Done.");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("Done.");
    assert!(home.command("git").args(["init", "-q"]).status().unwrap().success());
    home.write(".git/info/exclude", "*\n!tax.py\n");
    home.write("tax.py", "RATE = 5\n");
    terminal.press("/review");
    terminal.shows("> /review");
    terminal.press("\r");
    terminal.shows("not in this conversation");
    for (keys, shown) in
        [("x", "Review 1/1"), ("a", "tax.py:1: _"), ("Why?", "Why?_"), ("\r", "1 comment")]
    {
        terminal.press(keys);
        terminal.shows(shown);
    }
    terminal.press("q");
    terminal.shows("> Please address this review comment.");
    terminal.shows("+RATE = 5");
}

#[test]
fn the_editor_changes_the_draft_and_the_history_outlasts_the_run() {
    let home = Home::new();
    agent::install(&home);
    home.write("editor.sh", "read more; printf ' %s' \"$more\" >>\"$1\"");
    let mut terminal = Terminal::start(&home, &["env", "EDITOR=sh editor.sh", BINARY, "chat"]);
    let agent = Agent::ready(&home);
    terminal.shows("for help");
    terminal.press("typed @agent");
    terminal.shows("@agent.sh");
    terminal.press("\x07");
    terminal.is_restored();
    terminal.press("edited\r");
    terminal.shows("> typed @agent edited");
    terminal.press("\r");
    agent.expect("session/prompt");
    terminal.press("\x04");
    assert_eq!(terminal.exit_code(), 0);

    let mut terminal = Terminal::toolfold(&home, &["chat"]);
    terminal.shows("Starting");
    terminal.press("\x1b[A");
    terminal.shows("> typed @agent edited");
}

#[test]
fn sigterm_restores_the_terminal_and_no_signal_leaves_the_agent_behind() {
    let (home, mut terminal, _agent) = start(&[]);
    terminal.signal("TERM");
    assert_eq!(terminal.exit_code(), 143);
    terminal.is_restored();
    assert!(eventually(|| !agent::child_is_alive(&home)));

    let (home, terminal, _agent) = start(&[]);
    assert!(agent::child_is_alive(&home));
    terminal.signal("KILL");
    assert!(eventually(|| !agent::child_is_alive(&home)));
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_and_fg_takes_it_back() {
    let home = Home::new();
    agent::install(&home);
    let mut terminal = Terminal::start(&home, &["sh", "-i"]);
    terminal.press(&format!("{BINARY} chat\r"));
    let _agent = Agent::ready(&home);
    terminal.shows("for help");
    terminal.press("draft\x1a");
    terminal.shows("Stopped");
    terminal.is_restored();
    terminal.press("fg\r");
    terminal.shows("> draft");
    terminal.press("s");
    terminal.shows("> drafts");
}

#[test]
fn plain_mode_only_appends_and_approvals_work() {
    let (_home, mut terminal, mut agent) = start(&["--plain", "--color", "never"]);
    let prompt = prompt(&mut terminal, &agent, "Go");
    agent.ask("rm -r docs");
    terminal.shows(
        "? Shell rm -r docs  needs approval\n  1 or y: Allow\n  2: Always\n  3 or n: Reject",
    );
    sleep(READING);
    terminal.press("n\r");
    assert_eq!(agent.next()["result"]["outcome"]["optionId"], "no");
    agent.end_turn(&prompt, "end_turn");
    terminal.shows("⊘ Shell rm -r docs  rejected");
    terminal.press("\x04");
    assert_eq!(terminal.exit_code(), 0);
    assert!(!terminal.emulator().raw.contains('\x1b'));
}

#[test]
fn with_no_one_to_ask_nothing_is_approved() {
    let home = Home::new();
    agent::install(&home);
    std::thread::scope(|scope| {
        let chat = scope.spawn(|| home.run(&["chat", "mock", "Go"], ""));
        let mut agent = Agent::ready(&home);
        let prompt = agent.expect("session/prompt");
        agent.ask("rm -r docs");
        agent.expect("session/cancel");
        assert_eq!(agent.next()["result"]["outcome"]["outcome"], "cancelled");
        agent.end_turn(&prompt, "cancelled");
        assert!(chat.join().unwrap().stdout.contains("⊘ Shell rm -r docs  cancelled"));
    });
}

#[test]
fn a_missing_agent_gets_its_install_command_and_a_project_cannot_name_one() {
    let home = Home::new();
    let output = crate::program::finish(
        home.command(BINARY).env("PATH", "/nowhere").args(["chat", "qwen"]),
        b"",
    );
    assert!(
        output.code == 1 && output.stderr.contains("npm install -g @qwen-code/qwen-code"),
        "{output:?}"
    );

    home.write("toolfold/config.toml", "[agents.own]\ncommand = ['true']");
    let output = crate::program::finish(
        home.command(BINARY).env("XDG_CONFIG_HOME", ".").args(["chat", "own"]),
        b"",
    );
    assert!(output.code == 1 && output.stderr.contains("no agent is called `own`"), "{output:?}");
}

#[test]
fn an_earlier_recording_is_never_written_over() {
    let home = Home::new();
    let path = home.write("wire.jsonl", "precious");
    let output = home.run(&["chat", "--record", "wire.jsonl", "--", "cat"], "");
    assert!(output.code == 1 && output.stderr.contains("exists already"), "{output:?}");
    assert_eq!(fs::read_to_string(path).unwrap(), "precious");
}

#[test]
fn the_flag_beats_the_setting_and_an_unknown_mode_fails_without_a_prompt() {
    let home = Home::new();
    agent::install(&home);
    let settings = "[agents.mock]\ncommand = ['sh', 'agent.sh']\nmode = 'ask'\nmodel = 'large'";
    home.write(".config/toolfold/config.toml", settings);
    std::thread::scope(|scope| {
        let chat = scope.spawn(|| home.run(&["chat", "mock", "Go", "--mode", "paln"], ""));
        let mut agent = Agent::connect(&home);
        agent.greet();
        let modes = json!({"availableModes": [{"id": "ask"}, {"id": "plan"}]});
        let models = json!({"availableModels": [{"modelId": "large"}]});
        agent.answer("session/new", json!({"sessionId": "s", "modes": modes, "models": models}));
        assert_eq!(agent.answer("session/set_model", json!({}))["modelId"], "large");
        let output = chat.join().unwrap();
        assert!(output.code == 1 && output.stdout.contains("1: ask\n  2: plan"), "{output:?}");
        assert!(!output.stdout.contains("> Go"));
    });
}

#[test]
fn the_status_row_and_the_title_say_where_it_works_and_the_title_is_restored() {
    let (home, mut terminal, mut agent) = start(&[]);
    let has_written =
        |terminal: &Terminal, text: &str| eventually(|| terminal.emulator().raw.contains(text));
    let turn = prompt(&mut terminal, &agent, "Go");
    assert!(has_written(&terminal, "\x1b]2;mock is working in ~\x1b\\"));
    agent.ask("make");
    assert!(has_written(&terminal, "\x1b]2;mock needs you in ~\x1b\\"));
    home.write(".git/HEAD", "ref: refs/heads/fix-tax\n");
    agent.end_turn(&turn, "end_turn");
    terminal.shows("mock · ~ (fix-tax)");
    terminal.press("\x04");
    terminal.shows("To resume");
    let raw = &terminal.emulator().raw;
    assert_eq!(["\x1b[22;2t", "\x1b[23;2t"].map(|sequence| raw.matches(sequence).count()), [1, 1]);
    assert!(raw.rfind("\x1b]2;") < raw.rfind("\x1b[23;2t"));
}

#[test]
fn a_long_paste_takes_a_few_rows_of_the_scrollback() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let log = (1..=60).map(|number| format!("entry {number}")).collect::<Vec<_>>().join("\n");
    terminal.press(&format!("\x1b[200~{log}\x1b[201~"));
    terminal.shows("> [Paste 1: 60 lines]");
    terminal.press("\r");
    let params = agent.answer("session/prompt", json!({"stopReason": "end_turn"}));
    assert_eq!(params["prompt"][0]["text"], log);
    terminal.shows("55 lines hidden");
}

#[test]
fn with_no_name_and_no_default_it_offers_the_agents_that_are_installed() {
    let home = Home::new();
    let none = home.run(&["chat"], "");
    assert!(none.code == 1 && none.stderr.contains("npm install -g cline"), "{none:?}");

    agent::install(&home);
    let agents = "[agents.absent]\ncommand = ['absent']\n[agents.idle]\ncommand = ['true']\n\
                  [agents.mock]\ncommand = ['sh', 'agent.sh']\n";
    home.write(".config/toolfold/config.toml", agents);
    assert_eq!(home.run(&["chat"], "").stderr, "toolfold: name an agent: idle, mock\n");

    let mut terminal = Terminal::toolfold(&home, &["chat"]);
    terminal.shows("  1  idle  true\n  2  mock  sh\n");
    terminal.press("3\r2\r");
    terminal.shows("mock · ~");
}

#[test]
fn a_request_that_is_too_large_or_cut_short_is_refused_and_the_turn_goes_on() {
    let (_home, mut terminal, mut agent) = start(&[]);
    let turn = prompt(&mut terminal, &agent, "Go");
    agent.command("make", "in_progress", "");
    let params = format!(r#""params":{{"a":"{}"}}"#, "x".repeat(65 << 20));
    agent.write(&format!("{{\"method\":\"session/request_permission\",{params},\"id\":8}}\n"));
    agent.write("{\"id\":9,\"method\":\"session/request_permission\",\"params\":{\"a\":\"cut\n");
    for id in [8, 9] {
        let reply = agent.next();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(id), &json!(-32602)));
    }
    agent.command("make", "completed", "");
    agent.write(&format!("{{\"id\":{},\"result\":{{\"stopReason\":\"end\n", turn["id"]));
    terminal.shows("mock sent an answer that cannot be read");
    prompt(&mut terminal, &agent, "Again");
    let history = terminal.history();
    assert!(history.contains("✓ Shell make") && !history.contains("unfinished"), "{history}");
    assert!(history.contains("larger than 64 MiB"), "{history}");
}

#[test]
fn resuming_takes_the_mode_from_the_log_and_without_one_sends_nothing() {
    const ID: &str = "01a2c3e6-8f93-7db2-ab0c-23a6ddcdca4e";
    let home = Home::new();
    agent::install(&home);
    let resume = || {
        let terminal = Terminal::toolfold(&home, &["chat", "mock", "Go", "--resume", ID]);
        let mut agent = Agent::connect(&home);
        let able = json!({"loadSession": true});
        agent.answer(
            "initialize",
            json!({"agentInfo": {"name": "codex-acp"}, "agentCapabilities": able}),
        );
        let modes = json!([{"id": "read-only"}, {"id": "agent"}]);
        agent.answer(
            "session/load",
            json!({"modes": {"currentModeId": "agent", "availableModes": modes}}),
        );
        (terminal, agent)
    };
    let (mut terminal, agent) = resume();
    terminal.shows("mock does not tell which mode");
    sleep(READING);
    terminal.press("n");
    assert_eq!(terminal.exit_code(), 1);
    drop(agent);

    let policies =
        json!({"approval_policy": "on-request", "sandbox_policy": {"type": "read-only"}});
    let record = json!({"type": "turn_context", "payload": policies});
    home.write(&format!(".codex/sessions/2026/01/02/rollout-{ID}.jsonl"), format!("{record}\n"));
    let (_terminal, mut agent) = resume();
    assert_eq!(agent.answer("session/set_mode", json!({}))["modeId"], "read-only");
    agent.expect("session/prompt");
}
