"""The one-time code, as text. After a block every call is searched for one, so this stays apart from its uses."""

import os

from observe.secrets_folder import passphrase_file

_PREFIX = b"lift-"
_DIGITS = 8


def new_code() -> str:
    return f"{_PREFIX.decode()}{int.from_bytes(os.urandom(8)) % 10**_DIGITS:0{_DIGITS}}"


def codes_in(text: bytes) -> list[str]:
    tails = (part[:_DIGITS] for part in text.lower().split(_PREFIX)[1:])
    return [(_PREFIX + tail).decode() for tail in tails if len(tail) == _DIGITS and tail.isdigit()]


def _holds_code(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_code, [*value, *value.values()] if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(codes_in(value.encode("ascii", "replace")))


def may_hold_code_or_passphrase(home: str, tool_input: object) -> bool:
    return os.access(passphrase_file(home), os.F_OK) or _holds_code(tool_input)
