"""Lets the log's oldest days go, all but the calls that a rule or a candidate rests on.

The database is rebuilt each time, so that nothing lingers in it. So days go in batches, not one every night.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from gate.rule import Rule
from learn.candidate import load_candidates
from learn.decisions import latest_decisions
from learn.history import LATEST_DAYS, History, Logged
from learn.log_days import days, jsonl_file, open_day, parquet_file
from learn.repairs import LOOKAHEAD
from learn.roll_up import rewrite_day
from learn.store import DATABASE_FILE, held_store, job_lock, remove_database
from learn.tables import show_calls_as_of
from learn.trials import run_trials, uses_sequence
from observe.log import log_folder

MEGABYTE = 1_000_000
# Days go once there are a tenth too many, and until the log is a fifth below its cap.
_DAYS_OVER, _ROOM_LEFT = 1.1, 0.8
_LATEST_REPAIRS = 30
_ONE_CALL_A_DAY = """
    SELECT arg_min(id, (length(input), id)) FROM calls WHERE project IN (SELECT unnest(?::VARCHAR[]))
    GROUP BY time::DATE ORDER BY time::DATE DESC LIMIT ?
"""


@dataclass(frozen=True)
class Limits:
    keep_days: int
    max_mb: int


def sizes(home: str) -> tuple[int, int]:
    """Of the log and of the database, in bytes."""
    log, database = Path(log_folder(home)).glob("*"), Path(home).glob(DATABASE_FILE)
    return sum(path.stat().st_size for path in log), sum(path.stat().st_size for path in database)


def _has_expired(home: str, name: str) -> bool:
    with open_day(home, name) as day:
        return day.stamp.expired and not day.jsonl


def _due(home: str, limits: Limits) -> list[str]:
    """A day is the one on which its events were written, so imported history gets the whole period too."""
    whole = [name for name in days(home) if not _has_expired(home, name)]
    is_long = 0 < limits.keep_days * _DAYS_OVER < len(whole)
    due = whole[: -limits.keep_days] if is_long else []
    if 0 < limits.max_mb * MEGABYTE < (total := sum(sizes(home))):
        # A day's share of the database is about its share of the lines.
        lines = {name: _lines(home, name) for name in whole}
        excess = sum(lines.values()) * (1 - _ROOM_LEFT * limits.max_mb * MEGABYTE / total)
        for name in whole[:-1]:
            if excess > 0 and name not in due:
                due.append(name)
            excess -= lines[name]
    return [name for name in due if not jsonl_file(home, name).exists()]


def _lines(home: str, name: str) -> int:
    with open_day(home, name) as day:
        return day.stamp.lines + sum(map(len, day.lines(day.start)))


class _WholeHistory(History):
    def judged_days(self, scope: str) -> tuple[date, date]:
        return date.min, date.max


def _calls_behind(rule: Rule, history: History) -> Iterator[Logged]:
    """What the rule matched, the repairs of its latest failures, and whole sessions if it asks about those."""
    trials = [one for one in run_trials(rule, history) if rule["response"] != "brief" or one.result == "failed"]
    yield from (trial.logged for trial in trials)
    for failure in [trial.logged for trial in trials if trial.result == "failed"][-_LATEST_REPAIRS:]:
        yield from history.following(failure, LOOKAHEAD)
    for session in {trial.logged.session for trial in trials if uses_sequence(rule)}:
        yield from history.session(session)


def _evidence(home: str, history: History) -> set[str]:
    lessons = [*latest_decisions(home).values(), *load_candidates(home)]
    ids: set[str] = set()
    for one in lessons:
        ids.update(shown["id"] for shown in one["evidence"]["examples"] + one["evidence"]["nearest_successes"])
        ids.update(logged.id for logged in _calls_behind(one["rule"], history))
        history.forget_calls()
    # Rules age by days of activity. Without a trace of those, a rule that has gone stale would return.
    for scope in {one["rule"].get("project", "") for one in lessons}:
        rows = history.database.execute(_ONE_CALL_A_DAY, [history.projects_in(scope), LATEST_DAYS]).fetchall()
        ids.update(name for (name,) in rows)
    return ids


def expire(home: str, limits: Limits) -> list[str]:
    """The days that went."""
    with job_lock(home):
        if not (due := _due(home, limits)):
            return []
        with held_store(home) as database:
            show_calls_as_of(database, datetime.max)
            evidence = pa.array(_evidence(home, _WholeHistory(database, datetime.max)), pa.string())
            imported = pa.table(database.table("imported"))
        for name in [*(name for name in days(home) if _has_expired(home, name)), *due]:
            rewrite_day(home, name, lambda rows: rows.filter(pc.is_in(rows["id"], evidence)), expired=True)
            with open_day(home, name) as day:
                is_empty = not any(map(len, day.rolled_rows()))
            if is_empty:
                parquet_file(home, name).unlink()
        remove_database(home)
        with held_store(home) as database:  # Or the next catch-up would import the same transcripts again.
            database.from_arrow(imported).insert_into("imported")
        return due
