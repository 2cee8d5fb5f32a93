"""The link: the server that this home's hooks are wired to."""

from __future__ import annotations

from gate.shelf import Shelf
from observe.errors import ScarError
from observe.secrets_folder import SECRETS_FOLDER

_RECORD = "link-1"


class Link:
    def __init__(self, url: str, token: str = "", has_local_gate: bool = False) -> None:
        self.url = url
        self.token = token  # Of a remote server. A local one goes by the home's own.
        self.has_local_gate = has_local_gate  # Beside a remote server.

    @property
    def is_remote(self) -> bool:
        return bool(self.token)


def read_link(home: str) -> Link | None:
    with Shelf(home, dry=True).record(SECRETS_FOLDER, _RECORD) as stored:
        return (
            Link(stored["url"], stored.get("token", ""), stored.get("has_local_gate", True))
            if "url" in stored
            else None
        )


def save_link(home: str, link: Link) -> None:
    record = Shelf(home).record(SECRETS_FOLDER, _RECORD)
    with record as stored:
        if not record.lasting:
            raise ScarError(f"Cannot keep a token in {home}/{SECRETS_FOLDER}. Make it yours to read and write.")
        stored.update(vars(link))
