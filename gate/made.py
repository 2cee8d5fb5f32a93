"""Which files a session made itself, and which it has seen. It may delete the first, and rewrite the second.

Checksums from before and after its changes show when a file differs from git's copy by those changes alone.
The traces of its writes, with those of gate.runs, let gate.authors tell its files from a person's.
"""

from __future__ import annotations

import os
from binascii import crc32
from stat import S_ISDIR
from time import time

from observe.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.session import Session
    from gate.world import Situation, World
    from observe.action import Action
    from observe.call import Call
    from observe.event import Event, Json

MAX_NEW_PATHS = 32
MAX_KEPT = 256
MAX_SEEN = 1024
MAX_SUMMED_BYTES = 2_000_000
MAX_DOUBTS = 8
TIDYING_SECONDS = 30  # From a write until the hooks that format it are done, at most.


def mark_of(path: str) -> int:
    return crc32(path.encode("utf-8", "replace"))


def checksum(content: bytes) -> str:
    content = content.replace(b"\r\n", b"\n")  # Git may keep other line endings than the disk.
    return f"{len(content)}:{crc32(content):x}"


def checksum_of(path: str) -> str:
    """Empty for anything but a readable file of modest size."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_SUMMED_BYTES:
            return ""
        with open(path, "rb") as file:
            return checksum(file.read())
    except OSError:
        return ""


def stamp_of(path: str) -> tuple[str, float]:
    """What any write to a file changes and a move does not, and when it was last written. Empty for a folder."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return "", 0
    return ("", 0) if S_ISDIR(found.st_mode) else (f"{found.st_ino:x}:{found.st_mtime_ns:x}", found.st_mtime)


def is_as_created(path: str, session: Session) -> bool:
    """Whether the session created the file by name, and nothing but its own writes has touched it."""
    record = session.traces.get("wrote", {}).get(path)
    return bool(record and record == [stamp_of(path)[0], True])


def has_seen(path: str, situation: Situation) -> bool:
    """Of a file that the session made, only the state in which it last wrote or read it counts."""
    record = situation.session.traces.get("wrote", {}).get(path) if situation.session.made_above(path) else None
    if record and (stamp := stamp_of(path)[0]) != record[0]:
        return mark_of(stamp) in situation.session.seen
    return mark_of(path) in situation.session.seen


def _doubts(paths: list[str], session: Session) -> list[object]:
    """Whether the session created these files, then the times of the changes that it is not known to have made."""
    are_new, changes = True, list[float]()
    for path in paths:
        stamp, changed = stamp_of(path)
        if stamp:
            last, is_new, *earlier = session.traces.get("wrote", {}).get(path) or ("", False)
            if not last and session.made_above(path):
                changed = os.stat(path).st_ctime  # An unpacked file keeps an older time of change.
            are_new, changes = are_new and is_new, changes + earlier + [changed] * (stamp != last)
    return [are_new, *changes] if len(changes) <= MAX_DOUBTS else [False, 0]


def _written(call: Call, session: Session) -> Json:
    """The doubts about each file that the call writes by name. A move brings its source's along."""
    sources = {path: [path] for action in call.actions[:MAX_KEPT] for path in action.creates[:MAX_NEW_PATHS]}
    for source, target in (move for action in call.actions[:MAX_KEPT] for move in action.moves[:MAX_NEW_PATHS]):
        if stamp_of(source)[0] or stamp_of(target)[0]:
            sources[target] = [source, target]
        else:
            sources.pop(target, None)
    return {path: _doubts(sources[path], session) for path in list(sources)[:MAX_KEPT]}


def _parked(call: Call, session: Session, world: World) -> list[str]:
    from gate.losses import parked_by
    from gate.world import Situation

    situation = Situation(call, world, session=session)
    return [path for action in call.actions[:MAX_KEPT] for path in parked_by(action, situation)][:MAX_NEW_PATHS]


def _is_new(path: str, action: Action, world: World) -> bool:
    """Imported history does not say, and most of what a call writes whole is not there yet."""
    state = world.ask("path_is", path)
    return state == "missing" or (state is None and not world.is_live and path not in action.modifies)


