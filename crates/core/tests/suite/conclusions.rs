//! What needs attention, what was checked and delivered, and which commands changed files.

use toolfold_core::{
    Call, Diff, Event, Layout, Status,
    internal::{AttentionKind, CheckResult, Digest, Report, Scope},
};

/// A command, its exit code and its output.
pub type Run<'a> = (&'a str, i64, &'a str);

const GO_FAILS: &str =
    "--- FAIL: TestTax (0.00s)\n    tax_test.go:14: got 13\nFAIL\nFAIL\tshop/tax\t0.004s";
const GO_PASSES: &str = "ok  \tshop/tax\t0.003s";
const PYTEST_FAILS: &str =
    "FAILED tests/test_tax.py::test_even - assert 13 == 12\n1 failed, 1 passed in 0.04s";
const PYTEST_PASSES: &str = "2 passed in 0.03s";
const REJECTED: &str = "To example.com:shop.git\n ! [rejected]        tax -> tax (fetch first)\nerror: failed to push some refs";
const PUSHED: &str = "To example.com:shop.git\n   a7da32f..998ee68  tax -> tax";

fn call(id: usize, (command, code, output): Run) -> Call {
    let call = Call::new(id.to_string()).name("Shell").subject(command).output(output);
    call.status(Status::Succeeded).exit_code(code)
}

fn report(events: impl IntoIterator<Item = Event>) -> Report {
    let mut digest = Digest::new(Scope::Whole);
    digest.apply(Event::Directory("/p".into()));
    events.into_iter().for_each(|event| digest.apply(event));
    digest.finish().unwrap()
}

pub fn after(runs: &[Run]) -> Report {
    report(runs.iter().enumerate().map(|(id, run)| call(id, *run).into()))
}

pub fn standing(runs: &[Run]) -> Vec<String> {
    after(runs).attention.into_iter().map(|attention| attention.subject).collect()
}

fn edit(path: &str) -> Event {
    Call::new(path)
        .name("Edit")
        .diff(Diff::between(path, "a\n", "b\n"))
        .status(Status::Succeeded)
        .into()
}

#[test]
fn each_program_has_its_kind_whatever_wraps_it() {
    let kind =
        |command| after(&[(command, 1, "")]).attention.first().map(|attention| attention.kind);
    for command in [
        "cargo +nightly clippy",
        "uv run --with x pytest",
        "python3 -m mypy .",
        "timeout -k 5 60 go vet ./...",
        "docker compose -f ci.yml exec -T web bundle exec rspec",
        "pnpm --filter api test",
        "yarn tsc",
        "npx -y eslint@9 .",
        "./gradlew :app:testDebugUnitTest",
        "mvn -B clean install",
        "dotnet test",
        "vendor/bin/phpunit",
        "swift build",
        "make",
        "just lint",
        "mise exec go@1 -- go build",
        "bash scripts/run-tests.sh",
        ".ci/run",
        "cargo fmt --check",
        r"& .\scripts\test.ps1",
        "Invoke-Pester",
        "bash -c 'cd a && CI=1 npm run type-check'",
    ] {
        assert_eq!(kind(command), Some(AttentionKind::Check), "{command}");
    }
    for command in [
        "git -C a commit -m test",
        "gh pr create",
        "cargo publish",
        "make deploy",
        "npm run release",
    ] {
        assert_eq!(kind(command), Some(AttentionKind::Delivery), "{command}");
    }
    for command in [
        "cat test.sh",
        "rm -r build",
        "test -f a",
        "pytest --help",
        "git push --dry-run",
        "npm ci",
        "cargo fmt",
        "make clean",
        "npm run test:watch",
        "python /tmp/test_it.py",
        "cd /tmp/try && git commit",
        "d=$(mktemp -d); git -C $d push",
        "go run ./cmd/test",
    ] {
        assert_eq!(kind(command), None, "{command}");
    }
}

#[test]
fn a_script_whose_output_sums_up_tests_is_a_check() {
    assert_eq!(standing(&[("./go.sh", 1, PYTEST_FAILS)]), ["./go.sh"]);
    assert!(standing(&[("./go.sh", 1, "no such host")]).is_empty());
}

#[test]
fn a_run_that_is_no_narrower_clears_a_failure() {
    for (failed, passed) in [
        ("pytest tests/a.py::b -x", "python -m pytest tests"),
        ("go test ./tax -run 'TestA$'", "go test -run 'TestA|TestB' -race ./..."),
        ("go build ./cmd/a", "go test ./..."),
        ("cargo test -p a tax::even", "cargo test --workspace"),
        ("cd web && npm test", "pnpm --filter @shop/web test"),
        ("ruff check --fix .", "ruff check"),
        ("mvn test -Dtest=TaxTest", "./mvnw verify"),
        ("make lint", "make lint test"),
        ("go vet ./...", "cat > a.go <<'E'\ndon't; go\nE\ngo vet ./... && git status"),
        ("pytest", "set -e\npytest\necho done"),
        ("git push", "git push -u origin tax"),
    ] {
        assert!(standing(&[(failed, 1, ""), (passed, 0, "")]).is_empty(), "{failed}");
    }
}

