"""Writes days of the log as Parquet. Nothing is replaced or removed until the new file has been read back."""

import os
from binascii import crc32
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from learn.log_days import Stamp, days, jsonl_file, open_day, open_parquet, parquet_file, refuse_newer
from learn.log_schema import SCHEMA, digest, rows_of
from observe.errors import ScarError
from observe.files import PRIVATE_FILE, append_lines, write_atomically
from observe.log import collect_waiting, log_lock, timestamp


def _write_checked(path: Path, tables: Iterable[pa.Table], stamp: Callable[[], Stamp]) -> None:
    """`stamp` is asked once the tables have run out."""
    draft, written = path.with_name(".draft"), 0  # One name, so that what a killed run left is written over.
    try:
        draft.touch(PRIVATE_FILE)
        with draft.open("wb") as file:
            with pq.ParquetWriter(file, SCHEMA, compression="zstd", write_page_checksum=True) as writer:
                for table in filter(len, tables):
                    writer.write_table(table)
                    written += digest(table)
                writer.add_key_value_metadata(stamp().metadata())
            file.flush()
            os.fsync(file.fileno())
        with open_parquet(draft) as copy:
            if sum(map(digest, copy.iter_batches())) != written:
                raise ScarError(f"{path} did not read back as it was written, so the log is unchanged. Check the disk.")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """After a power cut, a removal must not have outrun the rename before it. Windows keeps them in order."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def roll_day(home: str, name: str) -> None:
    """The caller holds the job lock. Lines that arrive meanwhile stay in the JSONL, for the next time."""
    jsonl = jsonl_file(home, name)
    with log_lock(home):
        if not jsonl.exists():
            return
        append_lines(jsonl, b"")  # Ends a torn last line.
    with open_day(home, name) as day:
        stamp = day.stamp if day.start else replace(day.stamp, size=0, checksum=0)
        is_due = day.unrolled_size > 0

    def tables() -> Iterator[pa.Table]:
        nonlocal stamp
        with open_day(home, name) as day:
            yield from day.rolled_rows()
            for lines in day.lines(day.start):
                yield refuse_newer(rows_of(lines, stamp.lines + 1))
                text = b"".join(lines)
                size, checksum = stamp.size + len(text), crc32(text, stamp.checksum)
                stamp = replace(stamp, lines=stamp.lines + len(lines), size=size, checksum=checksum, expired=False)

    if is_due:
        _write_checked(parquet_file(home, name), tables(), lambda: stamp)
    _sync_folder(jsonl.parent)
    with log_lock(home):
        with jsonl.open("rb") as file:
            file.seek(stamp.size)
            late = file.read()
        write_atomically(jsonl, late) if late else jsonl.unlink()


def rolled_days(home: str) -> Generator[str, None, None]:
    """Every day's name, once it is rolled up unless it is today. A thread works ahead of the caller."""
    collect_waiting(home)

    def rolled(name: str) -> str:
        if name != timestamp()[:10]:
            roll_day(home, name)
        return name

    with ThreadPoolExecutor(1) as thread:
        yield from thread.map(rolled, days(home))


def rewrite_day(home: str, name: str, change: Callable[[pa.Table], pa.Table], expired: bool = False) -> None:
    """Changes the rolled rows of a day, which keep their line numbers. The caller holds the job lock."""
    with open_day(home, name) as day:
        stamp = replace(day.stamp, edition=day.stamp.edition + 1, expired=day.stamp.expired or expired)

    def tables() -> Iterator[pa.Table]:
        with open_day(home, name) as day:
            yield from map(change, day.rolled_rows())

    _write_checked(parquet_file(home, name), tables(), lambda: stamp)
