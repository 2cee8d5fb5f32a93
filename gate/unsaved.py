"""Whether an effect would destroy work that nothing can bring back."""

from __future__ import annotations

import os

from gate.made import checksum, checksum_of, has_seen
from gate.path_kinds import is_buried_treasure, is_library, is_output, is_precious, is_regenerated, is_source
from gate.patterns import covers, fixed_part, is_glob
from observe.effects import GIT_LOSSES
from observe.paths import is_within
from observe.repository import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gate.savings import Saving
    from gate.world import Situation
    from observe.action import Action

_REWRITES = ("empties", "overwrites", "replaces")
# What each kind of effect throws away.
_LOST = {
    **dict.fromkeys(("deletes", *_REWRITES), ("edited", "untracked", "ignored")),
    **dict.fromkeys(("resets", "reverts", "may-revert", "fetches"), ("edited",)),
    "settles": ("unstaged",),
    "cleans": ("untracked",),
    "cleans-ignored": ("ignored",),
}
_MAX_DATED = 500  # Files at a time.
_MAX_SEARCHED = 500  # Folders, inside one that git ignores.
_STATES: dict[str, set[str]] = {"??": {"untracked"}, "!!": {"ignored"}, " D": set(), "D ": set()}


def _states(code: str) -> set[str]:
    if code in _STATES:
        return _STATES[code]
    is_conflict = "U" in code or code in ("AA", "DD")
    holds = {"only-staged": code[1] == " ", "only-unstaged": code[0] == " ", "unstaged": code[1] != " "}
    return {"edited", *(state for state in holds if holds[state] and not is_conflict)}


def _files(folder: str) -> Iterator[tuple[str, str]]:
    """Outside a repository, nothing is tracked."""
    if os.path.isfile(folder):
        yield "??", folder
    for above, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_regenerated(name)]
        yield from (("??", f"{above}/{name}".replace(os.sep, "/")) for name in names)


def _portable(path: str, situation: Situation) -> str:
    """The folders above an added one say nothing of its files, as those above the project do not."""
    place = situation.call.place
    added = [] if is_within(path, place.root) else [one for one in situation.added if is_within(path, one)]
    return "." + path[len(max(added, key=len)) :] if added else place.portable(path)


def _treasures(folder: str, situation: Situation) -> Iterator[str]:
    """The databases, environment files and unpushed repositories in an ignored folder."""
    for _, (above, folders, names) in zip(range(_MAX_SEARCHED), os.walk(folder), strict=False):
        above = above.replace(os.sep, "/")
        if ".git" in folders and situation.world.git.has_unpushed(above):
            yield f"{above}/.git"
        folders[:] = [name for name in folders if not is_library(name)]
        portable = _portable(above, situation)
        yield from (f"{above}/{name}" for name in names if is_buried_treasure(f"{portable}/{name}"))


def _work_in(states: set[str], path: str, is_in_git: bool, situation: Situation) -> Iterator[str]:
    portable = _portable(path, situation)
    if os.path.islink(path):
        return
    if "edited" in states:
        if not path.endswith((".lock", "-lock.json", "-lock.yaml")):  # A package manager writes them again.
            yield path
    elif not os.path.exists(path):
        return
    elif "untracked" in states:
        is_written = not is_output(portable) or ((is_in_git or portable[:1] == ".") and is_source(path, portable))
        if is_written and (os.path.isdir(path) or os.path.getsize(path) > 0):
            yield path
    elif not is_output(portable):
        if is_precious(path, portable):
            yield path
        elif not is_library(path.rpartition("/")[2]):
            yield from _treasures(path, situation)


def _work_files(states: set[str], path: str, is_in_git: bool, situation: Situation) -> Iterator[tuple[str, bool]]:
    """Each with whether git tracks it. Git lists a nested repository and an ignored folder without their files."""
    git = situation.world.git
    for work in _work_in(states, path, is_in_git, situation):
        is_repository = os.path.exists(f"{work}/.git")
        if not os.path.isdir(work) or work.endswith("/.git") or "edited" in states:
            yield work, "edited" in states
        elif is_repository and situation.session.made_above(work):
            yield from [(f"{work}/.git", False)] * git.has_unpushed(work)
            for code, inner in git.status(work) or ():
                yield from _work_files(_states(code), inner, True, situation) if _states(code) else ()
        else:
            yield from ((inner, False) for _, inner in _files(work))