#[test]
fn a_narrower_or_another_run_clears_nothing() {
    for (failed, passed) in [
        ("pytest", "pytest --lf"),
        ("pytest -k tax", "pytest -k 'not tax'"),
        ("go test ./...", "go test"),
        ("go test -race ./...", "go test ./..."),
        ("go test -tags a ./...", "go test ./..."),
        ("cargo test --workspace", "cargo test"),
        ("cargo test", "cargo test --no-run"),
        ("npm test", "cd web && npm test"),
        ("npm run test:e2e", "npm test"),
        ("npm test", "make test"),
        ("tsc -p web", "tsc"),
        ("make lint test", "make lint"),
        ("git push origin tax", "git push origin vat"),
        ("git push origin tax", "git push fork tax"),
        ("pytest", "true || pytest"),
        ("pytest", "if false; then pytest; fi"),
    ] {
        assert_eq!(standing(&[(failed, 1, ""), (passed, 0, "")]), [failed], "{passed}");
    }
}

#[test]
fn a_task_or_a_hook_clears_what_it_is_seen_to_run() {
    for runs in [
        [("go test ./tax", 1, GO_FAILS), ("mise run test", 0, "[test] $ go test ./...")],
        [("mise run test", 1, "[test] $ go test ./...\nFAIL"), ("go test ./...", 0, "")],
        [("npx eslint a.ts", 1, ""), ("npm run lint", 0, "> shop@1.0.0 lint\n> eslint .")],
        [
            ("npx eslint a.ts", 1, ""),
            ("git commit -m a", 0, "[COMPLETED] eslint --fix\n[main a7da32f] a"),
        ],
        [("ruff check .", 1, ""), ("git commit -m a", 0, "ruff......Passed\n[main a7da32f] a")],
        [("pytest tests/a.py", 1, PYTEST_FAILS), ("./test.sh", 0, PYTEST_PASSES)],
    ] {
        assert!(standing(&runs).is_empty(), "{runs:?}");
    }
    assert_eq!(
        standing(&[("pytest", 1, ""), ("npm test", 0, "Tests: 3 passed, 3 total")]),
        ["pytest"]
    );
}

#[test]
fn in_a_chain_the_program_that_failed_is_found_and_a_skipped_delivery_stands() {
    let chain = "go vet ./... && go test ./... && git push";
    assert_eq!(standing(&[(chain, 1, GO_FAILS)]), ["go test ./..."]);
    assert_eq!(standing(&[(chain, 1, GO_FAILS), ("go test ./...", 0, "")]), ["git push"]);
    assert_eq!(standing(&[(chain, 1, &format!("{GO_PASSES}\n{REJECTED}"))]), ["git push"]);
    let pull = ("git pull && git push && git status", 1, "CONFLICT (content): Merge conflict in a");
    assert_eq!(standing(&[pull, ("git status", 0, "")]), ["git push"]);
    assert!(standing(&[("go build -o a . && ./a x", 2, "unknown command x")]).is_empty());
    assert!(standing(&[("go build -o a . && ./a x", 1, "Error: bad usage")]).is_empty());
    assert!(
        standing(&[("git commit -m a", 1, "nothing to commit, working tree clean")]).is_empty()
    );
}

#[test]
fn a_check_that_never_started_is_a_slip_once_it_is_run_another_way() {
    let missing = ("pytest", 127, "bash: pytest: command not found");
    assert!(standing(&[missing, ("make test", 0, "")]).is_empty());
    assert_eq!(standing(&[missing, ("uv run pytest", 1, PYTEST_FAILS)]), ["uv run pytest"]);
    assert_eq!(standing(&[missing, ("uv run pytest tests/a.py", 0, "")]), ["pytest"]);
    assert_eq!(standing(&[missing, ("ruff check", 0, "")]), ["pytest"]);
}

