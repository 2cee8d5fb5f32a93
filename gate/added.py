"""The folders that the user has given the session beside the one in which a call runs."""

from __future__ import annotations

import os

from gate.client_settings import listed_folders
from gate.patterns import covers, fixed_part
from observe.claude import object_in
from observe.lean import loads_object
from observe.paths import is_absolute, is_within, resolve
from observe.repository import find_checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.world import Situation
    from observe.event import Json

_FIELD = "additionalWorkingDirectories"


def _last_snapshot(transcript: str, start: int) -> tuple[list[str] | None, int]:
    """The folders in the newest snapshot after `start`, and where the last whole line ends.

    No payload has the folders of `--add-dir`. Claude Code writes its environment to the transcript when that changes.
    """
    import mmap

    with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        end = before = text.rfind(b"\n") + 1
        while (at := text.rfind(f'"{_FIELD}"'.encode(), start, before)) >= 0:
            before = text.rfind(b"\n", 0, at) + 1
            row = loads_object(text[before : text.find(b"\n", at)].decode("utf-8", "replace"))
            folders = object_in(object_in(row, "attachment"), "snapshot").get(_FIELD)
            if isinstance(folders, list):
                return [folder for folder in folders if isinstance(folder, str) and is_absolute(folder)], end
    return None, end


def _announced(transcript: str, known: Json) -> list[str]:
    """`known` is the session's, so that each part of a transcript is searched once."""
    if os.path.isfile(transcript) and (size := os.path.getsize(transcript)):
        if known.get("transcript") != transcript or size < known["read"]:
            known.update(transcript=transcript, read=0)
        try:
            folders, known["read"] = _last_snapshot(transcript, known["read"])
        except (OSError, ValueError):
            folders = None
        if folders is not None:
            known["folders"] = folders
    return list(known.get("folders", ()))


def added_folders(situation: Situation) -> list[str]:
    """With the project in which the session began, since the agent may have moved to one of the others."""
    place, session, world = situation.call.place, situation.session, situation.world
    start = resolve(session.start) or place.root
    first = (find_checkout(start) or [start])[0]
    listed = listed_folders([start, first], place.home, world.environment.get("CLAUDE_CONFIG_DIR", ""))
    folders = [first, *listed, *map(resolve, _announced(world.transcript, session.added))]
    spelled = dict.fromkeys(way for folder in folders for way in (folder, world.real(folder, is_logged=False)))
    return [folder for folder in spelled if folder != place.root and not is_within(place.home, folder)]


def added_zone(glob: str, is_temporary: bool, situation: Situation) -> str:
    """ "root", "project" or "". Of temporary folders only a repository counts: others are added as scratch space."""
    folders = [folder for folder in situation.added if not is_temporary or find_checkout(folder)]
    if "**" not in glob and any(covers(glob, folder) for folder in folders):
        return "root"
    return "project" if any(is_within(fixed_part(glob), folder) for folder in folders) else ""
