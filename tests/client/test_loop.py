"""The installed `scar` and the real Claude Code, together."""

import json
import os
import shlex
import subprocess
import sys
from collections import Counter

import pytest

from tests.client.driver import Call, Client, bash, find_client, subagent
from tests.helpers import logged, make_repository, write_rules
from tests.helpers import scar_process as scar
from tests.stories import rule

# Leaves a trace of every run, and knows --summary but not --stat.
REPORT_PROGRAM = """#!/bin/sh
echo "$*" >> runs.txt
case "$*" in
  *--stat*) echo "unknown flag: --stat" >&2; exit 1 ;;
  *) echo "3 files changed" ;;
esac
"""


@pytest.fixture
def client(home, tmp_path):
    """Claude Code in a throwaway repository, with the hook installed for its user."""
    client = Client(find_client(), home, tmp_path / "project")
    subprocess.run(["git", "init", "--quiet", client.project], check=True)
    scar("install")
    return client


def logged_ids(event_type):
    return Counter(event["id"] for event in logged(event_type))


def test_a_mistake_made_in_three_sessions_is_stopped_in_the_fourth(client, tmp_path, monkeypatch):
    program = tmp_path / "bin/report"
    program.parent.mkdir()
    program.write_text(REPORT_PROGRAM)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    for number in (11, 12, 13):
        mistake, repair = bash(f"report diff {number} --stat"), bash(f"report diff {number} --summary")
        client.run(mistake, repair)
        assert (mistake.is_error, repair.is_error) == (True, False)

    scar("learn")
    [candidate] = scar("review", "--json").json
    scar("promote", candidate["id"])
    scar("compile")

    stopped, repeated = bash("report diff 14 --stat"), bash("report diff 14 --stat")
    client.run(stopped, repeated)
    assert stopped.is_error
    assert stopped.result.startswith("PreToolUse:Bash hook")
    assert "--summary" in stopped.result
    assert repeated.result.startswith("Exit code 1")
    assert (client.project / "runs.txt").read_text().count("diff 14 --stat") == 1

    seen_live = logged_ids("call")
    assert list(seen_live.values()) == [1] * 8
    assert len(list(client.home.glob(".claude/projects/*/*.jsonl"))) == 4
    scar("import")
    assert logged_ids("call") == logged_ids("outcome") == seen_live
    assert [event for event in logged() if event["source"] == "import"] == []


def test_every_kind_of_call_is_logged_once_with_its_outcome(client):
    notes = client.project / "notes.txt"
    notes.write_text("first line\n")
    (client.project / ".claude").mkdir()
    (client.project / ".claude/settings.json").write_text(json.dumps({"permissions": {"deny": ["Bash(touch *)"]}}))
    delegated, gated = bash("echo from the subagent"), bash("git commit --no-verify -m wip")
    script = [
        (bash("echo fine"), "worked"),
        (bash("ls absent.txt"), "failed"),
        (bash("no-such-program 2>&1 | tail -3"), "failed_hidden"),
        (Call("Read", {"file_path": str(notes)}), "worked"),
        (Call("Edit", {"file_path": str(notes), "old_string": "absent", "new_string": "present"}), "failed"),
        (bash("touch forbidden.txt"), "denied"),
        (gated, "denied"),
        (subagent("Say where you are.", delegated), "worked"),
    ]

    session = client.run(*[call for call, _ in script])

    expected = {call.id: status for call, status in [*script, (delegated, "worked")]}
    assert logged_ids("call") == logged_ids("outcome") == Counter(list(expected))
    assert {event["id"]: event["status"] for event in logged("outcome")} == expected
    assert [event["id"] for event in logged("call") if event.get("agent")] == [delegated.id]
    assert logged_ids("verdict")[gated.id] == 1
    assert logged("prompt")
    assert logged("session")
    assert {hook["exit_code"] for hook in session.hooks} == {0}


def test_the_agent_keeps_working_once_the_tools_environment_is_gone(client, tmp_path):
    settings = client.home / ".claude/settings.json"
    installed, gone = (shlex.quote(str(path)) for path in (sys.executable, tmp_path / "deleted/bin/python"))
    content = json.loads(settings.read_bytes())
    for [group] in content["hooks"].values():
        [entry] = group["hooks"]
        entry["command"] = entry["command"].replace(installed, gone, 1)
    settings.write_text(json.dumps(content))
    call = bash("echo still here")

    session = client.run(call)

    assert (call.result, call.is_error) == ("still here", False)
    assert {hook["exit_code"] for hook in session.hooks} == {0}
    assert all("Scartissue is off" in hook["stdout"] for hook in session.hooks)


def test_a_hand_written_fix_rewrites_the_call_and_tells_the_model(client):
    write_rules(rule("echo", "fix", 'fix = { replace = "old", with = "new" }'))
    scar("compile")
    call = bash("echo hello old")

    session = client.run(call)

    assert call.result.startswith("hello new")
    assert "Old echo is broken." in session.told


def test_a_question_that_nobody_is_there_to_answer_is_logged_as_a_denial(client):
    write_rules(rule("touch", "ask"))
    scar("compile")

    client.run(bash("touch old"))

    assert not (client.project / "old").exists()
    assert [event["status"] for event in logged("outcome")] == ["denied"]


def test_a_folder_given_with_add_dir_is_part_of_the_project(client, home):
    library = make_repository(home / "library")
    # The client writes its transcript a moment late, which only a scripted model is quick enough to notice.
    waiting = bash("sleep 1")
    writing = Call("Write", {"file_path": str(library / "new.txt"), "content": "a"})
    client.run(waiting, writing, options=["--add-dir", str(library)])
    assert (library / "new.txt").exists()
    assert any(event.get("world", {}).get(f"added {library}/new.txt") == "project" for event in logged("verdict"))
    assert not any(event.get("rules") for event in logged("verdict"))
