"""The logged calls, fetched from DuckDB as the learner needs them and parsed at most once."""

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from gate.rule import Condition
from gate.trail import extended, heads_of
from gate.world import Situation, World
from learn.sieves import Sieve, close_sieve, letter_pattern, tool_of, wide_sieve
from learn.store import open_files, open_store
from learn.tables import Database, show_calls_as_of
from observe.call import Call
from observe.errors import UnreadableCall
from observe.outcome import FAILED
from observe.place import Place

# A rule is judged on at most this many of the latest calls that could match it.
MAX_CALLS_FOR_A_RULE = 20_000
# In a scope with more calls than this, only on those of its latest days of activity: enough to see it go stale.
MANY_CALLS, LATEST_DAYS = 200_000, 40
# A rule's passing examples are chosen among this many.
NEAR_CALLS = 200
# A longer pause after a failure is a person's break.
MAX_SECONDS_LOST = 300
_SECONDS_LOST = """
    SELECT id, least(?, coalesce(date_diff('second', time, lead(time) OVER same_agent), duration_ms // 1000, 0))
    FROM calls WINDOW same_agent AS (PARTITION BY session, agent ORDER BY number) QUALIFY status <> 'worked'
"""
_SHADOW_RECORDS = """
    SELECT rule, count(*), count(*) FILTER (status <> 'worked')
    FROM (SELECT unnest(shadow) AS rule, status FROM calls)
    WHERE status IN ('worked', 'failed', 'failed_hidden', 'rejected') GROUP BY rule
"""
Trails = tuple[list[str], list[str]]
_place = lru_cache(maxsize=4096)(Place)
_UNKNOWN_WORLD = World()


@dataclass(eq=False)
class Logged:
    """A row of the `calls` table."""

    id: str
    number: int
    time: datetime
    session: str
    agent: str
    project: str
    root: str
    cwd: str
    home: str
    branch: str
    tool: str
    input: str
    status: str
    symptom: str
    line: str
    text: str
    refused: bool
    background: bool
    duration_ms: int
    decision: str
    rules: list[str]
    world: str

    @cached_property
    def call(self) -> Call:
        place = _place(self.cwd, self.root, self.project, self.home, self.branch)
        tool_input = json.loads(self.input or "{}")
        call = Call(self.tool, tool_input if isinstance(tool_input, dict) else {}, place)
        try:
            _ = call.actions
        except UnreadableCall:
            return Call(self.tool, {}, place)
        return call

    @cached_property
    def situation(self) -> Situation:
        return Situation(self.call, World(json.loads(self.world)) if self.has_answers else _UNKNOWN_WORLD)

    @property
    def has_answers(self) -> bool:
        """Whether any check on the world was logged with it."""
        return self.world != "{}"

    @property
    def failed(self) -> bool:
        return self.status in FAILED

    @property
    def ran_as_asked(self) -> bool:
        """With a result that we saw. What the gate stopped or rewrote says nothing of the call itself."""
        return (self.failed or self.status == "worked") and self.decision != "fix" and not self.background

    @cached_property
    def summary(self) -> str:
        """The call in a line, for people."""
        if self.call.command:
            return " ".join(self.call.command.replace(f"{self.root}/", "./").split())
        action = self.call.actions[0]
        return f"{self.tool} {self.call.place.portable(action.file) if action.file else self.input}"


_COLUMNS = ", ".join(column.name for column in fields(Logged))


def in_order(calls: Iterable[Logged]) -> list[Logged]:
    return sorted(calls, key=attrgetter("number"))


