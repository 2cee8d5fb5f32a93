"""Folders that the user adds to a session. Commands are only ever text for the gate."""

import json

import pytest

from tests.gate.test_losses import put
from tests.helpers import check, decision, git, hook, payload, pre

pytestmark = pytest.mark.usefixtures("builtin_index")
HARMLESS = ["rm {}/README.md", "rm -r {}/build", "echo a >> {}/README.md", "git -C {} checkout -- README.md"]
LOSING = ["rm {}/draft.txt", "rm -rf {}/*", "rm -rf {}/.git", "git -C {} clean -fd"]


def clone(project, folder):
    git(project, "clone", ".", folder)
    put(folder, "draft.txt", "build/a.bin")
    return folder


def announce(transcript, *folders):
    snapshot = {"additionalWorkingDirectories": list(map(str, folders))}
    with transcript.open("a") as file:
        print(
            json.dumps({"type": "attachment", "attachment": {"type": "environment", "snapshot": snapshot}}), file=file
        )


def verdicts(commands, folder, first=(), **fields):
    lines = check(*first, *(pre(command.format(folder), **fields) for command in commands))
    return [line["decision"] for line in lines[len(first) :]]


@pytest.fixture(params=["announced", "project", "user"])
def add(request, project, home, monkeypatch):
    """Adds a folder in one of the client's ways, and returns the fields of the payloads that follow."""

    def add(folder):
        if request.param == "announced":
            announce(home / "session.jsonl", folder)
        else:
            monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "config"))
            settings = json.dumps({"permissions": {"additionalDirectories": [str(folder)]}})
            put(
                home,
                "project/.claude/settings.json" if request.param == "project" else "config/settings.json",
                text=settings,
            )
        return {"transcript_path": str(home / "session.jsonl")}

    return add


@pytest.mark.parametrize("where", ["home/library", "home/out/library", "temporary"])
def test_an_added_folder_is_guarded_as_the_project_is(where, add, project, tmp_path):
    folder = clone(project, tmp_path / where)
    fields = add(folder)
    assert verdicts(HARMLESS + LOSING, folder, **fields) == ["pass"] * 4 + ["deny"] * 4
    (folder / "draft.txt").unlink()
    assert verdicts(["rm -rf {}", "rm -rf {}/"], folder, **fields) == ["deny"] * 2


def test_the_first_project_stays_the_sessions_when_it_moves_to_an_added_folder(add, project, home):
    library, other = clone(project, home / "library"), clone(project, home / "other")
    fields = add(other) | {"cwd": library}
    put(project, "draft.txt")
    for folder in (project, other):
        found = verdicts([*HARMLESS, *LOSING, "rm -rf {}"], folder, [payload("SessionStart")], **fields)
        assert found == ["pass"] * 4 + ["deny"] * 5


def test_to_add_the_home_folder_is_not_to_make_all_of_it_the_project(add, project, home):
    assert verdicts(["rm {}/README.md"], clone(project, home / "library"), **add(home)) == ["deny"]


def test_a_folder_counts_from_when_the_client_announces_it_until_it_is_taken_away(project, home):
    library, transcript = clone(project, home / "library"), home / "session.jsonl"

    def verdict():
        return decision(hook(pre("rm ../library/README.md", transcript_path=str(transcript))))

    announce(transcript)
    quoted = {"attachment": {"snapshot": {"additionalWorkingDirectories": [str(library)]}}}
    with transcript.open("a") as file:
        print(json.dumps({"type": "user", "toolUseResult": quoted}), file=file)
    assert verdict() == "deny"
    announce(transcript, library)
    assert [verdict(), verdict()] == ["pass", "pass"]
    announce(transcript)
    assert verdict() == "deny"
