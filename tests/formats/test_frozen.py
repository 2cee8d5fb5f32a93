"""Every release opens what earlier ones stored. When one of these fails, mend the reader: a sample never changes."""

import json
from pathlib import Path

from compile.fleet import state
from gate.discipline.work_files import DIRECTIVES, GOALS, WorkFiles
from gate.trust import trusted
from learn.followed import followed
from observe.passphrase import find_passphrase
from observe.place import locate
from observe.secrets_folder import find_withheld
from scartissue.judgments import read_checks
from scartissue.server.link import read_link
from scartissue.server.tokens import Tokens
from tests.formats.samples import NOW, PROMOTED, SHOP, WAITING, join_fleet
from tests.helpers import check, decision, hook, pre, scar
from tests.stories import MISTAKE, REPAIR


def verdicts(*commands, cwd=SHOP):
    return [answer["decision"] for answer in check(*(pre(command, cwd=cwd) for command in commands))]


def test_the_log_opens_as_parquet_and_as_jsonl():
    lines = map(json.loads, scar("log", "--json", "--type", "call").out.splitlines())
    assert sorted((line["call"], line["status"]) for line in lines) == sorted(
        3 * [(MISTAKE, "failed"), (REPAIR, "worked"), ("python build.py", "failed"), ("python3 build.py", "worked")]
    )


def test_the_candidates_open():
    [candidate] = scar("review", "--json").json
    assert (candidate["id"], candidate["evidence"]["failures"]) == (WAITING, 3)


def test_the_gate_reads_the_index_without_a_compile():
    answers = [hook(pre(command, cwd=SHOP)) for command in ("migrate old", "deploy old", MISTAKE, "migrate new")]
    assert list(map(decision, answers)) == ["deny", "ask", "deny", "pass"]
    assert not any("the gate uses" in answer.get("systemMessage", "") for answer in answers)


def test_rules_config_and_decisions_compile_and_the_holds_stand():
    scar("compile", *NOW)
    assert verdicts("migrate old", "deploy old", MISTAKE, "seed old") == ["deny", "ask", "deny", "pass"]
    assert verdicts("git push origin live") == ["ask"]
    scar("compile", "--release", *NOW)
    assert verdicts("seed old") == ["deny"]


def test_the_index_can_be_gone_back_to():
    scar("compile", *NOW)
    scar("rollback")
    assert {rule["id"] for rule in scar("rules", "--json").json} >= {"mine.deploy", "mine.migrate", PROMOTED}
    assert verdicts("git push origin live") == ["pass"]  # The sample has no built-in rules.


def test_a_team_s_rules_open(project):
    assert verdicts("release old", "release new", cwd=project) == ["deny", "pass"]


def test_a_member_takes_the_signed_index(old):
    join_fleet()
    assert verdicts("backup old") == ["deny"]
    (old / "fleet/accepted.json").unlink()
    assert "has 1 rule" in scar("sync", *NOW).out


def test_the_fleet_s_state_and_shipped_events_open(old):
    assert state.load(str(old), "machine") == {"name": "2081b0104282466e"}
    assert state.load(str(old), "shipped")["lines"] == {"2026-03-03": 15}
    assert state.load(str(old), "published")["serial"] == 1772578800
    join_fleet()
    assert "6 calls from 1 machine" in scar("fleet", "learn", *NOW).out


def test_the_passphrase_and_scrubbed_values_are_still_found(old):
    assert find_passphrase(str(old), b"it is sample purple walrus")
    assert not find_passphrase(str(old), b"it is sample purple wallaby")
    assert find_withheld(str(old), b"echo sample-scrubbed-value") == ["sample-scrubbed-value"]


def test_the_server_s_tokens_still_admit(old):
    assert Tokens(str(old)).bearer(b"Bearer scar_sample-caller") == ("ci", True)
    assert read_link(str(old)).url == "https://gate.example.com"


def test_a_project_s_work_is_found(old):
    files = WorkFiles(str(old), locate(SHOP))
    assert [(task.text, task.is_open) for task in files.tasks()] == [("Add the rates", False), ("Ship it", True)]
    assert (files.standing(GOALS), files.standing(DIRECTIVES)) == (["A faster shop"], ["Keep the API"])
    assert [Path(message).read_text() for message in files.inbox()] == ["The rates have changed."]


def test_trust_checks_and_followed_folders_open(old):
    assert trusted(str(old)) == {f"{SHOP}/.git": "example.com/acme/shop"}
    assert [one.fields["name"] for one in read_checks(str(old))] == ["english"]
    assert followed(str(old)) == [old / "/home/ada/.claude/projects"]
