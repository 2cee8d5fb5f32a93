"""Words that a call's input must hold if a condition is to match it. They spare the matcher most of the log."""

import json
import re
from typing import Any

from gate.rule import Condition
from observe.action import SAME_PROGRAM
from observe.paths import last_part
from observe.programs import ABBREVIATED_FLAGS

# A text passes if it holds one word of each group. The words are in lower case, and spelled as in JSON.
Sieve = tuple[tuple[str, ...], ...]
_LEADING_FACTS = ("invoked_as", "program", "path", "glob", "unquoted", "assigns")
# Their values are words of the call, though quotes and variables may stand between the pieces.
_WRITTEN_FACTS = ("subcommand", "operand", "option", "imports", "parameter", "extension")


def _texts(test: Any) -> list[str]:
    """Pieces of text, of which a value that passes the test holds one."""
    if isinstance(test, list):
        return [text for option in test for text in _texts(option)]
    if isinstance(test, dict):
        return [last_part(max(test.get("like", "").split("*"), key=len).rstrip("/"))]
    return [last_part(str(test))]


def _group(texts: list[str]) -> Sieve:
    words = tuple(json.dumps(text, ensure_ascii=False)[1:-1].lower() for text in texts)
    return (words,) if words and all(words) else ()


def tool_of(condition: Condition) -> str:
    """Empty unless it names just one."""
    return tool if isinstance(tool := condition.get("tool"), str) else ""


def wide_sieve(condition: Condition) -> Sieve:
    """Lets the near misses through too: all that names the same program, or else the same file."""
    texts = next((_texts(condition[fact]) for fact in _LEADING_FACTS if fact in condition), [])
    return _group(texts + [alias for alias, program in SAME_PROGRAM.items() if program in texts])


def _pieces(fact: str, value: str) -> list[str]:
    if fact == "option":  # Its flag may be one letter of several.
        value = value.partition("=")[2]
    # An absolute path may have been written with ~ or $PWD.
    return [] if value.startswith("/") else re.findall(r"[A-Za-z]{2,}", value)[:3]


def close_sieve(condition: Condition) -> Sieve:
    tests = [(fact, condition.get(fact)) for fact in _WRITTEN_FACTS]
    flag, program = condition.get("flag"), condition.get("program")
    if isinstance(flag, str) and flag.startswith("--") and isinstance(program, str):
        tests += [] if flag in ABBREVIATED_FLAGS.get(program, ()) else [("flag", flag)]
    pieces = [piece for fact, test in tests if isinstance(test, str) for piece in _pieces(fact, test)]
    return wide_sieve(condition) + tuple((piece.lower(),) for piece in pieces)


def letter_pattern(condition: Condition) -> str:
    """A regular expression for a flag of one letter, which may stand among others. Empty if it asks for none."""
    if not isinstance(flag := condition.get("flag"), str) or not re.fullmatch("-[A-Za-z]", flag):
        return ""
    return rf"-[^ ]*[{flag[1]}{flag[1].upper()}]"  # PowerShell's flags count in lower case.
