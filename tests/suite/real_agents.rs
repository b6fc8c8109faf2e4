//! `toolfold chat` with the five real agents and a scripted model. `docs/architecture.md` says how
//! to run these.

use std::thread::sleep;

use crate::{
    chat::READING,
    program::{BINARY, Home, fixture, recording},
    terminal::{Terminal, eventually},
};

const IDLE: &str = "? for help · Ctrl+O";

struct Run {
    terminal: Terminal,
    prompts: Vec<String>,
}

impl Run {
    fn start(home: &Home, agent: &str, scenario: &str, flags: &[&str]) -> Self {
        let script = recording(&format!("{agent}/{scenario}.script.json"));
        let parsed: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&script).unwrap()).unwrap();
        let words = |entry: &serde_json::Value| {
            entry["prompt"].as_str().or(entry["user"].as_str()).unwrap().to_owned()
        };
        let agents = format!("AGENTS_DIR={}", std::env::var("AGENTS_DIR").unwrap_or_default());
        let (kept, rig) = (format!("RUN_DIR={}", home.path().display()), fixture("rig/with-agent"));
        // The rig mounts over /home, where the checkout may be.
        let binary = home.path().join("toolfold");
        std::fs::copy(BINARY, &binary).unwrap();
        let command = [
            "env",
            &agents,
            &kept,
            rig.to_str().unwrap(),
            agent,
            &script,
            "/home/toolfold",
            "chat",
            agent,
        ];
        let terminal = Terminal::start(home, &[&command, flags].concat());
        terminal.shows("for help");
        terminal.stops_showing("Starting");
        Self {
            terminal,
            prompts: parsed["prompts"].as_array().unwrap().iter().map(words).collect(),
        }
    }

    /// Sends a prompt of the script, and allows all but `rm`, until the screen is as wanted.
    fn turn(&mut self, number: usize, is_over: impl Fn(&str) -> bool) {
        self.terminal.press(&format!("{}\r", self.prompts[number]));
        let sent = format!("> {}\n", self.prompts[number]);
        assert!(
            eventually(|| self.terminal.history().contains(&sent)),
            "{}",
            self.terminal.history()
        );
        sleep(READING);
        let is_done = eventually(|| {
            let screen = self.terminal.screen();
            if screen.contains("Arrows and Enter") {
                sleep(READING);
                self.terminal.press(if screen.contains("? Shell rm ") { "n" } else { "y" });
                sleep(READING);
            }
            is_over(&screen)
        });
        assert!(is_done, "{}", self.terminal.history());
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
    run.quit_having_drawn(&[
        "✓ Read 2 files",
        "+1 -1",
        "CHANGELOG.md  +3 -0",
        "passed, 0 failed",
        "Ran 1 command, searched",
    ]);

    let run = Run::start(&home, agent, "fix-bug", &["--continue"]);
    run.terminal.shows("Ran 1 command, searched");
    run.quit_having_drawn(&["Find the bug and fix it.", "✓ Read 2 files", "Fixed"]);

    let home = Home::new();
    let mut run = Run::start(&home, agent, "trouble", &[]);
    if agent == "codex" {
        run.terminal.press("/mode workspace-write\r");
        run.terminal.shows("Mode: ");
    }
    run.turn(0, is_idle);
    run.turn(1, |screen| screen.contains(".sh  3s") || screen.contains(".sh  4s"));
    run.terminal.press("\x1b");
    run.terminal.shows(".sh  cancelled");
    run.turn(2, is_idle);
    run.quit_having_drawn(&[
        "✗ ReadFile",
        "lines hidden",
        "⊘ Shell rm ",
        "  rejected",
        ".sh  cancelled",
        "> Never mind",
    ]);

    let run = Run::start(&home, agent, "trouble", &["--continue"]);
    run.terminal.shows("> Never mind");
    let history = run.terminal.history();
    assert!(!history.contains("✗ Shell rm") && history.contains("⊘ Shell"), "{history}");
}

macro_rules! agents {
    ($($agent:ident)*) => {$(
        #[test]
        #[ignore = "needs root and the agents that tests/rig/install-agents installs"]
        fn $agent() {
            work_with(stringify!($agent));
        }
    )*};
}

agents!(claude codex gemini opencode qwen);
