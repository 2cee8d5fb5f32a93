"""The one matcher, for the gate, for backtests and for generated tests."""

from __future__ import annotations

from gate.facts import FACTS, spellings, subjects
from gate.patterns import is_like
from gate.world import CHECKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from gate.rule import Condition, Rule
    from gate.world import Situation
    from observe.action import Action

    Known = dict[tuple[str, Action], list[object]]  # The values of a fact, for an action.


class Match:
    def __init__(self, rule: Rule, action: Action, certain: bool) -> None:
        self.rule = rule
        self.action = action
        self.certain = certain  # False when it hangs on a check that has no answer.


def passes(test: Any, values: Iterable[object]) -> bool:
    values = list(values)
    if not values:
        return False
    if isinstance(test, list):
        return any(passes(one, values) if isinstance(one, dict | list) else one in values for one in test)
    if not isinstance(test, dict):
        return test in values
    if "like" in test:
        return any(isinstance(value, str) and is_like(value, test["like"]) for value in values)
    if "over" in test:
        return any(isinstance(value, int) and value > test["over"] for value in values)
    return all(passes(part, values) for part in test["all"])


def _check_world(check: str, condition: Condition, action: Action, situation: Situation) -> bool | None:
    if action.after_change:  # The disk will be different by the time that this action runs.
        return None
    asked = subjects(check, action)
    if "path" in condition and check in ("path_is", "size"):
        asked = [path for path in asked if passes(condition["path"], spellings(path, situation.call.place))]
    answers = [situation.world.ask(check, subject) for subject in asked]
    if passes(condition[check], [answer for answer in answers if answer is not None]):
        return True
    return None if None in answers or not answers else False


def _look(fact: str, condition: Condition, action: Action, situation: Situation) -> bool | None:
    if fact in CHECKS:
        return _check_world(fact, condition, action, situation)
    from gate.looks import LOOKS

    values = list(LOOKS[fact](action, situation))
    known = [value for value in values if value is not None]
    if isinstance(condition[fact], bool):
        return condition[fact] if True in known else None if None in values else not condition[fact]
    return True if passes(condition[fact], known) else None if None in values else False


def holds(condition: Condition, action: Action, situation: Situation, known: Known | None = None) -> bool | None:
    """None when the facts hold but a check on the world has no answer. Checks come last: they cost most."""
    checks, known = [], {} if known is None else known
    for fact, test in condition.items():
        if fact not in FACTS:
            checks.append(fact)
            continue
        if (values := known.get((fact, action))) is None:
            values = known[fact, action] = list(FACTS[fact](action, situation))
        if not values or not passes(test, values):
            return False
    answers = [_look(fact, condition, action, situation) for fact in checks]
    return False if False in answers else None if None in answers else True


def match(rule: Rule, situation: Situation, known: Known | None = None) -> Match | None:
    """Rules that meet one situation may share what is `known` of it."""
    if "project" in rule and not situation.call.place.belongs_to(rule["project"]):
        return None
    if_unknown = rule.get("if_unknown", "warn")
    uncertain = None
    for action in situation.call.actions:
        met = [holds(condition, action, situation, known) for condition in rule["when"]]
        if True not in met and None not in met:
            continue
        excused = [holds(condition, action, situation, known) for condition in rule.get("unless", ())]
        if True in excused:
            continue
        if (True in met and None not in excused) or if_unknown == "fire":
            return Match(rule, action, certain=True)
        if if_unknown == "warn":
            uncertain = Match(rule, action, certain=False)
    return uncertain
