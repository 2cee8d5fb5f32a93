"""The command line's contract."""

import json
import re
from importlib.metadata import version

import pytest

from scartissue.contents import FUNCTIONS
from tests.helpers import check, failure, payload, post, pre, scar, scar_home, scar_process, write_rules
from tests.stories import ERROR, MISTAKE, REPAIR, day, learn, learn_mistake, make_mistake, nightly, promote, rule, work

pytestmark = pytest.mark.usefixtures("project", "quick_compile")


def files():
    return {file: file.read_bytes() for file in scar_home().rglob("*") if file.is_file()}


def test_check_prints_a_line_for_each_payload_and_changes_nothing(builtin_index):
    write_rules(rule("tool", "warn") + rule("mend", "fix", 'fix = { replace = "old", with = "new" }'))
    learned = learn_mistake()
    promote(learned)
    before = files()
    everything = pre(f"tool old; {MISTAKE}; git push --force origin main", timestamp="2026-03-05T09:00:00Z")
    start, stop, fix, quiet = check(payload("SessionStart"), everything, pre("mend old"), payload("Notification"))
    assert (start["decision"], start["rules"][0]) == ("warn", {"id": learned, "origin": "learned"})
    assert stop["decision"] == "deny"
    assert {fired["origin"] for fired in stop["rules"]} == {"builtin", "user", "learned"}
    assert (fix["decision"], fix["input"]) == ("fix", {"command": "mend new"})
    assert quiet == {"decision": "pass", "rules": [], "message": ""}
    assert files() == before


def test_check_keeps_sessions_in_memory_and_takes_an_outcome_as_what_happened(builtin_index):
    promote(learn_mistake())
    first, second = pre(MISTAKE), pre(MISTAKE, session="s2")
    lines = check(first, second, failure(first, ERROR), post(second), pre(MISTAKE), pre(MISTAKE, session="s2"))
    assert [line["decision"] for line in lines] == ["deny", "deny", "warn", "pass", "deny", "pass"]
    assert check(second)[0]["decision"] == "deny"


def test_check_stays_in_step_past_bad_lines(builtin_index):
    push = json.dumps(pre("git push --force origin main"))
    run = scar_process("check", "-", input=f"\ufeff{push}\r\n\nnot JSON\n[]\n{push}")
    assert [json.loads(line)["decision"] for line in run.out.splitlines()] == ["deny", "pass", "pass", "pass", "deny"]
    assert "Line 3" in run.err


def test_check_takes_a_command(builtin_index):
    assert scar("check", "git push --force origin main").out.startswith("deny\n")
    assert scar("check", "echo git push --force", "--json").json["decision"] == "pass"


def test_the_loop_runs_in_an_empty_home():
    for command in ("scan", "import", "learn", "review --list", "promote --all", "compile", "rules"):
        assert scar(*command.split()).out


def test_the_sample_shows_lessons_and_leaves_nothing_behind():
    assert "gh pr diff" in scar("scan", "--sample").out
    assert not scar_home().exists()


def test_a_candidate_keeps_its_id_from_night_to_night_and_from_scratch():
    candidate = learn_mistake()
    work([3, 4], ("report diff 9 --stat | head", ERROR), REPAIR)
    assert [(one["id"], one["evidence"]["sessions"]) for one in learn(4)] == [(candidate, 5)]
    for derived in (scar_home() / "candidates.json", *scar_home().glob("*.duckdb")):
        derived.unlink()
    assert [one["id"] for one in learn(4)] == [candidate]


def test_a_rejected_candidate_stays_rejected(builtin_index):
    candidate = learn_mistake()
    scar("reject", candidate, "--reason", "It is being mended.")
    make_mistake(range(3, 9))
    (scar_home() / "candidates.json").unlink()
    assert learn(8) == []
    scar("promote", "--all")
    assert candidate not in nightly(8)["rules"]
    assert "It is being mended." in scar("explain", candidate).out


def test_now_hides_what_happened_later():
    make_mistake(range(10, 15))
    assert learn(9) == []
    assert learn(12)[0]["evidence"]["sessions"] == 3


