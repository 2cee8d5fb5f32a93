"""Texts that are never stored: the passphrase, and values that were scrubbed.

Each is kept as a fingerprint, by which it is found wherever it stands, in any letter case. A slow hash of every
stretch of text would take minutes. So a fingerprint also holds the length, one bit of each of the first few bytes
and some bits of a salted checksum, and only a stretch that fits those is hashed.
"""

from __future__ import annotations

import os
from binascii import crc32

from observe.files import open_to_read
from observe.lean import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable
    from typing import Any

    from observe.event import Json

WITHHELD_FORMAT = 1
SHORTEST_VALUE = 6
# An excerpt's cut may have left a part of a value. Less of it than this tells little, and may well be other text.
SHORTEST_PART = 8
_LOWEST_BIT = b"\0\1" * 128


def _hash(text: bytes, salt: bytes) -> str:
    from hashlib import scrypt

    return scrypt(text, salt=salt, n=2**14, r=8, p=1).hex()


def fingerprint(value: str, checksum_bits: int) -> Json:
    """Each bit halves the needless hashes, and the work of somebody who guesses at a stolen file."""
    text, salt, mask = value.encode().lower(), os.urandom(16), 2**checksum_bits - 1
    sieves = {
        "bits": text[:SHORTEST_VALUE].translate(_LOWEST_BIT).hex(),
        "mask": mask,
        "sum": crc32(salt + text) & mask,
    }
    return {"salt": salt.hex(), "hash": _hash(text, salt), "length": len(text), **sieves}


def _find(mark: Json, text: bytes, bits: bytes) -> str:
    salt, length, mask, checksum = bytes.fromhex(mark["salt"]), mark["length"], mark["mask"], mark["sum"]
    opening, seed, start, refuted = bytes.fromhex(mark["bits"]), crc32(salt), -1, set()
    while (start := bits.find(opening, start + 1)) >= 0:
        if crc32(stretch := text[start : start + length], seed) & mask == checksum and stretch not in refuted:
            if _hash(stretch, salt) == mark["hash"]:
                return stretch.decode()
            refuted.add(stretch)
    return ""


def find(file: str, text: bytes) -> list[str]:
    """Those of a file's values that the text holds, in lower case."""
    try:
        with open_to_read(file) as opened:
            marks = loads(opened.read())["fingerprints"]
        text = text.lower()
        bits = text.translate(_LOWEST_BIT)
        return [value for mark in marks if (value := _find(mark, text, bits))]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def in_json(value: str) -> str:
    return dumps(value)[1:-1].decode()


def _unescaped(value: str) -> str:
    try:
        return str(loads(f'"{value}"'.encode()))
    except ValueError:
        return value


def _without_parts(text: str, value: str) -> str:
    from observe.excerpt import CUT, TEXT_CHARACTERS

    pieces, lengths = text.split(CUT), range(len(value) - 1, SHORTEST_PART - 1, -1)
    for at, piece in enumerate(pieces):
        if at and (length := next((n for n in lengths if piece[:n].lower() == value[-n:]), 0)):
            piece = "REDACTED" + piece[length:]
        is_cut = at < len(pieces) - 1 or len(text) == TEXT_CHARACTERS
        if is_cut and (length := next((n for n in lengths if piece[-n:].lower() == value[:n]), 0)):
            piece = piece[:-length] + "REDACTED"
        pieces[at] = piece
    return CUT.join(pieces)


def _text_without(text: str, values: Iterable[str]) -> str:
    import re

    for value in values:
        text = re.sub(re.escape(value), "REDACTED", text, flags=re.IGNORECASE)
        if value[:SHORTEST_PART] in text.lower() or value[-SHORTEST_PART:] in text.lower():
            text = _without_parts(text, value)
    return text


def without(data: Any, values: Collection[str]) -> Any:
    """JSON data with the values gone from its strings, so that it keeps its shape whatever they are."""
    spelled = sorted({one.lower() for value in values for one in (value, _unescaped(value))}, key=len, reverse=True)

    def cleaned(item: Any) -> Any:
        if isinstance(item, dict):
            return {cleaned(key): cleaned(value) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return [cleaned(value) for value in item]
        return _text_without(item, spelled) if isinstance(item, str) else item

    return cleaned(data) if values else data
