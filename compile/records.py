"""Each rule's record: whether it is in force, what it has done, and what its promotion changed."""

from collections import Counter
from datetime import datetime

import pandas as pd

from compile.ageing import aged
from compile.fleet.results import fleet_standings
from compile.versions import current_rules
from gate.rule import Rule
from gate.team import FLEET_PREFIX
from learn.activity import rule_hits
from learn.decisions import Decision, load_decisions
from learn.history import History
from learn.trials import run_trials
from observe.event import Json

IN_FORCE, RETIRED = "in force", "retired"
_COUNTS = ["hits", "overrides", "overrides_worked"]
_DESCRIPTION = ["id", "origin", "category", "response", "project", "reason"]


def _promoted(home: str) -> list[Decision]:
    return [decision for decision in load_decisions(home).values() if decision["decision"] == "promote"]


def _row(rule: Rule, state: str) -> Json:
    return {key: dict(rule).get(key, "") for key in _DESCRIPTION} | {"state": state, "retired_because": ""}


def rule_records(home: str, history: History) -> pd.DataFrame:
    """The current index's rules, and promoted ones that are not in it. Learned rules come first."""
    indexed = {name: rule for name, rule in current_rules(home, required=False).items() if not rule.get("shadow")}
    rows = {name: _row(rule, IN_FORCE) for name, rule in indexed.items()}
    shared = [decision for decision in _promoted(home) if decision["id"].startswith(FLEET_PREFIX)]
    own = aged([decision for decision in _promoted(home) if decision not in shared], history)
    for decision, standing in own + fleet_standings(home, shared):
        row = rows.setdefault(decision["id"], _row(decision["rule"], "waits for a compile"))
        if standing.retired_because:
            row["state"] = "retires at the next compile" if decision["id"] in indexed else RETIRED
            row["retired_because"] = standing.retired_because
        else:
            row["days_left"] = standing.days_left
    frame = pd.DataFrame(list(rows.values()), columns=[*_DESCRIPTION, "state", "days_left", "retired_because"])
    frame = frame.set_index("id").join(rule_hits(history)).fillna(dict.fromkeys(_COUNTS, 0))
    frame = frame.astype({**dict.fromkeys(_COUNTS, int), "days_left": "Int64"})
    order = frame["origin"].map({"learned": 0, "user": 1}).fillna(2)
    return frame.assign(order=order).sort_values(["order", "hits"], ascending=[True, False]).drop(columns="order")


def _before_and_after(decision: Decision, history: History) -> Json:
    rule, promoted = decision["rule"], datetime.fromisoformat(decision["time"])
    # A briefing's condition fits every edit, so only its failures say anything.
    trials = [trial for trial in run_trials(rule, history) if rule["response"] != "brief" or trial.result == "failed"]
    days = [history.active_days_since(rule.get("project", ""), start) for start in (datetime.min, promoted)]
    row: Json = {"id": rule["id"], "reason": rule["reason"], "promoted": promoted}
    for period, is_after, active_days in (("before", False, days[0] - days[1]), ("after", True, days[1])):
        results = Counter(trial.result for trial in trials if (trial.logged.time >= promoted) == is_after)
        row |= {f"days_{period}": active_days, f"attempts_{period}": results.total()}
        row[f"failures_{period}"] = results["failed"]
    evidence = decision["evidence"]
    after = Counter(trial.result for trial in trials if trial.logged.time >= promoted)
    stopped = after["stopped"]
    # A call that ran after all was most likely the repeat of one that was stopped, which then spared nothing.
    heeded = max(0, stopped - after["failed"] - after["worked"])
    spared = heeded * evidence["failures"] / max(1, evidence["failures"] + evidence["successes"])
    return row | {
        "stopped": stopped,
        "estimated_failures_spared": spared,
        "estimated_seconds_spared": spared * evidence["wasted_seconds"] / max(1, evidence["failures"]),
    }


def promotion_effects(home: str, history: History) -> pd.DataFrame:
    """The estimates assume that a stopped call would have failed as often, and as slowly, as in the evidence."""
    periods = [f"{what}_{period}" for period in ("before", "after") for what in ("days", "attempts", "failures")]
    columns = ["id", "reason", "promoted", *periods, "stopped", "estimated_failures_spared", "estimated_seconds_spared"]
    frame = pd.DataFrame([_before_and_after(decision, history) for decision in _promoted(home)], columns=columns)
    return frame.set_index("id").sort_values("failures_before", ascending=False)
