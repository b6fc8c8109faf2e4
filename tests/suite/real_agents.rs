//! `toolfold chat` with the real agents and a scripted model. `docs/architecture.md` says how
//! to run these.

mod extras;
mod jobs;
mod more_agents;

use std::{fs, thread::sleep};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    chat::READING,
    program::{BINARY, Home, fixture, recording},
    terminal::{Terminal, eventually},
};

const IDLE: &str = "? for help · Ctrl+O";
const ASKING: &str = "Arrows and Enter";
/// A key came so soon after a question that it went to the draft.
const IN_DRAFT: &str = "Tab first, to answer";

/// Whether a script's row shows for how long it has been running.
fn has_run_a_while(screen: &str) -> bool {
    screen.split(".sh  ").skip(1).any(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

struct Run {
    terminal: Terminal,
    prompts: Vec<String>,
}

impl Run {
    fn start(home: &Home, agent: &str, scenario: &str, flags: &[&str]) -> Self {
        Self::playing(home, agent, &recording(&format!("{agent}/{scenario}.script.json")), flags)
    }

    /// `threads` are prompts, each with the model's turns.
    fn scripted(home: &Home, agent: &str, threads: &[(&str, Value)], flags: &[&str]) -> Self {
        let thread = |(words, turns): &(&str, Value)| json!({"prompt": words, "user": words, "turns": turns});
        let script = json!({"prompts": Vec::from_iter(threads.iter().map(thread))});
        let path = home.write("script.json", script.to_string());
        Self::playing(home, agent, path.to_str().unwrap(), flags)
    }

    fn playing(home: &Home, agent: &str, script: &str, flags: &[&str]) -> Self {
        let parsed: Value = serde_json::from_slice(&fs::read(script).unwrap()).unwrap();
        let words =
            |entry: &Value| entry["prompt"].as_str().or(entry["user"].as_str()).unwrap().to_owned();
        let agents = format!("AGENTS_DIR={}", std::env::var("AGENTS_DIR").unwrap_or_default());
        let (kept, rig) = (format!("RUN_DIR={}", home.path().display()), fixture("rig/with-agent"));
        // The rig mounts over /home, where the checkout may be.
        let binary = home.path().join("toolfold");
        fs::copy(BINARY, &binary).unwrap();
        let command = [
            "env",
            &agents,
            &kept,
            rig.to_str().unwrap(),
            agent,
            script,
            "/home/toolfold",
            "chat",
            agent,
        ];
        let terminal = Terminal::start(home, &[&command, flags].concat());
        let prompts = parsed["prompts"].as_array().unwrap().iter().map(words).collect();
        let run = Self { terminal, prompts };
        // The status row does not tell: after 30 seconds, a question about the slow start hides it.
        run.until(|screen| screen.contains("Open elsewhere") || run.is_waiting());
        run
    }

    #[track_caller]
    fn until(&self, holds: impl Fn(&str) -> bool) {
        assert!(eventually(|| holds(&self.terminal.screen())), "{}", self.terminal.history());
    }

    /// Whether the window's latest title says that the agent is idle.
    fn is_waiting(&self) -> bool {
        let raw = &self.terminal.emulator().raw;
        let title = raw.rsplit_once("\x1b]2;").and_then(|(_, rest)| rest.split('\x1b').next());
        title.is_some_and(|title| title.contains(" is waiting in "))
    }

    /// Answers the request for approval with `y` or `n`, and waits until it has gone.
    fn answer(&mut self, key: &str) {
        let request = |screen: &str| {
            Vec::from_iter(screen.lines().filter(|row| row.starts_with("? "))).concat()
        };
        let asked = request(&self.terminal.screen());
        sleep(READING);
        self.terminal.press(key);
        self.until(|screen| request(screen) != asked || screen.contains(IN_DRAFT));
        if self.terminal.screen().contains(IN_DRAFT) {
            self.terminal.press("\x7f");
            self.terminal.stops_showing(IN_DRAFT);
            self.answer(key);
        }
    }

    /// Sends a prompt of the script, and allows all but `rm`, until the screen is as wanted.
    fn turn(&mut self, number: usize, is_over: impl Fn(&str) -> bool) {
        let turns = |run: &Self| run.terminal.emulator().raw.matches(" is working in ").count();
        self.until(|_| self.is_waiting());
        let earlier = turns(self);
        self.terminal.press(&format!("{}\r", self.prompts[number]));
        // The title changes before the screen does.
        self.until(|screen| turns(self) > earlier && (!screen.contains(IDLE) || self.is_waiting()));
        loop {
            self.until(|screen| screen.contains(ASKING) || is_over(screen));
            match self.terminal.screen() {
                screen if screen.contains(ASKING) => {
                    self.answer(if screen.contains("? Shell rm ") { "n" } else { "y" })
                }
                screen if is_over(&screen) => return,
                _ => {}
            }
        }
    }

    #[track_caller]
    fn is_in_mode(&self, mode: &str) {
        let says_so = || {
            let screen = self.terminal.screen().to_lowercase();
            screen.trim_end().lines().last().is_some_and(|status| status.contains(&mode[..4]))
        };
        assert!(eventually(says_so), "{}", self.terminal.screen());
    }

    /// Returns the flags in the line that says how to resume.
    fn quit(mut self) -> Vec<String> {
        self.terminal.press("\x04");
        assert_eq!(self.terminal.exit_code(), 0);
        self.terminal.shows("To resume: ");
        let history = self.terminal.history();
        let line = history.rsplit("To resume: toolfold chat ").next().unwrap();
        shlex::split(line).unwrap().split_off(1)
    }

    #[track_caller]
    fn quit_having_drawn(mut self, texts: &[&str]) {
        self.terminal.press("\x04");
        assert_eq!(self.terminal.exit_code(), 0);
        let history = self.terminal.history();
        texts.iter().for_each(|text| assert!(history.contains(text), "no {text:?} in\n{history}"));
    }
}

fn work_with(agent: &str) {
    let (home, is_idle) = (Home::new(), |screen: &str| screen.contains(IDLE));
    let mut run = Run::start(&home, agent, "fix-bug", &[]);
    run.turn(0, is_idle);
    // opencode tells its tokens only in its database.
    assert!(
        agent == "opencode" || run.terminal.screen().contains("tokens"),
        "{}",
        run.terminal.screen()
    );
    run.terminal.press("\x0f");
    run.terminal.shows("turn 1");
    run.terminal.press("c");
    run.terminal.shows("Net change 1/2");
    run.terminal.press("qq");
    run.terminal.shows(IDLE);
    run.terminal.press("/toolfold:diff\r");
    run.terminal.shows("✓ Changed src/");
    run.terminal.press("/toolfold:summary\r");
    run.terminal.shows("2 files changed");
    let history = run.terminal.history();
    assert!(history.rsplit("✓ Changed src/").next().unwrap().contains(" tokens in"), "{history}");
    run.quit_having_drawn(&[
        "✓ Read 2 files",
        "+1 -1",
        "CHANGELOG.md  +3 -0",
        "passed, 0 failed",
        "Ran 1 command, searched",
    ]);

    let run = Run::start(&home, agent, "fix-bug", &["--continue"]);
    run.terminal.shows("Ran 1 command, searched");
    run.quit_having_drawn(&["Find the bug and fix it.", "✓ Read 2 files", "test.sh", "Fixed"]);

    let home = Home::new();
    let mut run = Run::start(&home, agent, "trouble", flags_to_ask(agent));
    run.turn(0, is_idle);
    run.turn(1, has_run_a_while);
    run.terminal.press("\x1b");
    run.terminal.shows(".sh  cancelled");
    run.turn(2, is_idle);
    let removal =
        if agent == "pi" { ["✓ Shell rm "; 2] } else { ["⊘ Shell rm ", "  rejected"] };
    let cut = if agent == "copilot" { "Output too large" } else { "lines hidden" };
    let rest = ["✗ ReadFile", cut, ".sh  cancelled", "> Never mind"];
    run.quit_having_drawn(&[&removal[..], &rest].concat());

    let run = Run::start(&home, agent, "trouble", &["--continue"]);
    run.terminal.shows("> Never mind");
    let history = run.terminal.history();
    // Codex kills a cancelled command later, and now and then saves that as SIGKILL's exit code.
    let was_killed = agent == "codex" && history.contains("soak.sh  exit 137");
    let was_stopped = history.contains("⊘ Shell") || was_killed;
    assert!(!history.contains("✗ Shell rm") && was_stopped, "{history}");
    assert!(agent != "copilot" || history.contains("  rejected"), "{history}");
}

/// A turn of the model with one call, in the spelling of both scripted models.
fn calling(id: &str, name: &str, input: Value) -> Value {
    json!({"calls": [{"id": id, "name": name, "input": input, "args": input}]})
}

fn running(agent: &str, id: &str, command: &str) -> Value {
    let input = json!({"command": command, "description": "Run it"});
    match agent {
        "claude" => calling(id, "Bash", input),
        "codex" => calling(
            id,
            "exec",
            json!(format!("text(await tools.exec_command({}));", json!({"cmd": command}))),
        ),
        "copilot" | "opencode" | "pi" => calling(id, "bash", input),
        _ => calling(id, "run_shell_command", input),
    }
}

/// How often the text stands in the one of the model's requests that has it most.
fn times_heard(home: &Home, text: &str) -> usize {
    let files = fs::read_dir(home.path().join("dev/requests")).unwrap();
    let requests: Vec<String> =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let counts = requests.iter().flat_map(|file| file.lines()).map(|request| {
        // One of the models logs each request after a label that quotes its prompt.
        request.split_once(r#""body": "#).map_or(request, |(_, body)| body).matches(text).count()
    });
    counts.max().unwrap_or(0)
}

fn project(agent: &str) -> &'static str {
    if matches!(agent, "claude" | "codex") { "dev/ledger" } else { "dev/shop" }
}

fn is_steered(agent: &str) {
    let home = Home::new();
    home.write(&format!("{}/wait.sh", project(agent)), "until [ -e go ]; do sleep 0.1; done");
    let threads = [
        (
            "Wait for it",
            json!([running(agent, "call_1", "sh wait.sh"), {"text": "Went straight."}]),
        ),
        ("Turn left", json!([{"text": "Turned."}])),
    ];
    let mut run = Run::scripted(&home, agent, &threads, &[]);
    run.turn(0, has_run_a_while);
    run.terminal.press("Turn left\r");
    let queues = matches!(agent, "copilot" | "gemini" | "pi");
    run.terminal.shows(if queues { "> Turn left  queued" } else { "> Turn left" });
    sleep(READING);
    home.write(&format!("{}/go", project(agent)), "");
    run.terminal.shows("Turned.");
    run.terminal.shows(IDLE);
    let history = run.terminal.history();
    assert_eq!(
        (history.matches("Turn left").count(), times_heard(&home, "Turn left")),
        (1, 1),
        "{history}"
    );
    assert_eq!(history.contains("Went straight."), queues, "{history}");
}

/// The flags with which the agent asks before a risky command.
fn flags_to_ask(agent: &str) -> &'static [&'static str] {
    if agent == "codex" { &["--mode", "workspace-write"] } else { &[] }
}

fn asking_to_remove_the_readme(home: &Home, agent: &str) -> Run {
    let threads = [
        ("Clean up", json!([running(agent, "call_1", "rm -f README.md"), {"text": "Went on."}])),
        ("Spare the readme", json!([{"text": "Kept."}])),
    ];
    let mut run = Run::scripted(home, agent, &threads, flags_to_ask(agent));
    run.terminal.press("Clean up\r");
    run
}

fn is_redirected(agent: &str) {
    let home = Home::new();
    let mut run = asking_to_remove_the_readme(&home, agent);
    run.terminal.shows("No, do this instead");
    sleep(READING);
    run.terminal.press("\x1b[A\r");
    run.terminal.shows("What should it do instead?");
    run.terminal.press("Spare the readme\r");
    run.terminal.shows("Kept.");
    assert!(home.path().join(project(agent)).join("README.md").exists());
    run.quit_having_drawn(&["⊘ Shell rm -f README.md  rejected", "> Spare the readme"]);
}

/// A rejection can end the turn with the message still unread.
fn hears_a_message_that_crosses_an_approval(agent: &str) {
    let home = Home::new();
    let mut run = asking_to_remove_the_readme(&home, agent);
    run.terminal.shows("needs approval");
    run.terminal.press("Spare the readme\r");
    run.terminal.shows("Spare the readme  steering");
    run.answer("n");
    run.terminal.shows("Kept.");
    run.terminal.shows(IDLE);
    assert_eq!(times_heard(&home, "Spare the readme"), 1, "{}", run.terminal.history());
}

fn strict_mode(agent: &str) -> &'static str {
    match agent {
        "codex" => "read-only",
        // Its modes are how hard the model thinks.
        "pi" => "high",
        _ => "plan",
    }
}

