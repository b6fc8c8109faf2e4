//! `toolfold print`, `demo` and the command line.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::json;

use crate::{
    program::{BINARY, Home, claude_call, claude_text, drawing, finish, recording, run},
    terminal::Terminal,
};

const LOG: &str = "qwen/fix-bug.log.jsonl";

#[test]
fn a_file_a_pipe_and_a_redirected_viewer_draw_the_same_without_escapes() {
    let (path, drawn) = (recording(LOG), drawing(LOG));
    let bytes = std::fs::read(&path).unwrap();
    for arguments in
        [&[][..], &["print"], &["print", "-"], &["print", &path], &["view", &path], &["view", "-"]]
    {
        assert_eq!(run(arguments, &bytes).stdout, drawn, "{arguments:?}");
    }
    assert!(
        !drawn.contains('\x1b') && run(&["--color", "always"], &bytes).stdout.contains("\x1b[")
    );
}

#[test]
fn a_terminal_gets_colours_unless_no_color_is_set() {
    for (variable, has_colours) in [("NO_COLOR=", true), ("NO_COLOR=1", false)] {
        let home = Home::new();
        let terminal = Terminal::start(&home, &["env", variable, BINARY, &recording(LOG)]);
        terminal.shows("Ran 1 command");
        assert_eq!(terminal.emulator().raw.contains('\x1b'), has_colours);
    }
}

#[test]
fn gzip_and_zstd_are_unpacked_from_a_pipe() {
    for (name, drawn) in
        [("gzip.gz", "A packed answer.\n"), ("zstd.zst", "> An old question\n\nAn old answer.\n")]
    {
        let output =
            run(&[], std::fs::read(crate::program::fixture("awkward").join(name)).unwrap());
        assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, drawn, ""));
    }
}

#[test]
fn compressed_input_is_drawn_from_a_file_and_names_the_cause_if_it_is_cut_short() {
    let path = crate::program::fixture("awkward/gzip.gz");
    assert_eq!(run(&[path.to_str().unwrap()], "").stdout, "A packed answer.\n");
    let output = run(&[], &std::fs::read(path).unwrap()[..20]);
    assert!(
        output.code == 1 && output.stderr.contains("gzip, and damaged or cut short"),
        "{output:?}"
    );
}

#[test]
fn what_cannot_be_drawn_gets_status_1_and_its_cause() {
    let home = Home::new();
    let inputs: [(&[u8], &str); 4] = [
        (b"", "is empty"),
        (b"\x7fELF\x02\x01\x01\0\0\0", "is a binary file"),
        (br#"{"name": "shop", "type": "module"}"#, "is JSON, but not an agent's conversation"),
        (b"I fixed the bug.\n", "holds no JSON record"),
    ];
    for (input, cause) in inputs {
        let output = home.run(&[], input);
        assert!(
            output.code == 1
                && output.stdout.is_empty()
                && output.stderr.contains(cause)
                && output.stderr.contains("Codex"),
            "{output:?}"
        );
    }
    for (path, cause) in [
        (".", "is a directory"),
        ("missing.jsonl", "cannot open missing.jsonl"),
        ("veiw", "neither a file nor a command"),
        ("28fcc79", "at least 8 characters of an id"),
    ] {
        let output = home.run(&[path], "");
        assert!(output.code == 1 && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn wrong_usage_gets_status_2() {
    for arguments in [
        &["--width", "5"][..],
        &["--verbose"],
        &["print", "--color", "red"],
        &["chat", "-c", "--resume"],
        &["chat", "qwen", "--", "--model"],
    ] {
        assert_eq!(run(arguments, "").code, 2, "{arguments:?}");
    }
}

#[test]
fn a_block_is_written_as_it_settles_and_a_closed_pipe_ends_it_quietly() {
    let home = Home::new();
    let mut child = home
        .command(BINARY)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, mut first) = (child.stdin.take().unwrap(), String::new());
    stdin.write_all(claude_text("One.").as_bytes()).unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
    assert_eq!(first, "One.\n");
    while stdin.write_all(claude_text("More.").as_bytes()).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn on_a_live_pipe_running_calls_settle_in_place() {
    let home = Home::new();
    assert!(home.command("mkfifo").arg("pipe").status().unwrap().success());
    let mut terminal =
        Terminal::start(&home, &["sh", "-c", &format!("echo earlier; cat pipe | {BINARY}")]);
    let mut pipe = File::options().write(true).open(home.path().join("pipe")).unwrap();
    let call = claude_call("1", "Read", json!({"file_path": "tax.py"}), "contents");
    let (start, result) = call.split_at(call.find('\n').unwrap() + 1);
    pipe.write_all(start.as_bytes()).unwrap();
    terminal.shows("Reading 1 file…  tax.py");
    pipe.write_all(result.as_bytes()).unwrap();
    drop(pipe);
    assert_eq!(terminal.exit_code(), 0);
    terminal.is_restored();
    assert_eq!(terminal.history().trim_end(), "earlier\n✓ Read 1 file  tax.py\n\nRead 1 file");
}

#[test]
fn the_demo_has_folded_reads_a_diff_and_a_failure() {
    let drawn = run(&["demo"], "").stdout;
    assert!(
        ["read 3 files", "✓ Edit src/pricing.py  +1 -1", "✗ Shell"]
            .iter()
            .all(|text| drawn.contains(text)),
        "{drawn}"
    );
}

#[test]
fn the_setting_limits_rows_the_flag_overrides_it_and_a_mistake_names_its_line() {
    let (home, input) =
        (Home::new(), claude_call("1", "Bash", json!({"command": "make"}), &"row\n".repeat(20)));
    home.write(".config/toolfold/config.toml", "max_rows = 5");
    assert!(home.run(&[], &input).stdout.contains("17 lines hidden"));
    assert!(!home.run(&["--max-rows", "0"], &input).stdout.contains("hidden"));
    home.write("other/toolfold/config.toml", "\nmax_rows = 'many'");
    let output = finish(
        home.command(BINARY).env("XDG_CONFIG_HOME", home.path().join("other")),
        input.as_bytes(),
    );
    assert!(
        output.code == 1
            && output.stderr.contains("config.toml: line 2")
            && output.stderr.contains("max_rows"),
        "{output:?}"
    );
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    assert!(run(&["completions", "zsh"], "").stdout.contains("--max-rows"));
    assert!(run(&["man"], "").stdout.contains("\\-\\-follow"));
}
