"""Tests the Windows program, under Wine on other systems. Usage: windows.py TOOLFOLD.EXE

The logs are real ones from Linux, moved to a folder of Windows. That must change nothing but paths.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from urllib.parse import quote

TESTS = Path(__file__).resolve().parent
PROGRAM = Path(sys.argv[1]).resolve()
NEEDS_WINE = sys.platform != "win32"
COMMAND = ["wine", str(PROGRAM)] if NEEDS_WINE else [str(PROGRAM)]

SCRATCH = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
DRIVE = Path(SCRATCH.name).resolve() / "drive_c"
HOME = DRIVE / "users/Zoë"
PROJECT = HOME / "project"

RECORDED_PATH = re.compile(r"(file://)?/home/dev/(?:shop|ledger)\b([\w./-]*)")


def as_windows(path: Path) -> str:
    return "C:\\" + str(path.relative_to(DRIVE)).replace("/", "\\") if NEEDS_WINE else str(path)


ENVIRONMENT = {name: os.environ[name] for name in ["PATH", "SYSTEMROOT"] if name in os.environ} | {
    "HOME": SCRATCH.name,
    "LANG": "C.UTF-8",
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=",  # Wine would offer to download these.
    "WINEPREFIX": SCRATCH.name,
    "USER": HOME.name,  # Wine makes USERPROFILE from this.
    "USERPROFILE": as_windows(HOME),
}


def setUpModule() -> None:
    if NEEDS_WINE:
        subprocess.run(["wineboot", "--init"], env=ENVIRONMENT, check=True)
        subprocess.run(["wineserver", "--wait"], env=ENVIRONMENT, check=True)
        # Otherwise each run starts Wine anew.
        subprocess.run(["wineserver", "--persistent"], env=ENVIRONMENT, check=True)
        subprocess.run(["wineboot"], env=ENVIRONMENT, check=True)
    (PROJECT / "src").mkdir(parents=True)
    (PROJECT / ".git").mkdir()
    (PROJECT / ".git/HEAD").touch()


def tearDownModule() -> None:
    if NEEDS_WINE:
        subprocess.run(["wineserver", "--kill"], env=ENVIRONMENT)
    SCRATCH.cleanup()


def run(*words: str, folder: Path = PROJECT, log: str = "") -> tuple[int, str]:
    result = subprocess.run(
        [*COMMAND, *words], cwd=folder, env=ENVIRONMENT, input=log.encode(), capture_output=True
    )
    return result.returncode, result.stdout.decode()


def moved(value: object, key: str = "") -> object:
    """A record as it would be on Windows. Commands keep their slashes, as under Git Bash."""

    def path(match: re.Match[str]) -> str:
        slashed = as_windows(PROJECT).replace("\\", "/") + match[2]
        if match[1]:
            return "file:///" + quote(slashed, safe="/:")
        return slashed if key in ("command", "cmd") else slashed.replace("/", "\\")

    if isinstance(value, dict):
        return {str(moved(name)): moved(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [moved(item, key) for item in value]
    if not isinstance(value, str) or not RECORDED_PATH.search(value):
        return value
    try:
        return json.dumps(moved(json.loads(value)))
    except ValueError:
        return RECORDED_PATH.sub(path, value)


def moved_log(log: Path) -> str:
    lines = log.read_bytes().splitlines()
    return "".join(
        json.dumps(moved(json.loads(line)), ensure_ascii=False) + "\r\n" for line in lines
    )


def without_directory(text: str) -> str:
    slashed = re.sub(r"\\+", "/", text)
    return RECORDED_PATH.sub(r"DIR\2", slashed).replace(
        as_windows(PROJECT).replace("\\", "/"), "DIR"
    )


class MovedLogs(unittest.TestCase):
    maxDiff = None

    def assert_unchanged(self, *words: str) -> None:
        logs = sorted(TESTS.glob("churn/*.log.jsonl"))
        self.assertTrue(logs)
        for log in logs:
            with self.subTest(log.name):
                status, original = run(*words, log=log.read_bytes().decode())
                self.assertTrue(original)
                (PROJECT / "a log.jsonl").write_bytes(moved_log(log).encode())
                moved_status, text = run(*words, r"..\project\a log.jsonl")
                self.assertEqual(moved_status, status)
                if words == ("diff",):
                    self.assertEqual(text, original)
                self.assertEqual(without_directory(text), without_directory(original))

    def test_print_draws_the_same(self) -> None:
        self.assert_unchanged("print", "--width=1000")

    def test_summary_says_the_same(self) -> None:
        self.assert_unchanged("summary", "--width=1000")

    def test_diff_gives_the_same_patch(self) -> None:
        self.assert_unchanged("diff")


class Mishaps(unittest.TestCase):
    def test_a_closed_pipe_is_a_quiet_success(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as closed:
            result = subprocess.run(
                [*COMMAND, "demo"], env=ENVIRONMENT, stdout=closed, stderr=subprocess.PIPE
            )
        self.assertEqual((result.returncode, result.stderr), (0, b""))

    def test_a_directory_is_called_one(self) -> None:
        result = subprocess.run(
            [*COMMAND, "src"], cwd=PROJECT, env=ENVIRONMENT, capture_output=True
        )
        self.assertIn(b"src is a directory", result.stderr)


class SavedLogs(unittest.TestCase):
    agents = ["claude", "codex", "copilot", "pi", "qwen"]

    @classmethod
    def setUpClass(cls) -> None:
        dashed = re.sub(r"[^A-Za-z0-9]", "-", as_windows(PROJECT))
        for_pi = re.sub(r"[\\:]", "-", as_windows(PROJECT))
        places = [
            f".claude/projects/{dashed}/one.jsonl",
            ".codex/sessions/2026/01/01/rollout-2026-01-01T00-00-00-two.jsonl",
            ".copilot/session-state/three/events.jsonl",
            f".pi/agent/sessions/--{for_pi}--/four.jsonl",
            f".qwen/projects/{dashed.lower()}/chats/five.jsonl",
        ]
        for agent, place in zip(cls.agents, places, strict=True):
            (HOME / place).parent.mkdir(parents=True)
            (HOME / place).write_bytes(moved_log(TESTS / f"churn/{agent}.log.jsonl").encode())

    def found(self, *words: str, folder: Path = PROJECT) -> list[str]:
        lines = run(*words, "--json", folder=folder)[1].splitlines()
        return sorted({json.loads(line)["agent"] for line in lines})

    def test_search_covers_the_directory_or_its_repository(self) -> None:
        self.assertEqual(self.found("search", "inventory"), self.agents)
        self.assertEqual(self.found("search", "inventory", folder=PROJECT / "src"), self.agents)
        self.assertEqual(run("search", "inventory", folder=HOME), (1, ""))

    def test_a_changed_file_is_found_by_any_spelling(self) -> None:
        whole = as_windows(PROJECT / "stock/inventory.py")
        for path in r"src\..\stock/inventory.py", whole, whole.upper(), rf"\\?\{whole}":
            with self.subTest(path):
                self.assertEqual(self.found("list", "--changed", path), self.agents)

    def test_a_listed_path_or_id_names_its_conversation(self) -> None:
        listed = [json.loads(line) for line in run("list", "--json")[1].splitlines()]
        self.assertEqual(len(listed), len(self.agents))
        for conversation in listed:
            with self.subTest(conversation["agent"]):
                self.assertNotIn("/", conversation["path"])
                patch = run("diff", conversation["path"])[1]
                self.assertIn("+++ b/stock/inventory.py\n", patch)
                self.assertEqual(run("diff", conversation["id"])[1], patch)

    def test_a_database_is_read(self) -> None:
        shutil.copytree(TESTS / "homes/churn/.local", HOME / ".local")
        self.addCleanup(shutil.rmtree, HOME / ".local")
        self.assertIn("kilo", self.found("search", "--all", "inventory"))
        self.assertNotIn("/kilo", run("list", "--all")[1])

    def test_a_compressed_log_is_read(self) -> None:
        shutil.copy(TESTS / "awkward/zstd.zst", PROJECT)
        self.assertIn("An old answer.", run("zstd.zst")[1])

    def test_an_export_replaces_a_file_and_masks_the_home_directory(self) -> None:
        (PROJECT / "page.html").write_text("old")
        self.assertEqual(run("export", "-o", r".\page.html")[0], 0)
        page = (PROJECT / "page.html").read_text("utf-8")
        self.assertIn("inventory.py", page)
        self.assertNotIn(HOME.name, page)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
