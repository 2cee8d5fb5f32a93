"""Closed days become Parquet, and nothing is lost on the way."""

import json
import stat
import subprocess
import sys
from datetime import datetime

import pytest

from learn import roll_up as rolling
from learn.history import open_history
from learn.log_days import stored_events
from learn.store import DATABASE_FILE, open_store
from observe.errors import ScarError
from observe.files import append_lines
from tests.helpers import logged, scar, scar_home

DAY = "2020-01-01"


def event(name, **fields):
    return {"v": 1, "type": "call", "id": name, "time": f"{DAY}T10:00:00.000Z", "tool": "Read", "input": {}} | fields


def write(*events, day=DAY):
    append_lines(scar_home() / f"log/{day}.jsonl", "".join(json.dumps(one) + "\n" for one in events).encode())


def files():
    return sorted(path.name for path in scar_home().glob("log/*"))


def stored(rolling_up=False):
    with open_store(str(scar_home()), rolling_up) as database:
        return [name for (name,) in database.execute("SELECT id FROM events").fetchall()]


def read(position=None):
    return [name for table, _ in stored_events(str(scar_home()), position) for name in table["id"].to_pylist()]


def test_learning_rolls_closed_days_with_every_field():
    events = [event("a"), event("b", future={"x": [1, None]}), event("c", exit_code="odd")]
    write(*events)
    write(event("d"), day=(today := rolling.timestamp()[:10]))
    scar("learn")
    assert files() == [f"{DAY}.parquet", f"{today}.jsonl"]
    assert stat.S_IMODE((scar_home() / "log" / files()[0]).stat().st_mode) == 0o600
    assert logged() == [*events, event("d")]
    (scar_home() / DATABASE_FILE).unlink()
    assert len(scar("log", "--json").out.split('"id"')) == 5


def test_a_torn_line_is_kept_and_is_no_event():
    write(event("a"))
    with (scar_home() / f"log/{DAY}.jsonl").open("ab") as file:
        file.write(b'\n{"type":"ca')
    assert stored(rolling_up=True) == read() == ["a"]
    assert rolling.pq.read_table(scar_home() / f"log/{DAY}.parquet")["original"].to_pylist() == [None, '{"type":"ca']


def test_late_lines_join_their_day_and_positions_hold():
    write(event("a"))
    [(_, position)] = stored_events(str(scar_home()))
    assert stored() == ["a"]
    write(event("b"))
    assert stored(rolling_up=True) == ["a", "b"]
    write(event("c"))
    assert stored() == stored(rolling_up=True) == ["a", "b", "c"]
    assert (files(), read(position)) == ([f"{DAY}.parquet"], ["b", "c"])


def test_a_line_written_during_the_roll_up_waits_for_the_next(monkeypatch):
    write(event("a"))
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(rolling, "_sync_folder", lambda _: write(event("b")))
        assert stored(rolling_up=True) == read() == ["a", "b"]
    assert stored(rolling_up=True) == read() == ["a", "b"]
    assert files() == [f"{DAY}.parquet"]


@pytest.mark.parametrize("step", ["digest", "open_parquet", "_sync_folder"])
def test_a_killed_roll_up_loses_and_repeats_nothing(step):
    write(event("a"), event("b"))
    code = f"import os, sys, learn.roll_up as r; r.{step} = lambda *_: os._exit(9); [*r.rolled_days(sys.argv[1])]"
    assert subprocess.run([sys.executable, "-c", code, scar_home()]).returncode == 9
    write(event("c"))
    assert read() == stored() == stored(rolling_up=True) == read() == ["a", "b", "c"]
    assert files() == [f"{DAY}.parquet"]


def test_a_copy_that_differs_replaces_nothing(monkeypatch):
    write(event("a"), event("b"))
    write_table = rolling.pq.ParquetWriter.write_table
    monkeypatch.setattr(rolling.pq.ParquetWriter, "write_table", lambda self, table: write_table(self, table[:1]))
    with pytest.raises(ScarError, match="did not read back"):
        stored(rolling_up=True)
    assert files() == [f"{DAY}.jsonl"]


def test_writers_lose_nothing_while_their_day_is_rolled():
    code = (
        "import sys; from observe.log import append\n"
        "for n in range(1500): append(sys.argv[1], [{'type': 'prompt', 'id': f'{sys.argv[2]}-{n}'}])"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, scar_home(), str(number)]) for number in range(4)]
    while any(writer.poll() is None for writer in writers):
        rolling.roll_day(str(scar_home()), rolling.timestamp()[:10])
    assert sorted(stored()) == sorted(f"{number}-{n}" for number in range(4) for n in range(1500))


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:30] + b"rot" + data[33:]])
def test_a_damaged_day_is_named_and_kept(damage):
    write(event("a"))
    stored(rolling_up=True)
    file = scar_home() / f"log/{DAY}.parquet"
    file.write_bytes(damaged := damage(file.read_bytes()))
    (scar_home() / DATABASE_FILE).unlink()
    assert f"{DAY}.parquet cannot be read" in " ".join(scar("learn", code=1).err.split())
    assert file.read_bytes() == damaged


def test_a_newer_release_s_day_is_left_alone():
    write(event("a", v=99))
    assert "newer Scartissue" in scar("learn", code=1).err
    assert files() == [f"{DAY}.jsonl"]


def test_a_call_is_joined_to_what_is_loaded_later_but_not_to_its_future():
    def statuses(now):
        with open_history(str(scar_home()), now) as history:
            return [(one.id, one.status) for one in history.where("true")]

    write(event("a"))
    assert statuses(datetime.max) == [("a", "unknown")]
    outcome = {"type": "outcome", "id": "a", "time": f"{DAY}T12:00:00.000Z", "status": "failed"}
    write(outcome, event("older", time=f"{DAY}T09:00:00.000Z"), day="2020-01-02")
    assert statuses(datetime.max) == [("older", "unknown"), ("a", "failed")]
    assert statuses(datetime(2020, 1, 1, 11)) == [("older", "unknown"), ("a", "unknown")]
