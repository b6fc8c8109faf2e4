"""Builds the wheel, and packs the program in it again as an archive and for npm.

scripts/release runs this, with the tools of requirements.txt on the PATH.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import notices

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
STAGE = ROOT / "target/packages"

# Rust's name for each platform that release.yml builds, and Node's.
PLATFORMS = {
    "aarch64-apple-darwin": "darwin-arm64",
    "x86_64-apple-darwin": "darwin-x64",
    "aarch64-unknown-linux-gnu": "linux-arm64",
    "x86_64-unknown-linux-gnu": "linux-x64",
    "x86_64-pc-windows-msvc": "win32-x64",
}
PROGRAM = "toolfold.exe" if sys.platform == "win32" else "toolfold"
NOTICES = "THIRD-PARTY-NOTICES.txt"

MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))
VERSION = MANIFEST["workspace"]["package"]["version"]


def new_package(name: str) -> Path:
    """A folder with the texts that every package has."""
    folder = STAGE / name
    folder.mkdir()
    for text in [ROOT / "README.md", *ROOT.glob("LICENSE-*"), STAGE / NOTICES]:
        shutil.copy(text, folder)
    return folder


def build_wheel(target: str) -> Path:
    """Returns the program, taken out of the wheel."""
    folder = new_package("wheel")
    shutil.copy(ROOT / "packaging/pyproject.toml", folder)
    command = ["maturin", "build", "--release", "--locked", f"--target={target}", f"--out={DIST}"]
    if sys.platform == "linux":
        command += ["--zig", "--compatibility=manylinux_2_17", "--auditwheel=check"]
    # Otherwise the program would need Visual C++'s runtime to be installed.
    windows = {"CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS": "-C target-feature=+crt-static"}
    subprocess.run(command, check=True, cwd=folder, env=os.environ | windows)

    [path] = DIST.glob("*.whl")
    program = folder / PROGRAM
    with zipfile.ZipFile(path) as wheel:
        [member] = [name for name in wheel.namelist() if name.endswith(f"/scripts/{PROGRAM}")]
        program.write_bytes(wheel.read(member))
    program.chmod(0o755)
    return program


def pack_archive(program: Path, target: str) -> None:
    folder = new_package(f"toolfold-{VERSION}-{target}")
    shutil.copy(program, folder)
    shutil.copy(ROOT / "CHANGELOG.md", folder)
    shutil.copytree(ROOT / "docs", folder / "docs")
    (folder / "completions").mkdir()
    for name, arguments in {
        "toolfold.1": ["man"],
        "completions/toolfold.bash": ["completions", "bash"],
        "completions/toolfold.fish": ["completions", "fish"],
        "completions/_toolfold": ["completions", "zsh"],
        "completions/_toolfold.ps1": ["completions", "powershell"],
    }.items():
        (folder / name).write_bytes(subprocess.check_output([program, *arguments]))
    kind = "zip" if sys.platform == "win32" else "gztar"
    shutil.make_archive(
        str(DIST / folder.name), kind, STAGE, folder.name, owner="root", group="root"
    )


def pack_for_npm(name: str, content: Path, fields: dict[str, object]) -> None:
    folder = new_package(name)
    shutil.copy(content, folder)
    manifest = {
        "name": name,
        "version": VERSION,
        "description": MANIFEST["package"]["description"],
        "license": MANIFEST["workspace"]["package"]["license"],
    }
    (folder / "package.json").write_text(json.dumps(manifest | fields, indent=2) + "\n", "utf-8")
    # On Windows npm is a `.cmd`, which only `which` finds.
    command = [shutil.which("npm") or "npm", "pack", "--silent", f"--pack-destination={DIST}"]
    subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL)


def pack_launcher() -> None:
    fields: dict[str, object] = {
        "keywords": MANIFEST["package"]["keywords"],
        "bin": {"toolfold": "toolfold.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"toolfold-{name}": VERSION for name in PLATFORMS.values()},
    }
    pack_for_npm("toolfold", ROOT / "packaging/npm/toolfold.js", fields)


def pack_platform_package(program: Path, platform: str) -> None:
    system, processor = platform.split("-")
    fields: dict[str, object] = {
        "description": f"The program that the package toolfold starts on {platform}",
        "os": [system],
        "cpu": [processor],
        "preferUnplugged": True,  # Yarn would keep it in a zip, where it cannot run.
    }
    if system == "linux":
        fields["libc"] = ["glibc"]
    pack_for_npm(f"toolfold-{platform}", program, fields)


def main() -> None:
    target = notices.output("rustc", "--print=host-tuple").strip()
    if target not in PLATFORMS:
        sys.exit(f"There are no packages for {target}. Use `cargo install`: see docs/install.md.")
    if not shutil.which("npm"):
        sys.exit("npm is needed to pack the npm packages.")
    for folder in DIST, STAGE:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    (STAGE / NOTICES).write_text(notices.gather(target), "utf-8", newline="\n")
    program = build_wheel(target)
    pack_archive(program, target)
    pack_platform_package(program, PLATFORMS[target])
    pack_launcher()

    for package in sorted(DIST.iterdir()):
        digest = hashlib.sha256(package.read_bytes()).hexdigest()
        Path(f"{package}.sha256").write_bytes(f"{digest}  {package.name}\n".encode())
        print(f"dist/{package.name}  {package.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
