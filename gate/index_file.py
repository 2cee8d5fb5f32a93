"""The file that the gate reads: a hash table, so that a call costs the same with 50 rules and with 50,000.

It is a header line with the settings, a line of fixed width for each slot, and a line of JSON for each slot that
holds rules. Each of them has a checksum.
"""

from __future__ import annotations

from binascii import crc32

from gate.index_keys import filed
from observe.errors import NewerFormat
from observe.lean import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

    from gate.rule import Rule
    from observe.event import Json

INDEX_FORMAT = 1
_SLOTS_FOR_A_KEY = 4
_SLOT = b"%08x %06x %08x\n"  # Offset, length and checksum.
_SLOT_BYTES = len(_SLOT % (0, 0, 0))


def _sorted(value: Any) -> Any:
    """The same rules give the same bytes, in whatever order their keys were written."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


def _slot_of(key: str, slots: int) -> int:
    return crc32(key.encode("utf-8", "replace")) % slots


def by_key(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    found: dict[str, list[Rule]] = {}
    for rule in rules:
        slim = {key: value for key, value in rule.items() if key not in ("stops", "passes")}
        for key, conditions in filed(rule):
            found.setdefault(key, []).append(_sorted(slim | {"when": conditions}))
    return found


def encode(rules: Iterable[Rule], settings: Json) -> bytes:
    keyed = by_key(rules)
    slots: list[Json] = [{} for _ in range(_SLOTS_FOR_A_KEY * len(keyed) + 1)]
    for key, its_rules in keyed.items():
        slots[_slot_of(key, len(slots))][key] = its_rules
    table, body = bytearray(), bytearray()
    for number, slot in enumerate(slots):
        line = dumps(slot) + b"\n" if slot else b""
        table += _SLOT % (len(body), len(line), crc32(line, number))
        body += line
    header = dumps({"format": INDEX_FORMAT, "slots": len(slots), "settings": _sorted(settings)}) + b"\n"
    return b"%d\n" % crc32(header) + header + table + body


class IndexFile:
    """Raises ValueError for a part that is damaged. Every format starts with the same two lines."""

    def __init__(self, file: BinaryIO) -> None:
        checksum, line = int(file.readline()), file.readline()
        if crc32(line) != checksum:
            raise ValueError("a damaged header")
        if (header := loads(line))["format"] > INDEX_FORMAT:
            raise NewerFormat(file.name)
        self.settings: Json = header["settings"]
        self._slots: int = header["slots"]
        self._table = file.tell()

    def rules(self, file: BinaryIO, key: str) -> list[Rule]:
        number = _slot_of(key, self._slots)
        file.seek(self._table + number * _SLOT_BYTES)
        offset, length, checksum = (int(field, 16) for field in file.read(_SLOT_BYTES).split())
        file.seek(self._table + self._slots * _SLOT_BYTES + offset)
        if crc32(line := file.read(length), number) != checksum:
            raise ValueError("a damaged slot")
        # Most keys hold no rule, and a slot may hold long ones for another key.
        return list(loads(line).get(key, ())) if line and dumps(key) in line else []
