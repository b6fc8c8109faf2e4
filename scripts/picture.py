#!/usr/bin/env python3
"""Turns toolfold's coloured output into the README's picture.

cargo run -- demo --color always --width 88 | scripts/picture.py > docs/demo.svg
"""

from __future__ import annotations

import re
import sys
from html import escape

CELL, LINE, MARGIN = 8.4, 18, 16
PAPER, INK = "#16181d", "#d7dae0"
COLOURS = ["#5c6370", "#f07178", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", INK]
ATTRIBUTES = {1: 'font-weight="bold"', 2: 'opacity=".6"', 3: 'font-style="italic"'}
REVERSED = 7


def span(text: str, codes: list[int], column: int, row: int) -> str:
    x, y, width = MARGIN + column * CELL, MARGIN + row * LINE, len(text) * CELL
    colour = next((COLOURS[code % 10] for code in codes if code // 10 in (3, 9)), INK)
    box = ""
    if REVERSED in codes:
        box = f'<rect x="{x:g}" y="{y}" width="{width:g}" height="{LINE}" fill="{colour}"/>'
        colour = PAPER
    style = "".join(f" {ATTRIBUTES[code]}" for code in codes if code in ATTRIBUTES)
    place = f'x="{x:g}" y="{y + 14}" textLength="{width:g}"'
    return f'{box}<text {place} fill="{colour}"{style}>{escape(text)}</text>'


def main() -> None:
    lines, spans, columns = sys.stdin.read().splitlines(), [], 0
    for row, line in enumerate(lines):
        # toolfold begins every style with a reset, so each stands alone.
        parts, column = ["0", *re.split(r"\x1b\[([0-9;]*)m", line)], 0
        for codes, text in zip(parts[::2], parts[1::2], strict=True):
            if text.strip():
                numbers = [int(code) for code in codes.split(";")]
                indent = len(text) - len(text.lstrip())
                spans.append(span(text.strip(), numbers, column + indent, row))
            column += len(text)
        columns = max(columns, column)
    width, height = 2 * MARGIN + columns * CELL, 2 * MARGIN + len(lines) * LINE
    font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"'
    size = f'width="{width:g}" height="{height}" viewBox="0 0 {width:g} {height}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} xml:space="preserve">')
    print(f'<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>', *spans, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
