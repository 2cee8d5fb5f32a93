"""Finds files of transcripts and reads them, in several processes when there is much to read."""

import gc
import lzma
import os
import tarfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread

from learn.scrubbed import without_projects
from observe.errors import ScarError
from observe.event import Event
from observe.histories import is_transcript, read_transcript
from observe.log import line_of

_ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_MAX_WORKERS, _BYTES_FOR_A_WORKER, _FILES_AHEAD = 8, 10_000_000, 16
_BUFFER_BYTES = 1024 * 1024

# An event's type and id, whether it is final, and its line. This crosses between processes far quicker than the event.
Entry = tuple[str, str, bool, bytes]
Scrubbed = dict[str, str]


@dataclass(frozen=True)
class Transcript:
    entries: list[Entry] | None  # None where the file could be read no further.
    skipped: Counter[str]


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def find_files(paths: Sequence[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise ScarError(f"{path} does not exist. Give a transcript, or a folder or tar archive of them.")
        within = sorted(file for file in path.rglob("*") if is_transcript(file.name) or _is_archive(file))
        found += [file for file in within if not file.is_dir()] if path.is_dir() else [path]
    return list(dict.fromkeys(path.resolve() for path in found))


def _read(path: Path, skipped: Counter[str]) -> Iterator[Iterable[Event]]:
    """The events of each transcript in a file. An archive is read as a stream, and never unpacked."""
    if not _is_archive(path):
        with path.open("rb", _BUFFER_BYTES) as file:
            yield read_transcript(path, file, datetime.fromtimestamp(path.stat().st_mtime, UTC), skipped)
        return
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and is_transcript(member.name) and (lines := archive.extractfile(member)):
                yield read_transcript(Path(member.name), lines, datetime.fromtimestamp(member.mtime, UTC), skipped)


def _entry(event: Event) -> Entry:
    name = event["id"].encode("utf-8", "replace").decode()  # As the log spells a lone surrogate.
    return event["type"], name, event.get("status") != "unknown", line_of(event)


def _transcripts(path: Path, scrubbed: Scrubbed) -> Iterator[Transcript]:
    skipped = Counter[str]()
    try:
        for events in map(list, _read(path, skipped)):
            kept = without_projects(events, scrubbed)
            skipped["files without a conversation"] += not events
            skipped["events of a scrubbed project"] += len(events) - len(kept)
            yield Transcript(list(map(_entry, kept)), +skipped)
            skipped.clear()
    except (OSError, EOFError, tarfile.TarError, lzma.LZMAError, zlib.error):
        yield Transcript(None, skipped + Counter(["unreadable files"]))


def _listed(path: Path, scrubbed: Scrubbed) -> list[Transcript]:
    return list(_transcripts(path, scrubbed))


def _start_worker(collecting: tuple[int, int, int]) -> None:
    gc.set_threshold(*collecting)

    def watch() -> None:
        """A worker whose parent was killed would wait for work for ever."""
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def read_files(paths: Sequence[Path], scrubbed: Scrubbed) -> Iterator[Iterable[Transcript]]:
    """In order. Workers run only a little ahead, and take no archive, so memory does not grow with the history."""
    size = sum(path.stat().st_size for path in paths if path.exists() and not _is_archive(path))
    if (workers := min(_MAX_WORKERS, os.cpu_count() or 1, size // _BYTES_FOR_A_WORKER)) < 2:
        yield from (_transcripts(path, scrubbed) for path in paths)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (gc.get_threshold(),)) as pool:
        waiting = deque[Callable[[], Iterable[Transcript]]]()
        for path in paths:
            here = partial(_transcripts, path, scrubbed)
            waiting.append(here if _is_archive(path) else pool.submit(_listed, path, scrubbed).result)
            if len(waiting) > workers * _FILES_AHEAD:
                yield waiting.popleft()()
        yield from (result() for result in waiting)