#[test]
fn behind_a_pipe_only_the_tools_own_verdict_makes_a_failure() {
    let row = |run| Layout::new(200).group([call(0, run)])[0].to_string();
    for (command, output) in [
        ("go test ./... | tail", GO_FAILS),
        ("pytest || true", PYTEST_FAILS),
        ("pytest > log; tail log", PYTEST_FAILS),
        ("go vet ./... 2>&1 | head", "a/b.go:12:5: unreachable code"),
        ("git push 2>&1 | tail -3", REJECTED),
    ] {
        assert_eq!(row((command, 0, output)), format!("✗ Shell {command}  failure in its output"));
    }
    for (command, output) in [
        ("cat test.log | tail", GO_FAILS),
        ("go vet ./... | tail; grep -rn x .", "a/b.go:12:5: x"),
        ("pytest | tail", &format!("error: expected\nFAIL is fine\n{PYTEST_PASSES}")),
        ("cat old.log; pytest | tail -1", &format!("{PYTEST_FAILS}\n{PYTEST_PASSES}")),
        ("gcc a.c | head", "a.c:1:2: warning: unused"),
    ] {
        assert_eq!(row((command, 0, output)), format!("✓ Shell {command}"));
    }
}

#[test]
fn a_hidden_check_has_passed_only_if_its_output_shows_that() {
    use CheckResult::{Passed, Unknown};
    for (command, output, result) in [
        ("go test ./... | tail", GO_PASSES, Passed),
        ("go test ./... | head -1", GO_PASSES, Unknown),
        ("go vet ./... | tail", "", Passed),
        ("go vet ./... 2>/dev/null | tail", "", Unknown),
        ("go vet ./... | tail", "error: out of disk", Unknown),
        ("make test | tail", "Leaving directory", Unknown),
        ("make test > log; echo \"status $?\"", "status 0", Passed),
        ("make test | tail; echo $?", "0", Unknown),
        ("make test && echo good || echo bad", "good", Passed),
        ("set -o pipefail; make test | tail", "", Passed),
    ] {
        assert_eq!(after(&[(command, 0, output)]).checks[0].result, result, "{command}");
    }
}

#[test]
fn a_check_counts_the_files_that_changed_after_it_began() {
    let started = Call::new("t").name("Shell").subject("cargo test").status(Status::Background);
    let ended = Call::new("t").status(Status::Succeeded).output("");
    let prose = || Event::Text("Next.\n\n".into());
    let report = report([
        call(0, ("ruff check", 0, "")).into(),
        edit("a"),
        started.into(),
        prose(),
        edit("b"),
        prose(),
        ended.into(),
    ]);
    let checks = report.checks.iter().map(|check| (&*check.command, check.files_changed_since));
    assert!(checks.eq([("cargo test", 1), ("ruff check", 2)]));
    let layout = Layout::new(80);
    let rows: Vec<_> =
        report.summary(&layout, None).iter().flat_map(|part| layout.block(&part.block)).collect();
    assert!(rows.iter().any(|row| row.text() == "! No check ran after the last change"));
}

#[test]
fn a_cause_is_the_failed_test_or_the_error_and_no_wrappers_words() {
    for (command, output, cause) in [
        ("go test", &*format!("error: expected\n{GO_FAILS}"), "--- FAIL: TestTax (0.00s)"),
        ("git push", REJECTED, "! [rejected]        tax -> tax (fetch first)"),
        (
            "bun run lint",
            "a.ts:3:1 lint/style\n\n  × Use const.\n\nerror: script \"lint\" exited with code 1",
            "× Use const.",
        ),
        (
            "mise run lint",
            "[a] tidy go.mod\n[b] 0 issues.\nFinished in 2s\n[a] ERROR task failed",
            "[a] tidy go.mod",
        ),
        (
            "gh pr view",
            "Unknown JSON field: \"x\"\nAvailable fields:\n  url",
            "Unknown JSON field: \"x\"",
        ),
    ] {
        assert_eq!(after(&[(command, 1, output)]).failing[0].cause.as_deref(), Some(cause));
    }
    assert_eq!(
        after(&[("make test", 2, "1 failed")]).failing[0].cause.as_deref(),
        Some("1 failed")
    );
    let again = after(&[("go test", 1, GO_FAILS), ("go test | tail -1", 0, "FAIL")]);
    assert_eq!(again.attention[0].cause.as_deref(), Some("--- FAIL: TestTax (0.00s)"));
}

#[test]
fn deliveries_are_those_that_it_made_and_none_that_it_saw() {
    let delivered = after(&[
        ("cat notes", 0, "[main 1111111] Old\nhttps://example.com/a/pull/7"),
        ("git commit -m Draft", 0, "[tax 2222222] Draft"),
        ("git commit --amend -m Round && git push", 1, &format!("[tax a7da32f] Round\n{REJECTED}")),
        (
            "git commit -q -F - <<'E'\nDrop\n\nWhy.\nE\ngit log --oneline -2",
            0,
            "998ee68 Drop\na7da32f Round",
        ),
        ("git push && gh pr create --fill", 0, &format!("{PUSHED}\nhttps://example.com/a/pull/12")),
    ])
    .delivered;
    assert_eq!(after(&[("git revert HEAD", 0, "[tax 3333333] Revert")]).delivered.commits.len(), 1);
    let commits = delivered.commits.iter().map(|commit| (commit.hash.as_deref(), &*commit.subject));
    assert!(commits.eq([(Some("a7da32f"), "Round"), (Some("998ee68"), "Drop")]));
    assert_eq!(
        (delivered.pushes, delivered.pull_requests),
        (vec!["tax".into()], vec!["https://example.com/a/pull/12".into()])
    );
}

