"""The learner searches a history in parts, each a few whole projects held in memory. Most histories are one part."""

import gc
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from itertools import chain

import pyarrow as pa

from gate.rule import Condition
from learn.candidate import Candidate
from learn.filing import Filing
from learn.history import MAX_CALLS_FOR_A_RULE, NEAR_CALLS, History, Logged, in_order
from learn.log_schema import connect
from learn.tables import Database

CALLS_IN_A_PART = 100_000
# However many projects share the log, each is searched on at least this many of its latest calls.
CALLS_OF_A_PROJECT = 10_000
Part = dict[str, int]  # For each of its projects, how many of the latest calls.


def _share(sizes: Collection[int]) -> int:
    """The most calls that each project may have, if all are to fit one part."""
    room = CALLS_IN_A_PART
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return max(share, CALLS_OF_A_PROJECT)
        room -= size
    return CALLS_IN_A_PART


def split(history: History, projects: Sequence[str]) -> list[Part]:
    share = _share(history.calls_by_project.values())
    parts: list[Part] = []
    room = 0
    for project in projects:
        if (calls := min(share, history.calls_by_project[project])) > room:
            parts.append({})
            room = CALLS_IN_A_PART
        parts[-1][project], room = calls, room - calls
    return parts


def due(history: History, afresh: bool) -> list[Part]:
    """Every project that was never searched. Else one part: those with new calls that have waited longest."""
    rows = [] if afresh else history.database.execute("FROM searched").fetchall()
    searched, sizes = {project: (run, calls) for project, run, calls in rows}, history.calls_by_project

    def turn(project: str) -> tuple[bool, int, int, str]:
        run, calls = searched.get(project, (0, 0))
        return calls == sizes[project], run, calls - sizes[project], project

    parts = split(history, sorted(sizes, key=turn))
    return parts[:1] + [part for part in parts[1:] if part.keys() - searched.keys()]


def note_searched(history: History, parts: Sequence[Part]) -> None:
    projects = [project for part in parts for project in part]
    history.database.execute(
        """INSERT OR REPLACE INTO searched
        SELECT unnest(?::VARCHAR[]), (SELECT coalesce(max(run), 0) + 1 FROM searched), unnest(?::BIGINT[])""",
        [projects, [history.calls_by_project[project] for project in projects]],
    )


def taught_by(projects: Collection[str], candidates: Sequence[Candidate], history: History) -> list[Candidate]:
    """Those whose first example is a call in one of the projects."""
    if not projects or not candidates:
        return []
    ids = [shown["id"] for one in candidates for shown in one["evidence"]["examples"][:1]]
    query = "SELECT id, project FROM all_calls WHERE id_hash IN (SELECT hash(unnest(?::VARCHAR[])))"
    theirs = {name for name, project in history.database.execute(query, [ids]).fetchall() if project in projects}
    return [one for one in candidates if any(shown["id"] in theirs for shown in one["evidence"]["examples"][:1])]


class _Held(History):
    """A search asks thousands of small questions, each quicker answered here than put to the database."""

    def __init__(self, database: Database, now: datetime) -> None:
        super().__init__(database, now)
        self._sessions: defaultdict[str, list[Logged]] = defaultdict(list)
        by_project = defaultdict(list)
        for logged in self.where("true", limit=None):
            self._sessions[logged.session].append(logged)
            by_project[logged.project].append(logged)
        self._filings = {project: Filing(calls) for project, calls in by_project.items()}

    def session(self, name: str) -> list[Logged]:
        return self._sessions[name]

    def could_meet(self, scope: str, condition: Condition) -> list[Logged]:
        found = (self._filings[project].could_meet(condition) for project in self.projects_in(scope))
        return in_order(chain.from_iterable(found))[-MAX_CALLS_FOR_A_RULE:]

    def near(self, scope: str, condition: Condition) -> list[Logged]:
        found = (self._filings[project].near(condition) for project in self.projects_in(scope))
        return in_order(chain.from_iterable(found))[-NEAR_CALLS:]


def _copy(history: History, part: Part, database: Database) -> None:
    whole = [project for project, calls in part.items() if calls == history.calls_by_project[project]]
    latest = "FROM calls WHERE project = ? AND time >= ? ORDER BY number DESC LIMIT ?"
    queries: list[tuple[str, list[object]]] = [
        (latest, [name, history.first_day_of_latest(name, part[name]), part[name]]) for name in part.keys() - whole
    ]
    queries += [(f"FROM calls WHERE project IN ({', '.join('?' * len(whole))})", [*whole])] if whole else []
    rows = pa.concat_tables(pa.table(history.database.sql(query, params=values)) for query, values in queries)
    database.from_arrow(rows).select("* REPLACE (number::HUGEINT AS number)").create_view("calls")


def work_on(part: Part, history: History, work: Callable[[History], None]) -> None:
    pa.default_memory_pool().release_unused()
    gc.disable()  # Nothing is let go until the part is done, and looking for garbage takes a third of the time.
    try:
        with connect() as database:
            _copy(history, part, database)
            work(_Held(database, history.now))
    finally:
        gc.enable()
    gc.collect()