class History:
    def __init__(self, database: Database, now: datetime) -> None:
        self.database = database
        self.now = now
        self._by_id: dict[str, Logged] = {}
        self._selections: dict[tuple[str, tuple[Any, ...], int | None], list[Logged]] = {}
        self._trails: dict[str, Trails] = {}
        self._projects: dict[str, tuple[str, ...]] = {}
        self._days: dict[str, list[date]] = {}

    def where(self, condition: str, *values: Any, limit: int | None = MAX_CALLS_FOR_A_RULE) -> list[Logged]:
        """The latest calls that meet a condition in SQL, oldest first."""
        if (key := (condition, values, limit)) not in self._selections:
            query = f"SELECT {_COLUMNS} FROM calls WHERE {condition} ORDER BY number DESC LIMIT ?"
            rows = reversed(self.database.execute(query, [*values, limit]).fetchall())
            self._selections[key] = [self._by_id.setdefault(row[0], Logged(*row)) for row in rows]
        return self._selections[key]

    def forget_calls(self) -> None:
        """Frees the memory of those fetched so far."""
        for fetched in (self._by_id, self._selections, self._trails):
            fetched.clear()

    @cached_property
    def _checkouts(self) -> list[tuple[str, str]]:
        return self.database.execute("SELECT DISTINCT project, root FROM calls").fetchall()

    def projects_in(self, scope: str) -> tuple[str, ...]:
        """A scope is a project, or empty for the whole machine."""
        fitting = (name for name, root in self._checkouts if not scope or Place(root, root, name, "").belongs_to(scope))
        if scope not in self._projects:
            self._projects[scope] = tuple(sorted(set(fitting)))
        return self._projects[scope]

    def could_meet(self, scope: str, condition: Condition) -> list[Logged]:
        """A cheap first sieve for the matcher."""
        sieve, pattern = close_sieve(condition), letter_pattern(condition)
        return self._mentioning(scope, tool_of(condition), sieve, MAX_CALLS_FOR_A_RULE, pattern)

    def near(self, scope: str, condition: Condition) -> list[Logged]:
        """The latest calls that name the same program or file, whether or not they meet it."""
        return self._mentioning(scope, tool_of(condition), wide_sieve(condition), NEAR_CALLS)

    def _mentioning(self, scope: str, tool: str, sieve: Sieve, limit: int, pattern: str = "") -> list[Logged]:
        projects = self.projects_in(scope)
        first, last = self.judged_days(scope)
        conditions = ["time BETWEEN ? AND ?"]
        values: list[object] = [first, datetime.combine(last, datetime.max.time())]
        if scope:
            conditions.append(f"project IN ({', '.join('?' * len(projects)) or 'NULL'})")
            values += projects
        if tool:
            conditions.append("tool = ?")
            values.append(tool)
        for words in sieve:
            conditions.append(f"({' OR '.join(['contains(lower(input), ?)'] * len(words))})")
            values += words
        if pattern:
            conditions.append("regexp_matches(input, ?)")
            values.append(pattern)
        return self.where(" AND ".join(conditions), *values, limit=limit)

    def judged_days(self, scope: str) -> tuple[date, date]:
        """The first and the last on which a rule is tried."""
        is_large = sum(self.calls_by_project[project] for project in self.projects_in(scope)) > MANY_CALLS
        return self.active_days(scope)[-LATEST_DAYS:][0] if is_large else date.min, date.max

    def session(self, name: str) -> list[Logged]:
        return self.where("session = ?", name, limit=None)

    def following(self, logged: Logged, count: int) -> list[Logged]:
        """What the same agent did next."""
        session = self.session(logged.session)
        later = session[bisect_right(session, logged.number, key=lambda other: other.number) :]
        return list(islice((other for other in later if other.agent == logged.agent), count))

    @cached_property
    def shadow_records(self) -> dict[str, tuple[int, int]]:
        """For each rule in shadow, the calls that it matched and how many of those went wrong."""
        return {rule: (matched, failed) for rule, matched, failed in self.database.execute(_SHADOW_RECORDS).fetchall()}

    @cached_property
    def seconds_lost(self) -> dict[str, int]:
        """For each call that did not work, the time until the same agent's next call."""
        return dict(self.database.execute(_SECONDS_LOST, [MAX_SECONDS_LOST]).fetchall())

    def with_trails(self, logged: Logged) -> Situation:
        """The situation, with what its session had run before. It takes parsing the whole session."""
        if logged.id not in self._trails:
            trails: Trails = [], []
            for other in self.session(logged.session):
                self._trails[other.id] = trails
                if other.status == "worked" and not other.background and (heads := heads_of(other.call)):
                    trails = extended(*trails, heads)
        return Situation(logged.call, logged.situation.world, *self._trails.get(logged.id, ([], [])))

    @cached_property
    def _activity(self) -> dict[str, Counter[date]]:
        """For each project, its calls on each day."""
        rows = self.database.execute("SELECT project, time::DATE, count(*) FROM calls GROUP BY ALL").fetchall()
        activity = defaultdict[str, Counter[date]](Counter)
        for project, day, calls in rows:
            activity[project][day] = calls
        return dict(activity)

    @cached_property
    def calls_by_project(self) -> Counter[str]:
        return Counter({project: days.total() for project, days in self._activity.items()})

    def calls_by_day(self, scope: str) -> Counter[date]:
        return sum((self._activity[project] for project in self.projects_in(scope)), Counter[date]())

    def first_day_of_latest(self, project: str, calls: int) -> date:
        """Where a project's latest calls begin, so that a query can skip all before."""
        for day, count in sorted(self._activity[project].items(), reverse=True):
            if (calls := calls - count) <= 0:
                return day
        return date.min

    def active_days(self, scope: str) -> list[date]:
        """Days on which an agent worked in the scope, so that a holiday ages nothing."""
        if scope not in self._days:
            self._days[scope] = sorted(self.calls_by_day(scope))
        return self._days[scope]

    def active_days_since(self, scope: str, time: datetime) -> int:
        days = self.active_days(scope)
        return len(days) - bisect_right(days, time.date())


def wasted_seconds(failed: Iterable[Logged], history: History) -> int:
    return sum(history.seconds_lost.get(logged.id, 0) for logged in failed)


@contextmanager
def open_history(home: str, now: datetime) -> Iterator[History]:
    """`now` is in UTC, without a zone. Later events are left out."""
    with open_store(home) as database:
        show_calls_as_of(database, now)
        yield History(database, now)


@contextmanager
def open_history_of(files: Sequence[Path], now: datetime) -> Iterator[History]:
    """The history in Parquet files of the log's schema, such as a fleet's. An event may stand in several."""
    with open_files(files) as database:
        show_calls_as_of(database, now)
        yield History(database, now)
