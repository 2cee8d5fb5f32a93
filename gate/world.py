"""Checks on the world: cheap looks at this machine, whose answers are logged for backtests."""

from __future__ import annotations

import os

from gate.session import Session
from observe.paths import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from gate.checkout import Git
    from gate.timeline import Timeline
    from gate.zones import Located
    from observe.action import Action
    from observe.call import Call
    from observe.event import Json
    from observe.place import Place

MAX_MATCHES = 500
_NO_SETTINGS: Json = {"protected_branches": []}
_NO_SESSION = Session()


def _can_exist(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path) and os.path.isabs(path)
    except UnicodeError:
        return False


def _path_is(path: str) -> str:
    return "directory" if os.path.isdir(path) else "file" if os.path.lexists(path) else "missing"


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _installed(program: str, environment: Mapping[str, str] | None = None) -> bool:
    suffixes = ["", *filter(None, (environment or {}).get("PATHEXT", "").split(os.pathsep))]
    folders = os.get_exec_path(environment)
    paths = (os.path.join(folder, program + suffix) for folder in folders for suffix in suffixes)
    return any(os.path.isfile(path) and os.access(path, os.X_OK) for path in paths)


def _glob_matches(pattern: str) -> bool:
    from glob import iglob

    return any(iglob(pattern))


def _owner(path: str, place: Place) -> str:
    from observe.repository import find_checkout

    checkout = find_checkout(path)
    if checkout and place.belongs_to(checkout[1]):
        return "own"
    return "other" if checkout and checkout[0] != place.home else ""


CHECKS: dict[str, Callable[..., object]] = {
    "path_is": _path_is,
    "size": _size,
    "installed": _installed,
    "glob_matches": _glob_matches,
}


class World:
    """Answers from a record and, when live, from the disk. None means unknown."""

    def __init__(
        self, answers: Json | None = None, live: bool = False, environment: Mapping[str, str] | None = None
    ) -> None:
        self._environment = environment
        self.transcript = ""  # The session's.
        self.answers = answers or {}
        self.is_live = live
        self._git: Git | None = None
        self._real: dict[str, str] = {}

    @property
    def git(self) -> Git:
        if not self._git:
            from gate.checkout import Git

            self._git = Git()
        return self._git

    @property
    def environment(self) -> Mapping[str, str]:
        return self._environment or {}

    def ask(self, check: str, subject: str) -> object:
        arguments = (subject, self._environment) if check == "installed" else (subject,)
        return self.recall(check, subject, CHECKS[check], *arguments)

    def recall(self, check: str, subject: str, look: Callable[..., object], *arguments: object) -> object:
        """An example may give one answer for a check, whatever its subject."""
        question = f"{check} {subject}"
        if self.is_live and question not in self.answers:
            try:
                self.answers[question] = look(*arguments)
            except (OSError, ValueError):
                return None
        return self.answers.get(question, self.answers.get(check))

    def real(self, path: str, is_logged: bool = True) -> str:
        """Only a path that is a link is worth a line in the log."""
        if self.is_live and path not in self._real and _can_exist(path):
            self._real[path] = resolve(os.path.realpath(path))
        if is_logged and self._real.get(path, path) != path:
            self.answers[f"real {path}"] = self._real[path]
        return self._real.get(path) or str(self.answers.get(f"real {path}", path))

    def matches(self, glob: str) -> list[str]:
        if not self.is_live or "**" in glob or not _can_exist(glob):
            return []
        from glob import iglob
        from itertools import islice

        return [resolve(path) for path in islice(iglob(glob), MAX_MATCHES)]

    def owner(self, path: str, place: Place) -> str:
        """ "own" in the project's other checkouts, "other" in another repository."""
        answer = self.recall("owner", path, _owner, path, place)
        return str(answer) if answer else "own" if place.has_checkout_at(path) else ""


class Situation:
    """A call, the world that it meets, and what its session ran before it."""

    def __init__(
        self,
        call: Call,
        world: World,
        earlier: Sequence[str] = (),
        since_edit: Sequence[str] = (),
        settings: Json | None = None,
        session: Session = _NO_SESSION,
    ) -> None:
        self.settings = settings or _NO_SETTINGS
        self.session = session  # For what it has made, seen and edited.
        self.call = call
        self.world = world
        self.earlier = earlier
        self.since_edit = since_edit
        self._located: dict[Action, list[Located]] = {}
        self._timeline: Timeline | None = None
        self._added: list[str] | None = None

    @property
    def timeline(self) -> Timeline:
        if not self._timeline:
            from gate.timeline import Timeline

            self._timeline = Timeline(self.call.actions)
        return self._timeline

    @property
    def added(self) -> list[str]:
        """The other folders that the user has given the session. Only for a live world."""
        if self._added is None:
            from gate.added import added_folders

            self._added = added_folders(self)
        return self._added

    def located(self, action: Action) -> list[Located]:
        if not action.effects:
            return []
        if action not in self._located:
            from gate.zones import Located

            self._located[action] = [Located(effect, action, self) for effect in action.effects]
        return self._located[action]
