"""Gathers the notices of all that is compiled into the program, from the sources themselves."""

import html
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)

# zstd is offered under BSD-3-Clause or the GPL, and we take the first.
DECLINED = {("zstd-sys", "zstd/COPYING")}

PREFACE = """\
toolfold contains the work of others, under the terms below. Each crate is used unchanged, and its
source is published under the name and version given here. The C libraries come with the crates
that bind them: Oniguruma with onig_sys, SQLite with libsqlite3-sys and zstd with zstd-sys.
The grammars come with two-face, which takes them from the bat project."""

Crate = dict[str, Any]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates(target: str) -> list[Crate]:
    """What Cargo knows of each foreign crate in the program. Build tools are not in it."""
    tree = output(
        *("cargo", "tree", "--locked", "--package=toolfold", f"--target={target}"),
        *("--edges=normal,no-proc-macro", "--prefix=none", "--color=never"),
    )
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output(
        "cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"
    )
    return [
        crate
        for crate in json.loads(metadata)["packages"]
        if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def texts_of(crate: Crate) -> dict[str, str]:
    """The crate's notices by their paths, also those of the code that it bundles."""
    folder = Path(crate["manifest_path"]).parent
    texts = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_notice = NOTICE_FILE.match(path.name) and path.is_file() and path.suffix != ".rs"
        if is_notice and (crate["name"], name) not in DECLINED:
            texts[name] = path.read_text("utf-8", errors="replace").strip()
    if crate["name"] == "libsqlite3-sys":
        # SQLite has no licence file. Its first comment says why.
        header = (folder / "sqlite3/sqlite3.h").read_text("utf-8")
        texts["sqlite3/sqlite3.h"] = header[: header.index("\n*****")]
    if not texts and "Apache-2.0" not in crate["license"].replace("/", " OR ").split(" OR "):
        raise SystemExit(f"{crate['name']} has no licence file, and we hold no text for it")
    return texts


def crate_sections(crates: list[Crate]) -> dict[str, str]:
    index = []
    holders = defaultdict(list)
    for crate in crates:
        title = f"{crate['name']} {crate['version']}"
        index.append(f"{title}: {crate['license']}")
        if crate["repository"]:
            index.append(f"    {crate['repository']}")
        texts = texts_of(crate)
        if not texts:
            index.append(
                "    It has no licence file, and is used under Apache-2.0: see LICENSE-APACHE."
            )
        for name, text in texts.items():
            holders[text].append(f"--- {title}, {name}\n")
    return {
        "Crates": "\n".join(index),
        "Licences of the crates and C libraries": "\n\n".join(
            "".join(headings) + "\n" + text for text, headings in holders.items()
        ),
    }


def standard_library() -> str:
    sysroot = Path(output("rustc", "--print=sysroot").strip())
    page = (sysroot / "share/doc/rust/COPYRIGHT-library.html").read_text("utf-8")
    text = html.unescape(re.sub(r"<[^>]*>", "", page))
    return re.sub(r"\n\s*\n", "\n\n", text)


def gather(target: str) -> str:
    sections = crate_sections(linked_crates(target)) | {
        "Grammars and themes": output("cargo", "run", "--locked", "--package=grammar-notices"),
        "Rust's standard library": standard_library(),
    }
    parts = [f"{title}\n{'=' * len(title)}\n\n{text.strip()}" for title, text in sections.items()]
    return "\n\n\n".join([PREFACE, *parts]) + "\n"
