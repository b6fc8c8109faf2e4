"""Runs a program, with pipes or in a terminal, and measures it. Linux only: it reads /proc."""

from __future__ import annotations

import fcntl
import os
import pty
import resource
import select
import signal
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]

PATIENCE = 120.0
# What programs ask a terminal before they draw, and its answers.
QUERIES = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}


def environment(home: Path) -> dict[str, str]:
    path = os.environ["PATH"]
    return {"HOME": str(home), "PATH": path, "TERM": "xterm-256color", "LANG": "C.UTF-8"}


class Time(NamedTuple):
    wall: float
    cpu: float
    """User and system time, of all threads."""


def time_of(command: Command, home: Path) -> Time:
    def now() -> Time:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Time(time.perf_counter(), usage.ru_utime + usage.ru_stime)

    start, quiet = now(), subprocess.DEVNULL
    subprocess.run(command, stdout=quiet, stderr=quiet, env=environment(home), cwd=home, check=True)
    end = now()
    return Time(end.wall - start.wall, end.cpu - start.cpu)


def times(commands: Sequence[Command], home: Path, rounds: int) -> list[Time]:
    """Each command's medians. They take turns, so that a busy moment hits them all."""
    runs = [[time_of(command, home) for command in commands] for _ in range(rounds)]
    return [
        Time(statistics.median(run.wall for run in own), statistics.median(run.cpu for run in own))
        for own in zip(*runs, strict=True)
    ]


def wall_times(commands: Sequence[Command], home: Path, rounds: int) -> list[float]:
    return [taken.wall for taken in times(commands, home, rounds)]


def peak_mib(command: Command, home: Path) -> float:
    """By GNU time, since a child of this process would inherit its peak."""
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=environment(home),
        check=True,
    )
    return int(done.stderr.split()[-1]) / 1024


class Terminal:
    """A program in a terminal of 100 by 40, whose output is read as fast as it comes."""

    def __init__(self, command: Command, home: Path) -> None:
        self.fd, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 100, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=other,
            stdout=other,
            stderr=other,
            env=environment(home),
            cwd=home,
        )
        os.close(other)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.fd)

    def press(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def read(self, timeout: float) -> bytes:
        if not select.select([self.fd], [], [], max(timeout, 0))[0]:
            return b""
        output = os.read(self.fd, 1 << 16)
        for query, answer in QUERIES.items():
            os.write(self.fd, answer * output.count(query))
        return output

    def drain(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.read(end - time.perf_counter())

    def wait_for(self, text: str) -> float:
        """The time since the program was started."""
        seen, end = b"", time.perf_counter() + PATIENCE
        while text.encode() not in seen:
            if time.perf_counter() > end:
                raise TimeoutError(f"{self.process.args!r} never showed {text!r}")
            seen = seen[-200:] + self.read(1)
        return time.perf_counter() - self.started

    def reaction(self, keys: str, text: str) -> float:
        pressed = time.perf_counter() - self.started
        self.press(keys)
        return self.wait_for(text) - pressed

    def key_echo(self) -> float:
        """The median of 32 keys. Each is a letter that has not been on the screen."""
        times = []
        for letter in map(chr, range(0x430, 0x450)):
            times.append(self.reaction(letter, letter))
            self.press("\x7f")
            self.drain(0.047)
        return statistics.median(times)

    def cpu_seconds(self) -> float:
        """Of all its threads, and none of its children."""
        stats = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(path.read_text().split()[0]) for path in stats) / 1e9

    def bytes_read(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/io").read_text().split()[1])

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024
