"""Small records that outlive a hook process, each a file that one process holds at a time.

Most are JSON. One that every event rewrites is packed with marshal, which takes a sixth of the time.
"""

from __future__ import annotations

import marshal
from binascii import crc32

from observe.files import Locked, open_to_read
from observe.lean import dumps, loads
from observe.secrets_folder import find_withheld

TYPE_CHECKING = False
if TYPE_CHECKING:
    from observe.event import Json

PATIENCE_SECONDS = 3.0
_PACKED = ".state"
_PACKED_HEAD = b"scar1"  # Its format. Then comes a checksum, since marshal trusts its input.
_MARSHAL_VERSION = 2  # Later ones write equal values differently, by how they are shared.


class Record:
    """Yields a dictionary, and saves it if it changed. Any trouble with the file gives an empty one."""

    def __init__(self, path: str, home: str = "") -> None:
        self.path = path
        self._home = home
        self._held: Locked | None = None
        self._before = b""
        self.content: Json = {}
        self.lasting = False  # Whether it can be saved.

    def __enter__(self) -> Json:
        try:
            held = Locked(self.path, PATIENCE_SECONDS).__enter__()
            if not held.is_held:
                held.file.close()
                return self.content
            self._held = held
            self._before = self._held.file.read() or _save(self._held, b"{}")
            self.lasting = True
            self.content = _decoded(self._before)
        except OSError:
            pass
        return self.content

    def __exit__(self, *_: object) -> None:
        if self._held:
            try:
                with self._held.file:
                    if (after := self._encoded()) != self._before:
                        _save(self._held, after, len(self._before))
            except OSError:
                pass

    def _encoded(self) -> bytes:
        packed = _packed(self.content) if self.path.endswith(_PACKED) else b""
        if packed and not find_withheld(self._home, packed):
            return _PACKED_HEAD + crc32(packed).to_bytes(4) + packed
        text = dumps(self.content)
        if not (found := find_withheld(self._home, text)):
            return text
        from observe.withheld import without

        return dumps(without(self.content, found))


class _Copy(Record):
    """Read once, then changed in memory alone."""

    def __enter__(self) -> Json:
        if not self.lasting:
            self.lasting = True
            try:
                with open_to_read(self.path) as file:
                    self.content = _decoded(file.read())
            except OSError:
                pass
        return self.content


def _packed(content: Json) -> bytes:
    try:
        return marshal.dumps(content, _MARSHAL_VERSION)
    except ValueError:  # JSON will store it as text.
        return b""


def _decoded(data: bytes) -> Json:
    body = memoryview(data)[len(_PACKED_HEAD) :]  # A copy's fresh memory costs a new process more than its bytes do.
    checksum, packed = body[:4], body[4:]
    is_packed = data.startswith(_PACKED_HEAD) and packed and crc32(packed).to_bytes(4) == checksum
    try:
        content = marshal.loads(packed) if is_packed else loads(data)
    except ValueError:
        return {}
    return content if isinstance(content, dict) else {}


def _save(held: Locked, content: bytes, old_length: int = 0) -> bytes:
    held.file.seek(0)
    held.write(content)
    if len(content) < old_length:
        held.file.truncate()
    return content


class Shelf:
    """The records of one home. A dry shelf reads them, and never writes."""

    def __init__(self, home: str, dry: bool = False) -> None:
        self.home = home
        self.dry = dry
        self._copies: dict[str, Record] = {}

    def record(self, folder: str, name: str, is_packed: bool = False) -> Record:
        safe = name[-150:]
        if not safe.replace("-", "").isalnum():
            safe = "".join(character if character.isalnum() or character == "_" else "-" for character in safe)
        path = f"{self.home}/{folder}/{safe}{_PACKED if is_packed else '.json'}"
        return self._copies.setdefault(path, _Copy(path)) if self.dry else Record(path, self.home)
