"""Who may ask the server.

A token stays in a home's secrets folder, which the gate guards. The client's settings, which an agent can read,
hold only the hook key that is derived from it: enough to report a call, but not a prompt.
"""

import hmac
import os
from hashlib import sha256
from secrets import token_urlsafe
from typing import NamedTuple

from gate.shelf import Record, Shelf
from observe.errors import ScarError
from observe.secrets_folder import SECRETS_FOLDER

OWNER = ""  # The name of the user whose home is served.
_RECORD = "server-1"
_PREFIX = "scar_"
_MAX_NAME = 64


class Bearer(NamedTuple):
    name: str
    has_token: bool  # And not just the hook key.


def derived(token: str, purpose: str) -> str:
    return hmac.new(token.encode(), purpose.encode("utf-8", "replace"), sha256).hexdigest()


def hook_key(token: str) -> str:
    return derived(token, "hook")


def proof(token: str, challenge: str) -> str:
    """Shows that the program on a port is this home's server, before anything is entrusted to it."""
    return derived(token, f"health {challenge}")


def is_token(text: str) -> bool:
    return text.startswith(_PREFIX) and text.isascii() and text.replace("-", "_").isidentifier()


def _digests(token: str) -> list[str]:
    return [sha256(secret.encode()).hexdigest() for secret in (hook_key(token), token)]


def _record(home: str) -> Record:
    return Shelf(home).record(SECRETS_FOLDER, _RECORD)


def own_token(home: str) -> str:
    record = _record(home)
    with record as stored:
        if not record.lasting:
            raise ScarError(f"Cannot keep a token in {home}/{SECRETS_FOLDER}. Make it yours to read and write.")
        return str(stored.setdefault("token", _PREFIX + token_urlsafe()))


def add_caller(home: str, name: str) -> str:
    """A new token, in place of any that the caller had. Only its hash is kept."""
    if not (0 < len(name) <= _MAX_NAME and set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789-_")):
        raise ScarError(f"A caller's name has up to {_MAX_NAME} small letters, digits, - and _. Choose another.")
    own_token(home)
    token = _PREFIX + token_urlsafe()
    with _record(home) as stored:
        stored.setdefault("callers", {})[name] = _digests(token)
    return token


def remove_caller(home: str, name: str) -> None:
    with _record(home) as stored:
        if not stored.get("callers", {}).pop(name, None):
            raise ScarError(f'There is no caller "{name}". `scar serve --callers` lists them.')


def caller_names(home: str) -> list[str]:
    with _record(home) as stored:
        return sorted(stored.get("callers", {}))


class Tokens:
    """Follows the file, so a caller is admitted or shut out at once."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._path = os.path.join(home, SECRETS_FOLDER, f"{_RECORD}.json")
        self._stamp: object = None
        self._own = ""
        self._bearers: list[tuple[str, Bearer]] = []

    def _refresh(self) -> None:
        state = os.stat(self._path) if os.path.exists(self._path) else None
        stamp = state and (state.st_mtime_ns, state.st_size)
        if stamp and stamp == self._stamp:
            return
        self._own = own_token(self._home)
        with _record(self._home) as stored:
            known = stored.get("callers", {}) | {OWNER: _digests(self._own)}
        self._bearers = [
            (digest, Bearer(name, has_token))
            for name, digests in known.items()
            for has_token, digest in zip((False, True), digests, strict=True)
        ]
        self._stamp = stamp

    def bearer(self, authorization: bytes) -> Bearer | None:
        self._refresh()
        scheme, _, secret = authorization.partition(b" ")
        shown = sha256(secret.strip()).hexdigest()
        fitting = [bearer for digest, bearer in self._bearers if hmac.compare_digest(digest, shown)]
        return fitting[0] if fitting and scheme.lower() == b"bearer" else None

    def proof(self, challenge: str) -> str:
        self._refresh()
        return proof(self._own, challenge)
