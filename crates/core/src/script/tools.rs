//! The table of programs, subcommands, flags and script names. Lists are separated by commas.

use std::sync::LazyLock;

use foldhash::HashMap;

use self::{Delivery::*, Purpose::*, ToolRole::*, Voice::*};

/// What a check looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Test,
    Build,
    Types,
    Lint,
    /// Several of them, as `make check` may.
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delivery {
    Commit,
    Push,
    PullRequest,
    Release,
}

/// What a program's output can be relied on for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// Only for the verdicts that it holds.
    Plain,
    /// It never fails without saying so, so no verdict is a good one.
    Quiet,
    /// It passes on what other tools say.
    Relaying,
    /// Both: it passes that on, and adds a line of its own if they fail.
    Announcing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ToolRole {
    Checks(Purpose, Voice),
    Delivers(Delivery, Voice),
    Changes,
    /// It changes files, unless a flag asks it only to check them.
    Formats,
    /// It changes files only if a flag says so, and else prints them.
    Rewrites,
    /// It prints the files that it is given, or filters its input.
    Prints,
    /// It runs the program that follows so many operands.
    Wraps(usize),
    Interprets,
    Shell,
    /// It runs the task that its first operand names. Runners of one name share their tasks.
    RunsTask(&'static str, Voice),
    /// The same, for each of its operands.
    RunsTasks(&'static str, Voice),
    /// It only sets the scene, and hardly ever fails without complaining.
    Prepares,
    Other,
}

#[rustfmt::skip]
const TOOLS: &[(ToolRole, &str)] = &[
    (Checks(Test, Plain), "cargo test, cargo t, cargo nextest run, go test, gotestsum, ginkgo, pytest, \
        unittest, unittest discover, jest, vitest, vitest run, mocha, ava, playwright test, cypress run, bun test, \
        deno test, node --test, dotnet test, rspec, rails test, cucumber, phpunit, pest, artisan test, \
        swift test, mix test, dart test, flutter test, bats, prove, invoke-pester, manage.py test"),
    (Checks(Test, Relaying), "ctest, meson test, bazel test, tox, nox, hatch test, zig test, ng test, \
        cabal test, stack test, cargo llvm-cov, xcodebuild test"),
    (Checks(Build, Quiet), "go build, gcc, g++, cc, c++, clang, clang++, rustc, javac, kotlinc, \
        swiftc, py_compile, compileall"),
    (Checks(Build, Plain), "cargo build, cargo b, cargo check, cargo c, cargo doc, dotnet build, \
        msbuild, swift build, vite build, next build, webpack, mix compile, sphinx-build, mkdocs build"),
    (Checks(Build, Announcing), "cmake --build, ninja"),
    (Checks(Build, Relaying), "meson compile, bazel build, xcodebuild, \
        zig build, docker build, docker compose build, ng build, nest build, uv build, poetry build, \
        cabal build, stack build"),
    (Checks(Types, Quiet), "tsc, tsgo, vue-tsc, deno check"),
    (Checks(Types, Plain), "mypy, pyright, basedpyright, ty check, svelte-check, phpstan, \
        phpstan analyse, psalm, srb tc"),
    (Checks(Lint, Quiet), "go vet, staticcheck, golangci-lint run, revive, flake8, pyflakes, eslint, \
        stylelint, markdownlint, markdownlint-cli, shellcheck, actionlint, hadolint, yamllint, \
        clang-tidy, phpcs, ktlint, codespell, typos"),
    (Checks(Lint, Plain), "cargo clippy, cargo deny, ruff check, pylint, biome check, biome lint, \
        biome ci, oxlint, deno lint, next lint, markdownlint-cli2, rubocop, standardrb, swiftlint, \
        swiftlint lint, gosec, govulncheck, bandit, semgrep, dart analyze, flutter analyze, terraform validate"),
    (Checks(Mixed, Relaying), "pre-commit run, prek run, lefthook run, lint-staged"),
    (Delivers(Commit, Quiet), "git commit, jj commit"),
    (Delivers(Push, Quiet), "git push, jj git push"),
    (Delivers(PullRequest, Plain), "gh pr create, glab mr create"),
    (Delivers(Release, Relaying), "gh pr merge, gh release create, gt submit, npm publish, \
        pnpm publish, yarn publish, yarn npm publish, bun publish, cargo publish, twine upload, \
        uv publish, poetry publish, gem push, dotnet nuget push, docker push, goreleaser release, \
        terraform apply, kubectl apply, helm install, helm upgrade, pulumi up, cdk deploy, fly deploy, \
        vercel deploy, vercel --prod, netlify deploy, wrangler deploy, firebase deploy, serverless deploy"),
    (Changes, "rm, mv, cp, ln, touch, chmod, truncate, patch, rsync, unzip, sd, dos2unix, git rm, git mv, \
        git checkout, git switch, git restore, git stash, git apply, git am, git pull, git merge, \
        git rebase, git cherry-pick, git revert, git clean, gh pr checkout, go fmt, go generate, go get, \
        go mod tidy, cargo add, cargo remove, cargo update, cargo fix, npm install, npm i, npm uninstall, \
        npm update, npm version, pnpm add, pnpm remove, pnpm update, yarn add, yarn remove, bun add, \
        bun remove, uv add, uv remove, uv lock, poetry add, poetry lock, bundle add, bundle update, \
        composer require, composer update, dotnet add, rails generate, protoc, remove-item, move-item, \
        copy-item, rename-item, new-item, set-content, add-content, out-file"),
    (Formats, "cargo fmt, rustfmt, ruff format, black, isort, deno fmt, dotnet format, dart format, \
        mix format, swiftformat, terraform fmt, php-cs-fixer fix, pint, phpcbf, golangci-lint fmt, \
        taplo fmt, stylua"),
    (Rewrites, "sed, gsed, gofmt, gofumpt, goimports, prettier, biome format, clang-format, shfmt, \
        yq, swift-format, autopep8, yapf"),
    (Prints, "cat, bat, tac, head, tail, less, more, nl, awk, gawk, cut, sort, uniq, tr, paste, \
        column, fold, rev, grep, egrep, fgrep, rg, ag, ack, zcat, zgrep, jq, xmllint, plutil, diff, comm, \
        strings, xxd, od, hexdump, base64, dd, iconv, envsubst, json.tool, git show, git diff, git blame, \
        git grep, git cat-file, git stash show, get-content, gc, type, select-string, sls, findstr, \
        select-object, select, out-string, import-csv, format-hex, batcat, $pager, zless, zmore, gzcat, \
        bzcat, xzcat, zstdcat, ugrep, mawk, nawk, gojq, jaq, dasel, tomlq, xq, mlr, expand, \
        join, shuf, sdiff, diff3, colordiff, hexyl, base32, pygmentize, glow, pdftotext, \
        git range-diff, gh pr diff, hg diff, svn diff, jj diff, jj show, jj file show, sops decrypt, \
        ansible-vault view, kubectl config view, docker compose config, docker-compose config"),
    (Wraps(0), "env, time, sudo, doas, nice, nohup, exec, stdbuf, caffeinate, xargs, xvfb-run, \
        cross-env, dotenv, npx, bunx, pnpx, uvx, npm exec, pnpm exec, pnpm dlx, yarn exec, yarn dlx, \
        bun x, uv run, uv tool run, pipx run, poetry run, pipenv run, pdm run, hatch run, pixi run, \
        conda run, bundle exec, composer exec, go tool, xcrun, mise exec, mise x, devbox run, c8, nyc"),
    (Wraps(1), "timeout, gtimeout, docker exec, docker run, docker compose exec, docker compose run, \
        docker-compose exec, docker-compose run, podman exec, podman run, rustup run, direnv exec, \
        yarn workspace"),
    (Interprets, "python, py, node, tsx, ts-node, ruby, perl, php, deno run, coverage run"),
    (Shell, "sh, bash, zsh, dash, pwsh, powershell"),
    (RunsTask("npm", Relaying), "npm, npm run, npm run-script"),
    (RunsTask("npm", Announcing), "pnpm, pnpm run, yarn, yarn run, bun, bun run, turbo, turbo run"),
    (RunsTask("mise", Announcing), "mise, mise run, mise r"),
    (RunsTask("just", Announcing), "just"),
    (RunsTask("composer", Announcing), "composer, composer run, composer run-script"),
    (RunsTask("deno", Relaying), "deno task"),
    (RunsTask("nx", Relaying), "nx, nx run"),
    (RunsTask("cargo", Relaying), "cargo xtask, cargo make"),
    (RunsTasks("make", Announcing), "make, gmake"),
    (RunsTasks("task", Announcing), "task"),
    (RunsTasks("rake", Relaying), "rake"),
    (RunsTasks("mvn", Relaying), "mvn, mvnw"),
    (RunsTasks("gradle", Relaying), "gradle, gradlew"),
    (RunsTasks("sbt", Relaying), "sbt"),
    (Prepares, "cd, pushd, popd, set-location, echo, printf, write-host, write-output, sleep, export, \
        unset, set, source, ., pwd, true, :, for, case, mkdir, tee, tee-object, wc, date, exit"),
    (Other, "git log, git whatchanged, git reflog, git diff-tree, git diff-index, git diff-files, \
        git format-patch, git status, git config, hg log, jj log, tar, bsdtar, gzip, gunzip, openssl, gpg, \
        git stash list, git stash drop, git worktree add, npm ci, pnpm install, yarn install, bun install, \
        mise install, mise tasks, composer install, vitest watch"),
];

/// Other spellings of one check.
#[rustfmt::skip]
const ALIASES: &[(&str, &str)] = &[
    ("cargo test", "cargo t"), ("cargo build", "cargo b"), ("cargo check", "cargo c"),
    ("go test", "gotestsum"), ("vitest", "vitest run"), ("phpstan", "phpstan analyse"),
    ("unittest", "unittest discover"),
    ("swiftlint", "swiftlint lint"), ("markdownlint", "markdownlint-cli, markdownlint-cli2"),
];

/// A check that passes, and those that must then pass too.
#[rustfmt::skip]
const INCLUDES: &[(&str, &str)] = &[
    ("go test", "go build"), ("go vet", "go build"),
    ("cargo test", "cargo build, cargo check, cargo nextest run"), ("cargo build", "cargo check"),
    ("cargo clippy", "cargo check, cargo build"), ("cargo nextest run", "cargo build, cargo check"),
    ("biome check", "biome lint, biome format, biome ci"), ("biome ci", "biome lint, biome format, biome check"),
    ("dotnet test", "dotnet build"), ("swift test", "swift build"), ("pytest", "unittest"),
    ("mvn test", "mvn compile"), ("mvn package", "mvn compile, mvn test"),
    ("mvn verify", "mvn compile, mvn test, mvn package"),
    ("mvn install", "mvn compile, mvn test, mvn package, mvn verify"),
    ("gradle check", "gradle test"), ("gradle build", "gradle assemble, gradle test, gradle check"),
];

/// What a word in the name of a task or a script says of it. The first such word decides.
#[rustfmt::skip]
const NAME_WORDS: &[(ToolRole, &str)] = &[
    (Checks(Test, Relaying), "test, tests, t, spec, specs, e2e, smoke, runtests, pytest, jest, vitest"),
    (Checks(Build, Relaying), "build, compile, assemble, package, all"),
    (Checks(Types, Relaying), "typecheck, tsc, mypy"),
    (Checks(Lint, Relaying), "lint, linter, vet, clippy, eslint, analyze, analyse, detekt"),
    (Checks(Mixed, Relaying), "check, checks, ci, verify, validate, precommit, presubmit, preflight"),
    (Delivers(Release, Relaying), "publish, deploy, release"),
    (Formats, "fmt, format, prettier, spotless"),
    (Changes, "fix, generate, gen, regenerate, codegen, codemod, migrate, bump, tidy, rename, rewrite, update"),
    (Other, "watch, serve, dev, start, setup, seed, clean, help, list, install, create"),
];

/// The words in a task's name that leave it the general one, as in `test:ci`.
pub(super) const GENERAL_WORDS: &str = "all, ci, full, run";

/// What a flag does to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FlagEffect {
    /// It changes how a program runs or reports, and not what it checks.
    Neutral,
    /// It may leave something out. So may every flag that is not known.
    Narrows,
    /// It runs only the tests whose names match.
    SelectsTests,
    SelectsPackage,
    /// It builds the tests, and runs none.
    OnlyCompiles,
    /// It adds to what is checked.
    Widens,
    /// It checks something else, such as the build for another system.
    Differs,
    SetsDirectory,
    /// It makes the program change files. A linter is the same check with it.
    Fixes,
    /// It makes a formatter only check.
    OnlyChecks,
    /// With it the program does none of its work.
    Disarms,
}

/// Flags, for the programs that are named or else for all. One that ends in `=` takes a value.
#[rustfmt::skip]
const FLAGS: &[(&str, FlagEffect, &str)] = {
    use FlagEffect::*;
    &[
        ("go, gotestsum", Neutral, "-count=, -timeout=, -p=, -parallel=, -o=, -json, -cover, \
            -coverprofile=, -covermode=, -coverpkg=, -failfast, -shuffle=, -ldflags=, -gcflags=, -mod=, \
            -trimpath, -buildvcs=, -benchmem, -a"),
        ("go, gotestsum, golangci-lint", Widens, "-race, -tags=, --build-tags=, -bench=, -fuzz="),
        ("go, cargo", OnlyCompiles, "-c, --no-run"),
        ("go, gotestsum", Narrows, "-skip="),
        ("golangci-lint", Narrows, "--new-from-rev=, --disable=, -D=, --enable-only="),
        ("go, gotestsum", SelectsTests, "-run="),
        ("cargo", Widens, "--workspace, --all, --all-targets, --all-features, --features=, -F=, -D=, \
            --include-ignored, --release"),
        ("cargo", SelectsPackage, "-p=, --package="),
        ("cargo", Differs, "--no-default-features, --ignored, --manifest-path="),
        ("cargo", Narrows, "--test=, --bin=, --example=, --exclude=, --skip=, -A=, -E=, --tests"),
        ("cargo", Neutral, "--locked, --frozen, --offline, --no-fail-fast, --nocapture, --no-capture, \
            --show-output, --test-threads=, --message-format=, --allow-dirty, --no-deps, \
            --color=, --target-dir=, -W="),
        ("pytest", Neutral, "-x, -s, -l, -n=, -p=, -r=, -ra, -rA, -xq, -xv, -xvs, -vs, -sv, -svx, -W=, \
            --tb=, --maxfail=, --durations=, --cov, --cov-report=, --no-cov, --no-header, --disable-warnings, \
            -qx, -qs, -sq, -sx, -rf, -rs, -rx, -rfE, --exitfirst, --ff, --capture=, --color=, --junitxml="),
        ("pytest, unittest", SelectsTests, "-k="),
        ("pytest", Narrows, "-m=, --ignore=, --deselect="),
        ("unittest", Neutral, "-b, -f"),
        ("unittest", Narrows, "-s=, -p="),
        ("ruff, flake8", Differs, "--select=, --ignore="),
        ("jest", Neutral, "-i, -w=, --maxWorkers="),
        ("mocha", Neutral, "-b, -R=, --exit"),
        ("eslint, shellcheck, rubocop, rspec", Neutral, "-f=, -fd"),
        ("rspec", SelectsTests, "-e=, --example="),
        ("phpunit", Neutral, "--testdox, --stop-on-failure"),
        ("pytest, jest, vitest, eslint, golangci-lint, phpunit, rubocop, swift", Differs, "-c="),
        ("prettier", OnlyChecks, "-c, -l"),
        ("clang-format, php-cs-fixer, pint", OnlyChecks, "--dry-run, --test"),
        ("gcc, g++, cc, c++, clang, clang++, javac, rustc", Neutral, "-g, -o=, -d=, -O, -O0, -O1, -O2, -O3"),
        ("gcc, g++, cc, c++, clang, clang++", Widens, "-Wall, -Wextra, -Werror, -pedantic"),
        ("npm, pnpm, yarn, bun, turbo", SelectsPackage, "--filter=, -F=, --workspace="),
        ("npm", SelectsPackage, "-w="),
        ("npm, pnpm, yarn, bun", Widens, "-r, --recursive, --workspaces, -ws"),
        ("tsc, tsgo, vue-tsc", Differs, "-p=, --project="),
        ("tsc, tsgo, vue-tsc", Neutral, "--noEmit, -b, --build, --pretty, --incremental"),
        ("mvn, mvnw", Neutral, "-B, -e, -U, -o, -ntp, --batch-mode, -X, -am, -T="),
        ("mvn, mvnw", OnlyCompiles, "-DskipTests"),
        ("mvn, mvnw", SelectsPackage, "-pl="),
        ("gradle, gradlew", Neutral, "--no-daemon, --info, --stacktrace, --continue, --console=, --rerun-tasks"),
        ("gradle, gradlew", Narrows, "-x="),
        ("make, gmake", Neutral, "-k, -s, -B, --no-print-directory"),
        ("make, gmake", Disarms, "-n"),
        ("make, gmake, just, mvn, mvnw", Differs, "-f="),
        ("cmake", Neutral, "--build"),
        ("ctest", Neutral, "--output-on-failure, -V, --test-dir="),
        ("ctest", SelectsTests, "-R="),
        ("dotnet", Neutral, "--no-restore, --no-build, --nologo, -v=, --verbosity=, --logger=, -c="),
        ("xcodebuild", Differs, "-scheme=, -project=, -workspace=, -destination=, -configuration="),
        ("git", Neutral, "-c=, -m=, --message=, -am=, -qm=, -F=, -u, --set-upstream, -f, --force, \
            --force-with-lease, --no-verify, --no-pager, --reason="),
        ("git", Disarms, "-b=, -B=, --cached, --staged"),
        ("git", Fixes, "--hard"),
        ("git", Differs, "--tags, --delete, -d"),
        ("find", Fixes, "-delete"),
        ("sed, gsed, perl, ruby, yq, clang-format, swift-format, autopep8, yapf", Fixes,
            "-i, -i.bak, -Ei, -ri, -ni, -pi, -0pi, -pi.bak, -0777pi, --in-place, --inplace"),
        ("gofmt, gofumpt, goimports, shfmt, prettier", Fixes, "-w"),
        ("rubocop, standardrb", Fixes, "-a, -A, --autocorrect, --autocorrect-all"),
        // To these wrappers, such flags take no value.
        ("docker, docker-compose, podman", Neutral, "-t, -P"),
        ("sudo, uv, uvx, env, timeout, gtimeout, xargs", Neutral, "-v, -t"),
        ("sudo, uv, uvx", Neutral, "-n, -k, -s"),
        ("docker, docker-compose, podman", Neutral, "--name=, --network=, --platform=, --mount=, \
            --entrypoint=, --profile="),
        ("uv, uvx", Neutral, "--with-requirements=, --with-editable="),
        ("env, sudo, timeout, gtimeout, nice, xargs, docker, docker-compose, podman, conda, uv, uvx, \
            npx, dotenv", Neutral, "-u=, --user=, -e=, --env=, --env-file=, -w=, --workdir=, -f=, --file=, \
            -v=, --volume=, -p=, --package=, --python=, --with=, --from=, --extra=, --group=, -n=, -k=, -s=, -I=, -P="),
        ("", Disarms, "--help, -help, --version, --dry-run, --list, -list, --collect-only, --co, \
            --listTests, --watch, --print-config, --init"),
        ("", SetsDirectory, "-C=, --prefix=, --cwd=, --dir=, --directory=, --package-path="),
        ("", Fixes, "--fix, --write, --apply, --unsafe-fixes, --updateSnapshot"),
        ("", OnlyChecks, "--check, -check, --diff, --list-different, --verify-no-changes, \
            --check-formatted, --check-only, --set-exit-if-changed, --lint, --Werror"),
        ("", SelectsTests, "-t=, --testNamePattern=, --test-name-pattern=, --testPathPattern=, \
            --testPathPatterns=, --grep=, -g=, --filter=, --tests=, -Dtest="),
        ("", Differs, "--target=, --config=, --project="),
        ("", Widens, "--strict, --all-files, --max-warnings="),
        ("", Neutral, "-v, -vv, -vvv, --verbose, -q, -qq, --quiet, --silent, -y, --yes, -j=, --jobs=, \
            --parallel, --timeout=, --testTimeout=, --color, --no-color, --colors, --reporter=, --format=, \
            --output-format=, --no-cache, --cache, --coverage, --no-coverage, --run, --ci, --bail, \
            --fail-fast, --runInBand, --forceExit, --detectOpenHandles, --passWithNoTests, --watchAll, \
            --no-progress, --if-present, --ext="),
    ]
};

/// The runners that echo a command with no mark before it.
pub(super) const BARE_ECHOERS: &str = "make, gmake, just";

/// The variables that choose what is checked.
pub(super) const DIFFERING_VARIABLES: &str =
    "GOOS, GOARCH, CGO_ENABLED, TARGET, TEST, TESTS, SPEC, TOXENV";

/// What an inline script holds if it writes files.
pub(super) const WRITING_CODE: &str = "write_text(, write_bytes(, writeFile, appendFile, File.write, \
    file_put_contents(, 'w'), \"w\"), 'wb'), \"wb\"), 'a'), \"a\"), 'w',, \"w\",, os.remove(, os.rename(, \
    .unlink(, unlinkSync(, renameSync(, rmSync(, shutil.rmtree(, shutil.move(, shutil.copy, inplace=True";

pub(super) fn items(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(", ")
}

pub(crate) fn is_listed(list: &'static str, word: &str) -> bool {
    // Most words are in no list, and this search is much faster than splitting one.
    list.contains(word) && items(list).any(|item| item == word)
}

/// The program or subcommand of this name, under its usual name. What only leads to subcommands,
/// such as `git` or `gh pr`, has the role `Other`.
pub(super) fn tool(name: &str) -> Option<(&'static str, ToolRole)> {
    static BY_NAME: LazyLock<HashMap<&str, (&str, ToolRole)>> = LazyLock::new(|| {
        let mut by_name = HashMap::default();
        for (role, name) in
            TOOLS.iter().flat_map(|(role, list)| items(list).map(|name| (*role, name)))
        {
            for (end, _) in name.match_indices(' ') {
                by_name.entry(&name[..end]).or_insert((&name[..end], Other));
            }
            let usual = ALIASES.iter().find(|(_, others)| is_listed(others, name));
            by_name.insert(name, (usual.map_or(name, |(usual, _)| usual), role));
        }
        by_name
    });
    BY_NAME.get(name).copied()
}

pub(super) fn includes(wider: &str, other: &str) -> bool {
    INCLUDES.iter().any(|(name, list)| *name == wider && is_listed(list, other))
}

pub(super) fn name_word(word: &str) -> Option<ToolRole> {
    NAME_WORDS.iter().find(|(_, list)| is_listed(list, word)).map(|(role, _)| *role)
}

/// The flag's effect, and whether it takes a value.
pub(super) fn flag(program: &str, name: &str) -> (FlagEffect, bool) {
    type FlagUse = (&'static str, FlagEffect, bool);
    static BY_NAME: LazyLock<HashMap<&str, Vec<FlagUse>>> = LazyLock::new(|| {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for &(programs, effect, list) in FLAGS {
            for flag in items(list) {
                let meaning = (programs, effect, flag.ends_with('='));
                by_name.entry(flag.trim_end_matches('=')).or_default().push(meaning);
            }
        }
        by_name
    });
    let mut meanings = BY_NAME.get(name).into_iter().flatten();
    let own = meanings.find(|(programs, ..)| programs.is_empty() || is_listed(programs, program));
    own.map_or((FlagEffect::Narrows, false), |&(_, effect, takes_value)| (effect, takes_value))
}
