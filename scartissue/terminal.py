"""Everything that the commands print goes through here, so that logged text stays text."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Plain output need not wait for rich to load.
    from rich.console import Console
    from rich.text import Text

# Control characters, and those that reorder text on screen.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_GAP, _LEAST_ROOM = "  ", 30


@cache
def console(stderr: bool = False) -> Console:
    from rich.console import Console

    return Console(stderr=stderr, highlight=False, markup=False, emoji=False)


def printable(value: object) -> str:
    return _UNPRINTABLE.sub(lambda found: " " if found[0] == "\t" else "\ufffd", str(value))


def text(value: object, style: str = "") -> Text:
    from rich.text import Text

    return Text(printable(value), style)


def say(value: object = "", style: str = "", stderr: bool = False) -> None:
    if style:
        console(stderr).print(text(value, style), soft_wrap=True)
    else:
        print(printable(value), file=sys.stderr if stderr else sys.stdout, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column takes the room that is left, or else a line of its own. Nothing is cut."""
    from rich.table import Table

    cells = [[text(heading, "bold") for heading in headings], *([text(value) for value in row] for row in rows)]
    *widths, last = (max(cell.cell_len for cell in column) for column in zip(*cells, strict=True))
    if sum(widths) + len(_GAP) * len(widths) + min(last, _LEAST_ROOM) > console().width:
        for *first, rest in cells:
            for cell, width in zip(first[:-1], widths, strict=False):
                cell.align("left", width)
            console().print(text(_GAP).join(first), text(_GAP * 2) + rest, sep="\n", soft_wrap=True)
        return
    table = Table(box=None, pad_edge=False, show_header=False)
    for heading in headings:
        table.add_column(no_wrap=heading != headings[-1], overflow="fold")
    for row in cells:
        table.add_row(*row)
    console().print(table)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
