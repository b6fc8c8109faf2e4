//! The table of the lines in which tools say how they fared.

use std::{borrow::Cow, sync::LazyLock};

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

use self::Meaning::*;
use super::{
    invocation::{CommandKind, Invocation},
    tools::{self, Purpose, ToolRole},
};
use crate::text::{escape, lines};

/// The start of a line tells all.
const MOST_LINE_BYTES: usize = 400;
/// Further lines of the same pattern add nothing.
const MOST_OF_A_PATTERN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// The run failed, and this is why: a failed test, a rejected push.
    Cause,
    /// The run failed. The line only sums up, or is a wrapper's.
    Failed,
    /// An error with its place. The run failed, unless it ends by saying otherwise.
    Finding,
    /// The program could not begin its work: a wrong flag, a missing directory.
    NeverStarted,
    /// There was nothing to deliver.
    Needless,
    /// The whole run passed.
    Passed,
    /// One package or file passed.
    PartPassed,
    /// Something went wrong, which proves no failure but rules out a quiet success.
    Trouble,
    /// It only looks like one of the others.
    Remark,
}

const GO: &str = "go build, go vet, go test, golangci-lint run, staticcheck, revive";
const CARGO: &str = "cargo, rustc";
const RUST: &str = "cargo, rustc, rustfmt";
const COMPILERS: &str =
    "gcc, g++, cc, c++, clang, clang++, clang-tidy, javac, kotlinc, swiftc, swift, mypy, ty";
const TSC: &str = "tsc, tsgo, vue-tsc";
const NPM: &str = "npm, pnpm, yarn, bun, turbo";
const MAVEN: &str = "mvn, mvnw";
const GRADLE: &str = "gradle, gradlew";
const BIOME: &str = "biome check, biome lint, biome ci, biome format, oxlint";

