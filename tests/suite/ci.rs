//! What a CI job relies on: the exit status, colours in a pipe, and text that stays text.

use std::fs;

use serde_json::{Value, json};

use crate::{
    program::{BINARY, Home, Output, claude_call, claude_text, finish, fixture, recording, run},
    terminal::Terminal,
};

const RESULT: &str = "{\"type\":\"result\",\"subtype\":\"success\",\"session_id\":\"s\"}\n";

fn checked(input: impl AsRef<[u8]>) -> (i32, String) {
    let output = run(&["print", "--check"], input);
    (output.code, output.stderr.lines().last().unwrap_or_default().replace("toolfold: ", ""))
}

fn run_with(variables: &[(&str, &str)], arguments: &[&str], input: &str) -> Output {
    let home = Home::new();
    finish(home.command(BINARY).envs(variables.iter().copied()).args(arguments), input.as_bytes())
}

#[test]
fn every_agents_whole_run_passes_and_none_that_stops_half_way() {
    let agents = fs::read_dir(fixture("recordings")).unwrap();
    let files = agents.flat_map(|agent| fs::read_dir(agent.unwrap().path()).into_iter().flatten());
    let files = files.map(|file| file.unwrap().path().display().to_string());
    let files: Vec<_> =
        files.filter(|file| file.contains("/fix-bug.") && !file.contains("script")).collect();
    assert!(files.len() >= 15);
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        assert_eq!(checked(&text), (0, String::new()), "{file}");
        // Up to the end of the line that begins the last write, and up to its middle.
        let calls = text.find("test.sh").unwrap();
        let at = calls + text[calls..].find("CHANGELOG.md").unwrap();
        let end = at + text[at..].find('\n').unwrap_or(0);
        for part in [&text[..end], &text[..at]] {
            assert_eq!((checked(part).0, run(&["print"], part).code), (3, 0), "{file}");
        }
    }
}

#[test]
fn only_the_end_of_the_last_turn_counts() {
    let (words, call) =
        (claude_text("Done."), claude_call("1", "Bash", json!({"command": "a"}), ""));
    let failure = RESULT.replace("success", "error_max_turns");
    let fault = |why: &str| (3, why.to_owned());
    assert_eq!(checked(format!("{call}{words}")), fault("the run never finished"));
    assert_eq!(checked(format!("{words}{failure}")), fault("the run ended with an error"));
    assert_eq!(checked(format!("{words}{RESULT}{{\"ty")), fault("the input was cut off"));
    let begun = call.lines().next().unwrap();
    assert_eq!(checked(format!("{begun}\n{RESULT}")), fault("the run never finished"));
    assert_eq!(checked(format!("{failure}{call}{RESULT}")).0, 0);
    assert_eq!(checked("no stream").0, 1);
    let log = recording("claude/trouble.log.jsonl");
    assert_eq!(run(&["--check", &log], "").code, 0);
}

#[test]
fn a_closed_output_does_not_hide_a_failure() {
    let home = Home::new();
    home.write("run", claude_text(&"Words.\n\n".repeat(30_000)));
    let script = "{ \"$0\" print --check run; echo $? >&2; } | true";
    let output = finish(home.command("sh").args(["-c", script, BINARY]), b"");
    assert_eq!(output.stderr, "toolfold: the run never finished\n3\n");
}

#[test]
fn a_live_pipe_is_checked_too() {
    let home = Home::new();
    home.write("run", claude_text("Let me see."));
    let mut terminal = Terminal::start(&home, &["sh", "-c", "cat run | \"$0\" --check", BINARY]);
    terminal.shows("the run never finished");
    assert_eq!(terminal.exit_code(), 3);
}

#[test]
fn colours_can_be_forced_unless_they_are_refused() {
    let call = claude_call("1", "Bash", json!({"command": "a"}), "");
    let has_color = |variables: &[(&str, &str)], flags: &[&str]| {
        run_with(variables, flags, &call).stdout.contains('\x1b')
    };
    for name in ["FORCE_COLOR", "CLICOLOR_FORCE"] {
        assert!(
            has_color(&[(name, "1"), ("TERM", "dumb")], &[])
                && has_color(&[(name, "1")], &["summary"])
        );
        assert!(!has_color(&[(name, "0")], &[]) && !has_color(&[(name, "")], &[]));
        assert!(!has_color(&[(name, "1"), ("NO_COLOR", "1")], &[]));
        assert!(!has_color(&[(name, "1")], &["--color", "never"]));
        assert!(!has_color(&[(name, "1")], &["export"]));
    }
}