fn resumes_in_its_mode(agent: &str) {
    let (home, mode) = (Home::new(), strict_mode(agent));
    let threads =
        [("Look around", json!([{"text": "Seen."}])), ("Carry on", json!([{"text": "Done."}]))];
    let mut run = Run::scripted(&home, agent, &threads, &["--mode", mode]);
    run.turn(0, |screen| screen.contains("Seen.") && screen.contains(IDLE));
    let printed = run.quit();
    let is_lost = matches!(agent, "gemini" | "qwen");
    assert_eq!(printed.contains(&"--mode".to_owned()), is_lost, "{printed:?}");

    let run =
        Run::scripted(&home, agent, &threads, &Vec::from_iter(printed.iter().map(String::as_str)));
    run.terminal.shows("Seen.");
    run.is_in_mode(mode);
    run.quit();

    let mut run = Run::scripted(&home, agent, &threads, &["--continue"]);
    run.terminal.press("Carry on\r");
    if is_lost {
        run.terminal.shows("does not tell which mode");
        assert_eq!(times_heard(&home, "Carry on"), 0);
    } else {
        run.terminal.shows("Done.");
        run.is_in_mode(mode);
    }
}

fn resumes_what_follows_clear(agent: &str) {
    let home = Home::new();
    let threads =
        [("Look around", json!([{"text": "Seen."}])), ("Begin anew", json!([{"text": "Begun."}]))];
    let mut run = Run::scripted(&home, agent, &threads, &[]);
    run.turn(0, |screen| screen.contains("Seen.") && screen.contains(IDLE));
    run.terminal.press("/clear\r");
    run.terminal.shows("New conversation");
    run.turn(1, |screen| screen.contains("Begun.") && screen.contains(IDLE));
    let mut printed = run.quit();
    // Ids that begin with the time tell two such conversations apart only late.
    let id = &mut printed[1];
    id.truncate(id.len() - 4);

    let run =
        Run::scripted(&home, agent, &threads, &Vec::from_iter(printed.iter().map(String::as_str)));
    run.terminal.shows("Begun.");
    assert!(!run.terminal.history().contains("Seen."), "{}", run.terminal.history());
}

