"""config.toml, and `scar set`, which edits it."""

import random
import re
import tomllib

import pytest

from gate.index import Index, current_version
from gate.settings import default_settings
from gate.toml_file import line_of
from observe.place import locate
from tests.helpers import check, decision, git, hook, logged, make_repository, pre, scar, scar_home, write_rules
from tests.launch_rules import configure, write_launch_rules


@pytest.fixture(autouse=True)
def rules(project, quick_compile, monkeypatch):
    write_launch_rules()
    scar("compile")
    monkeypatch.chdir(project)


def config():
    return scar_home() / "config.toml"


def verdict(command, **fields):
    return check(pre(command, **fields))[0]["decision"]


def settings(folder):
    return Index(str(scar_home())).settings(locate(str(folder)))


def test_the_first_compile_writes_a_file_that_shows_every_default_and_sets_none(project):
    text = config().read_text()
    assert not any(tomllib.loads(text).values())
    uncommented = re.sub(r"^#(?=\S|\s{4})", "", text, flags=re.MULTILINE)
    assert tomllib.loads(uncommented) == default_settings()
    assert "unchanged" in configure(uncommented).out
    assert settings(project) == default_settings() | {"scar_home": str(scar_home())}


@pytest.mark.parametrize(
    ("responses", "expected"),
    [
        ('"ship.launch" = "ask"', ["ask", "deny"]),
        ('ship.launch = " Warn "', ["warn", "deny"]),
        ('"ship.*" = "off"', ["pass", "pass"]),
        ('"ship.launch" = "ask"\n"ship.*" = "off"', ["ask", "pass"]),
        ('"ship.s*" = "warn"\n"ship.*" = "ask"', ["ask", "warn"]),
    ],
)
def test_a_response_is_set_by_id_or_by_pattern(responses, expected):
    configure(f"[responses]\n{responses}")
    assert [verdict("launch"), verdict("scuttle")] == expected


def test_a_logged_rule_passes_in_silence_and_is_named_in_the_log():
    configure('[responses]\n"ship.launch" = "log"')
    assert hook(pre("launch")) == {}
    assert [(event["decision"], event["rules"]) for event in logged("verdict")] == [("pass", ["ship.launch"])]


@pytest.mark.parametrize("name", ["~/project", "~/project/", "example.com/me/app", "Example.com/Me/App.git"])
def test_a_projects_settings_hold_in_its_worktrees_and_nowhere_else(name, project, home):
    git(project, "remote", "add", "origin", "git@example.com:me/app.git")
    git(project, "worktree", "add", home / "second")
    other = make_repository(home / "other")
    configure(f'[responses]\n"ship.launch" = "ask"\n[project."{name}".responses]\n"ship.*" = "warn"')
    assert [verdict("launch", cwd=folder) for folder in (project, home / "second", other)] == ["warn", "warn", "ask"]


def test_a_project_adds_paths_and_replaces_other_values(project):
    configure(
        'secret_paths = ["~/a"]\n[strikes]\nfade_hours = 1\n'
        '[project."~/project"]\nsecret_paths = ["./b"]\nprotected_branches = []\nstrikes.end_run_at = 9'
    )
    found = settings(project)
    assert (found["secret_paths"], found["protected_branches"]) == (["~/a", "./b"], [])
    assert found["strikes"] == {"fade_hours": 1, "end_run_at": 9, "tell_person_at": 3}


