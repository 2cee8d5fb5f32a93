"""A learned rule's examples: real failures that it must stop, and the nearest successes that it must pass."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from gate.examples import fires
from gate.rule import Example, Rule
from learn.history import History, Logged
from learn.trials import Trial, near_calls, situation_for, uses_sequence
from observe.call import Call

EXAMPLES = 3
_COMPARED = 200


def _without_nulls(value: Any) -> Any:
    """TOML has none."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


def example_of(call: Call, with_branch: bool) -> Example:
    place, tool_input = call.place, {"command": call.command} if call.command else _without_nulls(call.input)
    example: Example = {"tool": call.tool, "input": tool_input, "root": place.root, "home": place.home}
    if place.cwd != place.root:
        example["cwd"] = place.cwd
    if with_branch and place.branch:
        example["branch"] = place.branch
    return example


def _example(rule: Rule, logged: Logged, history: History) -> Example:
    situation = situation_for(rule, logged, history)
    example = example_of(situation.call, with_branch="branch" in str([rule["when"], rule.get("unless")]))
    if situation.world.answers:
        example["world"] = situation.world.answers
    if uses_sequence(rule):
        example["earlier"], example["since_edit"] = list(situation.earlier), list(situation.since_edit)
    return example


def _pick(rule: Rule, calls: Iterable[Logged], history: History, firing: bool) -> dict[Logged, Example]:
    """The first few different calls on which the rule, as its generated test will ask it, does as it should."""
    picked: dict[Logged, Example] = {}
    for logged in calls:
        if all(logged.summary != other.summary for other in picked):
            example = _example(rule, logged, history)
            if fires(rule, example) == firing:
                picked[logged] = example
            if len(picked) == EXAMPLES:
                break
    return picked


def failing_examples(rule: Rule, failures: Sequence[Trial], history: History) -> dict[Logged, Example]:
    latest = islice((trial.logged for trial in reversed(failures)), _COMPARED)
    return _pick(rule, sorted(latest, key=lambda logged: len(logged.summary) // 100), history, firing=True)


def passing_examples(rule: Rule, like: Logged, repaired: list[Logged], history: History) -> dict[Logged, Example]:
    pool = [*history.following(like, 20), *near_calls(rule, history)]
    similarity = SequenceMatcher(None, b=like.summary.split(), autojunk=False)

    def distance(logged: Logged) -> tuple[bool, float]:
        similarity.set_seq1(logged.summary.split())
        return logged.tool != like.tool, -similarity.ratio()

    worked = [
        logged
        for logged in [*repaired, *sorted(pool, key=distance)]
        if logged.status == "worked" and logged.ran_as_asked
    ]
    return _pick(rule, worked, history, firing=False)
