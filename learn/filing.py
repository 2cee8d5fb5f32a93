"""Calls filed by their facts, so that the matcher sees few but those that a condition fits."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Any

from gate.facts import FACTS
from gate.matcher import passes
from gate.rule import Condition
from learn.history import NEAR_CALLS, Logged
from learn.sieves import tool_of, wide_sieve
from observe.action import Action

# Those that most conditions share come first. None of them depends on the session's past.
_FILED_FACTS = (
    *("tool", "parameters", "program", "invoked_as", "subcommand", "flag", "glob", "unquoted", "assigns"),
    *("folder_like", "path", "dir", "repeats_dir", "operand"),
)
# Calls that are the same in all that a fact can see, and one of their actions.
_Entry = tuple[list[Logged], Action]


class _Drawer:
    """It sorts its actions by a fact when a condition first asks about that."""

    def __init__(self, entries: list[_Entry]) -> None:
        self.entries = entries
        self._by_fact: dict[str, dict[object, list[_Entry]]] = {}
        self._narrowed: dict[tuple[str, str], _Drawer] = {}

    def _by_value(self, fact: str) -> dict[object, list[_Entry]]:
        if fact not in self._by_fact:
            filed, values_of = defaultdict(list), FACTS[fact]
            for entry in self.entries:
                for value in values_of(entry[1], entry[0][0].situation):
                    filed[value].append(entry)
            self._by_fact[fact] = filed
        return self._by_fact[fact]

    def _fitting(self, fact: str, test: Any) -> Iterator[list[_Entry]]:
        filed = self._by_value(fact)
        if isinstance(test, list):
            yield from (entries for option in test for entries in self._fitting(fact, option))
        elif not isinstance(test, dict):
            yield filed.get(test, [])
        elif "all" in test:  # No one value need pass it.
            yield self.entries
        else:
            yield from (entries for value, entries in filed.items() if passes(test, [value]))

    def narrowed(self, fact: str, test: Any) -> "_Drawer":
        if (key := (fact, repr(test))) not in self._narrowed:
            once = {entry[1]: entry for entries in self._fitting(fact, test) for entry in entries}
            self._narrowed[key] = _Drawer(list(once.values()))
        return self._narrowed[key]


class _Inputs:
    """The calls' inputs as one text, in which a search is far quicker than in each."""

    def __init__(self, calls: Sequence[Logged]) -> None:
        lines = [f"{logged.input}\n".lower().encode() for logged in calls]
        self._calls, self._text, self._starts = calls, b"".join(lines), [0, *accumulate(map(len, lines))]

    def latest_with(self, word: str) -> Iterator[Logged]:
        end = len(self._text)
        while end and (at := self._text.rfind(word.encode(), 0, end - 1)) >= 0:
            line = bisect_right(self._starts, at) - 1
            end = self._starts[line]
            yield self._calls[line]


class Filing:
    """`calls` are in order."""

    def __init__(self, calls: Sequence[Logged]) -> None:
        self._calls = calls
        self._inputs: dict[str, _Inputs] = {}

    @cached_property
    def _top(self) -> _Drawer:
        alike = defaultdict(list)
        for one in self._calls:
            alike[one.tool, one.input, one.cwd, one.root, one.project, one.home, one.branch, one.world].append(one)
        for first, *repeats in alike.values():
            for repeat in repeats:
                repeat.call, repeat.situation = first.call, first.situation
        return _Drawer([(calls, action) for calls in alike.values() for action in calls[0].call.actions])

    def could_meet(self, condition: Condition) -> set[Logged]:
        drawer = self._top
        for fact in _FILED_FACTS:
            if fact in condition:
                drawer = drawer.narrowed(fact, condition[fact])
        return {logged for calls, _ in drawer.entries for logged in calls}

    def near(self, condition: Condition) -> set[Logged]:
        if (tool := tool_of(condition)) not in self._inputs:
            self._inputs[tool] = _Inputs([logged for logged in self._calls if tool in ("", logged.tool)])
        [words] = wide_sieve(condition) or [("",)]
        return {logged for word in words for logged in islice(self._inputs[tool].latest_with(word), NEAR_CALLS)}
