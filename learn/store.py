"""The log in DuckDB. The file is derived: it is rebuilt whenever it is missing, damaged or out of step."""

import os
import shutil
from binascii import crc32
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from learn.log_days import Day, checksum_of, days, only_events, open_day, open_parquet, refuse_newer, rows_after
from learn.log_schema import conformed, connect, rows_of
from learn.roll_up import rolled_days
from learn.tables import Database as Database
from learn.tables import add_events, definitions
from learn.tables import query_file as query_file
from observe.errors import ScarError
from observe.files import PRIVATE_UMASK, Locked, write_atomically

DATABASE_FILE = "events.duckdb"
# Small batches cost time, and large ones memory.
_BATCH_BYTES = 96 * 1024 * 1024


def job_lock(home: str) -> Locked:
    """Commands that read the database or change what is in force wait for one another. Hooks never wait for it."""
    return Locked(os.path.join(home, "job.lock"))


class _OutOfStep(Exception):
    """The file has another release's schema, or holds lines that have since been changed or deleted."""


@dataclass(frozen=True)
class _Loaded:
    """How much of a day is in the database: `size` and `checksum` are of the JSONL past its `rolled_lines`."""

    edition: int = 0
    rolled_lines: int = 0
    lines: int = 0
    size: int = 0
    checksum: int = 0

    def fits(self, day: Day) -> bool:
        if self.edition != day.stamp.edition or self.rolled_lines > day.stamp.lines:
            return False
        if self.lines <= day.stamp.lines:
            return True
        is_same_text = day.jsonl and checksum_of(day.jsonl, self.size, day.start) == self.checksum
        return self.rolled_lines == day.stamp.lines and bool(is_same_text)


def _loaded(database: Database) -> dict[str, _Loaded]:
    return {name: _Loaded(*rest) for name, *rest in database.execute("FROM loaded").fetchall()}


def _new_rows(day: Day, loaded: _Loaded) -> Iterator[tuple[pa.Table, _Loaded]]:
    if loaded.lines < day.stamp.lines:
        for table in day.rolled_rows():
            if len(later := rows_after(table, loaded.lines)):
                yield later, _Loaded(day.stamp.edition, day.stamp.lines, later["line_number"][-1].as_py())
    if loaded.lines <= day.stamp.lines:
        loaded = _Loaded(day.stamp.edition, day.stamp.lines, day.stamp.lines)
    for lines in day.lines(day.start + loaded.size):
        rows, text = rows_of(lines, loaded.lines + 1), b"".join(lines)
        size, checksum = loaded.size + len(text), crc32(text, loaded.checksum)
        yield rows, (loaded := replace(loaded, lines=loaded.lines + len(lines), size=size, checksum=checksum))


class _Batch:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tables: list[pa.Table] = []
        self._size = 0
        self.days: dict[str, _Loaded] = {}

    def add(self, rows: pa.Table) -> None:
        self._tables.append(only_events(refuse_newer(rows)))
        self._size += rows.nbytes
        if self._size > _BATCH_BYTES:
            self.commit()

    def commit(self) -> None:
        if self._tables:
            self._database.begin()
            add_events(self._database, pa.concat_tables(self._tables))
            if values := [value for name, loaded in self.days.items() for value in (name, *astuple(loaded))]:
                rows = ", ".join(["(?, ?, ?, ?, ?, ?)"] * len(self.days))
                self._database.execute(f"INSERT OR REPLACE INTO loaded VALUES {rows}", values)
            self._database.commit()
        self._tables, self._size, self.days = [], 0, {}


def load_log(database: Database, home: str, names: Iterable[str] | None = None) -> None:
    """Brings the database up to date with the log, loading only what is new."""
    loaded, batch = _loaded(database), _Batch(database)
    for name in days(home) if names is None else names:
        with open_day(home, name) as day:
            for rows, progress in _new_rows(day, loaded.get(name, _Loaded())):
                batch.days[name] = progress
                batch.add(rows)
    batch.commit()


def _made_with() -> str:
    return f"{duckdb.__version__} {definitions()}"


def _seal(path: Path) -> Path:
    return path.with_name(f"{path.name}.seal")


def _state(path: Path) -> bytes:
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}".encode() if path.exists() else b""


def _connect(path: Path, home: str) -> Database:
    is_as_we_left_it = _seal(path).exists() and _seal(path).read_bytes() == _state(path)
    database = connect(path)
    try:
        if not database.execute("SHOW TABLES").fetchall():
            database.execute(definitions())
            database.execute("CREATE TABLE made_with AS SELECT ? AS schema", [_made_with()])
        if database.execute("FROM made_with").fetchall() != [(_made_with(),)]:
            raise _OutOfStep
        for name, loaded in _loaded(database).items():
            with open_day(home, name) as day:
                if not loaded.fits(day):
                    raise _OutOfStep
        # DuckDB notices a damaged block only when it reads it.
        for (table,) in [] if is_as_we_left_it else database.execute("SHOW TABLES").fetchall():
            database.execute(f"SELECT bit_xor(hash(COLUMNS(*))) FROM {table}").fetchall()
    except BaseException:
        database.close()
        raise
    return database


def remove_database(home: str) -> None:
    """Text that has left the log would linger in the file's free blocks. The caller holds the job lock."""
    for path in Path(home).glob(f"{DATABASE_FILE}*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def _private_files() -> Iterator[None]:
    """DuckDB makes its journal and its spill files itself."""
    before = os.umask(PRIVATE_UMASK)
    try:
        yield
    finally:
        os.umask(before)


@contextmanager
def held_store(home: str, rolling_up: bool = False) -> Iterator[Database]:
    """For a caller who holds the job lock."""
    path = Path(home, DATABASE_FILE)
    with _private_files():
        try:
            database = _connect(path, home)
        except (duckdb.Error, _OutOfStep):
            remove_database(home)
            database = _connect(path, home)
    try:
        with _private_files(), database:
            if rolling_up:  # After the check, which sees edits only in JSONL; before loading, so as to parse it once.
                with closing(rolled_days(home)) as names:
                    load_log(database, home, names)
            else:
                load_log(database, home)
            yield database
    except (duckdb.IOException, duckdb.FatalException) as error:
        _seal(path).unlink(missing_ok=True)
        raise ScarError(f"{path} failed ({error}). If the disk is not full, try again: it will be rebuilt.") from error
    if not _seal(path).exists() or _seal(path).read_bytes() != _state(path):
        write_atomically(_seal(path), _state(path))


@contextmanager
def open_store(home: str, rolling_up: bool = False) -> Iterator[Database]:
    with job_lock(home), held_store(home, rolling_up) as database:
        yield database


@contextmanager
def open_files(files: Sequence[Path]) -> Iterator[Database]:
    """A throwaway database of Parquet files in the log's schema."""
    with TemporaryDirectory() as folder, connect(Path(folder, DATABASE_FILE)) as database:
        database.execute(definitions())
        batch = _Batch(database)
        for path in files:
            with open_parquet(path) as file:
                for rows in file.iter_batches():
                    batch.add(conformed(pa.table(rows)))
        batch.commit()
        yield database
