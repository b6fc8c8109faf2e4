"""Tests that the npm launcher is not noticed. Usage: launcher_test.py PROGRAM

Each test runs twice: with the Node on the PATH as it is, and without its `process.execve`.
"""

import fcntl
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
RECORDING = HERE.parent.parent / "tests/recordings/codex/extras.log.jsonl"
PLATFORM = subprocess.check_output(
    ["node", "--print", "`${process.platform}-${process.arch}`"], text=True
).strip()
PROGRAM = Path(sys.argv[1]).resolve()

# How long a test waits before it gives up. None takes this long to pass.
PATIENCE = 60

LEAVE_FULL_SCREEN, SHOW_CURSOR = "\x1b[?1049l", "\x1b[?25h"


class Shell:
    """An interactive shell in a terminal, for its job control."""

    def __init__(self, environment: dict[str, str]) -> None:
        self.id, self.terminal = pty.fork()
        if self.id == 0:
            os.execvpe("bash", ["bash", "--norc", "-i"], environment | {"PS1": "ready> "})
        termios.tcsetwinsize(self.terminal, (24, 100))
        self.unread = b""
        self.shows("ready> ")

    def press(self, keys: str) -> None:
        os.write(self.terminal, keys.encode())

    def shows(self, text: str) -> str:
        """Waits for the text, and returns what came before it."""
        while text.encode() not in self.unread:
            if not select.select([self.terminal], [], [], PATIENCE)[0]:
                raise AssertionError(f"{text!r} does not come after {self.unread!r}")
            self.unread += os.read(self.terminal, 65536)
        before, _, self.unread = self.unread.partition(text.encode())
        return before.decode()

    def resume(self) -> None:
        """Waits until the job is stopped, and brings it back."""
        self.shows("Stopped")
        self.shows("ready> ")
        self.press("fg\n")
        self.shows("toolfold")

    def status(self) -> str:
        """Waits until the job has ended."""
        self.shows("ready> ")
        self.press("echo status=$?.\n")
        self.shows("status=$?.")
        self.shows("status=")
        return self.shows(".")

    def close(self) -> None:
        os.close(self.terminal)
        os.waitpid(self.id, 0)


