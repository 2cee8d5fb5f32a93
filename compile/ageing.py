"""Whether a promoted rule still earns its place. It follows from the log alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from learn.attempts import Attempt, Question, attempts
from learn.decisions import Decision
from learn.history import History
from learn.search import STALE_DAYS

# Matching calls that work: this many in a row, or in two sessions in a row, retire a rule.
# One that failed in fewer sessions than this goes after as many successes.
SUCCESSES_TO_RETIRE = 3
FAILURES_TO_RETURN = 2
# A rule that has only stopped attempts for this many days of activity lets the next one run.
RETEST_DAYS = 14


@dataclass(frozen=True)
class Standing:
    retired_because: str  # Empty while the rule is in force.
    days_left: int
    retest: bool


def _has_started_to_work(tried: Sequence[Attempt], sessions_of_evidence: int) -> bool:
    enough = min(SUCCESSES_TO_RETIRE, sessions_of_evidence)
    working = False
    run: list[Attempt] = []
    for attempt in tried:
        if attempt.result in ("failed", "worked"):
            run = [*run[-SUCCESSES_TO_RETIRE:], attempt] if run and run[-1].result == attempt.result else [attempt]
            if attempt.result == "worked":
                working = working or len(run) >= enough or run[0].session != attempt.session
            else:
                working = working and len(run) < FAILURES_TO_RETURN
    return working


def _times(decision: Decision) -> tuple[datetime, datetime]:
    """Of the promotion, and of the last failure in its evidence."""
    return datetime.fromisoformat(decision["time"]), datetime.fromisoformat(decision["evidence"]["last_seen"])


def _sessions(decision: Decision, tried: Sequence[Attempt]) -> int:
    """Those of its evidence, and those that have failed only since."""
    last_seen, failures = _times(decision)[1], [attempt for attempt in tried if attempt.result == "failed"]
    counted = {one.session for one in failures if one.time.replace(microsecond=0) <= last_seen}
    return decision["evidence"]["sessions"] + len({one.session for one in failures} - counted)


def _standing(decision: Decision, tried: Sequence[Attempt], history: History) -> Standing:
    rule, (promoted, last_seen) = decision["rule"], _times(decision)

    def days_since_last(*results: str) -> int:
        times = [attempt.time for attempt in tried if attempt.result in results]
        return history.active_days_since(rule.get("project", ""), max([promoted, *times]))

    days_left = max(0, STALE_DAYS - days_since_last("failed", "stopped"))
    # The person who promoted it saw the evidence up to its last failure; one who restored it saw all.
    seen = promoted if decision.get("restored") else last_seen
    since = [attempt for attempt in tried if attempt.time >= seen]
    if _has_started_to_work(since, max(1, _sessions(decision, tried))):
        return Standing("matching calls have started to work", days_left, retest=False)
    if not days_left:
        return Standing(f"its mistake has not appeared in {STALE_DAYS} days of activity", 0, retest=False)
    untested = days_since_last("failed", "worked")
    is_due = rule["response"] in ("once", "fix") and untested >= RETEST_DAYS and days_since_last("stopped") < untested
    return Standing("", days_left, retest=is_due)


def aged(decisions: Sequence[Decision], history: History) -> list[tuple[Decision, Standing]]:
    tried = attempts([Question(one["rule"], min(_times(one)).date()) for one in decisions], history)
    return [(one, _standing(one, its, history)) for one, its in zip(decisions, tried, strict=True)]