/// The lines that the runner would obey, by the rules of its `ActionCommand.cs`.
fn obeyed(text: &str) -> Vec<&str> {
    let (mut commands, mut resume) = (Vec::new(), None);
    for line in text.split(['\n', '\r']) {
        if let Some(end) = &resume {
            if line == end {
                resume = None;
            }
        } else if let Some(token) = line.strip_prefix("::stop-commands::") {
            resume = Some(format!("::{token}::"));
        } else if line.trim_start().starts_with("::") || line.contains("##[") {
            commands.push(line);
        }
    }
    assert_eq!(resume, None);
    commands
}

#[test]
fn no_command_passes_an_agents_text_to_the_runner_as_a_workflow_command() {
    let text = "a\n::error::b\n\u{a0} ::add-mask::c\nd ##[error]e ##[warning]f\n";
    let details = json!({"type": "update", "filePath": "/p/a", "originalFile": text, "content": text.replacen('a', "z", 1), "structuredPatch": []});
    let write = json!({"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": "/p/a", "content": details["content"]}});
    let written = json!({"type": "tool_result", "tool_use_id": "w", "content": "Done"});
    let input = [
        json!({"type": "assistant", "sessionId": "s", "cwd": "/p", "message": {"id": "w", "content": [write]}}).to_string(),
        json!({"type": "user", "sessionId": "s", "message": {"content": [written]}, "toolUseResult": details}).to_string(),
        claude_call("1", "Bash", json!({"command": text}), &format!("{text}#\x1b[31m#[error]g")),
        "not JSON ##[error]h".to_owned(),
        claude_text(text),
    ]
    .join("\n");
    let under_runner =
        |arguments: &[&str]| run_with(&[("GITHUB_ACTIONS", "true")], arguments, &input);
    for command in
        ["print", "summary", "diff", "export", "export --format html", "export --format json"]
    {
        let arguments: Vec<_> = command.split(' ').collect();
        let output = under_runner(&arguments);
        assert!(
            output.stdout.contains("error]e") || output.stdout.contains(r"error\]e"),
            "{output:?}"
        );
        assert_eq!(obeyed(&(output.stdout + &output.stderr)), [""; 0], "{command}");
        assert_eq!(obeyed(&run(&arguments, &input).stdout).is_empty(), command.ends_with("json"));
    }
    assert!(under_runner(&["print"]).stdout.contains("    \\::error::b\n"));
    let summary: Value =
        serde_json::from_str(&under_runner(&["summary", "--json"]).stdout).unwrap();
    assert_eq!(summary["answer"], text.trim());

    let home = Home::new();
    let file = home.write("a", text);
    let patch = under_runner(&["diff"]).stdout;
    assert_eq!(finish(home.command("git").arg("apply"), patch.as_bytes()).code, 0);
    assert_eq!(fs::read_to_string(file).unwrap(), text.replacen('a', "z", 1));
}

#[test]
fn the_recipe_for_a_step_summary_works_and_sed_keeps_the_summary_alone() {
    let docs = fs::read_to_string(fixture("../docs/export.md")).unwrap();
    let recipe = docs.lines().find_map(|line| line.strip_prefix("  run: toolfold ")).unwrap();
    let home = Home::new();
    home.write("run.jsonl", claude_text("## Done\n\n```\n## All of it\n```") + RESULT);
    let mut shell = home.command("sh");
    shell
        .env("RUNNER_TEMP", ".")
        .env("GITHUB_STEP_SUMMARY", "step.md")
        .env("GITHUB_ACTIONS", "true");
    finish(shell.args(["-c", &format!("\"$0\" {recipe}"), BINARY]), b"");
    let brief = fs::read_to_string(home.path().join("step.md")).unwrap();
    assert!(brief.contains("## Last answer") && brief.contains("## All of it"), "{brief}");
    let cut = "\"$0\" export run.jsonl | sed '/^## /,$d'";
    let summary = finish(home.command("sh").args(["-c", cut, BINARY]), b"").stdout;
    assert!(summary.contains("> ## All of it") && !summary.contains("Turn 1"), "{summary}");
}
