//! `--debug`.

use crate::{
    program::{BINARY, Home, recording, run},
    terminal::Terminal,
};

const LOG: &str = "codex/fix-bug.log.jsonl";

#[test]
fn it_names_the_format_and_its_evidence_wherever_the_flag_stands() {
    let log = recording(LOG);
    let plain = run(&[&log], "");
    for arguments in
        [&["--debug", &log][..], &["print", &log, "--debug"], &["--debug", "print", &log]]
    {
        let output = run(arguments, "");
        assert_eq!((output.code, &output.stdout), (0, &plain.stdout));
        let said = "detected Codex's log; the evidence in line 1 weighs 8 for Codex's log";
        assert!(output.stderr.contains(said), "{}", output.stderr);
    }
}

#[test]
#[cfg(unix)]
fn it_says_why_logs_are_passed_over_without_their_contents_or_control_sequences() {
    let home = Home::new();
    home.write(".claude/projects/a/\x1b[31m.jsonl", "");
    home.write(".claude/projects/a/words.jsonl", "hunter2\n");
    home.write(".local/share/opencode/opencode.db", "no database, though it is named like one");
    let said = home.run(&["list", "--all", "--debug"], "").stderr;
    for part in [
        "looked in \"",
        "[31m.jsonl\": it is empty",
        "words.jsonl\": it holds no conversation (NotJson)",
        "opencode.db\": file is not a database",
    ] {
        assert!(said.contains(part), "{part} in {said}");
    }
    assert!(!said.contains("hunter2") && !said.contains('\x1b'), "{said}");
}

#[test]
fn its_lines_wait_until_the_viewer_is_left() {
    let home = Home::new();
    let mut terminal = Terminal::start(&home, &[BINARY, "view", "--debug", &recording(LOG)]);
    terminal.shows("> ");
    assert!(!terminal.emulator().raw.contains("debug:"));
    terminal.press("q");
    terminal.shows("toolfold: debug:");
}
