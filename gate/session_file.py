"""Keeps a session's state between hook processes, one process at a time."""

from __future__ import annotations

import os
import time

from gate.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.shelf import Shelf

KEPT_SECONDS = 7 * 24 * 3600
_FOLDER = "sessions"
_SHAPES = {name: type(value) for name, value in Session().stored().items()}


class SessionFile:
    """Any trouble with the file gives a fresh session: no hard block is lifted by that."""

    def __init__(self, shelf: Shelf, session_id: str) -> None:
        self._record = shelf.record(_FOLDER, session_id, is_packed=True)

    def __enter__(self) -> Session:
        stored = self._record.__enter__()
        # Another release's value of another shape would break every event for the rest of the session.
        fitting = {name: value for name, value in stored.items() if type(value) is _SHAPES.get(name)}
        self._session = Session(fitting, self._record.lasting)
        return self._session

    def __exit__(self, *_: object) -> None:
        self._record.content = self._session.stored()
        self._record.__exit__()


def remove_idle_sessions(home: str) -> None:
    """An ended session may be resumed, so its state goes only once it has lain idle."""
    for entry in os.scandir(os.path.join(home, _FOLDER)):
        try:
            if entry.stat().st_mtime < time.time() - KEPT_SECONDS:
                os.remove(entry.path)
        except FileNotFoundError:  # Another session's start got there first.
            pass