#[test]
fn commands_that_change_the_projects_files_are_named() {
    assert_eq!(after(&[("cat a >> b", 0, "")]).unseen[0].text, "cat a >> b");
    let is_named = |command| !after(&[(command, 0, "")]).unseen.is_empty();
    for command in [
        "git rm -r a",
        "sed -i s/a/b/ c",
        "echo 2 > VERSION",
        "cat > a <<E\nb\nE",
        "gofmt -w .",
        "eslint --fix .",
        "cp /tmp/a b",
        "python - <<'E'\nopen('a', 'w').write('b')\nE",
        "find . -name a | xargs rm",
        "make generate",
        "git reset --hard",
    ] {
        assert!(is_named(command), "{command}");
    }
    for command in [
        "sed -n 1p a",
        "grep '>' a 2>/dev/null",
        "cp a /tmp/b",
        "cd /tmp && rm a",
        "git checkout -b a",
        "gofmt -l .",
        "python -c 'print(1)'",
        "make | tee build.log",
        "git stash list",
        "npm install",
    ] {
        assert!(!is_named(command), "{command}");
    }
}

#[test]
fn a_project_in_a_temporary_folder_is_still_the_project() {
    let report = report([
        Event::Directory("/tmp/p".into()),
        call(0, ("sed -i s/a/b/ /tmp/p/a.py; rm /tmp/scratch", 0, "")).into(),
        call(1, ("/tmp/p/test.sh", 1, "")).into(),
    ]);
    let unseen: Vec<_> = report.unseen.iter().map(|unseen| &unseen.text).collect();
    assert_eq!(unseen, ["sed -i s/a/b/ /tmp/p/a.py"]);
    assert_eq!(report.attention[0].kind, AttentionKind::Check);
}

#[test]
fn a_check_counts_the_commands_that_changed_files_after_it() {
    let report = after(&[("pytest", 0, PYTEST_PASSES), ("sed -i s/a/b/ a.py", 0, "")]);
    let check = &report.checks[0];
    assert_eq!((check.files_changed_since, check.changing_commands_since), (0, 1));
}

#[test]
fn a_call_without_a_result_is_a_bad_end_only_if_nothing_follows_it() {
    let open =
        || Event::from(Call::new("1").name("Shell").subject("./migrate").status(Status::Running));
    assert_eq!(report([open()]).attention[0].kind, AttentionKind::Unfinished);
    assert!(
        report([open(), Event::Prompt("Go on".into()), Event::Text("Done.".into())])
            .attention
            .is_empty()
    );
}

#[test]
fn a_call_of_unknown_status_passes_nothing_fails_nothing_and_leaves_a_gap_in_the_patch() {
    let unknown = |id: &str, name| Call::new(id).name(name).status(Status::Unknown);
    let calls = [
        unknown("1", "ReadFile").target("a.txt"),
        unknown("2", "Edit").target("a.txt").diff(Diff::excerpt("a.txt", "a", "b")),
        unknown("3", "Shell").subject("tsc && git commit -m Done"),
    ]
    .map(|call| call.response("only"));
    let report = report(calls.clone().map(Event::from));
    assert!(report.attention.is_empty() && report.stopped.is_empty() && report.files.is_empty());
    assert!(report.delivered.commits.is_empty());
    assert_eq!(report.checks[0].result, CheckResult::Unknown);
    assert_eq!(report.unseen[0].text, "The log does not say what came of an edit");

    let rows: Vec<String> = Layout::new(80).group(calls).iter().map(|it| it.to_string()).collect();
    assert_eq!(rows[..2], ["○ Read 1 file  a.txt", "○ Edit a.txt  +1 -1  result unknown"]);
    assert_eq!(rows[rows.len() - 1], "○ Shell tsc && git commit -m Done  result unknown");
}

#[test]
fn a_failed_subagent_stands_until_its_task_is_done_or_it_only_never_started() {
    let stands = |seconds, later_task: &str| {
        let agent = |id, task: &str| Call::new(id).name("Agent").subject(task);
        let failed = agent("1", "Port it").status(Status::Failed);
        let events = [
            Event::Time(std::time::UNIX_EPOCH),
            failed.duration(std::time::Duration::from_secs(seconds)).into(),
            agent("2", later_task).status(Status::Succeeded).into(),
        ];
        !report(events).attention.is_empty()
    };
    assert_eq!(
        [stands(60, "Look"), stands(60, "Port it"), stands(0, "Look")],
        [true, false, false]
    );
}