def test_lists_come_as_json(builtin_index):
    candidate = learn_mistake()
    promote(candidate)
    explained = scar("explain", candidate, "--json", "--now", day(3)).json
    assert (explained["evidence"]["failures"], explained["rule"]["origin"]) == (3, "learned")
    assert explained["rule"] in scar("rules", "--json").json
    assert scar("rollback", "--json").json == {"version": 1, "changes": [f"- {candidate}: removed"]}


def test_every_rule_in_force_can_be_explained(builtin_index):
    listed = scar("rules", "--json").json
    for one in (listed[0], listed[-1]):
        assert one["id"] in scar("rules").out
        assert one["reason"].split()[0] in scar("explain", one["id"]).out


def test_logged_text_cannot_drive_the_terminal():
    work(range(3), (f"{MISTAKE} '\x1b]0;title\x07[bold]x'", f"{ERROR}\x1b]0;title\x07"), REPAIR)
    [candidate] = learn(2)
    for command in (["scan"], ["review", "--list"], ["explain", candidate["id"]]):
        assert not {"\x1b", "\x07"} & set(scar(*command).out)
    assert "[bold]x" in scar("explain", candidate["id"]).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["learn", "--now", "yesterday"], "'yesterday' is not an ISO 8601 time"),
        (["compile", "--now", "01/02/2026"], "not an ISO 8601 time"),
        (["promote"], "--all"),
        (["promote", "absent"], "no candidate 'absent'"),
        (["reject", "absent"], "no candidate 'absent'"),
        (["explain", "absent"], "no rule or candidate 'absent'"),
        (["rules"], "scar compile"),
        (["check", " "], "empty"),
        (["scan", "--sample", "."], "--sample"),
    ],
)
def test_a_mistake_gets_one_clear_line(arguments, cause):
    run = scar(*arguments, code=1)
    assert cause in run.err
    assert (run.out, run.err.count("\n")) == ("", 1)


def test_a_home_that_is_a_file_gets_no_traceback():
    scar_home().write_text("in the way")
    error = scar_process("compile", code=1).err
    assert str(scar_home()) in error
    assert "Traceback" not in error


def test_rules_and_explain_show_the_response_that_the_config_gives(builtin_index):
    write_rules(rule("tool"))
    (scar_home() / "config.toml").write_text('[responses]\n"mine.tool" = "warn"\n')
    scar("compile")
    assert {one["id"]: one["response"] for one in scar("rules", "--json").json}["mine.tool"] == "warn"
    assert '"warn"' in scar("explain", "mine.tool", "--json").json["status"]


def test_help_lists_every_command_and_the_version_is_shown():
    listed = scar("--help").out
    assert [name for name in FUNCTIONS if f"\n  {name} " not in listed] == []
    assert scar("--version").out == f"scar {version('scartissue')}\n"
    assert "Did you mean 'promote'" in scar("promte", code=2).err


def test_a_shell_can_complete_commands_and_options(monkeypatch):
    monkeypatch.setenv("_SCAR_COMPLETE", "complete_bash")
    for typed, offered in [("scar prom", "promote"), ("scar compile --rel", "--release")]:
        monkeypatch.setenv("COMP_WORDS", typed)
        monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
        assert scar_process().out.split() == [offered]


def test_no_color_keeps_colours_out_of_a_terminal(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    colour = re.compile(r"\x1b\[(?:\d;)*3\d")
    assert colour.search(scar_process("doctor", code=None).out)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not colour.search(scar_process("doctor", code=None).out)


@pytest.mark.parametrize("arguments", [["--help"], ["check", "git status"]])
def test_help_and_check_load_no_heavy_library(builtin_index, monkeypatch, arguments):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.rpartition("|")[2].strip() for line in scar_process(*arguments).err.splitlines()}
    assert "scartissue.cli" in imported
    assert not imported & {"typer", "rich", "duckdb", "pandas"}


def test_text_that_the_terminal_cannot_encode_is_replaced(builtin_index, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "echo 'caf?'" in scar_process("check", "echo café").out


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_a_table_loses_no_text_however_narrow_the_terminal(columns, builtin_index, monkeypatch):
    write_rules(rule(program := "a-program-with-a-name-that-takes-most-of-a-line"))
    scar("compile")
    monkeypatch.setenv("COLUMNS", str(columns))
    words = " ".join(scar_process("rules").out.split())
    assert f"mine.{program} user deny all projects Old {program} is broken." in words
