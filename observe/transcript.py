"""What the readers of every client's transcripts share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath

from observe.call import Call
from observe.claude import boundary_event, call_event, prompt_events, result_event, text_in
from observe.event import Event, Json, Status
from observe.lean import loads
from observe.place import Place, locate


@dataclass(slots=True)
class Origin:
    """Who wrote a row, where and when."""

    host: str
    time: str
    session: str
    agent: str
    place: Place

    def stamp(self, event: Event) -> Event:
        event.update({"time": self.time, "host": self.host, "source": "import", "session": self.session})
        if self.agent:
            event["agent"] = self.agent
        return event

    def start(self) -> Event:
        return self.stamp(self.place.stamp(boundary_event(self.session, "start")))

    def prompt(self, turn_id: str, text: str) -> list[Event]:
        return [self.stamp(self.place.stamp(event)) for event in prompt_events(turn_id, text)]

    def call(self, call_id: str, call: Call) -> Event:
        return self.stamp(call_event(call_id, call))

    def outcome(self, call_id: str, call: Call, status: Status, text: str) -> Event:
        return self.stamp(result_event(call_id, call, status, text))


def _utc(text: str) -> str:
    try:
        time = datetime.fromisoformat(text := text.strip().upper())
        if text[4:20:3] + text[23:] == "--T::.Z":  # As clients write it, and as the log does.
            return text
        time = time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError):
        return ""
    return time.isoformat(timespec="milliseconds")[:23] + "Z"


class Reader:
    """Reads one file. `skipped` counts, by reason, what it could not use."""

    host = ""

    def __init__(self, path: PurePath, fallback_time: datetime, skipped: Counter[str]) -> None:
        self._path = path
        self._session = path.stem
        self._time = _utc(fallback_time.isoformat())
        self._skipped = skipped
        self._start = self._cwd = ""
        self._places: dict[tuple[str, str], Place] = {}

    def events(self, lines: Iterable[bytes]) -> Iterator[Event]:
        raise NotImplementedError

    def _rows(self, lines: Iterable[bytes]) -> Iterator[Json]:
        for line in lines:
            try:
                row = loads(line) if line and not line.isspace() else {}
            except ValueError:
                row = None
            if isinstance(row, dict):
                yield row
            else:
                self._skipped["broken lines"] += 1

    def _note_time(self, row: Json, field: str = "timestamp") -> None:
        if time := _utc(text_in(row, field)):
            self._time = time
        elif row.get(field):
            self._skipped["unreadable times"] += 1

    def _here(self, cwd: str, branch: str = "", agent: str = "") -> Origin:
        if (cwd, branch) not in self._places:
            place = self._places[cwd, branch] = locate(cwd, self._start)
            place.branch = "" if branch == "HEAD" else branch  # Today's branch says nothing of the past.
        return Origin(self.host, self._time, self._session, agent, self._places[cwd, branch])
