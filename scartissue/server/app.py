"""The server's three routes, as an ASGI application."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any

from gate import hook
from gate.client import Client
from gate.index import current_version
from gate.payload import read_payload
from gate.session import Session
from gate.verdict import Verdict
from observe.event import Json
from observe.lean import dumps
from scartissue.server.callers import Indexes, LocalCaller, RemoteCaller
from scartissue.server.protocol import COMPANION_EVENTS, DRY_HEADER, HEADERS, HOOK_PATH
from scartissue.server.tokens import OWNER, Bearer, Tokens

Receive = Callable[[], Awaitable[Any]]
Reply = tuple[int, bytes]

MAX_BYTES = 16_000_000
# A look at git, or a formatter, holds its thread for seconds. Threads are started only when all the others are busy.
MAX_THREADS = 128
_VARIABLES = {header.lower().encode(): variable for variable, header in HEADERS.items()}
_DRY = DRY_HEADER.lower().encode()


def _refusal(status: HTTPStatus, why: str) -> Reply:
    return status, dumps({"error": why})


@lru_cache
def _is_loopback(address: str) -> bool:
    return ip_address(address).is_loopback


def _build() -> int:
    """Changes when Scartissue is upgraded or removed."""
    return os.stat(hook.__file__).st_ctime_ns if os.path.exists(hook.__file__) else 0


class App:
    def __init__(self, home: str, max_bytes: int, is_detached: bool, stop: Callable[[], None]) -> None:
        self._home = home
        self._max_bytes = max_bytes
        self._is_detached = is_detached
        self._stop = stop
        self._build = _build()
        self._tokens = Tokens(home)
        self._indexes = Indexes(home)
        self._threads = ThreadPoolExecutor(MAX_THREADS)

    async def __call__(self, scope: Any, receive: Receive, send: Callable[[Any], Awaitable[None]]) -> None:
        status, body = await self._route(scope, receive)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _route(self, scope: Json, receive: Receive) -> Reply:
        method, path, headers = scope["method"], scope["path"], dict(scope["headers"])
        if (method, path) == ("GET", "/health"):
            return HTTPStatus.OK, self._health(scope["query_string"].decode("latin-1"))
        bearer = self._tokens.bearer(headers.get(b"authorization", b""))
        if not bearer or (bearer.name == OWNER and not _is_loopback(scope["client"][0])):
            return _refusal(HTTPStatus.UNAUTHORIZED, "the token is missing, wrong or withdrawn")
        if method == "POST" and path.startswith(HOOK_PATH):
            return await self._hook(path.removeprefix(HOOK_PATH), headers, bearer, receive)
        if (method, path) != ("POST", "/stop"):
            return _refusal(HTTPStatus.NOT_FOUND, f"the routes are GET /health, POST {HOOK_PATH}EVENT and POST /stop")
        if bearer != Bearer(OWNER, has_token=True):
            return _refusal(HTTPStatus.FORBIDDEN, "only its owner stops a server")
        self._stop()
        return HTTPStatus.OK, b""

    def _health(self, challenge: str) -> bytes:
        health: Json = {"index": current_version(self._home), "is_outdated": _build() != self._build}
        if challenge:
            health |= {"proof": self._tokens.proof(challenge), "is_detached": self._is_detached}
        return dumps(health)

    async def _hook(self, event: str, headers: dict[bytes, bytes], bearer: Bearer, receive: Receive) -> Reply:
        if (body := await self._body(receive)) is None:
            return self._too_large(event)
        headed = {name: headers[key].decode("latin-1") for key, name in _VARIABLES.items() if headers.get(key)}
        if bearer.name == OWNER:
            caller = LocalCaller(self._indexes, headed, _DRY in headers)
        else:
            caller = RemoteCaller(self._indexes, headed, _DRY in headers, *bearer)
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._answer, body, bearer, caller)

    async def _body(self, receive: Receive) -> bytes | None:
        """One that is too large is read to its end and dropped, so that the client is still there to be told."""
        parts, size, has_more = [], 0, True
        while has_more:
            message = await receive()
            part, has_more = message.get("body", b""), message.get("more_body", False)
            if (size := size + len(part)) <= self._max_bytes:
                parts.append(part)
        return b"".join(parts) if size <= self._max_bytes else None

    def _too_large(self, event: str) -> Reply:
        why = f"it is larger than {self._max_bytes:,} bytes"
        if event != "PreToolUse":
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
        # An error would let the call run.
        verdict = Verdict("deny", message=f"Scartissue cannot check this call: {why}. Split it into smaller ones.")
        return HTTPStatus.OK, dumps(Client({"hook_event_name": event}).answer(verdict, Session()))

    def _answer(self, body: bytes, bearer: Bearer, caller: LocalCaller) -> Reply:
        """The log is written before the answer leaves, so a kill loses nothing that was answered."""
        client = Client(read_payload(body))  # No adapter: one could turn another event's name into a prompt.
        if not (name := client.event_name):
            return _refusal(HTTPStatus.BAD_REQUEST, "the body is not a hook payload")
        if name in COMPANION_EVENTS and not bearer.has_token:
            return _refusal(HTTPStatus.FORBIDDEN, f"{name} needs the token, and not the hook key")
        answer = hook.serve_client(self._home, client, caller)
        return HTTPStatus.OK, dumps(answer) if answer else b""
