"""Whether a file is the session's alone: one of its calls accounts for the file's birth, and for each known change.

A time inside a program's run proves little, as a person may save a file just then. So for a file of a kind that
people write, the call must also point to it.
"""

from __future__ import annotations

import os
import sys

from gate.made import mark_of, stamp_of
from gate.path_kinds import is_installed_into, is_prose, is_typed
from gate.patterns import covers
from observe.lean import loads
from observe.paths import is_within, last_part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.world import Situation
    from observe.event import Json

_TICK = 0.02  # The clock that stamps files lags by this much.
_AT_ONCE = 1  # Nobody makes a folder, and types a file into it, within this many seconds.
_BRIEF = 30
_MAX_SCRIPT_BYTES = 200_000


def _births(paths: list[str]) -> dict[str, float]:
    """0 where the file system does not say."""
    if sys.platform != "linux" or not paths:
        return {path: getattr(os.stat(path), "st_birthtime", 0) for path in paths}
    import subprocess  # On Linux, Python's own stat has no birth time.

    listing = subprocess.run(["stat", "-c", "%.6W", "--", *paths], capture_output=True, env={"PATH": os.defpath})
    births = [float(line) if line[:1].isdigit() else 0 for line in listing.stdout.split()]
    return dict(zip(paths, births if len(births) == len(paths) else [0] * len(paths), strict=True))


def _words_in(script: str) -> set[str]:
    import re

    if not os.path.isfile(script) or os.path.getsize(script) > _MAX_SCRIPT_BYTES:
        return set()
    with open(script, encoding="utf-8", errors="replace") as file:
        return set(re.findall(r"[\w.-]+", file.read().lower()))


class _Run:
    """One call that ran programs, as gate.runs noted it."""

    def __init__(self, noted: Json) -> None:
        self._noted = noted
        self._script_words: set[str] | None = None
        self.roles: list[str] = noted["roles"]
        self.is_open = noted["end"] is None  # It was left running.
        self.is_brief = not self.is_open and noted["end"] - noted["start"] < _BRIEF

    def holds(self, time: float) -> bool:
        return self.overlaps(time, time)

    def overlaps(self, start: float, end: float) -> bool:
        return bool(self._noted["start"] - _TICK <= end and (self.is_open or start <= self._noted["end"]))

    def targets(self, path: str) -> bool:
        return any(covers(glob, path) for glob in self._noted["targets"])

    def ran(self, path: str) -> bool:
        return path in self._noted["scripts"]

    def ran_above(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._noted["folders"])

    def is_given(self, name: str) -> bool:
        return mark_of(name.lower()) in self._noted["names"]

    def names(self, name: str) -> bool:
        if self._script_words is None:
            self._script_words = {word for script in self._noted["scripts"] for word in _words_in(script)}
        return self.is_given(name) or name.lower() in self._script_words

    def works_in(self, folder: str) -> bool:
        return self.names(last_part(folder)) or any(is_within(one, folder) for one in self._noted["folders"])