def _is_own_edit(code: str, path: str, situation: Situation) -> bool:
    """Whether the session found the file as it was committed, and nobody else has changed it since."""
    first, last = situation.session.edits.get(path, ("", ""))
    if not first or code not in (" M", "M ") or checksum_of(path) != last:
        return False
    committed = situation.world.git.committed(path)
    return committed is not None and checksum(committed) == first


def _is_copied_over(path: str, top: str, action: Action, situation: Situation) -> bool:
    """Whether a copy into the folder brings a file of this name, which the session has not read."""
    sources = [fixed_part(one.path) for one in action.effects if one.kind in ("reads", "moves")]
    is_brought = any(os.path.isfile(source + path[len(top) :]) for source in sources)
    return is_brought and not has_seen(path, situation)


def _entries(top: str, is_git: bool, situation: Situation) -> list[tuple[str, str]] | None:
    try:
        return situation.world.git.status(top)
    except OSError:
        if is_git:
            raise
        return None  # Then git vouches for no file.


def _at_stake(
    kind: str, glob: str, top: str, saved: list[Saving], action: Action, situation: Situation
) -> Iterator[tuple[str, bool]]:
    is_git, is_copy = kind in GIT_LOSSES, kind in ("overwrites", "replaces") and os.path.isdir(top)
    entries = _entries(top, is_git, situation)
    for code, path in entries if entries is not None else () if is_git else _files(top):
        situation.world.git.seconds_left()
        states = _states(code)
        if "ignored" in states and is_within(top, path):  # Only what is named goes, not all the ignored folder.
            path = top
        if states.isdisjoint(_LOST[kind]) or not covers(glob, path):
            continue
        if any(state in states and covers(safe, path) for safe, state in saved):
            continue
        if is_copy and not _is_copied_over(path, top, action, situation):
            continue
        if (is_git or (kind, glob) == ("deletes", path)) and _is_own_edit(code, path, situation):
            continue
        yield from _work_files(states, path, entries is not None, situation)


def _dated(files: dict[str, bool], situation: Situation) -> str:
    from gate.authors import Authors

    situation.world.git.seconds_left()
    return Authors(situation).first_foreign(files)


def _first_foreign(files: Iterator[tuple[str, bool]], situation: Situation) -> str:
    undated: dict[str, bool] = {}
    for path, is_tracked in files:
        if not situation.session.made_above(path) and (is_tracked or not situation.session.traces):
            return path
        undated[path] = is_tracked
        if len(undated) == _MAX_DATED:
            if foreign := _dated(undated, situation):
                return foreign
            undated = {}
    return _dated(undated, situation) if undated else ""


def _loss(kind: str, glob: str, saved: list[Saving], action: Action, situation: Situation) -> str:
    is_git, git = kind in GIT_LOSSES, situation.world.git
    top = glob if os.path.lexists(glob) or not is_glob(glob) else fixed_part(glob)
    if is_git and top != glob:
        glob = f"{top}/**/{glob.rpartition('/')[2]}"  # In a pathspec, * crosses folders.
    if kind == "resets" and os.path.isdir(top):
        top = glob = (find_checkout(top) or [top])[0]
    if not os.path.lexists(top):
        if not is_git or kind in ("may-revert", "settles") or situation.session.made_above(top):
            return ""
        # Git is let through only where it can vouch for what is there.
        is_harmless = kind not in ("resets", "reverts") and os.path.isdir(action.cwd)
        return "" if is_harmless or git.is_tracked(top) else top
    if os.path.isdir(glob) and kind in _REWRITES and all(one.kind != "reads" for one in action.effects):
        return ""
    nested = top.removesuffix("/.git")
    is_nested = nested != situation.call.place.root and os.path.isdir(f"{nested}/.git")
    if (
        (kind, glob) == ("deletes", top)
        and is_nested
        and git.has_unpushed(nested)
        and _first_foreign(iter([(f"{nested}/.git", False)]), situation)
    ):
        return f"{nested}/.git"
    return _first_foreign(_at_stake(kind, glob, top, saved, action, situation), situation)


def first_loss(kind: str, glob: str, saved: list[Saving], action: Action, situation: Situation) -> str:
    """A file that would be lost, or "". Where that cannot be found out, all of it counts as lost."""
    try:
        lost = _loss(kind, glob, saved, action, situation)
    except OSError:
        lost = glob
    return lost.encode("utf-8", "replace").decode()
