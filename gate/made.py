"""Which files a session made itself, and which it has seen. It may delete the first, and rewrite the second.

Checksums from before and after its changes show when a file differs from git's copy by those changes alone.
"""

from __future__ import annotations

import os
from binascii import crc32
from time import time

from observe.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.session import Session
    from gate.world import World
    from observe.action import Action
    from observe.call import Call
    from observe.event import Json

MAX_NEW_PATHS = 32
MAX_KEPT = 256
MAX_SEEN = 1024
MAX_SUMMED_BYTES = 2_000_000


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


def _parked(call: Call, session: Session, world: World) -> list[str]:
    from gate.losses import parked_by
    from gate.world import Situation

    situation = Situation(call, world, session=session)
    return [path for action in call.actions[:MAX_KEPT] for path in parked_by(action, situation)][:MAX_NEW_PATHS]


def _is_made(path: str, session: Session) -> bool:
    return any(is_within(path, made) for made in session.made)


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
    if not all(_is_made(effect.path, session) for effect in effects if effect.kind == "moves"):
        expected["filled"] = [effect.path for effect in effects if effect.kind == "replaces"][:MAX_NEW_PATHS]
        expected["parked"] = _parked(call, session, world) if world.is_live else []
    if session.parked and any(action.changed for action in call.actions):  # To look at it is not to take it back.
        expected["taken"] = [one.path for one in effects if one.kind in ("reads", "moves", "deletes")][:MAX_NEW_PATHS]
    if world.is_live:
        changed = [one.path for one in effects if one.kind in ("modifies", "overwrites", "empties") and not one.remote]
        sums = {path: checksum_of(path) for path in changed[:MAX_NEW_PATHS] if is_within(path, call.place.root)}
        expected["sums"] = {path: before for path, before in sums.items() if before}
    programs = {action.program for action in call.actions if action.program and not action.only_reads}
    # Git, and editing in place, give old files a new birth.
    if programs and "git" not in programs and all(effect.kind != "modifies" for effect in effects):
        expected["since"] = round(time(), 2)
    return expected


def note_files(expected: Json, session: Session, worked: bool) -> None:
    for path in expected.get("new", ()) if worked else ():
        if not _is_made(path, session):  # A folder stands for all that is in it.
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
    if "since" in expected:
        session.busy = [*session.busy, [expected["since"], round(time(), 2)]][-MAX_KEPT:]
