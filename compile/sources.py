"""Gathers the rules that should be in force: packs, hand-written rules, and what was learned."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from compile.ageing import Standing, aged
from compile.fleet.results import fleet_standings
from compile.fleet.rules import fetched_rules, written_rules
from gate.rule import Rule
from gate.rule_file import builtin_rules, read_folder
from gate.team import FLEET_PREFIX, TEAM_PREFIX
from learn.decisions import Decision, load_decisions, undecided
from learn.history import open_history
from observe.errors import ScarError


@dataclass(frozen=True)
class Sources:
    rules: dict[str, Rule]
    retired: dict[str, str]  # Id: why.
    fleet_key: str
    fetched: dict[str, Rule]  # They count while the config names the key that signed them.


def rules_folder(home: str) -> Path:
    return Path(home, "rules")


def standings(home: str, now: datetime) -> list[tuple[Decision, Standing]]:
    promoted = [decision for decision in load_decisions(home).values() if decision["decision"] == "promote"]
    found = fleet_standings(home, [one for one in promoted if one["id"].startswith(FLEET_PREFIX)])
    if own := [one for one in promoted if not one["id"].startswith(FLEET_PREFIX)]:
        with open_history(home, now) as history:
            found += aged(own, history)
    return found


def _hand_written(home: str) -> list[Rule]:
    rules = read_folder(rules_folder(home), "user")
    if taken := [rule["id"] for rule in rules if rule["id"].startswith((TEAM_PREFIX, FLEET_PREFIX))]:
        raise ScarError(f"An id like {taken[0]!r} is kept for shared rules. Rename yours, in {rules_folder(home)}.")
    return rules


def _by_id(rules: list[Rule]) -> dict[str, Rule]:
    return {rule["id"]: rule for rule in sorted(rules, key=lambda rule: rule["id"])}


def gather(home: str, now: datetime) -> Sources:
    rules = builtin_rules() + _hand_written(home) + written_rules(home)
    retired = {}
    for decision, state in standings(home, now):
        if state.retired_because:
            retired[decision["id"]] = state.retired_because
        else:
            rules.append({**decision["rule"], "retest": True} if state.retest else decision["rule"])
    rules += [{**candidate["rule"], "shadow": True} for candidate in undecided(home)]
    for rule_id, count in Counter(rule["id"] for rule in rules).items():
        if count > 1:
            raise ScarError(f"Two rules have the id {rule_id!r}. Rename yours, in {rules_folder(home)}.")
    fleet_key, fetched = fetched_rules(home)
    return Sources(_by_id(rules), retired, fleet_key, _by_id(fetched))