/// The request for a write holds the file's old text, in which each control character takes six bytes.
fn is_refused_a_huge_request(agent: &str) {
    let home = Home::new();
    home.write(
        "dev/shop/big.txt",
        format!("{}\n{}\n", "text ".repeat(2000), "\x1f".repeat(12 << 20)),
    );
    let input = json!({"file_path": "/home/dev/shop/big.txt", "content": "small"});
    let turns = json!([calling("call_1", "write_file", input), {"text": "Went on."}]);
    let mut run = Run::scripted(&home, agent, &[("Shrink it", turns)], &[]);
    run.terminal.press("Shrink it\r");
    run.terminal.shows("sent a request that cannot be read");
    run.terminal.shows(IDLE);
    assert!(fs::metadata(home.path().join("dev/shop/big.txt")).unwrap().len() > 12 << 20);
}

fn gets_files_in_its_mode(agent: &str) {
    let (home, folder) = (Home::new(), project(agent));
    let image = fs::read(fixture("rig/projects/ledger/docs/chart.png")).unwrap();
    home.write(&format!("{folder}/my chart.png"), &image);
    home.write(&format!("{folder}/[id]/grüße 1.txt"), "marmalade");
    let words = "Look at @\"my chart.png\" and @\"[id]/grüße 1.txt\" now";
    let threads = [("Look at", json!([{"text": "Seen."}]))];
    let mode = strict_mode(agent);
    let mut run = Run::scripted(&home, agent, &threads, &["--mode", mode]);
    run.is_in_mode(mode);
    run.terminal.press(&format!("{words}\r"));
    run.terminal.shows("Seen.");
    run.terminal.shows(IDLE);
    let heard = match agent {
        "claude" | "codex" => "e%201.txt",
        "copilot" | "pi" => "e 1.txt",
        _ => "marmalade",
    };
    // The prompt itself has the plain name once.
    assert!(times_heard(&home, heard) > usize::from(heard == "e 1.txt"));
    // An agent may encode the image anew, but its header stays.
    let signatures = [&BASE64_STANDARD.encode(&image)[..12], "base64,/9j/"];
    assert!(signatures.iter().any(|start| times_heard(&home, start) > 0));
    run.terminal.press("/toolfold:new\r");
    run.terminal.shows("New conversation");
    run.terminal.stops_showing("Starting");
    run.is_in_mode(mode);
    run.quit_having_drawn(&["> Look at"]);
}

