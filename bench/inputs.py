"""Builds the benchmark's inputs once, and keeps them."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from programs import environment

HERE = Path(__file__).resolve().parent
RECORDINGS = HERE.parent / "tests/recordings"
# The start of every kind of id in the recordings.
IDS = re.compile(
    r"\b(?:call|toolu|msg|prt)_(?=\w*\d)|__call_"
    r'|[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)|(?<=[iI]d":")[0-9a-f]{8}(?=")'
)


def log(folder: Path, megabytes: int, *flags: str) -> Path:
    path = folder / f"{megabytes}{''.join(flags)}.jsonl"
    if not path.exists():
        with path.with_suffix(".part").open("wb") as out:
            command = [sys.executable, str(HERE / "gen_log.py"), str(megabytes), *flags]
            subprocess.run(command, stdout=out, check=True)
        path.with_suffix(".part").rename(path)
    return path


def repeated(folder: Path, name: str, megabytes: int) -> Path:
    """A real recording, over and over with new ids."""
    path = folder / name.replace("/", "-")
    if not path.exists():
        text = (RECORDINGS / name).read_text()
        template = IDS.sub(lambda found: found[0] + "\0", text)
        rounds = range(megabytes * 1_000_000 // len(text))
        path.write_text("".join(template.replace("\0", f"{number}x") for number in rounds))
    return path


def joined_by_agent(folder: Path, logs: Path, toolfold: Path) -> dict[str, Path]:
    """One file for each agent, with those of its logs under `logs` that jq can parse."""
    joined: dict[str, Path] = {}
    for path in sorted(logs.rglob("*.jsonl")):
        summary, parsed = (
            subprocess.run(command, capture_output=True, env=environment(folder), check=False)
            for command in ([str(toolfold), "summary", "--json", str(path)], ["jq", "0", str(path)])
        )
        if summary.returncode == parsed.returncode == 0:
            agent = json.loads(summary.stdout).get("agent", "ACP")
            mode = "ab" if agent in joined else "wb"
            with joined.setdefault(agent, folder / f"real-{agent}.jsonl").open(mode) as out:
                out.write(path.read_bytes() + b"\n")
    return joined


def changed_repository(folder: Path, files: int) -> tuple[Path, Path]:
    """A repository with so many changed files of 200 lines, and the log that edited them."""
    project, path = folder / "repository", folder / "repository.jsonl"
    if path.exists():
        return project, path
    records: list[dict[str, object]] = []

    def say(role: str, content: object, **more: object) -> None:
        message = {"id": f"m{len(records)}", "role": role, "content": content}
        head = {"type": role, "sessionId": "s", "uuid": str(len(records)), "cwd": str(project)}
        records.append({**head, "message": message, **more})

    def call(name: str, arguments: dict[str, str], output: str, **more: object) -> None:
        own = f"toolu_{len(records)}"
        say("assistant", [{"type": "tool_use", "id": own, "name": name, "input": arguments}])
        say("user", [{"type": "tool_result", "tool_use_id": own, "content": output}], **more)

    texts = {
        project / f"part{file % 20}/module{file}.py": [
            f"value_{line} = compute({file}, {line}, scale={line % 7})" for line in range(200)
        ]
        for file in range(files)
    }
    for file, lines in texts.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(lines) + "\n")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start", "--allow-empty"]):
        subprocess.run([*git, *words], cwd=project, env=environment(folder), check=True)
    say("user", "Round the values")
    for file, lines in texts.items():
        before, old = file.read_text(), lines[100:105]
        new = [line.replace("compute", "rounded") for line in old]
        sides = [(" ", lines[97:100]), ("-", old), ("+", new), (" ", lines[105:108])]
        hunk: dict[str, object] = {"oldStart": 98, "oldLines": 11, "newStart": 98, "newLines": 11}
        hunk["lines"] = [sign + line for sign, side in sides for line in side]
        result = {"filePath": str(file), "originalFile": before, "structuredPatch": [hunk]}
        edit = {"file_path": str(file), "old_string": "\n".join(old), "new_string": "\n".join(new)}
        call("Read", {"file_path": str(file)}, before)
        call("Edit", edit, "The file has been updated.", toolUseResult=result)
        file.write_text(before.replace(edit["old_string"], edit["new_string"]))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return project, path


def million_lines(folder: Path) -> Path:
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "seq"}}
    output = "".join(f"line-{number}\n" for number in range(1_000_000))
    result = {"type": "tool_result", "tool_use_id": "1", "content": output}
    records = [
        {"type": kind, "session_id": "s", "message": {"content": [block]}}
        for kind, block in [("assistant", call), ("user", result)]
    ]
    path = folder / "million.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def saved_logs(home: Path, count: int) -> list[Path]:
    """Logs of a megabyte each, where Claude Code would keep them. They are links to one file."""
    project = home / ".claude/projects/-project"
    project.mkdir(parents=True, exist_ok=True)
    paths = [project / f"{number}.jsonl" for number in range(count)]
    for path in paths:
        if not path.exists():
            os.link(log(home, 1), path)
    return paths


def many_logs(folder: Path, count: int) -> Path:
    """A home with that many short logs in 200 projects, a tenth of an hour apart."""
    home = folder / f"many-{count}"
    if not home.exists():
        text, now = (RECORDINGS / "claude/fix-bug.log.jsonl").read_bytes(), time.time()
        for number in range(count):
            path = home / f".claude/projects/-project-{number % 200}/{number:08}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
            os.utime(path, (now - number * 360, now - number * 360))
    return home


def searched_logs(home: Path, count: int) -> Path:
    """A home with that many separate logs of a megabyte. One has a rare word at its end."""
    own = home / f"search-{count}"
    project = own / ".claude/projects/-project"
    if not project.exists():
        project.mkdir(parents=True)
        text = log(home, 1).read_bytes()
        for number in range(count):
            rare = text.replace(b"END-OF-LOG", b"zanzibar") if number == count // 2 else text
            (project / f"{number}.jsonl").write_bytes(rare)
    return own
