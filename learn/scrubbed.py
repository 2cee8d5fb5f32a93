"""The record of what was scrubbed, which keeps it from coming back. It names nothing."""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path

from observe.errors import ScarError
from observe.event import Event, Json
from observe.log import timestamp
from observe.secrets_folder import scrubbed_file
from observe.state_files import read_state, write_state
from observe.withheld import WITHHELD_FORMAT, find, fingerprint

# Every event is searched for every value, so needless hashes must be rare.
_CHECKSUM_BITS = 20


def _load(home: str) -> Json:
    path = Path(scrubbed_file(home))
    try:
        stored = read_state(path, WITHHELD_FORMAT)
        return {"fingerprints": list(stored["fingerprints"]), "projects": dict(stored["projects"])}
    except FileNotFoundError:
        return {"fingerprints": [], "projects": {}}
    except (ValueError, KeyError, TypeError) as error:
        raise ScarError(f"{path} is damaged, so what you scrubbed could return. Delete it and scrub again.") from error


def _save(home: str, stored: Json) -> None:
    write_state(scrubbed_file(home), WITHHELD_FORMAT, stored)


def note_values(home: str, values: Iterable[str]) -> None:
    stored = _load(home)
    new = [value for value in values if not find(scrubbed_file(home), value.encode())]
    stored["fingerprints"] += [fingerprint(value, _CHECKSUM_BITS) for value in new]
    _save(home, stored)


@cache
def _key(name: str) -> str:
    return sha256(name.encode("utf-8", "replace")).hexdigest()


def note_project(home: str, names: Iterable[str]) -> None:
    stored = _load(home)
    stored["projects"] |= dict.fromkeys(map(_key, names), timestamp())
    _save(home, stored)


def scrubbed_projects(home: str) -> dict[str, str]:
    """When each was scrubbed, by a hash of its name or folder."""
    return dict(_load(home)["projects"])


def without_projects(events: Sequence[Event], projects: dict[str, str]) -> Sequence[Event]:
    """A transcript's events, less what was done in a project before it was scrubbed. An outcome goes with its call."""

    def is_scrubbed(event: Event) -> bool:
        names = event.get("project", ""), event.get("root", "")
        return any(event.get("time", "") < projects.get(_key(name), "") for name in names)

    gone = {event["id"] for event in events if is_scrubbed(event)} if projects else ()
    return [event for event in events if event["id"] not in gone] if gone else events