fn is_answered(agent: &str, tool: &str) {
    let home = Home::new();
    let options =
        ["Half up", "Half even"].map(|label| json!({"label": label, "description": "A way"}));
    let mut question =
        json!({"question": "Which rounding?", "header": "Rounding", "options": options});
    let flags: &[&str] = if agent == "codex" {
        question["id"] = json!("rounding");
        &["--mode", "plan"]
    } else {
        question["multiSelect"] = json!(false);
        &[]
    };
    let turns =
        json!([calling("call_1", tool, json!({"questions": [question]})), {"text": "Noted."}]);
    let mut run = Run::scripted(&home, agent, &[("Ask me", turns)], flags);
    run.terminal.press("Ask me\r");
    run.terminal.shows("Half even  A way");
    sleep(READING);
    run.terminal.press("toward zero\r");
    run.terminal.shows("Noted.");
    assert!(times_heard(&home, "toward zero") > 0);
    run.quit_having_drawn(&["✓ Question Which rounding?\n    toward zero"]);
}

/// Another agent works and leaves its log. From that alone, this one's model learns what was done.
fn takes_over(second: &str) {
    let (home, first) = (Home::new(), if second == "claude" { "codex" } else { "claude" });
    let mut run = Run::start(&home, first, "fix-bug", &[]);
    run.turn(0, |screen| screen.contains(IDLE));
    let task = run.prompts[0].clone();
    run.quit_having_drawn(&["passed, 0 failed"]);
    let mut find = home.command("find");
    let logs = find.args([
        "dev",
        "-name",
        "*.jsonl",
        "(",
        "-path",
        "*/projects/*",
        "-o",
        "-path",
        "*/sessions/*",
        ")",
    ]);
    let logs = String::from_utf8(logs.output().unwrap().stdout).unwrap();
    let log = fs::read(home.path().join(logs.lines().next().unwrap())).unwrap();

    let home = Home::new();
    home.write("earlier.jsonl", log);
    let threads = [("Carry on", json!([{"text": "Taken over."}]))];
    let mut run = Run::scripted(&home, second, &threads, &["--from", "/home/earlier.jsonl"]);
    run.terminal.shows("KB  attached");
    run.turn(0, |screen| screen.contains("Taken over.") && screen.contains(IDLE));
    run.quit_having_drawn(&["Sent with a briefing"]);
    for text in [&task, "CHANGELOG.md  +3 -0", "All 4 checks pass"] {
        assert_eq!(times_heard(&home, text), 1, "{text}");
    }

    let run = Run::scripted(&home, second, &threads, &["--continue"]);
    run.terminal.shows("Taken over.");
    assert!(!run.terminal.history().contains("CHANGELOG.md"), "{}", run.terminal.history());
    run.quit_having_drawn(&["> Carry on\n", "Sent with a briefing"]);
}

