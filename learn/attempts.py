"""What became of the calls that a rule matches. The database keeps it by day, so a night costs what is new."""

import json
from binascii import crc32
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from gate.rule import Rule
from learn.history import MAX_CALLS_FOR_A_RULE, History
from learn.hypothesis import identity
from learn.trials import Result, run_trials
from observe.home import BUNDLE

# A day's seal changes with any of its calls, as by a late outcome or an import.
_SEALS = """
    SELECT time::DATE, project, sum(hash(number, status, symptom, decision, world))
    FROM calls WHERE time >= ? GROUP BY ALL ORDER BY ALL
"""
_TABLE = """
    CREATE TABLE IF NOT EXISTS attempts (
        rule_key VARCHAR, day DATE, seal VARCHAR, attempts VARCHAR, PRIMARY KEY (rule_key, day)
    )
"""
_KNOWN = "SELECT rule_key, day, seal, attempts FROM attempts WHERE rule_key IN (SELECT unnest(?::VARCHAR[]))"


@cache
def _release() -> int:
    """Other code may match other calls, whatever its version's number."""
    sources = sorted(path for package in ("gate", "learn", "observe") for path in Path(BUNDLE, package).glob("*.py"))
    return crc32(b"".join(map(Path.read_bytes, sources)))


class Attempt(NamedTuple):
    time: datetime
    session: str
    result: Result


@dataclass(frozen=True, eq=False)
class Question:
    rule: Rule
    since: date

    @property
    def scope(self) -> str:
        return self.rule.get("project", "")

    @cached_property
    def key(self) -> str:
        details = [self.rule.get(name) for name in ("id", "response", "if_unknown")]
        return f"{identity(self.rule)} {details} {_release()}"


class _Days(History):
    """A few days of a history. What it fetches is let go with it."""

    def __init__(self, whole: History, days: Sequence[date]) -> None:
        super().__init__(whole.database, whole.now)
        self._whole, self._first, self._last = whole, days[0], days[-1]

    def projects_in(self, scope: str) -> tuple[str, ...]:
        return self._whole.projects_in(scope)

    def judged_days(self, scope: str) -> tuple[date, date]:
        return self._first, self._last


def _runs(wanted: set[date], history: History) -> Iterator[list[date]]:
    """The wanted days, a few neighbours at a time."""
    run, calls = list[date](), 0
    for day, size in sorted(history.calls_by_day("").items()):
        if run and (day not in wanted or calls + size > MAX_CALLS_FOR_A_RULE):
            yield run
            run, calls = [], 0
        if day in wanted:
            run.append(day)
            calls += size
    if run:
        yield run


def _by_day(rule: Rule, days: _Days) -> dict[date, list[list[str]]]:
    # A briefing's condition fits every edit, so only its failures say anything.
    telling = ("failed", "stopped") if rule["response"] == "brief" else ("failed", "stopped", "worked")
    found = defaultdict(list)
    for trial in run_trials(rule, days):
        if trial.result in telling:
            found[trial.logged.time.date()].append([trial.logged.time.isoformat(), trial.logged.session, trial.result])
    return found


def _seals(questions: Sequence[Question], history: History) -> dict[Question, dict[date, str]]:
    """For each question, its days of activity in order."""
    starts = {one: max(one.since, history.judged_days(one.scope)[0]) for one in questions}
    rows = history.database.execute(_SEALS, [min(starts.values(), default=None)]).fetchall()
    by_scope = {one.scope: Counter[date]() for one in questions}
    for scope, sums in by_scope.items():
        projects = set(history.projects_in(scope))
        for day, project, seal in rows:
            if project in projects:
                sums[day] += seal
    return {one: {day: str(seal) for day, seal in by_scope[one.scope].items() if day >= starts[one]} for one in starts}


def attempts(questions: Sequence[Question], history: History) -> list[list[Attempt]]:
    """For each question, oldest first."""
    history.database.execute(_TABLE)
    seals, fresh = _seals(questions, history), []
    rows = history.database.execute(_KNOWN, [[one.key for one in questions]]).fetchall()
    known = {(key, day, seal): text for key, day, seal, text in rows}
    missing = {one: {day for day, seal in seals[one].items() if (one.key, day, seal) not in known} for one in questions}
    for run in _runs(set().union(*missing.values()), history):
        days = _Days(history, run)
        for one in (one for one in questions if not missing[one].isdisjoint(run)):
            found = _by_day(one.rule, days)
            for day in missing[one].intersection(run):
                known[one.key, day, seals[one][day]] = text = json.dumps(found.get(day, []))
                fresh.append({"rule_key": one.key, "day": day, "seal": seals[one][day], "attempts": text})
    if fresh:
        history.database.register("fresh", pa.Table.from_pylist(fresh))
        history.database.execute("INSERT OR REPLACE INTO attempts FROM fresh")
    return [
        [
            Attempt(datetime.fromisoformat(time), session, result)
            for day, seal in seals[one].items()
            for time, session, result in json.loads(known[one.key, day, seal])
        ]
        for one in questions
    ]
