"""Filing only spares the matcher work: it loses no call that a rule matches."""

from datetime import datetime
from pathlib import Path
from random import Random

import pytest

from gate.facts import FACTS
from gate.matcher import match
from learn.filing import Filing
from learn.history import NEAR_CALLS, in_order, open_history
from learn.hypothesis import Hypothesis
from observe.home import BUNDLE
from tests.helpers import scar, scar_home
from tests.stories import work

FACT_NAMES = "tool program invoked_as subcommand flag operand unquoted path dir folder_like parameters name".split()


@pytest.fixture
def calls():
    scar("import", Path(BUNDLE, "data", "sample"))
    with open_history(str(scar_home()), datetime.max) as history:
        return history.where("true", limit=None)


def a_test_of(values, random):
    one, other = random.choice(values), random.choice(values)
    like = {"like": f"{str(one)[:3]}*"} if isinstance(one, str) else {"over": 0}
    return random.choice([one, [one, "absent"], like, [like, other], {"all": [one, other]}])


def test_every_call_that_a_condition_fits_is_found(calls):
    random, filing = Random(1), Filing(calls)
    for _ in range(150):
        logged = random.choice(calls)
        action = random.choice(logged.call.actions)
        facts = {fact: sorted(FACTS[fact](action, logged.situation)) for fact in random.sample(FACT_NAMES, 3)}
        condition = {fact: a_test_of(values, random) for fact, values in facts.items() if values}
        rule, found = Hypothesis(condition).rule, filing.could_meet(condition)
        fitting = {one for one in calls if match(rule, one.situation)}
        assert fitting <= found, condition
        assert fitting == found or "name" in condition or "'all'" in str(condition), condition


@pytest.mark.parametrize(("flag", "expected"), [("-A", ["cat -A a", "cat -vA a"]), ("-v", ["cat -vA a", "cat '-v' b"])])
def test_the_database_finds_a_letter_among_other_flags(flag, expected, project):
    work([0], "cat -A a", "cat -vA a", "cat '-v' b", "cat -n A v")
    scar("import")
    with open_history(str(scar_home()), datetime.max) as history:
        assert [one.summary for one in history.could_meet("", {"program": "cat", "flag": flag})] == expected


@pytest.mark.parametrize("condition", [{"program": "git"}, {"tool": "Read"}, {"program": ["ls", "npm"]}])
def test_the_near_calls_are_the_latest_that_hold_the_name(calls, condition):
    names = condition.get("program", "")
    names = names if isinstance(names, list) else [names]
    holding = [one for one in calls if condition.get("tool", one.tool) == one.tool]
    holding = [one for one in holding if any(name in one.input.lower() for name in names)]
    assert in_order(Filing(calls).near(condition))[-NEAR_CALLS:] == holding[-NEAR_CALLS:] != []
