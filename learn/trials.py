"""Runs a rule over the log with the gate's matcher, and weighs what the matching calls did."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from math import sqrt
from typing import Literal

from gate.matcher import match
from gate.rule import Rule
from gate.world import CHECKS, Situation
from learn.clusters import REJECTED
from learn.history import NEAR_CALLS, History, Logged, in_order
from observe.action import Action
from observe.symptoms import WORK

SEQUENCE_FACTS = ("earlier", "since_edit")
# Each session counts this much of the one after it, so that a change of environment shows within a few.
RECENCY = 0.85
# One standard deviation: a bound for ranking a handful of sessions, not for a test of significance.
_Z = 1.0

Result = Literal["failed", "worked", "stopped", "unclear"]


@dataclass(frozen=True, eq=False)
class Trial:
    """A logged call that a rule matches. `failed` means in the way that the rule predicts."""

    logged: Logged
    action: Action
    result: Result


def uses_sequence(rule: Rule) -> bool:
    return any(fact in condition for condition in rule["when"] + rule.get("unless", []) for fact in SEQUENCE_FACTS)


def situation_for(rule: Rule, logged: Logged, history: History) -> Situation:
    return history.with_trails(logged) if uses_sequence(rule) else logged.situation


def could_match(rule: Rule, history: History) -> list[Logged]:
    found: set[Logged] = set()
    for condition in rule["when"]:
        calls = history.could_meet(rule.get("project", ""), condition)
        needs_answers = rule.get("if_unknown") == "skip" and not CHECKS.keys().isdisjoint(condition)
        found.update((logged for logged in calls if logged.has_answers) if needs_answers else calls)
    return in_order(found)


def near_calls(rule: Rule, history: History) -> list[Logged]:
    found = {logged for condition in rule["when"] for logged in history.near(rule.get("project", ""), condition)}
    return in_order(found)[-NEAR_CALLS:]


def _result(rule: Rule, logged: Logged) -> Result:
    symptom = rule.get("symptom", "")
    if logged.status == REJECTED and symptom == REJECTED:
        return "stopped" if logged.decision == "ask" else "failed"
    if not logged.ran_as_asked:
        return "stopped" if rule["id"] in logged.rules else "unclear"
    if logged.failed and logged.symptom == symptom:
        return "failed"
    # A red test proves that the command itself ran.
    return "worked" if not logged.failed or logged.symptom == WORK or symptom == REJECTED else "unclear"


def trials_on(calls: Iterable[Logged], rule: Rule, history: History) -> Iterator[Trial]:
    needs_trails = uses_sequence(rule)
    for logged in calls:
        if found := match(rule, history.with_trails(logged) if needs_trails else logged.situation):
            yield Trial(logged, found.action, _result(rule, logged))


def run_trials(rule: Rule, history: History, calls: Iterable[Logged] | None = None) -> list[Trial]:
    return list(trials_on(could_match(rule, history) if calls is None else calls, rule, history))


def with_result(trials: Iterable[Trial], result: Result) -> list[Trial]:
    return [trial for trial in trials if trial.result == result]


def since_first_failure(trials: Iterable[Trial]) -> list[Trial]:
    return list(dropwhile(lambda trial: trial.result != "failed", trials))


def sessions_of(trials: Iterable[Trial]) -> set[str]:
    return {trial.logged.session for trial in trials}


def lower_bound(share: float, count: float) -> float:
    """Wilson's."""
    if not count:
        return 0.0
    spread = _Z * sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return (share + _Z**2 / (2 * count) - spread) / (1 + _Z**2 / count)


@dataclass(frozen=True)
class Weight:
    sessions: int  # Those with a failure.
    precision: float
    confidence: float  # A lower bound on the precision.


def weigh(trials: Sequence[Trial]) -> Weight:
    """A session is one observation, however often it retried."""
    attempts: defaultdict[str, set[tuple[str, bool]]] = defaultdict(set)
    for trial in reversed(trials):
        if trial.result in ("failed", "worked"):
            attempts[trial.logged.session].add((trial.logged.summary, trial.result == "failed"))
    shares = [sum(failed for _, failed in session) / len(session) for session in attempts.values()]
    total = sum(RECENCY**age for age in range(len(shares)))
    precision = sum(share * RECENCY**age for age, share in enumerate(shares)) / total if shares else 0.0
    return Weight(sum(share > 0 for share in shares), precision, lower_bound(precision, total))