macro_rules! real {
    ($($name:ident: $test:expr;)*) => {$(
        #[test]
        #[ignore = "needs root and the agents that tests/rig/install-agents installs"]
        fn $name() {
            $test
        }
    )*};
}

macro_rules! agents {
    ($($agent:ident)*) => {$(
        mod $agent {
            real! {
                works: super::work_with(stringify!($agent));
                is_steered: super::is_steered(stringify!($agent));
                resumes_in_its_mode: super::resumes_in_its_mode(stringify!($agent));
                resumes_what_follows_clear: super::resumes_what_follows_clear(stringify!($agent));
                takes_over: super::takes_over(stringify!($agent));
                is_redirected: super::is_redirected(stringify!($agent));
                gets_files_in_its_mode: super::gets_files_in_its_mode(stringify!($agent));
            }
        }
    )*};
}

agents!(claude codex copilot gemini opencode qwen);

/// It never asks for approval, so there is nothing to redirect.
mod pi {
    real! {
        works: super::work_with("pi");
        is_steered: super::is_steered("pi");
        resumes_in_its_mode: super::resumes_in_its_mode("pi");
        resumes_what_follows_clear: super::resumes_what_follows_clear("pi");
        takes_over: super::takes_over("pi");
        gets_files_in_its_mode: super::gets_files_in_its_mode("pi");
    }
}