def test_an_index_that_is_kept_gives_each_project_its_own_settings(project, home):
    configure('secret_paths = ["~/a"]\n[project."~/project"]\nsecret_paths = ["./b"]')
    index, folders = Index(str(scar_home())), [project, make_repository(home / "other"), project]
    assert [len(index.settings(locate(str(folder)))["secret_paths"]) for folder in folders] == [2, 1, 2]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('protected_branchs = [\n"main",\n]', 3, "Did you mean 'protected_branches'"),
        ('protected_branches = "main"', 3, "must be a list"),
        ("protected_branches = [1]", 3, "each item of `protected_branches` must be text"),
        ('secret_paths = [""]', 3, "empty item"),
        ("protected_branches = [main]", 3, "not valid TOML"),
        ("[strikes]\nfade_hours = true", 4, "must be a whole number"),
        ("[strikes]\nfade_hours = -1", 4, "zero or more"),
        ('[people]\npresence = "unatended"', 4, "Did you mean 'unattended'"),
        ('[responses]\n\n"ship.lanch" = "ask"', 5, "Did you mean 'ship.launch'"),
        ('[responses]\nship.launch = "allow"', 4, "unknown response 'allow'"),
        ("[responses]\nprotected_branches = []", 4, "Move it above the first [table]"),
        ('presence = "unattended"', 3, "Move it under [people]"),
        ("[project.blog]\nprotected_branches = []", 3, "names no project"),
        ('[project."~/project"]\n\nstrikes = 3', 5, "must be a table"),
        ("[[project]]", 3, "must be a table"),
    ],
)
def test_a_mistake_names_file_line_and_cause_and_leaves_the_index_in_force(text, line, cause):
    error = configure(f"# Mine.\n\n{text}", code=1).err
    assert str(config()) in error
    assert re.search(rf"line {line}\b", error)
    assert cause in error
    assert (current_version(str(scar_home())), verdict("launch")) == (1, "deny")


def test_the_line_of_a_key_is_found_among_statements_of_any_length():
    chance = random.Random(4)
    values = ["1", "[\n1,\n2,\n]", '"""\nkey0 = 1\n[x]\n"""', "{ a = 1 }  # key1 = 2", "[\n\n]\n\n"]
    for _ in range(30):
        statements = [f"key{number} = {chance.choice(values)}\n" for number in range(8)]
        for number in range(8):
            assert line_of("".join(statements), [f"key{number}"]) == "".join(statements[:number]).count("\n") + 1


def test_a_file_saved_on_windows_is_read_and_keeps_its_line_ends():
    config().write_bytes(b'\xef\xbb\xbf[responses]\r\n"ship.launch" = "ask"\r\n')
    scar("set", "ship.scuttle", "warn")
    assert [verdict("launch"), verdict("scuttle")] == ["ask", "warn"]
    assert b"\n" not in config().read_bytes().replace(b"\r\n", b"")


def test_set_changes_this_project_alone_and_keeps_the_comments(home):
    config().write_text(before := config().read_text() + "# A note of mine.\n")
    assert "ship.launch" in scar("set", "ship.launch", "Ask").out
    assert config().read_text().startswith(before)
    assert [verdict("launch"), verdict("launch", cwd=make_repository(home / "other"))] == ["ask", "deny"]
    scar("set", "ship.launch", "default")
    assert verdict("launch") == "deny"
    assert config().read_text().strip() == before.strip()


@pytest.mark.parametrize(
    "existing",
    [
        '[project."~/project".responses]\n"ship.launch" = "off"',
        '[project."~/project".responses]\nship.launch = "off"\nship.mutter = "off"',
        '[project."~/project"]\nresponses = { "ship.launch" = "off" }',
        '[project."~/project"]\nresponses.ship.launch = "off"\nresponses.ship.mutter = "off"',
        'project = { "~/project" = { protected_branches = [] } }',
        '[project."~/project"]\nsecret_paths = []\n[responses]\n[project."~/project".strikes]\n[project."a.b/c"]',
    ],
)
@pytest.mark.parametrize("rule", ["ship.launch", "ship.*"])
def test_set_takes_effect_however_the_file_is_laid_out(existing, rule):
    configure(existing)
    scar("set", rule, "ask")
    assert verdict("launch") == "ask"


def test_set_everywhere_says_where_a_project_still_differs(home):
    scar("set", "ship.mutter", "off")
    assert f"{home}/project" in scar("set", "ship.mutter", "deny", "--everywhere").out
    assert [verdict("mutter"), verdict("mutter", cwd=home)] == ["pass", "deny"]


def test_set_changes_nothing_when_it_fails():
    before = config().read_bytes()
    assert "Did you mean 'ship.launch'" in scar("set", "ship.lunch", "off", code=1).err
    write_rules("[[rule]", "broken")
    assert "broken.toml" in scar("set", "ship.launch", "off", code=1).err
    assert config().read_bytes() == before


def test_the_command_in_a_question_stops_that_question():
    answer = hook(pre("announce"))
    assert decision(answer) == "ask"
    scar(*answer["hookSpecificOutput"]["permissionDecisionReason"].rpartition(": scar ")[2].split())
    assert hook(pre("announce")) == {}
