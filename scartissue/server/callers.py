"""The server's callers. Each hands the gate what a command hook would have had of its own accord."""

import os
import threading

from gate.caller import Caller
from gate.index import Index, pointer_file
from gate.occasion import Occasion
from gate.rule import Rule
from gate.session import Session
from gate.shelf import Shelf
from observe.call import Call
from observe.claude import object_in, text_in
from observe.event import Event, Json
from observe.paths import is_within
from observe.place import Place, locate
from scartissue.server.protocol import CLIENT_FIELD, rule_mark


class _RemoteIndex(Index):
    """Leaves out the rules that the caller's own gate holds, or each would block twice, with two codes."""

    def __init__(self, home: str) -> None:
        super().__init__(home)
        self.client: Json = {}

    def rules_for(self, call: Call) -> list[Rule]:
        held = object_in(self.client, "rules")
        return [rule for rule in super().rules_for(call) if held.get(rule_mark(rule)) not in ("deny", rule["response"])]

    def settings(self, place: Place) -> Json:
        return super().settings(place) | {"scar_home": text_in(self.client, "scar_home")}


class Indexes(threading.local):
    """An index reads lazily, so each thread keeps its own. A call finishes on the version that it began with."""

    def __init__(self, home: str) -> None:
        self.home = home
        self._pointer = pointer_file(home)
        self._stamp: object = None
        self._local, self._remote = Index(home), _RemoteIndex(home)

    def _refresh(self) -> None:
        try:
            state = os.stat(self._pointer)
            stamp = state.st_ino, state.st_mtime_ns
        except OSError:
            stamp = None
        if stamp != self._stamp or self._local.problem or self._remote.problem:
            self._stamp, self._local, self._remote = stamp, Index(self.home), _RemoteIndex(self.home)

    def local(self) -> Index:
        self._refresh()
        return self._local

    def remote(self, client: Json) -> Index:
        self._refresh()
        self._remote.client = client
        return self._remote


class LocalCaller(Caller):
    """The home's owner, on this machine. It shares its sessions with the command hook."""

    def __init__(self, indexes: Indexes, headed: dict[str, str], dry: bool) -> None:
        """`headed` are the variables that came in headers."""
        self.shelf = Shelf(indexes.home, dry)
        self._indexes = indexes
        self._headed = headed

    def _index(self, session: Session) -> Index:
        return self._indexes.local()

    def _place(self, cwd: str, session: Session, home: str) -> Place:
        return locate(cwd, session.start, home)

    def occasion(self, payload: Json, time: str, session: Session) -> Occasion:
        environment = self._headed | object_in(session.client, "environment")
        place = self._place(text_in(payload, "cwd") or session.start, session, text_in(environment, "HOME"))
        return Occasion(payload, time, session, self._index(session), self.shelf, environment=environment, place=place)

    def to_log(self, events: list[Event]) -> list[Event]:
        return [] if self.shelf.dry else events


class RemoteCaller(LocalCaller):
    """Has sessions, strikes and codes in a folder of its own, which its token names and nothing that it sends."""

    def __init__(self, indexes: Indexes, headed: dict[str, str], dry: bool, name: str, has_token: bool) -> None:
        super().__init__(indexes, headed, dry)
        self.shelf = Shelf(os.path.join(indexes.home, "callers", name), dry)
        self._name = name
        self._has_token = has_token

    def _index(self, session: Session) -> Index:
        return self._indexes.remote(session.client)

    def _place(self, cwd: str, session: Session, home: str) -> Place:
        """The branch is left unknown: it may have changed since the companion last spoke."""
        place = locate(cwd, session.start, home or "/", is_remote=True)
        root, project = text_in(session.client, "root"), text_in(session.client, "project")
        if root and project and is_within(place.cwd, root):
            place.root, place.project = root, project
        return place

    def occasion(self, payload: Json, time: str, session: Session) -> Occasion:
        if self._has_token and CLIENT_FIELD in payload:
            session.client = object_in(payload, CLIENT_FIELD)
        named = payload | {"session_id": f"{text_in(payload, 'session_id')}@{self._name}"}
        return super().occasion(named, time, session)
