"""The append-only log: one JSONL file for each day on which events were written."""

from __future__ import annotations

import os
import time

from observe.files import Locked, append_lines, open_to_read, write_atomically
from observe.lean import dumps, loads
from observe.secrets_folder import find_withheld

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from observe.event import Event

LOG_FORMAT = 1
PATIENCE_SECONDS = 1.0


def log_folder(home: str) -> str:
    return f"{home}/log"


def timestamp() -> str:
    now = time.time()
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03d}Z"


def log_lock(home: str, patience: float | None = None) -> Locked:
    """Held for a moment by whoever adds to a JSONL file of the log, or replaces or removes one."""
    return Locked(f"{home}/log.lock", patience)


def _waiting_folder(home: str) -> str:
    return f"{home}/log-waiting"


def _storable(home: str, lines: bytes) -> bytes:
    if withheld := find_withheld(home, lines):
        from observe.withheld import without

        return b"".join(dumps(without(loads(line), withheld)) + b"\n" for line in lines.splitlines())
    return lines


def _today_file(home: str) -> str:
    return f"{log_folder(home)}/{timestamp()[:10]}.jsonl"


def _move_waiting(home: str) -> None:
    folder = _waiting_folder(home)
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        if name.endswith(".jsonl"):
            with open_to_read(path := os.path.join(folder, name)) as file:
                append_lines(_today_file(home), _storable(home, file.read()))
            os.remove(path)


def collect_waiting(home: str) -> None:
    """For a job that must see every event."""
    with log_lock(home):
        _move_waiting(home)


def line_of(event: Event) -> bytes:
    return dumps({"v": LOG_FORMAT, **event}) + b"\n"


def append(home: str, events: Iterable[Event]) -> None:
    append_encoded(home, b"".join(map(line_of, events)))


def append_encoded(home: str, lines: bytes) -> None:
    """A stopped process may keep the lock. The lines then wait in a file of their own for the next writer."""
    if lines:
        lines = _storable(home, lines)
        with log_lock(home, PATIENCE_SECONDS) as lock:
            if lock.is_held:
                _move_waiting(home)
                append_lines(_today_file(home), lines)
            else:
                name = f"{time.time_ns()}-{os.urandom(4).hex()}.jsonl"
                write_atomically(os.path.join(_waiting_folder(home), name), lines)
