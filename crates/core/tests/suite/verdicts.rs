//! The tables of tools and verdicts against what the tools print, which `verdicts.txt` holds.

use toolfold_core::internal::{CheckResult, Report};

use crate::conclusions::{after, standing};

struct Sample {
    command: &'static str,
    /// What its output shows.
    result: CheckResult,
    lines: Vec<&'static str>,
    cause: Option<&'static str>,
}

fn samples() -> Vec<Sample> {
    let mut samples = Vec::<Sample>::new();
    for line in include_str!("verdicts.txt").lines() {
        let result = match line.chars().next() {
            None | Some('#') => continue,
            Some('✓') => CheckResult::Passed,
            Some('✗') => CheckResult::Failed,
            Some('?') => CheckResult::Unknown,
            Some(_) => {
                let ((mark, text), sample) = (line.split_at(4), samples.last_mut().unwrap());
                sample.lines.push(text);
                if mark.contains('>') {
                    sample.cause = Some(text);
                }
                continue;
            }
        };
        let command = line.split_once(' ').unwrap().1;
        samples.push(Sample { command, result, lines: Vec::new(), cause: None });
    }
    samples
}

fn result_of(report: &Report) -> CheckResult {
    let delivered = &report.delivered;
    match report.checks.first() {
        Some(check) => check.result,
        None if !report.attention.is_empty() => CheckResult::Failed,
        None if delivered.commits.is_empty() && delivered.pushes.is_empty() => CheckResult::Unknown,
        None => CheckResult::Passed,
    }
}

fn hidden(script: &str, lines: &[&str]) -> CheckResult {
    result_of(&after(&[(script, 0, &lines.join("\n"))]))
}

#[test]
fn a_tools_output_tells_how_it_fared_where_its_exit_code_is_hidden() {
    for Sample { command, result, lines, .. } in samples() {
        for ending in ["2>&1 | tail -20", "2>&1 | head -20", "|| true"] {
            let script = format!("{command} {ending}");
            assert_eq!(hidden(&script, &lines), result, "{script}: {lines:#?}");
        }
    }
}

#[test]
fn the_cause_is_the_same_alone_behind_a_pipe_and_under_a_task_runner() {
    for Sample { command, lines, cause, .. } in samples() {
        let Some(cause) = cause else { continue };
        let (output, piped) = (lines.join("\n"), format!("{command} 2>&1 | tail -20"));
        let made = format!("{output}\nmake: *** [Makefile:2: check] Error 1");
        for run in [(command, 1, &*output), (&piped, 0, &output), ("make check | tail", 0, &made)] {
            assert_eq!(after(&[run]).attention[0].cause.as_deref(), Some(cause), "{run:?}");
        }
    }
}

#[test]
fn no_part_of_a_passing_run_is_a_failure() {
    for Sample { command, result, lines, .. } in samples() {
        for kept in 1..=lines.len() {
            for command in [command, "make check", "npm test"] {
                let start = hidden(&format!("{command} 2>&1 | head -{kept}"), &lines[..kept]);
                let is_false_alarm = start == CheckResult::Failed && result != CheckResult::Failed;
                assert!(!is_false_alarm, "{command}: {:#?}", &lines[..kept]);
            }
        }
    }
}

#[test]
fn silence_about_a_failure_is_no_success() {
    for (script, output) in [
        ("git push 2>&1 | tail -1", "and the repository exists."),
        ("git commit -am a || true", "f: trailing space"),
        ("cargo fmt --check | tail -2", "+    12\n+}"),
        (
            "npm run check | tail",
            "All matched files use Prettier code style!\na.ts(1,5): error TS2322: No.",
        ),
        ("make check | head -1", "All checks passed!"),
    ] {
        assert_eq!(hidden(script, &[output]), CheckResult::Unknown, "{script}");
    }
}

#[test]
fn a_flag_takes_a_value_and_narrows_as_it_does_to_its_tool() {
    for (failed, passed, clears) in [
        ("make test", "make -j 4 test", true),
        ("make test", "make -j test", true),
        ("cargo test", "cargo test --color never -j 2", true),
        ("cargo clippy --tests -- -D warnings", "cargo clippy -- -D warnings", true),
        ("pytest", "sudo -n uv run -v pytest -qx", true),
        ("pytest", "docker run -t --name a shop pytest", true),
        ("python -m unittest", "python -m unittest discover -v", true),
        ("vitest run", "vitest --watch=false", true),
        ("jest", "jest --maxWorkers 2", true),
        ("prettier --check .", "prettier -c .", true),
        ("gcc a.c", "gcc -g a.c -o a", true),
        ("mvn package", "mvn package -DskipTests", false),
        ("go test ./...", "go test -skip Slow ./...", false),
        ("gcc -Werror a.c", "gcc a.c", false),
        ("rspec", "rspec -e even", false),
        ("ruff check --select ALL", "ruff check", false),
    ] {
        assert_eq!(standing(&[(failed, 1, ""), (passed, 0, "")]).is_empty(), clears, "{passed}");
    }
}
