#!/usr/bin/env python3
"""Takes an agent's own interface through its states in tmux, and checks what `toolfold watch` says.

    through_states.py --script AGENT    prints the model's script
    through_states.py AGENT             runs inside with-agent, with toolfold at /home/toolfold

Only this test reads the agent's screen, to know what the right state is.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TOOLFOLD = "/home/toolfold"
SOCKET = "/home/dev/tmux"
CHANGES = Path("/home/dev/changes.jsonl")
PATIENCE = 150
SLOW = "touch began; until test -e go; do sleep 0.2; done"
RECALL = f"{TOOLFOLD} search --json --limit 3 --in answers walrus"
APPROVAL = {
    "claude": "Do you want to proceed",
    "codex": "Would you like to run",
    "copilot": "Do you want to run",
    "qwen": "Allow execution",
}


def call(number: int, name: str, arguments: Json | str) -> Json:
    return {
        "calls": [{"id": f"call_{number}", "name": name, "input": arguments, "args": arguments}]
    }


def shell(agent: str, number: int, command: str) -> Json:
    if agent == "codex":
        asked = {
            "cmd": command,
            "sandbox_permissions": "require_escalated",
            "justification": "May I?",
            "yield_time_ms": 30000,
        }
        return call(number, "exec", f"text(await tools.exec_command({json.dumps(asked)}));")
    name = {"claude": "Bash", "copilot": "bash", "qwen": "run_shell_command"}[agent]
    return call(number, name, {"command": command, "description": "Run it"})


def question(agent: str, number: int) -> Json:
    ways = ["Half up", "Half even"]
    if agent == "copilot":
        schema = {"properties": {"way": {"type": "string", "title": "Way", "enum": ways}}}
        return call(number, "ask_user", {"message": "Which rounding?", "requestedSchema": schema})
    options = [{"label": way, "description": "A way"} for way in ways]
    asked: Json = {"question": "Which rounding?", "header": "Rounding", "options": options}
    asked |= {"id": "rounding"} if agent == "codex" else {"multiSelect": False}
    names = {"claude": "AskUserQuestion", "codex": "request_user_input"}
    return call(number, names.get(agent, "ask_user_question"), {"questions": [asked]})


def script(agent: str) -> Json:
    threads = {
        "Run the slow job": [shell(agent, 1, "sh slow.sh"), {"text": "The walrus is through."}],
        "Recall that animal": [shell(agent, 2, "sh recall.sh"), {"text": "Recalled."}],
        "Remove the notes": [shell(agent, 3, "rm -f README.md"), {"text": "Went on."}],
        "Ask me something": [question(agent, 4), {"text": "Noted."}],
        "Ask me once more": [question(agent, 5), {"text": "Never said."}],
    }
    return {"prompts": [{"prompt": k, "user": k, "turns": turns} for k, turns in threads.items()]}


def tmux(*words: str) -> str:
    return subprocess.check_output(["tmux", "-u", "-S", SOCKET, *words], text=True)


def screen() -> str:
    return tmux("capture-pane", "-p", "-t", "agent")


def press(*keys: str) -> None:
    for key in keys:
        # An interface takes keys that come at once for a paste, or ignores them in a new dialog.
        time.sleep(1.5)
        tmux("send-keys", "-t", "agent", key)


def until(what: str, holds: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > end:
            sys.exit(f"never {what}; toolfold said {states()}\n{screen()}")
        time.sleep(0.3)


def shows(text: str) -> None:
    until(f"showed {text!r}", lambda: text in screen())


def states() -> list[str]:
    return [json.loads(line)["state"] for line in CHANGES.read_text().split("\n")[:-1]]


def becomes(state: str, *on_the_way: str) -> None:
    """`watch` comes to this state by no other than these, and `list` agrees."""
    until(f"became {state}", lambda: states()[-1:] == [state])
    listed = json.loads(subprocess.check_output([TOOLFOLD, "list", "--json"]))
    seen = states()[len(CHECKED) :]
    print(f"{seen} {listed.get('open_call', '')}", flush=True)
    if listed["state"] != state or not set(seen) <= {state, *on_the_way}:
        sys.exit(f"wanted {state}, but watch said {seen} and list {listed['state']}\n{screen()}")
    CHECKED.extend(seen)


CHECKED: list[str] = []


def send(prompt: str) -> None:
    """An interface that is busy drawing can lose an Enter."""
    press(prompt)
    for _ in range(5):
        press("Enter")
        for _ in range(50):
            if len(states()) > len(CHECKED):
                return
            time.sleep(0.3)


def start(agent: str) -> None:
    home, here = Path.home(), str(Path.cwd())
    if agent == "claude":
        settings = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {here: {"hasTrustDialogAccepted": True}},
        }
        (home / ".claude.json").write_text(json.dumps(settings))
    if agent == "copilot":
        (home / ".copilot").mkdir(exist_ok=True)
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [here]}))
    Path("slow.sh").write_text(SLOW)
    Path("recall.sh").write_text(f"{RECALL} > recalled")
    tmux("-f", "/dev/null", "new-session", "-d", "-s", "agent", "-x", "120", "-y", "50")
    tmux("set-option", "-g", "remain-on-exit", "on")
    tmux("respawn-pane", "-k", "-t", "agent", "env", f"PATH={os.environ['PATH']}", agent)
    if agent == "claude":
        shows("Make auto mode your default")
        press("Escape")
    ready = {"claude": "for shortcuts", "codex": "for shortcuts", "copilot": "commands"}
    shows(ready.get(agent, "Type your message"))


def kill_agent(spared: set[int]) -> None:
    """The rig has its own processes, so all that are new here are the agent's."""
    for pid in processes() - spared:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            continue


def processes() -> set[int]:
    return {int(path.name) for path in Path("/proc").glob("[0-9]*")}


def run(agent: str) -> None:
    if Path(__file__).parent != Path("/home/dev/tools"):
        sys.exit("this runs only inside with-agent")
    subprocess.Popen([TOOLFOLD, "watch", "--json"], stdout=CHANGES.open("w"))
    spared = processes()
    start(agent)
    spared.add(int(tmux("display-message", "-p", "#{pid}")))

    send("Run the slow job")
    shows(APPROVAL[agent])
    becomes("waiting", "working")
    press("Enter")
    until("began", Path("began").exists)
    becomes("working")
    Path("go").touch()
    shows("The walrus is through.")
    becomes("done")

    send("Recall that animal")
    shows(APPROVAL[agent])
    press("Enter")
    shows("Recalled.")
    becomes("done", "working", "waiting")
    if json.loads(Path("recalled").read_text())["turn"] != 1:
        sys.exit("the agent's shell did not find its own first turn")

    send("Remove the notes")
    shows(APPROVAL[agent])
    becomes("waiting", "working")
    press("Escape")
    until("ended", lambda: states()[-1] in ("done", "stopped"))
    becomes("done" if "Went on." in screen() else "stopped", "working")

    if agent == "codex":
        press("/plan", "Enter")
    send("Ask me something")
    shows("Half even")
    becomes("waiting", "working")
    press("Enter")
    shows("Noted.")
    # On a busy machine, Qwen Code logs the answer only after its title has gone back to rest.
    becomes("done", "working", *(["waiting"] if agent == "qwen" else []))

    send("Ask me once more")
    becomes("waiting", "working")
    shows("Half even")
    time.sleep(3)
    kill_agent(spared)
    becomes("stopped")


if __name__ == "__main__":
    if sys.argv[1] == "--script":
        print(json.dumps(script(sys.argv[2])))
    else:
        run(sys.argv[1])
