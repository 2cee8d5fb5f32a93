"""How rules leave the index and come back: by ageing, and by a rollback."""

import pytest

from learn import attempts, history
from tests.helpers import check, pre, scar, scar_home, write_rules
from tests.stories import ERROR, MISTAKE, REPAIR, day, learn_mistake, make_mistake, nightly, promote, rule, work

pytestmark = pytest.mark.usefixtures("builtin_index", "project", "quick_compile")


@pytest.fixture
def learned(builtin_index, project, quick_compile):
    """The id of a rule that was promoted on day 2, in index 2."""
    candidate = learn_mistake()
    promote(candidate)
    return candidate


def verdict(command=MISTAKE):
    return check(pre(command))[0]["decision"]


def status(rule_id, on):
    return scar("explain", rule_id, "--json", "--now", day(on, 23)).json["status"]


def test_a_learned_rule_ages_out_after_30_days_of_activity_and_returns_with_its_mistake(learned):
    write_rules(rule("tool"))
    work(range(3, 33))
    nightly(31)
    assert verdict() == "deny"
    assert "1 more day" in status(learned, 31)
    [change] = nightly(32)["changes"]
    assert change.startswith(f"- {learned}: retired")
    assert [verdict(), verdict("tool old"), verdict("git push --force origin main")] == ["pass", "deny", "deny"]
    make_mistake([40, 41])
    assert learned in nightly(41)["rules"]
    assert verdict() == "deny"


def test_neither_a_holiday_nor_work_on_another_project_ages_a_rule(learned):
    work(range(3, 40), folder="/gone/elsewhere")
    work([200])
    nightly(200)
    assert verdict() == "deny"


def test_a_rule_retires_once_its_calls_work_and_returns_if_they_fail_again(learned):
    work([3, 4, 5], MISTAKE)
    nightly(5)
    assert verdict() == "pass"
    assert "started to work" in status(learned, 5)
    make_mistake([6, 7])
    nightly(7)
    assert verdict() == "deny"


def test_a_day_that_gains_calls_after_a_compile_is_judged_again(learned):
    work([3, 4, 5, 6])
    nightly(6)
    work([3, 4, 5], MISTAKE)
    nightly(6)
    assert verdict() == "pass"


def test_a_night_tries_a_rule_only_on_the_days_that_are_new(learned, monkeypatch):
    make_mistake([3, 4])
    nightly(4)
    tried, run_trials = [], attempts.run_trials
    monkeypatch.setattr(attempts, "run_trials", lambda *given: tried.extend(found := run_trials(*given)) or found)
    make_mistake([5])
    nightly(5)
    assert [trial.logged.time.date().isoformat() for trial in tried] == [day(5)[:10]]


def test_a_flood_of_calls_that_only_look_alike_does_not_hide_a_rules_mistake(learned, monkeypatch):
    for module in (attempts, history):
        monkeypatch.setattr(module, "MAX_CALLS_FOR_A_RULE", 4)
    make_mistake([20])
    work(range(3, 40), "echo report diff --stat")
    assert learned in nightly(40)["rules"]


def test_a_rollback_survives_the_nightly_run_while_other_rules_go_on(learned):
    assert learned in scar("rollback").out
    make_mistake([3, 4])
    write_rules(rule("tool"))
    assert nightly(4)["held"] == [learned]
    assert [verdict(), verdict("tool old")] == ["pass", "deny"]
    assert "rollback" in status(learned, 4)


@pytest.mark.parametrize("lift", [lambda name: promote(name, on=3), lambda _: scar("compile", "--release")])
def test_a_new_decision_or_a_release_lifts_a_hold(learned, lift):
    scar("rollback")
    lift(learned)
    assert nightly(3)["held"] == []
    assert verdict() == "deny"


def test_a_rule_that_was_rolled_back_stays_out_when_it_ages_and_returns(learned):
    scar("rollback")
    work(range(3, 34))
    nightly(33)
    make_mistake([34, 35])
    nightly(35)
    assert verdict() == "pass"


def test_a_rejection_leaves_nothing_to_hold(learned):
    scar("rollback")
    scar("reject", learned)
    assert nightly(3)["held"] == []
    assert status(learned, 3).startswith("rejected")


def test_a_promotion_that_was_rolled_back_goes_back_to_shadow():
    candidate = learn_mistake()
    nightly(2)
    promote(candidate)
    scar("rollback")
    work([3], (MISTAKE, ERROR), REPAIR)
    nightly(3)
    assert verdict() == "pass"
    assert candidate in scar("rules", "--shadow", "--json").out


def test_rollbacks_step_back_and_forth_until_the_rule_is_edited():
    for response in ("warn", "deny"):
        write_rules(rule("tool", response))
        scar("compile")
    for arguments, expected in (([], "warn"), ([], "pass"), ([3], "deny"), ([2], "warn")):
        scar("rollback", *arguments)
        assert not scar("compile", "--json").json["is_new"]
        assert verdict("tool old") == expected
    write_rules(rule("tool", "ask"))
    assert scar("compile", "--json").json["version"] == 4
    assert verdict("tool old") == "ask"


@pytest.mark.parametrize(("arguments", "cause"), [([], "no earlier"), ([9], "Index 9 is missing"), ([0], "Index 0")])
def test_a_rollback_to_nowhere_is_refused(arguments, cause):
    assert cause in scar("rollback", *arguments, code=1).err


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "damaged"), ('{"format": 1, "holds": {"x": 5}}', "damaged"), ('{"format": 99, "holds": []}', "newer")],
)
def test_holds_that_cannot_be_read_are_not_dropped_unasked(content, cause):
    (scar_home() / "index/holds.json").write_text(content)
    assert cause in scar("compile", code=1).err
    scar("compile", "--release")


def test_settings_that_were_rolled_back_stay_so_until_the_config_is_edited():
    write_rules(rule("tool"))
    config = scar_home() / "config.toml"
    scar("compile")
    config.write_text('[responses]\n"mine.tool" = "off"\n')
    scar("compile")
    assert verdict("tool old") == "pass"
    scar("rollback")
    assert not nightly(0)["is_new"]
    assert verdict("tool old") == "deny"
    config.write_text('[responses]\n"mine.tool" = "warn"\n')
    assert nightly(1)["held"] == []
    assert verdict("tool old") == "warn"
