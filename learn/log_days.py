"""Reads the log day by day. A day is a Parquet file, a JSONL file, or the one followed by the other."""

import json
import os
import re
from binascii import crc32
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from learn.log_schema import conformed, rows_of
from observe.errors import NewerFormat, ScarError
from observe.log import LOG_FORMAT, log_folder

# For each day, how many of its lines have been read. It is plain JSON, and holds across a roll-up.
Position = dict[str, int]
CHUNK_BYTES = 16 * 1024 * 1024
_CHUNK_ROWS = 50_000
_STAMP_KEY = b"scartissue"


@dataclass(frozen=True)
class Stamp:
    """What a Parquet file says of itself."""

    lines: int = 0
    # The JSONL that went in last. A roll-up that was killed leaves it behind, and it must not be read twice.
    size: int = 0
    checksum: int = 0
    edition: int = 0  # How often rows were changed or taken out.
    expired: bool = False  # Only evidence is left.
    format: int = LOG_FORMAT

    def metadata(self) -> dict[bytes, str]:
        return {_STAMP_KEY: json.dumps(asdict(self))}


def days(home: str) -> list[str]:
    files = Path(log_folder(home)).glob("*")
    return sorted({path.stem for path in files if re.fullmatch(r"[^.].*\.(jsonl|parquet)", path.name)})


def jsonl_file(home: str, day: str) -> Path:
    return Path(log_folder(home), f"{day}.jsonl")


def parquet_file(home: str, day: str) -> Path:
    return Path(log_folder(home), f"{day}.parquet")


def open_parquet(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True, pre_buffer=False)


def checksum_of(file: BinaryIO, size: int, start: int = 0) -> int:
    checksum = 0
    file.seek(start)
    while chunk := file.read(min(start + size - file.tell(), CHUNK_BYTES)):
        checksum = crc32(chunk, checksum)
    return checksum


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, ValueError, TypeError) as error:
        advice = "Restore it from a backup, or move it away to go on without that day."
        raise ScarError(f"{path} cannot be read ({str(error).strip()}). {advice}") from error


class Day:
    def __init__(self, path: Path, jsonl: BinaryIO | None, parquet: pq.ParquetFile | None, stamp: Stamp) -> None:
        self._path = path
        self.jsonl, self.parquet, self.stamp = jsonl, parquet, stamp
        is_left_over = jsonl and stamp.size and checksum_of(jsonl, stamp.size) == stamp.checksum
        self.start = stamp.size if is_left_over else 0  # Where the lines begin that are not in the Parquet file.

    @property
    def unrolled_size(self) -> int:
        return os.fstat(self.jsonl.fileno()).st_size - self.start if self.jsonl else 0

    @property
    def fingerprint(self) -> str:
        """Changes whenever the day's events do, and once more when they are rolled up."""
        checksum = checksum_of(self.jsonl, self.unrolled_size, self.start) if self.jsonl else 0
        return f"{self.stamp.edition}-{self.stamp.lines}-{self.stamp.checksum}-{checksum}"

    def rolled_rows(self) -> Iterator[pa.Table]:
        with _reading(self._path):
            for batch in self.parquet.iter_batches(_CHUNK_ROWS, use_threads=False) if self.parquet else ():
                yield conformed(pa.table(batch))

    def lines(self, start: int) -> Iterator[list[bytes]]:
        # A last line without its newline may still be being written.
        while self.jsonl and self.jsonl.seek(start) == start:
            if not (lines := [line for line in self.jsonl.readlines(CHUNK_BYTES) if line.endswith(b"\n")]):
                return
            start += sum(map(len, lines))
            yield lines

    def rows(self, after: int = 0) -> Iterator[tuple[pa.Table, int]]:
        """The rows past a line, each table with the number of the last line read."""
        for table in self.rolled_rows() if after < self.stamp.lines else ():
            if len(later := rows_after(table, after)):
                yield later, later["line_number"][-1].as_py()
        count = self.stamp.lines
        for lines in self.lines(self.start):
            known, count = max(0, after - count), count + len(lines)
            if later_lines := lines[known:]:
                yield rows_of(later_lines, count - len(later_lines) + 1), count
        if count < after:  # The day was deleted and begun again.
            yield from self.rows()


@contextmanager
def open_day(home: str, day: str) -> Iterator[Day]:
    """Needs no lock: a roll-up writes the Parquet file before it removes the JSONL, and this opens the JSONL first."""
    with ExitStack() as stack:
        try:
            jsonl = stack.enter_context(jsonl_file(home, day).open("rb"))
        except FileNotFoundError:
            jsonl = None
        parquet, stamp = None, Stamp()
        if (path := parquet_file(home, day)).exists():
            with _reading(path):
                parquet = stack.enter_context(open_parquet(path))
                said = json.loads((parquet.metadata.metadata or {})[_STAMP_KEY])
                if said["format"] > LOG_FORMAT:
                    raise NewerFormat(path)
                stamp = Stamp(**said)
        yield Day(path, jsonl, parquet, stamp)


def refuse_newer(table: pa.Table) -> pa.Table:
    if (pc.max(table["v"]).as_py() or 0) > LOG_FORMAT:
        raise NewerFormat("The log")
    return table


def only_events(table: pa.Table) -> pa.Table:
    if not table["type"].null_count and not table["id"].null_count:
        return table
    return table.filter(pc.field("type").is_valid() & pc.field("id").is_valid())


def rows_after(table: pa.Table, line: int) -> pa.Table:
    return table.filter(pc.field("line_number") > line) if line else table


def stored_events(home: str, since: Mapping[str, int] | None = None) -> Iterator[tuple[pa.Table, Position]]:
    """The events past a position, in the order written, each table with the position from which to go on."""
    position = dict(since or {})
    for name in days(home):
        with open_day(home, name) as day:
            for table, last in day.rows(position.get(name, 0)):
                position[name] = last
                if len(events := only_events(refuse_newer(table))):
                    yield events, dict(position)
