"""Private files, atomic writes and locks."""

from __future__ import annotations

import os
import sys
import time
from _thread import get_ident
from stat import S_ISREG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

PRIVATE_FILE = 0o600
PRIVATE_FOLDER = 0o700
PRIVATE_UMASK = 0o077  # For the files that a library makes.
_LONGEST_PAUSE = 0.01
_USUAL_BYTES = 8192  # Making room for the most would take longer than reading does.

if sys.platform == "win32":
    import msvcrt

    _BINARY, _NO_WAIT = os.O_BINARY, 0
    _LOCKED_BYTE = 2**31 - 2  # Past the content, since nobody else can even read a byte that is locked.

    def _lock(descriptor: int, wait: bool) -> bool:
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)  # Its way of waiting gives up after ten seconds.
        except PermissionError:
            return False
        finally:
            os.lseek(descriptor, 0, os.SEEK_SET)
        return True

    def _replace(draft: str, target: str) -> None:
        """Windows refuses while the target is open, as it is for a moment in every hook."""
        for _ in range(200):
            try:
                return os.replace(draft, target)
            except PermissionError:
                time.sleep(_LONGEST_PAUSE)
        return os.replace(draft, target)

else:
    import fcntl

    _BINARY, _NO_WAIT = 0, os.O_NONBLOCK
    _replace = os.replace

    def _lock(descriptor: int, wait: bool) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True


def _open_plain(path: str, flags: int, mode: int = PRIVATE_FILE) -> int:
    """A named pipe would never answer, and a device never end."""
    descriptor = os.open(path, flags | _BINARY | _NO_WAIT, mode)
    if not S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a plain file")
    return descriptor


def open_to_read(path: str, buffering: int = -1) -> BinaryIO:
    return open(path, "rb", buffering, opener=_open_plain)


def read_start(path: str, limit: int) -> bytes:
    """Empty if it cannot be read. Every event reads a few small files, and a file object would double their cost."""
    try:
        descriptor = _open_plain(path, os.O_RDONLY)
        try:
            start = os.read(descriptor, min(limit, _USUAL_BYTES))
            return start + os.read(descriptor, limit - len(start)) if len(start) == _USUAL_BYTES else start
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def make_folder(path: str) -> None:
    """Like makedirs, whose mode would apply to the last folder only."""
    if path and not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.makedirs(path, PRIVATE_FOLDER, exist_ok=True)


def _open_private(path: str, flags: int, mode: int = PRIVATE_FILE) -> int:
    flags |= os.O_CREAT
    try:
        return _open_plain(path, flags, mode)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return _open_plain(path, flags, mode)


def write_atomically(path: str | os.PathLike[str], content: bytes, mode: int = PRIVATE_FILE) -> None:
    """A reader sees the old content or the new, never a part. A symlink stays a symlink."""
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}-{get_ident():x}.tmp"
    try:
        with open(_open_private(draft, os.O_WRONLY | os.O_TRUNC, mode), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


class Locked:
    """A file open for reading and writing, which no other process holds. The lock dies with its process.

    A stopped process keeps its locks, so a hook waits only `patience` seconds, then goes on with `is_held` false.
    """

    def __init__(self, path: str | os.PathLike[str], patience: float | None = None) -> None:
        self.file = open(_open_private(os.fspath(path), os.O_RDWR), "r+b", buffering=0)  # noqa: SIM115
        self.is_held = False
        self._patience = patience

    def __enter__(self) -> Locked:
        start = time.monotonic()
        while not _lock(self.file.fileno(), wait=self._patience is None):
            waited = time.monotonic() - start
            if self._patience is not None and waited > self._patience:
                return self
            time.sleep(min(waited / 4 + 0.0002, _LONGEST_PAUSE))
        self.is_held = True
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def write(self, content: bytes) -> None:
        """Unbuffered, so that nothing is left to write once it has failed."""
        while content:
            content = content[os.write(self.file.fileno(), content) :]


def append_lines(path: str | os.PathLike[str], lines: bytes) -> None:
    with Locked(path) as held:
        descriptor = held.file.fileno()
        if size := os.lseek(descriptor, 0, os.SEEK_END):
            os.lseek(descriptor, -1, os.SEEK_END)
            if os.read(descriptor, 1) != b"\n":  # A killed writer's torn line must not swallow ours.
                lines = b"\n" + lines
        try:
            held.write(lines)
        except OSError:  # A full disk takes a part, and only then refuses.
            os.ftruncate(descriptor, size)
            raise