real! {
    claudes_background_command_gets_its_true_end: jobs::ends("claude");
    claudes_background_command_is_stopped: jobs::is_stopped("claude");
    codexs_background_command_is_stopped: jobs::is_stopped("codex");
    claudes_output_shows_while_it_runs: jobs::streams();
    codexs_background_command_gets_its_true_end: jobs::ends("codex");
    codexs_question_is_answered: is_answered("codex", "request_user_input");
    claude_goes_back: extras::goes_back("claude");
    codex_goes_back: extras::goes_back("codex");
    opencode_forks: extras::forks("opencode");
    claudes_edit_shows_its_place: extras::places_an_edit();
    claudes_retries_are_shown: extras::shows_retries();
    codexs_plan_is_approved_and_handed_over: extras::plans();
    geminis_plan_is_handed_over: extras::hands_over_geminis_plan();
    qwens_retries_are_shown: extras::shows_logged_retries();
    codexs_lock_is_waited_for: extras::waits_for_the_lock();
    geminis_huge_request_is_refused: is_refused_a_huge_request("gemini");
    cline_works: more_agents::works_with("cline", "cline --json --act --auto-approve true");
    grok_works: more_agents::works_with("grok", "grok --always-approve --output-format streaming-json -p");
    kilo_works: more_agents::works_with("kilo", "kilo run --auto --format json");
    kimi_works: more_agents::works_with("kimi", "kimi --output-format stream-json -p");
    claudes_question_is_answered: is_answered("claude", "AskUserQuestion");
    claude_hears_a_message_after_a_rejection: hears_a_message_that_crosses_an_approval("claude");
    codex_hears_a_message_after_a_rejection: hears_a_message_that_crosses_an_approval("codex");
    qwen_hears_a_message_after_a_rejection: hears_a_message_that_crosses_an_approval("qwen");
    opencode_hears_a_message_after_a_rejection: hears_a_message_that_crosses_an_approval("opencode");
    qwens_question_is_answered: is_answered("qwen", "ask_user_question");
}
