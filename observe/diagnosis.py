"""Reads a call's output for what went wrong, and finds the action and the word to blame."""

from __future__ import annotations

from observe.paths import last_part
from observe.symptoms import CRASHES, OUTAGE, SHELL_SYMPTOMS, SUSPECTS, TOOL_SYMPTOMS, WORK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from observe.action import Action
    from observe.call import Call
    from observe.words import Word

_SCANNED_CHARACTERS = 30_000
_LINE_CHARACTERS = 400
_LINES_FOR_EACH_KEYWORD = 8


class Diagnosis:
    def __init__(self, kind: str, line: str, action: Action | None, word: Word | None = None, named: str = "") -> None:
        self.kind = kind
        self.line = line
        self.action = action  # None when the error names nothing in the call.
        self.word = word
        self.named = named  # What the error names, which may be a part of the word.


def without_colours(text: str) -> str:
    first, *rest = text.split("\x1b[")
    return first + "".join(part.lstrip("0123456789;?")[1:] for part in rest)


def _lines_with(keyword: str, text: str) -> Iterator[str]:
    end = 0
    for _ in range(_LINES_FOR_EACH_KEYWORD):
        if (at := text.find(keyword, end)) < 0:
            return
        start, end = text.rfind("\n", 0, at) + 1, text.index("\n", at)
        yield text[start:end][:_LINE_CHARACTERS].rstrip()


def _names_flag(named: str, word: Word) -> bool:
    flag = word.text.partition("=")[0]
    letter = named.removeprefix("-")
    in_cluster = len(letter) == 1 and flag[:1] == "-" and flag[1:2] != "-" and letter in flag
    return named in (word.text, flag) or flag == f"--{named}" or in_cluster


def _blamed_word(kind: str, named: str, action: Action) -> Word | None:
    arguments = action.words[1:]
    if kind == "missing-program":
        fitting = [word for word in action.words[:1] if named in (word.text, action.program)]
    elif kind == "unknown-flag":
        fitting = [word for word in arguments if _names_flag(named, word)]
    elif kind == "unknown-field":
        fitting = [word for word in arguments if named in word.text.rpartition("=")[2].split(",")]
    elif kind == "equals-word":
        fitting = [word for word in arguments if word.bare[:1] == "=" and word.text[1:] == named]
    elif kind == "missing-directory":
        fitting = [word for word in arguments if word.text == named and action.program in ("cd", "pushd")]
    elif kind == "missing-module":
        imports = named.partition(".")[0] in action.imports
        fitting = [word for word in arguments if word.text == named] or (action.words[:1] if imports else [])
    elif kind == "reserved-variable":
        fitting = action.words[:1] if named in action.assigned else []
    elif kind == "unmatched-glob":  # The grammar may split a word at its parentheses, where zsh does not.
        fitting = [word for word in arguments if word.is_glob and word.text in (named, named.rpartition(")")[2])]
    else:
        fitting = [word for word in arguments if word.text == named]
    return fitting[0] if fitting else None


def _blame(kind: str, named: str, program: str, call: Call) -> tuple[Action | None, Word | None]:
    if not call.command:
        return call.actions[0], None
    own = [action for action in call.actions if action.program == last_part(program).lower()]
    if kind in SUSPECTS:
        own = [action for action in call.actions if not SUSPECTS[kind].isdisjoint(action.heads)]
        return next(iter(own), None), None
    if not named:
        return next(iter(own or [action for action in call.actions if not action.only_reads]), None), None
    blamed = [(action, word) for action in own or call.actions if (word := _blamed_word(kind, named, action))]
    if not blamed:
        return None, None
    # A wrapper holds the words of what it runs, so the innermost is meant; an exact flag beats a letter of one.
    exact = [pair for pair in blamed if pair[1].text.lstrip("-") == named.lstrip("-")] or blamed
    return [pair for pair in exact if pair[1] is exact[0][1]][-1]


def diagnose(call: Call, output: str, exited_cleanly: bool = False) -> Diagnosis | None:
    """After a clean exit, a line counts only if the call can have caused it, and not merely printed it."""
    if len(output) > 2 * _SCANNED_CHARACTERS:
        # Whole lines at the end: the second half of a secret would pass for harmless.
        output = output[:_SCANNED_CHARACTERS] + "\n" + output[-_SCANNED_CHARACTERS:].partition("\n")[2]
    text = without_colours(output) + "\n"
    symptoms = SHELL_SYMPTOMS + (CRASHES if exited_cleanly else ()) if call.command else TOOL_SYMPTOMS
    for kind, keyword, pattern in symptoms:
        if (exited_cleanly and kind == OUTAGE) or keyword not in text:
            continue
        import re

        for line in _lines_with(keyword, text):
            if found := re.match(pattern, line):
                named, program = found.groupdict().get("word") or "", found.groupdict().get("program") or ""
                action, word = _blame(kind, named, program, call)
                if not exited_cleanly or _caused_by(call, kind, action):
                    return Diagnosis(kind, line, action if kind not in (WORK, OUTAGE) else None, word, named)
    return None


def _caused_by(call: Call, kind: str, action: Action | None) -> bool:
    if len(call.actions) < 2 and not any(mark in call.command for mark in "|;&"):
        return False
    if action is None:
        return not all(other.only_reads for other in call.actions)
    return kind in (WORK, "", "equals-word", "unmatched-glob") or not action.is_probe