class Launcher(unittest.TestCase):
    preload = ""

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        package = self.home / "node_modules/toolfold"
        self.program = self.home / f"node_modules/toolfold-{PLATFORM}/toolfold"
        for folder in package, self.program.parent:
            folder.mkdir(parents=True)
        self.launcher = shutil.copy(HERE / "toolfold.js", package / "toolfold")
        self.manifest = package / "package.json"
        self.manifest.write_text(json.dumps({"optionalDependencies": {f"toolfold-{PLATFORM}": ""}}))
        (self.home / "preload.js").write_text(self.preload)
        self.environment = {
            "HOME": str(self.home),
            "NODE_OPTIONS": f"--require={self.home}/preload.js",
            "PATH": f"{package}:{os.environ['PATH']}",
            "TERM": "xterm",
        }

    def stand_in(self, script: str) -> None:
        self.program.write_text(f"#!/bin/sh\n{script}\n")
        self.program.chmod(0o755)

    def start(self, *words: str, descriptors: tuple[int, ...] = ()) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        launcher = subprocess.Popen(
            [self.launcher, *words],
            env=self.environment,
            pass_fds=descriptors,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
        )
        self.enterContext(launcher)
        self.addCleanup(launcher.kill)
        return launcher

    def end(self, launcher: subprocess.Popen[str], text: str = "") -> tuple[int, str, str]:
        out, errors = launcher.communicate(text, PATIENCE)
        return launcher.returncode, out, errors

    def shell(self, line: str) -> Shell:
        shell = Shell(self.environment)
        self.addCleanup(shell.close)
        shell.press(f"{line}\n")
        return shell

    def test_arguments_streams_and_the_status_pass(self) -> None:
        self.stand_in('printf "[%s]" "$@"; cat; echo warning >&2; exit 3')
        result = self.end(self.start("--version", "a b", "", "$é"), "input")
        self.assertEqual(result, (3, "[--version][a b][][$é]input", "warning\n"))

    def test_a_signal_reaches_the_program_which_chooses_the_status(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT:
            with self.subTest(number.name):
                self.stand_in(f"trap 'exit 7' {number.name[3:]}; echo; while :; do sleep 0.1; done")
                launcher = self.start()
                assert launcher.stdout
                launcher.stdout.readline()
                launcher.send_signal(number)
                self.assertEqual(self.end(launcher), (7, "", ""))

    def test_death_by_a_signal_is_the_launchers_too(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL, signal.SIGUSR1:
            with self.subTest(number.name):
                self.stand_in(f"kill -s {number.name[3:]} $$")
                self.assertEqual(self.end(self.start()), (-number, "", ""))

    def test_a_closed_pipe_is_a_quiet_success(self) -> None:
        self.program.symlink_to(PROGRAM)
        launcher = self.start()
        assert launcher.stdout
        launcher.stdout.close()
        launcher.stdout = None
        status, _, errors = self.end(launcher, RECORDING.read_text("utf-8"))
        self.assertEqual((status, errors), (0, ""))

    def test_a_descriptor_that_an_argument_names_stays_open(self) -> None:
        self.stand_in('cat "$1"')
        (self.home / "log").write_text("text")
        with open(self.home / "log") as log:
            number = fcntl.fcntl(log, fcntl.F_DUPFD, 11)
        self.addCleanup(os.close, number)
        launcher = self.start(f"/dev/fd/{number}", descriptors=(number,))
        self.assertEqual(self.end(launcher), (0, "text", ""))

    def test_ctrl_z_stops_a_program_that_does_not_handle_it(self) -> None:
        self.stand_in('echo begun; read -r word; echo "got $word"; exit 5')
        shell = self.shell("toolfold")
        shell.shows("begun")
        shell.press("\x1a")
        shell.resume()
        shell.press("this\n")
        shell.shows("got this")
        self.assertEqual(shell.status(), "5")

    def test_ctrl_z_leaves_the_viewer_and_fg_returns_to_it(self) -> None:
        self.program.symlink_to(PROGRAM)
        shell = self.shell(f"toolfold view '{RECORDING}'")
        shell.shows("✓")
        shell.press("\x1a")
        shell.shows(LEAVE_FULL_SCREEN)
        shell.resume()
        shell.shows("✓")
        shell.press("q")
        self.assertEqual(shell.status(), "0")

    def test_ctrl_z_lets_a_live_drawing_tidy_up_first(self) -> None:
        self.program.symlink_to(PROGRAM)
        shell = self.shell(f"cat '{RECORDING}' - | toolfold")
        shell.shows("✓")
        shell.press("\x1a")
        shell.shows(SHOW_CURSOR)
        shell.resume()
        shell.press("\x04")
        self.assertEqual(shell.status(), "0")

    def test_ctrl_c_ends_a_live_drawing(self) -> None:
        self.program.symlink_to(PROGRAM)
        shell = self.shell(f"(trap '' INT; cat '{RECORDING}' -) | toolfold")
        shell.shows("✓")
        shell.press("\x03")
        shell.shows(SHOW_CURSOR)
        shell.press("\x04")
        self.assertEqual(shell.status(), "130")

    def test_a_missing_platform_package_is_named(self) -> None:
        status, _, errors = self.end(self.start())
        self.assertEqual(status, 1)
        self.assertIn(f"toolfold-{PLATFORM}, which holds the program, is not installed", errors)

    def test_a_platform_without_a_package_is_named(self) -> None:
        self.manifest.write_text('{"optionalDependencies": {}}')
        problem = f"toolfold: there is no package for {PLATFORM}; build it from source with Cargo\n"
        self.assertEqual(self.end(self.start()), (1, "", problem))

    def test_a_program_that_cannot_run_is_named(self) -> None:
        self.program.touch()
        status, _, errors = self.end(self.start())
        self.assertEqual(status, 1)
        self.assertIn("toolfold is not executable", errors)


class LauncherWithoutExecve(Launcher):
    preload = "delete process.execve;"


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
