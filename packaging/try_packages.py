"""Installs each package of dist/ outside the checkout, with no Rust and an empty HOME, and runs it.

scripts/check-release runs this, with the tools of requirements.txt on the PATH. The arguments
are logs to draw, besides a recording from the tests.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

from assemble import DIST, NOTICES, PROGRAM, ROOT, VERSION

RECORDING = ROOT / "tests/recordings/codex/extras.log.jsonl"
OLDEST_GLIBC = (2, 17)
IS_WINDOWS = sys.platform == "win32"

Command = list[str | Path]


def expect(holds: object, problem: str) -> None:
    if not holds:
        sys.exit(f"check-release: {problem}")


def packages(pattern: str) -> list[Path]:
    found = sorted(DIST.glob(pattern))
    expect(found, f"dist/ has no {pattern}; run scripts/release first")
    return found


def wheel() -> Path:
    return packages("*.whl")[0]


class User:
    """Someone with Python and Node, and nothing else."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.path = os.pathsep.join(
            folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder)
        )
        needed = ["SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP"]
        folders = ["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"]
        self.environment = (
            {name: os.environ[name] for name in needed if name in os.environ}
            | dict.fromkeys(folders, str(home))
            | {"PATH": self.path, "UV_OFFLINE": "1", "npm_config_offline": "true"}
            | {"PIPX_HOME": str(home / "pipx"), "PIPX_BIN_DIR": str(home / "bin")}
        )

    def run(self, program: str | Path, *words: str | Path, status: int = 0) -> str:
        # `which` adds Windows' `.exe` or `.cmd`.
        folder, name = os.path.split(program)
        command = [shutil.which(name, path=folder or self.path) or program, *words]
        result = subprocess.run(
            command,
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        problem = f"{command} exits with {result.returncode}, not {status}\n{result.stderr}"
        expect(result.returncode == status, problem)
        return result.stdout


def by_archive(user: User) -> Command:
    shutil.unpack_archive(packages("*.zip" if IS_WINDOWS else "*.tar.gz")[0], user.home)
    [program] = user.home.glob(f"toolfold-*/{PROGRAM}")
    if sys.platform == "linux":
        symbols = user.run("objdump", "--dynamic-syms", program)
        newest = max((int(a), int(b)) for a, b in re.findall(r"GLIBC_(\d+)\.(\d+)", symbols))
        expect(newest <= OLDEST_GLIBC, f"the program needs glibc {newest}")
    return [program]


def by_pip(user: User) -> Command:
    user.run(sys.executable, "-m", "venv", "venv")
    programs = user.home / "venv" / ("Scripts" if IS_WINDOWS else "bin")
    user.run(programs / "pip", "install", "--no-index", wheel())
    return [programs / "toolfold"]


def by_uvx(_: User) -> Command:
    return ["uvx", "--from", wheel(), "toolfold"]


def by_pipx(user: User) -> Command:
    user.run("pipx", "install", wheel())
    return [user.home / "bin/toolfold"]


def by_npm(user: User) -> Command:
    user.run("npm", "install", "--global", "--ignore-scripts", "--prefix=npm", *packages("*.tgz"))
    return [user.home / ("npm/toolfold" if IS_WINDOWS else "npm/bin/toolfold")]


def by_npx(_: User) -> Command:
    return ["npx", "--yes", *(f"--package={path}" for path in packages("*.tgz")), "toolfold"]


def check_contents(package: Path) -> None:
    digest = hashlib.sha256(package.read_bytes()).hexdigest()
    expect(digest in Path(f"{package}.sha256").read_text(), f"{package.name} has a wrong checksum")
    if zipfile.is_zipfile(package):
        with zipfile.ZipFile(package) as zipped:
            members = zipped.namelist()
    else:
        with tarfile.open(package) as tarred:
            members = tarred.getnames()
    missing = {"LICENSE-APACHE", "LICENSE-MIT", NOTICES} - {Path(name).name for name in members}
    expect(not missing, f"{package.name} lacks {missing}")


def try_out(install: Callable[[User], Command], logs: list[Path]) -> list[str]:
    """Returns the drawings of the demo and the logs."""
    with tempfile.TemporaryDirectory() as home:
        user = User(Path(home))
        toolfold = install(user)
        version = user.run(*toolfold, "--version")
        expect(version == f"toolfold {VERSION}\n", f"the version is {version!r}")
        user.run(*toolfold, "no such.jsonl", status=1)
        user.run(*toolfold, "--no-such-flag", status=2)
        drawings = [user.run(*toolfold, "demo")] + [user.run(*toolfold, log) for log in logs]
        expect("✓ Edit" in drawings[0] and all(drawings), "a drawing is missing")
        if install is by_archive and not IS_WINDOWS:
            user.run(sys.executable, ROOT / "packaging/npm/launcher_test.py", *toolfold)
        return drawings


def main() -> None:
    for checksum in packages("*.sha256"):
        check_contents(checksum.with_suffix(""))
    logs = [RECORDING, *map(Path, sys.argv[1:])]
    first = None
    for install in by_archive, by_pip, by_uvx, by_pipx, by_npm, by_npx:
        name, drawings = install.__name__.removeprefix("by_"), try_out(install, logs)
        first = first or drawings
        expect(drawings == first, f"{name} draws differently from the archive")
        print(f"{name}: ok", flush=True)


if __name__ == "__main__":
    main()