class Authors:
    def __init__(self, situation: Situation) -> None:
        self._session, self._root = situation.session, situation.call.place.root
        self._wrote: Json = situation.session.traces.get("wrote", {})
        self._moved = {record[0]: record for record in self._wrote.values()}
        self._runs = [_Run(loads(run.encode())) for run in situation.session.traces.get("runs", ())]
        self._born: dict[str, float] = {}

    def _folders_above(self, path: str) -> list[str]:
        folders = []
        while (path := path.rpartition("/")[0]) and not is_within(self._root, path):
            folders.append(path)
        return folders

    def _points_to(self, run: _Run, path: str) -> bool:
        name, made = last_part(path), self._session.made_above(path)
        if run.names(name):
            return True
        new_folders = [folder for folder in self._folders_above(path) if run.holds(self._born.get(folder, 0))]
        if any(map(run.works_in, new_folders)) or ("generates" in run.roles and (new_folders or not is_prose(path))):
            return True
        if "generates" not in run.roles and "unknown" not in run.roles:
            return False
        starts = [name[: at + 1] for at, letter in enumerate(name) if letter in "-_."]  # As `split` is given.
        if any(map(run.is_given, [name.partition(".")[0], *starts])):
            return True
        if made not in ("", path) and (run.is_brief or run.works_in(made)):
            return True
        return any(0 <= stamp_of(path)[1] - self._born[folder] < _AT_ONCE for folder in new_folders)

    def _accounts_for(self, run: _Run, path: str, is_birth: bool) -> bool:
        made = self._session.made_above(path)
        if run.targets(path):
            return True
        if run.is_open:
            return bool(made) and run.works_in(made) and not is_typed(path)
        if not run.roles or not (made or run.ran_above(path)):
            return False
        if "mends" in run.roles and not is_birth:
            return True
        if "rewrites" in run.roles:  # It can give an old file a new birth.
            if not is_birth:
                return True
            if not made:
                return False
        if not is_typed(path) or any(map(is_installed_into, self._folders_above(path))):
            return True
        return not run.ran(path) and self._points_to(run, path)

    def _history(self, path: str) -> tuple[bool, list[float]]:
        """Whether a call created it by name, and when it was changed other than by such calls."""
        stamp, changed = stamp_of(path)
        last, is_new, *changes = self._moved.get(stamp) or self._wrote.get(path) or ("", False)
        return is_new, changes if last == stamp else [*changes, changed]

    def _is_own(self, path: str, is_tracked: bool) -> bool:
        is_new, changes = self._history(path)
        runs = self._runs
        if not is_new and not is_tracked:
            birth = self._born[path]
            if self._session.made_above(path):  # Its birth may be unknown, or that of an edit which the session made.
                is_rewritten = path in self._wrote or not birth
                birth = changes[0] if is_rewritten and changes else birth
            makers = [run for run in runs if run.holds(birth) and self._accounts_for(run, path, is_birth=True)]
            if not makers:
                return False
            is_unpacked = path not in self._wrote and max(changes, default=0) <= birth  # It keeps an older date.
            changes = [time for time in changes if not is_unpacked and not any(run.holds(time) for run in makers)]
        return all(any(run.holds(time) and self._accounts_for(run, path, False) for run in runs) for time in changes)

    def _is_own_history(self, git_folder: str) -> bool:
        """Whether the last commit in a repository that the session made is the session's."""
        stamp, changed = stamp_of(f"{git_folder}/logs/HEAD")
        is_during_a_run = any(run.holds(changed) and not run.is_open for run in self._runs)
        return bool(self._session.made_above(git_folder)) and (not stamp or is_during_a_run)

    def are_own_commits(self, times: list[int], paths: list[str]) -> bool:
        """Whether its calls made them, of files that it wrote. Git dates a commit to the second."""
        runs = [run for run in self._runs if "rewrites" in run.roles and not run.is_open]
        are_dated = all(any(run.overlaps(time, time + 1) for run in runs) for time in times)
        return are_dated and all(path in self._wrote or self._session.made_above(path) for path in paths)

    def first_foreign(self, files: dict[str, bool]) -> str:
        """Takes each path with whether git tracks it. Returns one that somebody else may have written, or ""."""
        undated = [path for path in files if not files[path] and not self._history(path)[0]]
        folders = {folder for path in undated for folder in self._folders_above(path)}
        self._born |= _births([*undated, *folders]) if self._runs else dict.fromkeys(undated, 0)
        for path, is_tracked in files.items():
            above, is_in_git, _ = f"{path}/".partition("/.git/")
            if not (self._is_own_history(f"{above}/.git") if is_in_git else self._is_own(path, is_tracked)):
                return path
        return ""


def is_foreign(path: str, situation: Situation) -> bool:
    return os.path.isfile(path) and bool(Authors(situation).first_foreign({path: False}))
