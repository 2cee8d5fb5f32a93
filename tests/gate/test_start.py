"""The hook's short cuts must change nothing but its speed."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from observe.home import BUNDLE
from tests.helpers import decision, hook, pre, scar, scar_home


def python(code, *folders):
    path = [*map(str, folders), BUNDLE, *(folder for folder in sys.path if folder.endswith("site-packages"))]
    command = [sys.executable, "-I", "-S", "-c", f"import sys; sys.path += {path!r}\n{code}"]
    done = subprocess.run(command, capture_output=True, text=True, env={"NAME": "é"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def copy(tmp_path):
    for package in ("gate", "observe"):
        shutil.copytree(Path(BUNDLE, package), tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def greeting(copy, text=None):
    if text:
        (copy / "gate/greet.py").write_text(f"def main(): print({text!r}, 'alone' if __spec__ else 'packed')")
    return python("from gate.start import run; run('gate.greet')", copy)


def test_the_pack_is_used_until_a_source_changes(copy):
    assert [greeting(copy, "old"), greeting(copy)] == ["old alone", "old packed"]
    assert [greeting(copy, "newer"), greeting(copy)] == ["newer alone", "newer packed"]


@pytest.mark.parametrize("kept", [0, 3, 100, 0.5])
def test_a_pack_that_is_cut_short_is_written_again(copy, kept):
    (copy / "observe/greet.py").write_text("def main(): print('hello')")
    run = "from gate.start import run; run('observe.greet')"
    python(run, copy)
    [pack] = copy.glob("gate/__pycache__/*.pack")
    whole = pack.read_bytes()
    pack.write_bytes(whole[: int(kept * len(whole)) if kept == 0.5 else kept])
    assert python(run, copy) == "hello"
    assert pack.stat().st_size > len(whole) * 0.9


def test_the_pack_drops_only_what_a_type_checker_reads(copy):
    (copy / "observe/greet.py").write_text(
        "from __future__ import annotations\n"
        "from typing import NamedTuple\n"
        "TYPE_CHECKING = False\n"
        "if TYPE_CHECKING: from elsewhere import Word\n"
        "class Greeting(NamedTuple): word: Word = 'hello'\n"
        "def main(greeting: Greeting = Greeting()) -> Word: print(greeting, bool(main.__annotations__))"
    )
    runs = [python("from gate.start import run; run('observe.greet')", copy) for _ in range(2)]
    assert runs == ["Greeting(word='hello') True", "Greeting(word='hello') False"]


def test_a_read_after_a_block_loads_nothing_that_only_other_events_need(project, builtin_index):
    assert decision(hook(pre("git push --force origin main"))) == "deny"
    read = json.dumps(pre({"file_path": "README.md"}, "Read")).encode()
    loaded = python(f"from gate.hook import respond; respond({str(scar_home())!r}, {read!r}); print(*sys.modules)")
    needless = set("observe.shell observe.diagnosis observe.withheld gate.looks gate.messages gate.overrides".split())
    assert "gate.codes" in loaded.split()
    assert needless.isdisjoint(loaded.split())


def test_the_rest_of_os_loads_when_it_is_asked_for():
    code = """
from observe.lean import defer_os
defer_os()
import os
print(os.environ["NAME"], os.path.isdir("/"), "_collections_abc" in sys.modules)
import subprocess, pathlib, tempfile, shutil
print(os.environ["NAME"], subprocess.call(["true"]), os.getenv("NAME"), os.path.__name__)
"""
    assert python(code).split("\n") == ["é True False", "é 0 é posixpath"]


def test_the_parser_leaves_no_stand_in_behind():
    code = "from observe.lean import parse_bash; print(parse_bash(b'ls').type, 're' in sys.modules)\n"
    assert python(code + "import re; print(re.compile('a').pattern)").split() == ["program", "False", "a"]


def test_installing_again_drops_a_damaged_pack(tmp_path, monkeypatch, builtin_index):
    pack = tmp_path / "gate/__pycache__/hook.any.pack"
    pack.parent.mkdir(parents=True)
    pack.write_bytes(b"damaged")
    monkeypatch.setattr("scartissue.hook_command.BUNDLE", str(tmp_path))
    scar("install", "--no-model")
    assert not pack.exists()
