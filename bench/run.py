#!/usr/bin/env python3
"""Builds toolfold and its inputs, runs it beside its peers, and prints the ratios.

Needs Linux, Git, jq and GNU time. These are used if they are on the PATH: ripgrep, wisp,
claude-history, claude-replay and fast-resume. TOOLFOLD_PROGRAM names a program to measure
in place of a fresh build.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import inputs
from programs import Command, Terminal, environment, peak_mib, times, wall_times

ROOT = inputs.HERE.parent
FOLDER = ROOT / "target/bench"
TOOLFOLD = Path(os.environ.get("TOOLFOLD_PROGRAM", ROOT / "target/release/toolfold")).resolve()
ROUNDS = 5
FORMATS = [
    "claude/fix-bug.log.jsonl",
    "claude/fix-bug.stream-partial.jsonl",
    "claude/trouble.acp.jsonl",
    "codex/fix-bug.log.jsonl",
    "codex/fix-bug.stream.jsonl",
    "copilot/fix-bug.acp.jsonl",
    "copilot/fix-bug.log.jsonl",
    "copilot/fix-bug.stream.jsonl",
    "gemini/fix-bug.log.jsonl",
    "gemini/fix-bug.stream.jsonl",
    "opencode/fix-bug.stream.jsonl",
    "pi/fix-bug.acp.jsonl",
    "pi/fix-bug.log.jsonl",
    "pi/fix-bug.stream.jsonl",
    "qwen/fix-bug.acp.jsonl",
    "qwen/fix-bug.log.jsonl",
    "qwen/trouble.stream.jsonl",
]


def report(work: str, value: float, unit: str, target: float | None, detail: str = "") -> None:
    verdict = "" if target is None else f"{'met' if value <= target else 'MISSED'}: {target:g}"
    print(f"{work:<52}{value:>7.3g}{unit:<8}{verdict:<14}{detail}", flush=True)


def ratio(work: str, own: float, other: float, target: float | None, name: str = "jq") -> None:
    report(work, own / other, f"x {name}", target, f"{own * 1e3:.4g} / {other * 1e3:.4g} ms")


def is_installed(peer: str) -> bool:
    if not shutil.which(peer):
        print(f"{peer}: missing, so not measured")
    return bool(shutil.which(peer))


def jq(path: Path) -> Command:
    return ["jq", "-c", ".type", path]


def against_jq(work: str, arguments: list[str], log: Path, target: float | None) -> None:
    base, own = times([jq(log), [TOOLFOLD, *arguments, log]], FOLDER, ROUNDS)
    detail = f"{own.cpu * 1e3:.0f} / {base.cpu * 1e3:.0f} ms; wall {own.wall / base.wall:.2f}x"
    report(f"{work}, CPU", own.cpu / base.cpu, "x jq", target, detail)


def bench_print() -> None:
    log, colour = inputs.log(FOLDER, 100), ["--color", "always"]
    against_jq("print, 100 MB", [], log, 0.2)
    against_jq("print, 100 MB, colours", colour, log, None)
    if is_installed("claude-history"):
        peer: Command = ["claude-history", "--render", log]
        base, other = times([jq(log), peer], FOLDER, 3)
        ratio("claude-history --render, 100 MB, CPU", other.cpu, base.cpu, None)
        report("claude-history --render, 100 MB", peak_mib(peer, FOLDER), " MiB", None)
    for megabytes in (10, 100, 1000):
        log = inputs.log(FOLDER, megabytes)
        report(f"print, {megabytes} MB", peak_mib([TOOLFOLD, log], FOLDER), " MiB", 20)
    peak = peak_mib([TOOLFOLD, *colour, log], FOLDER)
    report("print, 1000 MB, colours", peak, " MiB", 20)
    small = inputs.RECORDINGS / "claude/fix-bug.log.jsonl"
    base, own = times([jq(small), [TOOLFOLD, *colour, small]], FOLDER, 41)
    ratio("print, a small file, colours", own.wall, base.wall, 3)


def bench_real(logs: Path) -> None:
    targets = {"claude": 0.2, "codex": 0.3}
    for agent, log in inputs.joined_by_agent(FOLDER, logs, TOOLFOLD).items():
        # In less, starting the programs would be most of what is measured.
        if (megabytes := log.stat().st_size / 1e6) >= 3:
            against_jq(f"print, {agent}, {megabytes:.0f} MB", [], log, targets.get(agent, 0.4))
            if agent == "codex":
                against_jq(f"export, {agent}, html", ["export", "--format", "html"], log, 0.6)
        log.unlink()


def bench_export() -> None:
    log = inputs.log(FOLDER, 100)
    for form, target in [("html", 0.6), ("markdown", None), ("json", None)]:
        against_jq(f"export, 100 MB, {form}", ["export", "--format", form], log, target)
    if is_installed("claude-replay"):
        peer: Command = ["claude-replay", log, "-o", FOLDER / "replay.html"]
        base, other = times([jq(log), peer], FOLDER, 3)
        ratio("claude-replay, 100 MB, CPU", other.cpu, base.cpu, None)


def bench_summary() -> None:
    against_jq("summary, 100 MB", ["summary"], inputs.log(FOLDER, 100), 0.3)
    for megabytes in (10, 100, 1000):
        command: Command = [TOOLFOLD, "summary", "--json", inputs.log(FOLDER, megabytes)]
        summary = json.loads(subprocess.check_output(command, env=environment(FOLDER)))
        files = f"{len(summary['files'])} files changed"
        report(f"summary, {megabytes} MB", peak_mib(command, FOLDER), " MiB", None, files)


def bench_review() -> None:
    project, log = inputs.changed_repository(FOLDER, 1000)
    review: Command = [TOOLFOLD, "review", "--json", "--against", "HEAD", log]
    peers: list[Command] = [["git", "diff", "HEAD"], [TOOLFOLD, "summary", log]]
    diff, summary, own = times([*peers, review], project, 11)
    ratio("review --json, 1,000 files, CPU", own.cpu, diff.cpu + summary.cpu, 1.5, "both")
    ratio("review --json, 1,000 files", own.wall, diff.wall + summary.wall, 1.5, "both")


def bench_formats() -> None:
    files = {"the 100 MB log as a stream": inputs.log(FOLDER, 100, "--stream")}
    files |= {name: inputs.repeated(FOLDER, name, 30) for name in FORMATS}
    for name, path in files.items():
        against_jq(f"print, {name}", [], path, 0.4)


def bench_view() -> None:
    (base,) = wall_times([jq(inputs.log(FOLDER, 100))], FOLDER, ROUNDS)
    for megabytes in (100, 1000):
        firsts, ends, peaks = [], [], []
        for _ in range(3):
            with Terminal([TOOLFOLD, "view", inputs.log(FOLDER, megabytes)], FOLDER) as view:
                firsts.append(view.wait_for("✓"))
                view.press("G")
                ends.append(view.wait_for("END-OF-LOG"))
                peaks.append(view.peak_mib())
                key = view.reaction("?", "selec")
        name, is_target = f"view, {megabytes} MB", megabytes == 100
        ratio(f"{name}, first screen (jq on 100 MB)", statistics.median(firsts), base, 0.1)
        end = statistics.median(ends)
        ratio(f"{name}, the end", end, base * megabytes / 100, 0.5 if is_target else None)
        report(name, max(peaks), " MiB", 16 if is_target else 60)
        report(f"{name}, a key", key * 1e3, " ms", None)
    with Terminal([TOOLFOLD, "view", inputs.million_lines(FOLDER)], FOLDER) as view:
        view.wait_for("hidden")
        report("view, opening a million lines", view.reaction("\r", "closes") * 1e3, " ms", None)
        report("view, a key among them", view.reaction("G", "999999") * 1e3, " ms", None)


def bench_list() -> None:
    logs = inputs.saved_logs(FOLDER, 2000)
    base, own = wall_times([["wc", "-l", *logs], [TOOLFOLD, "list", "--all"]], FOLDER, ROUNDS)
    ratio("list, 2,000 logs of 1 MB", own, base, None, "wc")


def bench_search() -> None:
    home = inputs.searched_logs(FOLDER, 500)
    rare: Command = [TOOLFOLD, "search", "--all", "zanzibar"]
    report("search, 500 logs of 1 MB, a rare word", peak_mib(rare, home), " MiB", 40)
    if is_installed("rg"):
        ripgrep: Command = ["rg", "-ilF", "zanzibar", home / ".claude/projects"]
        base, own = wall_times([ripgrep, rare], home, 11)
        ratio("search, a rare word", own, base, 1.5, "rg")
        firsts = []
        for _ in range(ROUNDS):
            with Terminal([TOOLFOLD, "search", "--all", "return"], home) as picker:
                firsts.append(picker.wait_for("▌"))
        ratio("search, a word in all, first hits", statistics.median(firsts), base, 1.5, "rg")
    if is_installed("fast-resume"):
        indexed: Command = ["fast-resume", "--list", "zanzibar"]
        cold, warm, own = wall_times([[*indexed, "--rebuild"], indexed, rare], home, 3)
        ratio("fast-resume, building its index", cold, own, None, "ours")
        ratio("fast-resume, with its index", warm, own, None, "ours")


def says(home: Path, conversation: str, status: str) -> None:
    """Writes Claude Code's status file, with this process in the agent's place."""
    fields = {"pid": os.getpid(), "sessionId": conversation, "status": status}
    (home / ".claude/sessions").mkdir(exist_ok=True)
    (home / ".claude/sessions/1.json").write_text(json.dumps(fields))


def add_message(log: Path, role: str, text: str) -> None:
    message = {"role": role, "content": [{"type": "text", "text": text}]}
    with log.open("a") as out:
        out.write(json.dumps({"type": role, "sessionId": log.stem, "message": message}) + "\n")


def bench_watch() -> None:
    home = inputs.many_logs(FOLDER, 20_000)
    (base,) = wall_times([[TOOLFOLD, "list", "--all"]], home, 3)
    for name, flags in [("watch", []), ("watch of all", ["--since", "9y"])]:
        command: Command = [TOOLFOLD, "watch", *flags]
        says(home, "", "idle")
        (home / ".claude/projects/-project-0/00000000.jsonl").touch()
        with Terminal(command, home) as watch:
            first = watch.wait_for("claude")
            ratio(f"{name}, 20,000 logs, first rows", first, base, 0.33, "list")
            used = -1.0
            while watch.cpu_seconds() - used > 0.1:
                used = watch.cpu_seconds()
                watch.drain(3)
            # Long enough to hold a survey of all logs.
            used = watch.cpu_seconds()
            watch.drain(90)
            report(f"{name}, idle", (watch.cpu_seconds() - used) / 90 * 100, "% CPU", 1)
            report(f"{name}, memory", watch.peak_mib(), " MiB", 40)
            delays = []
            for number in range(19_990, 19_995):
                old = home / f".claude/projects/-project-{number % 200}/{number:08}.jsonl"
                kept, began = (old.read_bytes(), old.stat().st_mtime), time.perf_counter()
                says(home, old.stem, "waiting")
                add_message(old, "user", "Go on")
                watch.wait_for("\a")
                delays.append(time.perf_counter() - began)
                says(home, "", "idle")
                old.write_bytes(kept[0])
                os.utime(old, (kept[1], kept[1]))
                watch.drain(2)
            report(f"{name}, an old log begins to wait, at worst", max(delays), " s", 1)

    log = FOLDER / "growing/.claude/projects/-project/long.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(inputs.log(FOLDER, 100), log)
    says(home := FOLDER / "growing", "long", "idle")
    with Terminal([TOOLFOLD, "watch"], home) as watch:
        watch.wait_for("changed")
        watch.drain(1)
        before = watch.bytes_read()
        for _ in range(3):
            for role, status in [("user", "busy"), ("assistant", "idle")]:
                says(home, "long", status)
                add_message(log, role, "And one more")
                watch.drain(2)
        report(
            "watch, read for 3 more turns of 100 MB", (watch.bytes_read() - before) / 1e6, " MB", 10
        )
    log.unlink()


def client(name: str, *flags: str) -> Terminal:
    agent = [sys.executable, str(inputs.HERE / "flood_agent.py"), *flags]
    command: Command = [TOOLFOLD, "chat", "--", *agent]
    terminal = Terminal(
        ["wisp", "--agent", shlex.join(agent)] if name == "wisp" else command, FOLDER
    )
    terminal.drain(1.5)
    return terminal


def send_prompt(terminal: Terminal) -> None:
    terminal.press("go")
    terminal.drain(0.1)
    terminal.press("\r")


def flood_cpu(name: str) -> float:
    with client(name, "-n", "2000") as terminal:
        send_prompt(terminal)
        terminal.wait_for("END-OF-TURN")
        terminal.drain(0.2)
        return terminal.cpu_seconds()


def bench_chat() -> None:
    names = ["toolfold", "wisp"] if is_installed("wisp") else ["toolfold"]
    rounds = [[flood_cpu(name) for name in names] for _ in range(3)]
    own, *peer = map(statistics.median, zip(*rounds, strict=True))
    report("chat, CPU for 2,000 calls", own * 1e3, " ms", None)
    if peer:
        ratio("chat, CPU for 2,000 calls", own, peer[0], 0.25, "wisp")
    with client("toolfold", "-n", "20000", "--rate", "2000") as chat:
        idle = chat.key_echo()
        report("chat, idle", chat.peak_mib(), " MiB", 15)
        send_prompt(chat)
        chat.drain(0.5)
        ratio("chat, key echo at 2,000 calls a second", chat.key_echo(), idle, 5, "idle")
        chat.wait_for("END-OF-TURN")
        chat.drain(0.5)
        ratio("chat, key echo after 20,000 calls", chat.key_echo(), idle, 2, "idle")
        report("chat, after 20,000 calls", chat.peak_mib(), " MiB", 40)


def main() -> None:
    parts = {
        "print": bench_print,
        "summary": bench_summary,
        "review": bench_review,
        "export": bench_export,
        "formats": bench_formats,
        "view": bench_view,
        "list": bench_list,
        "search": bench_search,
        "watch": bench_watch,
        "chat": bench_chat,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="run just this part")
    parser.add_argument("--logs", type=Path, help="measure on the logs in this folder")
    arguments = parser.parse_args()
    build = ["cargo", "build", "--release", "--locked", "--target-dir", str(ROOT / "target")]
    if "TOOLFOLD_PROGRAM" not in os.environ:
        subprocess.run(build, cwd=ROOT, check=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    if arguments.logs:
        bench_real(arguments.logs.resolve())
    for name in arguments.only or ([] if arguments.logs else parts):
        parts[name]()


if __name__ == "__main__":
    main()