def expected_files(call: Call, session: Session, world: World) -> Json:
    """Taken before the call runs, so that its outcome need not parse it again."""
    effects = [effect for action in call.actions for effect in action.effects]
    created = [(path, action) for action in call.actions if action.tool != "Edit" for path in action.creates]
    expected: Json = {"new": [path for path, action in created[:MAX_NEW_PATHS] if _is_new(path, action, world)]}
    expected["seen"] = [mark_of(effect.path) for effect in effects if effect.is_exact][:MAX_NEW_PATHS]
    if not all(session.made_above(effect.path) for effect in effects if effect.kind == "moves"):
        expected["filled"] = [effect.path for effect in effects if effect.kind == "replaces"][:MAX_NEW_PATHS]
        expected["parked"] = _parked(call, session, world) if world.is_live else []
    if session.parked and any(action.changed for action in call.actions):  # To look at it is not to take it back.
        expected["taken"] = [one.path for one in effects if one.kind in ("reads", "moves", "deletes")][:MAX_NEW_PATHS]
    if world.is_live:
        changed = [one.path for one in effects if one.kind in ("modifies", "overwrites", "empties") and not one.remote]
        sums = {path: checksum_of(path) for path in changed[:MAX_NEW_PATHS] if is_within(path, call.place.root)}
        expected["sums"] = {path: before for path, before in sums.items() if before}
        reread = [one.path for one in effects if one.kind == "reads" and one.path in session.traces.get("wrote", ())]
        expected["seen"] += [mark_of(stamp_of(path)[0]) for path in reread[:MAX_NEW_PATHS]]
        expected["doubts"] = _written(call, session)
        if call.tool.startswith("mcp__") or any(action.program for action in call.actions):
            from gate.runs import expected_run

            expected["run"] = expected_run(call)
    return expected


def _note_write(path: str, doubts: list[object], session: Session) -> None:
    wrote = session.traces.setdefault("wrote", {})
    wrote.pop(path, None)
    if stamp := stamp_of(path)[0]:
        wrote[path] = [stamp, *doubts]
    if len(wrote) > 2 * MAX_KEPT:
        del wrote[next(iter(wrote))]


def note_tidied(path: str, session: Session) -> None:
    """A formatter has changed what the session has just written."""
    if record := session.traces.get("wrote", {}).get(path):
        _note_write(path, record[1:], session)


def note_batch(session: Session) -> None:
    """The hooks that follow the last calls are done, and some of them format files."""
    for path, written in session.traces.pop("fresh", {}).items():
        if time() - written < TIDYING_SECONDS:
            note_tidied(path, session)


def note_traces(expected: Json, session: Session, outcome: Event) -> None:
    """For any call that has started, however it ended."""
    traces, now = session.traces, time()
    for path, doubts in expected.get("doubts", {}).items():
        _note_write(path, doubts, session)
        traces["fresh"] = dict([*traces.get("fresh", {}).items(), (path, now)][-MAX_NEW_PATHS:])
    if run := expected.get("run"):
        from gate.runs import note_run

        note_run(run, outcome, traces)


def note_files(expected: Json, session: Session, worked: bool) -> None:
    for path in expected.get("new", ()) if worked else ():
        if not session.made_above(path):  # A folder stands for all that is in it.
            session.made = [*session.made, path][-MAX_KEPT:]
    if worked:
        session.seen = list(dict.fromkeys([*session.seen, *expected.get("seen", ())]))[-MAX_SEEN:]
    # A folder that an older file was moved into is no longer the session's alone.
    filled = expected.get("filled", ())
    session.made = [made for made in session.made if not any(is_within(path, made) for path in filled)]
    if worked:
        taken = expected.get("taken", ())
        kept = [
            path for path in session.parked if not any(is_within(one, path) or is_within(path, one) for one in taken)
        ]
        session.parked = [*kept, *expected.get("parked", ())][-MAX_NEW_PATHS:]
    for path, before in expected.get("sums", {}).items():
        first, last = session.edits.pop(path, ("", ""))
        session.edits[path] = [first if last == before else before, checksum_of(path)]
        if len(session.edits) > MAX_KEPT:
            del session.edits[next(iter(session.edits))]