/// The tools that write each line, its meaning, and the pattern of its start after any indent. The
/// first pattern that matches counts, and of one tool's lines the earlier row makes the better cause.
/// `tests` and `linters` stand for all of those, and an empty list for any program. `NONZERO` is a
/// number above zero. A place that stands under a line, after `-->`, is matched as part of it.
#[rustfmt::skip]
const LINES: &[(&str, Meaning, &str)] = &[
    ("shellcheck", Finding, r"\S+:\d+:\d+: \w+: .* \[SC\d+\]$"),
    ("", Remark, r"\S+:\d+(:\d+)?:? (- )?(warning|note|info)\b|\S+\(\d+,\d+\): warning|npm (error|ERR!)( code \w+| A complete log.*)?$"),
    ("", Remark, r"\S+\.py:\d+: \w*Warning: |npm (warn|WARN|notice) |go: downloading |\S+:\d+:\d+: \w: \[Corrected\] "),
    ("", Remark, r"\$ |> \S+@\S+ \S|Finished in [\d.]+\S*s$"),
    ("", NeverStarted, r".*: command not found$|(\S*sh|\S+: (line )?\d+): (exec: )?\S+: not found$|\S*(sh|eval\))(:\d+)?: (command not found|no such file or directory|permission denied): "),
    ("", NeverStarted, r"\S*(sh|env|timeout): .*: (No such file or directory|Permission denied)$|.* is not recognized as (the|a) name of a cmdlet"),
    ("", NeverStarted, r"(\S+: )?([Ee]rror:? |ERROR: )?([Uu]nknown (flag|shorthand flag|option|command|argument)|[Uu]nrecognized (arguments|(command-line )?option|CLI)|flag provided but not defined|unexpected argument|[Ii]nvalid option|no such (command|flag))"),
    ("", NeverStarted, r"\S*python[\d.]*: (No module named|can't open file)|error: Failed to spawn: |ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT|npm (error|ERR!) could not determine executable"),

    // Go
    (GO, NeverStarted, r"go: (cannot find main module|go\.mod file not found|warning: .* matched no packages)|(stat |pattern ).*(directory not found|no such file or directory|does not contain (main module|modules listed))|fork/exec .*: exec format error|no Go files in |package \S+ is not in (std|GOROOT)|package \S+: build constraints exclude all"),
    ("go test", Cause, r"--- FAIL: |WARNING: DATA RACE"),
    ("go test", Finding, r"panic: "),
    ("go test", Remark, r"FAIL\s.*\[setup failed\]|ok\s.*\[no tests to run\]|\S+\.go:1: : # "),
    ("go test", Failed, r#"\{"Time":"[^"]+","Action":"fail""#),
    ("go test", Failed, r"FAIL$|FAIL(\t| {2,})\S+(\s+[\d.]+s| \[build failed\])"),
    ("go test", PartPassed, r"ok\s+\S+\s+([\d.]+s|\(cached\))|PASS$|--- PASS: "),
    ("golangci-lint run", NeverStarted, r"Error: can't load config"),
    ("golangci-lint run", Finding, r"\S+\.go:\d+(:\d+)?: .* \([a-z0-9]+\)$"),
    (GO, Finding, r"(vet: )?\S+\.go:\d+:\d+: |\S*go\.(mod|work):\d+(:\d+)?: |go: updates to go\.mod needed"),
    ("", Trouble, r"\S+_test\.go:\d+: "),
    ("golangci-lint run", Failed, r"NONZERO issues:$"),
    ("golangci-lint run", Passed, r"0 issues\.$"),

    // Rust
    (CARGO, NeverStarted, r"error: (could not find `Cargo.toml`|package ID specification|no (test|bin|example) target named|no library targets found|no tests to run|the package \S+ does not contain th)"),
    ("cargo test", Cause, r"test \S+( - .*)? \.\.\. FAILED|\S+ --- FAILED|---- \S+ stdout ----"),
    ("cargo nextest run", Cause, r"FAIL \[ *[\d.]+s\]"),
    ("cargo nextest run", Failed, r"Summary \[.*\] .* NONZERO (failed|timed out)"),
    ("cargo nextest run", Passed, r"Summary \[.*\] NONZERO tests? run: NONZERO passed"),
    (CARGO, Failed, r"test result: FAILED|error: (could not (compile|document)|test failed|test run failed|doctest failed|aborting due to|\d+ targets? failed)"),
    (RUST, Finding, r"error\[E\d+\]: |error: .* --> \S+:\d+:\d+$|\S+\.rs:\d+:\d+: error"),
    ("", Trouble, r"thread '.*' (\(\d+\) )?panicked at "),
    ("cargo fmt, rustfmt", Cause, r"Diff in \S+"),
    ("cargo test", Remark, r"test result: ok\. 0 passed; .* NONZERO filtered out"),
    ("cargo test", PartPassed, r"test result: ok\."),
    ("cargo build, cargo check, cargo clippy, cargo doc", Passed, r"Finished .* target\(s\) in "),

    // Python
    ("pytest", NeverStarted, r"ERROR: (file or directory )?not found: "),
    ("pytest", NeverStarted, r"(=+ )?(no tests ran|NONZERO deselected) in "),
    ("pytest", Remark, r"ERROR: usage: "),
    ("pytest", Cause, r"(FAILED|ERROR) \S+\.py\b"),
    ("pytest", Cause, r"\S+\.py::\S+ (FAILED|ERROR)\b"),
    ("pytest", Finding, r"E {3,}\S"),
    ("pytest", Failed, r"(=+ )?(\d+ \w+, )*NONZERO (failed|errors?)(, \d+ \w+)* in [\d.]+s"),
    ("pytest", Passed, r"(=+ )?NONZERO passed(, \d+ \w+)* in [\d.]+s"),
    ("unittest, manage.py test", Cause, r"(FAIL|ERROR): \w+ \([\w.]+\)"),
    ("unittest, manage.py test", Failed, r"FAILED \((failures|errors)="),
    ("unittest, manage.py test", Passed, r"OK$|OK \((skipped|expected failures)="),
    ("mypy", Passed, r"Success: no issues found"),
    ("ruff check, ty check", Passed, r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)"),
    ("ruff check, ruff format", Finding, r"[A-Z]+\d{3,4} (\[\*\] )?\S|(invalid-syntax|unformatted): .* --> "),
    ("ruff format, black", Cause, r"[Ww]ould reformat:? \S"),
    ("black", Finding, r"error: cannot (format|parse)"),
    ("ruff format, black", Failed, r"NONZERO files? would (be reformatted|fail to reformat)|Oh no! "),
    ("ruff format, black", Passed, r"NONZERO files? (already formatted|would be left unchanged\.)$"),
    ("py_compile, compileall", Finding, r"(Sorry: )?(Syntax|Indentation|Tab)Error: "),
    ("pyright, basedpyright", Finding, r"\S+:\d+:\d+ - error: "),
    ("pyright, basedpyright", Passed, r"0 errors, \d+ warnings?"),
    ("pylint", Passed, r"Your code has been rated at 10\.00/10"),
    ("tox", Failed, r"evaluation failed :\("),
    ("tox", Passed, r"congratulations :\)"),
    ("pre-commit run, prek run, git commit", Cause, r"\S.*\.{3,}Failed$"),
    ("pre-commit run, prek run", PartPassed, r"\S.*\.{3,}Passed$"),

    // JavaScript
    (NPM, NeverStarted, r#"npm (error|ERR!) (Missing script|enoent|No workspaces found)|ERR_PNPM_(NO_SCRIPT|NO_PKG_MANIFEST|NO_IMPORTER_MANIFEST_FOUND)|.*Command "\S+" not found|error: Script not found|No projects matched the filters|None of the selected packages has a"#),
    ("jest, vitest, mocha, playwright test, bun test", NeverStarted, r"(Error: )?No (tests|test files) found($|[:.]|, exiting with code 1)|The following filters did not match any test files"),
    ("node --test", NeverStarted, r"Could not find '"),
    ("eslint", NeverStarted, r#"No files matching the pattern "|ESLint couldn't find a"#),
    ("eslint", Cause, r"ESLint found too many warnings"),
    // Prettier goes on to say that all files are fine.
    ("prettier", Cause, r"\[error\] No files matching the pattern "),
    (TSC, NeverStarted, r"error TS(5023|5057|5058|6053|18003): |This is not the tsc command"),
    (TSC, Finding, r"(\S+(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: "),
    ("jest, vitest", Cause, r"● .* › |✕ \S"),
    ("jest, vitest", Cause, r"FAIL +(\|\S+\| |\S+ )?\S+\.[cm]?[jt]sx?\b"),
    ("jest", Failed, r"● Test suite failed to run"),
    ("mocha", Failed, r"Exception during run: "),
    ("jest", Failed, r"(Tests|Test Suites): +(\d+ \w+, )*NONZERO failed|Jest: .*coverage threshold"),
    ("jest", Passed, r"Tests: +(\d+ \w+, )*NONZERO passed"),
    ("jest", PartPassed, r"PASS +\S+\.[cm]?[jt]sx?\b"),
    ("vitest", Failed, r"(Tests|Test Files) +NONZERO failed|Errors +NONZERO errors?$"),
    ("vitest", Passed, r"Tests +NONZERO passed"),
    ("bun test", Cause, r"\(fail\) \S"),
    ("playwright test", Cause, r"\d+\) (\[\S+\] › )?\S+\.[jt]sx?:\d+:\d+ › "),
    ("node --test", Failed, r"(#|ℹ) fail NONZERO$|✖ failing tests:"),
    ("node --test", Passed, r"(#|ℹ) fail 0$"),
    ("deno test", Failed, r"FAILED \| \d+ passed"),
    ("deno test", Passed, r"ok \| NONZERO passed"),
    ("eslint, next lint", Finding, r"\d+:\d+ +[Ee]rror:? +\S"),
    ("eslint, stylelint", Failed, r"(✖|⚠) \d+ problems? \(NONZERO errors?|Oops! Something went wrong"),
    ("eslint, stylelint", Passed, r"(✖|⚠) \d+ problems? \(0 errors"),
    (BIOME, Failed, r"× Some (errors|warnings) were emitted"),
    (BIOME, Finding, r"× \S"),
    (BIOME, PartPassed, r"Checked NONZERO files? in "),
    ("oxlint", Passed, r"Found \d+ warnings? and 0 errors"),
    ("prettier", Finding, r"\[(warn|error)\] \S+\.\w+(:|$)"),
    ("prettier", Failed, r"\[warn\] Code style issues (were )?found|Error occurred when checking code style"),
    ("prettier", Passed, r"All matched files use Prettier code style"),
    ("markdownlint", Finding, r"\S+:\d+(:\d+)? (error )?MD\d+/"),
    ("markdownlint", Passed, r"Summary: 0 error"),
    ("vite build", Finding, r"\[vite:[\w-]+\] \S+ \(\d+:\d+\): "),
    ("vite build", Failed, r"error during build:|(✗|x) Build failed"),
    ("vite build", Passed, r"✓ built in "),
    ("next build, webpack", Failed, r"Failed to compile|webpack .*compiled with NONZERO errors?"),
    ("webpack", Passed, r"webpack .*compiled successfully"),
    (NPM, Failed, r#"npm (error|ERR!) (Lifecycle script|command failed)|ELIFECYCLE|ERR_PNPM_RECURSIVE_\w+_FAIL|error Command failed with exit code|error: script ".*" exited with code|ERROR +run failed"#),
    ("npm publish", Cause, r"npm (error|ERR!) (need auth|40[134]) "),

    // JVM and .NET
    (MAVEN, NeverStarted, r"\[ERROR\] (Unknown lifecycle phase|The goal you specified requires a project|Could not find the selected project)"),
    (MAVEN, Cause, r"\[ERROR\] +([\w.$]+\.\w+(:\d+| +-- Time elapsed| +Time elapsed)|\S+\.(java|kt):)"),
    (MAVEN, Failed, r"\[INFO\] BUILD FAILURE|\[ERROR\] (Tests run: |Failed to execute goal|Re-run Maven|To see the full stack)"),
    (MAVEN, Passed, r"\[INFO\] BUILD SUCCESS"),
    (GRADLE, NeverStarted, r"Task '.*' (not found|is ambiguous)|Cannot locate tasks"),
    (GRADLE, Remark, r"> There were failing tests|\* (Try|What went wrong|Get more help)|>? ?Run with --"),
    (GRADLE, Cause, r"[\w.$]+ > .* FAILED$|e: \S+\.kts?:"),
    (GRADLE, Failed, r"BUILD FAILED|FAILURE: Build|> Task \S+ FAILED|\d+ tests? completed, NONZERO failed"),
    (GRADLE, Passed, r"BUILD SUCCESSFUL"),
    ("dotnet, msbuild", NeverStarted, r"MSBUILD : error MSB10\d\d"),
    ("dotnet, msbuild", Finding, r".+: error [A-Z]+\d+: "),
    ("dotnet test", Cause, r"Failed [\w.]+.* \[.*\]$"),
    ("dotnet, msbuild", Failed, r"Build FAILED|NONZERO Error\(s\)$|Build failed with|Failed! +- Failed: |Test Run (Failed|Aborted)|Test summary: total: \d+, failed: NONZERO"),
    ("dotnet test", PartPassed, r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: \d+, failed: 0"),
    ("dotnet build, msbuild", Passed, r"Build succeeded"),
    ("dotnet build, msbuild", PartPassed, r"0 Error\(s\)$"),

    // Ruby and PHP
    ("rspec", Cause, r"rspec '?\./\S+ # "),
    ("rails test, rake", Finding, r"\w+(::\w+)*#test_\S+"),
    ("rspec, rails test, rake, mix test", Failed, r"\d+ (examples?|tests?|runs), (\d+ assertions, )?(NONZERO failures?|0 failures, NONZERO errors?)"),
    ("rspec, rails test, rake, mix test", Passed, r"NONZERO (examples?|tests?|runs), (\d+ assertions, )?0 failures"),
    ("rubocop, standardrb", Passed, r"\d+ files? inspected, no offenses"),
    ("rubocop, standardrb", Failed, r"\d+ files? inspected, NONZERO offenses? detected(, \d+ offenses? auto-?correctable)?$"),
    ("rspec, rails test, rake", Finding, r"\S+\.rb:\d+: syntax error|cannot load such file -- "),
    ("rake", NeverStarted, r"Don't know how to build task "),
    ("rake", Failed, r"rake aborted!"),
    ("phpunit", Finding, r"\d+\) [\w\\]+::\w+"),
    ("phpunit", Finding, r"PHP (Fatal|Parse) error: "),
    ("phpunit", NeverStarted, r#"Cannot open file "|Test file ".*" not found"#),
    ("phpunit", Failed, r"(FAILURES|ERRORS)!$"),
    ("phpunit", Passed, r"OK \(\d+ tests?|OK, but "),
    ("phpstan", Failed, r"\[ERROR\] Found NONZERO errors?"),
    ("phpstan, psalm", Passed, r"\[OK\] No errors|No errors found!"),
    ("composer", NeverStarted, r#"(Command|Script) "\S+" is not defined"#),
    ("composer", Failed, r"Script .* returned with error code"),

    // C and Swift
    // On macOS, Swift Testing marks its lines with symbols of Apple's own font.
    ("swift test, xcodebuild test", Failed, r"\S+ +Test run with .* failed after |Executed \d+ tests?, with (\d+ tests? skipped and )?NONZERO failures?"),
    ("swift test, xcodebuild test", Cause, r"\S+\.swift:\d+: error: .* : |Test [Cc]ase '.*' failed|\S+ +Test .* (recorded an issue|failed after [\d.]+ seconds)"),
    ("swift test", PartPassed, r"Executed NONZERO tests?, with (\d+ tests? skipped and )?0 failures|\S+ +Test run with NONZERO tests? .*passed after "),
    ("swift build", Passed, r"(Build|Compiling) complete!"),
    ("xcodebuild", Failed, r"\*\* \w+ FAILED \*\*"),
    ("xcodebuild", Passed, r"\*\* \w+ SUCCEEDED \*\*"),
    (COMPILERS, NeverStarted, r"(cc1(plus)?|gcc|g\+\+|clang(\+\+)?): (fatal )?error: (\S+: No such file|no such file|no input files)|error: file not found: \S+\.java"),
    (COMPILERS, Finding, r"\S+\.\w+:\d+(:\d+)?: (fatal )?error[:\[]|.*: undefined reference to "),
    (COMPILERS, Failed, r"(collect2|clang|ld): error: |NONZERO errors? generated|cc1(plus)?: all warnings being treated as errors"),
    ("ctest", Cause, r"\d+/\d+ Test +#\d+: .*\*\*\*|\d+ - \S+ \((Failed|SEGFAULT|Timeout)\)|\[  FAILED  \] \w+\."),
    ("ctest", Failed, r"\d+% tests passed, NONZERO tests? failed"),
    ("ctest", Passed, r"100% tests passed"),
    ("ctest", NeverStarted, r"No test configuration file found"),
    ("ninja, cmake --build", NeverStarted, r"ninja: error: (unknown target|loading 'build\.ninja')|Error: \S+ is not a directory$"),
    ("ninja, cmake --build", Failed, r"ninja: build stopped|FAILED: (\[code=\d+\] |\S+\.o\b)"),

    // Task runners, and PowerShell's tests
    ("make, gmake, cmake --build", Cause, r"g?make(\[\d+\])?: \*\*\* No rule to make target .*, needed by |\S+:\d+: \*\*\* .*Stop\.$"),
    ("make, gmake", NeverStarted, r"g?make: \*\*\* (No (rule to make target|targets specified)|\S+: No such file or directory)"),
    ("make, gmake, cmake --build", Failed, r"g?make(\[\d+\])?: \*\*\* "),
    ("mise", NeverStarted, r"mise ERROR (no tasks? |unknown command|.*not trusted)"),
    ("mise", Failed, r"(\[\S+\] |mise )ERROR task failed"),
    ("just", NeverStarted, r"error: (Justfile does not contain recipe|No justfile found)"),
    ("just", Failed, r"error: [Rr]ecipe `.*` failed"),
    ("task", NeverStarted, r#"task: (Task ".*" does not exist|No Taskfile found)"#),
    ("task", Failed, r"task: Failed to run task"),
    ("invoke-pester", Cause, r"\[-\] \S.* \d+m?s"),
    ("invoke-pester", Failed, r"Tests Passed: \d+, Failed: NONZERO"),
    ("invoke-pester", Passed, r"Tests Passed: NONZERO, Failed: 0"),
    ("shellcheck", Finding, r"\^-*\^? SC\d+"),
    ("shellcheck", Failed, r"https://www\.shellcheck\.net/wiki/SC\d+ -- "),

    // Git and its hosts
    ("git commit", Passed, r"\[(detached HEAD|\S+)( \(root-commit\))? [0-9a-f]{7,40}\] "),
    ("git commit", Needless, r"nothing to commit"),
    ("git commit", Cause, r"no changes added to commit|nothing added to commit|Aborting commit|Author identity unknown|fatal: Unable to create '.*\.lock'|error: (gpg failed to sign|Committing is not possible)"),
    ("git commit", Failed, r"husky - (pre-commit|commit-msg) |fatal: failed to write commit object"),
    ("git push", Cause, r"! \[(remote )?rejected\]|fatal: (The (current|upstream) branch |No configured push destination|You are not currently on a branch\.$)|error: src refspec |remote: (Permission to|error: GH\d+:) "),
    ("git push", Failed, r"error: failed to push some refs|hint: See the 'Note about fast-forwards'|husky - pre-push "),
    ("git push", PartPassed, r"(\+ )?[0-9a-f]{7,}\.\.\.?[0-9a-f]{7,} +\S+ -> \S+( \(forced update\))?$|\* \[new (branch|tag)\] +\S+ -> |- \[deleted\] +\S+$|Everything up-to-date"),
    ("git push, git pull", Cause, r"fatal: (unable to access|Authentication failed|Could not read from remote|'.*' does not appear to be a git)|\S+: Permission denied \(publickey"),
    ("git pull, git merge, git rebase, git cherry-pick, git stash", Cause, r"CONFLICT \(|error: (cannot (pull|rebase)|Your local changes)|fatal: (Need to specify how to reconcile|Not possible to fast-forward)|There is no tracking information"),
    ("gh pr create", Needless, r"a pull request for branch .* already exists"),
    ("gh pr create", Cause, r"pull request create failed|aborted: you must first push"),
    ("gh pr create, glab mr create", Passed, r"https?://\S+/(pull|merge_requests)/\d+$"),

    // What many tools say alike
    ("linters", Failed, r"Found (\d+ warnings? and )?NONZERO (errors?|diagnostics?)|Summary: NONZERO error|NONZERO errors?, \d+ warnings?"),
    ("linters", Finding, r"\S+\.\w+:\d+(:\d+)?: \S"),
    ("tests", Failed, r"(\w+:? +)?(\d+ \w+[,;] )*NONZERO (tests? )?(failed|failing|fail|failures?)\b([,;(].*| \(.*| in .*|\.?$)"),
    ("tests", Passed, r"(\w+:? +)?NONZERO (tests? )?(passed|passing|pass)\b([,;(].*| \(.*| in .*|\.?$)|(?i:all (\d+ )?(tests|checks) passed)"),
    ("tests", Finding, r"\[?FAIL(ED)?\]?:? +\S|not ok \d|(✗|✘|✖) \S|AssertionError( \[\w+\])?: "),
    ("", Trouble, r"(\S+: |\[)?(?i:error|fatal|panic)\b[\]: \[]|\w*(Error|Exception): |Traceback |npm (error|ERR!) |Killed$|Segmentation fault|level=error"),
    // Quoted code, stack frames, headings and advice
    ("", Remark, r"(> )?\d+ ?(\||│) |\d+: \S+::|at \S.*(:\d+|<anonymous>)\)?$|(# |from )\S+:\d+:in "),
    ("", Remark, r"failures:$|(Start at|Duration)  \d|[~/]\S+:$|\?\s.*\[no test files\]$|info Visit https://yarnpkg|(check|lint|format|ci) ━|\d+ errors? and \d+ warnings? potentially fixable"),
];

/// What runners put before the lines of a task: mise, Turborepo, pnpm and Docker Compose.
const PREFIX: &str =
    r"^(\[[^\] ]+\] |[@\w/.-]+:[a-z][\w:-]*: |[\w.@-]+/[\w./-]+ [\w:-]+: |[\w.-]+ +\| )\s*";

static PATTERNS: LazyLock<Option<(RegexSet, Regex)>> = LazyLock::new(|| {
    let anchored = LINES
        .iter()
        .map(|(.., pattern)| format!("^(?:{})", pattern.replace("NONZERO", r"[1-9]\d*")));
    let lines = RegexSetBuilder::new(anchored).unicode(false).build().ok()?;
    Some((lines, RegexBuilder::new(PREFIX).unicode(false).build().ok()?))
});

/// A line of output that is in the table.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub meaning: Meaning,
    /// Without colours and indent.
    pub line: String,
    /// Its index among the lines of the output.
    pub index: usize,
    pub tools: ToolList,
    /// Its row in the table.
    pub row: usize,
}

/// The tools that write a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ToolList(&'static str);

/// How well a line fits a program. In a script of several, it is taken for that of the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Possible,
    Own,
    /// The line names the program or its task.
    Named,
}

/// The line as a terminal would show it, without its indent.
pub(crate) fn shown(line: &str) -> Cow<'_, str> {
    let line = line.trim_end();
    match escape::strip(line.rsplit('\r').next().unwrap_or(line)) {
        Cow::Borrowed(line) => line.trim().into(),
        Cow::Owned(line) => line.trim().to_owned().into(),
    }
}

/// The verdicts in `output`, in order.
pub(crate) fn find(output: &str) -> Vec<Verdict> {
    let (mut verdicts, mut counts) = (Vec::new(), [0; LINES.len()]);
    let mut lines = lines::split(output).map(shown).enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        let place = lines.peek().and_then(|(_, next)| place_in(next));
        let with_place = place.and_then(|place| row_of(&format!("{line} --> {place}")));
        if let Some(row) = row_of(&line).into_iter().chain(with_place).min()
            && counts[row] < MOST_OF_A_PATTERN
        {
            counts[row] += 1;
            let (tools, meaning, _) = LINES[row];
            verdicts.push(Verdict {
                meaning,
                line: line.into_owned(),
                index,
                tools: ToolList(tools),
                row,
            });
        }
    }
    verdicts
}

/// `a.rs:1:2` in `--> a.rs:1:2`, also after the name of a task.
fn place_in(line: &str) -> Option<&str> {
    let line = if line.starts_with('[') { line.split_once("] ")?.1.trim_start() } else { line };
    line.strip_prefix("--> ")
}

/// Whether a line only sums up, or says nothing of why a run failed.
pub(crate) fn is_no_cause(line: &str) -> bool {
    row_of(line).is_some_and(|row| matches!(LINES[row].1, Failed | Passed | PartPassed | Remark))
}

fn row_of(line: &str) -> Option<usize> {
    if line.is_empty() {
        return None;
    }
    let ((lines, prefix), line) =
        (PATTERNS.as_ref()?, &line.as_bytes()[..line.len().min(MOST_LINE_BYTES)]);
    let row =
        |line| if lines.is_match(line) { lines.matches(line).into_iter().next() } else { None };
    let unprefixed = prefix.find(line).and_then(|prefix| row(&line[prefix.end()..]));
    row(line).into_iter().chain(unprefixed).min()
}

impl ToolList {
    /// Whether the line is in the words of particular tools.
    pub fn is_specific(self) -> bool {
        !matches!(self.0, "" | "tests" | "linters")
    }

    /// Whether the list has this very program.
    pub fn names(self, program: &Invocation) -> bool {
        tools::items(self.0).any(|name| program.is(name) || name == program.program)
    }

    /// Whether a check of this purpose is, or may run, one of these tools.
    pub fn serves(self, purpose: Purpose) -> bool {
        let is_static =
            |purpose| matches!(purpose, Purpose::Lint | Purpose::Types | Purpose::Build);
        tools::items(self.0).any(|name| {
            let own = match (name, tools::tool(name)) {
                ("tests", _) => Purpose::Test,
                ("linters", _) if purpose == Purpose::Build => return false,
                ("linters", _) | (_, Some((_, ToolRole::Formats | ToolRole::Rewrites))) => {
                    Purpose::Lint
                }
                (_, Some((_, ToolRole::Checks(own, _)))) => own,
                (_, Some((_, ToolRole::Other))) => Purpose::Mixed,
                _ => return false,
            };
            own == purpose
                || own == Purpose::Mixed
                || purpose == Purpose::Mixed
                || (is_static(own) && is_static(purpose))
        })
    }
}

impl Verdict {
    pub fn is_failure(&self) -> bool {
        matches!(self.meaning, Cause | Failed | Finding | NeverStarted)
    }

    /// Whether it is a check's own count, such as `2 failed`, and no wrapper's exit code.
    pub fn is_count(&self) -> bool {
        let first = tools::items(self.tools.0).next().and_then(tools::tool);
        !matches!(first, Some((_, ToolRole::RunsTask(..) | ToolRole::RunsTasks(..))))
            && self.line.contains(|c: char| c.is_ascii_digit())
    }

    pub fn is_success(&self) -> bool {
        matches!(self.meaning, Passed | PartPassed)
    }

    pub fn fit(&self, program: &Invocation) -> Option<Fit> {
        let ToolList(list) = self.tools;
        let is_named = || {
            let mut words = self.line.split(|c: char| !c.is_alphanumeric() && !"-_./:".contains(c));
            let is_own = |word: &str| {
                let word = word.trim_matches(':').trim_start_matches("./");
                program.names.iter().any(|name| name.rsplit(' ').next() == Some(word))
                    || word == program.program
            };
            words.any(is_own)
        };
        let purpose =
            if let CommandKind::Check(purpose) = program.kind { Some(purpose) } else { None };
        let serves = purpose.is_some_and(|purpose| self.tools.serves(purpose));
        match self.meaning {
            Remark => None,
            Trouble => Some(Fit::Possible),
            NeverStarted if list.is_empty() && is_named() => Some(Fit::Named),
            // A known tool's flags are less often wrong than those of a program that was just built.
            NeverStarted if list.is_empty() && program.relays() && !program.matters() => {
                Some(Fit::Own)
            }
            NeverStarted if list.is_empty() => Some(Fit::Possible),
            // A compiler's error is that of a build, if the script has one beside its tests.
            Finding if purpose == Some(Purpose::Test) && self.tools.serves(Purpose::Build) => {
                (self.tools.names(program) || (program.relays() && list != "linters"))
                    .then_some(Fit::Possible)
            }
            _ if self.tools.names(program) && program.relays() => {
                Some(if is_named() { Fit::Named } else { Fit::Possible })
            }
            _ if self.tools.names(program) => Some(Fit::Own),
            _ if serves && program.relays() => Some(Fit::Own),
            _ if serves && matches!(list, "tests" | "linters") => Some(Fit::Possible),
            Cause | Failed
                if program.relays() && program.matters() && self.tools.serves(Purpose::Mixed) =>
            {
                Some(Fit::Possible)
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_names_known_tools() {
        assert!(PATTERNS.is_some());
        for name in LINES.iter().flat_map(|(list, ..)| tools::items(list)) {
            assert!(
                matches!(name, "" | "tests" | "linters") || tools::tool(name).is_some(),
                "{name}"
            );
        }
    }
}
