//! Keys that come slowly, a terminal that goes away, and an editor that is left open.

use std::{fs, io::Read, thread::sleep, time::Duration};

use portable_pty::{CommandBuilder, PtySize};

use crate::{
    agent::{self, Agent},
    chat::{prompt, start},
    program::{BINARY, Home, recording},
    terminal::{Terminal, eventually},
};

#[test]
fn an_arrow_that_arrives_in_pieces_moves_the_caret_and_only_esc_cancels() {
    let (_home, mut terminal, agent) = start(&[]);
    prompt(&mut terminal, &agent, "Go");
    for piece in ["ac\x1b", "[", "D", "b"] {
        terminal.press(piece);
        sleep(Duration::from_millis(20));
    }
    terminal.shows("> abc");
    assert!(terminal.screen().contains("Working"));
    terminal.press("\x1b");
    agent.expect("session/cancel");
}

#[test]
fn shift_enter_is_a_new_line_and_the_keyboard_is_given_back_as_it_was() {
    let (_home, mut terminal, agent) = start(&[]);
    terminal.press("one\x1b[13;2utwo\x1b[27;2;13~three\r");
    assert_eq!(agent.expect("session/prompt")["params"]["prompt"][0]["text"], "one\ntwo\nthree");
    terminal.press("\x1b[100;5u");
    assert_eq!(terminal.exit_code(), 0);
    terminal.shows("To resume");
    let raw = &terminal.emulator().raw;
    assert_eq!(["\x1b[>5u", "\x1b[<u"].map(|sequence| raw.matches(sequence).count()), [1, 1]);
}

/// Closes a terminal that is not the program's controlling one, and so sends it no SIGHUP.
fn ends_without_its_terminal(
    home: &Home,
    arguments: &[&str],
    sign: &str,
    meanwhile: impl FnOnce(),
) {
    let pair = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(BINARY);
    command.args(arguments);
    command.env_clear();
    command.cwd(home.path());
    command.env("HOME", home.path());
    command.env("PATH", "/usr/bin:/bin");
    command.set_controlling_tty(false);
    let mut child = pair.slave.spawn_command(command).unwrap();
    drop(pair.slave);
    meanwhile();
    let (mut reader, mut written) = (pair.master.try_clone_reader().unwrap(), Vec::new());
    while !String::from_utf8_lossy(&written).contains(sign) {
        let mut buffer = [0; 4096];
        let length = reader.read(&mut buffer).unwrap();
        assert!(length > 0, "{}", String::from_utf8_lossy(&written));
        written.extend_from_slice(&buffer[..length]);
    }
    drop((reader, pair.master));
    let has_ended = eventually(|| child.try_wait().unwrap().is_some());
    assert!(has_ended || child.kill().is_err(), "{arguments:?} goes on");
}

#[test]
fn chat_and_its_agent_end_when_the_terminal_goes_away_without_a_signal() {
    for arguments in [&["chat", "mock", "Go"][..], &["chat", "mock", "Go", "--plain"]] {
        let (home, mut kept) = (Home::new(), None);
        agent::install(&home);
        ends_without_its_terminal(&home, arguments, "Go", || {
            kept.insert(Agent::ready(&home)).expect("session/prompt");
        });
        assert!(eventually(|| !agent::child_is_alive(&home)));
    }
}

#[test]
fn view_ends_when_the_terminal_goes_away_without_a_signal() {
    let file = recording("qwen/fix-bug.acp.jsonl");
    ends_without_its_terminal(&Home::new(), &["view", &file], "help", || {});
}

#[test]
fn sigterm_while_editing_leaves_neither_the_editor_nor_its_file() {
    let home = Home::new();
    agent::install(&home);
    home.write(
        "editor.sh",
        "echo $$ >editor; echo \"$1\" >file; sleep 600 & echo $! >helper; echo open; wait",
    );
    let mut terminal = Terminal::start(&home, &["env", "EDITOR=sh editor.sh", BINARY, "chat"]);
    let _agent = Agent::ready(&home);
    terminal.shows("for help");
    terminal.press("secret\x07");
    terminal.shows("open");
    terminal.signal("TERM");
    assert_eq!(terminal.exit_code(), 143);
    terminal.is_restored();
    assert!(eventually(|| !agent::is_alive(&home, "editor") && !agent::is_alive(&home, "helper")));
    let file = fs::read_to_string(home.path().join("file")).unwrap();
    assert!(!fs::exists(file.trim()).unwrap());
}
