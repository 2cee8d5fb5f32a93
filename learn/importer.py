"""Adds transcripts to the log, leaving out whatever the log already holds."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import pyarrow as pa

from learn.followed import follow
from learn.scrubbed import scrubbed_projects
from learn.store import Database, load_log, open_store
from learn.transcript_files import Entry, find_files, read_files
from observe import log
from observe.histories import history_folders

_BATCH_EVENTS = 200_000
_EVENTS_AT_A_TIME = 2_000  # Hooks wait while these are written.
_KNOWN = """
    SELECT type, id, bool_or(status IS DISTINCT FROM 'unknown') FROM events
    WHERE id_hash IN (SELECT hash(id) FROM offered) GROUP BY ALL
"""
Progress = Callable[[Sequence[Path]], Iterable[Path]]


@dataclass
class ImportSummary:
    files: int = 0
    unchanged_files: int = 0
    new_calls: int = 0
    known_calls: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


def _add_new(home: str, entries: Sequence[Entry], database: Database, summary: ImportSummary) -> None:
    """An outcome that is known to be unknown may still be bettered."""
    database.register("offered", pa.table({"id": pa.array([name for _, name, _, _ in entries], pa.string())}))
    known = {(kind, name): is_final for kind, name, is_final in database.execute(_KNOWN).fetchall()}
    fresh = []
    for kind, name, is_final, line in entries:
        is_new = (kind, name) not in known or (is_final and not known[kind, name])
        if is_new:
            known[kind, name] = is_final
            fresh.append(line)
        if kind == "call":
            summary.new_calls += is_new
            summary.known_calls += not is_new
    for start in range(0, len(fresh), _EVENTS_AT_A_TIME):
        log.append_encoded(home, b"".join(fresh[start : start + _EVENTS_AT_A_TIME]))
    load_log(database, home)


def _key(path: Path) -> str:
    """A transcript's path names its project, which may have been scrubbed."""
    return sha256(bytes(path)).hexdigest()


def _state(path: Path) -> str:
    return f"{path.stat().st_size} {path.stat().st_mtime_ns}" if path.exists() else "missing"


def import_transcripts(home: str, paths: Sequence[Path], progress: Progress = iter) -> ImportSummary:
    summary = ImportSummary()
    paths = paths or [folder for folder in history_folders() if folder.is_dir()]
    files = find_files(paths)
    with open_store(home) as database:
        follow(home, paths)
        before, scrubbed = dict(database.execute("FROM imported").fetchall()), scrubbed_projects(home)
        states = {path: _state(path) for path in files}
        changed = [path for path in files if before.get(_key(path)) != states[path]]
        summary.unchanged_files = len(files) - len(changed)
        done, batch = [], list[Entry]()
        for path, transcripts in zip(progress(changed), read_files(changed, scrubbed), strict=True):
            done.append(path)
            for transcript in transcripts:
                summary.skipped += transcript.skipped
                if transcript.entries is None:
                    done.pop()
                    continue
                summary.files += 1
                batch += transcript.entries
                if len(batch) > _BATCH_EVENTS:
                    _add_new(home, batch, database, summary)
                    batch = []
        if batch:
            _add_new(home, batch, database, summary)
        if done:
            database.execute(
                "INSERT OR REPLACE INTO imported SELECT unnest(?::VARCHAR[]), unnest(?::VARCHAR[])",
                [[_key(path) for path in done], [states[path] for path in done]],
            )
    return summary
